// `trace --check`: the patterns that break the rewriter's rules.
#include "irlens/rewrite_rules.h"
#include "trace_rewrites.h"

/** What some patterns have done wrong in one pass. Its texts are of the first time. */
struct finding {
    const struct irl_pass *pass; // or NULL
    enum irl_broken_rule rule;
    irl_strings patterns;
    const char *what;  // "Foo failed, but changed the IR"
    const char *where; // " on arith.addi at a.mlir:3"
    size_t count;
};

struct check {
    bool is_on;
    struct irl_trace *trace;
    struct irl_observer observer;
    struct irl_rule_checker checker;
    irl_open_passes passes;
    IRL_VEC(struct finding) findings; // of the passes that are running, and outside any
    struct irl_set culprits;          // of the findings that have been shown
};

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    (void)trace;
    IRL_OPTION(options, "check", .flag = &((struct check *)state)->is_on);
}

// ---- Words ----

static const char *describe(struct irl_arena *arena, const struct irl_violation *violation)
{
    const irl_strings *patterns = &violation->patterns;
    const char *names = irl_short_name(arena, patterns->at[0]);
    for (size_t i = 1; i < patterns->count; i++)
        names = IRL_JOIN(arena, names, i + 1 < patterns->count ? ", " : " and ",
                         irl_short_name(arena, patterns->at[i]));
    if (violation->rule == IRL_FAILED_BUT_CHANGED)
        return IRL_JOIN(arena, names, " failed, but changed the IR");
    if (violation->rule == IRL_SUCCEEDED_UNCHANGED)
        return IRL_JOIN(arena, names, " succeeded, but changed nothing");
    if (patterns->count > 1)
        return IRL_JOIN(arena, names, " undo each other, so the driver does not converge");
    return IRL_JOIN(arena, names,
                    " keeps bringing the IR back to one state, so the driver does not converge");
}

static const char *locate(struct irl_arena *arena, const struct irl_violation *violation)
{
    const char *text = violation->kind ? IRL_JOIN(arena, ": on ", violation->kind) : "";
    if (violation->place.file)
        text = irl_arena_format(arena, "%s at %s:%d", text, irl_basename(violation->place.file),
                                violation->place.line);
    if (violation->scope && violation->rule == IRL_SUCCEEDED_UNCHANGED)
        text = IRL_JOIN(arena, text, " (only ", violation->scope, " was compared)");
    return text;
}

static const char *line_of(struct irl_arena *arena, const struct finding *finding)
{
    if (finding->count == 1)
        return IRL_JOIN(arena, finding->what, finding->where);
    return irl_arena_format(arena, "%s%s, and %zu more time%s", finding->what, finding->where,
                            finding->count - 1, finding->count > 2 ? "s" : "");
}

// ---- Following ----

// Unless it is told a limit, the greedy driver goes round for ever.
static void end_endless_run(struct check *check, const struct irl_pass *pass)
{
    struct irl_trace *trace = check->trace;
    trace->run.is_finished = true;
    irl_trace_make_room(trace);
    irl_complain("the program was ended after %d rounds of one circle of rewrites%s%s",
                 IRL_ENDLESS_ROUNDS, pass ? " in the pass " : "", pass ? pass->name->shown : "");
}

static void on_violation(struct irl_rule_checker *checker, const struct irl_history_event *event,
                         const struct irl_violation *violation)
{
    struct check *check = IRL_CONTAINER(checker, struct check, checker);
    struct irl_arena *arena = &check->trace->run.arena, *scratch = event->viewer->arena;
    const struct irl_pass *pass = irl_open_pass_at(&check->passes, event);
    if (violation->is_endless)
        return end_endless_run(check, pass);
    const char *what = describe(scratch, violation);
    IRL_EACH(finding, &check->findings)
        if (finding->pass == pass && irl_equal(finding->what, what)) {
            finding->count++;
            return;
        }
    struct finding finding = {pass, violation->rule, .what = irl_arena_strdup(arena, what),
                              irl_arena_strdup(arena, locate(scratch, violation)), 1};
    IRL_EACH(pattern, &violation->patterns)
        IRL_PUSH(arena, &finding.patterns, irl_arena_strdup(arena, *pattern));
    IRL_PUSH(NULL, &check->findings, finding);
}

