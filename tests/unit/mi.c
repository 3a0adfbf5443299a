#include "../../src/engine/gdb/gdb.h"
#include "fake.h"

#include <signal.h>

Test(mi, reads_nested_results, .timeout = 120)
{
    IRL_AUTO_ARENA arena = {0};
    struct irl_mi_record record;
    cr_assert(irl_mi_parse(
        &arena,
        "12^done,stack=[frame={addr=\"0x1f\",args=[]},frame={}],msg=\"a\\\"b\\n\\303\\251\"",
        &record));
    cr_expect(record.token == 12 && record.kind == '^' && irl_equal(record.name, "done"));
    cr_expect_eq(irl_mi_number(irl_mi_first(irl_mi_get(&record.results, "stack")), "addr"), 31);
    cr_expect_str_eq(irl_mi_text(&record.results, "msg"), "a\"b\né");
}

Test(mi, refuses_other_lines, .timeout = 120)
{
    static const char *const lines[] = {
        "",         "(gdb) ",           "12",         "~", "~\"open",
        "^done,a=", "^done,a={b=\"1\"", "^done,a=[}", "=", "~\"\\"};
    IRL_AUTO_ARENA arena = {0};
    struct irl_mi_record record;
    for (size_t i = 0; i < IRL_COUNT(lines); i++)
        cr_expect_not(irl_mi_parse(&arena, lines[i], &record), "%s", lines[i]);
}

Test(mi, any_text_is_quoted_as_one_line_that_reads_back, .timeout = 120)
{
    IRL_AUTO_ARENA arena = {0};
    for (uint64_t seed = 3, round = 0; round < 2000; round++) {
        char text[16] = "";
        for (size_t i = 0; i + 1 < sizeof text; i++)
            text[i] = (char)(1 + fake_random(&seed) % 255);
        const char *line = irl_arena_format(&arena, "~%s", irl_mi_quote(&arena, text));
        struct irl_mi_record record;
        cr_assert(!strpbrk(line, "\r\n") && irl_mi_parse(&arena, line, &record) &&
                      irl_equal(record.results.text, text),
                  "%s", line);
    }
}

Test(mi, an_exit_has_its_code_or_its_signal, .timeout = 120)
{
    static const struct {
        const char *results;
        int code, signal;
    } rows[] = {{"reason=\"exited\",exit-code=\"012\"", 10, 0},
                {"reason=\"exited-signalled\",signal-name=\"SIGIO\"", 0, SIGIO},
                {"reason=\"exited-signalled\",signal-name=\"SIG34\"", 0, 34}};
    IRL_AUTO_ARENA arena = {0};
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        struct irl_mi_record record;
        cr_assert(irl_mi_parse(&arena, irl_arena_format(&arena, "*stopped,%s", rows[i].results),
                               &record));
        struct irl_event end = irl_gdb_read_exit(&record.results);
        cr_expect(end.exit_code == rows[i].code && end.signal == rows[i].signal, "%s",
                  rows[i].results);
    }
}
