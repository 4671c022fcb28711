#include "ctl/arguments.h"

#include "base/suggestion.h"

/* One operand, or one option with its value. */
struct argument {
    char *word;
    size_t name_len;             /* of an option as it was typed, with its dashes */
    const struct option *option; /* NULL for an operand */
    const char *value;
};

struct reader {
    char **next;
    char **end;
    unsigned groups; /* which entry to take for a name that has several */
    bool only_operands;
};

static bool names_option(const struct argument *argument, const struct option *option)
{
    if (argument->word[1] != '-')
        return argument->word[1] == option->letter;
    size_t len = argument->name_len - 2;
    return strlen(option->name) == len && memcmp(option->name, argument->word + 2, len) == 0;
}

static const struct option *find_option(const struct argument *argument, unsigned groups)
{
    const struct option *found = NULL;
    for (const struct option *option = option_table; option->name; option++)
        if (names_option(argument, option) && (!found || (option->group & groups)))
            found = option;
    return found;
}

static int refuse_option(const char *word, struct error *error)
{
    int len = (int)strcspn(word, "=");
    int dashes = (int)strspn(word, "-");
    struct suggestion suggestion = suggestion_for(word + dashes, (size_t)(len - dashes));
    for (const struct option *option = option_table; option->name; option++)
        suggestion_offer(&suggestion, option->name, strlen(option->name));

    error_format(error, "there is no option '%.*s'", len, word);
    if (suggestion.best)
        error_format(error, "%s: did you mean --%s?", error->text, suggestion.best);
    return -EINVAL;
}

static int read_value(struct reader *reader, struct argument *argument, struct error *error)
{
    const struct option *option = argument->option;
    const char *attached = argument->word + argument->name_len;
    bool is_long = argument->word[1] == '-';

    if (!option->value && *attached)
        return is_long ? error_set(error, -EINVAL, "--%s takes no value", option->name)
                       : refuse_option(argument->word, error);
    if (!option->value)
        return 0;
    if (*attached)
        argument->value = attached + is_long;
    else if (reader->next < reader->end)
        argument->value = *reader->next++;
    if (!argument->value || !*argument->value)
        return error_set(error, -EINVAL, "--%s needs a value", option->name);
    return 0;
}

/* Returns 1, 0 at the end, or -EINVAL. */
static int read_argument(struct reader *reader, struct argument *argument, struct error *error)
{
    if (!reader->only_operands && reader->next < reader->end && strcmp(*reader->next, "--") == 0) {
        reader->only_operands = true;
        reader->next++;
    }
    if (reader->next >= reader->end)
        return 0;

    char *word = *reader->next++;
    *argument = (struct argument){.word = word};
    if (reader->only_operands || word[0] != '-' || word[1] == '\0')
        return 1;

    argument->name_len = word[1] == '-' ? strcspn(word, "=") : 2;
    argument->option = find_option(argument, reader->groups);
    if (!argument->option)
        return refuse_option(word, error);
    return read_value(reader, argument, error) < 0 ? -EINVAL : 1;
}

static int refuse_command(const char *word, struct error *error)
{
    struct suggestion suggestion = suggestion_for(word, strlen(word));
    for (const struct command *command = commands; command->name; command++)
        suggestion_offer(&suggestion, command->name, strlen(command->name));
    suggestion_offer(&suggestion, "help", strlen("help"));

    error_format(error, "there is no command '%s'", word);
    if (suggestion.best)
        error_format(error, "%s: did you mean '%s'?", error->text, suggestion.best);
    return -EINVAL;
}

/* The first pass. What an option means depends on the command, which may come after it. */
static int find_command(struct reader reader, const struct command **command,
                        struct options *options, struct error *error)
{
    struct argument argument;
    int rc;
    while ((rc = read_argument(&reader, &argument, error)) > 0) {
        if (argument.option)
            continue;
        if (strcmp(argument.word, "help") == 0) {
            options->help = true;
            continue;
        }
        *command = command_find(argument.word);
        return *command ? 0 : refuse_command(argument.word, error);
    }
    return rc;
}

static int check_choice(const struct argument *argument, struct error *error)
{
    const char *choices = argument->option->value;
    if (!choices || !argument->value || (choices[0] >= 'A' && choices[0] <= 'Z'))
        return 0;

    struct suggestion suggestion = suggestion_for(argument->value, strlen(argument->value));
    for (const char *at = choices; *at;) {
        size_t len = strcspn(at, "|");
        if (len == suggestion.len && memcmp(at, argument->value, len) == 0)
            return 0;
        suggestion_offer(&suggestion, at, len);
        at += len + (at[len] == '|');
    }
    if (suggestion.best)
        return error_set(error, -EINVAL, "it takes %s: did you mean '%.*s'?", choices,
                         (int)suggestion.best_len, suggestion.best);
    return error_set(error, -EINVAL, "it takes %s", choices);
}

static int apply_option(const struct argument *argument, struct options *options,
                        struct error *error)
{
    const struct option *option = argument->option;
    struct option_value value = {argument->value, (char *)options + option->field, options->now_ns};
    if (check_choice(argument, error) < 0 || option->set(&value, error) < 0)
        return error_set(error, -EINVAL, "--%s '%.100s': %s", option->name, value.text,
                         error->text);
    return 0;
}

static int check_operands(const struct command *command, const struct options *options,
                          struct error *error)
{
    if (!command)
        return error_set(error, -EINVAL, "name a command");
    if (command->operands && !command->reads_input && options->operand_count == 0)
        return error_set(error, -EINVAL, "%s needs %s", command->name, command->operands);
    if (command->operands && !strstr(command->operands, "...") && options->operand_count > 1)
        return error_set(error, -EINVAL, "%s takes one %s, and '%.100s' is a second", command->name,
                         command->operands, options->operands[1]);
    if (!command->operands && options->operand_count > 0)
        return error_set(error, -EINVAL, "%s takes only options, and '%.100s' is none",
                         command->name, options->operands[0]);
    return 0;
}

int arguments_parse(int argc, char **argv, const struct command **command, struct options *options,
                    struct error *error)
{
    struct reader reader = {.next = argv + 1, .end = argv + argc, .groups = OPTIONS_TABLE};
    *command = NULL;
    int rc = find_command(reader, command, options, error);
    if (rc < 0)
        return rc;
    if (*command)
        reader.groups = (*command)->option_groups | OPTIONS_GENERAL;

    struct argument argument;
    bool after_command = false;
    options->operands = argv + 1;
    while ((rc = read_argument(&reader, &argument, error)) > 0) {
        if (!argument.option) {
            if (after_command)
                options->operands[options->operand_count++] = argument.word;
            if (after_command && *command && (*command)->runs_program)
                reader.only_operands = true;
            after_command = true;
        } else if (*command && !(argument.option->group & reader.groups)) {
            return error_set(error, -EINVAL, "--%s does not apply to %s", argument.option->name,
                             (*command)->name);
        } else if (apply_option(&argument, options, error) < 0) {
            return -EINVAL;
        }
    }
    options->operands[options->operand_count] = NULL;
    if (rc < 0 || options->help || options->version)
        return rc;
    rc = check_operands(*command, options, error);
    if (rc == 0 && *command && (*command)->check)
        rc = (*command)->check(options, error);
    return rc < 0 ? rc : options_finish(options, *command ? (*command)->option_groups : 0, error);
}
