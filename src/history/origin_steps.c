// A history in words.
#include "irlens/terminal.h"
#include "recorder.h"

enum {
    OBJECT_LIMIT = 40, // in one history; patterns that undo each other make chains of any length
    CHANGE_LIMIT = 8,  // that are shown of one object
    FRAME_COLUMN = 68,
    NAME_WIDTH = 100,
};

struct irl_origin irl_origin(const struct irl_origins *origins, irl_origin_id id)
{
    const struct irl_record *record = irl_record_of(origins, id);
    return (struct irl_origin){.ir = record->kind->ir,
                               .kind = record->kind->name,
                               .is_final = record->is_final,
                               .is_gone = record->life == IRL_GONE,
                               .relation = record->relation,
                               .source = record->source,
                               .original = record->original,
                               .successor = record->life == IRL_LIVES ? 0 : record->successor};
}

// ---- Steps ----

const char *irl_short_name(struct irl_arena *arena, const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    for (const char *at; (at = strstr(name, anonymous));)
        name = irl_arena_format(arena, "%.*s%s", (int)(at - name), name, at + strlen(anonymous));
    if (strlen(name) <= NAME_WIDTH)
        return name;
    IRL_AUTO_BUF text = {0};
    irl_add_outer_name(&text, name, 1);
    // The first argument of a pattern's template is usually the op that it takes.
    const char *arguments = strchr(text.data, '<');
    if (text.length > NAME_WIDTH && arguments && irl_ends_with(text.data, ">"))
        return irl_arena_format(arena, "%.*s, " IRL_ELLIPSIS ">",
                                (int)(irl_argument_end(arguments + 1) - text.data), text.data);
    if (text.length > NAME_WIDTH) {
        irl_buf_truncate(&text, 0);
        irl_add_outer_name(&text, name, 0);
    }
    return irl_arena_strdup(arena, text.data);
}

static const char *verb_of(const struct irl_origin_step *step, bool in_place, bool was_seen)
{
    switch (step->deed) {
    case IRL_DEED_MADE:
        return "made";
    case IRL_DEED_FOUND:
        return in_place ? "not seen being made; first seen" : "first seen";
    case IRL_DEED_CHANGED:
        return was_seen ? "changed in place" : "changed in place somewhere";
    case IRL_DEED_REWIRED:
        return was_seen ? "given another operand" : "given other operands somewhere";
    case IRL_DEED_REPLACED:
        return "replaced";
    case IRL_DEED_ERASED:
        return in_place ? "erased" : "dropped";
    default:
        return "gone, and was not seen being erased";
    }
}

// A lambda is inlined into a template that calls it, whose name then tells where it was written:
// `callback_fn<Pass::run()::$_0>` gives `Pass::run`. Clang's lambdas read `$_0`, GCC's `{lambda`.
static const char *without_lambda(struct irl_arena *arena, const char *function)
{
    const char *end = strstr(function, "::$_"), *other = strstr(function, "::{lambda");
    if (!end || (other && other < end))
        end = other;
    if (!end)
        return function;
    const char *start = end;
    for (int depth = 0; start > function && (depth || !strchr("<(,", start[-1])); start--)
        depth += (strchr(">)", start[-1]) != NULL) - (strchr("<(", start[-1]) != NULL);
    start += *start == ' ';
    return irl_function_name(arena, irl_arena_strndup(arena, start, end - start));
}

// Without a pattern or an agent it is the function, unless the frame beside the text shows that.
static void add_doer(struct irl_arena *arena, struct irl_buf *text,
                     const struct irl_origin_step *step)
{
    if (step->agent)
        irl_buf_printf(text, " by %s", step->agent);
    if (step->pattern)
        irl_buf_printf(text, " %s pattern %s", step->agent ? "during" : "by",
                       irl_short_name(arena, step->pattern));
    // A frame with no symbol reads "library+0x1234".
    if (!step->agent && !step->pattern && !step->place && step->function &&
        !strstr(step->function, "+0x"))
        irl_buf_printf(text, " by %s",
                       irl_short_name(arena, without_lambda(arena, step->function)));
}

static void add_pass(struct irl_buf *text, const struct irl_origin_step *step,
                     const struct irl_act *act)
{
    static const char *const words[] = {[IRL_IN_PASS] = "in",
                                        [IRL_BEFORE_PASS] = "before",
                                        [IRL_BESIDE_PASS] = "on another thread during"};
    if (step->pass && step->pass_number)
        irl_buf_printf(text, " %s pass %zu, %s", words[act->timing], step->pass_number, step->pass);
    else if (step->pass)
        irl_buf_printf(text, " %s pass %s", words[act->timing], step->pass);
    else if (act->timing == IRL_BESIDE_PASS)
        irl_buf_puts(text, " on a thread that ran no pass of its own");
    else if (!act->doer && (step->deed == IRL_DEED_CHANGED || step->deed == IRL_DEED_REWIRED))
        irl_buf_puts(text, " after the last pass that ran on it");
    else if (!step->agent && step->deed != IRL_DEED_LOST)
        irl_buf_puts(text, " outside any pass");
}

