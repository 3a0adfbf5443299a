// Smart pointers. Each reads as a C pointer to its object, under the object's real type.
#include "std.h"

// The row has the address too. Inside other text the object stands for its owner.
static void print_with_target(struct irl_printer *printer, struct irl_node *node)
{
    bool own_row = irl_printer_style(printer)->own_row;
    if (own_row)
        irl_printf(printer, "0x%" PRIx64 " ", node->identity);
    irl_print_value(printer, &node->real, (struct irl_style){.own_row = own_row});
}

static void show_pointer(struct irl_viewer *viewer, struct irl_node *node,
                         const struct irl_value *pointer, bool with_target)
{
    irl_node_forward(viewer, node, pointer);
    if (irl_node_is_ir(node) || node->trouble || irl_value_kind(pointer) != IRL_TYPE_POINTER)
        return;
    node->via_pointer = irl_node_pointee(node) != NULL;
    if (!with_target || node->rule || node->string || !node->real.type ||
        irl_value_kind(&node->real) == IRL_TYPE_VOID)
        return;
    struct irl_node_ops *ops = irl_arena_copy(viewer->arena, node->ops, sizeof *ops);
    ops->print = print_with_target;
    node->ops = ops;
}

static struct irl_value pointer_to(struct irl_viewer *viewer, const struct irl_value *target)
{
    return irl_value_from_bits(viewer->stop, irl_type_pointer_to(target->type),
                               target->place.address);
}

void irl_std_point_at(struct irl_viewer *viewer, struct irl_node *node,
                      const struct irl_value *target)
{
    struct irl_value pointer = pointer_to(viewer, target);
    show_pointer(viewer, node, &pointer, true);
    if (node->string && !irl_node_is_ir(node)) { // one character, and no C string
        static const struct irl_node_ops ops = {.print = print_with_target};
        node->ops = &ops;
        node->string = NULL;
    }
}

static bool is_void(struct irl_type *type)
{
    return irl_type_strip(type)->kind == IRL_TYPE_VOID;
}

static bool owns_array(const struct irl_std_object *object)
{
    const char *arguments = object->class->arguments, *end = irl_argument_end(arguments);
    return end > arguments && end[-1] == ']';
}

// Shows `pointer`, or a pointer to `real` if that is known.
static void show_owned(struct irl_viewer *viewer, struct irl_node *node,
                       const struct irl_std_object *object, struct irl_value pointer,
                       const struct irl_value *real)
{
    bool is_array = owns_array(object);
    if (real->type)
        pointer = pointer_to(viewer, real);
    show_pointer(viewer, node, &pointer, !is_array && !strstr(object->class->name, "weak"));
    node->subscripts_as_pointer = is_array;
    if (real->type && !node->type_name)
        node->type_name = irl_type_name(pointer.type);
}

static struct irl_value target_of(struct irl_viewer *viewer, const struct irl_std_object *object)
{
    const struct irl_node *node = irl_open(viewer, &object->value);
    struct irl_value pointer;
    if (node->number.type && !irl_node_is_ir(node))
        pointer = node->number;
    else
        pointer = irl_pointer_to_object(viewer, node);
    if (node->trouble || irl_value_kind(&pointer) != IRL_TYPE_POINTER)
        return node->trouble ? irl_value_trouble(viewer->stop, node->trouble) : pointer;
    return irl_value_target(viewer->stop, &pointer);
}

// ---- unique_ptr ----

// The pointer is at index 0, and the deleter at 1.
static bool unique_part(struct irl_viewer *viewer, const struct irl_std_object *object,
                        size_t index, struct irl_value *ret)
{
    *ret = irl_std_member(object, 0, NULL);
    if (!ret->type) {
        struct irl_type *element = irl_std_element(viewer, object->class);
        ret->type = element ? irl_type_pointer_to(element) : NULL;
        return element && !index;
    }
    if (!object->class->libcxx)
        return irl_std_tuple_element(viewer, ret, index, ret);
    if (object->class->members[1].present) {
        *ret = irl_std_member(object, index, NULL);
        return true;
    }
    // Up to release 19 they are the bases of a __compressed_pair.
    IRL_EACH(base, &irl_type_layout(ret->type)->bases)
        if (base->owner == irl_type_real(ret->type) && index-- == 0) {
            *ret = irl_value_part(ret, irl_std_argument(viewer, base->type, 0), base->offset);
            return ret->type != NULL;
        }
    return false;
}

static const char *open_unique(struct irl_viewer *viewer, struct irl_node *node,
                               const struct irl_std_object *object)
{
    struct irl_value pointer, deleter, real = {0};
    if (!unique_part(viewer, object, 0, &pointer))
        return irl_std_undescribed(viewer, object);
    if (irl_value_kind(&pointer) == IRL_TYPE_POINTER) {
        struct irl_value target = irl_value_target(viewer->stop, &pointer);
        if (!target.place.trouble && irl_value_in_memory(&target) && !owns_array(object) &&
            !irl_is_readable(viewer->stop, target.place.address))
            return irl_unreadable(viewer->stop, target.place.address);
        if (!target.place.trouble && is_void(target.type) &&
            unique_part(viewer, object, 1, &deleter))
            real = irl_value_at(irl_std_deleted_type(viewer, &deleter), target.place.address);
    }
    show_owned(viewer, node, object, pointer, &real);
    return NULL;
}

