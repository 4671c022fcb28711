#include "ctl/report/page.h"

#include "base/array.h"
#include "ctl/report/sections.h"

static const struct section {
    const char *id;
    const char *heading;
    void (*put)(struct buf *out, const struct report *report);
    bool needs_launches;
} sections[] = {
    {"findings", "Findings", section_put_findings, false},
    {"summary", "Summary", section_put_summary, true},
    {"busy", "Busy share", section_put_busy, true},
    {"kernels", "Kernels", section_put_kernels, true},
    {"ranks", "Ranks", section_put_ranks, true},
    {"advice", "Advice", section_put_advice, true},
};

/* The policy allows the page's own style and script, by their hashes, and nothing else. */
static void put_head(struct buf *out, const struct report *report)
{
    buf_printf(out,
               "<head>\n<meta charset=\"utf-8\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
               "style-src 'sha256-%s'; script-src 'sha256-%s'; base-uri 'none'; "
               "form-action 'none'\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<meta name=\"color-scheme\" content=\"light dark\">\n"
               "<meta name=\"generator\" content=\"kstat " KSTAT_VERSION "\">\n"
               "<title>kstat report: ",
               page_css.sha256, page_js.sha256);
    section_put_subject(out, report);
    buf_printf(out, "</title>\n<style>%s</style>\n</head>\n", page_css.text);
}

static bool is_shown(const struct section *section, const struct report *report)
{
    return !section->needs_launches || !report_is_empty(report);
}

static void put_header(struct buf *out, const struct report *report)
{
    buf_puts(out, "<header>\n<h1><small>kstat report</small> ");
    section_put_subject(out, report);
    buf_puts(out, "</h1>\n<nav>");
    for (size_t i = 1; i < ARRAY_LEN(sections); i++)
        if (is_shown(&sections[i], report))
            buf_printf(out, "<a href=\"#%s\">%s</a> ", sections[i].id, sections[i].heading);
    buf_puts(out, "</nav>\n");
    section_put_selection(out, report);
    buf_puts(out, "</header>\n");
}

void page_put(struct buf *out, const struct report *report)
{
    buf_puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n");
    put_head(out, report);
    buf_puts(out, "<body>\n");
    put_header(out, report);
    buf_puts(out, "<main>\n");
    for (size_t i = 0; i < ARRAY_LEN(sections); i++) {
        if (!is_shown(&sections[i], report))
            continue;
        buf_printf(out, "<section id=\"%s\">\n<h2>%s</h2>\n", sections[i].id, sections[i].heading);
        sections[i].put(out, report);
        buf_puts(out, "</section>\n");
    }
    buf_printf(out,
               "</main>\n<footer>Made by kstat " KSTAT_VERSION
               ". A dash is a value that is not known, which is not 0. Only kernels are recorded, "
               "and not copies.</footer>\n<script>%s</script>\n</body>\n</html>\n",
               page_js.text);
}