struct reader {
    struct irl_origins *origins;
    struct irl_arena *arena;
    bool numbers_by_place; // passes get their places in the pipeline, and not their own numbers
    size_t objects;        // that have been told of
    irl_origin_id clone;   // of the object that is to be told of next, or 0
};

static void read_doer(struct irl_origins *origins, struct irl_doer *doer,
                      struct irl_origin_step *step)
{
    step->agent = doer->agent;
    step->pattern = doer->pattern;
    step->stack = *irl_doer_frames(origins, doer);
    IRL_EACH(frame, &step->stack) {
        if (frame->is_script && !step->script)
            step->script = frame;
        if (!frame->is_script && !step->function)
            step->function = frame->function;
        if (!frame->is_script && frame->is_users && !step->place)
            step->place = frame;
    }
}

static struct irl_origin_step step_of(const struct reader *reader, const struct irl_record *record,
                                      const struct irl_act *act)
{
    struct irl_origin_step step = {act->deed, .is_undone = act->is_undone};
    if (act->doer)
        read_doer(reader->origins, act->doer, &step);
    if (act->run) {
        const struct irl_pass_run *run = &reader->origins->records.runs.at[act->run - 1];
        step.pass = run->name->shown;
        step.pass_number = reader->numbers_by_place ? run->place : run->number;
    }
    IRL_AUTO_BUF text = {0};
    irl_buf_puts(&text, verb_of(&step, record->kind->ir->in_place, act->doer));
    if (act == &record->ended && act->deed == IRL_DEED_REPLACED && record->successor)
        irl_buf_printf(&text, " with %s",
                       irl_record_of(reader->origins, record->successor)->kind->name);
    add_doer(reader->arena, &text, &step);
    add_pass(&text, &step, act);
    if (act->is_undone)
        irl_buf_puts(&text, ", and rolled back");
    step.text = irl_arena_strdup(reader->arena, irl_buf_text(&text));
    return step;
}

static irl_origin_steps steps_of(const struct reader *reader, irl_origin_id id)
{
    const struct irl_record *record = irl_record_of(reader->origins, id);
    const struct irl_change *changes = reader->origins->records.changes.at;
    IRL_VEC(const struct irl_act *) backwards = {0};
    if (record->life != IRL_LIVES)
        IRL_PUSH(reader->arena, &backwards, &record->ended);
    for (uint32_t next = record->last_change; next; next = changes[next - 1].previous)
        IRL_PUSH(reader->arena, &backwards, &changes[next - 1].act);
    IRL_PUSH(reader->arena, &backwards, &record->made);
    irl_origin_steps steps = {irl_arena_alloc(reader->arena, backwards.count * sizeof *steps.at),
                              backwards.count, backwards.count};
    for (size_t i = 0; i < steps.count; i++)
        steps.at[i] = step_of(reader, record, backwards.at[steps.count - 1 - i]);
    return steps;
}

irl_origin_steps irl_origin_steps_of(struct irl_origins *origins, struct irl_arena *arena,
                                     irl_origin_id id)
{
    return steps_of(&(struct reader){origins, arena}, id);
}

// ---- Lines ----

static void add_step(const struct reader *reader, struct irl_origin_line line,
                     const struct irl_origin_step *step, irl_origin_lines *into)
{
    line.text = step->text;
    line.step = step;
    line.frame = step->place;
    IRL_PUSH(reader->arena, into, line);
    if (!step->script || step->deed != IRL_DEED_MADE)
        return;
    line.text = "called from a script";
    line.step = NULL;
    line.frame = step->script;
    IRL_PUSH(reader->arena, into, line);
}

// An operand changes whenever the op that gave it is replaced, which says little about this one.
// But a back end has no rewriter, and that is its usual way to fold.
static bool shows_rewiring(const struct irl_records *records, const struct irl_record *record)
{
    for (uint32_t next = record->last_change; next; next = records->changes.at[next - 1].previous) {
        uint32_t run = records->changes.at[next - 1].act.run;
        if (run)
            return records->runs.at[run - 1].name->prefix != NULL;
    }
    return false;
}

// What happened to an original after it was cloned is no part of the clone's history. A survey does
// not tell when in its pass a change came.
static size_t changes_since(const struct reader *reader, const struct irl_record *record,
                            irl_origin_id clone)
{
    size_t count = 0;
    for (uint32_t next = record->last_change; next && clone; count++) {
        const struct irl_change *change = &reader->origins->records.changes.at[next - 1];
        uint32_t run = irl_record_of(reader->origins, clone)->made.run;
        if (change->objects < clone || (!change->act.doer && run && change->act.run == run))
            break;
        next = change->previous;
    }
    return count;
}

