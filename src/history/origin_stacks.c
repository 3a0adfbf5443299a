// Who did something. A stack is kept as addresses, and gets names and lines only if it is shown.
#include "irlens/node.h"
#include "recorder.h"

#include <dwarf.h>

enum { POINT_LIMIT = 24, SCRIPT_LIMIT = 12, SCRIPT_REACH = 256 };

// ---- Scripts ----

// An interpreter is its executable, or the library that has that name.
static bool is_interpreters(const struct irl_views *views, const struct irl_module *module)
{
    const char *name = module->name + (irl_starts_with(module->name, "lib") ? strlen("lib") : 0);
    IRL_EACH_FRAMEWORK(framework, views->frameworks)
        if (framework->interpreter && irl_matches(framework->interpreter->program, name))
            return true;
    return false;
}

static bool is_in_interpreter(struct irl_viewer *viewer, uint64_t cfa)
{
    const struct irl_module *last = NULL;
    const irl_backtrace *backtrace = irl_backtrace_of(viewer);
    IRL_EACH(frame, backtrace) {
        const struct irl_module *module = frame->point->module;
        if (frame->cfa > cfa)
            break;
        if (module && module != last && is_interpreters(viewer->views, module))
            return true;
        last = module;
    }
    return false;
}

static irl_script_frames read_script(struct irl_viewer *viewer)
{
    struct irl_script_reader reader = {viewer, viewer->arena};
    irl_script_frames all = {0};
    const struct irl_frame *frame;
    for (size_t i = 0; i < SCRIPT_REACH && all.count < SCRIPT_LIMIT &&
                       (frame = irl_stack_frame(viewer->stop, viewer->stop->thread, i));
         i++) {
        irl_script_frames some = irl_script_frames_in(&reader, frame);
        IRL_EACH(call, &some)
            if (call->source.file && all.count < SCRIPT_LIMIT)
                IRL_PUSH(viewer->arena, &all, *call);
    }
    return all;
}

const struct irl_script_stack *irl_script_stack(struct irl_records *records,
                                                struct irl_viewer *viewer, uint64_t cfa)
{
    if (!is_in_interpreter(viewer, cfa))
        return NULL;
    irl_script_frames calls = read_script(viewer);
    uint64_t key = 0;
    IRL_EACH(call, &calls) {
        call->own = NULL;
        call->name = irl_records_text(records, call->name);
        call->source.file = irl_records_text(records, call->source.file);
        uint64_t words[] = {(uintptr_t)call->name, (uintptr_t)call->source.file, call->source.line};
        key = irl_hash(key, words, sizeof words);
    }
    struct irl_script_stack *stack = irl_table_get(&records->scripts, key);
    if (stack || !calls.count)
        return stack;
    stack = irl_arena_alloc(&records->arena, sizeof *stack + calls.count * sizeof *calls.at);
    stack->count = calls.count;
    memcpy(stack->frames, calls.at, calls.count * sizeof *calls.at);
    irl_table_put(&records->scripts, key, stack);
    return stack;
}

// ---- Doers ----

struct irl_doer *irl_doer_of(struct irl_records *records, const struct irl_history_event *event,
                             const struct irl_activity *activity)
{
    const irl_backtrace *backtrace = irl_backtrace_of(event->viewer);
    uint32_t points[POINT_LIMIT], count = 0;
    for (size_t i = event->cause.own_frames;
         i < backtrace->count && count < POINT_LIMIT && backtrace->at[i].cfa <= activity->cfa; i++)
        points[count++] = backtrace->at[i].point->index;
    const struct irl_script_stack *script = irl_script_stack(records, event->viewer, activity->cfa);
    struct irl_doer found = {irl_records_text(records, event->cause.agent),
                             irl_records_text(records, event->cause.pattern),
                             script ? script : activity->script, .count = count};
    uint64_t words[] = {(uintptr_t)found.agent, (uintptr_t)found.pattern, (uintptr_t)found.script};
    uint64_t key = irl_hash(irl_hash(0, words, sizeof words), points, count * sizeof *points);
    struct irl_doer *doer = irl_table_get(&records->doers, key);
    if (doer)
        return doer;
    doer = irl_arena_alloc(&records->arena, sizeof *doer + count * sizeof *points);
    *doer = found;
    memcpy(doer->points, points, count * sizeof *points);
    irl_table_put(&records->doers, key, doer);
    return doer;
}

