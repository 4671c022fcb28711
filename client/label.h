/* A short text of the wire format, held by value. Unused bytes are 0, so it can be hashed. */
#ifndef CLIENT_LABEL_H
#define CLIENT_LABEL_H

#include "proto/wire.h"

struct label {
    uint8_t len;
    char text[LABEL_MAX];
};

/* Where to cut a text that is longer than `max`, so that no UTF-8 character is split. */
static inline size_t cut_between_characters(const char *text, size_t max)
{
    size_t len = max;
    while (max - len < 3 && ((uint8_t)text[len] & 0xc0) == 0x80)
        len--;
    return len;
}

/* NULL gives an empty label, and a long text is cut. */
static inline struct label label_of(const char *text)
{
    struct label label = {0};
    if (text) {
        size_t len = strnlen(text, LABEL_MAX + 1);
        label.len = (uint8_t)(len > LABEL_MAX ? cut_between_characters(text, LABEL_MAX) : len);
        memcpy(label.text, text, label.len);
    }
    return label;
}

static inline struct wire_text label_text(const struct label *label)
{
    return (struct wire_text){.data = label->text, .len = label->len};
}

#endif
