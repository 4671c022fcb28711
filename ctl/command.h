/* kstatctl's commands. Parsing, validation and help all come from the one table in command.c. */
#ifndef CTL_COMMAND_H
#define CTL_COMMAND_H

#include "ctl/invocation.h"

struct command {
    const char *name;

    /* Returns a negative errno with `error` set, which main() prints, or an exit status when there
     * is nothing more to say. */
    int (*run)(struct invocation *invocation);

    /* What else its options have to satisfy, or NULL. Returns 0 or -EINVAL. */
    int (*check)(const struct options *options, struct error *error);

    unsigned option_groups; /* enum option_group */
    const char *operands;   /* "FILE": exactly one. "PATH...": one or more. NULL: none */
    bool reads_input;       /* standard input stands in if there are no operands */
    bool runs_program;      /* the operands are a command line, and signals are left as they are */
    const char *summary;    /* one line */
    const char *details;    /* a paragraph, which help wraps */
    const char *examples;   /* lines, each without the leading "kstatctl " */
};

/* The entry after the last has no name. */
extern const struct command commands[];

/* NULL if there is none. */
const struct command *command_find(const char *name);

int command_advise(struct invocation *invocation);
int command_backup(struct invocation *invocation);
int command_diff(struct invocation *invocation);
int command_doctor(struct invocation *invocation);
int command_export(struct invocation *invocation);
int command_gaps(struct invocation *invocation);
int command_gpus(struct invocation *invocation);
int command_history(struct invocation *invocation);
int command_import(struct invocation *invocation);
int command_jobs(struct invocation *invocation);
int command_kernels(struct invocation *invocation);
int command_last(struct invocation *invocation);
int command_launches(struct invocation *invocation);
int command_occupancy(struct invocation *invocation);
int command_pause(struct invocation *invocation);
int command_processes(struct invocation *invocation);
int command_ptx(struct invocation *invocation);
int command_ptx_check(const struct options *options, struct error *error);
int command_purge(struct invocation *invocation);
int command_purge_check(const struct options *options, struct error *error);
int command_report(struct invocation *invocation);
int command_report_check(const struct options *options, struct error *error);
int command_resume(struct invocation *invocation);
int command_run(struct invocation *invocation);
int command_sql(struct invocation *invocation);
int command_sql_check(const struct options *options, struct error *error);
int command_status(struct invocation *invocation);
int command_stragglers(struct invocation *invocation);
int command_summary(struct invocation *invocation);
int command_top(struct invocation *invocation);
int command_top_check(const struct options *options, struct error *error);

#endif
