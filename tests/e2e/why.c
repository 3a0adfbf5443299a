// `irlens why`, and `trace --patterns` and `--check`.
#include "e2e.h"

#define ORIGINS program_path(mlir_program("mlir_origins"))
#define INPUT source_path("origins.mlir")
#define WHOLE "inline{default-pipeline=},func.func(greedy),lower,func.func(greedy)"

// ---- Against MLIR's own listeners and actions ----

// The fields of a line that tests/programs/mlir_origins.cc writes.
enum { NUMBER, NAME, PASS, PATTERN, RELATION, SOURCE, CHANGED_BY, ERASED_BY, FIELD_COUNT };

typedef IRL_VEC(irl_strings) oracle;

// A pattern's debug name and its class are spelled by different compilers.
static const char *plain(const char *pattern)
{
    return replace_all(replace_all(pattern, "<.*", ""), "[^/]*::", "");
}

// The oracle is not told of what the parser, a conversion or the inliner makes and takes away
// again. Such an op keeps the location of another.
static bool is_passing(const cJSON *group)
{
    const cJSON *steps = json_at(group, "history.0.steps");
    const cJSON *last = cJSON_GetArrayItem(steps, cJSON_GetArraySize(steps) - 1);
    return json_at(steps, "0.rolledBack") ||
           irl_equal(json_string_at(last, "text"), "erased by the parser") ||
           irl_equal(json_string_at(group, "name"), "builtin.unrealized_conversion_cast") ||
           (irl_equal(json_string_at(steps, "0.agent"), "the inliner") &&
            irl_equal(json_string_at(last, "event"), "erased") &&
            irl_equal(json_string_at(last, "pass"), "inline"));
}

static const cJSON *group_of(const cJSON *groups, const irl_strings *op)
{
    const cJSON *found = NULL;
    bool is_cast = irl_equal(op->at[NAME], "builtin.unrealized_conversion_cast"); // that stays
    IRL_JSON_EACH(group, groups)
        IRL_JSON_EACH(place, json_at(group, "locations")) {
            if ((is_passing(group) && !is_cast) ||
                !irl_equal(json_string_at(place, "file"), "op") ||
                !irl_equal(FORMAT("%d", json_int_at(place, "line")), op->at[NUMBER]) ||
                !irl_equal(json_string_at(group, "name"), op->at[NAME]))
                continue;
            cr_expect(!found, "op %s has two histories", op->at[NUMBER]);
            found = group;
        }
    return found;
}

static const char *maker_in(const cJSON *object)
{
    return FORMAT("%s in %s by %s", json_string_at(object, "name"),
                  json_string_at(object, "steps.0.pass"),
                  plain(json_string_at(object, "steps.0.pattern")));
}

static const char *maker_by(const irl_strings *op)
{
    return FORMAT("%s in %s by %s", op->at[NAME], op->at[PASS], plain(op->at[PATTERN]));
}

static const cJSON *relative_in(const cJSON *history, const cJSON *object, const char *relation)
{
    int id = json_int_at(object, relation);
    if (irl_equal(relation, "any"))
        id = IRL_MAX(json_int_at(object, "inPlaceOf"), json_int_at(object, "whileRewriting"));
    IRL_JSON_EACH(each, history)
        if (json_int_at(each, "id") == id)
            return each;
    return NULL;
}

static void expect_ancestry(const oracle *ops, const irl_strings *op, const cJSON *history)
{
    const char *what = FORMAT("op %s", op->at[NUMBER]);
    for (const cJSON *object = json_at(history, "0");;) {
        expect_text(what, maker_in(object), maker_by(op));
        if (!*op->at[RELATION]) {
            cr_expect(!relative_in(history, object, "any"), "%s has no source", what);
            return;
        }
        // A listener is told of the values that replace an op, and a branch has none.
        bool is_branch = irl_starts_with(op->at[NAME], "cf.");
        object = relative_in(history, object, is_branch ? "any" : op->at[RELATION]);
        cr_assert(object, "%s: no %s in %s", what, op->at[RELATION], json_text(history));
        op = &ops->at[strtol(op->at[SOURCE], NULL, 10) - 1];
    }
}

