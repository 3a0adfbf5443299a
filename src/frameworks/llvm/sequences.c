// Containers whose elements lie side by side: strings, arrays, vectors and bits.
#include "buckets.h"

enum { BIT_LIMIT = 1 << 24, SHOWN_BITS = 64 };

static void set_elements(const struct irl_box *box, struct irl_type *type, uint64_t data,
                         uint64_t count)
{
    if (box->node->trouble)
        return;
    // A template's argument has lost the name uint8_t, which is what makes a byte a number.
    if (irl_ends_with(irl_type_canonical(type), "signed char"))
        type = irl_type_integer(box->stop->modules, 1, irl_type_strip(type)->is_signed);
    struct irl_value first = irl_value_at(irl_llvm_sized_at(box->viewer, type, data, 0), data);
    irl_node_set_array(box->viewer, box->node, &first, count);
    if (irl_equal(irl_type_canonical(type), "char") && !box->node->trouble)
        irl_node_set_string(box->viewer, box->node, data, count, 1);
}

static void open_string_ref(const struct irl_box *box)
{
    uint64_t data = irl_box_number(box, "Data", 0, 8), length = irl_box_number(box, "Length", 8, 8);
    if (!box->node->trouble)
        irl_node_set_string(box->viewer, box->node, data, length, 1);
}

static void open_array_ref(const struct irl_box *box)
{
    uint64_t data = irl_box_number(box, "Data", 0, 8), length = irl_box_number(box, "Length", 8, 8);
    set_elements(box, irl_box_argument(box, 0), data, length);
}

bool irl_box_vector(const struct irl_box *box, uint64_t size, uint64_t *data, uint64_t *count)
{
    size_t width = size && size < 4 ? 8 : 4;
    *data = irl_box_number(box, "BeginX", 0, 8);
    *count = irl_box_number(box, "Size", 8, width);
    uint64_t capacity = irl_box_number(box, "Capacity", 8 + width, width);
    // With no capacity, it points just past itself.
    if (*count > capacity || !irl_is_readable(box->stop, capacity ? *data : *data - 1))
        irl_box_reject(box, "not a constructed vector");
    return !box->node->trouble;
}

static void open_vector_of(const struct irl_box *box, struct irl_type *element)
{
    uint64_t data, count;
    if (irl_box_vector(box, irl_type_size(element), &data, &count))
        set_elements(box, element, data, count);
}

static void open_vector(const struct irl_box *box)
{
    open_vector_of(box, irl_box_argument(box, 0));
}

static void open_small_string(const struct irl_box *box)
{
    open_vector_of(box, irl_type_builtin(box->stop->modules, IRL_CHAR));
}

/** False if no vector is there. A SmallVector of pairs can be counted without their size. */
static bool count_vector(const struct irl_box *box, const struct irl_value *vector, uint64_t *ret)
{
    if (irl_llvm_is(irl_type_canonical(vector->type), "SmallVector")) {
        struct irl_box trial = {box->viewer, box->stop, &(struct irl_node){0}, *vector};
        uint64_t data;
        return irl_box_vector(&trial, irl_type_size(irl_box_argument(&trial, 0)), &data, ret);
    }
    const struct irl_node *node = irl_open(box->viewer, vector);
    *ret = node->count;
    return node->viewed && !node->trouble;
}

/**
 * A SetVector or a MapVector has a vector after its hash table. Without debug info, it is after the
 * one form of the table that leaves a vector with as many elements there.
 * @param other_table The class that the table has in other commits, or NULL.
 */
