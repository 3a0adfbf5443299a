// A group of like histories, as text and as JSON.
#include "why.h"

enum { PLACES_IN_TEXT = 4, JSON_OBJECT_LIMIT = 100 };

// ---- Text ----

static const char *place_text(struct irl_arena *arena, const struct irl_line *place)
{
    return irl_arena_format(arena, "%s:%d", irl_basename(place->file), place->line);
}

static void put_count(struct irl_arena *arena, const struct irl_why_group *group,
                      struct irl_buf *into)
{
    IRL_AUTO_BUF text = {0};
    irl_buf_printf(&text, "and %zu more with this history", group->count - 1);
    if (group->numbers_differ)
        irl_buf_puts(&text, " but for the pass numbers");
    size_t others = 0;
    IRL_EACH(place, &group->places) {
        if (place->file == group->first.file && place->line == group->first.line)
            continue;
        if (++others <= PLACES_IN_TEXT)
            irl_buf_printf(&text, "%s%s", others == 1 ? ", also at " : ", ",
                           place_text(arena, place));
    }
    if (others > PLACES_IN_TEXT)
        irl_buf_puts(&text, " and elsewhere");
    irl_add_two_columns(into, 0, text.data, NULL);
}

static void put_stack(struct irl_arena *arena, const struct irl_origin_line *line,
                      struct irl_buf *into)
{
    IRL_EACH(frame, &line->step->stack)
        irl_add_two_columns(into, line->depth + 2,
                            IRL_JOIN(arena, "at ", irl_origin_frame_text(arena, frame)), NULL);
}

void irl_why_put_text(struct irl_origins *origins, const struct irl_why_group *group,
                      bool with_stacks, struct irl_buf *into)
{
    IRL_AUTO_ARENA arena = {0};
    const struct irl_sighting *first = &group->first;
    irl_add_two_columns(
        into, 0, first->text ? first->text : irl_origin(origins, first->id).kind,
        first->file ? place_text(&arena, &(struct irl_line){first->file, first->line}) : NULL);
    if (group->count > 1)
        put_count(&arena, group, into);
    irl_origin_lines lines = irl_origin_lines_of(origins, &arena, first->id);
    IRL_EACH(line, &lines) {
        line->depth++;
        irl_origin_lines_write(&(irl_origin_lines){line, 1}, into);
        if (with_stacks && line->step && line->step->deed == IRL_DEED_MADE)
            put_stack(&arena, line, into);
    }
}

// ---- JSON ----

static void put_place(cJSON *json, const struct irl_line *place)
{
    irl_json_put_string(json, "file", place->file);
    if (place->file)
        irl_json_put_int(json, "line", place->line);
}

static void put_step(const struct irl_origin_step *step, cJSON *json)
{
    static const char *const deeds[] = {
        [IRL_DEED_MADE] = "made",       [IRL_DEED_FOUND] = "found",
        [IRL_DEED_CHANGED] = "changed", [IRL_DEED_REWIRED] = "rewired",
        [IRL_DEED_ERASED] = "erased",   [IRL_DEED_REPLACED] = "replaced",
        [IRL_DEED_LOST] = "lost"};
    irl_json_put_string(json, "event", deeds[step->deed]);
    irl_json_put_string(json, "text", step->text);
    irl_json_put_string(json, "agent", step->agent);
    irl_json_put_string(json, "pattern", step->pattern);
    irl_json_put_string(json, "pass", step->pass);
    if (step->pass_number)
        irl_json_put_int(json, "passNumber", (int64_t)step->pass_number);
    if (step->is_undone)
        irl_json_put_bool(json, "rolledBack", true);
    cJSON *stack = cJSON_AddArrayToObject(json, "stack");
    IRL_EACH(frame, &step->stack) {
        cJSON *each = irl_json_append(stack);
        irl_json_put_string(each, "function", frame->function);
        put_place(each, &frame->source);
        irl_json_put_bool(each, "user", frame->is_users);
        irl_json_put_bool(each, "script", frame->is_script);
    }
}

static void put_object(struct irl_origins *origins, struct irl_arena *arena, irl_origin_id id,
                       cJSON *json)
{
    static const char *const relations[] = {[IRL_IN_PLACE_OF] = "inPlaceOf",
                                            [IRL_WHILE_REWRITING] = "whileRewriting",
                                            [IRL_PART_IN_PLACE_OF] = "insideReplacementOf"};
    struct irl_origin origin = irl_origin(origins, id);
    irl_json_put_int(json, "id", id);
    irl_json_put_string(json, "name", origin.kind);
    if (origin.original)
        irl_json_put_int(json, "cloneOf", origin.original);
    if (origin.source)
        irl_json_put_int(json, relations[origin.relation], origin.source);
    if (origin.successor)
        irl_json_put_int(json, "replacedBy", origin.successor);
    irl_origin_steps steps = irl_origin_steps_of(origins, arena, id);
    // The final IR is erased too, as the program tidies up.
    steps.count -= origin.is_final && origin.is_gone;
    cJSON *array = cJSON_AddArrayToObject(json, "steps");
    IRL_EACH(step, &steps)
        put_step(step, irl_json_append(array));
}

// The object itself, and then all that it has come from.
static void put_history(struct irl_origins *origins, irl_origin_id first, cJSON *array)
{
    IRL_AUTO_ARENA arena = {0};
    IRL_CLEANUP(irl_set_deinit) struct irl_set listed = {0};
    IRL_VEC(irl_origin_id) waiting = {0};
    IRL_PUSH(&arena, &waiting, first);
    for (size_t i = 0; i < waiting.count && listed.count < JSON_OBJECT_LIMIT; i++) {
        irl_origin_id id = waiting.at[i];
        if (!id || !irl_set_add(&listed, id))
            continue;
        put_object(origins, &arena, id, irl_json_append(array));
        IRL_PUSH(&arena, &waiting, irl_origin(origins, id).original);
        IRL_PUSH(&arena, &waiting, irl_origin(origins, id).source);
    }
}

void irl_why_put_json(struct irl_origins *origins, const struct irl_why_group *group, cJSON *array)
{
    struct irl_origin origin = irl_origin(origins, group->first.id);
    cJSON *json = irl_json_append(array);
    irl_json_put_string(json, "name", origin.kind);
    irl_json_put_string(json, "text", group->first.text);
    irl_json_put_int(json, "count", (int64_t)group->count);
    irl_json_put_bool(json, "final", origin.is_final);
    cJSON *places = cJSON_AddArrayToObject(json, "locations");
    IRL_EACH(place, &group->places)
        put_place(irl_json_append(places), place);
    put_history(origins, group->first.id, cJSON_AddArrayToObject(json, "history"));
}
