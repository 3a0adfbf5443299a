// Calls, operators and names, against the values that the compiler gives them.
#include "e2e.h"

#include <math.h>

static const char source[] = "meanings.cc";

// Asks for each expression that the program has printed since the last stop.
static void expect_printed_values(struct dap *dap, const char *marker, size_t *done)
{
    const char *printed = dap_await_output(dap, "stdout", FORMAT("end of %s\n", marker));
    irl_strings lines = split(printed, '\n');
    for (; *done < lines.count - 1; ++*done) {
        irl_strings parts = split(lines.at[*done], '\t');
        const char *got = dap_value(dap, FORMAT("(double)(%s)", parts.at[0]));
        if (irl_equal(parts.at[1], "error")) {
            cr_expect(irl_starts_with(got, "error"), "%s is %s", parts.at[0], got);
            continue;
        }
        double wanted = strtod(parts.at[1], NULL);
        cr_expect(!irl_starts_with(got, "error") && fabs(strtod(got, NULL) - wanted) < 1e-6,
                  "%s is %s, not %s", parts.at[0], got, parts.at[1]);
    }
    ++*done;
}

static void expect_refusals(struct dap *dap)
{
    static const struct expected_row watches[] = {
        {"tie(1)", "error: cannot call tie: several of its overloads fit..."},
        {"optional(1)", "error: cannot call optional: ...defaults"},
        {"twice(2.5)", "error: cannot call twice...no instance..."},
        {"either(2.5)", "error: cannot call either...no instance..."},
        {"dynamic_cast<Derived &>(*hidden)", "error: this would throw std::bad_cast..."},
    };
    static const struct expected_row hovers[] = {
        {"handle->id", "error: calling operator-> would run code in the program"},
        {"!status", "error: calling operator bool would run code in the program"},
        {"metres + 1", "error: calling operator double would run code in the program"},
        {"point == other", "error: calling operator== would run code in the program"},
        {"plain - plain", "error: calling operator- would run code in the program"},
        {"from_one[1]", "error: calling operator[] would run code in the program"},
        {"from_one.size()", "error: calling size would run code in the program"},
        {"number = 1", "error: an assignment would change the program"},
        {"number++", "error: an assignment would change the program"},
        {"sizeof(handle->id) + sizeof(number++)", "8"},
        {"number", "3"},
        {"(mlir::Undescribed *)&number == (void *)&number", "true"},
        {"(Undescribed *)&number", "error: no type named..."},
        {"base.depth", "3"}, // which only the real class has
    };
    EXPECT_RESULTS(dap, "watch", watches);
    EXPECT_RESULTS(dap, "hover", hovers);
}

static void expect_paths(struct dap *dap)
{
    expect_text("a hidden member", dap_row(dap, "base/id").evaluate_name, "base[\"id\"]");
    expect_text("an element", dap_row(dap, "from_one/[1]").evaluate_name, "from_one[#1]");
    expect_rows_evaluate(dap, dap_locals(dap), 2);
}

static void meanings_are_the_compilers(const char *engine, const char *program)
{
    size_t done = 0;
    AUTO_DAP *dap = dap_run_to(engine, program, source, "main");
    expect_printed_values(dap, "main", &done);
    cr_expect_gt(done, 35);
    expect_refusals(dap);
    expect_paths(dap);
    dap_continue_to(dap, source, "early");
    expect_text("before the local's declaration", dap_value(dap, "depth"), "50");
    expect_text("that local", dap_row(dap, "depth").evaluate_name, "depth#1");
    expect_text("by that path", dap_value(dap, "depth#1"), "<not yet initialised>");
    dap_continue_to(dap, source, "method");
    expect_printed_values(dap, "method", &done);
    expect_rows_evaluate(dap, dap_locals(dap), 2);
    dap_continue_to(dap, source, "template");
    expect_printed_values(dap, "template", &done);
}

TestVariant(meanings, are_the_compilers, gcc_gdb, "gdb", "meanings_gcc");
TestVariant(meanings, are_the_compilers, gcc_lldb, "lldb", "meanings_gcc");
TestVariant(meanings, are_the_compilers, clang_gdb, "gdb", "meanings_clang");

static void meanings_of_scopes_are_the_sources(const char *engine, const char *program)
{
    static const char *const markers[] = {
        "constants", "pointer", "nested",    "renamed", "fixed",  "open", "explicit",
        "aliased",   "friend",  "namespace", "block",   "lambda", "main"};
    size_t done = 0;
    AUTO_DAP *dap = dap_run_to(engine, program, "scopes.cc", markers[0]);
    for (size_t i = 0; i < IRL_COUNT(markers); i++) {
        if (i)
            dap_continue_to(dap, "scopes.cc", markers[i]);
        expect_printed_values(dap, markers[i], &done);
    }
    cr_expect_gt(done, 2 * IRL_COUNT(markers));
}

