// An op's inherent attributes, which lie in a struct of the op's own. The op's code tells best what
// that holds (property_code.c). Without it, debug info tells; or else TableGen's order: a slot for
// each of the op's attribute names, then native members, then the sizes of operand groups.
#include "nodes.h"

static bool is_groups(const char *name)
{
    return irl_equal(name, "operandSegmentSizes") || irl_equal(name, "resultSegmentSizes");
}

static struct irl_mlir_entry groups_entry(struct irl_mlir *mlir, const char *name, uint64_t address,
                                          uint64_t count)
{
    struct irl_type *i32 = irl_type_builtin(mlir->stop->modules, IRL_I32);
    IRL_AUTO_BUF text = {0};
    for (uint64_t i = 0; i < count; i++)
        irl_buf_printf(&text, "%s%" PRId32, i ? ", " : ": ",
                       (int32_t)irl_mlir_number(mlir, address + i * i32->size, i32->size));
    return (struct irl_mlir_entry){
        .name = name,
        .text = irl_arena_format(mlir->arena, "array<i32%s>", irl_buf_text(&text)),
        .native = irl_value_at(irl_type_array_of(mlir->arena, i32, count), address),
        .routine = true};
}

// How many groups there are is not stored, and the struct may end in four bytes of padding.
static struct irl_mlir_entry undescribed_groups(struct irl_mlir *mlir, const char *name,
                                                uint64_t total, struct irl_mlir_span room)
{
    uint64_t count = room.count / sizeof(uint32_t), sum = 0, last = 0;
    for (uint64_t i = 0; i < count; i++) {
        sum += last;
        last = irl_mlir_number(mlir, room.start + i * sizeof(uint32_t), sizeof(uint32_t));
    }
    if (last && sum + last == total)
        return groups_entry(mlir, name, room.start, count);
    if (last && sum == total)
        return groups_entry(mlir, name, room.start, count - 1);
    // An empty last group looks like padding. Sizes that do not add up follow a native member.
    struct irl_mlir_entry entry =
        groups_entry(mlir, name, room.start, count && sum == total ? count - 1 : 0);
    entry.text =
        irl_arena_format(mlir->arena, "%.*s%s <" IRL_ELLIPSIS ">>", (int)strlen(entry.text) - 1,
                         entry.text, strchr(entry.text, ':') ? "," : ":");
    entry.native = (struct irl_value){0};
    return entry;
}

static struct irl_mlir_entry bytes_entry(struct irl_mlir *mlir, struct irl_mlir_span bytes)
{
    IRL_AUTO_BUF text = {0};
    for (uint64_t i = 0; i < bytes.count; i++)
        irl_buf_printf(&text, "%02" PRIX64, irl_mlir_number(mlir, bytes.start + i, 1));
    return (struct irl_mlir_entry){
        .name = "native properties",
        .text = irl_arena_format(mlir->arena, "\"0x%s\"", irl_buf_text(&text)),
        .routine = true};
}

// What an op's attribute names say of its properties.
struct irl_mlir_slots {
    irl_strings attributes;
    const char *groups; // the name of the sizes, if there is one array of them
    size_t group_arrays;
};

static const struct irl_mlir_slots *slots_of(struct irl_mlir *mlir,
                                             const struct irl_mlir_name *name)
{
    struct irl_mlir_slots *slots = irl_table_get(&mlir->names, name->address + 1);
    if (slots)
        return slots;
    slots = IRL_NEW(mlir->arena, struct irl_mlir_slots);
    struct irl_mlir_span names =
        irl_mlir_span_at(mlir, name->address + irl_mlir_offset(mlir, NAME_ATTRIBUTES));
    for (uint64_t i = 0; i < IRL_MIN(names.count, UINT8_MAX); i++) {
        const char *text =
            irl_mlir_string(mlir, irl_mlir_word(mlir, names.start + i * IRL_MLIR_WORD));
        if (is_groups(text))
            slots->groups = slots->group_arrays++ ? NULL : text;
        else if (text)
            IRL_PUSH(mlir->arena, &slots->attributes, text);
    }
    irl_table_put(&mlir->names, name->address + 1, slots);
    return slots;
}

// An attribute of an interface's type takes a second word, for a table of functions.
static bool is_interface_table(struct irl_mlir *mlir, uint64_t word)
{
    return irl_is_readable(mlir->stop, word) && !irl_mlir_object_at(mlir, word, false).kind;
}

static void add_remainder(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                          struct irl_mlir_span rest, struct irl_arena *arena,
                          irl_mlir_entries *into)
{
    const char *groups = slots_of(mlir, op->name)->groups;
    if (groups) {
        uint64_t total = *groups == 'o' ? op->operands.count : op->result_count;
        IRL_PUSH(arena, into, undescribed_groups(mlir, groups, total, rest));
    } else if (rest.count) {
        IRL_PUSH(arena, into, bytes_entry(mlir, rest));
    }
}