static void expect_later_steps(const irl_strings *op, const cJSON *group)
{
    const char *what = FORMAT("op %s", op->at[NUMBER]);
    // The ops of one group may differ in who changed their operands.
    bool was_changed = !*op->at[CHANGED_BY] || json_int_at(group, "count") > 1;
    const cJSON *last = NULL;
    IRL_JSON_EACH(step, json_at(group, "history.0.steps")) {
        was_changed |=
            irl_among(json_string_at(step, "event"), "changed rewired") &&
            (strstr(json_string_at(step, "text"), "somewhere") ||
             irl_equal(plain(json_string_at(step, "pattern")), plain(op->at[CHANGED_BY])));
        last = step;
    }
    cr_expect(was_changed, "%s was changed by %s", what, op->at[CHANGED_BY]);
    if (*op->at[ERASED_BY])
        expect_text(
            what,
            FORMAT("%s/%s", json_string_at(last, "pass"), plain(json_string_at(last, "pattern"))),
            plain(op->at[ERASED_BY]));
}

static void why_agrees_with_mlir(const char *engine, const char *input, const char *pipeline,
                                 size_t least)
{
    const char *log = FORMAT("%s/oracle", temp_dir());
    struct outcome why = RUN(irlens_path(), "why", "*", "--all", "--json", "--engine", engine, "--",
                             ORIGINS, input, pipeline, log);
    cr_assert_eq(why.status, 0, "%s", why.err);
    const cJSON *groups = json_keep(cJSON_Parse(why.out));
    irl_strings lines = split(read_file(log), '\n');
    oracle ops = {0};
    IRL_EACH(line, &lines)
        IRL_PUSH(&test_arena, &ops, split(*line, '\t'));
    cr_assert_geq(ops.count, least);
    IRL_EACH(op, &ops) {
        cr_assert_eq(op->count, FIELD_COUNT);
        const cJSON *group = group_of(groups, op);
        cr_assert(group, "op %s, %s, has no history", op->at[NUMBER], maker_by(op));
        expect_ancestry(&ops, op, json_at(group, "history"));
        expect_later_steps(op, group);
    }
    size_t count = 0;
    IRL_JSON_EACH(group, groups)
        count += is_passing(group) ? 0 : json_int_at(group, "count");
    cr_expect_leq(count, ops.count);
}
TestVariant(why, agrees_with_mlir, on_upstream_patterns, "native", INPUT, WHOLE, 55);
TestVariant(why, agrees_with_mlir, on_geo, "native", SOURCE_DIR "/examples/geo/points.mlir",
            "geo-to-llvm", 19);
TestVariant(why, agrees_with_mlir, on_geo_in_gdb, "gdb", SOURCE_DIR "/examples/geo/points.mlir",
            "geo-to-llvm", 19);
TestVariant(why, agrees_with_mlir, on_geo_in_lldb, "lldb", SOURCE_DIR "/examples/geo/points.mlir",
            "geo-to-llvm", 19);

// ---- The answer ----

#define WHY(pipeline, ...) RUN(irlens_path(), "why", __VA_ARGS__, "--", ORIGINS, INPUT, pipeline)

static const char *squeezed(const char *text)
{
    return replace_all(text, "([^ \n])  +", "\\1 | ");
}