static bool unique_method(struct irl_viewer *viewer, const struct irl_std_object *object,
                          const char *name, struct irl_value *ret)
{
    return (irl_equal(name, "get") || irl_equal(name, "get_deleter")) &&
           unique_part(viewer, object, !irl_equal(name, "get"), ret);
}

// ---- shared_ptr and weak_ptr ----

enum { POINTER, CONTROL };

// What one class of control block owns. Its offsets are candidates, which the smart pointer must
// confirm by pointing to the same object.
struct control {
    struct irl_type *owned, *deleter; // either may be NULL
    bool in_place;                    // the block holds the object, and not a pointer to it
    struct {
        uint64_t owned, deleter;
    } orders[2]; // the pointer first, as in libc++ up to 22; the deleter first
};

static void place_deleter(struct control *control, uint64_t start)
{
    uint64_t size = irl_type_size(control->deleter),
             alignment = irl_type_alignment(control->deleter);
    bool is_empty = irl_type_strip(control->deleter)->kind == IRL_TYPE_STRUCT &&
                    !irl_type_layout(control->deleter)->fields.count && size == 1;
    control->orders[0].deleter = irl_std_align(start + IRL_STD_WORD, alignment);
    control->orders[1].deleter = irl_std_align(start, alignment);
    if (!is_empty)
        control->orders[1].owned = irl_std_align(control->orders[1].deleter + size, IRL_STD_WORD);
}

static void read_control(struct irl_viewer *viewer, uint64_t vtable, bool libcxx,
                         struct control *control)
{
    struct irl_std_origin origin;
    struct irl_type *first = NULL;
    if (irl_std_origin_of_vtable(viewer, vtable, &origin))
        first = irl_std_origin_argument(viewer, &origin, 0);
    if (!first)
        return;
    uint64_t start = libcxx ? 24 : 16; // after the vtable pointer and the two counts
    control->in_place = irl_among(origin.name, "_Sp_counted_ptr_inplace __shared_ptr_emplace "
                                               "__shared_ptr_emplace_for_overwrite");
    if (control->in_place) {
        control->owned = first;
        start = irl_std_align(start, irl_type_alignment(first));
    } else if (irl_type_strip(first)->kind == IRL_TYPE_POINTER) {
        control->owned = irl_type_strip(first)->target;
        if (!irl_equal(origin.name, "_Sp_counted_ptr"))
            control->deleter = irl_std_origin_argument(viewer, &origin, 1);
    }
    control->orders[0].owned = control->orders[1].owned = start;
    if (control->deleter)
        place_deleter(control, start);
}

static const struct control *control_of(struct irl_viewer *viewer, uint64_t vtable, bool libcxx)
{
    struct irl_views *views = viewer->views;
    struct control *control =
        irl_table_get(&irl_std_state(views)->classes, ~vtable); // no type's address
    if (!control) {
        control = IRL_NEW(&views->arena, struct control);
        read_control(viewer, vtable, libcxx, control);
        if (!irl_interrupted())
            irl_table_put(&irl_std_state(views)->classes, ~vtable, control);
    }
    return control;
}

// Whether the `declared` object at `address` is `owned`, or one of its bases.
static bool is_part_of(struct irl_viewer *viewer, struct irl_type *declared, uint64_t address,
                       const struct irl_value *owned)
{
    if (is_void(declared))
        return owned->place.address == address;
    IRL_EACH(base, &irl_type_layout(owned->type)->bases)
        if (irl_equal(irl_type_canonical(base->type), irl_type_canonical(declared)) &&
            irl_value_field(viewer->stop, owned, base).place.address == address)
            return true;
    return false;
}

// The object that the control block owns, if the pointer is to it or to one of its bases. An
// aliasing pointer may be to anything else. `type` is NULL if that tells nothing new.
static struct irl_value owned_object(struct irl_viewer *viewer, const struct irl_std_object *object,
                                     struct irl_type *declared)
{
    uint64_t block = object->words[CONTROL], address = object->words[POINTER];
    if (!is_void(declared) && (irl_type_strip(declared)->kind != IRL_TYPE_STRUCT ||
                               irl_type_layout(declared)->polymorphic))
        return (struct irl_value){0};
    const struct control *control =
        control_of(viewer, irl_std_word(viewer, block), object->class->libcxx);
    for (size_t i = 0; i < IRL_COUNT(control->orders) && control->owned; i++) {
        uint64_t place = block + control->orders[i].owned;
        struct irl_value owned =
            irl_value_at(control->owned, control->in_place ? place : irl_std_word(viewer, place));
        if (is_void(owned.type)) {
            struct irl_value deleter =
                irl_value_at(control->deleter, block + control->orders[i].deleter);
            owned.type = deleter.type ? irl_std_deleted_type(viewer, &deleter) : NULL;
        }
        if (owned.type && is_part_of(viewer, declared, address, &owned))
            return owned;
    }
    return (struct irl_value){0};
}

