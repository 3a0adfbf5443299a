// `irlens --under-gdb`: answers the pretty-printers of editors/gdb/irlens.py.
//
// A request names a row by a root, which is a value of GDB's or an expression, and by the positions
// of the children that lead down from it. So a name keeps its meaning when the program has run.
#include "cli.h"
#include "irlens/outer.h"

#include <unistd.h>

enum { PROTOCOL_VERSION = 1, PATIENCE_MS = 20000, FRAME_SLACK = 32 };

struct guest {
    struct irl_outer_line line;
    struct irl_session *session;
    struct irl_arena launch_arena;
    struct irl_table undefined; // classes by name, until the next start
    struct irl_buf notes;       // for the user, with the next answer

    // One request.
    const cJSON *arguments;
    cJSON *body;
    struct irl_viewer *viewer;
};

static void on_output(void *arg, const char *category, const char *text)
{
    (void)category;
    struct irl_buf *notes = &((struct guest *)arg)->notes;
    irl_buf_add_printable(notes, text, strlen(text) - irl_ends_with(text, "\n"));
    irl_buf_putc(notes, '\n');
}

// GDB prints it as it is. @p text may be NULL.
static void put_printable(cJSON *json, const char *name, const char *text, bool has_lines)
{
    IRL_AUTO_BUF printable = {0};
    if (text && has_lines)
        irl_buf_add_printable_lines(&printable, text);
    else if (text)
        irl_buf_add_printable(&printable, text, strlen(text));
    irl_json_put_string(json, name, printable.data);
}

static irl_strings copy_strings(struct irl_arena *arena, const cJSON *list)
{
    irl_strings strings = {0};
    IRL_JSON_EACH(item, list)
        if (cJSON_IsString(item))
            IRL_PUSH(arena, &strings, irl_arena_strdup(arena, item->valuestring));
    return strings;
}

static struct irl_error *on_start(struct guest *guest)
{
    const cJSON *arguments = guest->arguments;
    struct irl_arena *arena = &guest->launch_arena;
    if (irl_json_int(arguments, "version", 0) != PROTOCOL_VERSION)
        return irl_fail("this script is not the one that came with irlens " PACKAGE_VERSION);
    irl_session_end(guest->session, NULL);
    irl_arena_deinit(arena);
    irl_table_deinit(&guest->undefined);
    // Whatever GDB is connected to counts as remote: a file that is not at hand is asked for.
    struct irl_launch launch = {
        .engine = {.outer = &guest->line,
                   .remote = "GDB",
                   .program = irl_arena_strdup(arena, irl_json_string(arguments, "program")),
                   .debug_dirs = copy_strings(arena, irl_json_get(arguments, "debugDirs"))},
        .views = copy_strings(arena, irl_json_get(arguments, "views")),
        .cwd = irl_arena_strdup(arena, irl_json_string(arguments, "cwd"))};
    return irl_session_start(guest->session, &launch);
}

static struct irl_error *on_stop(struct guest *guest)
{
    irl_outer_stopped(guest->viewer->stop->target->engine,
                      (int)irl_json_int(guest->arguments, "thread", 1),
                      (unsigned)irl_json_int(guest->arguments, "libraries", 0));
    while (irl_session_pump(guest->session))
        ;
    return NULL;
}

static struct irl_frame *frame_at(struct guest *guest, int64_t index)
{
    struct irl_stop *stop = guest->viewer->stop;
    return index < 0 ? NULL : irl_stack_frame(stop, stop->thread, index);
}

// GDB and irlens may count inlined calls and tail calls differently.
static struct irl_error *selected_frame(struct guest *guest, struct irl_frame **ret)
{
    int64_t level = irl_json_int(guest->arguments, "level", 0);
    struct irl_engine_place place;
    for (int64_t i = 0; i <= 2 * (int64_t)FRAME_SLACK; i++) {
        *ret = frame_at(guest, i % 2 ? level - (i + 1) / 2 : level + i / 2);
        if (*ret && irl_succeeded(irl_frame_engine_place(*ret, &place)) && place.level == level)
            return NULL;
    }
    return irl_fail("cannot unwind the stack as far as frame %" PRId64, level);
}

// The frame's own variables come first: that takes no search, and finds lambdas and local classes.
static struct irl_type *class_in_frame(struct irl_frame *frame, const char *name)
{
    IRL_AUTO_BUF wanted = {0};
    irl_canonical_name(&wanted, name);
    IRL_EACH(declaration, &irl_frame_declarations(frame)->all) {
        Dwarf_Die die = declaration->die;
        struct irl_type *type = irl_type_strip(irl_type_of_die(frame->module, &die));
        for (int i = 0;
             i < 2 && (type->kind == IRL_TYPE_POINTER || type->kind == IRL_TYPE_REFERENCE); i++)
            type = irl_type_strip(type->target);
        if (type->kind == IRL_TYPE_STRUCT && irl_equal(irl_type_canonical(type), wanted.data))
            return type;
    }
    return NULL;
}

