// GDB's own frames, values and commands, for what irlens cannot work out by itself.
#include "gdb.h"

enum { CHILD_LIMIT = 1000 };

struct irl_error *irl_gdb_frames(struct irl_engine *engine, struct irl_arena *arena, int thread,
                                 int limit, irl_engine_frames *into)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_TRY(irl_gdb_run(gdb, "-stack-list-frames --thread %d 0 %d", thread, limit - 1));
    IRL_MI_EACH(frame, irl_gdb_result(gdb, "stack"))
        IRL_PUSH(arena, into,
                 {irl_mi_number(frame, "addr"), irl_arena_strdup(arena, irl_mi_text(frame, "func")),
                  irl_arena_strdup(arena, irl_mi_text(frame, "fullname")),
                  (int)irl_mi_number(frame, "line")});
    return NULL;
}

static struct irl_engine_value read_variable(struct irl_arena *arena,
                                             const struct irl_mi_value *variable)
{
    const char *text = irl_mi_text(variable, "value");
    return (struct irl_engine_value){
        .name = irl_arena_strdup(arena, irl_mi_text(variable, "exp")),
        .text = irl_arena_strdup(arena, text && *text ? text : "<unavailable>"),
        .type = irl_arena_strdup(arena, irl_mi_text(variable, "type")),
        .handle = irl_mi_number(variable, "numchild")
                      ? irl_arena_strdup(arena, irl_mi_text(variable, "name"))
                      : NULL};
}

static struct irl_error *create_variable(struct irl_gdb *gdb, struct irl_arena *arena,
                                         struct irl_engine_place place, const char *expression,
                                         struct irl_engine_value *ret)
{
    IRL_TRY(irl_gdb_run(gdb, "-var-create --thread %d --frame %d v%u * %s", place.thread,
                        place.level, ++gdb->variable_count, irl_gdb_quote(gdb, expression)));
    *ret = read_variable(arena, &gdb->reply.results);
    return NULL;
}

void irl_gdb_drop_variables(struct irl_gdb *gdb)
{
    for (; gdb->variable_count; gdb->variable_count--)
        irl_error_destroy(irl_gdb_run(gdb, "-var-delete v%u", gdb->variable_count));
}

struct irl_error *irl_gdb_locals(struct irl_engine *engine, struct irl_arena *arena,
                                 struct irl_engine_place place, irl_engine_values *into)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_TRY(irl_gdb_run(gdb, "-stack-list-variables --thread %d --frame %d --no-values",
                        place.thread, place.level));
    irl_strings names = {0};
    IRL_AUTO_TABLE seen = {0};
    IRL_MI_EACH(variable, irl_gdb_result(gdb, "variables")) {
        char *name = irl_arena_strdup(arena, irl_mi_text(variable, "name"));
        if (name && irl_unique_name(arena, &seen, name) == name) // a name finds only the innermost
            IRL_PUSH(arena, &names, name);
    }
    IRL_EACH(name, &names) {
        struct irl_engine_value value = {0};
        const char *failure =
            irl_error_take(arena, create_variable(gdb, arena, place, *name, &value));
        value.name = *name;
        value.text = failure ? irl_arena_format(arena, "<invalid: %s>", failure) : value.text;
        IRL_PUSH(arena, into, value);
    }
    return NULL;
}

struct irl_error *irl_gdb_children(struct irl_engine *engine, struct irl_arena *arena,
                                   const char *handle, irl_engine_values *into)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_TRY(irl_gdb_run(gdb, "-var-list-children --all-values %s 0 %d", irl_gdb_quote(gdb, handle),
                        CHILD_LIMIT));
    irl_engine_values children = {0};
    IRL_MI_EACH(child, irl_gdb_result(gdb, "children"))
        IRL_PUSH(arena, &children, read_variable(arena, child));
    IRL_EACH(child, &children)
        if (!child->type && child->handle) // "public", "private"
            IRL_TRY(irl_gdb_children(engine, arena, child->handle, into));
        else if (child->name)
            IRL_PUSH(arena, into, *child);
    return NULL;
}

static const char *in_frame(struct irl_gdb *gdb, struct irl_engine_place place, const char *command)
{
    const char *frame = place.thread ? irl_arena_format(&gdb->arena, "--thread %d --frame %d ",
                                                        place.thread, place.level)
                                     : "";
    return irl_arena_format(&gdb->arena, "-interpreter-exec %sconsole %s", frame,
                            irl_gdb_quote(gdb, command));
}