Test(why, names_the_pattern_its_line_and_what_came_before)
{
    struct outcome why = WHY("func.func(greedy)", "arith.shli", "--line", "origins.mlir:3");
    expect_int("status", why.status, 0);
    expect_match("answer", squeezed(why.out),
                 FORMAT("%%* = arith.shli(%%arg*, %%*) : i32 | origins.mlir:3\n"
                        "  made by pattern MulToShift in pass *, greedy | "
                        "MulToShift::matchAndRewrite, mlir_origins.cc:%d\n"
                        "  in place of arith.muli\n"
                        "    made by the parser\n",
                        marker_line("mlir_origins.cc", "shift")));
    expect_match("a group", WHY("func.func(greedy)", "arith.shli").out,
                 "*\nand 1 more with this history*, also at origins.mlir:*");
    expect_match("the stack", WHY("func.func(greedy)", "arith.shli", "--stack").out,
                 "*      at MulToShift::matchAndRewrite, *      at Greedy::runOnOperation, *"
                 "      at mlir::PatternApplicator::matchAndRewrite*");
}

Test(why, tells_of_a_rollback)
{
    struct outcome why = WHY("lower", "arith.remsi");
    expect_text("remark", why.err,
                "irlens: the final IR has no arith.remsi; these lived on the way\n");
    expect_match("the dead end", why.out,
                 "%* = arith.remsi(%*  made by pattern DeadEnd in pass 1, lower, and rolled back*"
                 "  while rewriting arith.divsi\n*");
    expect_match("the way out", WHY("lower", "arith.divui").out,
                 "*  made by pattern ToUnsigned in pass 1, lower *  in place of arith.divsi\n"
                 "    made by the parser\n"
                 "    replaced by pattern DeadEnd in pass 1, lower, and rolled back*");
}

Test(why, notices_a_change_that_bypasses_the_rewriter)
{
    expect_match("answer", WHY("func.func(lie)", "arith.divsi").out,
                 "*  made by the parser\n  changed in place somewhere in pass *, lie\n");
}

Test(why, the_final_ir_is_what_the_passes_ran_on)
{
    const char *unkept = WHY("lower", "arith.divui").out;
    expect_match("a plain run", unkept, "%* = arith.divui(*");
    setenv("KEEP_MODULES", "1", 1);
    const char *text = WHY("lower", "arith.divui").out;
    expect_text("read as its context ends", text, unkept);
    struct outcome why = WHY("func.func(lie),lower", "arith.divsi");
    expect_match("not the copy", why.err, "irlens: the final IR has no arith.divsi;*");
    expect_match("the original was changed later", why.out,
                 "*  changed in place somewhere in pass *, lie\n*"
                 "  as a clone of arith.divsi\n    made by the parser\n  erased *");
}

Test(why, answers_after_a_crash)
{
    struct outcome why = WHY("lower,crash", "arith.divui");
    expect_int("status", why.status, 134);
    expect_match("answer", why.out, "%* = arith.divui(*  made by pattern ToUnsigned in pass 1,*");
    cr_expect(!strstr(why.err, "final IR"), "%s", why.err);
}

Test(why, in_a_stock_mlir_opt)
{
    struct outcome why = RUN(irlens_path(), "why", "llvm.icmp", "--", mlir_opt(), INPUT,
                             "--convert-scf-to-cf", "--convert-arith-to-llvm", "-o=/dev/null");
    expect_match("answer", squeezed(why.out),
                 "%* = llvm.icmp(* | origins.mlir:15\n"
                 "  made by pattern CmpIOpLowering in pass 2, convert-arith-to-llvm\n"
                 "  in place of arith.cmpi\n"
                 "    made by pattern ForLowering in pass 1, convert-scf-to-cf\n"
                 "    while rewriting scf.for\n"
                 "      made by the parser\n*");
}

static struct outcome why_in(const char *text, const char *name, const char *pipeline)
{
    return RUN(irlens_path(), "why", name, "--", mlir_opt(),
               write_file(FORMAT("%s/in.mlir", temp_dir()), text), "--mlir-disable-threading",
               FORMAT("--pass-pipeline=builtin.module(%s)", pipeline), "-o=/dev/null");
}