static void add_by_names(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                         struct irl_arena *arena, irl_mlir_entries *into)
{
    const struct irl_mlir_slots *slots = slots_of(mlir, op->name);
    uint64_t at = op->properties.start, end = at + op->properties.count;
    for (size_t i = 0; i < slots->attributes.count && at < end; i++) {
        uint64_t attribute = irl_mlir_word(mlir, at);
        if (attribute && !irl_mlir_object_at(mlir, attribute, false).kind)
            break;
        at += IRL_MLIR_WORD;
        if (attribute)
            IRL_PUSH(arena, into, {slots->attributes.at[i], attribute});
        if (attribute && at < end && is_interface_table(mlir, irl_mlir_word(mlir, at)))
            at += IRL_MLIR_WORD;
    }
    if (at < end)
        add_remainder(mlir, op, (struct irl_mlir_span){at, end - at}, arena, into);
}

static void add_described(struct irl_mlir *mlir, const struct irl_value *properties,
                          struct irl_arena *arena, irl_mlir_entries *into)
{
    IRL_EACH(field, &irl_type_layout(properties->type)->fields) {
        struct irl_value member = irl_value_field(mlir->stop, properties, field);
        uint64_t address = member.place.address, word = irl_mlir_word(mlir, address);
        struct irl_mlir_entry entry = {.name = field->name};
        if (is_groups(field->name)) {
            entry = groups_entry(mlir, field->name, address,
                                 irl_type_size(field->type) / sizeof(uint32_t));
        } else if (irl_mlir_is_attribute_handle(mlir, field->type)) {
            entry.attribute = word;
        } else {
            entry.native = member;
            entry.text = irl_summary(mlir->viewer, &member, (struct irl_style){0});
        }
        if (entry.attribute || entry.text)
            IRL_PUSH(arena, into, entry);
    }
}

bool irl_mlir_has_properties(struct irl_mlir *mlir, const struct irl_mlir_name *name)
{
    const struct irl_mlir_slots *slots = slots_of(mlir, name);
    return slots->attributes.count || slots->group_arrays ||
           irl_mlir_op_class(mlir, name)->properties;
}

uint64_t irl_mlir_unregistered_properties(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    const struct irl_mlir_slots *slots = slots_of(mlir, op->name);
    if (op->properties.count != IRL_MLIR_WORD || slots->attributes.count || slots->group_arrays ||
        irl_mlir_op_class(mlir, op->name)->name)
        return 0;
    uint64_t attribute = irl_mlir_word(mlir, op->properties.start);
    return irl_mlir_object_at(mlir, attribute, false).kind ? attribute : 0;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct irl_mlir_entry *)a)->name,
                  ((const struct irl_mlir_entry *)b)->name);
}

static void add_without_code(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                             struct irl_arena *arena, irl_mlir_entries *into)
{
    const struct irl_mlir_op_class *class = irl_mlir_op_class(mlir, op->name);
    struct irl_value described = irl_value_at(class->properties, op->properties.start);
    if (class->properties && class->properties->size <= op->properties.count)
        add_described(mlir, &described, arena, into);
    else if (class->name || slots_of(mlir, op->name)->attributes.count ||
             irl_mlir_word(mlir, op->properties.start))
        add_by_names(mlir, op, arena, into);
}

bool irl_mlir_add_properties(struct irl_mlir *mlir, const struct irl_mlir_op *op,
                             struct irl_arena *arena, irl_mlir_entries *into)
{
    if (!op->properties.count)
        return true;
    uint64_t whole = irl_mlir_unregistered_properties(mlir, op);
    bool is_sure = true;
    if (irl_mlir_is(irl_mlir_object_at(mlir, whole, false), "dictionary"))
        irl_mlir_add_dictionary(mlir, whole, arena, into);
    else if (whole)
        IRL_PUSH(arena, into, {"properties", whole});
    else
        is_sure = irl_mlir_add_properties_by_code(mlir, op, arena, into);
    if (!is_sure)
        add_without_code(mlir, op, arena, into);
    IRL_SORT(into, compare_entries);
    return is_sure;
}

irl_mlir_entries irl_mlir_all_attributes(struct irl_mlir *mlir, const struct irl_mlir_op *op)
{
    irl_mlir_entries entries = {0};
    irl_mlir_add_properties(mlir, op, mlir->arena, &entries);
    irl_mlir_add_dictionary(mlir, op->attributes, mlir->arena, &entries);
    return entries;
}

const char *irl_mlir_op_symbol(struct irl_viewer *viewer, uint64_t op)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_op read;
    if (irl_mlir_read_op(mlir, op, &read))
        return NULL;
    irl_mlir_entries attributes = irl_mlir_all_attributes(mlir, &read);
    IRL_EACH(entry, &attributes)
        if (irl_equal(entry->name, "sym_name"))
            return irl_mlir_string(mlir, entry->attribute);
    return NULL;
}
