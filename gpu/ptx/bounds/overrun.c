#include "gpu/ptx/bounds/overrun.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    NAME_SHOWN_MAX = 256,
};

static bool is_dynamic(const struct ptx_variable *variable)
{
    return variable->external || variable->bytes == 0;
}

int64_t ptx_shared_array_bytes(const struct ptx_subject *subject,
                               const struct ptx_variable *variable)
{
    if (variable->space != PTX_SPACE_SHARED)
        return PTX_NONE;
    if (!is_dynamic(variable))
        return variable->bytes;
    /* With a size, it may be another module's static array. */
    return variable->bytes ? PTX_NONE : subject->dynamic_shared_bytes;
}

static int compare_sources(const struct ptx_overrun *a, const struct ptx_overrun *b)
{
    const int64_t differences[] = {
        a->variable - b->variable,
        (int64_t)a->kind - b->kind,
        (int64_t)a->instruction->source.file - b->instruction->source.file,
        (int64_t)a->instruction->source.line - b->instruction->source.line,
    };
    for (size_t i = 0; i < ARRAY_LEN(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static int compare_overruns(const void *left, const void *right)
{
    const struct ptx_overrun *a = left;
    const struct ptx_overrun *b = right;
    int order = compare_sources(a, b);
    if (order)
        return order;
    if (a->certainty != b->certainty)
        return a->certainty > b->certainty ? -1 : 1;
    return (a->instruction > b->instruction) - (a->instruction < b->instruction);
}

static void name_thread(char *text, size_t size, int32_t thread, const int32_t block[3])
{
    if (thread == PTX_NONE)
        (void)snprintf(text, size, "a thread");
    else if (!block[0])
        (void)snprintf(text, size, "thread 0");
    else if (block[1] == 1 && block[2] == 1)
        (void)snprintf(text, size, "thread %d of %d", thread, block[0]);
    else
        (void)snprintf(text, size, "thread (%d,%d,%d) of %dx%dx%d", thread % block[0],
                       thread / block[0] % block[1], thread / block[0] / block[1], block[0],
                       block[1], block[2]);
}

/* An array that is declared in a function is _ZZ, the function, E, the length of its own name and
 * that name, and then _0 and so on if the function has more of that name. */
static void name_array(char *text, size_t size, const char *name)
{
    size_t len = strlen(name);
    const char *end = name + len;
    bool local = strncmp(name, "_ZZ", strlen("_ZZ")) == 0;
    for (const char *at = name; local && (at = strchr(at, 'E')); at++) {
        char *own;
        if (at[1] < '1' || at[1] > '9')
            continue;
        size_t own_len = strtoul(at + 1, &own, 10);
        size_t left = (size_t)(end - own);
        if (own_len == left || (left > 2 && own_len == left - 2 && end[-2] == '_')) {
            name = own;
            len = own_len;
            break;
        }
    }
    (void)snprintf(text, size, "%.*s", (int)(len < size ? len : size), name);
}

static int report(const struct ptx_subject *subject, const int32_t block[3],
                  const struct ptx_overrun *overrun, size_t others, struct ptx_findings *findings)
{
    static const char *const verbs[] = {
        [PTX_READS] = "reads", [PTX_WRITES] = "writes", [PTX_UPDATES] = "updates"};
    static const char *const provisos[] = {
        [PTX_IN_LATER_BLOCK] = ", in a block after the first",
        [PTX_IF_REACHED] = ", unless a condition that is not known keeps it away",
        [PTX_IF_BLOCK_FITS] = ", but the kernel seems to expect a block of more dimensions",
        [PTX_CERTAIN] = "",
    };
    char thread[96];
    char array[NAME_SHOWN_MAX + 1];
    char more[64] = "";
    name_array(array, sizeof(array), overrun->variable->name);
    name_thread(thread, sizeof(thread), overrun->thread, block);
    if (others)
        (void)snprintf(more, sizeof(more), " (and %zu more like it)", others);

    struct ptx_finding finding = {
        .severity = overrun->certainty == PTX_CERTAIN ? PTX_CRITICAL : PTX_WARNING,
        .category = PTX_SHARED_OUT_OF_BOUNDS,
        .line = overrun->instruction->line,
        .source = overrun->instruction->source,
    };
    return ptx_findings_add(
        findings, finding,
        "%s %s %" PRId64 " byte%s at offset %" PRId64 " of %sshared array %s, which has %" PRId64
        " bytes%s%s",
        thread, verbs[overrun->kind], overrun->bytes, overrun->bytes == 1 ? "" : "s",
        overrun->offset, is_dynamic(overrun->variable) ? "dynamic " : "", array,
        ptx_shared_array_bytes(subject, overrun->variable), provisos[overrun->certainty], more);
}

int ptx_overruns_report(const struct ptx_subject *subject, const int32_t block[3],
                        struct ptx_overrun *overruns, size_t count, struct ptx_findings *findings)
{
    int rc = 0;
    qsort(overruns, count, sizeof(*overruns), compare_overruns);
    for (size_t first = 0, end = 0; rc == 0 && first < count; first = end) {
        while (end < count && compare_sources(&overruns[first], &overruns[end]) == 0)
            end++;
        rc = report(subject, block, &overruns[first], end - first - 1, findings);
    }
    return rc;
}
