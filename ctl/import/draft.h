/* The fields of one launch as a file spells them, and their conversion into a record.
 *
 * Readers collect text first, since fields come in any order and an event may turn out to be no
 * kernel. The conversions refuse what libkstat would, with -EINVAL and the field and its value. */
#ifndef CTL_IMPORT_DRAFT_H
#define CTL_IMPORT_DRAFT_H

#include "ctl/import/field.h"
#include "ctl/import/recording.h"
#include "ctl/import/tokenizer.h"

struct draft {
    struct field_index index;
    uint64_t mentioned; /* a bit for each field that was there, if only as null */
    uint64_t known;     /* and for each that has a text */
    struct buf text[FIELDS];
    const char *spelling[FIELDS]; /* for messages, where a format has names of its own */
    struct buf key;               /* scratch */
    bool failed;                  /* out of memory */
};
_Static_assert(FIELDS <= 64, "each field has a bit");

int draft_init(struct draft *draft, enum field_naming naming, struct error *error);
void draft_free(struct draft *draft);

static inline void draft_clear(struct draft *draft)
{
    draft->mentioned = 0;
    draft->known = 0;
}

static inline bool draft_has(const struct draft *draft, enum field field)
{
    return draft->known >> field & 1;
}

static inline bool draft_is(const struct draft *draft, enum field field, const char *text)
{
    return draft_has(draft, field) && strcmp(draft->text[field].data, text) == 0;
}

/* An empty text is not known. A NUL is spelled \x00, and one is put at the end. */
void draft_set(struct draft *draft, enum field field, const char *text, size_t len);

/* UNKNOWN is not known. */
void draft_set_integer(struct draft *draft, enum field field, int64_t value);

/* Sets the field, or three of them, from the next JSON value. Skips it for what is no field. */
void draft_read_value(struct draft *draft, enum field field, struct tokenizer *tokenizer);

/* Sets the error to: FIELD is "VALUE": PROBLEM. Returns -EINVAL. */
int draft_refuse(const struct draft *draft, enum field field, const char *problem,
                 struct error *error);

/* A whole number from 0 to `max`, or UNKNOWN. */
int draft_integer(const struct draft *draft, enum field field, int64_t max, int64_t *value,
                  struct error *error);

/* The start is 0 if it is not known, and may be negative where it counts from a base. */
int draft_launch(const struct draft *draft, struct launch *launch, struct shape *shape,
                 const struct buf **name, struct error *error);

/* Finds or adds the process and the GPU that the draft describes. */
int draft_track(struct draft *draft, struct recording *recording, struct recorded_track *track,
                struct error *error);

#endif
