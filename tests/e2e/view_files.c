// View files as files: where they are found, how they may be saved, and what is said of mistakes.
#include "e2e.h"

#include <sys/stat.h>
#include <unistd.h>

static const char clean[] = "{\n"
                            "  \"version\": 1,\n"
                            "  \"views\": [\n"
                            "    {\"type\": \"ir::Odd\", \"text\": \"odd // {present} /* ,] */\"}\n"
                            "  ]\n"
                            "}\n";

static const char *save(const char *text)
{
    return write_file(FORMAT("%s/views.json", temp_dir()), text);
}

static const char *with_views(const char *views)
{
    return FORMAT("{\"version\": 1, \"views\": [\n%s]}", replace_all(views, "'", "\""));
}

static struct dap *stop_with(const char *keys)
{
    struct dap *dap = dap_spawn(ARGV(irlens_path()));
    dap_initialize(dap, "{'supportsInvalidatedEvent': true}");
    dap_launch(dap, "gdb", "own_ir_gcc", "%s", keys);
    dap_break_at(dap, "own_ir.cc", "all");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

// What doctor says of the file alone. Asking a real engine for its version would take long.
static const char *verdict(const char *path, int status)
{
    const char *folder = temp_dir();
    cr_assert_eq(symlink("/bin/true", FORMAT("%s/gdb", folder)), 0);
    setenv("PATH", folder, 1);
    struct outcome outcome = RUN(irlens_path(), "doctor", "--views", path);
    const char *start = strstr(outcome.out, "built-in rules");
    cr_assert(start && outcome.status == status, "status %d: %s", outcome.status, outcome.out);
    return strchr(start, '\n') + 1;
}

Test(view_files, read_the_same_however_they_are_saved)
{
    const char *path = save(clean);
    AUTO_DAP *dap = stop_with(FORMAT("{\"views\": [\"%s\"]}", path));
    const char *variants[] = {
        clean,
        FORMAT("\xef\xbb\xbf%s", clean),
        replace_all(clean, "\n", "\r\n"),
        replace_all(clean, "\n", " // a \"comment\", é\r\n"),
        replace_all(clean, "\n", "/* two,\n lines */"),
        replace_all(clean, "(\"}|  ])\n", "\\1, // the last\n"),
        replace_all(clean, "\"}", "\",}"),
    };

    for (size_t i = 0; i < IRL_COUNT(variants); i++) {
        write_file(path, "{\"version\": 1}");
        expect_text("with no view", dap_value(dap, "odd"), "{present = 1, other = 2}");
        write_file(path, variants[i]);
        expect_text(variants[i], dap_value(dap, "odd"), "odd // 1 /* ,] */");
    }
    cr_expect(!strstr(dap_output(dap, NULL), "views.json"), "%s", dap_output(dap, NULL));
}

Test(view_files, the_default_is_picked_up_when_it_is_saved)
{
    const char *cwd = temp_dir();
    write_file(FORMAT("%s/first.json", cwd), with_views("{'type': 'ir::Word', 'text': 'first'}"));
    AUTO_DAP *dap = stop_with(FORMAT("{\"cwd\": \"%s\", \"views\": \"first.json\"}", cwd));
    expect_text("before", dap_row(dap, "odd").value, "{present = 1, other = 2}");
    mkdir(FORMAT("%s/.irlens", cwd), 0700);
    cr_assert_eq(rename(save(with_views("{'type': ['ir::Odd', 'ir::Word'], 'text': 'default'}")),
                        FORMAT("%s/.irlens/views.json", cwd)),
                 0);
    dap_event(dap, "invalidated"); // with no request
    expect_text("after", dap_row(dap, "odd").value, "default");
    expect_text("a named file comes first", dap_row(dap, "word").value, "first");
}

Test(view_files, a_wrong_view_leaves_the_others)
{
    const char *path = save(with_views("{'type': 'ir::Word', 'text': '{size'},\n"
                                       "{'type': 'ir::Odd', 'text': 'fine'}"));
    AUTO_DAP *dap = stop_with(FORMAT("{\"views\": [\"/no/such.json\", \"%s\"]}", path));
    expect_text("the sound view", dap_value(dap, "odd"), "fine");
    expect_match(
        "the console", dap_output(dap, "console"),
        FORMAT("*cannot open /no/such.json*%s:2: the view of ir::Word: *has no `}`*", path));
}

Test(view_files, a_view_that_does_not_fit_gives_the_raw_value_and_a_note)
{
    static const struct {
        const char *view, *cause;
    } rows[] = {
        {"'text': '{absent}'", "no member `absent`"},
        {"'as': 'absent'", "no member `absent`"},
        {"'hide': '*', 'fields': {'x': 'absent'}", "in `x`: ir::Odd has no member `absent`"},
        {"'array': {'data': 'absent', 'size': '1'}", "no member `absent`"},
        {"'list': {'first': 'this', 'next': 'absent'}", "no member `absent`"},
        {"'list': {'first': 'present', 'next': 'other'}", "a pointer is needed"},
        {"'elements': {'of': 'present'}", "`of` needs a container"},
        {"'subclass': {'tag': 'present', 'cases': {'1': 'Absent'}}", "no type named `Absent`"},
        {"'text': '{verify(this)}'", "would run code"},
        {"'text': '{$ir(this)}{$ir(this)}'", "nested more than"},
    };
    const char *path = save(clean);
    AUTO_DAP *dap = stop_with(FORMAT("{\"views\": [\"%s\"]}", path));
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        write_file(path, with_views(FORMAT("{'type': 'ir::Odd', %s}", rows[i].view)));
        struct row odd = dap_evaluate(dap, "watch", "odd");
        row_list children = dap_children(dap, odd.reference);
        expect_text(rows[i].view, odd.value, "{present = 1, other = 2}");
        expect_text(rows[i].view, row_named(children, "other").value, "2");
        expect_match(
            rows[i].view, row_named(children, "[note]").value,
            FORMAT("the view of ir::Odd in views.json:2 does not fit: *%s*", rows[i].cause));
    }
}

