// What `irlens trace` prints: a line for each pass as it ends, and a count at the end.
#include "trace.h"

#include <errno.h>

enum { NAME_WIDTH = 44 };

struct listing {
    bool with_diffs;
    int write_error;
};

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    struct listing *listing = state;
    (void)trace;
    IRL_OPTION(options, "diff", .flag = &listing->with_diffs);
}

static void add_verdict(struct irl_buf *line, const struct irl_traced_pass *traced)
{
    if (traced->verdict == IRL_TRACE_DID_NOT_FINISH)
        return irl_buf_puts(line, "did not finish");
    if (traced->is_counted)
        irl_buf_printf(line, "%7" PRIu64 " %s  ", traced->size, traced->pass->ir->unit);
    else
        irl_buf_printf(line, "%7s %s  ", "many", traced->pass->ir->unit);
    if (traced->verdict == IRL_TRACE_NOT_COMPARED)
        irl_buf_printf(line, "not compared: %s", traced->reason);
    else if (traced->verdict == IRL_TRACE_CHANGED)
        irl_buf_printf(line, "changed: +%zu -%zu lines", traced->diff.added, traced->diff.removed);
    else if (traced->reason)
        irl_buf_printf(line, "unchanged: %s", traced->reason);
    else
        irl_buf_puts(line, "unchanged");
    if (traced->pass->failed)
        irl_buf_puts(line, ", and failed");
}

static void print_pass(void *state, struct irl_trace *trace, struct irl_traced_pass *traced)
{
    struct listing *listing = state;
    int indent = 2 * (int)IRL_MIN(traced->pass->depth, NAME_WIDTH / 4);
    IRL_AUTO_BUF line = {0};
    irl_buf_printf(&line, "%4zu  %*s%-*s ", traced->number, indent, "", NAME_WIDTH - indent,
                   traced->title);
    add_verdict(&line, traced);
    irl_trace_make_room(trace);
    irl_terminal_printf(stdout, "%s\n", line.data);
    irl_terminal_lines(stdout, irl_buf_text(&traced->notes));
    if (listing->with_diffs && *traced->diff.text)
        irl_put_text(traced->diff.text);
    // When nobody reads the passes any more, the compiler still has its own output to write.
    if (fflush(stdout) != 0 && !listing->write_error) {
        listing->write_error = errno;
        irl_trace_let_go(trace);
    }
}

static struct irl_error *print_count(void *state, struct irl_trace *trace)
{
    const struct listing *listing = state;
    if (listing->write_error == EPIPE)
        return NULL;
    if (listing->write_error)
        return irl_fail("cannot write the output: %s", strerror(listing->write_error));
    if (!trace->passes)
        irl_complain("no pass of %s ran in this process",
                     irl_pass_manager_names(&trace->run.arena, &irl_all_frameworks));
    else if (trace->not_compared)
        irl_complain("%zu of %zu passes changed the IR, and %zu were not compared", trace->changed,
                     trace->passes, trace->not_compared);
    else
        irl_complain("%zu of %zu passes changed the IR", trace->changed, trace->passes);
    return NULL;
}

const struct irl_trace_part irl_trace_listing = {sizeof(struct listing), add_options,
                                                 .pass_ends = print_pass, .finish = print_count};
