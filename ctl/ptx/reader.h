/* What the two halves of ptx_read() share: reading.c finds texts, and reader.c analyses them. */
#ifndef CTL_PTX_READER_H
#define CTL_PTX_READER_H

#include "ctl/ptx/reading.h"

struct ptx_reader {
    const struct ptx_request *request;
    const struct ptx_visitor *visitor;
    struct demangler *demangler;
    struct dict notes; /* that were said */
    struct dict seen;  /* the files of the folder that is being read */
    const char *text;  /* that is being taken */
    size_t text_len;
    struct ptx_spent spent; /* on that text */
    int failures;
    int64_t modules;
    int runaway_names;
    bool no_ptxas;
};

/* All but the last return 0 or -ENOMEM. */

/* Any number of modules, with or without cuobjdump's headings. */
int ptx_reader_take(struct ptx_reader *reader, const char *file, const char *text, size_t len);

int ptx_reader_fail(struct ptx_reader *reader, const char *file, int32_t line, const char *cause);

/* Says it for the first file that it holds for, and no other. */
int ptx_reader_note(struct ptx_reader *reader, const char *file, const char *note);

void ptx_reader_free(struct ptx_reader *reader);

#endif
