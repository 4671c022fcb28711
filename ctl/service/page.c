#include "ctl/service/page.h"

#include "proto/query.h"

bool page_parse(struct page *page, const char *reply, size_t len)
{
    const char *newline = memchr(reply, '\n', len);
    size_t head_len = newline ? (size_t)(newline + 1 - reply) : len;
    page->text = reply + head_len;
    page->text_len = len - head_len;
    page->head = json_loadb(reply, head_len, 0, NULL);
    if (json_is_object(page->head))
        return true;
    json_decref(page->head);
    page->head = NULL;
    return false;
}

char *page_request_text(json_t *request)
{
    return json_object_set_new(request, "version", json_integer(QUERY_VERSION)) == 0
               ? json_dumps(request, JSON_COMPACT)
               : NULL;
}

bool page_has_next(const struct page *page)
{
    const json_t *cursor = json_object_get(page->head, "next");
    return cursor && !json_is_null(cursor);
}

json_t *page_next_request(const struct page *page)
{
    return json_pack("{s:s, s:O}", "op", "next", "cursor", json_object_get(page->head, "next"));
}

json_t *page_second_request(const struct page *page)
{
    return json_pack("{s:s, s:O}", "op", "next", "after", json_object_get(page->head, "next"));
}
