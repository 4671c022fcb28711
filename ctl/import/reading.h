/* Reading one file into a recording. To add a format, write its file and list it in reading.c. */
#ifndef CTL_IMPORT_READING_H
#define CTL_IMPORT_READING_H

#include "base/clock.h"
#include "ctl/import/recording.h"
#include "gpu/model.h"

/* No session or uptime is ten years long, so a later time counts from the epoch. */
#define RELATIVE_TIME_MAX_NS (3650 * NS_PER_DAY)

struct reading {
    /* Set by the caller. */
    struct recording *recording;
    const char *path;       /* NULL for standard input */
    struct gpu_model model; /* of GPUs that the file does not name; `arch` may be NULL */
    bool salvage;           /* keep what is whole of a damaged file */
    struct error *error;

    struct input input;
    struct buf notes; /* warnings, one a line */
    struct buf twin;  /* after -ENOMSG: the path of a file to import in its place, or empty */
    uint64_t refused; /* impossible launches that were left out */
    struct error first_refusal;
};

struct format {
    const char *name;
    enum gpu_vendor vendor; /* whose GPUs it records; none: anyone's */

    /* Looks at the first INPUT_HEAD_SIZE bytes, or all if there are fewer. */
    bool (*recognizes)(const char *head, size_t len);

    /* Returns 0 or, with the place in the error:
     *   -ENOMSG   the file is not of this format after all
     *   -ENODATA  it ends early          } the recording is sound
     *   -EBADMSG  it cannot be read on   } up to there
     *   -EINVAL   from reading_refuse()
     * With any other code, nothing can be salvaged. */
    int (*read)(struct reading *reading);
};

extern const struct format format_chrome;
extern const struct format format_csv;
extern const struct format format_json;
extern const struct format format_ncu;
extern const struct format format_nsys;
extern const struct format format_rocprof;

/* Tells the format and reads all of the file. Takes ownership of `fd`. Returns -ENOMSG if the file
 * is of no format that kstat knows. */
int reading_run(struct reading *reading, int fd, struct progress *progress);
void reading_free(struct reading *reading);

/* For readers: the error, with its place, is about one impossible launch. Returns 0 if that one is
 * to be left out, or else -EINVAL. */
int reading_refuse(struct reading *reading);

enum json_head {
    JSON_HEAD_NONE,  /* it starts with no bracket */
    JSON_HEAD_TRACE, /* it has the keys of a Chrome trace */
    JSON_HEAD_OTHER,
};

enum json_head reading_json_kind(const char *head, size_t len);

#endif