Test(why, a_group_is_of_one_step_of_the_pipeline)
{
    static const char text[] = "func.func @f() -> i32 {\n"
                               "  %a = arith.constant 1 : i32\n"
                               "  %b = arith.addi %a, %a : i32\n"
                               "  return %b : i32\n}\n"
                               "func.func @g() -> i32 {\n"
                               "  %a = arith.constant 3 : i32\n"
                               "  %b = arith.addi %a, %a : i32\n"
                               "  return %b : i32\n}\n"
                               "func.func @h() -> i32 {\n"
                               "  %a = call @g() : () -> i32\n"
                               "  %b = arith.addi %a, %a : i32\n"
                               "  return %b : i32\n}\n";
    expect_match("two functions", why_in(text, "arith.constant", "func.func(canonicalize)").out,
                 "*\nand 1 more with this history but for the pass numbers*");
    expect_match(
        "two steps",
        why_in(text, "arith.constant", "canonicalize,inline{default-pipeline=},canonicalize").out,
        "*{value = 2 : i32}*\nand 1 more with this history*\n  made by a fold in pass 1,*"
        "{value = 12 : i32}*\n  made by a fold in pass 3,*");
}

Test(why, an_operand_that_cse_redirects_is_no_change)
{
    static const char text[] = "func.func @f(%x: i32) -> i32 {\n"
                               "  %a = arith.muli %x, %x : i32\n"
                               "  %b = arith.muli %x, %x : i32\n"
                               "  %c = arith.divsi %a, %b : i32\n"
                               "  return %c : i32\n}\n";
    expect_match("answer", why_in(text, "arith.divsi", "cse").out, "*:4\n  made by the parser\n");
}

Test(why, tells_of_a_fold_in_a_conversion)
{
    struct outcome why = RUN(irlens_path(), "why", "arith.*", "--line", "origins.mlir:11", "--",
                             mlir_opt(), INPUT, "--convert-arith-to-llvm", "-o=/dev/null");
    expect_match("answer", why.out,
                 "*  made by the parser\n"
                 "  replaced with arith.constant by a fold in pass 1, convert-arith-to-llvm\n*"
                 "  made by a fold in pass 1, convert-arith-to-llvm\n"
                 "  in place of arith.addi\n*");
}

Test(why, says_what_is_wrong_with_the_question)
{
    struct outcome typo = WHY("lower", "divsi");
    expect_int("status", typo.status, 1);
    expect_match("typo", typo.err, "irlens: nothing called divsi *The closest: arith.divsi, *");
    expect_match("line", WHY("lower", "arith.divui", "--line", "origins.mlir:1").err,
                 "irlens: of the 1 called arith.divui, none has the location origins.mlir:1\n");
    expect_match("place", WHY("lower", "arith.divui", "--line", "12").err, "*takes FILE:LINE*");
    expect_match("no name", RUN(irlens_path(), "why", "--", "true").err, "*needs the name*");
    expect_match("no program", RUN(irlens_path(), "why", "Mod").err, "*needs a program*");
    expect_match("no IR", RUN(irlens_path(), "why", "Mod", "--", "true").err, "*no IR was seen*");
}

Test(why, in_the_wheel_of_tvm)
{
    setenv("PYTHONPATH", tvm_wheel_path(), 1);
    struct outcome why =
        RUN(irlens_path(), "why", "Mod", "--", "/usr/bin/python3", source_path("wheel_origins.py"));
    expect_match("what TVM finds", why.err, "*RemoveNoOp *i % 5*LowerIntrin *truncmod(i, 5)*");
    expect_match("answer", squeezed(why.out),
                 FORMAT("Mod: *\n  made * in pass 2, *LowerIntrin\n"
                        "  called from a script | <module>, wheel_origins.py:%d\n"
                        "  in place of FloorMod\n    first seen before pass 1, *RemoveNoOp\n",
                        marker_line("wheel_origins.py", "lower")));
}

