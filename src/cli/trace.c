// `irlens trace`: a line for each pass, as it ends.
#include "cli.h"

#include <errno.h>
#include <getopt.h>
#include <unistd.h>

enum { NAME_WIDTH = 44, PROGRESS_WIDTH = 60 };

struct trace {
    struct irl_arena arena;
    struct irl_launch launch;
    struct irl_session *session;
    bool diff, in_terminal, progress_shown;
    size_t ended, changed, not_compared;
    const char *unhooked; // why the passes of some framework were not seen, or NULL
    int write_error, exit_code;
};

static void clear_progress(struct trace *trace)
{
    if (trace->progress_shown)
        irl_terminal_erase_line(stderr);
    trace->progress_shown = false;
}

static void show_progress(struct trace *trace, const char *title)
{
    clear_progress(trace);
    if (trace->in_terminal)
        irl_terminal_printf(stderr, "running %.*s", PROGRESS_WIDTH, title);
    trace->progress_shown = trace->in_terminal;
}

static void start_line(struct trace *trace, const struct irl_pass *pass, const char *title)
{
    int indent = 2 * (int)IRL_MIN(pass->depth, NAME_WIDTH / 4);
    clear_progress(trace);
    irl_terminal_printf(stdout, "%4zu  %*s%-*s ", ++trace->ended, indent, "", NAME_WIDTH - indent,
                        title);
}

static void print_unfinished(struct trace *trace, const struct irl_pass *pass)
{
    start_line(trace, pass, pass->name->shown);
    irl_terminal_printf(stdout, "did not finish\n");
}

static void print_pass(struct trace *trace, const struct irl_pass *pass, struct irl_viewer *viewer)
{
    struct irl_diff diff = {""};
    uint64_t size;
    const char *failure = irl_error_take(viewer->arena, irl_pass_diff(viewer, pass, &diff));
    bool counted = irl_pass_size(viewer, pass, &size);
    const char *title = irl_pass_title(viewer, pass);
    if (irl_session_loss(trace->session)) { // then what has been read means nothing
        print_unfinished(trace, pass);
        return;
    }
    start_line(trace, pass, title);
    irl_terminal_printf(stdout, "%7s %s  ",
                        counted ? irl_arena_format(viewer->arena, "%" PRIu64, size) : "many",
                        pass->mlir ? "ops" : "nodes");
    if (failure)
        irl_terminal_printf(stdout, "not compared: %s", failure);
    else if (*diff.text)
        irl_terminal_printf(stdout, "changed: +%zu -%zu lines", diff.added, diff.removed);
    else
        irl_terminal_printf(stdout, "unchanged");
    irl_terminal_printf(stdout, "%s\n", pass->failed ? ", and failed" : "");
    if (trace->diff && *diff.text)
        irl_put_text(diff.text);
    trace->changed += *diff.text != '\0';
    trace->not_compared += failure != NULL;
}

static void on_pass(void *arg, enum irl_pass_event event, const struct irl_pass *pass,
                    struct irl_viewer *viewer)
{
    struct trace *trace = arg;
    if (event == IRL_PASS_BEGINS) {
        show_progress(trace, irl_pass_title(viewer, pass));
    } else if (event == IRL_PASS_ENDS) {
        print_pass(trace, pass, viewer);
    } else {
        print_unfinished(trace, pass);
    }
    if (fflush(stdout) != 0 && !trace->write_error)
        trace->write_error = errno;
}

// Standard output is for the passes alone.
static void on_output(void *arg, const char *category, const char *text)
{
    clear_progress(arg);
    irl_terminal_output(category, text);
}

static void on_ended(void *arg, const int *exit_code)
{
    ((struct trace *)arg)->exit_code = exit_code ? *exit_code : IRL_EXIT_FAILURE;
}

// When nobody reads the passes any more, the compiler still has its own output to write.
static void on_turn(void *arg)
{
    struct trace *trace = arg;
    if (trace->write_error)
        irl_session_ignore_passes(trace->session);
}

// A list that leaves passes out must not pass for whole.
static void on_leaving(void *arg, struct irl_modules *modules, struct irl_views *views)
{
    struct trace *trace = arg;
    (void)views;
    irl_framework_copies copies = irl_find_frameworks(&trace->arena, modules);
    IRL_EACH(copy, &copies)
        if (copy->hides_passes)
            trace->unhooked = irl_hidden_passes(&trace->arena, copy);
}

static struct irl_error *run_to_end(struct trace *trace, struct irl_loop *loop)
{
    IRL_TRY(irl_session_start(trace->session, &trace->launch));
    IRL_TRY(irl_run_to_end(trace->session, loop, on_turn, trace));
    if (trace->write_error && trace->write_error != EPIPE)
        return irl_fail("cannot write the output: %s", strerror(trace->write_error));
    return trace->unhooked ? irl_fail("%s", trace->unhooked) : NULL;
}

static int run(struct irl_loop *loop, void *arg)
{
    struct trace *trace = arg;
    struct irl_listener listener = {.arg = trace,
                                    .output = on_output,
                                    .ended = on_ended,
                                    .pass = on_pass,
                                    .leaving = on_leaving};
    trace->session = irl_session_create(loop, &listener);
    struct irl_error *error = run_to_end(trace, loop);
    irl_session_destroy(trace->session);
    clear_progress(trace);
    if (error)
        irl_complain("%s", error->message);
    else if (!trace->ended)
        irl_complain("no pass of TVM's or MLIR's ran in this process");
    else if (!trace->write_error && trace->not_compared)
        irl_complain("%zu of %zu passes changed the IR, and %zu were not compared", trace->changed,
                     trace->ended, trace->not_compared);
    else if (!trace->write_error)
        irl_complain("%zu of %zu passes changed the IR", trace->changed, trace->ended);
    return irl_succeeded(error) ? trace->exit_code : IRL_EXIT_FAILURE;
}

// Returns an exit status, or -1 to go on.
static int parse_options(struct trace *trace, int argc, char **argv)
{
    static const struct option options[] = {{"diff", no_argument, NULL, 'd'},
                                            {"engine", required_argument, NULL, 'E'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"views", required_argument, NULL, 'v'},
                                            {0}};
    struct irl_launch *launch = &trace->launch;
    for (int option; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;)
        switch (option) {
        case 'd':
            trace->diff = true;
            break;
        case 'E':
            launch->engine.name = optarg;
            break;
        case 'v':
            IRL_PUSH(&trace->arena, &launch->views, optarg);
            break;
        case 'h':
            return irl_usage();
        default:
            return irl_bad_option(option, argv[optind - 1]);
        }
    if (optind == argc)
        return irl_misuse("trace needs a program");
    irl_take_command(&trace->arena, argv + optind, launch);
    return -1;
}

int irl_trace_main(int argc, char **argv)
{
    struct trace trace = {.in_terminal = isatty(STDERR_FILENO)};
    int status = parse_options(&trace, argc, argv);
    status = status < 0 ? irl_loop_run(run, &trace) : status;
    irl_arena_deinit(&trace.arena);
    return status;
}
