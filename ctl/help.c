#include "ctl/help.h"

#include "base/array.h"
#include "ctl/output/terminal.h"

enum {
    HELP_WIDTH = 80,
    HELP_INDENT = 27,
    CONNECTION_GROUPS = OPTIONS_SERVICE | OPTIONS_DAEMON | OPTIONS_NODES,
    SHARED_GROUPS = OPTIONS_FILTER | OPTIONS_TABLE | CONNECTION_GROUPS | OPTIONS_GENERAL,
};

static const struct {
    const char *heading;
    unsigned groups;
} sections[] = {
    {"Options", ~(unsigned)(SHARED_GROUPS | OPTIONS_UNSERVED)},
    {"Filters", OPTIONS_FILTER},
    {"Output", OPTIONS_TABLE},
    {"Connection", CONNECTION_GROUPS},
    {"General", OPTIONS_GENERAL},
};

static void put_option(struct buf *out, const struct option *option)
{
    size_t start = out->len;
    buf_puts(out, "  ");
    if (option->letter)
        buf_printf(out, "-%c, ", option->letter);
    buf_printf(out, "--%s", option->name);
    if (option->value)
        buf_printf(out, " %s", option->value);

    size_t used = out->len - start;
    if (used + 2 > HELP_INDENT) {
        buf_putc(out, '\n');
        used = 0;
    }
    terminal_put_spaces(out, HELP_INDENT - used);
    terminal_put_wrapped(out, option->help, HELP_INDENT, HELP_WIDTH);
}

static void put_options(struct buf *out, unsigned groups)
{
    for (size_t i = 0; i < ARRAY_LEN(sections); i++) {
        if (!(groups & sections[i].groups))
            continue;
        buf_printf(out, "\n%s:\n", sections[i].heading);
        for (const struct option *option = option_table; option->name; option++)
            if (option->group & groups & sections[i].groups)
                put_option(out, option);
    }
}

static void put_examples(struct buf *out, const char *lines)
{
    buf_puts(out, "\nExamples:\n");
    while (*lines) {
        size_t len = strcspn(lines, "\n");
        buf_printf(out, "  kstatctl %.*s\n", (int)len, lines);
        lines += len + (lines[len] == '\n');
    }
}

static void put_overview(struct buf *out)
{
    buf_puts(out, "Usage: kstatctl COMMAND [OPTIONS]\n\n"
                  "Answers questions about the GPU kernel launches that kstatd has recorded.\n\n"
                  "Commands:\n");
    for (const struct command *command = commands; command->name; command++)
        buf_printf(out, "  %-11s %s\n", command->name, command->summary);
    buf_printf(out, "  %-11s %s\n", "help", "Show a command's options and examples");
    put_options(out, SHARED_GROUPS);
    put_examples(out, "run -- python train.py\n"
                      "kernels --since 15m\n"
                      "import --db run.db trace.json.gz\n"
                      "help export\n");
}

static void put_usage(struct buf *out, const struct command *command)
{
    buf_printf(out, "Usage: kstatctl %s [OPTIONS]%s", command->name,
               command->runs_program ? " [--]" : "");
    if (command->reads_input)
        buf_printf(out, " [%s]", command->operands);
    else if (command->operands)
        buf_printf(out, " %s", command->operands);
}

void help_put(struct buf *out, const struct command *command)
{
    if (!command) {
        put_overview(out);
        return;
    }
    put_usage(out, command);
    buf_printf(out, "\n\n%s.\n\n", command->summary);
    terminal_put_wrapped(out, command->details, 0, HELP_WIDTH);
    put_options(out, command->option_groups | OPTIONS_GENERAL);
    put_examples(out, command->examples);
}
