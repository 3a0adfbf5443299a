// No name, string or view file can move a terminal's cursor, or forge a line.
#include "e2e.h"
#include "outside.h"

#define ODD "f\033[31m\n  9  fake\xc2\x9b"

static void expect_harmless(const char *what, const char *text)
{
    for (const char *c = text; *c; c++) {
        bool is_c0 = (unsigned char)*c < ' ' && *c != '\n' && *c != '\t';
        bool is_c1 = *c == '\xc2' && (unsigned char)c[1] < 0xa0;
        cr_assert(!is_c0 && !is_c1, "%s: a control character is in: %s", what, text);
    }
    cr_expect(!strstr(text, "\xe2\x80\xae"), "%s: the text is turned around", what);
    cr_expect(!strstr(text, "\n  9  fake") && !strstr(text, "\nfake"),
              "%s: a forged line is in: %s", what, text);
}

// The name must still be there, in some form.
static struct outcome expect_escaped(const char *what, struct outcome outcome)
{
    const char *all = FORMAT("%s%s", outcome.out, outcome.err);
    expect_harmless(what, all);
    expect_match(what, all, "*31m*fake*");
    return outcome;
}

#define LOOK(command, ...)                                                                         \
    RUN(irlens_path(), command, "--views", source_path("controls.json"), "--at",                   \
        FORMAT("controls.c:%d", marker_line("controls.c", "made")), __VA_ARGS__, "--",             \
        program_path("controls"))

Test(terminal_text, of_strings_and_view_files)
{
    expect_escaped("rows", LOOK("show", "--depth", "2"));
    expect_escaped("texts", LOOK("show", "-e", "$kind(named)", "-e", "$ir(named)", "-e",
                                 "$graph(named)", "-e", "$find(named, \"*\")"));
    expect_escaped("graph", LOOK("graph", "--limit", "9"));
    const cJSON *json = json_parse("%s", expect_escaped("JSON", LOOK("show", "--json")).out);
    expect_match("JSON keeps the character", json_string_at(json, "0.value"), "*fake\xc2\x9b*");
}

Test(terminal_text, of_messages)
{
    const char *dir = temp_dir(), *broken = FORMAT("%s/%s", dir, ODD);
    write_file(broken, "{\"version\": 1, \"views\": [{\"\\u001b[2J\\nfake\": 1}]}");
    expect_escaped("a command", RUN(irlens_path(), ODD));
    expect_escaped("a program", RUN(irlens_path(), "show", "--at", "main", ODD));
    expect_escaped("trace's program", RUN(irlens_path(), "trace", ODD));
    expect_escaped("a core", RUN(irlens_path(), "show", "--core", broken));
    expect_escaped("a place", RUN(irlens_path(), "show", "--at", ODD, program_path("controls")));
    expect_escaped("an expression", LOOK("show", "-e", ODD));
    expect_escaped("a view file", LOOK("show", "--views", broken, "-e", "1"));
    expect_escaped("doctor", RUN(irlens_path(), "doctor", "--views", broken, broken));
}

Test(terminal_text, of_mlirs_names)
{
    const char *input =
        write_file(FORMAT("%s/input.mlir", temp_dir()),
                   "func.func @\"f\\1B[31m\\0A  9  fake\\C2\\9B\"(%a: i32) {\n"
                   "  %unused = arith.muli %a, %a : i32\n"
                   "  \"odd.\\1B[31m\\0A  9  fake\"() {\"\\0Afake\" = 1} : () -> ()\n"
                   "    loc(\"\\1B\\0A  9  fake\":1:1)\n"
                   "  return\n"
                   "}\n");
#define OPT                                                                                        \
    "--", mlir_opt(), "--allow-unregistered-dialect", "-o=/dev/null",                              \
        "--pass-pipeline=builtin.module(func.func(cse))", input
    expect_int("trace", expect_escaped("trace", RUN(irlens_path(), "trace", "--diff", OPT)).status,
               0);
    struct outcome shown =
        RUN(irlens_path(), "show", "--at", "pass:cse", "--depth", "3", "-e", "$op", "-e",
            "$ir($op)", "-e", "$find($op, \"odd.*\")", "-e", "$key($find($op, \"odd.*\")[0])", OPT);
    expect_int("show", expect_escaped("show", shown).status, 0);
}
