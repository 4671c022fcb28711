/* Help, written from the tables of commands and options. */
#ifndef CTL_HELP_H
#define CTL_HELP_H

#include "base/buf.h"
#include "ctl/command.h"

/* Help on one command, or with NULL the list of them. */
void help_put(struct buf *out, const struct command *command);

#endif
