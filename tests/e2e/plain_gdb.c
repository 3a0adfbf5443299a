// editors/gdb/irlens.py, in a GDB that has loaded nothing else.
#include "e2e.h"
#include "outside.h"

#define SUM "Add: A[i * 4 + 1] + 1.5"
#define STORE "BufferStore: B[i] = A[i * 4 + 1] + 1.5"

/** A command, and a pattern for all that it prints. Commands that start with `-` are MI's. */
struct exchange {
    const char *command, *output;
};

// Types the commands into an MI session, as CLion does, after the script has been read as an init
// file. Gives what each printed, with MI's quoting undone and its own quotes made single.
static irl_strings converse(const char *dir, const struct exchange *script, size_t count)
{
    IRL_AUTO_BUF input = {0};
    irl_buf_puts(&input, "-enable-pretty-printing\n-gdb-set width 0\n-gdb-set confirm off\n");
    for (size_t i = 0; i < count; i++)
        irl_buf_printf(&input, "echo \\036\n%s%s\n",
                       script[i].command[0] == '-' ? "" : "-interpreter-exec console ",
                       script[i].command[0] == '-' ? script[i].command
                                                   : json_quote(script[i].command));
    write_file(FORMAT("%s/input", dir), input.data);
    shell(dir,
          "LC_ALL=C.UTF-8 '%s' -nx -q -i=mi3 -iex 'set debuginfod enabled off' "
          "-ix '" SOURCE_DIR
          "/editors/gdb/irlens.py' -iex 'set irlens-path %s' <input >output 2>&1",
          gdb_path(), irlens_path());
    IRL_AUTO_BUF text = {0};
    irl_strings lines = split(read_file(FORMAT("%s/output", dir)), '\n');
    IRL_EACH(line, &lines)
        if (irl_starts_with(*line, "^done,"))
            irl_buf_puts(&text, replace_all(*line, "\"", "'"));
        else if (strchr("~&", **line) && (*line)[1] == '"' && !strstr(*line, "&\"echo "))
            for (const char *c = *line + 2; *c && *c != '"';)
                irl_buf_putc(&text, *c++ == '\\' ? irl_unescape(&c) : c[-1]);
    cr_expect(!strstr(irl_buf_text(&text), "Python Exception"), "%s", text.data);
    irl_buf_putc(&text, '\036');
    return split(strchr(text.data, '\036') + 1, '\036');
}

static void expect_conversation(const char *dir, const struct exchange *script, size_t count)
{
    irl_strings outputs = converse(dir, script, count);
    cr_assert_eq(outputs.count, count, "%s", read_file(FORMAT("%s/output", dir)));
    for (size_t i = 0; i < count; i++)
        expect_match(script[i].command, replace_all(outputs.at[i], "^\\$[0-9]+ = |\n$", ""),
                     script[i].output);
}
#define CONVERSE(dir, script) expect_conversation(dir, script, IRL_COUNT(script))

static const char *file(const char *program)
{
    return FORMAT("file %s", program_path(program));
}

static const char *break_at(const char *source, const char *marker)
{
    return FORMAT("break %s:%d", source, marker_line(source, marker));
}

static const char *remote(const char *program)
{
    return FORMAT("target remote | %s 2>/dev/null", stub_pipe("gdb", program) + 2);
}

Test(plain_gdb, prints_no_control_characters)
{
    const struct exchange script[] = {
        {file("controls"), "*"},
        {FORMAT("set irlens-views %s", source_path("controls.json")), ""},
        {break_at("controls.c", "made"), "*"},
        {"run", "*STOP made"},
        {"print named", "f *\\u009b* = {*number = 7}"},
        {"irlens $kind(named)", "f\\x1b[31m\\n  9  fake\\u009b"},
        {"irlens named.name", "named.name = \"f\\e[31m\\n  9  fake\\u009b\""},
    };
    CONVERSE(temp_dir(), script);
}

