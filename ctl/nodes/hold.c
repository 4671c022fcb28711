#include "ctl/nodes/hold.h"

#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "base/array.h"
#include "ctl/scratch.h"

enum {
    TREE_GROWTH = 12, /* how much larger than its text parsed JSON is */
};

struct held_page {
    json_t *head;
    struct buf text;
    size_t weight; /* of those two, against the room */

    /* The whole reply, if it is in the file. */
    uint64_t offset;
    size_t packed_len;
    size_t len;
};

void hold_init(struct hold *hold, size_t memory)
{
    *hold = (struct hold){.room = memory, .fd = -1};
    pthread_mutex_init(&hold->lock, NULL);
}

void hold_destroy(struct hold *hold)
{
    if (hold->fd >= 0)
        close(hold->fd);
    pthread_mutex_destroy(&hold->lock);
}

static bool take_room(struct hold *hold, size_t bytes)
{
    pthread_mutex_lock(&hold->lock);
    bool fits = bytes <= hold->room;
    hold->room -= fits ? bytes : 0;
    pthread_mutex_unlock(&hold->lock);
    return fits;
}

/* Returns the file's descriptor, or a negative errno. */
static int take_place(struct hold *hold, size_t bytes, uint64_t *offset)
{
    pthread_mutex_lock(&hold->lock);
    if (hold->fd < 0)
        hold->fd = scratch_open();
    int fd = hold->fd;
    *offset = hold->file_len;
    hold->file_len += bytes;
    pthread_mutex_unlock(&hold->lock);
    return fd;
}

static int spill(struct held_page *kept, struct hold *hold, const char *reply, size_t len)
{
    size_t bound = ZSTD_compressBound(len);
    char *packed = malloc(bound);
    kept->len = len;
    kept->packed_len = packed ? ZSTD_compress(packed, bound, reply, len, 1) : 0;
    int rc = !packed || ZSTD_isError(kept->packed_len)
                 ? -ENOMEM
                 : take_place(hold, kept->packed_len, &kept->offset);
    if (rc >= 0)
        rc = scratch_write(rc, kept->offset, packed, kept->packed_len);
    free(packed);
    return rc;
}

int held_add(struct held *held, struct hold *hold, const struct page *page, const char *reply,
             size_t len, struct error *error)
{
    if (array_reserve(&held->pages, &held->capacity, held->count + 1, sizeof(*held->pages)) < 0)
        return error_set(error, -ENOMEM, "out of memory");
    struct held_page *kept = &held->pages[held->count++];
    *kept = (struct held_page){0};

    size_t weight = (len - page->text_len) * TREE_GROWTH + page->text_len;
    bool fits = take_room(hold, weight);
    if (fits || !json_object_get(page->head, "rows"))
        kept->head = json_incref(page->head);
    if (fits) {
        kept->weight = weight;
        buf_put(&kept->text, page->text, page->text_len);
    }
    int rc = fits ? buf_status(&kept->text) : spill(kept, hold, reply, len);
    return rc < 0 ? scratch_fail(rc, error) : 0;
}

static int unpack(const struct held_page *kept, int fd, struct buf *scratch)
{
    buf_clear(scratch);
    char *reply = buf_room(scratch, kept->len + kept->packed_len);
    if (!reply)
        return -ENOMEM;
    char *packed = reply + kept->len;
    if (pread(fd, packed, kept->packed_len, (off_t)kept->offset) != (ssize_t)kept->packed_len ||
        ZSTD_decompress(reply, kept->len, packed, kept->packed_len) != kept->len)
        return -EIO;
    scratch->len = kept->len;
    return 0;
}

int held_read(const struct held *held, const struct hold *hold, size_t index, struct buf *scratch,
              struct page *page, struct error *error)
{
    const struct held_page *kept = &held->pages[index];
    if (kept->packed_len == 0) {
        page->head = json_incref(kept->head);
        page->text = kept->text.len ? kept->text.data : "";
        page->text_len = kept->text.len;
        return 0;
    }
    int rc = unpack(kept, hold->fd, scratch);
    if (rc == 0 && !page_parse(page, scratch->data, scratch->len))
        rc = -ENOMEM;
    return rc < 0 ? scratch_fail(rc, error) : 0;
}

const json_t *held_head(const struct held *held, size_t index)
{
    return held->pages[index].head;
}

void held_free(struct held *held, struct hold *hold)
{
    size_t weight = 0;
    for (size_t i = 0; i < held->count; i++) {
        weight += held->pages[i].weight;
        json_decref(held->pages[i].head);
        buf_free(&held->pages[i].text);
    }
    free(held->pages);
    *held = (struct held){0};

    pthread_mutex_lock(&hold->lock);
    hold->room += weight;
    pthread_mutex_unlock(&hold->lock);
}
