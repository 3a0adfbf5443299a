#include "options.h"

#include "irlens/terminal.h"

#include <getopt.h>

enum { FIRST_LONG_OPTION = 256 }; // what getopt_long() gives for it, beyond any letter

static const char *command_name, *command_help;

void irl_set_command(const char *name, const char *help)
{
    command_name = name;
    command_help = help;
}

int irl_print_and_finish(const char *text)
{
    irl_terminal_lines(stdout, text);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    irl_complain("cannot write the output: %m");
    return IRL_EXIT_FAILURE;
}

int irl_usage(void)
{
    return irl_print_and_finish(command_help);
}

int irl_misuse(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *why = irl_vformat(format, args);
    va_end(args);
    irl_complain("%s", why);
    if (command_name)
        irl_terminal_printf(stderr, "Try `irlens %s --help`.\n", command_name);
    else
        irl_terminal_printf(stderr, "Try `irlens --help`.\n");
    return IRL_EXIT_USAGE;
}

bool irl_parse_int(const char *text, long least, long most, int *ret)
{
    char *end;
    long number = strtol(text, &end, 10);
    *ret = (int)number;
    return end != text && !*end && number >= least && number <= most;
}

static int take_number(const struct irl_option *option, const char *value)
{
    if (irl_parse_int(value, option->least, option->most, option->number))
        return IRL_GO_ON;
    if (option->most == INT32_MAX)
        return irl_misuse("--%s takes a number, not `%s`", option->name, value);
    return irl_misuse("--%s takes a number from %d to %d", option->name, option->least,
                      option->most);
}

static int take(struct irl_arena *arena, const struct irl_option *option, const char *value)
{
    if (option->number)
        return take_number(option, value);
    if (option->choices && (strchr(value, ' ') || !irl_among(value, option->choices)))
        return irl_misuse("--%s takes one of these, not `%s`: %s", option->name, value,
                          option->choices);
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = value;
    else
        IRL_PUSH(arena, option->list, value);
    return IRL_GO_ON;
}

static const struct irl_option *option_with(const struct irl_options *options, int code)
{
    if (code >= FIRST_LONG_OPTION)
        return &options->all.at[code - FIRST_LONG_OPTION];
    IRL_EACH(option, &options->all)
        if (option->letter == code)
            return option;
    return NULL;
}

int irl_parse_options(const struct irl_options *options, int argc, char **argv, char ***rest)
{
    struct irl_arena *arena = options->arena;
    size_t count = options->all.count;
    struct option *table = irl_arena_alloc(arena, (count + 2) * sizeof *table);
    const char *letters = options->end_at_program ? "+:h" : ":h";
    for (size_t i = 0; i < count; i++) {
        const struct irl_option *option = &options->all.at[i];
        table[i] = (struct option){option->name, option->flag ? no_argument : required_argument,
                                   NULL, FIRST_LONG_OPTION + (int)i};
        if (option->letter)
            letters =
                irl_arena_format(arena, "%s%c%s", letters, option->letter, option->flag ? "" : ":");
    }
    table[count] = (struct option){"help", no_argument, NULL, 'h'};
    for (int code; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        const struct irl_option *option = option_with(options, code);
        if (code == 'h')
            return irl_usage();
        if (code == ':')
            return irl_misuse("`%s` needs a value", argv[optind - 1]);
        if (!option)
            return irl_misuse("unknown option `%s`; a program's own arguments go after --",
                              argv[optind - 1]);
        int status = take(arena, option, optarg);
        if (status != IRL_GO_ON)
            return status;
    }
    *rest = argv + optind;
    return IRL_GO_ON;
}