// Only the innermost function counts, since a thread pool may or may not be further out.
uint64_t irl_doer_digest(const struct irl_records *records, const struct irl_doer *doer)
{
    const char *texts[] = {doer->agent, doer->pattern,
                           doer->count ? irl_code_point_at(records->views, doer->points[0])->symbol
                                       : NULL};
    uint64_t digest = 0;
    for (size_t i = 0; i < IRL_COUNT(texts); i++)
        if (texts[i])
            digest = irl_hash(digest, texts[i], strlen(texts[i]));
    return digest;
}

// ---- Names and lines ----

static void add_frame(struct irl_origins *origins, struct irl_frame frame, irl_origin_frames *into)
{
    struct irl_arena *arena = &origins->records.arena;
    struct irl_origin_frame shown = {frame.name, frame.source};
    origins->host.describe(origins->host.arg, arena, &frame, &shown);
    IRL_PUSH(arena, into, shown);
}

static const char *name_of_point(struct irl_arena *arena, const struct irl_code_point *point)
{
    if (*point->symbol)
        return irl_function_name(arena, irl_demangle(arena, point->symbol));
    if (!point->module)
        return irl_arena_format(arena, "0x%" PRIx64, point->address + 1);
    return irl_arena_format(arena, "%s+%#" PRIx64, point->module->name,
                            point->address + 1 - point->module->bias);
}

// One for each inlined call, from the innermost, and then one for the function itself.
static const irl_origin_frames *frames_at(struct irl_origins *origins, uint32_t index)
{
    struct irl_records *records = &origins->records;
    irl_origin_frames *frames = irl_table_get(&records->frames_at, index);
    if (frames)
        return frames;
    irl_table_put(&records->frames_at, index, frames = IRL_NEW(&records->arena, irl_origin_frames));
    const struct irl_code_point *point = irl_code_point_at(records->views, index);
    struct irl_module *module = point->module;
    const irl_dies *scopes = module ? irl_module_scopes_at(module, point->address) : &(irl_dies){0};
    struct irl_frame frame = {.index = 1, .module = module, .has_debug = scopes->count > 0};
    if (module && !irl_module_instruction_line(module, point->address, &frame.source))
        frame.source = (struct irl_line){0};
    for (size_t i = scopes->count; i-- > 1;) {
        Dwarf_Die *call = &scopes->at[i];
        if (dwarf_tag(call) != DW_TAG_inlined_subroutine)
            continue;
        frame.function = *call;
        frame.name = irl_die_name(module, call);
        add_frame(origins, frame, frames);
        frame.source = (struct irl_line){irl_die_file(module, call, DW_AT_call_file),
                                         (int)irl_die_number(call, DW_AT_call_line, 0)};
    }
    if (frame.has_debug)
        frame.function = scopes->at[0];
    bool is_named_by_die = frame.has_debug && !*point->symbol;
    frame.name = is_named_by_die ? irl_die_name(module, &frame.function)
                                 : name_of_point(&records->arena, point);
    add_frame(origins, frame, frames);
    return frames;
}

const irl_origin_frames *irl_doer_frames(struct irl_origins *origins, struct irl_doer *doer)
{
    if (doer->resolved)
        return doer->resolved;
    struct irl_arena *arena = &origins->records.arena;
    IRL_AUTO_ARENA scratch = {0};
    irl_origin_frames in_order = {0};
    for (uint32_t i = 0; i < doer->count; i++) {
        const irl_origin_frames *frames = frames_at(origins, doer->points[i]);
        IRL_EACH(frame, frames)
            IRL_PUSH(&scratch, &in_order, *frame);
    }
    for (size_t i = 0; doer->script && i < doer->script->count; i++) {
        const struct irl_script_frame *call = &doer->script->frames[i];
        struct irl_origin_frame shown = {call->name, call->source, .is_script = true};
        origins->host.describe(origins->host.arg, arena, NULL, &shown);
        IRL_PUSH(&scratch, &in_order, shown);
    }
    irl_origin_frames *sorted = IRL_NEW(arena, irl_origin_frames);
    sorted->at = irl_arena_alloc(arena, in_order.count * sizeof *sorted->at);
    for (int is_users = true; is_users >= false; is_users--)
        IRL_EACH(frame, &in_order)
            if (frame->is_users == is_users)
                sorted->at[sorted->count++] = *frame;
    return doer->resolved = sorted;
}
