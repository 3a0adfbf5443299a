// Pointers with bits packed into them, and other classes that are one pointer.
#include "llvm.h"

#include <dwarf.h>

enum { MOST_BITS = 3, ALTERNATIVE_LIMIT = 64, NESTING_LIMIT = 8 };

static int spare_bits(struct irl_viewer *viewer, struct irl_type *type, int depth);

/** NumLowBitsAvailable of a class of traits, be it a static member or an enumerator. */
static bool bits_in_die(Dwarf_Die *traits, uint64_t *ret)
{
    IRL_DIE_EACH(child, traits)
        if (dwarf_tag(&child) == DW_TAG_enumeration_type
                ? bits_in_die(&child, ret)
                : irl_equal(dwarf_diename(&child), "NumLowBitsAvailable") &&
                      irl_die_constant(&child, ret))
            return true;
    return false;
}

static bool bits_in_traits(struct irl_type *traits, int *ret)
{
    uint64_t bits = 0;
    traits = traits ? irl_type_real(traits) : NULL;
    bool found = traits && traits->module && bits_in_die(&traits->die, &bits) && bits < 64;
    *ret = (int)bits;
    return found;
}

static int number_in(struct irl_viewer *viewer, struct irl_type *type, size_t index)
{
    return (int)(strtoul(irl_llvm_argument_text(viewer, type, index), NULL, 10) % 64);
}

/** The bits that all of a union's alternatives leave, and how many of those say which it is. */
static int union_bits(struct irl_viewer *viewer, struct irl_type *type, int depth, int *tag_bits)
{
    int least = 63, count = 0;
    for (; count < ALTERNATIVE_LIMIT && *irl_llvm_argument_text(viewer, type, count); count++) {
        int bits = spare_bits(viewer, irl_llvm_argument(viewer, type, count), depth + 1);
        least = IRL_MIN(least, bits);
    }
    for (*tag_bits = 0; 1 << *tag_bits < count;)
        ++*tag_bits;
    return least;
}

/** What PointerLikeTypeTraits says of @p type. */
static int spare_bits(struct irl_viewer *viewer, struct irl_type *type, int depth)
{
    struct irl_field base;
    int bits;
    type = irl_type_strip(type);
    const char *name = irl_type_canonical(type);
    if (type->kind == IRL_TYPE_POINTER) {
        struct irl_type *target = irl_type_real(type->target);
        if (target->kind != IRL_TYPE_STRUCT)
            return target->size ? __builtin_ctzll(target->size) : 2;
        bool has_vtable = irl_type_layout(target)->polymorphic;
        bits = __builtin_ctzll(irl_llvm_align(1, target));
        return has_vtable ? IRL_MAX(bits, MOST_BITS) : bits;
    }
    if (depth < NESTING_LIMIT && irl_llvm_is(name, "PointerIntPair"))
        return spare_bits(viewer, irl_llvm_argument(viewer, type, 0), depth + 1) -
               number_in(viewer, type, 1);
    if (depth < NESTING_LIMIT && irl_type_base(type, "llvm::PointerUnion<*>", &base)) {
        int least = union_bits(viewer, base.type, depth, &bits);
        return IRL_MAX(least - bits, 0);
    }
    bits = irl_class_traits(viewer->views, name).spare_bits;
    if (bits)
        return bits;
    const char *traits = irl_arena_format(viewer->arena, "llvm::PointerLikeTypeTraits<%s>", name);
    if (bits_in_traits(irl_modules_find_type(viewer->stop->modules, traits, NULL), &bits))
        return bits;
    return MOST_BITS;
}

struct packed {
    uint64_t pointer, number;
};

/** The number is in the highest of the spare bits. */
static struct packed unpack(const struct irl_box *box, int spare, int number_bits)
{
    uint64_t word = irl_box_bytes(box, 0, sizeof word);
    // The bits below the number are for a class that holds this one, and it has taken them out.
    if (spare < number_bits || word & ((UINT64_C(1) << (spare - number_bits)) - 1)) {
        irl_box_unknown(box, (struct irl_fact){.topic = "the spare bits"});
        return (struct packed){0};
    }
    return (struct packed){word >> spare << spare,
                           word >> (spare - number_bits) & ((UINT64_C(1) << number_bits) - 1)};
}

static void pair_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct irl_value *parts = node->data;
    IRL_PUSH(viewer->arena, into, {.name = "pointer", .value = parts[0]});
    IRL_PUSH(viewer->arena, into, {.name = "value", .value = parts[1]});
}

static void open_pair(const struct irl_box *box)
{
    static const struct irl_node_ops ops = {.fields = pair_fields};
    struct irl_type *pointer = irl_box_argument(box, 0), *number = irl_box_argument(box, 2);
    int spare;
    if (!bits_in_traits(irl_type_argument(box->value.type, 3), &spare))
        spare = spare_bits(box->viewer, pointer, 0);
    struct packed packed = unpack(box, spare, number_in(box->viewer, box->value.type, 1));
    if (!irl_type_size(number))
        number = irl_type_builtin(box->stop->modules, IRL_U32);
    struct irl_value parts[] = {irl_value_from_bits(box->stop, pointer, packed.pointer),
                                irl_value_from_bits(box->stop, number, packed.number)};
    box->node->ops = &ops;
    box->node->data = irl_arena_copy(box->viewer->arena, parts, sizeof parts);
}

/**
 * Where its first alternatives leave too few bits for one tag, a union's tags vary in width. The
 * alternatives with as many spare bits are a tier, whose highest tag leads on to the next tier.
 */
