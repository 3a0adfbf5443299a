// --help and --version, and the manual page and completions that must agree with them.
#include "e2e.h"

#define PACKAGING SOURCE_DIR "/packaging/"

// The first group of `pattern` in each line that has it, sorted, with a space after each.
static const char *collect(const char *text, const char *pattern)
{
    const char *script = "printf %s \"$1\" | sed -nE \"s/$2/\\1/p\" | sort -u | tr '\\n' ' '";
    return RUN("sh", "-c", script, "sh", text, pattern).out;
}

static const char *command_names(void)
{
    return collect(RUN(irlens_path(), "--help").out, "^  ([a-z]+)  .*");
}

static const char *options_in(const char *text)
{
    return collect(replace_all(text, "^|\n", "\n"), "^[^A-Za-z]*(--[a-z]+).*");
}

static const char *help_options(const char *command)
{
    struct outcome help =
        *command ? RUN(irlens_path(), command, "--help") : RUN(irlens_path(), "--help");
    expect_int(command, help.status, 0);
    expect_match(command, help.out, FORMAT("Usage: irlens %s*", command));
    return options_in(replace_all(help.out, " -[a-z],", ""));
}

static irl_strings commands_and_none(void)
{
    irl_strings names = split(command_names(), ' ');
    cr_assert_geq(names.count, 4);
    IRL_PUSH(&test_arena, &names, "");
    return names;
}

Test(usage, each_command_takes_the_options_that_its_help_lists)
{
    irl_strings commands = split(command_names(), ' ');
    IRL_EACH(command, &commands) {
        expect_text(*command, RUN(irlens_path(), *command, "--version").out,
                    "irlens " PACKAGE_VERSION "\n");
        expect_text(*command, RUN(irlens_path(), "help", *command).out,
                    RUN(irlens_path(), *command, "-h").out);
        irl_strings options = split(help_options(*command), ' ');
        IRL_EACH(option, &options)
            cr_expect(!strstr(RUN(irlens_path(), *command, *option).err, "unknown"), "%s %s",
                      *command, *option);
        struct outcome wrong = RUN(irlens_path(), *command, "--wrong");
        expect_int(*command, wrong.status, 2);
        expect_text(*command, wrong.out, "");
        expect_match(*command, wrong.err, FORMAT("irlens: *irlens %s --help*", *command));
    }
}

Test(usage, fails_on_a_wrong_command_and_on_a_full_disk)
{
    struct outcome wrong = RUN(irlens_path(), "shew");
    expect_int("status", wrong.status, 2);
    expect_match("error", wrong.err, "irlens: unknown command `shew`*");
    expect_int("full", RUN("sh", "-c", "\"$0\" --version >/dev/full", irlens_path()).status, 1);
}

Test(usage, the_manual_page_has_every_command_and_option)
{
    struct outcome page =
        RUN("env", "LC_ALL=C", "MANWIDTH=200", "man", "--warnings=w", "-l", PACKAGING "irlens.1");
    expect_text("warnings", page.err, "");
    IRL_AUTO_BUF all = {0};
    irl_strings commands = commands_and_none();
    IRL_EACH(command, &commands) {
        expect_match(*command, page.out, FORMAT("*\nCOMMANDS*\n       %s*\nOPTIONS*", *command));
        irl_buf_puts(&all, replace_all(help_options(*command), " ", "\n"));
    }
    expect_text("options", options_in(replace_all(page.out, " -[a-z],", "")), options_in(all.data));
}

Test(usage, the_package_has_the_same_version)
{
    expect_match("debian/changelog", read_file(SOURCE_DIR "/debian/changelog"),
                 "irlens (" PACKAGE_VERSION ") *");
}

// What a shell offers at the end of `line`, one to a line.
static const char *offers(const char *shell, const char *line)
{
    const char *path =
        FORMAT("PATH=%s:%s", replace_all(irlens_path(), "/[^/]*$", ""), getenv("PATH"));
    struct outcome outcome =
        RUN("env", path, FORMAT("HOME=%s", temp_dir()), shell,
            FORMAT(SOURCE_DIR "/tests/support/complete.%s", shell), PACKAGING, line);
    expect_text(line, outcome.err, "");
    return collect(outcome.out, "^([-a-z]+).*");
}

static void usage_completes(const char *shell)
{
    expect_text("commands", offers(shell, "irlens "), command_names());
    expect_text("engines", offers(shell, "irlens show --engine "), "auto gdb lldb native ");
    irl_strings commands = commands_and_none();
    IRL_EACH(command, &commands)
        expect_text(*command, offers(shell, FORMAT("irlens %s --", *command)),
                    help_options(*command));
}
TestVariant(usage, completes, in_bash, "bash");
TestVariant(usage, completes, in_fish, "fish");
TestVariant(usage, completes, in_zsh, "zsh");
