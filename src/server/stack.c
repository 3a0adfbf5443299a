// Requests about threads, frames and modules.
#include "irlens/script_frames.h"
#include "server.h"

// A client that asks for a whole stack gets this much of an endless recursion, with its outermost.
enum { UNPAGED_FRAME_LIMIT = 10000, OUTERMOST_SHOWN = 100, FOCUS_DEPTH_LIMIT = 1000 };
enum { LABEL_LIMIT = 100, DEEPEST_KEPT = 4 };
enum { FIRST_PAGE = 20 }; // the frames that VS Code asks for at a stop

struct irl_error *irl_on_threads(struct irl_exchange *exchange)
{
    irl_threads threads = {0};
    IRL_TRY(irl_session_threads(exchange->session, &exchange->arena, &threads));
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "threads");
    IRL_EACH(thread, &threads) {
        cJSON *json = irl_json_append(list);
        irl_json_put_int(json, "id", thread->id);
        irl_json_put_string(json, "name", thread->name);
    }
    return NULL;
}

struct stack_row {
    struct irl_frame *frame;
    uint64_t subject; // names a label or a line of IR that stands for the frame; or 0
    const char *name; // NULL for the frame's own
    struct irl_line source;
    bool is_dim, is_users;
    bool is_label;               // it only says something about the stack
    const struct irl_pass *pass; // whose IR is its source, or NULL
};

struct listing {
    struct irl_exchange *exchange;
    cJSON *list;
    int64_t row, first, end;
    bool above_focus; // of an error or a creation, which an editor is to show in the user's
                      // innermost frame
};

static void add_parameters(struct irl_viewer *viewer, struct irl_frame *frame, const cJSON *format,
                           struct irl_buf *into)
{
    bool types = irl_json_bool(format, "parameterTypes", false),
         names = irl_json_bool(format, "parameterNames", false),
         values = irl_json_bool(format, "parameterValues", false);
    if (!irl_json_bool(format, "parameters", types || names || values))
        return;
    if (!types && !names && !values)
        names = values = true;
    struct irl_row locals = irl_scope_row(viewer, frame, IRL_SCOPE_LOCALS), row;
    const char *comma = "";
    irl_buf_putc(into, '(');
    IRL_EACH(each, &irl_frame_declarations(frame)->all) {
        if (!each->is_argument ||
            !irl_succeeded(irl_child_named(viewer, &locals, each->name, &row)))
            continue;
        irl_buf_printf(into, "%s%s%s%s%s%s", comma, types ? irl_type_name(row.value.type) : "",
                       types && names ? " " : "", names ? row.name : "",
                       values && (types || names) ? " = " : "",
                       values ? irl_describe(viewer, &row.value).summary : "");
        comma = ", ";
    }
    irl_buf_putc(into, ')');
}

// The frame's name, with its innermost template arguments left out while it is too long.
static const char *frame_label(struct irl_arena *arena, struct irl_frame *frame)
{
    const char *name = irl_frame_name(frame), *label = name;
    for (int kept = DEEPEST_KEPT; kept >= 0 && strlen(label) > LABEL_LIMIT; kept--) {
        IRL_AUTO_BUF shorter = {0};
        irl_add_outer_name(&shorter, name, kept);
        label = irl_arena_strdup(arena, irl_buf_text(&shorter));
    }
    return label;
}

static const char *formatted_name(struct irl_exchange *exchange, const struct stack_row *row)
{
    const cJSON *format = irl_json_get(exchange->arguments, "format");
    struct irl_frame *frame = row->frame;
    IRL_AUTO_BUF name = {0};
    if (irl_json_bool(format, "module", false) && !row->name && frame->module)
        irl_buf_printf(&name, "%s!", frame->module->name);
    irl_buf_puts(&name, row->name ? row->name : frame_label(&exchange->arena, frame));
    if (!row->name && frame->has_debug)
        add_parameters(exchange->viewer, frame, format, &name);
    if (irl_json_bool(format, "line", false) && row->source.file)
        irl_buf_printf(&name, " line %d", row->source.line);
    return irl_arena_strdup(&exchange->arena, irl_buf_text(&name));
}

