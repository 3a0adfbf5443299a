// The words for one failure: what it is, where in the compiler's work, and where in the user's
// code.
#include "report.h"
#include "irlens/hooks.h"
#include "irlens/node.h"

#include <signal.h>

enum { LABEL_WIDTH = 6, INDENT = LABEL_WIDTH + 1 };
enum { LINES_AROUND = 6, LINE_LIMIT = 200 };
enum { FRAME_LIMIT = 512, USER_FRAME_LIMIT = 12, LIBRARY_FRAME_LIMIT = 4, LOCAL_LIMIT = 8 };

struct report {
    struct irl_session *session;
    struct irl_viewer *viewer;
    struct irl_arena *arena;
    const struct irl_failure *failure;
};

static const char *labelled(const struct report *report, const char *label, const char *text)
{
    return irl_arena_format(report->arena, "%-*s %s", LABEL_WIDTH, label, text);
}

static void put(const char *line)
{
    irl_terminal_printf(stdout, "%s\n", line);
}

static irl_strings lines_of(struct irl_arena *arena, const char *text)
{
    irl_strings lines = {0};
    while (*text) {
        const char *end = strchrnul(text, '\n');
        IRL_PUSH(arena, &lines, irl_arena_strndup(arena, text, end - text));
        text = *end ? end + 1 : end;
    }
    return lines;
}

// ---- What has happened ----

static void put_message(const struct report *report, const char *label, const char *message,
                        struct irl_line place)
{
    irl_strings lines = lines_of(report->arena, message);
    put(irl_with_place(report->arena, labelled(report, label, lines.count ? lines.at[0] : ""),
                       place));
    for (size_t i = 1; i < lines.count; i++)
        put(*lines.at[i] ? labelled(report, "", lines.at[i]) : "");
}

static void put_error(const struct report *report, const irl_stack_entries *stack)
{
    const struct irl_failure *failure = report->failure;
    if (!failure->message) { // then it is about the instruction that the thread is at
        bool is_users = stack->at[0].role == IRL_ROLE_USERS;
        put_message(report, "error:", failure->signal,
                    is_users ? stack->at[0].source : (struct irl_line){0});
        return;
    }
    put_message(report, "error:", failure->message, failure->source);
    if (failure->earlier)
        put_message(report, "after:", failure->earlier, (struct irl_line){0});
    if (failure->signal)
        put(labelled(report, "signal:", failure->signal));
}

static const struct irl_failure_reader *reader_of(const struct report *report,
                                                  const struct irl_ir *ir)
{
    static const struct irl_failure_reader none;
    const struct irl_failure_reader *reader =
        ir ? irl_failure_reader_of(irl_session_frameworks(report->session), ir) : NULL;
    return reader ? reader : &none;
}

static const char *title_of(const struct report *report, const struct irl_pass *pass)
{
    const struct irl_failure_reader *reader = reader_of(report, pass->ir);
    const char *title = irl_pass_title(report->viewer, pass);
    const char *function =
        reader->function_name ? reader->function_name(report->viewer, pass) : NULL;
    return function ? IRL_JOIN(report->arena, title, " on function ", function) : title;
}

static void put_pass(const struct report *report, bool has_passes)
{
    const struct irl_failure *failure = report->failure;
    if (failure->pass)
        put(labelled(report, "pass:", title_of(report, failure->pass)));
    else if (failure->pass_unknown)
        put(labelled(report,
                     "pass:", IRL_JOIN(report->arena, "not known: ", failure->pass_unknown)));
    else if (has_passes)
        put(labelled(report, "pass:", "none is running on this thread"));
    if (failure->pattern)
        put(labelled(report, "pattern:", failure->pattern));
}

static void put_object(const struct report *report)
{
    const struct irl_failure *failure = report->failure;
    struct irl_ir_object object = failure->object;
    const struct irl_ir *ir = failure->pass ? failure->pass->ir : object.ir;
    if (!ir)
        return;
    const char *label = ir->in_place ? "op:" : "node:";
    if (!object.address) {
        put(labelled(report, label, "not known: neither the error nor the frames tell"));
        return;
    }
    struct irl_value value = object.ir->value(report->viewer, object.address);
    const struct irl_failure_reader *reader = reader_of(report, object.ir);
    irl_lines places = {0};
    if (reader->places)
        places = reader->places(report->session, object.address);
    struct irl_line place = places.count ? places.at[0] : (struct irl_line){0};
    if (place.line == failure->source.line && irl_equal(place.file, failure->source.file))
        place.file = NULL;
    put(irl_with_place(report->arena,
                       labelled(report, label, irl_describe(report->viewer, &value).summary),
                       place));
    if (failure->found_in)
        put(labelled(report, "", IRL_JOIN(report->arena, "(found in ", failure->found_in, ")")));
}