// A module is changed in place, a target is made long before a pass puts it there, and Python has
// containers of its own.
static bool is_comparable(const char *kind)
{
    return !irl_among(kind, "IRModule Target Array Map String");
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Test(why, agrees_with_tvms_reflection_on_every_node)
{
    setenv("PYTHONPATH", tvm_wheel_path(), 1);
    struct outcome why = RUN(irlens_path(), "why", "*", "--all", "--json", "--", "/usr/bin/python3",
                             source_path("wheel_first_seen.py"));
    expect_int("status", why.status, 0);
    irl_strings lines = split(why.err, '\n'), theirs = {0}, ours = {0};
    IRL_EACH(line, &lines)
        if (irl_starts_with(*line, "oracle ") && is_comparable(split(*line, ' ').at[1]))
            IRL_PUSH(&test_arena, &theirs, *line);
    const cJSON *groups = json_keep(cJSON_Parse(why.out));
    IRL_JSON_EACH(group, groups) {
        const char *kind = json_string_at(group, "name");
        const cJSON *step = json_at(group, "history.0.steps.0");
        bool is_in_pass = strstr(json_string_at(step, "text"), " in pass ");
        for (int i = 0; is_comparable(kind) && i < json_int_at(group, "count"); i++)
            IRL_PUSH(&test_arena, &ours,
                     FORMAT("oracle %s %s", kind, is_in_pass ? json_string_at(step, "pass") : "-"));
    }
    IRL_SORT(&theirs, compare_texts);
    IRL_SORT(&ours, compare_texts);
    cr_expect_gt(theirs.count, 500);
    expect_int("nodes", (int)ours.count, (int)theirs.count);
    for (size_t i = 0; i < IRL_MIN(ours.count, theirs.count); i++)
        cr_assert_str_eq(ours.at[i], theirs.at[i], "%s, and not %s", ours.at[i], theirs.at[i]);
}

// ---- trace ----

#define TRACE(pipeline, ...)                                                                       \
    RUN(irlens_path(), "trace", __VA_ARGS__, "--", ORIGINS, INPUT, pipeline)

Test(why, trace_lists_the_patterns_of_a_pass)
{
    expect_match(
        "lines", TRACE("lower", "--patterns").out,
        "*lower on *\n           1  ForLowering\n           0  DeadEnd (and 1 rolled back)\n"
        "           1  ToUnsigned\n           2  IfLowering\n");
    expect_match("JSON", TRACE("func.func(greedy)", "--patterns", "--json", "--function=scale").out,
                 "*\"patterns\":[{\"pattern\":\"MulToShift\",\"applied\":1,\"rolledBack\":0}]}\n");
}

Test(why, trace_checks_the_rules_of_the_rewriter)
{
    struct outcome lies = TRACE("func.func(lie)", "--check", "--changed");
    expect_int("status", lies.status, 1);
    expect_match("one", lies.out,
                 "*pattern ChangesAndFails failed, but changed the IR: on arith.divsi at "
                 "origins.mlir:17\n*");
    expect_match("other", lies.out,
                 "*pattern ClaimsSuccess succeeded, but changed nothing: on arith.mulf at "
                 "origins.mlir:39, and * more times\n*");
    struct outcome sound = TRACE(WHOLE, "--check");
    expect_int("sound", sound.status, 0);
    expect_match("sound", sound.err, "*irlens: 0 patterns broke the rewriter's rules, in *");
}

Test(why, trace_names_patterns_that_undo_each_other)
{
    struct outcome circle = TRACE("func.func(circle)", "--check");
    expect_int("status", circle.status, 1);
    expect_match("circle", circle.err, "*was ended after *ToSigned*undo each other*");
    expect_match("circle", circle.err, "*ToUnsigned*undo each other*");
    circle = TRACE("circle", "--check");
    cr_expect(!strstr(circle.err, "no pass"), "in the first pass: %s", circle.err);
}
