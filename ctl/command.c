#include "ctl/command.h"

#include <string.h>

const struct command commands[] = {
    {
        .name = "status",
        .run = command_status,
        .option_groups = OPTIONS_SERVICE | OPTIONS_TABLE,
        .summary = "Show whether kstatd answers, and what it holds",
        .details = "Exits with status 1 if no daemon answers.",
        .examples = "status\n"
                    "status --db run.db --format json\n",
    },
    {0},
};

const struct command *command_find(const char *name)
{
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}

int invocation_connect(struct invocation *invocation, enum service_access access)
{
    if (invocation->service)
        return 0;
    return service_open(&invocation->options.service, access, &invocation->service,
                        &invocation->error);
}