struct irl_error *irl_gdb_evaluate(struct irl_engine *engine, struct irl_arena *arena,
                                   struct irl_engine_place place, const char *expression,
                                   struct irl_engine_value *ret)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_AUTO_BUF enabled = {0};
    if (!gdb->is_core) // an operator is a call too, so the text does not tell
        IRL_TRY(irl_gdb_list_enabled(gdb, &enabled));
    // A breakpoint inside the call would abandon it. GDB obeys even if the wait is cancelled.
    struct irl_error *error =
        enabled.length ? irl_gdb_run(gdb, "-break-disable%s", enabled.data) : NULL;
    // The result enters GDB's history, so that looking at it further runs nothing again.
    const char *print = irl_arena_format(
        arena, "%sprint (%s)", gdb->is_core ? "" : "with scheduler-locking on -- ", expression);
    if (!error)
        error = irl_gdb_run_calling(gdb, in_frame(gdb, place, print));
    const char *printed = irl_arena_strdup(arena, irl_buf_text(&gdb->console));
    if (enabled.length)
        irl_error_destroy(irl_gdb_run(gdb, "-break-enable%s", enabled.data));
    if (error)
        return error;
    const char *history = printed[0] == '$' ? printed : strstr(printed, "\n$");
    *ret = (struct irl_engine_value){.text = "void", .type = "void"};
    if (!history)
        return NULL;
    history = irl_arena_format(arena, "$%lu", strtoul(strchr(history, '$') + 1, NULL, 10));
    IRL_TRY(create_variable(gdb, arena, place, history, ret));
    if (irl_succeeded(irl_gdb_run(
            gdb, "-data-evaluate-expression --thread %d --frame %d \"(unsigned long)&%s\"",
            place.thread, place.level, history)))
        ret->address = irl_mi_number(&gdb->reply.results, "value");
    return NULL;
}

const char *irl_gdb_expand(struct irl_engine *engine, struct irl_arena *arena,
                           struct irl_engine_place place, const char *text)
{
    static const char label[] = "expands to: ";
    struct irl_gdb *gdb = irl_gdb_of(engine);
    const char *command = IRL_JOIN(arena, "macro expand ", text);
    if (!irl_succeeded(irl_gdb_run(gdb, "%s", in_frame(gdb, place, command))) ||
        !irl_starts_with(irl_buf_text(&gdb->console), label))
        return NULL;
    const char *expansion = gdb->console.data + strlen(label);
    return irl_arena_strndup(arena, expansion, strcspn(expansion, "\n"));
}

// These read further lines, and would take irlens's own commands for them.
static bool reads_more_lines(const char *command)
{
    static const struct {
        const char *name;
        size_t shortest; // of the abbreviations that GDB accepts
        bool if_alone;
    } readers[] = {{"define", 3},
                   {"document", 3},
                   {"commands", 4},
                   {"while", 3},
                   {"if", 2},
                   {"actions", 2},
                   {"python", 2, true},
                   {"python-interactive", 7, true},
                   {"pi", 2, true},
                   {"guile", 2, true},
                   {"guile-repl", 6, true},
                   {"gr", 2, true},
                   {"compile", 5, true},
                   {"shell", 3, true},
                   {"!", 1, true}};
    static const char blanks[] = " \t\r\n";
    command += strspn(command, blanks);
    size_t length = *command == '!' ? 1 : strspn(command, "abcdefghijklmnopqrstuvwxyz-_0123456789");
    for (size_t i = 0; i < IRL_COUNT(readers); i++)
        if (length >= readers[i].shortest && strncmp(command, readers[i].name, length) == 0)
            return !readers[i].if_alone || !command[length + strspn(command + length, blanks)];
    return false;
}

// `*running` may come only after the user's next request, which may be a pause.
static void run_by_command(struct irl_gdb *gdb, const char *command)
{
    if (!gdb->running)
        irl_engine_post(&gdb->debugger.engine, (struct irl_event){IRL_EVENT_RUNNING});
    gdb->running = true;
    gdb->resume_token = gdb->token;
    gdb->in_foreground = !strchr(command, '&'); // mi-async is for MI's own commands alone
}

struct irl_error *irl_gdb_command(struct irl_engine *engine, struct irl_engine_place place,
                                  const char *command, struct irl_buf *output)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    if (reads_more_lines(command))
        return irl_fail("this command reads further lines: put it in a file, and `source` that");
    bool was_running = gdb->running;
    unsigned stops = gdb->stops;
    IRL_TRY(irl_gdb_run(gdb, "%s", in_frame(gdb, place, command)));
    if (!was_running && gdb->stops == stops && irl_equal(gdb->reply.name, "running"))
        run_by_command(gdb, command);
    irl_buf_puts(output, irl_buf_text(&gdb->console));
    return NULL;
}
