// An op's properties as its own code gives them. Only that code knows the names and the text of
// native members, and how many groups of operands there are.
//
// Interpreting it takes thousands of steps, so the result is kept as a *plan*, which serves every
// op of the same name whose properties differ only in which attributes their slots hold.
#include "text.h"

#include <errno.h>

enum { WORD_LIMIT = 256, NATIVE = -1 };

struct part {
    const char *name;
    int slot;         // the word that holds the attribute, or NATIVE
    const char *text; // of a native member
};

struct plan {
    IRL_VEC(struct part) parts;
    bool failed;
};

struct contents {
    size_t count;
    uint64_t words[WORD_LIMIT];
    uint16_t
        first_use[WORD_LIMIT]; // 1 + the first word that has the same attribute; 0 if it is none
    bool has_pointers;         // to anything else, which may change while the program runs
    uint64_t key;
};

// An attribute of an interface's type has a second word, which points to a table of functions.
bool irl_mlir_points_to_data(struct irl_mlir *mlir, uint64_t word)
{
    return word && irl_is_readable(mlir->stop, word) &&
           !irl_modules_is_code(mlir->stop->modules, irl_mlir_word(mlir, word)) &&
           !irl_mlir_kind_at(mlir, word, false);
}

static bool read_contents(struct irl_mlir *mlir, const struct irl_mlir_op *op, struct contents *ret)
{
    ret->count = op->properties.count / IRL_MLIR_WORD;
    ret->has_pointers = false;
    ret->key =
        irl_hash(irl_mlir_word(mlir, op->name->address), op->name->text, strlen(op->name->text));
    if (ret->count > WORD_LIMIT ||
        !irl_read(mlir->stop, op->properties.start, ret->words, ret->count * IRL_MLIR_WORD))
        return false;
    for (size_t i = 0; i < ret->count; i++) {
        uint64_t word = ret->words[i];
        size_t first = 0;
        while (ret->words[first] != word)
            first++;
        bool is_attribute = word && irl_mlir_kind_at(mlir, word, false);
        ret->first_use[i] = is_attribute ? first + 1 : 0;
        ret->has_pointers |= irl_mlir_points_to_data(mlir, word);
        ret->key = irl_hash(ret->key, (uint64_t[]){ret->first_use[i], is_attribute ? 0 : word},
                            IRL_MLIR_PAIR);
    }
    return true;
}

static int slot_of(const struct contents *contents, uint64_t attribute)
{
    for (size_t i = 0; i < contents->count; i++)
        if (contents->first_use[i] && contents->words[i] == attribute)
            return (int)i;
    return NATIVE;
}

// The characters of a StringAttr or the entries of a DictionaryAttr that is in the emulator's
// memory. `like` is one of the program's own of the same class. False if `storage` is of another.
static bool read_like(struct irl_mlir *mlir, struct irl_emulator *emulator, uint64_t storage,
                      struct irl_mlir_object like, struct irl_mlir_span *ret)
{
    return like.kind && like.kind->form &&
           irl_emulator_word(emulator, storage) == irl_mlir_word(mlir, like.storage) &&
           irl_emulator_read(emulator, storage + like.kind->class->offsets[0], ret, sizeof *ret);
}

static const char *name_in(struct irl_mlir *mlir, struct irl_emulator *emulator,
                           const struct irl_mlir_op *op, uint64_t string)
{
    uint64_t op_name = irl_mlir_get(mlir, op->name->address, NAME_TEXT);
    struct irl_mlir_object like = {op_name, irl_mlir_kind_at(mlir, op_name, false)};
    struct irl_mlir_span span;
    if (!irl_mlir_string(mlir, op_name) || !read_like(mlir, emulator, string, like, &span) ||
        span.count > IRL_STRING_LIMIT)
        return NULL;
    char *name = irl_arena_alloc(mlir->arena, span.count + 1);
    return irl_emulator_read(emulator, span.start, name, span.count) ? name : NULL;
}

// The NamedAttributes that the op's code makes, in the emulator's memory.
static bool convert(struct irl_mlir *mlir, struct irl_emulator *emulator,
                    const struct irl_mlir_op *op, struct irl_mlir_span *ret)
{
    struct irl_mlir_object like = irl_mlir_object_at(mlir, op->attributes, false);
    struct irl_emulated_call call = {
        irl_mlir_function(mlir, "_ZN4mlir9Operation24getPropertiesAsAttributeEv"), {op->address}};
    *ret = (struct irl_mlir_span){0};
    if (irl_emulator_call(emulator, &call))
        return false;
    return !call.results[0] ||
           (read_like(mlir, emulator, call.results[0], like, ret) && ret->count <= WORD_LIMIT);
}

// Most native members are the sizes of groups of operands, and starting MLIR's printer takes many
// times as long as all the rest of a plan. NULL unless @p value is such an array.
static const char *segment_sizes_text(struct irl_mlir *mlir, struct irl_emulator *emulator,
                                      const char *name, uint64_t value)
{
    struct {
        uint64_t kind, element_type, count, data, size;
    } array; // a DenseArrayAttr's storage
    int32_t sizes[WORD_LIMIT];
    if (!irl_ends_with(name, "SegmentSizes") ||
        !irl_emulator_read(emulator, value, &array, sizeof array) || !array.count ||
        array.count > WORD_LIMIT || array.size != array.count * sizeof *sizes ||
        !irl_emulator_read(emulator, array.data, sizes, array.size))
        return NULL;
    const char *text = "array<i32";
    for (size_t i = 0; i < array.count; i++)
        text = irl_arena_format(mlir->arena, "%s%c %" PRId32, text, i ? ',' : ':', sizes[i]);
    return IRL_JOIN(mlir->arena, text, ">");
}

