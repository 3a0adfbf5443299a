// What `irlens trace` prints: a line or an object for each pass as it ends, and a count at the end.
#include "trace.h"

#include <errno.h>

enum { NAME_WIDTH = 44, OPTIONS_WIDTH = 120 };

struct listing {
    bool with_diffs;
    int write_error;
};

static void add_options(void *state, struct irl_trace *trace, struct irl_options *options)
{
    struct listing *listing = state;
    IRL_OPTION(options, "diff", .flag = &listing->with_diffs);
    IRL_OPTION(options, "json", .flag = &trace->is_json);
}

// ---- Lines ----

static void add_title(struct irl_buf *line, const struct irl_traced_pass *traced)
{
    const char *name = traced->pass->name->shown;
    int indent = 2 * (int)IRL_MIN(traced->pass->depth, NAME_WIDTH / 4);
    IRL_AUTO_BUF title = {0};
    irl_buf_puts(&title, name);
    if (traced->options) {
        irl_buf_printf(&title, "{%s", traced->options);
        irl_buf_shorten(&title, strlen(name) + OPTIONS_WIDTH);
        irl_buf_putc(&title, '}');
    }
    irl_buf_puts(&title, traced->title + strlen(name));
    irl_buf_printf(line, "%4zu  %*s%-*s ", traced->number, indent, "", NAME_WIDTH - indent,
                   title.data);
}

static void add_outcome(struct irl_buf *line, const struct irl_trace *trace,
                        const struct irl_traced_pass *traced)
{
    irl_buf_printf(line, "%6.1f ms ", traced->seconds * 1000);
    if (traced->is_counted)
        irl_buf_printf(line, "%7" PRIu64, traced->size);
    else
        irl_buf_printf(line, "%7s", "?");
    irl_buf_printf(line, " %s  %s", traced->pass->ir->unit, irl_trace_verdicts[traced->verdict]);
    if (traced->verdict == IRL_TRACE_CHANGED) {
        irl_buf_printf(line, ": +%zu -%zu lines", traced->diff.added, traced->diff.removed);
        if (!traced->is_printed && irl_equal(trace->text, "compiler"))
            irl_buf_puts(line, " (text from memory)");
    } else if (traced->reason) {
        irl_buf_printf(line, ": %s", traced->reason);
    }
    if (traced->pass->failed)
        irl_buf_puts(line, ", and failed");
}

static void print_line(const struct listing *listing, const struct irl_trace *trace,
                       const struct irl_traced_pass *traced)
{
    IRL_AUTO_BUF line = {0};
    add_title(&line, traced);
    if (traced->verdict == IRL_TRACE_DID_NOT_FINISH)
        irl_buf_puts(&line, irl_trace_verdicts[traced->verdict]);
    else
        add_outcome(&line, trace, traced);
    irl_terminal_printf(stdout, "%s\n", line.data);
    irl_terminal_lines(stdout, irl_buf_text(&traced->notes));
    if (listing->with_diffs && *traced->diff.text)
        irl_put_text(traced->diff.text);
}

// ---- Objects ----

static void put_outcome(cJSON *json, const struct listing *listing,
                        const struct irl_traced_pass *traced)
{
    irl_json_put_string(json, "reason", traced->reason);
    irl_json_put_bool(json, "failed", traced->pass->failed);
    cJSON_AddNumberToObject(json, "seconds", traced->seconds);
    if (traced->is_counted)
        irl_json_put_int(json, "size", (int64_t)traced->size);
    if (traced->verdict != IRL_TRACE_CHANGED)
        return;
    irl_json_put_int(json, "added", (int64_t)traced->diff.added);
    irl_json_put_int(json, "removed", (int64_t)traced->diff.removed);
    irl_json_put_string(json, "text", traced->is_printed ? "compiler" : "memory");
    if (listing->with_diffs)
        irl_json_put_string(json, "diff", traced->diff.text);
}

static void print_object(const struct listing *listing, struct irl_traced_pass *traced)
{
    IRL_AUTO_JSON *json = cJSON_CreateObject();
    irl_json_put_int(json, "number", (int64_t)traced->number);
    irl_json_put_string(json, "pass", traced->pass->name->shown);
    irl_json_put_string(json, "on", traced->on);
    irl_json_put_string(json, "verdict", irl_trace_verdicts[traced->verdict]);
    irl_json_put_string(json, "options", traced->options);
    irl_json_put_int(json, "depth", traced->pass->depth);
    irl_json_put_int(json, "thread", traced->pass->thread);
    if (traced->verdict != IRL_TRACE_DID_NOT_FINISH)
        put_outcome(json, listing, traced);
    // Those of the other parts come last.
    for (cJSON *member; (member = cJSON_DetachItemFromArray(traced->json, 0));)
        cJSON_AddItemToArray(json, member);
    irl_put_json_line(json);
}

// ---- The part ----

static void print_pass(void *state, struct irl_trace *trace, struct irl_traced_pass *traced)
{
    struct listing *listing = state;
    if (traced->is_hidden)
        return;
    irl_trace_make_room(trace);
    if (trace->is_json)
        print_object(listing, traced);
    else
        print_line(listing, trace, traced);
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
    if (!trace->all_passes && !trace->has_begun_pass)
        irl_complain("no pass of %s ran in this process, and %s",
                     irl_pass_manager_names(&trace->run.arena, &irl_all_frameworks),
                     irl_hint_of_children);
    else if (trace->not_compared)
        irl_complain("%zu of %zu passes changed the IR, and %zu were not compared", trace->changed,
                     trace->passes, trace->not_compared);
    else if (trace->passes)
        irl_complain("%zu of %zu passes changed the IR", trace->changed, trace->passes);
    return NULL;
}

const struct irl_trace_part irl_trace_listing = {sizeof(struct listing), add_options,
                                                 .pass_ends = print_pass, .finish = print_count};