static struct irl_value vector_after(const struct irl_box *box, const char *member,
                                     struct irl_type *table, struct irl_type *other_table,
                                     struct irl_type *type)
{
    if (irl_type_field(box->value.type, member) || irl_llvm_is_described(box->value.type) ||
        (!other_table && irl_llvm_is_described(table)))
        return irl_box_part(box, member, type, irl_type_size(table));
    irl_readings readings = {0};
    struct irl_type *tables[] = {table, other_table};
    for (size_t i = 0; i < IRL_COUNT(tables) && tables[i]; i++) {
        struct irl_box inner = irl_box_inner(box, irl_value_part(&box->value, tables[i], 0));
        irl_box_add_dense_readings(&inner, &readings);
    }
    struct irl_value found = {0};
    uint64_t found_count = 0;
    bool agree = true;
    IRL_EACH(reading, &readings) {
        struct irl_value vector = irl_value_part(&box->value, type, reading->object_size);
        uint64_t count;
        // A small SetVector leaves its table empty.
        if (!count_vector(box, &vector, &count) || (reading->entries && reading->entries != count))
            continue;
        if (found.type && found.place.address != vector.place.address)
            agree &= !count && !found_count;
        found = vector;
        found_count = count;
    }
    if (found.type && agree)
        return found;
    irl_box_unknown(box, (struct irl_fact){.member = member});
    return irl_value_trouble(box->stop, box->node->trouble);
}

/** The instance of llvm::@p template that has the arguments of the box's class. */
static struct irl_type *with_same_arguments(const struct irl_box *box, const char *template)
{
    const char *arguments = strchr(irl_type_canonical(box->value.type), '<');
    return irl_llvm_stand_in(box->viewer,
                             IRL_JOIN(box->viewer->arena, "llvm::", template, arguments), 0);
}

static void open_set_vector(const struct irl_box *box)
{
    struct irl_value vector;
    if (irl_box_is(box, "SmallSetVector")) {
        const char *set = IRL_JOIN(box->viewer->arena, "llvm::DenseSet<",
                                   irl_llvm_argument_text(box->viewer, box->value.type, 0), ">");
        vector = vector_after(box, "vector_", irl_llvm_stand_in(box->viewer, set, 0),
                              with_same_arguments(box, "SmallDenseSet"),
                              with_same_arguments(box, "SmallVector"));
    } else {
        vector =
            vector_after(box, "vector_", irl_box_argument(box, 2), NULL, irl_box_argument(box, 1));
    }
    irl_box_forward(box, &vector);
}

/** It moves from a vector to a std::set when it outgrows the vector. */
static void open_small_set(const struct irl_box *box)
{
    struct irl_value set;
    if (irl_type_strip(irl_box_argument(box, 0))->kind == IRL_TYPE_POINTER) {
        struct irl_field base;
        box->node->viewed = irl_type_base(box->value.type, "llvm::SmallPtrSet<*", &base);
        set = irl_value_field(box->stop, &box->value, &base);
    } else {
        box->node->viewed = irl_value_member(box->stop, &box->value, "Set", &set);
        if (box->node->viewed && !irl_open(box->viewer, &set)->count)
            irl_value_member(box->stop, &box->value, "Vector", &set);
    }
    if (box->node->viewed)
        irl_box_forward(box, &set);
}

struct pairs {
    struct irl_llvm_pair pair;
    uint64_t data;
};

static struct irl_entry pair_element(struct irl_viewer *viewer, struct irl_node *node,
                                     uint64_t index)
{
    (void)viewer;
    const struct pairs *pairs = node->data;
    return irl_llvm_pair_at(&pairs->pair, pairs->data + index * pairs->pair.size);
}

static void open_map_vector(const struct irl_box *box)
{
    static const struct irl_node_ops ops = {.element = pair_element};
    if (irl_box_is(box, "SmallMapVector") && !irl_type_field(box->value.type, "Vector")) {
        box->node->viewed = false;
        return;
    }
    struct irl_value vector =
        vector_after(box, "Vector", irl_box_argument(box, 2), NULL, irl_box_argument(box, 3));
    if (box->node->trouble)
        return;
    struct pairs pairs = {irl_llvm_pair(irl_llvm_argument(box->viewer, vector.type, 0),
                                        irl_box_argument(box, 0), irl_box_argument(box, 1))};
    struct irl_node *node = box->node;
    if (irl_llvm_is(irl_type_canonical(vector.type), "SmallVector")) {
        struct irl_box inner = irl_box_inner(box, vector);
        irl_box_vector(&inner, pairs.pair.size, &pairs.data, &node->count);
    } else { // a std::vector
        struct irl_node *inner = irl_open(box->viewer, &vector);
        node->trouble = inner->trouble;
        node->count = irl_node_has_elements(inner) ? inner->count : 0;
        pairs.data = node->count ? irl_node_element(box->viewer, inner, 0).value.place.address : 0;
    }
    if (node->count && !pairs.pair.size)
        irl_box_reject(box, "no debug info gives the size of its entries");
    if (node->count && !irl_is_readable(box->stop, pairs.data + node->count * pairs.pair.size - 1))
        irl_box_reject(box, "%" PRIu64 " entries reach past readable memory", node->count);
    node->ops = &ops;
    node->data = irl_arena_copy(box->viewer->arena, &pairs, sizeof pairs);
    node->keyed = true;
}