static struct packed unpack_by_tiers(const struct irl_box *box)
{
    uint64_t word = irl_box_bytes(box, 0, sizeof word), place_in_tier = 0;
    int lower_bits = 0, bits = 0;
    for (size_t i = 0; *irl_llvm_argument_text(box->viewer, box->value.type, i); i++) {
        int own = spare_bits(box->viewer, irl_box_argument(box, i), 1);
        if (own < bits)
            break;
        if (own > bits) {
            lower_bits = bits;
            bits = own;
            place_in_tier = 0;
        }
        uint64_t tag = ((UINT64_C(1) << lower_bits) - 1) | place_in_tier++ << lower_bits;
        if ((word & ((UINT64_C(1) << bits) - 1)) == tag)
            return (struct packed){word - tag, i};
    }
    irl_box_unknown(box, (struct irl_fact){.topic = "the tags"});
    return (struct packed){0};
}

static void open_union(const struct irl_box *box)
{
    const struct irl_field *pair = irl_type_field(box->value.type, "Val");
    int tag_bits, spare = union_bits(box->viewer, box->value.type, 0, &tag_bits), stated;
    if (pair && bits_in_traits(irl_type_argument(pair->type, 3), &stated))
        spare = stated;
    struct packed packed = spare < tag_bits ? unpack_by_tiers(box) : unpack(box, spare, tag_bits);
    struct irl_type *type = irl_box_argument(box, packed.number);
    if (irl_type_strip(type)->kind == IRL_TYPE_VOID)
        irl_box_reject(box, "it has no alternative %" PRIu64, packed.number);
    struct irl_value chosen = irl_value_from_bits(box->stop, type, packed.pointer);
    irl_box_forward(box, &chosen);
    if (!box->node->type_name && !box->node->trouble)
        box->node->type_name = irl_type_name(type);
}

/** Nothing, one element, or a pointer to a SmallVector. */
static void open_tiny_vector(const struct irl_box *box)
{
    struct irl_type *element = irl_box_argument(box, 0);
    int spare = spare_bits(box->viewer, element, 0);
    struct packed packed = unpack(box, IRL_MIN(spare, MOST_BITS), 1);
    struct irl_value first = irl_value_from_bits(box->stop, element, packed.pointer);
    uint64_t data, count = packed.pointer != 0;
    struct irl_box vector = irl_box_inner(
        box, irl_value_at(irl_type_builtin(box->stop->modules, IRL_VOID), packed.pointer));
    if (packed.number && count && irl_box_vector(&vector, 8, &data, &count))
        first = irl_value_at(element, data);
    if (!box->node->trouble)
        irl_node_set_array(box->viewer, box->node, &first, count);
}

static void forward_to_pointer(const struct irl_box *box, const char *member,
                               struct irl_type *target, uint64_t offset)
{
    struct irl_value pointer = irl_box_part(box, member, irl_type_pointer_to(target), offset);
    irl_box_forward(box, &pointer);
}

static void open_counted(const struct irl_box *box)
{
    forward_to_pointer(box, "Obj", irl_box_argument(box, 0), 0);
}

static void open_use(const struct irl_box *box)
{
    forward_to_pointer(box, "Val", irl_ll_class(box->viewer, "Value"), 0);
}

static void open_value_handle(const struct irl_box *box)
{
    bool has_vtable = irl_box_is(box, "CallbackVH") || irl_box_is(box, "ValueMapCallbackVH");
    forward_to_pointer(box, "Val", irl_ll_class(box->viewer, "Value"), has_vtable ? 24 : 16);
}

/** The callback is an instance of a template, whose argument is the type of what is called. */
static void open_function_ref(const struct irl_box *box)
{
    struct irl_modules *modules = box->stop->modules;
    uint64_t callback = irl_box_number(box, "callback", 0, 8);
    uint64_t callable = irl_box_number(box, "callable", 8, 8);
    struct irl_module *module = irl_modules_at(modules, callback);
    Dwarf_Die function;
    if (!callback && !box->node->trouble)
        box->node->trouble = irl_null;
    else if (!irl_modules_is_code(modules, callback))
        irl_box_reject(box, "its callback is not code");
    if (box->node->trouble)
        return;
    struct irl_type *type = irl_type_builtin(modules, IRL_VOID);
    if (irl_module_function_at(module, callback, &function))
        IRL_DIE_EACH(child, &function)
            if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
                type = irl_type_of_die(module, &child);
    struct irl_value shown;
    if (irl_type_strip(type)->kind == IRL_TYPE_STRUCT)
        shown = irl_value_at(type, callable);
    else if (type->kind == IRL_TYPE_VOID)
        shown = irl_value_from_bits(box->stop, irl_type_pointer_to(type), callback);
    else
        shown = irl_value_from_bits(box->stop, irl_type_pointer_to(type), callable);
    irl_box_forward(box, &shown);
}

/** All of it is behind a pointer to a class that no header shows. */
static void open_context(const struct irl_box *box)
{
    if (!irl_is_readable(box->stop, irl_box_number(box, "pImpl", 0, 8)))
        irl_box_reject(box, "not a constructed context");
    if (!box->node->trouble)
        box->node->words = "LLVMContext";
    box->node->identity = box->value.place.address;
}

const struct irl_llvm_view irl_llvm_pointers[] = {
    {"CallbackVH", open_value_handle},
    {"IntrusiveRefCntPtr", open_counted},
    {"LLVMContext", open_context},
    {"PointerIntPair", open_pair},
    {"PointerUnion", open_union},
    {"TinyPtrVector", open_tiny_vector},
    {"Use", open_use},
    {"ValueHandleBase", open_value_handle},
    {"ValueMapCallbackVH", open_value_handle},
    {"WeakTrackingVH", open_value_handle},
    {"WeakVH", open_value_handle},
    {"function_ref", open_function_ref},
    {NULL},
};