static void plain_gdb_shows_tvm(const char *program, const char *how)
{
    bool core = irl_equal(how, "core"), local = irl_equal(how, "local");
    const struct exchange script[] = {
        {file(program), "*"},
        {"irlens stmt", "*irlens needs a stopped program or a core file"},
        {"set sysroot /", ""},
        {core    ? FORMAT("core %s", core_from_gcore(program, "tvm_locals.cc", "locals"))
         : local ? "starti >/dev/null"
                 : remote(program),
         "*"},
        {break_at("tvm_locals.cc", "locals"), "*"},
        {core ? "frame" : "continue", "*STOP locals"},
        {"print stmt", STORE " = {*buffer = Buffer: B: float32[n], value = " SUM ", indices = *}"},
        {"print add_node", "Add: i * 4 + 1 = {*a = Mul: i * 4, b = IntImm: 1}"},
        {"print numbers", "size=3 [2, 5, 7] = {[0] = IntImm: 2, [1] = IntImm: 5, [2] = IntImm: 7}"},
        {"print op_node", "ComputeOp: output* = {*name = \"output\", tag = \"elementwise\", *}"},

        {"print layout", "\"NHWC\""},
        {"print none", "<null>"},
        {"print -raw-values -- four", "{*data_ = *}"},
        {"irlens stmt.value", "stmt.value = " SUM "\n*  b = FloatImm: 1.5\n  [raw] = *"},
        {"irlens $ir(guard)", "if i < n:\n    B[i] = A[i * 4 + 1] + 1.5"},
        {"irlens $dump(index)", core ? "*" : "*i * 4 + 1"},
        {"irlens", "*\nfour = IntImm: 4\n*"},
        {"irlens stmt.valeu", "*has no member `valeu`*"},
        {"print $irlens(\"$len(dense)\") + 1", "40"},
        {"-var-create s * stmt", "*value='" STORE "'*dynamic='1',has_more='1'"},
        {"-var-list-children --all-values s", "*exp='value',numchild='0',value='" SUM "'*'[raw]'*"},
        {"-var-list-children --all-values s.value", "*exp='b',numchild='0',value='FloatImm: 1.5'*"},
        {"-var-evaluate-expression s.value", "^done,value='" SUM "'"},
        {"-var-list-children --all-values s.value", "*exp='b',numchild='0',value='FloatImm: 1.5'*"},
        {"-var-create w * \"$irlens(\\\"stmt.value.a\\\")\"", "*value='BufferLoad: A[i * 4 + 1]'*"},
        {"-var-list-children --all-values w", "*value='Buffer: A: float32[n * 4]'*"},
    };
    CONVERSE(temp_dir(), script);
}
TestVariant(plain_gdb, shows_tvm, over_gdbserver, "tvm_current_gcc", "remote");
TestVariant(plain_gdb, shows_tvm, in_a_process, "tvm_current_clang", "local");
TestVariant(plain_gdb, shows_tvm, in_a_core, "tvm_current_gcc", "core");
TestVariant(plain_gdb, shows_tvm, classic, "tvm_classic_gcc", "remote");

Test(plain_gdb, reads_only_what_is_asked_for)
{
    const struct exchange script[] = {
        {file("tvm_current_gcc"), "*"},
        {break_at("tvm_locals.cc", "broken"), "*"},
        {break_at("tvm_locals.cc", "arrays"), "*"},
        {"run >/dev/null", "*STOP broken"},
        {"print wild.handle", "<invalid: *>"},
        {"continue", "*STOP arrays"},
        {"print huge", "size=100000 [0, 1, *…] = {[0] = IntImm: 0, *[199] = IntImm: 199...}"},
        {"print deep", "Add: …* + 1999 = {*, b = IntImm: 1999}"},
        {"-var-create h * huge", "*has_more='1'"},
        {"-var-list-children --all-values h 300 302",
         "^done,numchild='2',children=[child={name='h.[300]',*value='IntImm: 300'*"
         "value='IntImm: 301'*}],has_more='1'"},
        {"-var-list-children --all-values h 0 1", "^done,numchild='1',*value='IntImm: 0'*"},
        {"set target-charset ASCII", ""},
        {"print deep", "Add: ...* + 1999 = {*"},
        {"up", "*main*"},
        {"irlens index.a", "index.a = Mul: i * 4\n*"},

    };
    CONVERSE(temp_dir(), script);
}

Test(plain_gdb, updates_a_handle_that_becomes_another_kind)
{
    const struct exchange script[] = {
        {file("tvm_current_gcc"), "*"},
        {break_at("tvm_locals.cc", "locals"), "*"},
        {"run >/dev/null", "*STOP locals"},
        {"-var-create e * negated", "*value='Not: *"},
        {"-var-list-children e", "*'e.a'*'e.[raw]'*"},
        {"set var *(long *)&negated = *(long *)&chosen", ""},
        {"-var-update --all-values e", "*{name='e',value='Select: *exp='condition'*"},
        {"-var-list-children --all-values e",
         "*exp='a',numchild='0',value='<no longer there>'*exp='[raw]'*"
         "exp='condition',numchild='0',value='LT: i < n'*"},
        {"set var *(long *)&negated = 0", ""},
        {"-var-update --all-values e", "*{name='e',value='<null>'*new_num_children='0'*"},
        // A pointer that loses its printer, or a row that does, would abort GDB at the second
        // update.
        {"-var-create p * add_node", "*value='Add: *"},
        {"-var-create v * erased", "*"},

        {"set var *(long *)&erased = *(long *)&store", ""},
        {"-var-update v", "*"},
        {"-var-list-children v", "*'v.value'*"},
        {"set var *(long *)&erased = *(long *)&four", ""},
        {"set var add_node = 0", ""},
        {"-var-update --all-values *", "*value='<null>'*"},
        {"-var-update *", "^done*"},
        {"set irlens-path /nowhere", ""},
        {"-var-update *", "*^done*"},
        {"-var-update *", "^done*"},
        {"-var-evaluate-expression p", "^done,value='0x0'"},
    };
    CONVERSE(temp_dir(), script);
}