static void add_later_steps(const struct reader *reader, struct irl_origin_line line,
                            const irl_origin_steps *steps, irl_origin_id clone,
                            irl_origin_lines *into)
{
    const struct irl_record *record = irl_record_of(reader->origins, line.object);
    size_t end = steps->count - (record->life != IRL_LIVES), changes = 0;
    bool shows_all = shows_rewiring(&reader->origins->records, record);
    size_t shown_end = end - changes_since(reader, record, clone);
    for (size_t i = 1; i < shown_end; i++)
        if ((shows_all || steps->at[i].deed != IRL_DEED_REWIRED) && ++changes <= CHANGE_LIMIT)
            add_step(reader, line, &steps->at[i], into);
    if (changes > CHANGE_LIMIT) {
        line.text =
            irl_arena_format(reader->arena, "and changed %zu more times", changes - CHANGE_LIMIT);
        IRL_PUSH(reader->arena, into, line);
    }
    if (end < steps->count && !line.depth && !record->is_final && !record->made.is_undone)
        add_step(reader, line, &steps->at[end], into);
}

static void add_object(struct reader *reader, irl_origin_id id, unsigned depth,
                       irl_origin_lines *into);

// NOLINTNEXTLINE(misc-no-recursion): OBJECT_LIMIT bounds it
static void add_relative(struct reader *reader, const char *relation, irl_origin_id id,
                         unsigned depth, bool with_history, irl_origin_lines *into)
{
    const char *kind = irl_record_of(reader->origins, id)->kind->name;
    IRL_PUSH(reader->arena, into, {depth, IRL_JOIN(reader->arena, relation, " ", kind), id});
    if (with_history && reader->objects >= OBJECT_LIMIT)
        IRL_PUSH(reader->arena, into, {depth + 1, "(what came before is left out)", id});
    else if (with_history)
        add_object(reader, id, depth + 1, into);
}

// NOLINTNEXTLINE(misc-no-recursion): OBJECT_LIMIT bounds it
static void add_object(struct reader *reader, irl_origin_id id, unsigned depth,
                       irl_origin_lines *into)
{
    const struct irl_record *record = irl_record_of(reader->origins, id);
    struct irl_origin_line line = {depth, .object = id};
    irl_origin_steps steps = steps_of(reader, id);
    irl_origin_id clone = reader->clone;
    reader->objects++;
    add_step(reader, line, &steps.at[0], into);
    reader->clone = id;
    if (record->original)
        add_relative(reader, "as a clone of", record->original, depth, true, into);
    reader->clone = 0;
    // A clone has come from its original, and a part from no one node.
    bool descends = !record->original && record->relation != IRL_PART_IN_PLACE_OF;
    if (record->source)
        add_relative(reader, irl_relation_words(record->relation), record->source, depth, descends,
                     into);
    add_later_steps(reader, line, &steps, clone, into);
}

const char *irl_relation_words(enum irl_relation relation)
{
    static const char *const words[] = {[IRL_IN_PLACE_OF] = "in place of",
                                        [IRL_WHILE_REWRITING] = "while rewriting",
                                        [IRL_PART_IN_PLACE_OF] = "inside what took the place of"};
    return words[relation];
}

irl_origin_lines irl_origin_lines_of(struct irl_origins *origins, struct irl_arena *arena,
                                     irl_origin_id id)
{
    irl_origin_lines lines = {0};
    add_object(&(struct reader){origins, arena}, id, 0, &lines);
    return lines;
}

const char *irl_origin_frame_text(struct irl_arena *arena, const struct irl_origin_frame *frame)
{
    const char *name = irl_short_name(arena, frame->function);
    if (!frame->source.file)
        return name;
    return irl_arena_format(arena, "%s, %s:%d", name, irl_basename(frame->source.file),
                            frame->source.line);
}

void irl_add_two_columns(struct irl_buf *into, unsigned depth, const char *left, const char *right)
{
    size_t start = into->length;
    irl_buf_printf(into, "%*s", 2 * (int)depth, "");
    irl_buf_add_printable(into, left, strlen(left));
    if (right) {
        size_t width = irl_utf8_count(into->data + start, into->length - start);
        irl_buf_printf(into, "%*s", width + 2 < FRAME_COLUMN ? (int)(FRAME_COLUMN - width) : 2, "");
        irl_buf_add_printable(into, right, strlen(right));
    }
    irl_buf_putc(into, '\n');
}

void irl_origin_lines_write(const irl_origin_lines *lines, struct irl_buf *into)
{
    IRL_AUTO_ARENA arena = {0};
    IRL_EACH(line, lines)
        irl_add_two_columns(into, line->depth, line->text,
                            line->frame ? irl_origin_frame_text(&arena, line->frame) : NULL);
}

uint64_t irl_origin_likeness(struct irl_origins *origins, irl_origin_id id, bool is_exact)
{
    IRL_AUTO_ARENA arena = {0};
    irl_origin_lines lines = {0};
    add_object(&(struct reader){origins, &arena, !is_exact}, id, 0, &lines);
    uint64_t hash = irl_hash_text(irl_record_of(origins, id)->kind->name);
    IRL_EACH(line, &lines) {
        hash = irl_hash(hash + line->depth, line->text, strlen(line->text));
        if (line->frame)
            hash = irl_hash(hash + line->frame->source.line, line->frame->function,
                            strlen(line->frame->function));
    }
    return hash;
}