// @param label For the first line.
static void put_attempts(const struct report *report, const char *label,
                         const irl_attempts *attempts, int depth)
{
    bool in_any = false;
    for (size_t i = 0; i < attempts->count; i++, label = "") {
        const struct irl_attempt *attempt = &attempts->at[i];
        if (attempt->takes_any && !in_any) {
            size_t left = attempts->count - i;
            put(labelled(
                report, label,
                irl_arena_format(report->arena, "%*s%s %zu %s any op", 2 * depth, "",
                                 i ? "and" : "only", left,
                                 left == 1 ? "pattern that takes" : "patterns that take")));
            in_any = true;
            label = "";
        }
        put(labelled(report, label,
                     irl_arena_format(report->arena, "%*s%s: %s", 2 * (depth + in_any), "",
                                      attempt->pattern, attempt->outcome)));
        put_attempts(report, "", &attempt->inner, depth + in_any + 1);
    }
}

static void put_tried(const struct report *report)
{
    const struct irl_tried *tried = report->failure->tried;
    if (!tried)
        return;
    if (tried->unknown)
        put(labelled(report, "tried:", IRL_JOIN(report->arena, "not known: ", tried->unknown)));
    else if (!tried->attempts.count)
        put(labelled(report, "tried:", "nothing: the conversion has no pattern for this op"));
    put_attempts(report, "tried:", &tried->attempts, 0);
}

static const char *thread_name(const struct report *report, int id)
{
    irl_threads threads = {0};
    irl_error_destroy(irl_session_threads(report->session, report->arena, &threads));
    IRL_EACH(thread, &threads)
        if (thread->id == id && thread->name)
            return thread->name;
    return irl_arena_format(report->arena, "#%d", id);
}

static void put_thread(const struct report *report, const struct irl_frame *top)
{
    const struct irl_failure *failure = report->failure;
    pid_t id = irl_frame_kernel_thread(top);
    const char *role = "";
    if (id)
        role = id == top->stop->target->engine->pid ? ", the main thread" : ", a worker thread";
    put(labelled(report,
                 "thread:", IRL_JOIN(report->arena, thread_name(report, top->thread), role)));
    if (failure->is_pass_elsewhere)
        put(labelled(report, "",
                     IRL_JOIN(report->arena, "(it runs no pass itself; that pass runs on ",
                              thread_name(report, failure->pass->thread), ")")));
}

// ---- The object in its function ----

static bool find_function(const struct report *report, struct irl_value *ret)
{
    const struct irl_failure *failure = report->failure;
    struct irl_ir_object object = failure->object;
    const struct irl_pass *pass = failure->pass;
    const struct irl_failure_reader *reader = reader_of(report, object.ir);
    if (reader->function_of) {
        uint64_t function = reader->function_of(report->viewer, object.address);
        if (!function && pass && pass->ir == object.ir) // it has been taken out
            function = reader->function_of(report->viewer, pass->subject);
        *ret = object.ir->value(report->viewer, function);
        return function;
    }
    return pass && pass->ir->function && pass->ir->function(report->viewer, pass, ret);
}

static const char *first_line(const struct report *report, const struct irl_value *value)
{
    const char *text = irl_document(report->viewer, value);
    text += strspn(text, " ");
    return irl_arena_strndup(report->arena, text, strcspn(text, "\n"));
}

// Which of those in @p function that read as @p value does it is, from 0; or -1.
static int rank_among_twins(const struct report *report, const struct irl_value *function,
                            const struct irl_value *value, size_t twin_count)
{
    struct irl_viewer *viewer = report->viewer;
    const struct irl_node *node = irl_open(viewer, value);
    const char *text = first_line(report, value);
    struct irl_value all;
    if (!node->key || !irl_succeeded(irl_find_nodes(
                          viewer, &(struct irl_row){"", "$function", *function}, node->key, &all)))
        return -1;
    struct irl_node *list = irl_open(viewer, &all);
    int rank = -1;
    size_t count = 0;
    for (uint64_t i = 0; irl_node_has_elements(list) && i < list->count; i++) {
        struct irl_value each = irl_node_element(viewer, list, i).value;
        if (irl_open(viewer, &each)->identity == node->identity)
            rank = (int)count;
        count += irl_equal(first_line(report, &each), text);
    }
    return count == twin_count ? rank : -1;
}

static bool has_whole(const char *line, const char *text)
{
    size_t length = strlen(text);
    for (const char *at = line; length && (at = strstr(at, text)); at++)
        if ((at == line || !irl_is_word_char(at[-1])) && !irl_is_word_char(at[length]))
            return true;
    return false;
}

// The line of @p lines that has the object, or -1 if that is not certain.
static int line_of_object(const struct report *report, const struct irl_value *function,
                          const irl_strings *lines)
{
    struct irl_ir_object object = report->failure->object;
    if (!object.address)
        return -1;
    struct irl_value value = object.ir->value(report->viewer, object.address);
    if (irl_identity(report->viewer, &value) == irl_identity(report->viewer, function))
        return 0;
    const char *text = first_line(report, &value);
    IRL_VEC(int) matches = {0};
    for (size_t i = 0; i < lines->count; i++)
        if (has_whole(lines->at[i], text))
            IRL_PUSH(report->arena, &matches, (int)i);
    int rank = (int)matches.count - 1;
    if (matches.count > 1)
        rank = rank_among_twins(report, function, &value, matches.count);
    return rank < 0 ? -1 : matches.at[rank];
}

