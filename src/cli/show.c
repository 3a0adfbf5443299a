// `irlens show` and `irlens graph`: one stop, printed. With no place to stop at, that is the
// failure that ends the program.
#include "irlens/hooks.h"
#include "report.h"

#include <signal.h>
#include <unistd.h>

enum { DEPTH_LIMIT = 100, STACK_LIMIT = 10000 };

struct show {
    struct irl_run run;
    struct irl_failure_log log; // in use if it is to run to its failure
    const char *at, *condition, *hit_count;
    irl_strings filters;
    irl_strings expressions;
    int depth, frame, limit;
    bool graph, json, stack, verified, has_frame;
    const char *advice; // on the form of --at, from the ". " on; or NULL
    int status;
    int line, moved_line; // that --at names, and that the breakpoint is on; or 0
};

static struct show *show_of(struct irl_run *run)
{
    return IRL_CONTAINER(run, struct show, run);
}

static bool runs_to_failure(const struct show *show)
{
    const struct irl_engine_config *engine = &show->run.launch.engine;
    return !show->at && !show->filters.count && !engine->core && !engine->pid;
}

// ---- Stopping ----

static struct irl_error *prepare(struct irl_run *run)
{
    struct show *show = show_of(run);
    return runs_to_failure(show) ? irl_failure_log_start(&show->log, run) : NULL;
}