Test(view_files, views_that_lead_to_themselves_end)
{
    static const char *const views[] = {
        "'as': '*this'",
        "'text': '{this}{this}'",
        "'fields': {'a': 'b + b', 'b': 'a + a'}",
        "'fields': {'a': {'array': {'data': '&present', 'size': '2', 'value': '$owner.a[0] + "
        "$owner.a[1]'}}}",
        "'elements': {'of': '*this', 'flatten': true}",
    };
    const char *path = save(clean);
    AUTO_DAP *dap = stop_with(FORMAT("{\"views\": [\"%s\"]}", path));
    for (size_t i = 0; i < IRL_COUNT(views); i++) {
        write_file(path, with_views(FORMAT("{'type': 'ir::Odd', %s}", views[i])));
        expect_text(views[i], dap_row(dap, "odd/[raw]/other").value, "2");
        cr_expect_lt(strlen(dap_evaluate(dap, "repl", "$ir(odd)").value), 1000, "%s", views[i]);
    }
    write_file(path,
               with_views("{'type': 'ir::Odd', 'text': '{$type(this):bare} {$kind(this):bare}'}"));
    expect_text("its own type", dap_value(dap, "odd"), "ir::Odd Odd");
}

Test(view_files, mistakes_are_named)
{
    const struct {
        const char *text, *message;
    } rows[] = {
        {"", ":1: syntax error: the file is empty"},
        {"{\"version\": 1,\r\n\"views\": [\r\n{}\r\n{}]}", ":4: syntax error: *comma*"},
        {"{\"version\": 1,\n/* a\nb */ views: []}", ":3: syntax error: *`views: []}`"},
        {"{\"version\": 1,\n\"views\n: []}", ":2: syntax error: *no closing quote*"},
        {"{\"version\": 1,\n\"views\": [\n\n", ":2: syntax error: the file ends too soon"},
        {"{\"version\": 1}\n/*", ":2: syntax error: this comment has no end"},
        {"{\"version\": 1, \"views\": [,]}", ":1: syntax error*"},
        {"{\"version\": 2, \"new\": 1}", " is a view file of version 2*a newer irlens"},
        {"[]", " must be an object with \"version\": 1*"},
        {"{\"version\": 1, \"view\": []}", ": there is no key `view`; the closest is `views`"},
        {with_views("{'type': 'A', 'sumary': ''}"), ":2: the view of A: *the closest is `summary`"},
        {with_views("{'type': 'A', 'list': {'first': 'a', 'nxt': 'b'}}"), "*in `list`: *`next`"},
        {with_views("{'type': 'A', 'list': {'first': 'a'}}"), "*in `list`: it needs `next`"},
        {with_views("{'type': 'A', 'text': '{a:lsit}'}"),
         "*no format `lsit`; the closest is `list`"},
        {with_views("{'type': 'A', 'text': 'a', 'text': 'b'}"), "*`text` is there twice"},
        {with_views("{'type': 'A', 'as': 'a +'}"), "*in `as`: expected a value*"},
        {with_views("{'type': 'A', 'as': 'a', 'elements': {'of': 'b'}}"), "*exclude each other"},
        {with_views("{'type': 'A', 'node': 1}"), "*`node` must be true or false"},
        {with_views("{'text': 'a'}"), ":2: view number 1: a view needs `type` or `key`"},
        {FORMAT("%s%*s", clean, 1 << 20, ""), " is larger than the limit of 1048576 bytes"},
    };
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const char *path = save(rows[i].text);
        expect_match(rows[i].message, verdict(path, 1),
                     FORMAT("problem  %s%s\n", path, rows[i].message));
    }
    const char *path = save("");
    FILE *wide = fopen(path, "w");
    cr_assert(wide && fwrite(u"\ufeff{}", 2, 3, wide) == 3 && fclose(wide) == 0);
    expect_match("UTF-16", verdict(path, 1), "problem*UTF-16*save it as UTF-8\n");
    expect_match("a sound file", verdict(save(clean), 0), "ok       view file: *: 1 view\n");
    expect_match("a folder", verdict(temp_dir(), 1), "problem*is not a regular file\n");
}

Test(view_files, go_on_top_of_the_built_in_views)
{
    const char *path = save(
        with_views("{'key': '*.Add', 'text': 'plus({a}, {b})'},"
                   "{'type': 'tvm::*::BufferStoreNode', 'hide': ['span', 'predicate', 'buffer'],"
                   " 'rename': {'indices': 'at'}, 'fields': {'rank': '$len(indices)'}},"
                   "{'type': 'tvm::ffi::Array<*>', 'summary': 'an array of {$len(this)}'}"));
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "tvm_current_gcc", "{'views': ['%s']}", path);
    dap_break_at(dap, "tvm_locals.cc", "locals");
    dap_configured(dap);
    dap_stopped(dap);
    static const struct expected_row rows[] = {
        {"store", "BufferStore: B[i] = plus(A[plus(i * 4, 1)], 1.5)", NULL, "rank value at [raw]"},
        {"store/at", "an array of 1", NULL, "[0] [raw]"},
    };
    EXPECT_ROWS(dap, rows);
}
