// `trace --until EXPR`: ends the run at the first pass after which EXPR holds.
#include "trace.h"

struct until {
    const char *expression;
    IRL_VEC(const struct irl_pass *) held_before; // the passes on whose input it held
    size_t last_tested;                           // the number of the pass
    char *found;                                  // the pass, once it is known
    char *too_late;                               // why none is to blame, though it holds
    struct irl_error *error;
};

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    struct until *until = state;
    (void)trace;
    IRL_OPTION(options, "until", .text = &until->expression);
}

static struct irl_error *check_options(void *state, struct irl_trace *trace)
{
    struct until *until = state;
    if (!until->expression)
        return NULL;
    trace->run.launch.serial_passes = true;
    struct irl_expr *parsed;
    return irl_error_wrap(irl_expr_parse(&trace->run.arena, until->expression, NULL, &parsed),
                          "--until `%s`", until->expression);
}

static struct irl_error *test(const struct until *until, struct irl_session *session,
                              struct irl_viewer *viewer, bool *ret)
{
    struct irl_frame *frame = irl_stack_frame(viewer->stop, viewer->stop->thread, 0);
    struct irl_value value;
    IRL_TRY(irl_session_evaluate(session, frame, until->expression, false, &value));
    return irl_expr_truth(irl_viewer_host(viewer, frame), &value, ret);
}

// Whether it held on the input of @p pass, which is then forgotten.
static bool take_input(struct until *until, const struct irl_pass *pass)
{
    for (size_t i = 0; i < until->held_before.count; i++)
        if (until->held_before.at[i] == pass) {
            IRL_REMOVE(&until->held_before, i);
            return true;
        }
    return false;
}

// Such as `$pass == "cse"`, which is as true before that pass as after it. `$pass.op` is its IR.
static bool asks_which_pass(const char *expression)
{
    static const char name[] = "$pass";
    for (const char *at = expression; (at = strstr(at, name));) {
        at += strlen(name);
        bool is_op = irl_starts_with(at, ".op") && !irl_is_word_char(at[strlen(".op")]);
        if (!irl_is_word_char(*at) && !is_op)
            return true;
    }
    return false;
}

// No pass may be blamed for what it was given.
static void test_input(void *state, struct irl_trace *trace, struct irl_viewer *viewer,
                       struct irl_pass *pass)
{
    struct until *until = state;
    if (!until->expression)
        return;
    irl_pass_keep_ir(viewer, pass); // for `$changes`
    take_input(until, pass);        // one that `--function` left out may have had this address
    bool holds = false;
    if (!asks_which_pass(until->expression) &&
        irl_succeeded(test(until, trace->run.session, viewer, &holds)) && holds)
        IRL_PUSH(NULL, &until->held_before, pass);
}

static char *explain_input(const struct until *until, const struct irl_traced_pass *traced)
{
    if (traced->number == 1)
        return irl_format("`%s` holds already before %s, so no pass is to blame", until->expression,
                          traced->title);
    return irl_format("cannot tell which pass is to blame: `%s` holds already before pass %zu, %s. "
                      "The cause is in a pass that was not taken, or outside any pass",
                      until->expression, traced->number, traced->title);
}

static void test_output(void *state, struct irl_trace *trace, struct irl_traced_pass *traced)
{
    struct until *until = state;
    if (!until->expression || !traced->viewer)
        return;
    bool holds = false;
    until->error = irl_error_wrap(test(until, trace->run.session, traced->viewer, &holds),
                                  "--until `%s`, after pass %zu, %s", until->expression,
                                  traced->number, traced->title);
    bool held_before = take_input(until, traced->pass);
    bool has_unknown_input = traced->pass->begins_unseen && !asks_which_pass(until->expression) &&
                             traced->number != until->last_tested + 1;
    until->last_tested = traced->number;
    if (!until->error && holds && has_unknown_input) {
        until->too_late =
            irl_format("cannot tell which pass is to blame: `%s` holds after pass %zu, "
                       "%s, but the pass before that was not taken",
                       until->expression, traced->number, traced->title);
    } else if (!until->error && holds && held_before) {
        if (!until->too_late)
            until->too_late = explain_input(until, traced);
        if (trace->running.count > 1) // the pass around this one may be to blame
            return;
    } else if (!until->error && holds) {
        until->found = irl_format("pass %zu, %s", traced->number, traced->title);
        traced->is_hidden = false;
        if (traced->json)
            irl_json_put_bool(traced->json, "until", true);
    }
    if (until->error || holds) {
        irl_trace_let_go(trace);
        trace->run.is_finished = true;
    }
}

static struct irl_error *finish(void *state, struct irl_trace *trace)
{
    struct until *until = state;
    if (until->error)
        return irl_fail("%s", until->error->message);
    if (until->found) {
        irl_complain("`%s` first holds after %s", until->expression, until->found);
    } else if (until->too_late) {
        return irl_fail("%s", until->too_late);
    } else if (until->expression) {
        irl_complain("`%s` held after no pass%s", until->expression,
                     trace->passes < trace->all_passes ? " that was taken" : "");
        trace->has_failed = true;
    }
    return NULL;
}

static void deinit(void *state)
{
    struct until *until = state;
    irl_error_destroy(until->error);
    free(until->found);
    free(until->too_late);
    free(until->held_before.at);
}

const struct irl_trace_part irl_trace_until = {.state_size = sizeof(struct until),
                                               .add_options = add_options,
                                               .check_options = check_options,
                                               .pass_begins = test_input,
                                               .pass_ends = test_output,
                                               .finish = finish,
                                               .deinit = deinit};
