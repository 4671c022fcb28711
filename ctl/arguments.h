/* Reads the command line against the tables of commands and options. */
#ifndef CTL_ARGUMENTS_H
#define CTL_ARGUMENTS_H

#include "ctl/command.h"

/* Options may stand anywhere but after the name of a program to run. `help COMMAND` is read as
 * `COMMAND --help`. The operands are moved to the front of argv, after kstatctl's own name.
 *
 * Returns 0 or -EINVAL. Either way `command` is the one that was named, or NULL. */
int arguments_parse(int argc, char **argv, const struct command **command, struct options *options,
                    struct error *error);

#endif