static bool bit_at(const struct irl_node *node, uint64_t index)
{
    return ((const uint8_t *)node->data)[index / 8] >> index % 8 & 1;
}

static struct irl_entry bit_element(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    return (struct irl_entry){.value = irl_value_bool(viewer->stop, bit_at(node, index))};
}

static void print_bits(struct irl_printer *printer, struct irl_node *node)
{
    IRL_AUTO_BUF set = {0};
    uint64_t shown = 0;
    for (uint64_t i = 0; i < node->count && shown <= SHOWN_BITS; i++)
        if (bit_at(node, i) && shown++ < SHOWN_BITS)
            irl_buf_printf(&set, "%s%" PRIu64, set.length ? ", " : "", i);
    if (irl_printer_style(printer)->own_row)
        irl_printf(printer, "size=%" PRIu64 " ", node->count);
    irl_printf(printer, "{%s%s}", irl_buf_text(&set), shown > SHOWN_BITS ? ", …" : "");
}

static const struct irl_node_ops bit_ops = {.print = print_bits, .element = bit_element};

static void open_bit_vector(const struct irl_box *box)
{
    struct irl_box words = irl_box_inner(box, irl_box_part(box, "Bits", box->value.type, 0));
    struct irl_node *node = box->node;
    uint64_t data, count;

    node->ops = &bit_ops;
    node->count = irl_box_number(box, "Size", 64, 4);
    if (irl_box_vector(&words, 8, &data, &count) && node->count <= IRL_MIN(count * 64, BIT_LIMIT))
        node->data = (void *)irl_read_bytes(box->stop, data, (node->count + 7) / 8);
    if (!node->data)
        irl_box_reject(box, "cannot read %" PRIu64 " bits", node->count);
}

/** An odd word holds the size in its top 6 bits, and the bits themselves; an even one points. */
static void open_small_bit_vector(const struct irl_box *box)
{
    uint64_t word = irl_box_number(box, "X", 0, 8), bits = word >> 1;
    if (word & 1) {
        box->node->ops = &bit_ops;
        box->node->count = word >> 58;
        box->node->data = irl_arena_copy(box->viewer->arena, &bits, sizeof bits);
    } else {
        struct irl_value large =
            irl_value_at(irl_llvm_stand_in(box->viewer, "llvm::BitVector", 0), word);
        irl_box_forward(box, &large);
    }
}

const struct irl_llvm_view irl_llvm_sequences[] = {
    {"ArrayRef", open_array_ref},
    {"BitVector", open_bit_vector},
    {"MapVector", open_map_vector},
    {"MutableArrayRef", open_array_ref},
    {"OwningArrayRef", open_array_ref},
    {"SetVector", open_set_vector},
    {"SmallBitVector", open_small_bit_vector},
    {"SmallMapVector", open_map_vector},
    {"SmallSet", open_small_set},
    {"SmallSetVector", open_set_vector},
    {"SmallString", open_small_string},
    {"SmallVector", open_vector},
    {"SmallVectorImpl", open_vector},
    {"SmallVectorTemplateBase", open_vector},
    {"SmallVectorTemplateCommon", open_vector},
    {"StringLiteral", open_string_ref},
    {"StringRef", open_string_ref},
    {"Twine", irl_box_open_twine},
    {NULL},
};
