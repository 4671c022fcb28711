/* One setting: what kind of value it takes, and how text becomes that value. */
#ifndef DAEMON_SETTING_H
#define DAEMON_SETTING_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum setting_type {
    SETTING_SWITCH,   /* bool */
    SETTING_TEXT,     /* char[], printable */
    SETTING_PATH,     /* char[] */
    SETTING_ADDRESS,  /* char[], as base/address.h reads it */
    SETTING_SIZE,     /* int64_t, bytes */
    SETTING_DURATION, /* int64_t, nanoseconds */
    SETTING_COUNT,    /* int64_t */
    SETTING_CHOICE,   /* int64_t, its place among the words */
};

enum setting_scope {
    SETTING_FLAG_ONLY,
    SETTING_AT_START, /* also a key in the file */
    SETTING_RELOADS,  /* also a key, which SIGHUP reads again */
};

enum {
    SETTING_AUTO = -1, /* a number that was given as its one word */
};

/* Values are written here as a user would write them. */
struct setting {
    const char *name;
    enum setting_type type;
    size_t offset;
    size_t size;
    enum setting_scope scope;
    const char *placeholder; /* in --help */
    const char *help;
    const char *fallback; /* the default, if it is fixed */
    const char *example;  /* for messages, where the default is none */
    const char *least;    /* the range of a number */
    const char *most;
    const char *words; /* "normal|full" for a choice; for a number, the word for SETTING_AUTO */
    bool may_be_empty;
};

/* Sets the field in `settings`. The message of a failure begins with the setting's name, and shows
 * a value that would do. `text` may be NULL. */
int setting_set(const struct setting *setting, void *settings, const char *text,
                struct error *error);

bool setting_differs(const struct setting *setting, const void *settings, const void *others);

/* Copies the field. */
void setting_copy(const struct setting *setting, void *to, const void *from);

#endif
