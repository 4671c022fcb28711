/* What a Kineto trace says about the one process that it recorded, and about its GPUs.
 *
 * Any of it may come after the launches, so it is collected here and applied at the end. It only
 * labels the launches: a value that makes no sense is left unknown, and is no error. */
#ifndef CTL_IMPORT_KINETO_H
#define CTL_IMPORT_KINETO_H

#include "ctl/import/recording.h"
#include "ctl/import/tokenizer.h"

enum {
    /* A byte more than is kept, so that libkstat does the cutting. */
    KINETO_LABEL_SIZE = LABEL_MAX + 2
};

struct kineto {
    int32_t rank;
    int32_t pid;
    char host[KINETO_LABEL_SIZE];
    char command[KINETO_LABEL_SIZE];
    int32_t command_pid; /* whose name `command` is */
    struct dict devices; /* by id */
    bool failed;         /* out of memory */
};

struct kineto kineto_start(void);
void kineto_free(struct kineto *kineto);

/* Reads the value of the top-level key that is the latest token. Returns false, having read
 * nothing, if Kineto has no such key. */
bool kineto_read_member(struct kineto *kineto, struct tokenizer *tokenizer);

/* The next value as a whole number from `least` on, or UNKNOWN; and as a text, or "". */
int32_t kineto_read_number(struct tokenizer *tokenizer, int32_t least);
void kineto_read_label(struct tokenizer *tokenizer, char label[KINETO_LABEL_SIZE]);

/* The metadata events process_name and process_labels. */
void kineto_name_process(struct kineto *kineto, int32_t pid, const char *name);
void kineto_label_process(struct kineto *kineto, int32_t pid, const char *labels);

int kineto_describe(const struct kineto *kineto, struct recording *recording,
                    struct recorded_process *process, struct error *error);

#endif
