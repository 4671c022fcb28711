/* Keeps the pages of a node's answer until it is whole, since a node that fails half-way must add
 * nothing. Past a bound on memory, they are compressed into a temporary file. */
#ifndef CTL_NODES_HOLD_H
#define CTL_NODES_HOLD_H

#include <pthread.h>
#include <stdint.h>

#include "base/buf.h"
#include "ctl/service/page.h"

/* What the nodes share. Any thread. */
struct hold {
    pthread_mutex_t lock;
    size_t room; /* bytes of memory that are left */
    int fd;      /* -1 until it is needed */
    uint64_t file_len;
};

/* A zeroed one is empty. One thread at a time. */
struct held {
    struct held_page *pages;
    size_t count;
    size_t capacity;
};

enum {
    HOLD_MEMORY = 128 * 1024 * 1024,
};

void hold_init(struct hold *hold, size_t memory);
void hold_destroy(struct hold *hold);

/* `page` has been parsed from the `len` bytes at `reply`. Nothing is borrowed. */
int held_add(struct held *held, struct hold *hold, const struct page *page, const char *reply,
             size_t len, struct error *error);

/* Sets the page's head, which the caller owns, and its text, which lasts until `scratch` is used
 * again or the pages are freed. */
int held_read(const struct held *held, const struct hold *hold, size_t index, struct buf *scratch,
              struct page *page, struct error *error);

/* The head alone, borrowed. NULL for one that has rows in it and is in the file. */
const json_t *held_head(const struct held *held, size_t index);

void held_free(struct held *held, struct hold *hold);

#endif