// A class that nothing defines may still have a view, as the nodes of some IRs do.
static struct irl_type *class_named(struct guest *guest, const char *name)
{
    struct irl_stop *stop = guest->viewer->stop;
    // The frame only says where to look first, so the same level is near enough.
    struct irl_frame *near = frame_at(guest, irl_json_int(guest->arguments, "level", 0));
    struct irl_type *type = near ? class_in_frame(near, name) : NULL;
    type = type ? type : irl_type_named(stop, near, name);
    type = type ? type : irl_table_get(&guest->undefined, irl_hash_text(name));
    if (!type) {
        type = irl_type_make_struct(stop->modules, name, 0);
        type->declared_only = true;
        irl_table_put(&guest->undefined, irl_hash_text(name), type);
    }
    return type;
}

// GDB's copy wins where memory has changed since, as for the old value of a watchpoint.
static struct irl_error *gdbs_value(struct guest *guest, const cJSON *root, struct irl_value *ret)
{
    struct irl_stop *stop = guest->viewer->stop;
    const char *name = irl_json_string(root, "class"), *data = irl_json_string(root, "data");
    if (!name || stop->target->foreign)
        return irl_fail("irlens cannot read this value");
    struct irl_type *type = class_named(guest, name);
    type = irl_json_bool(root, "pointer", false) ? irl_type_pointer_to(type) : type;
    int64_t size = irl_json_int(root, "size", 0);
    if (size && irl_type_size(type) != (uint64_t)size)
        return irl_fail("%s is not the class that irlens has by that name", name);
    *ret = irl_value_at(type, irl_json_address(root, "address"));
    IRL_AUTO_BUF copy = {0};
    if (!data || !irl_base64_decode(&copy, data) || !copy.length)
        return NULL;
    const char *now = irl_read_bytes(stop, ret->place.address, copy.length);
    if (!now || memcmp(now, copy.data, copy.length) != 0)
        ret->place = (struct irl_place){
            .bytes = irl_arena_copy(&stop->arena, copy.data, copy.length), .size = copy.length};
    return NULL;
}

static struct irl_error *root_row(struct guest *guest, bool may_call, struct irl_row *ret)
{
    const cJSON *root = irl_json_get(guest->arguments, "root");
    const char *text = irl_arena_strdup(guest->viewer->arena, irl_json_string(root, "expression"));
    *ret = (struct irl_row){"it", "it"};
    if (!text)
        return gdbs_value(guest, root, &ret->value);
    struct irl_frame *frame;
    IRL_TRY(selected_frame(guest, &frame));
    return irl_session_evaluate(guest->session, frame, text, may_call, &ret->value);
}

static struct irl_error *requested_row(struct guest *guest, struct irl_row *ret)
{
    IRL_TRY(root_row(guest, false, ret));
    IRL_JSON_EACH(position, irl_json_get(guest->arguments, "path")) {
        irl_rows child = {0};
        irl_page_rows(guest->viewer, ret, (uint64_t)position->valueint, 1, &child);
        if (!child.count)
            return irl_fail("it is no longer there");
        *ret = child.at[0];
    }
    return NULL;
}

// A row with nothing but its raw members under it reads better as a leaf.
static bool opens(struct irl_viewer *viewer, const struct irl_row *row)
{
    irl_rows named = {0};
    if (irl_element_count(viewer, &row->value))
        return true;
    irl_named_rows(viewer, row, &named);
    return named.count && !irl_equal(named.at[0].name, "[raw]");
}

// Where GDB can show a value that has no view by itself, and change it.
static void put_place(cJSON *json, const struct irl_value *value)
{
    struct irl_type *type = irl_type_strip(value->type);
    bool described = type->module || irl_kind_is_number(type->kind);
    if (value->node || value->raw || value->bit_size || !irl_value_in_memory(value) || !described)
        return;
    irl_json_put_string(json, "type", irl_type_name(type));
    irl_json_put_int(json, "size", (int64_t)irl_type_size(type));
    irl_json_put_address(json, "address", value->place.address);
}

static void put_row(struct irl_viewer *viewer, cJSON *json, const struct irl_row *row)
{
    struct irl_description shown = irl_describe(viewer, &row->value);
    put_printable(json, "name", row->name, false);
    put_printable(json, "summary", shown.summary, false);
    irl_json_put_bool(json, "viewed", shown.has_view);
    irl_json_put_bool(json, "opens", opens(viewer, row));
    if (!shown.has_view)
        put_place(json, &row->value);
}