static bool on_stopped(struct irl_run *run)
{
    if (runs_to_failure(show_of(run))) {
        irl_failure_log_add(&show_of(run)->log);
        return true;
    }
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

static struct irl_error *no_such_filter(struct irl_session *session, const char *name)
{
    IRL_AUTO_BUF names = {0};
    const struct irl_exception_filter *filter;
    for (size_t i = 0; (filter = irl_session_filter(session, i)); i++) {
        if (irl_equal(filter->name, name))
            return NULL;
        irl_buf_printf(&names, "%s%s", i ? ", " : "", filter->name);
    }
    return irl_fail("there is no filter `%s`; --catch takes %s", name, irl_buf_text(&names));
}

static struct irl_error *set_filters(struct show *show)
{
    struct irl_session *session = show->run.session;
    IRL_EACH(name, &show->filters) {
        IRL_TRY(no_such_filter(session, *name));
        struct irl_breakpoint_spec spec = {*name, .condition = show->condition,
                                           .hit_condition = show->hit_count};
        struct irl_breakpoint_status status;
        irl_session_set_breakpoints(session, IRL_BREAK_EXCEPTION, *name, &spec, 1, &status);
        if (!status.verified && !irl_starts_with(status.message, "pending"))
            return irl_fail("cannot catch %s: %s", *name, status.message);
    }
    return NULL;
}

static struct irl_error *set_breakpoints(struct irl_run *run)
{
    struct show *show = show_of(run);
    IRL_TRY(set_filters(show));
    if (!show->at)
        return NULL;
    const char *colon = strrchr(show->at, ':');
    struct irl_breakpoint_spec spec = {show->at, .condition = show->condition,
                                       .hit_condition = show->hit_count};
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
    if (!status.verified)
        show->advice = irl_arena_strdup(&run->arena, strstr(status.message, ". "));
    if (status.verified || irl_starts_with(status.message, "pending"))
        return NULL;
    return irl_fail("cannot stop at %s: %s", show->at, status.message);
}

// ---- Printing ----

static void print_stack(const struct show *show, struct irl_viewer *viewer, irl_rows *json_rows)
{
    irl_stack_entries stack = irl_stack_entries_of(show->run.session, viewer, STACK_LIMIT);
    IRL_EACH(entry, &stack) {
        const char *text = irl_stack_entry_text(viewer->arena, entry);
        if (show->json)
            IRL_PUSH(viewer->arena, json_rows,
                     {"[frame]", NULL, irl_value_text(viewer->stop, text)});
        else
            irl_terminal_printf(stdout, "%s\n", text);
    }
    const char *cut = irl_stack_cut(viewer->stop, viewer->stop->thread);
    if (irl_stack_frame(viewer->stop, viewer->stop->thread, STACK_LIMIT))
        irl_complain("only the innermost %d frames are listed", STACK_LIMIT);
    else if (cut)
        irl_complain("the stack is cut: %s", cut);
}

// An expression that fails is reported, and the others are still printed.
static struct irl_error *print_selection(struct show *show, struct irl_viewer *viewer,
                                         bool with_locals)
{
    struct irl_frame *frame = irl_stack_frame(viewer->stop, viewer->stop->thread, show->frame);
    if (!frame)
        return irl_error_wrap(irl_stack_failure(viewer->stop, viewer->stop->thread), "frame %d",
                              show->frame);
    irl_rows rows = {0};
    if (show->stack)
        print_stack(show, viewer, &rows);
    struct irl_row locals = irl_scope_row(viewer, frame, IRL_SCOPE_LOCALS);
    if (!show->expressions.count && with_locals)
        irl_child_rows(viewer, &locals, &rows);
    IRL_EACH(text, &show->expressions) {
        struct irl_row row = {*text, *text};
        const char *failure = irl_error_take(
            viewer->arena, irl_session_evaluate(show->run.session, frame, *text, true, &row.value));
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
    return NULL;
}

static bool is_for_a_program(const struct show *show)
{
    return show->json || show->graph;
}

static bool has_selection(const struct show *show)
{
    return show->expressions.count || show->has_frame || is_for_a_program(show);
}

static void print_failure(struct irl_failure_log *log, const struct irl_failure *failure)
{
    struct show *show = IRL_CONTAINER(log, struct show, log);
    struct irl_session *session = show->run.session;
    if (!is_for_a_program(show))
        irl_print_report(session, failure);
    if (!has_selection(show) && !show->stack)
        return;
    if (!is_for_a_program(show))
        irl_terminal_printf(stdout, "\n");
    struct irl_error *error = print_selection(show, irl_hook_viewer(session), has_selection(show));
    if (error)
        irl_complain("%s", error->message);
    irl_error_destroy(error);
}

// Of a plain crash in a program with no passes, standard error has said all that there is.
static const struct irl_failure *failure_to_report(const struct show *show,
                                                   struct irl_viewer *viewer)
{
    if (show->at || has_selection(show))
        return NULL;
    const struct irl_failure *failure = irl_session_failure(show->run.session);
    const struct irl_frame *top = irl_stack_frame(viewer->stop, viewer->stop->thread, 0);
    if (!failure || failure->message || failure->object.address)
        return failure;
    return irl_ir_context(viewer, top, 0).has_passes ? failure : NULL;
}

static struct irl_error *print_stop(struct show *show, struct irl_session *session)
{
    struct irl_viewer *viewer;
    IRL_TRY(irl_session_viewer(session, &viewer));
    const struct irl_failure *failure = failure_to_report(show, viewer);
    if (failure) {
        irl_print_report(session, failure);
        irl_terminal_printf(stdout, "\n");
    }
    // The innermost frame of an abort is the C library's.
    bool is_abort = failure && irl_session_halt(session)->signal == SIGABRT;
    IRL_TRY(print_selection(show, viewer, !is_abort));
    irl_session_report(session);
    if (irl_session_watch_files(session))
        return irl_fail("a file changed while it was being read, so the output may be wrong");
    return NULL;
}

static struct irl_error *print_end(struct show *show)
{
    int code = show->run.exit_code;
    bool was_explained = false;
    if (code)
        IRL_TRY(irl_failure_log_report(&show->log, stdout, &was_explained));
    show->status = code;
    if (was_explained)
        return NULL;
    FILE *stream = is_for_a_program(show) ? stderr : stdout;
    if (code)
        irl_terminal_printf(stream,
                            "The program exited with code %d. No crash, assertion or compiler's "
                            "error is known to have ended it.\n",
                            code);
    else
        irl_terminal_printf(stream, "The program succeeded.\n");
    size_t count = show->log.error_count;
    if (count)
        irl_terminal_printf(stream, "It %s %zu error%s on the way; --catch stops at such errors.\n",
                            code ? "raised and passed over" : "handled", count,
                            count == 1 ? "" : "s");
    return NULL;
}

static struct irl_error *never_stopped(const struct show *show)
{
    const char *proviso = show->condition || show->hit_count ? " as --if and --hit ask" : "";
    if (!show->at)
        return irl_fail("the program exited with code %d, and --catch never stopped it%s",
                        show->run.exit_code, proviso);
    if (show->verified)
        return irl_fail("the program exited with code %d and never reached %s%s",
                        show->run.exit_code, show->at, proviso);
    return irl_fail("the program exited with code %d and never reached %s, which is in no code "
                    "that it loaded%s",
                    show->run.exit_code, show->at, show->advice ? show->advice : "");
}

static struct irl_error *finish(struct irl_run *run)
{
    struct show *show = show_of(run);
    bool was_to_stop = show->at || show->filters.count;
    if (run->has_ended && (run->exit_code < 0 || (!was_to_stop && !runs_to_failure(show))))
        return irl_fail("the session ended before there was anything to show");
    if (run->has_ended && was_to_stop)
        return never_stopped(show);
    if (show->line && show->moved_line != show->line &&
        irl_session_halt(run->session)->breakpoints.count)
        irl_complain("%s has no code to stop at, so the stop was moved to line %d", show->at,
                     show->moved_line);
    IRL_TRY(run->has_ended ? print_end(show) : print_stop(show, run->session));
    return fflush(stdout) == 0 ? NULL : irl_fail("cannot write the output: %m");
}

// ---- The command line ----

static void add_options(struct show *show, struct irl_options *options)
{
    struct irl_engine_config *engine = &show->run.launch.engine;
    IRL_OPTION(options, "at", .text = &show->at);
    IRL_OPTION(options, "if", .text = &show->condition);
    IRL_OPTION(options, "hit", .text = &show->hit_count);
    IRL_OPTION(options, "catch", .list = &show->filters);
    IRL_OPTION(options, "stack", .flag = &show->stack);
    IRL_OPTION(options, "out", .text = &show->log.reproducer.folder);
    IRL_OPTION(options, "core", .text = &engine->core);
    IRL_OPTION(options, "pid", .number = &engine->pid, 1, INT32_MAX);
    IRL_OPTION(options, "frame", .number = &show->frame, 0, INT32_MAX);
    IRL_OPTION(options, "expr", 'e', .list = &show->expressions);
    IRL_OPTION(options, "depth", .number = &show->depth, 0, DEPTH_LIMIT);
    IRL_OPTION(options, "limit", .number = &show->limit, 1, IRL_GRAPH_LIMIT);
    IRL_OPTION(options, "json", .flag = &show->json);
    irl_run_add_options(&show->run, options);
}

static int check_options(const struct show *show, const char *command)
{
    const struct irl_engine_config *engine = &show->run.launch.engine;
    if (show->limit && !show->graph)
        return irl_misuse("--limit is for graph");
    if (!engine->core && !engine->pid && !engine->program)
        return irl_misuse("%s needs a program, or --core, or --pid", command);
    if (show->graph && show->json)
        return irl_misuse("--json is for show; `dot -Tjson` converts a graph");
    if (show->graph && (show->stack || show->log.reproducer.folder))
        return irl_misuse("%s is for show", show->stack ? "--stack" : "--out");
    if (show->graph && runs_to_failure(show))
        return irl_misuse("graph needs --at or --catch with a program");
    if ((show->condition || show->hit_count) && !show->at && !show->filters.count)
        return irl_misuse("%s needs --at or --catch", show->condition ? "--if" : "--hit");
    if (engine->core && show->filters.count)
        return irl_misuse("--catch needs a program that runs, and not a core file");
    if (show->log.reproducer.folder && !runs_to_failure(show))
        return irl_misuse("--out needs a program that runs to its failure, with no --at, --catch, "
                          "--core or --pid");
    return IRL_GO_ON;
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
    status = check_options(show, argv[0]);
    if (status != IRL_GO_ON)
        return status;
    show->has_frame = show->frame >= 0;
    show->frame = IRL_MAX(show->frame, 0);
    show->log.is_terse = is_for_a_program(show);
    if (runs_to_failure(show))
        irl_run_set_unattended(&show->run);
    if (!show->limit)
        show->limit = IRL_GRAPH_DEFAULT;
    launch->engine.spare = launch->engine.pid != 0;
    launch->stop_on_entry = !show->at && !show->filters.count && !runs_to_failure(show);
    return IRL_GO_ON;
}

int irl_show_main(int argc, char **argv)
{
    static const struct irl_run_ops ops = {.prepare = prepare,
                                           .started = set_breakpoints,
                                           .stopped = on_stopped,
                                           .breakpoint = on_breakpoint,
                                           .finish = finish};
    bool graph = irl_equal(argv[0], "graph");
    struct show show = {
        {&ops}, {print_failure}, .frame = -1, .graph = graph, .depth = graph ? INT32_MAX : 1};
    int status = parse_options(&show, argc, argv);
    if (status == IRL_GO_ON) {
        struct irl_error *error = irl_run_program(&show.run);
        if (error)
            irl_complain("%s", error->message);
        status = irl_succeeded(error) ? show.status : IRL_EXIT_FAILURE;
    }
    irl_failure_log_deinit(&show.log);
    irl_arena_deinit(&show.run.arena);
    return status;
}
