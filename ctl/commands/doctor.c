/* `doctor`: runs the checks in order, each only if those that it needs have not failed. */
#include "base/arith.h"
#include "base/array.h"
#include "ctl/doctor/checks.h"
#include "ctl/output/stream.h"
#include "ctl/output/terminal.h"

#define CHILD_TIMEOUT_NS NS_PER_MINUTE

enum {
    DAEMON,
    QUERY,
    INGEST,
    SWITCH,
    PAUSES,
    DRIVER,
    GPUS,
    INJECTION,
    CUPTI,
    LAUNCH,
    CHECKS
};

#define BIT(check) (1U << (check))

static const struct check {
    const char *name;
    check_fn *run;
    unsigned needs;
} checks[CHECKS] = {
    [DAEMON] = {"daemon", check_daemon, 0},
    [QUERY] = {"query_socket", check_query_socket, 0},
    [INGEST] = {"ingest_socket", check_ingest_socket, 0},
    [SWITCH] = {"off_switch", check_switch, 0},
    [PAUSES] = {"pauses", check_pauses, BIT(DAEMON)},
    [DRIVER] = {"driver", check_driver, 0},
    [GPUS] = {"gpus", check_gpus, BIT(DRIVER)},
    [INJECTION] = {"injection", check_injection, 0},
    [CUPTI] = {"cupti", check_cupti, BIT(DRIVER) | BIT(GPUS)},
    [LAUNCH] = {"launch", check_launch,
                BIT(DAEMON) | BIT(INGEST) | BIT(SWITCH) | BIT(PAUSES) | BIT(DRIVER) | BIT(GPUS) |
                    BIT(INJECTION) | BIT(CUPTI)},
};

static const char *const verdict_words[] = {
    [VERDICT_OK] = "ok",
    [VERDICT_WARNING] = "warning",
    [VERDICT_FAILED] = "failed",
    [VERDICT_SKIPPED] = "skipped",
};

static const struct column columns[] = {
    {"check", "CHECK", UNIT_TEXT, 0},
    {"status", "STATUS", UNIT_TEXT, 0},
    {"detail", "DETAIL", UNIT_TEXT, 0},
    {"fix", NULL, UNIT_TEXT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "checks", NULL, false};

static enum verdict skip(unsigned missing, struct obstacle *finding)
{
    const char *before = "needs: ";
    for (unsigned i = 0; i < CHECKS; i++) {
        if (missing & BIT(i)) {
            error_format(&finding->what, "%s%s%s", finding->what.text, before, checks[i].name);
            before = ", ";
        }
    }
    return VERDICT_SKIPPED;
}

/* Appends a row for each check, and sets a bit in `failed` for each that did. */
static int examine(struct examination *examination, json_t *rows, unsigned *failed)
{
    int rc = 0;
    for (unsigned i = 0; i < CHECKS; i++) {
        struct obstacle finding = {0};
        unsigned missing = checks[i].needs & *failed;
        enum verdict verdict =
            missing ? skip(missing, &finding) : checks[i].run(examination, &finding);
        *failed |= verdict == VERDICT_FAILED ? BIT(i) : 0;

        json_t *row = json_object();
        row_set_text(&row, "check", checks[i].name);
        row_set_text(&row, "status", verdict_words[verdict]);
        row_set_text(&row, "detail", finding.what.text);
        row_set_text(&row, "fix", *finding.fix.text ? finding.fix.text : NULL);
        rc |= json_array_append_new(rows, row);
    }
    return rc < 0 ? -ENOMEM : 0;
}

/* A table cuts its texts to fit, and these are the ones that must be read whole. */
static int print_fixes(FILE *stream, const json_t *rows, struct error *error)
{
    struct terminal terminal = terminal_of(stream);
    struct buf out = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!*row_text(row, "fix"))
            continue;
        buf_printf(&out, "\n%s:\n", row_text(row, "check"));
        terminal_put_paragraph(&out, &terminal, "  ", row_text(row, "detail"), NULL);
        terminal_put_paragraph(&out, &terminal, "  To fix: ", row_text(row, "fix"), NULL);
    }
    int rc = stream_write(stream, &out, error);
    buf_free(&out);
    return rc;
}

int command_doctor(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    struct examination examination = {
        .invocation = invocation,
        .socket_dir = service_shared_dir(&options->service),
        .timeout_ns = min_i64(options->service.timeout_ns, CHILD_TIMEOUT_NS),
    };
    unsigned failed = 0;
    json_t *rows = json_array();
    bool whole = examine(&examination, rows, &failed) == 0;
    int rc = table_print(&options->output, &layout, whole ? rows : NULL, NULL, &invocation->error);
    if (rc == 0 && options->output.format == FORMAT_TABLE)
        rc = print_fixes(options->output.stream, rows, &invocation->error);
    json_decref(rows);
    return rc < 0 ? rc : failed ? STATUS_FAILED : STATUS_DONE;
}