// It hears of the end of a pass after the parts have.
static void on_event(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct check *check = IRL_CONTAINER(observer, struct check, observer);
    if (!(event->kind & IRL_PASS_EVENTS))
        return irl_rule_checker_follow(&check->checker, event,
                                       irl_open_pass_at(&check->passes, event));
    irl_open_passes_follow(&check->passes, event);
    for (size_t i = check->findings.count; event->kind != IRL_PASS_BEGINS && i-- > 0;)
        if (check->findings.at[i].pass == event->pass)
            IRL_REMOVE(&check->findings, i);
}

static struct irl_error *start(void *state, struct irl_trace *trace)
{
    struct check *check = state;
    check->trace = trace;
    check->checker.found = on_violation;
    check->observer = (struct irl_observer){(unsigned)IRL_PASS_EVENTS | IRL_CHECKED_EVENTS,
                                            on_event, .made_kinds = ""};
    if (check->is_on)
        irl_session_observe(trace->run.session, &check->observer);
    return NULL;
}

// ---- Telling ----

static void blame(struct check *check, const struct finding *finding)
{
    IRL_EACH(pattern, &finding->patterns)
        irl_set_add(&check->culprits, irl_hash_text(*pattern) | 1);
    check->trace->has_failed = true;
}

static void pass_ends(void *state, struct irl_trace *trace, struct irl_traced_pass *traced)
{
    static const char *const rules[] = {[IRL_FAILED_BUT_CHANGED] = "failed but changed",
                                        [IRL_SUCCEEDED_UNCHANGED] = "succeeded but unchanged",
                                        [IRL_GOES_IN_CIRCLES] = "does not converge"};
    struct check *check = state;
    if (!check->is_on)
        return;
    cJSON *array = traced->json ? cJSON_AddArrayToObject(traced->json, "violations") : NULL;
    IRL_EACH(finding, &check->findings) {
        if (finding->pass != traced->pass)
            continue;
        const char *line = line_of(&trace->run.arena, finding);
        blame(check, finding);
        traced->is_hidden = false;
        irl_add_pass_note(&traced->notes, IRL_JOIN(&trace->run.arena, "pattern ", line));
        if (!array)
            continue;
        cJSON *json = irl_json_append(array);
        irl_json_put_string(json, "rule", rules[finding->rule]);
        irl_json_put_strings(json, "patterns", &finding->patterns);
        irl_json_put_int(json, "count", (int64_t)finding->count);
        irl_json_put_string(json, "text", line);
    }
}

// What is left was found outside any pass, or in one that has not ended.
static struct irl_error *finish(void *state, struct irl_trace *trace)
{
    struct check *check = state;
    if (!check->is_on)
        return NULL;
    IRL_EACH(finding, &check->findings) {
        blame(check, finding);
        irl_complain("pattern %s", line_of(&trace->run.arena, finding));
    }
    check->findings.count = 0;
    const struct irl_rule_checker *checker = &check->checker;
    if (!checker->attempts)
        irl_complain("no pattern was seen being tried, so none was checked");
    else
        irl_complain("%zu pattern%s broke the rewriter's rules, in %zu attempts that were checked",
                     check->culprits.count, check->culprits.count == 1 ? "" : "s",
                     checker->attempts - checker->not_compared);
    if (checker->not_compared)
        irl_complain("%zu more could not be checked, since the IR could not be read",
                     checker->not_compared);
    return NULL;
}

static void deinit(void *state)
{
    struct check *check = state;
    irl_rule_checker_deinit(&check->checker);
    free(check->passes.at);
    free(check->findings.at);
    irl_set_deinit(&check->culprits);
}

const struct irl_trace_part irl_trace_check = {
    sizeof(struct check),   add_options,      start,
    .pass_ends = pass_ends, .finish = finish, .deinit = deinit};