static void put_rows(struct guest *guest, const irl_rows *rows)
{
    cJSON *list = cJSON_AddArrayToObject(guest->body, "children");
    IRL_EACH(row, rows)
        put_row(guest->viewer, irl_json_append(list), row);
}

static struct irl_error *on_describe(struct guest *guest)
{
    struct irl_row row;
    IRL_TRY(requested_row(guest, &row));
    put_row(guest->viewer, guest->body, &row);
    enum irl_type_kind kind = irl_value_kind(&row.value);
    __uint128_t bits;
    if (!row.value.node && (kind == IRL_TYPE_BOOL || kind == IRL_TYPE_INT) &&
        !irl_value_bits(guest->viewer->stop, &row.value, &bits))
        irl_json_put_string(
            guest->body, "integer",
            irl_arena_format(guest->viewer->arena,
                             irl_type_strip(row.value.type)->is_signed ? "%" PRId64 : "%" PRIu64,
                             (uint64_t)bits));
    return NULL;
}

static struct irl_error *on_children(struct guest *guest)
{
    struct irl_row row;
    IRL_TRY(requested_row(guest, &row));
    irl_rows rows = {0}; // with no ranges: GDB has its own
    irl_page_rows(guest->viewer, &row, irl_json_int(guest->arguments, "first", 0),
                  irl_json_int(guest->arguments, "count", 0), &rows);
    put_rows(guest, &rows);
    return NULL;
}

// For the user's own command, so it may run code, and is evaluated once.
static struct irl_error *on_show(struct guest *guest)
{
    struct irl_row row;
    irl_rows rows = {0};
    IRL_TRY(root_row(guest, true, &row));
    put_printable(guest->body, "text", irl_full_text(&row.value), row.value.is_document);
    put_row(guest->viewer, guest->body, &row);
    irl_child_rows(guest->viewer, &row, &rows);
    put_rows(guest, &rows);
    return NULL;
}

static struct irl_error *dispatch(struct guest *guest, const char *command)
{
    static const struct {
        const char *command;
        struct irl_error *(*handle)(struct guest *);
    } handlers[] = {
        {"stop", on_stop}, {"describe", on_describe}, {"children", on_children}, {"show", on_show}};
    if (irl_equal(command, "start"))
        return on_start(guest);
    irl_session_watch_files(guest->session);
    IRL_TRY(irl_session_viewer(guest->session, &guest->viewer));
    for (size_t i = 0; i < IRL_COUNT(handlers); i++)
        if (irl_equal(command, handlers[i].command))
            return handlers[i].handle(guest);
    return irl_fail("unknown request");
}

static bool answer(struct guest *guest, const cJSON *request)
{
    IRL_AUTO_JSON *response = cJSON_CreateObject();
    guest->arguments = irl_json_get(request, "arguments");
    guest->body = cJSON_AddObjectToObject(response, "body");
    _Atomic uint64_t deadline = irl_now_ms() + PATIENCE_MS;
    irl_set_deadline(&deadline);
    struct irl_error *error = dispatch(guest, irl_json_string(request, "command"));
    if (!error && irl_interrupted())
        error = irl_fail("it takes more than %d s to read", PATIENCE_MS / 1000);
    irl_set_deadline(NULL);
    irl_session_report(guest->session);
    put_printable(response, "message", error ? error->message : NULL, false);
    irl_json_put_string(response, "notes", guest->notes.length ? guest->notes.data : NULL);
    irl_buf_truncate(&guest->notes, 0);
    irl_error_destroy(error);
    return irl_dap_write(guest->line.output, response, true);
}

static int serve(struct irl_loop *loop, void *arg)
{
    struct guest *guest = arg;
    guest->session = irl_session_create(loop, &irl_all_frameworks,
                                        &(struct irl_listener){.arg = guest, .output = on_output});
    for (bool open = true; open;) {
        IRL_AUTO_JSON *request = irl_dap_receive(&guest->line.reader, guest->line.input, -1);
        open = request && answer(guest, request);
    }
    irl_session_destroy(guest->session);
    return 0;
}

int irl_under_gdb_main(void)
{
    struct guest guest = {.line = {STDIN_FILENO, STDOUT_FILENO}};
    int status = irl_loop_run(serve, &guest);
    irl_buf_deinit(&guest.line.reader.input);
    irl_buf_deinit(&guest.notes);
    irl_table_deinit(&guest.undefined);
    irl_arena_deinit(&guest.launch_arena);
    return status;
}