TestVariant(meanings, of_scopes_are_the_sources, gcc_gdb, "gdb", "scopes_gcc");
TestVariant(meanings, of_scopes_are_the_sources, clang_lldb, "lldb", "scopes_clang");

Test(meanings, a_condition_takes_the_truth_that_its_class_gives)
{
    AUTO_DAP *dap = dap_open();
    dap_launch(dap, "gdb", "meanings_gcc", "{}");
    dap_set_breakpoints(
        dap, source, "[{'line': %d, 'condition': 'status'}, {'line': %d, 'condition': 'metres'}]",
        marker_line(source, "main"), marker_line(source, "early"));
    dap_configured(dap);
    expect_stop(dap, dap_stopped(dap), "breakpoint", source, "early");
}

EngineTest(meanings, setting_a_number_stores_that_number)
{
    static const char *const rows[][3] = {
        {"half", "2.5", "2.5"},
        {"extended", "0.1", "0.1"},
        {"quad", "1.000000000000000000000000000001", "1.000000000000000000000000000001"},
        {"real", "-inf", "-inf"},
        {"huge", "(__int128)1 << 100", "1267650600228229401496703205376"},
        {"letter", "65.9", "65 'A'"},
    };
    AUTO_DAP *dap = dap_run_to(engine, "meanings_gcc", source, "main");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        dap_ask(dap, "setExpression", "{'expression': '%s', 'value': '%s', 'frameId': %d}",
                rows[i][0], rows[i][1], dap->frame);
        expect_text(rows[i][0], dap_value(dap, rows[i][0]), rows[i][2]);
    }
    expect_text("a copy", dap_value(dap, "(other = point).y"), "4");
}

EngineTest(meanings, a_class_is_assigned_as_in_cxx_or_not_at_all)
{
    static const char *const rows[][3] = {{"milliseconds", "seconds", "1"},
                                          {"empty_owner", "owner", "<null>"},
                                          {"maybe", "maybe_real", "1"}};
    AUTO_DAP *dap = dap_run_to(engine, "meanings_gcc", source, "main");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        dap_refused(dap, "setExpression", "{'expression': '%s', 'value': '%s', 'frameId': %d}",
                    rows[i][0], rows[i][1], dap->frame);
        expect_match("a watch", dap_value(dap, FORMAT("%s = %s", rows[i][0], rows[i][1])),
                     "error: *");
        expect_text(rows[i][0], dap_value(dap, rows[i][0]), rows[i][2]);
    }
    expect_text("its own type", dap_value(dap, "nothing = maybe"), "1");
}

EngineTest(meanings, temporaries_are_destroyed)
{
    AUTO_DAP *dap = dap_run_to(engine, "meanings_gcc", source, "main");
    expect_text("a number", dap_value(dap, "make(6).value + Counted(7).value"), "13");
    expect_text("after it", dap_value(dap, "live"), "1");
    expect_text("an object", dap_value(dap, "make(6)"), "{value = 6}");
    expect_text("while it is shown", dap_value(dap, "live"), "2");
    dap_continue_to(dap, source, "early");
    expect_text("at the next stop", dap_value(dap, "live"), "1");
}

Test(meanings, the_engine_applies_no_operator_of_cxx)
{
    static const struct expected_row rows[] = {
        {"plain - SUM * 5", "10"},
        {"plain - (SUM)", "-2"},
        {"(int)getpid() > plain - 5", "true"},
        {"large.at[1]@2", "size=2 [2, 3]"},
        {"$kept = 4", "4"},
        {"plain - $kept", "-3"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", "meanings_gcc", source, "main");
    EXPECT_RESULTS(dap, "watch", rows);
}

Test(meanings, completions_offer_what_a_type_declares)
{
    static const char *const rows[][2] = {
        {"Flags::", "A"}, {"text.si", "size"}, {"hidden->ki", "kind"}};
    AUTO_DAP *dap = dap_run_to("gdb", "meanings_gcc", source, "main");
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        const cJSON *body =
            dap_ask(dap, "completions", "{'text': '%s', 'column': %zu, 'frameId': %d}", rows[i][0],
                    strlen(rows[i][0]) + 1, dap->frame);
        expect_text(rows[i][0], json_string_at(body, "targets.0.label"), rows[i][1]);
    }
}
