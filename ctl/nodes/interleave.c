#include "ctl/nodes/interleave.h"

#include <stdlib.h>

#include "base/arith.h"
#include "ctl/output/row.h"
#include "proto/part.h"

enum {
    OUTPUT_PAGE_BYTES = 256 * 1024,
};

/* A node's part, at its next launch. */
struct source {
    const struct held *pages;
    size_t next_page;
    struct buf scratch;
    const char *at; /* what is left of the page */
    size_t left;

    struct part_record record;
};

struct weaving {
    const struct fleet *fleet;
    struct source *sources;
    struct source **heap; /* those that have a launch, the earliest first */
    size_t heap_count;

    page_fn *on_page;
    void *context;
    struct error *error;
    struct buf text;
    int64_t launches; /* in the text */
    int64_t total;
    bool begun;
};

/* Returns 1, or 0 at its end. */
static int advance(struct weaving *weaving, struct source *source)
{
    while (source->left == 0) {
        if (source->next_page == source->pages->count)
            return 0;
        struct page page = {0};
        int rc = held_read(source->pages, fleet_hold(weaving->fleet), source->next_page++,
                           &source->scratch, &page, weaving->error);
        if (rc < 0)
            return rc;
        json_decref(page.head);
        source->at = page.text;
        source->left = page.text_len;
    }
    return part_record_take(&source->at, &source->left, &source->record)
               ? 1
               : service_bad_reply(weaving->error);
}

static bool precedes(const struct source *a, const struct source *b)
{
    return a->record.start_ns != b->record.start_ns ? a->record.start_ns < b->record.start_ns
                                                    : a < b;
}

static void sink(struct weaving *weaving, size_t place)
{
    struct source **heap = weaving->heap;
    for (size_t child; (child = 2 * place + 1) < weaving->heap_count; place = child) {
        child += child + 1 < weaving->heap_count && precedes(heap[child + 1], heap[child]);
        if (precedes(heap[place], heap[child]))
            return;
        struct source *later = heap[place];
        heap[place] = heap[child];
        heap[child] = later;
    }
}

static int line_up(struct weaving *weaving)
{
    for (size_t i = 0; i < fleet_size(weaving->fleet); i++) {
        struct source *source = &weaving->sources[i];
        source->pages = &fleet_member(weaving->fleet, i)->answer;
        int64_t total = row_number(held_head(source->pages, 0), "total");
        weaving->total = add_saturated(weaving->total, max_i64(total, 0));
        int rc = advance(weaving, source);
        if (rc < 0)
            return rc;
        if (rc > 0)
            weaving->heap[weaving->heap_count++] = source;
    }
    for (size_t place = weaving->heap_count / 2; place > 0; place--)
        sink(weaving, place - 1);
    return 0;
}

static int emit(struct weaving *weaving)
{
    struct page page = {
        .head = json_pack("{s:I, s:I}", "total", (json_int_t)weaving->total, "launches",
                          (json_int_t)weaving->launches),
        .text = buf_text(&weaving->text),
        .text_len = weaving->text.len,
        .first = !weaving->begun,
        .node = "",
    };
    int rc = page.head && !weaving->text.failed
                 ? weaving->on_page(weaving->context, &page, weaving->error)
                 : error_set(weaving->error, -ENOMEM, "out of memory");
    json_decref(page.head);
    buf_clear(&weaving->text);
    weaving->launches = 0;
    weaving->begun = true;
    return rc;
}

static int weave(struct weaving *weaving, int64_t limit, const char *separator)
{
    int rc = 0;
    for (int64_t count = 0; rc >= 0 && count < limit && weaving->heap_count; count++) {
        struct source *source = weaving->heap[0];
        buf_puts(&weaving->text, count ? separator : "");
        buf_put(&weaving->text, source->record.text, source->record.len);
        weaving->launches++;

        rc = advance(weaving, source);
        if (rc == 0)
            weaving->heap[0] = weaving->heap[--weaving->heap_count];
        sink(weaving, 0);
        if (rc >= 0 && weaving->text.len >= OUTPUT_PAGE_BYTES)
            rc = emit(weaving);
    }
    return rc < 0 ? rc : 0;
}

/* Nodes of different versions may have different columns, and one header cannot serve both. */
static int check_frames(const struct fleet *fleet, const json_t *frame, struct error *error)
{
    for (size_t i = 0; i < fleet_size(fleet); i++)
        if (!json_equal(json_object_get(held_head(&fleet_member(fleet, i)->answer, 0), "frame"),
                        frame))
            return error_set(error, -EPROTO,
                             "%s and %s write this format differently: upgrade the older kstatd, "
                             "or ask them apart",
                             fleet_name(fleet, 0), fleet_name(fleet, i));
    return 0;
}

int interleave_parts(const struct fleet *fleet, int64_t limit, const struct coverage *coverage,
                     page_fn *on_page, void *context, struct error *error)
{
    size_t count = fleet_size(fleet);
    const json_t *frame = json_object_get(held_head(&fleet_member(fleet, 0)->answer, 0), "frame");
    struct weaving weaving = {
        .fleet = fleet,
        .sources = calloc(count, sizeof(struct source)),
        .heap = calloc(count, sizeof(struct source *)),
        .on_page = on_page,
        .context = context,
        .error = error,
    };
    int rc = !weaving.sources || !weaving.heap ? error_set(error, -ENOMEM, "out of memory")
             : !json_is_object(frame)          ? service_bad_reply(error)
                                               : check_frames(fleet, frame, error);
    if (rc == 0)
        rc = line_up(&weaving);

    buf_puts(&weaving.text, row_text(frame, "opening"));
    if (*row_text(frame, "after_coverage"))
        coverage_put_json(&weaving.text, coverage);
    buf_puts(&weaving.text, row_text(frame, "after_coverage"));
    if (rc == 0)
        rc = weave(&weaving, limit, row_text(frame, "separator"));
    buf_puts(&weaving.text, row_text(frame, "closing"));
    if (rc == 0)
        rc = emit(&weaving);

    for (size_t i = 0; weaving.sources && i < count; i++)
        buf_free(&weaving.sources[i].scratch);
    buf_free(&weaving.text);
    free(weaving.heap);
    free(weaving.sources);
    return rc;
}