static struct plan make_plan(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                             const struct contents *contents)
{
    IRL_CLEANUP(irl_mlir_printer_deinit)
    struct irl_mlir_printer printer = {irl_emulator_create(mlir->stop)};
    struct irl_mlir_span pairs;
    struct plan plan = {.failed = !convert(mlir, printer.emulator, op, &pairs)};
    for (uint64_t i = 0; !plan.failed && i < pairs.count; i++) {
        uint64_t pair = pairs.start + i * IRL_MLIR_PAIR;
        uint64_t value = irl_emulator_word(printer.emulator, pair + IRL_MLIR_WORD);
        struct part part = {
            name_in(mlir, printer.emulator, op, irl_emulator_word(printer.emulator, pair)),
            slot_of(contents, value)};
        if (part.name && part.slot == NATIVE)
            part.text = segment_sizes_text(mlir, printer.emulator, part.name, value);
        plan.failed = !part.name || (part.slot == NATIVE && !part.text &&
                                     irl_mlir_print_in(mlir, &printer, value, false, &part.text));
        IRL_PUSH(mlir->arena, &plan.parts, part);
    }
    return plan;
}

// An attribute that is in no slot of the plan may be inside a native member, whose text then
// holds for this op alone.
static bool serves_others(const struct plan *plan, const struct contents *contents)
{
    for (size_t i = 0; i < contents->count && !plan->failed; i++) {
        bool is_used = contents->first_use[i] != i + 1;
        IRL_EACH(part, &plan->parts)
            is_used |= part->slot == (int)i;
        if (!is_used)
            return false;
    }
    return true;
}

static struct plan *copy_plan(struct irl_arena *arena, const struct plan *plan)
{
    struct plan *copy = IRL_NEW(arena, struct plan);
    copy->failed = plan->failed;
    IRL_EACH(part, &plan->parts)
        IRL_PUSH(
            arena, &copy->parts,
            {irl_arena_strdup(arena, part->name), part->slot, irl_arena_strdup(arena, part->text)});
    return copy;
}

static struct plan plan_for(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                            const struct contents *contents)
{
    const struct plan *known = irl_table_get(&mlir->plans, contents->key);
    if (!known)
        known = irl_table_get(&mlir->answers, contents->key);
    if (known)
        return *known;
    struct plan plan = make_plan(mlir, op, contents);
    if (irl_interrupted() || !serves_others(&plan, contents))
        return plan;
    if (plan.failed || contents->has_pointers)
        irl_table_put(&mlir->answers, contents->key,
                      irl_arena_copy(mlir->arena, &plan, sizeof plan));
    else
        irl_table_put(&mlir->plans, contents->key, copy_plan(&mlir->viewer->views->arena, &plan));
    return plan;
}

// ---- Native members as values, so that expressions can use them ----

static struct irl_value sizes_in(struct irl_mlir *mlir, const char *list)
{
    IRL_VEC(int32_t) sizes = {0};
    for (char *end; *list == ':' || *list == ','; list = end)
        IRL_PUSH(mlir->arena, &sizes, (int32_t)strtol(list + 1, &end, 10));
    struct irl_type *i32 = irl_type_builtin(mlir->stop->modules, IRL_I32);
    struct irl_value array = irl_value_at(irl_type_array_of(mlir->arena, i32, sizes.count), 0);
    array.place.bytes = (const uint8_t *)sizes.at;
    array.place.size = sizes.count * sizeof *sizes.at;
    return sizes.count ? array : (struct irl_value){0};
}

static struct irl_value value_in(struct irl_mlir *mlir, const char *text)
{
    static const char array_start[] = "array<i32";
    if (irl_starts_with(text, array_start))
        return sizes_in(mlir, text + strlen(array_start));
    if (irl_among(text, "true false"))
        return irl_value_bool(mlir->stop, irl_equal(text, "true"));
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (errno || !irl_starts_with(end, " : "))
        return (struct irl_value){0};
    return irl_value_int(mlir->stop, number);
}

static struct irl_mlir_entry native_entry(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                                          const struct part *part)
{
    struct irl_mlir_entry entry = {part->name, .text = part->text};
    struct irl_type *described = irl_mlir_op_class(mlir, op->name)->properties;
    const struct irl_field *field = described ? irl_type_field(described, part->name) : NULL;
    struct irl_value properties = irl_value_at(described, op->properties.start);
    entry.native =
        field ? irl_value_field(mlir->stop, &properties, field) : value_in(mlir, part->text);
    entry.routine = irl_ends_with(part->name, "SegmentSizes") || irl_equal(part->text, "false") ||
                    irl_starts_with(part->text, "0 : ") || irl_ends_with(part->text, "<none>");
    return entry;
}

bool irl_mlir_add_properties_by_code(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                                     struct irl_arena *arena, irl_mlir_entries *into)
{
    struct contents contents;
    if (!op->address || !read_contents(mlir, op, &contents)) // an adaptor's are in no op
        return false;
    struct plan plan = plan_for(mlir, op, &contents);
    if (plan.failed)
        return false;
    IRL_EACH(part, &plan.parts)
        if (part->slot == NATIVE)
            IRL_PUSH(arena, into, native_entry(mlir, op, part));
        else
            IRL_PUSH(arena, into, {part->name, contents.words[part->slot]});
    return true;
}
