// `irlens show` and `irlens graph`: one stop, printed.
#include "cli.h"

#include <getopt.h>
#include <unistd.h>

enum { DEPTH_LIMIT = 100, WAIT_MS = 1000 };

struct show {
    struct irl_arena arena;
    struct irl_launch launch;
    const char *at;
    irl_strings expressions;
    int depth, frame, limit;
    bool graph, json, ended, verified;
    int exit_code;
    int line, moved_line; // that --at names, and that the breakpoint is on; or 0
};

static void on_stopped(void *arg, const struct irl_halt *halt)
{
    (void)arg;
    if (halt->description)
        irl_complain("stopped: %s", halt->description);
}

// Standard output is for the tree alone.
static void on_output(void *arg, const char *category, const char *text)
{
    (void)arg;
    irl_terminal_output(category, text);
}

static void on_ended(void *arg, const int *exit_code)
{
    struct show *show = arg;
    show->ended = true;
    show->exit_code = exit_code ? *exit_code : -1;
}

static void on_breakpoint(void *arg, const struct irl_breakpoint_status *status)
{
    struct show *show = arg;
    show->verified |= status->verified;
    if (status->verified)
        show->moved_line = status->line;
}

static struct irl_error *set_breakpoint(struct show *show, struct irl_session *session)
{
    const char *colon = strrchr(show->at, ':');
    struct irl_breakpoint_spec spec = {.name = show->at};
    bool is_line = colon && irl_parse_int(colon + 1, 0, INT32_MAX, &spec.line);
    if (is_line) {
        spec.name = irl_arena_strndup(&show->arena, show->at, colon - show->at);
        IRL_AUTO_FREE char *absolute = strchr(spec.name, '/') ? realpath(spec.name, NULL) : NULL;
        spec.name = absolute ? irl_arena_strdup(&show->arena, absolute) : spec.name;
    }
    struct irl_breakpoint_status status;
    irl_session_set_breakpoints(session, is_line ? IRL_BREAK_SOURCE : IRL_BREAK_FUNCTION, spec.name,
                                &spec, 1, &status);
    show->line = spec.line;
    on_breakpoint(show, &status);
    return status.verified || irl_starts_with(status.message, "pending")
               ? NULL
               : irl_fail("cannot stop at %s: %s", show->at, status.message);
}

static struct irl_error *run_to_stop(struct show *show, struct irl_loop *loop,
                                     struct irl_session *session)
{
    IRL_TRY(irl_session_start(session, &show->launch));
    if (show->at)
        IRL_TRY(set_breakpoint(show, session));
    while (irl_session_pump(session))
        ;
    irl_session_go(session);
    while (irl_session_state(session) == IRL_SESSION_RUNNING) {
        uint64_t ticket = irl_loop_ticket(loop);
        if (!irl_session_pump(session))
            irl_loop_wait(loop, ticket, WAIT_MS);
    }
    if (!show->ended && show->line && show->moved_line != show->line &&
        irl_session_halt(session)->breakpoints.count)
        irl_complain("%s has no code to stop at, so the stop was moved to line %d", show->at,
                     show->moved_line);
    if (!show->ended)
        return NULL;
    if (show->exit_code < 0 || !show->at)
        return irl_fail("the session ended before there was anything to show");
    return irl_fail("the program exited with code %d and never reached %s%s", show->exit_code,
                    show->at, show->verified ? "" : ", which is in no code that it loaded");
}

// An expression that fails is reported, and the others are still printed.
static struct irl_error *print_stop(struct show *show, struct irl_session *session, int *status)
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
        *status = failure ? IRL_EXIT_FAILURE : *status;
        if (failure)
            irl_complain("%s: %s", *text, failure);
        else
            IRL_PUSH(viewer->arena, &rows, row);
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

static int run(struct irl_loop *loop, void *arg)
{
    struct show *show = arg;
    struct irl_session *session =
        irl_session_create(loop, &(struct irl_listener){.arg = show,
                                                        .stopped = on_stopped,
                                                        .output = on_output,
                                                        .ended = on_ended,
                                                        .breakpoint = on_breakpoint});
    int status = 0;
    struct irl_error *error = run_to_stop(show, loop, session);
    error = error ? error : print_stop(show, session, &status);
    if (error)
        irl_complain("%s", error->message);
    irl_session_destroy(session);
    return irl_succeeded(error) ? status : IRL_EXIT_FAILURE;
}

// Returns an exit status, or -1 to go on.
static int parse_options(struct show *show, int argc, char **argv)
{
    static const struct option options[] = {
        {"at", required_argument, NULL, 'a'},    {"core", required_argument, NULL, 'c'},
        {"depth", required_argument, NULL, 'd'}, {"engine", required_argument, NULL, 'E'},
        {"expr", required_argument, NULL, 'e'},  {"frame", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},        {"json", no_argument, NULL, 'j'},
        {"limit", required_argument, NULL, 'l'}, {"pid", required_argument, NULL, 'p'},
        {"views", required_argument, NULL, 'v'}, {0}};
    struct irl_engine_config *engine = &show->launch.engine;
    for (int option; (option = getopt_long(argc, argv, ":e:h", options, NULL)) != -1;)
        switch (option) {
        case 'a':
            show->at = optarg;
            break;
        case 'c':
            engine->core = optarg;
            break;
        case 'E':
            engine->name = optarg;
            break;
        case 'e':
            IRL_PUSH(&show->arena, &show->expressions, optarg);
            break;
        case 'v':
            if (access(optarg, R_OK) != 0)
                return irl_misuse("cannot open the view file %s: %m", optarg);
            IRL_PUSH(&show->arena, &show->launch.views, optarg);
            break;
        case 'j':
            show->json = true;
            break;
        case 'h':
            return irl_usage();
        case 'd':
            if (!irl_parse_int(optarg, 0, DEPTH_LIMIT, &show->depth))
                return irl_misuse("--depth takes a number from 0 to %d", DEPTH_LIMIT);
            break;
        case 'l':
            if (!show->graph || !irl_parse_int(optarg, 1, IRL_GRAPH_LIMIT, &show->limit))
                return irl_misuse("--limit is for graph, and takes a number from 1 to %d",
                                  IRL_GRAPH_LIMIT);
            break;
        case 'f':
        case 'p':
            if (!irl_parse_int(optarg, option == 'p', INT32_MAX,
                               option == 'p' ? &engine->pid : &show->frame))
                return irl_misuse("%s takes a number, not `%s`",
                                  option == 'p' ? "--pid" : "--frame", optarg);
            break;
        default:
            return irl_bad_option(option, argv[optind - 1]);
        }
    engine->program = optind < argc ? argv[optind++] : NULL;
    while (optind < argc)
        IRL_PUSH(&show->arena, &show->launch.args, argv[optind++]);
    if (!engine->core && !engine->pid && (!show->at || !engine->program))
        return irl_misuse("%s needs --at and a program, or --core, or --pid", argv[0]);
    if (show->graph && show->json)
        return irl_misuse("--json is for show; `dot -Tjson` converts a graph");
    engine->spare = engine->pid != 0;
    show->launch.stop_on_entry = !show->at;
    return -1;
}

int irl_show_main(int argc, char **argv)
{
    bool graph = irl_equal(argv[0], "graph");
    struct show show = {.graph = graph, .depth = graph ? INT32_MAX : 1, .limit = IRL_GRAPH_DEFAULT};
    int status = parse_options(&show, argc, argv);
    status = status < 0 ? irl_loop_run(run, &show) : status;
    irl_arena_deinit(&show.arena);
    return status;
}