static void put_row(struct irl_exchange *exchange, cJSON *json, const struct stack_row *row,
                    bool above_focus)
{
    struct irl_frame *frame = row->frame;
    irl_json_put_int(json, "id",
                     row->subject ? irl_stand_in_frame_id(exchange->server, frame, row->subject)
                                  : irl_frame_id(exchange->server, frame));
    irl_json_put_string(json, "name", formatted_name(exchange, row));
    if (row->is_label)
        irl_json_put_string(json, "presentationHint", "label");
    else
        irl_json_put_address(json, "instructionPointerReference", frame->pc);
    if (frame->module && !row->is_label)
        irl_json_put_address(json, "moduleId", frame->module->low);
    if (row->pass) {
        irl_put_pass_document(exchange, json, row->pass);
    } else if (!irl_put_source(exchange, json, "source", &row->source)) {
        irl_json_put_int(json, "line", 0);
        irl_json_put_int(json, "column", 0);
    }
    cJSON *source = cJSON_GetObjectItem(json, "source");
    if (above_focus && source && !irl_json_get(source, "presentationHint"))
        irl_json_put_string(source, "presentationHint", "deemphasize");
    if (!row->is_label && (row->is_dim || above_focus))
        irl_json_put_string(json, "presentationHint", "subtle");
}

static void add_row(struct listing *listing, struct stack_row row)
{
    listing->above_focus &= !row.is_users;
    if (listing->row == listing->end)
        return;
    if (listing->row++ >= listing->first)
        put_row(listing->exchange, irl_json_append(listing->list), &row, listing->above_focus);
}

static void add_script_frame(struct listing *listing, struct irl_frame *frame,
                             const struct irl_script_frame *call)
{
    enum irl_role role = irl_session_script_role(listing->exchange->session, call->source.file);
    struct stack_row row = {frame, .name = call->name, .source = call->source,
                            .is_dim = role == IRL_ROLE_SKIPPED, .is_users = role == IRL_ROLE_USERS};
    if (row.source.file[0] == '<') { // code that came from no file
        row.name = irl_arena_format(&listing->exchange->arena, "%s (%s:%d)", row.name,
                                    row.source.file, row.source.line);
        row.source.file = NULL;
    }
    add_row(listing, row);
}

static void add_native_frame(struct listing *listing, struct irl_frame *frame)
{
    bool matters = listing->above_focus || listing->row >= listing->first;
    enum irl_role role =
        matters ? irl_session_role(listing->exchange->session, frame) : IRL_ROLE_USERS;
    add_row(listing,
            (struct stack_row){frame, .source = frame->source,
                               .is_dim = matters &&
                                         irl_session_dims(listing->exchange->session, frame, role),
                               .is_users = role == IRL_ROLE_USERS});
}

// How many rows there are down to the innermost frame of the user's, with that; or 0.
static int64_t rows_to_focus(struct irl_exchange *exchange, int thread)
{
    struct irl_script_reader scripts = {exchange->viewer, &exchange->arena};
    struct irl_frame *frame;
    int64_t rows = 0;
    for (size_t i = 0;
         i < FOCUS_DEPTH_LIMIT && (frame = irl_stack_frame(exchange->viewer->stop, thread, i));
         i++) {
        irl_script_frames calls = irl_script_frames_in(&scripts, frame);
        rows += calls.count ? (int64_t)calls.count : 1;
        IRL_EACH(call, &calls)
            if (irl_session_script_role(exchange->session, call->source.file) == IRL_ROLE_USERS)
                return rows;
        if (!calls.count && irl_session_role(exchange->session, frame) == IRL_ROLE_USERS)
            return rows;
    }
    return 0;
}

// The same, at a stop that an editor is to show in that frame. Without one, dimming everything
// would help nobody.
static int64_t focus_of(struct irl_exchange *exchange, int thread)
{
    const struct irl_halt *halt = irl_session_halt(exchange->session);
    if (halt->thread != thread || (!halt->exception && !halt->is_at_creation))
        return 0;
    int64_t rows = rows_to_focus(exchange, thread);
    // A frame so far out has only started the parser or a pipeline. The op's line tells more.
    return halt->is_at_creation && halt->top_text && rows > FIRST_PAGE ? 0 : rows;
}

static struct stack_row label_row(struct irl_frame *frame, const char *text)
{
    return (struct stack_row){frame, irl_hash_text(text), text, .is_label = true};
}

static struct stack_row gap_row(struct irl_arena *arena, struct irl_frame *frame, uint64_t count)
{
    return label_row(
        frame, irl_arena_format(arena, IRL_ELLIPSIS " %" PRIu64 " frames are left out", count));
}

// The pass, or the work of one pattern, whose IR is the source of the top frame; or NULL.
static const struct irl_pass *pass_on_top(const struct irl_halt *halt)
{
    if (halt->is_for_pass)
        return halt->pass;
    return halt->description ? halt->rewrite : NULL;
}

