// `irlens show` and `irlens graph`: one stop, printed.
#include "run.h"

#include <unistd.h>

enum { DEPTH_LIMIT = 100 };

struct show {
    struct irl_run run;
    const char *at;
    irl_strings expressions;
    int depth, frame, limit;
    bool graph, json, verified;
    int status;
    int line, moved_line; // that --at names, and that the breakpoint is on; or 0
};

static struct show *show_of(struct irl_run *run)
{
    return IRL_CONTAINER(run, struct show, run);
}

static bool on_stopped(struct irl_run *run)
{
    const struct irl_halt *halt = irl_session_halt(run->session);
    if (halt->description)
        irl_complain("stopped: %s", halt->description);
    return false;
}

static void on_breakpoint(struct irl_run *run, const struct irl_breakpoint_status *status)
{
    struct show *show = show_of(run);
    show->verified |= status->verified;
    if (status->verified)
        show->moved_line = status->line;
}

static struct irl_error *set_breakpoint(struct irl_run *run)
{
    struct show *show = show_of(run);
    if (!show->at)
        return NULL;
    const char *colon = strrchr(show->at, ':');
    struct irl_breakpoint_spec spec = {.name = show->at};
    bool is_line = colon && irl_parse_int(colon + 1, 0, INT32_MAX, &spec.line);
    if (is_line) {
        spec.name = irl_arena_strndup(&run->arena, show->at, colon - show->at);
        IRL_AUTO_FREE char *absolute = strchr(spec.name, '/') ? realpath(spec.name, NULL) : NULL;
        spec.name = absolute ? irl_arena_strdup(&run->arena, absolute) : spec.name;
    }
    struct irl_breakpoint_status status;
    irl_session_set_breakpoints(run->session, is_line ? IRL_BREAK_SOURCE : IRL_BREAK_FUNCTION,
                                spec.name, &spec, 1, &status);
    show->line = spec.line;
    on_breakpoint(run, &status);
    if (status.verified || irl_starts_with(status.message, "pending"))
        return NULL;
    return irl_fail("cannot stop at %s: %s", show->at, status.message);
}

// An expression that fails is reported, and the others are still printed.
static struct irl_error *print_stop(struct show *show, struct irl_session *session)
{
    struct irl_viewer *viewer;
    IRL_TRY(irl_session_viewer(session, &viewer));
    struct irl_frame *frame = irl_stack_frame(viewer->stop, viewer->stop->thread, show->frame);
    if (!frame)
        return irl_error_wrap(irl_stack_failure(viewer->stop, viewer->stop->thread), "frame %d",
                              show->frame);
    irl_rows rows = {0};
    struct irl_row locals = irl_scope_row(viewer, frame, IRL_SCOPE_LOCALS);
    if (!show->expressions.count)
        irl_child_rows(viewer, &locals, &rows);
    IRL_EACH(text, &show->expressions) {
        struct irl_row row = {*text, *text};
        const char *failure = irl_error_take(
            viewer->arena, irl_session_evaluate(session, frame, *text, true, &row.value));
        if (failure) {
            irl_complain("%s: %s", *text, failure);
            show->status = IRL_EXIT_FAILURE;
        } else {
            IRL_PUSH(viewer->arena, &rows, row);
        }
    }
    if (!show->graph)
        irl_print_rows(viewer, &rows, show->depth, show->json);
    else if (rows.count || !show->expressions.count)
        irl_put_text(irl_graph(viewer, &rows, show->limit, show->depth));
    irl_session_report(session);
    if (irl_session_watch_files(session))
        return irl_fail("a file changed while it was being read, so the output may be wrong");
    return fflush(stdout) == 0 ? NULL : irl_fail("cannot write the output: %m");
}

static struct irl_error *finish(struct irl_run *run)
{
    struct show *show = show_of(run);
    if (run->has_ended && (run->exit_code < 0 || !show->at))
        return irl_fail("the session ended before there was anything to show");
    if (run->has_ended)
        return irl_fail("the program exited with code %d and never reached %s%s", run->exit_code,
                        show->at, show->verified ? "" : ", which is in no code that it loaded");
    if (show->line && show->moved_line != show->line &&
        irl_session_halt(run->session)->breakpoints.count)
        irl_complain("%s has no code to stop at, so the stop was moved to line %d", show->at,
                     show->moved_line);
    return print_stop(show, run->session);
}

static void add_options(struct show *show, struct irl_options *options)
{
    struct irl_engine_config *engine = &show->run.launch.engine;
    IRL_OPTION(options, "at", .text = &show->at);
    IRL_OPTION(options, "core", .text = &engine->core);
    IRL_OPTION(options, "pid", .number = &engine->pid, 1, INT32_MAX);
    IRL_OPTION(options, "frame", .number = &show->frame, 0, INT32_MAX);
    IRL_OPTION(options, "expr", 'e', .list = &show->expressions);
    IRL_OPTION(options, "depth", .number = &show->depth, 0, DEPTH_LIMIT);
    IRL_OPTION(options, "limit", .number = &show->limit, 1, IRL_GRAPH_LIMIT);
    IRL_OPTION(options, "json", .flag = &show->json);
    irl_run_add_options(&show->run, options);
}

static int parse_options(struct show *show, int argc, char **argv)
{
    struct irl_launch *launch = &show->run.launch;
    struct irl_options options = {&show->run.arena};
    add_options(show, &options);
    char **command;
    int status = irl_parse_options(&options, argc, argv, &command);
    if (status != IRL_GO_ON)
        return status;
    irl_run_set_command(&show->run, command);
    IRL_EACH(path, &launch->views)
        if (access(*path, R_OK) != 0)
            return irl_misuse("cannot open the view file %s: %m", *path);
    if (show->limit && !show->graph)
        return irl_misuse("--limit is for graph");
    if (!launch->engine.core && !launch->engine.pid && (!show->at || !launch->engine.program))
        return irl_misuse("%s needs --at and a program, or --core, or --pid", argv[0]);
    if (show->graph && show->json)
        return irl_misuse("--json is for show; `dot -Tjson` converts a graph");
    if (!show->limit)
        show->limit = IRL_GRAPH_DEFAULT;
    launch->engine.spare = launch->engine.pid != 0;
    launch->stop_on_entry = !show->at;
    return IRL_GO_ON;
}

int irl_show_main(int argc, char **argv)
{
    static const struct irl_run_ops ops = {.started = set_breakpoint,
                                           .stopped = on_stopped,
                                           .breakpoint = on_breakpoint,
                                           .finish = finish};
    bool graph = irl_equal(argv[0], "graph");
    struct show show = {{&ops}, .graph = graph, .depth = graph ? INT32_MAX : 1};
    int status = parse_options(&show, argc, argv);
    if (status == IRL_GO_ON) {
        struct irl_error *error = irl_run_program(&show.run);
        if (error)
            irl_complain("%s", error->message);
        status = irl_succeeded(error) ? show.status : IRL_EXIT_FAILURE;
    }
    irl_arena_deinit(&show.run.arena);
    return status;
}