Test(plain_gdb, follows_changes_and_leaves_the_rest_to_gdb)
{
    const struct exchange script[] = {
        {file("printed"), "*"},
        {break_at("printed.cc", "start"), "*"},
        {"run", "*STOP start"},
        {"print plain", "{number = 7, text = \"seven\"}"},
        {"print &plain", "(Plain *) 0x*"},
        {"print ring", "* = {id = 1, next = *, previous = *}"},
        {"-var-create r * ring", "*"},
        {"-var-list-children r", "*'r.next'*"},
        {"-var-list-children r.next", "*'r.next.next'*"},
        {"-var-list-children --all-values r.next.next",
         "*exp='id',numchild='0',value='1',type='int'*"},
        {"-var-create n * numbers", "*value='size=2 [1, 2]'*"},
        {"-var-list-children --all-values n", "*value='1',type='int'*value='2'*"},
        {"-var-assign n.[0] 8", "^done,value='8'"},
        {"print numbers", "size=2 [8, 2] = {[0] = 8, [1] = 2}"},
        {"next", "*"},
        {"-var-update --all-values n", "*value='size=3 [8, 2, 3]'*new_children=*"},
        {"python gdb.execute('p numbers'); gdb.execute('call grow(&numbers)'); gdb.execute('p "
         "numbers')",
         "size=3 *size=4 [8, 2, 3, 99]*"},
        {FORMAT("%s if $irlens(\"$len(numbers) == 7\")", break_at("printed.cc", "loop")), "*"},
        {"continue", "*STOP loop"},
        {"print i", "3"},
        {break_at("printed.cc", "total"), "*"},
        {"continue", "*total (numbers=size=9 [8, 2, 3, 99, 0, 1, 2, 3, 4] = {...})*"},
        {"irlens total(numbers) + 1", "*"},
        {"run", "*STOP start"},
        {"print numbers", "size=2 [1, 2] = *"},
    };
    CONVERSE(temp_dir(), script);
}

Test(plain_gdb, takes_view_files_and_values_that_are_not_in_memory)
{
    const char *dir = temp_dir();
    shell(dir, "mkdir .irlens");
    write_file(
        FORMAT("%s/.irlens/views.json", dir),
        "{\"version\": 1, \"views\": [{\"type\": \"*Money\", \"text\": \"{cents} cents\"}]}");
    write_file(FORMAT("%s/more.json", dir),
               "{\"version\": 1, \"views\": [{\"type\": \"Plain\", \"text\": \"no. {number}\"}]}");
    const struct exchange script[] = {
        {file("printed"), "*"},
        {break_at("printed.cc", "price"), "*"},
        {"run", "*STOP price"},
        {"finish", "*Value returned is $1 = 250 cents = {cents = 250}*"},
        {"watch money", "*"},
        {"continue", "*Old value = 5 cents*New value = 250 cents*"},
        {"set irlens-views more.json", ""},
        {"print plain", "no. 7 = {number = 7, text = \"seven\"}"},
    };
    CONVERSE(dir, script);
}

// Only gdbserver has the program under the name that it runs by.
Test(plain_gdb, fetches_files_through_gdb)
{
    const char *dir = temp_dir();
    shell(dir, "mkdir far near; cp $PROGRAMS/printed near/");
    const struct exchange script[] = {
        {FORMAT("target remote | unshare -rm sh -c 'mount --bind near far && exec %s - "
                "%s/far/printed' 2>/dev/null",
                gdbserver_path(), dir),
         "*"},
        {break_at("printed.cc", "start"), "*"},
        {"continue", "*STOP start"},
        {"print numbers", "*size=2 [1, 2] = *"},
    };
    CONVERSE(dir, script);
}

Test(plain_gdb, goes_on_without_irlens)
{
    const char *dir = temp_dir();
    shell(dir,
          "printf '#!/bin/sh\\necho $$ >pid; exec \"%%s\" \"$@\"\\n' '%s' >mortal; chmod +x mortal",
          irlens_path());
    const struct exchange script[] = {
        {"set irlens-path /nowhere/irlens", ""},
        {file("printed"), "*"},
        {"disable pretty-printer .* libstdc", "*"},
        {break_at("printed.cc", "start"), "*"},
        {"run", "*STOP start"},
        {"print money",
         "*irlens: cannot run /nowhere/irlens: No such file or directory*{cents = 5}"},
        {"print money", "{cents = 5}"},
        {"run", "*STOP start"},
        {"print money", "{cents = 5}"},
        {FORMAT("set irlens-path %s/mortal", dir), ""},
        {"-var-create n * numbers", "*size=2 [1, 2]*"},
        {"shell kill -KILL $(cat pid)", ""},
        {"-var-list-children n", "irlens: */mortal has ended unexpectedly. *^done*"},
        {"print money", "{cents = 5}"},
        {"irlens numbers[1]", "numbers[1] = 2"},
        {"print numbers", "size=2 [1, 2] = *"},
    };
    CONVERSE(dir, script);
}