// Adds the rows in [first, end) to the response. Returns how many the stack has, up to `end`.
static int64_t list_rows(struct listing listing, int thread, int64_t first, int64_t end)
{
    struct irl_exchange *exchange = listing.exchange;
    struct irl_stop *stop = exchange->viewer->stop;
    const struct irl_halt *halt = irl_session_halt(exchange->session);
    listing.first = first;
    listing.end = end;
    struct irl_frame *frame, *last = irl_stack_frame(stop, thread, 0);
    if (pass_on_top(halt) && halt->thread == thread)
        add_row(&listing, (struct stack_row){last, (uintptr_t)halt, halt->description,
                                             .pass = pass_on_top(halt)});
    else if (halt->top_text && halt->thread == thread && !listing.above_focus)
        add_row(&listing,
                (struct stack_row){last, (uintptr_t)halt, halt->top_text, halt->top_source});
    struct irl_script_reader scripts = {exchange->viewer, &exchange->arena};
    for (size_t index = 0; listing.row < end && (frame = irl_stack_frame(stop, thread, index));
         index++) {
        if (frame->skipped)
            add_row(&listing, gap_row(&exchange->arena, frame, frame->skipped));
        irl_script_frames calls = irl_script_frames_in(&scripts, frame);
        IRL_EACH(call, &calls)
            add_script_frame(&listing, irl_frame_for_call(frame, call - calls.at), call);
        if (!calls.count)
            add_native_frame(&listing, frame);
        last = frame;
    }
    const char *cut = irl_stack_cut(stop, thread);
    if (cut)
        add_row(&listing, label_row(last, IRL_JOIN(&exchange->arena,
                                                   IRL_ELLIPSIS " the stack is cut: ", cut)));
    return listing.row;
}

// Returns the number of rows in the whole stack.
static int64_t list_unpaged(struct listing listing, int thread, int64_t first)
{
    struct irl_exchange *exchange = listing.exchange;
    struct irl_stop *stop = exchange->viewer->stop;
    int64_t end = first + UNPAGED_FRAME_LIMIT - OUTERMOST_SHOWN - 1;
    int64_t total = list_rows(listing, thread, first, end);
    if (total < end)
        return total;
    total = list_rows(listing, thread, INT64_MAX, INT64_MAX);
    if (total > first + UNPAGED_FRAME_LIMIT) {
        uint64_t left_out = total - OUTERMOST_SHOWN - end;
        struct irl_frame *frame;
        for (size_t i = 0; (frame = irl_stack_frame(stop, thread, i)); i++)
            left_out += frame->skipped ? frame->skipped - 1 : 0; // which one row stands for
        struct stack_row gap =
            gap_row(&exchange->arena, irl_stack_frame(stop, thread, 0), left_out);
        put_row(exchange, irl_json_append(listing.list), &gap, false);
        end = total - OUTERMOST_SHOWN;
    }
    return list_rows(listing, thread, end, INT64_MAX);
}

struct irl_error *irl_on_stack_trace(struct irl_exchange *exchange)
{
    struct irl_stop *stop = exchange->viewer->stop;
    int thread = (int)irl_json_int(exchange->arguments, "threadId", stop->thread);
    int64_t first = IRL_MAX(irl_json_int(exchange->arguments, "startFrame", 0), 0),
            count = irl_json_int(exchange->arguments, "levels", 0);
    if (!irl_stack_frame(stop, thread, 0))
        return irl_stack_failure(stop, thread);
    int64_t focus = focus_of(exchange, thread);
    // VS Code selects no frame unless its first page has one that is not dimmed.
    if (exchange->server->client.is_extension && count > 1 && first < FIRST_PAGE)
        count = IRL_MAX(count, focus - first);
    struct listing listing = {exchange, cJSON_AddArrayToObject(exchange->body, "stackFrames"),
                              .above_focus = focus > 0};
    int64_t rows = count > 0 ? list_rows(listing, thread, first, first + count)
                             : list_unpaged(listing, thread, first);
    if (count <= 0 || rows < first + count) // the total is known only at the end
        irl_json_put_int(exchange->body, "totalFrames", rows);
    return NULL;
}

