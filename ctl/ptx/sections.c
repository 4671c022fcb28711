#include "ctl/ptx/sections.h"

#include <string.h>

#define PTX_HEADING "Fatbin ptx code:"

static bool starts_with(const struct ptx_lexer *text, const char *start)
{
    size_t len = strlen(start);
    return (size_t)(text->end - text->at) >= len && memcmp(text->at, start, len) == 0;
}

static const char *line_end(const struct ptx_lexer *text)
{
    const char *at = text->at;
    while (at < text->end && *at != '\n' && *at != '\r')
        at++;
    return at;
}

/* Counts lines as the lexer does. */
static void next_line(struct ptx_lexer *text)
{
    text->at = line_end(text);
    if (text->at == text->end)
        return;
    text->at += starts_with(text, "\r\n") ? 2 : 1;
    text->line += text->line < INT32_MAX;
}

/* "Fatbin elf code:" and the like, or "member libx.a:y.o:". */
static bool at_heading(const struct ptx_lexer *text)
{
    if (!starts_with(text, "Fatbin ") && !starts_with(text, "member "))
        return false;
    const char *end = line_end(text);
    while (end[-1] == ' ' || end[-1] == '\t')
        end--;
    return end[-1] == ':';
}

static struct ptx_lexer unindented(struct ptx_lexer text)
{
    while (text.at < text.end && (*text.at == ' ' || *text.at == '\t'))
        text.at++;
    return text;
}

static bool at_version(const struct ptx_lexer *text)
{
    struct ptx_lexer line = unindented(*text);
    return starts_with(&line, ".version");
}

static bool starts_with_heading(struct ptx_lexer text)
{
    while (text.at < text.end && unindented(text).at == line_end(&text))
        next_line(&text);
    return at_heading(&text);
}

enum sections_start sections_start_of(const char *text, size_t len, int32_t *line)
{
    struct ptx_lexer lexer = {text, text + len, 1};
    *line = 1;
    if (starts_with_heading(lexer))
        return SECTIONS_PTX;

    struct ptx_token token = ptx_lex(&lexer);
    *line = token.line;
    if (token.kind == PTX_TOKEN_DOTTED && token.len == strlen("version") &&
        memcmp(token.text, "version", token.len) == 0)
        return SECTIONS_PTX;
    bool in_comment = token.kind == PTX_TOKEN_BAD && strstr(token.text, "comment");
    return token.kind == PTX_TOKEN_END || in_comment ? SECTIONS_UNDECIDED : SECTIONS_OTHER;
}

bool sections_next(struct ptx_lexer *rest, struct ptx_lexer *section)
{
    bool promised = false;
    int32_t last_line = rest->line;
    if (starts_with_heading(*rest)) {
        for (; rest->at < rest->end && !at_version(rest); next_line(rest)) {
            promised = at_heading(rest) ? starts_with(rest, PTX_HEADING) : promised;
            last_line = rest->line;
        }
    }
    *section = *rest;
    if (rest->at == rest->end) {
        section->line = last_line;
        return promised;
    }
    while (rest->at < rest->end && !at_heading(rest))
        next_line(rest);
    section->end = rest->at;
    return true;
}

void sections_skip_module(struct ptx_lexer *section, int32_t line)
{
    while (section->at < section->end && !at_version(section))
        next_line(section);
    do
        next_line(section);
    while (section->at < section->end && (section->line < line || !at_version(section)));
}
