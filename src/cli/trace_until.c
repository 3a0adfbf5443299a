// `trace --until EXPR`: ends the run at the first pass after which EXPR holds.
#include "trace.h"

struct until {
    const char *expression;
    bool has_begun;
    char *found; // the pass, once it is known
    struct irl_error *error;
};

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    struct until *until = state;
    (void)trace;
    IRL_OPTION(options, "until", .text = &until->expression);
}

static struct irl_error *start(void *state, struct irl_trace *trace)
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

// The first pass must not be blamed for what it was given.
static void test_input(void *state, struct irl_trace *trace, struct irl_viewer *viewer,
                       struct irl_pass *pass)
{
    struct until *until = state;
    if (!until->expression)
        return;
    irl_pass_keep_ir(viewer, pass); // for `$changes`
    bool holds = false;
    if (!until->has_begun && irl_succeeded(test(until, trace->run.session, viewer, &holds)) &&
        holds) {
        irl_trace_make_room(trace);
        irl_complain("`%s` holds already before %s", until->expression,
                     irl_pass_title(viewer, pass));
    }
    until->has_begun = true;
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
    if (!until->error && holds) {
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
    } else if (until->expression) {
        irl_complain("`%s` held after no pass", until->expression);
        trace->has_failed = true;
    }
    return NULL;
}

static void deinit(void *state)
{
    struct until *until = state;
    irl_error_destroy(until->error);
    free(until->found);
}

const struct irl_trace_part irl_trace_until = {.state_size = sizeof(struct until),
                                               .add_options = add_options,
                                               .start = start,
                                               .pass_begins = test_input,
                                               .pass_ends = test_output,
                                               .finish = finish,
                                               .deinit = deinit};