static void put_scope(struct irl_exchange *exchange, cJSON *list, const struct irl_frame *frame,
                      struct irl_row row, const char *hint, bool expensive)
{
    cJSON *json = irl_json_append(list);
    irl_json_put_string(json, "name", row.name);
    irl_json_put_string(json, "presentationHint", hint);
    irl_json_put_int(json, "variablesReference", irl_reference_id(exchange->server, &row, frame));
    irl_json_put_bool(json, "expensive", expensive);
}

// Whether the request names the top frame that stands for a pass, or for a place in the IR.
static bool is_frame_of_ir(struct irl_exchange *exchange, const struct irl_frame *frame)
{
    const struct irl_halt *halt = irl_session_halt(exchange->session);
    bool has_one = pass_on_top(halt) || (halt->object.address && halt->top_text);
    return has_one && frame->thread == halt->thread && !frame->index &&
           irl_json_int(exchange->arguments, "frameId", 0) ==
               irl_stand_in_frame_id(exchange->server, frame, (uintptr_t)halt);
}

struct irl_error *irl_on_scopes(struct irl_exchange *exchange)
{
    struct irl_frame *frame = NULL;
    IRL_TRY(irl_requested_frame(exchange, &frame));
    if (!frame)
        return irl_stack_failure(exchange->viewer->stop, exchange->viewer->stop->thread);
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "scopes");
    struct irl_viewer *viewer = exchange->viewer;
    struct irl_row ir;
    bool has_ir = !frame->stop->target->foreign && irl_ir_scope(viewer, frame, &ir);
    // An editor opens the first scope that is not expensive, which in a frame of the IR is to be
    // the IR. For a pass it keeps its place after Locals, as in every other frame of the pass.
    bool is_of_ir = has_ir && is_frame_of_ir(exchange, frame);
    bool is_of_pass = is_of_ir && pass_on_top(irl_session_halt(exchange->session));
    bool ir_first = is_of_ir && !is_of_pass;
    if (ir_first)
        put_scope(exchange, list, frame, ir, NULL, false);
    put_scope(exchange, list, frame, irl_scope_row(viewer, frame, IRL_SCOPE_LOCALS), "locals",
              is_of_pass);
    if (frame->stop->target->foreign)
        return NULL;
    if (has_ir && !ir_first)
        put_scope(exchange, list, frame, ir, NULL, false);
    put_scope(exchange, list, frame, irl_scope_row(viewer, frame, IRL_SCOPE_GLOBALS), NULL, true);
    if (!irl_script_frame_of(viewer, frame))
        put_scope(exchange, list, frame, irl_scope_row(viewer, frame, IRL_SCOPE_REGISTERS),
                  "registers", true);
    return NULL;
}

struct irl_error *irl_on_exception_info(struct irl_exchange *exchange)
{
    const struct irl_halt *halt = irl_session_halt(exchange->session);
    if (!halt->exception ||
        irl_json_int(exchange->arguments, "threadId", halt->thread) != halt->thread)
        return irl_fail("this thread is not stopped at an exception");
    irl_json_put_string(exchange->body, "exceptionId", halt->exception);
    irl_json_put_string(exchange->body, "description", halt->description);
    irl_json_put_string(exchange->body, "breakMode", "always");
    return NULL;
}

struct irl_error *irl_on_modules(struct irl_exchange *exchange)
{
    struct irl_target *target = irl_session_target(exchange->session);
    if (irl_succeeded(irl_session_viewer(exchange->session, &exchange->viewer)))
        irl_stop_list_modules(exchange->viewer->stop);
    uint64_t first = irl_json_int(exchange->arguments, "startModule", 0),
             count = irl_json_int(exchange->arguments, "moduleCount", 0);
    size_t total = target ? target->modules->loaded.count : 0;
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "modules");
    for (size_t i = first; i < total && (!count || i - first < count); i++) {
        struct irl_module *module = target->modules->loaded.at[i];
        cJSON *json = irl_json_append(list);
        irl_json_put_address(json, "id", module->low);
        irl_json_put_string(json, "name", module->name);
        irl_json_put_string(json, "path", module->path);
        irl_json_put_string(json, "addressRange",
                            irl_arena_format(&exchange->arena, "0x%" PRIx64 "-0x%" PRIx64,
                                             module->low, module->high));
        const char *problem = module->problem ? module->problem : irl_module_debug_problem(module);
        irl_json_put_string(json, "symbolStatus",
                            problem                           ? problem
                            : irl_module_embeds_debug(module) ? "has debug info"
                                                              : "no debug info in the file itself");
    }
    irl_json_put_int(exchange->body, "totalModules", (int64_t)total);
    return NULL;
}