static void put_function(const struct report *report)
{
    struct irl_value function;
    if (!find_function(report, &function))
        return;
    irl_strings lines = lines_of(report->arena, irl_document(report->viewer, &function));
    int marked = line_of_object(report, &function, &lines);
    int middle = IRL_MAX(marked, LINES_AROUND);
    put("");
    if (report->failure->object.address && marked < 0)
        put("It is in no line of this function, or irlens cannot tell in which:");
    bool skipping = false;
    for (int i = 0; i < (int)lines.count; i++) {
        bool is_shown = !i || abs(i - middle) <= LINES_AROUND;
        IRL_AUTO_BUF line = {0};
        irl_buf_puts(&line, is_shown ? lines.at[i] : "  " IRL_ELLIPSIS);
        irl_buf_shorten(&line, LINE_LIMIT);
        if (is_shown || !skipping)
            irl_terminal_printf(stdout, "%s %s\n", i == marked ? ">" : " ", irl_buf_text(&line));
        skipping = !is_shown;
    }
}

// ---- The user's code ----

static void put_ir_locals(const struct report *report, const struct irl_stack_entry *entry)
{
    struct irl_viewer *viewer = report->viewer;
    irl_rows rows = {0};
    struct irl_row locals = irl_scope_row(viewer, entry->frame, IRL_SCOPE_LOCALS);
    if (entry->call)
        entry->call->interpreter->list_variables(viewer, entry->call, IRL_SCOPE_LOCALS, &rows);
    else
        irl_child_rows(viewer, &locals, &rows);
    size_t count = 0;
    IRL_EACH(row, &rows) {
        const struct irl_node *node = irl_open(viewer, &row->value);
        if (!irl_node_is_ir(node) || !node->framework || count++ > LOCAL_LIMIT)
            continue;
        if (count > LOCAL_LIMIT)
            put(labelled(report, "", IRL_ELLIPSIS));
        else
            irl_put_row_line(INDENT / 2, row->name, irl_describe(viewer, &row->value), NULL);
    }
}

// Of the frames that are not the user's: where it crashed, the first outside the runtime, and those
// that have names.
static bool tells_where(const struct report *report, const struct irl_stack_entry *entry,
                        bool is_first)
{
    const struct irl_frame *frame = entry->frame;
    int signal = irl_session_halt(report->session)->signal;
    bool is_named = irl_modules_symbol_at(frame->stop->modules, frame->pc, NULL);
    if (!signal)
        return is_named && entry->role == IRL_ROLE_UNSEEN;
    const struct irl_frame *top = irl_stack_frame(frame->stop, frame->thread, 0);
    if (signal == SIGABRT && frame->module == top->module) // the C library
        return false;
    return is_first || (is_named && !entry->source.file);
}

// Above the user's frames, those of the compiler tell where it was, if the error does not.
static void put_frames(const struct report *report, const irl_stack_entries *stack)
{
    const struct irl_failure *failure = report->failure;
    bool needs_library = !failure->is_uncaught && (!failure->object.address || failure->found_in);
    size_t users = 0, libraries = 0;
    IRL_EACH(entry, stack) {
        bool is_users = entry->role == IRL_ROLE_USERS;
        bool is_telling = tells_where(report, entry, !libraries);
        if (!is_users && (users || !needs_library || !is_telling || entry->call ||
                          libraries == LIBRARY_FRAME_LIMIT))
            continue;
        if (!users && !libraries)
            put("");
        if (is_users && users == USER_FRAME_LIMIT) {
            put(IRL_ELLIPSIS " `irlens show --stack` lists all frames");
            return;
        }
        users += is_users;
        libraries += !is_users;
        put(irl_stack_entry_text(report->arena, entry));
        if (is_users)
            put_ir_locals(report, entry);
    }
}

static void put_script_line(const struct report *report, const irl_stack_entries *stack)
{
    IRL_EACH(entry, stack)
        if (entry->call && entry->role == IRL_ROLE_USERS) {
            put(irl_with_place(report->arena, labelled(report, "script:", entry->name),
                               entry->source));
            return;
        }
}

void irl_print_report(struct irl_session *session, const struct irl_failure *failure)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct report report = {session, viewer, viewer->arena, failure};
    irl_stack_entries stack = irl_stack_entries_of(session, viewer, FRAME_LIMIT);
    if (!stack.count)
        return;
    put_error(&report, &stack);
    put_pass(&report,
             !failure->is_uncaught && irl_ir_context(viewer, stack.at[0].frame, 0).has_passes);
    put_object(&report);
    put_tried(&report);
    put_script_line(&report, &stack);
    put_thread(&report, stack.at[0].frame);
    put_function(&report);
    put_frames(&report, &stack);
}
