/* One event of a Chrome trace. Most are of no interest, and are left as soon as that shows. */
#ifndef CTL_IMPORT_CHROME_EVENT_H
#define CTL_IMPORT_CHROME_EVENT_H

#include "ctl/import/draft.h"
#include "ctl/import/kineto.h"

enum chrome_event_kind {
    EVENT_NONE, /* an object without "ph" or "cat" */
    EVENT_OTHER,
    EVENT_KERNEL,
    EVENT_METADATA,
};

struct chrome_event {
    enum chrome_event_kind kind;
    int32_t pid;                   /* UNKNOWN unless it is a number */
    char label[KINETO_LABEL_SIZE]; /* the argument "name" or "labels" */
    struct draft draft;            /* the name, the times and the other arguments */
};

/* Reads from just after the opening brace. Check the tokenizer's status afterwards. */
void chrome_event_read(struct chrome_event *event, struct tokenizer *tokenizer);

#endif