// Each follows the vtable pointer. libc++ counts from zero.
static const struct irl_fact owner_counts[] = {
    {"std::_Sp_counted_base", "_M_use_count", .bits = 32, .derive = irl_std_from_abi,
     .candidates = {8, 8}},
    {"std::__shared_count", "__shared_owners_", .bits = 64, .derive = irl_std_from_abi,
     .candidates = {8, 8}},
};

static const struct irl_finding *place_of_count(struct irl_viewer *viewer,
                                                struct irl_std_class *class)
{
    if (!class->data) {
        struct irl_type *block =
            irl_std_inner_class(viewer, class, "_Sp_counted_base __shared_weak_count");
        struct irl_finding found =
            irl_std_settle(viewer, class, &owner_counts[class->libcxx], block);
        if (irl_finding_has_value(&found))
            class->data = irl_arena_copy(&viewer->views->arena, &found, sizeof found);
    }
    return class->data;
}

// Gives the trouble, or NULL.
static const char *count_owners(struct irl_viewer *viewer, const struct irl_std_object *object,
                                uint64_t *ret)
{
    struct irl_std_class *class = object->class;
    uint64_t block = object->words[CONTROL];
    *ret = 0;
    // A pointer that owns nothing is too rare to confirm a layout that was assumed.
    if (!block)
        return class->assumed && object->words[POINTER] ? irl_std_unconstructed(viewer, object)
                                                        : NULL;
    const struct irl_finding *place = place_of_count(viewer, class);
    if (!place)
        return irl_unknown_layout(viewer->stop, &owner_counts[class->libcxx]);
    uint64_t destructor = irl_std_word(viewer, irl_std_word(viewer, block));
    if (!irl_modules_is_code(viewer->stop->modules, destructor) ||
        !irl_finding_read(viewer->stop, place, block, ret))
        return irl_std_unconstructed(viewer, object);
    *ret += class->libcxx;
    return *ret > INT32_MAX ? irl_std_unconstructed(viewer, object) : NULL;
}

static struct irl_value shared_pointer(struct irl_viewer *viewer,
                                       const struct irl_std_object *object)
{
    struct irl_value pointer = irl_std_member(object, POINTER, NULL);
    if (!pointer.type) {
        struct irl_type *element = irl_std_element(viewer, object->class);
        pointer.type = irl_type_pointer_to(
            element ? element : irl_type_builtin(viewer->stop->modules, IRL_VOID));
    }
    return pointer;
}

static const char *open_shared(struct irl_viewer *viewer, struct irl_node *node,
                               const struct irl_std_object *object)
{
    uint64_t count;
    const char *trouble = count_owners(viewer, object, &count);
    if (trouble)
        return trouble;
    if (object->words[CONTROL] && !count)
        return strstr(object->class->name, "weak")
                   ? "<expired>"
                   : irl_invalid(viewer->stop, "its object has been destroyed");
    struct irl_value pointer = shared_pointer(viewer, object), real = {0};
    if (count && object->words[POINTER] && !owns_array(object))
        real = owned_object(viewer, object, irl_type_strip(pointer.type)->target);
    show_owned(viewer, node, object, pointer, &real);
    node->references = count ? count : node->references;
    return NULL;
}

static bool shared_method(struct irl_viewer *viewer, const struct irl_std_object *object,
                          const char *name, struct irl_value *ret)
{
    uint64_t count;
    const char *trouble = count_owners(viewer, object, &count);
    if (irl_equal(name, "use_count"))
        *ret = irl_value_int(viewer->stop, (int64_t)count);
    else if (irl_equal(name, "expired"))
        *ret = irl_value_bool(viewer->stop, !count);
    else if (irl_equal(name, "lock") && !count)
        *ret = irl_value_from_bits(viewer->stop, shared_pointer(viewer, object).type, 0);
    else if (irl_equal(name, "get") || irl_equal(name, "lock"))
        *ret = shared_pointer(viewer, object);
    else
        return false;
    if (trouble)
        *ret = irl_value_trouble(viewer->stop, trouble);
    return true;
}

const struct irl_std_template irl_std_owners[] = {
    {"unique_ptr",
     IRL_BOTH_LIBRARIES,
     IRL_STD_POINTER,
     open_unique,
     {"&_M_t._M_t _M_t __ptr_ @0", "?&__deleter_"},
     target_of,
     unique_method},
    {"shared_ptr __shared_ptr weak_ptr __weak_ptr",
     IRL_BOTH_LIBRARIES,
     IRL_STD_POINTER,
     open_shared,
     {"_M_ptr __ptr_ @0", "?_M_refcount._M_pi __cntrl_ @8"},
     target_of,
     shared_method},
    {NULL},
};
