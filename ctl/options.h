/* What the command line can say. Each option is one entry of the table in options.c. */
#ifndef CTL_OPTIONS_H
#define CTL_OPTIONS_H

#include "ctl/diff/request.h"
#include "ctl/occupancy/request.h"
#include "ctl/option_value.h"
#include "ctl/output/table.h"
#include "ctl/ptx/request.h"
#include "ctl/service/service.h"
#include "proto/query.h"

/* A command takes the options of the groups that it names. */
enum option_group {
    OPTIONS_GENERAL = 1 << 0, /* every command has these */
    OPTIONS_FILTER = 1 << 1,
    OPTIONS_TABLE = 1 << 2,
    OPTIONS_SERVICE = 1 << 3,
    OPTIONS_DAEMON = 1 << 4,   /* the same without --db, for what needs the running kstatd */
    OPTIONS_UNSERVED = 1 << 5, /* --socket-dir and --db, passed over by what needs no daemon */
    OPTIONS_NODES = 1 << 6,

    /* Of one command, or of a few that are alike. */
    OPTIONS_ADVISE = 1 << 7,
    OPTIONS_BACKUP = 1 << 8,
    OPTIONS_DIFF = 1 << 9,
    OPTIONS_EXPORT = 1 << 10,
    OPTIONS_GAPS = 1 << 11,
    OPTIONS_HISTORY = 1 << 12,
    OPTIONS_IMPORT = 1 << 13, /* --job and --rank as labels; they are still kept in `filter` */
    OPTIONS_KERNELS = 1 << 14,
    OPTIONS_LAST = 1 << 15,
    OPTIONS_OCCUPANCY = 1 << 16,
    OPTIONS_PTX = 1 << 17,
    OPTIONS_PURGE = 1 << 18,
    OPTIONS_REPORT = 1 << 19,
    OPTIONS_RUN = 1 << 20,
    OPTIONS_SQL = 1 << 21,
    OPTIONS_TARGET = 1 << 22, /* pause and resume: the part of the filter that chooses processes */
    OPTIONS_TOP = 1 << 23,

    /* What every command that reads launches has. */
    OPTIONS_QUESTION = OPTIONS_FILTER | OPTIONS_SERVICE | OPTIONS_NODES,
};

/* The texts are borrowed from argv. */
struct options {
    int64_t now_ns; /* what relative times count from */
    struct service_address service;
    struct table_style output;
    struct filter filter; /* FILTER_ANY or NULL where nothing was given */
    const char *window;   /* as given; options_finish() puts it in the filter */

    const char *by;   /* NULL: the command's default */
    const char *sort; /* NULL: by total time */

    int64_t step_ns; /* 0: chosen from the window */

    const char *export_format; /* NULL: told from the file's name */
    const char *export_path;   /* NULL: standard output */
    const char *split;         /* NULL: one file */

    const char *report_path; /* NULL: standard output, unless that is for data */

    struct diff_request diff;
    struct occupancy_request occupancy;

    int64_t interval_ns;
    bool once;
    int64_t last_depth;

    struct gpu_model import_model;
    bool number_ranks;
    bool salvage;
    bool replace;
    bool yes;

    const char *graphs; /* these two NULL: as the environment says */
    const char *duty;

    struct ptx_request ptx;
    struct path_list ptx_paths;
    const char *fail_on; /* a severity, or NULL */

    int64_t time_limit_ns; /* 0: the daemon's default */

    bool help;
    bool version;

    char **operands; /* with NULL after the last */
    size_t operand_count;
};

struct option {
    const char *name;  /* without the dashes */
    const char *value; /* "FILE", or the only words allowed: "a|b". NULL: it takes none */
    unsigned group;    /* enum option_group, one or more */
    char letter;       /* or 0 */

    option_set_fn *set;
    size_t field; /* an offset in struct options */

    const char *help;
};

/* The entry after the last has no name. A name may have an entry in several groups. */
extern const struct option option_table[];

struct options options_default(int64_t now_ns);

/* Call it once all options are set, with the command's groups. Returns 0, or -EINVAL if they
 * contradict each other. */
int options_finish(struct options *options, unsigned groups, struct error *error);

#endif
