// TVM's strings and sequences. Reflection does not describe them, so their layouts are here.
#include "tvm.h"

enum { SIZE_LIMIT = INT32_MAX };
enum { DATA, SIZE, CAPACITY }; // of all that start with a pointer to their elements

// ---- Strings and shapes: a pointer and a size ----

// The characters follow, or else the std::string that owns them does.
static bool string_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    uint64_t data = irl_tvm_word(viewer, start), end = start + 2 * WORD;
    bool is_first = start == object + irl_tvm_state(viewer)->header.size;
    if (!irl_tvm_is_text(viewer, start))
        return false;
    // A std::string starts in the same way, so only the place of its first member tells it apart.
    if (!is_first && irl_tvm_word(viewer, start - 2 * WORD) == data)
        return false;
    if (data == end || irl_tvm_word(viewer, end) == data)
        return true;
    // Another library's string has no known form, so only a plain text is believed.
    const char *text = is_first ? irl_read_string(viewer->stop, data, KEY_LIMIT) : NULL;
    return text && strlen(text) == IRL_MIN(irl_tvm_word(viewer, start + WORD), KEY_LIMIT);
}

static void open_string(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_tvm_layout layout = {
        string_fits, {IRL_TVM_MEMBER("StringObj", "data"), IRL_TVM_MEMBER("StringObj", "size")}};
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    if (irl_tvm_place(viewer, node, &layout, at))
        irl_node_set_string(viewer, node, irl_tvm_word(viewer, at[DATA]),
                            irl_tvm_word(viewer, at[SIZE]), 1);
}

// The extents follow, or else the std::vector that owns them does.
static bool shape_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    struct {
        uint64_t data, size, owned_begin, owned_end;
    } shape = {0};
    irl_read_some(viewer->stop, start, &shape, sizeof shape);
    if (!shape.data && start != object + irl_tvm_state(viewer)->header.size)
        return false; // the vector of an empty one is all zeros too
    return shape.size <= SIZE_LIMIT &&
           (shape.data == start + 2 * WORD ||
            (shape.owned_begin == shape.data && shape.owned_end == shape.data + shape.size * WORD));
}

static void open_shape(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_tvm_layout layout = {
        shape_fits, {IRL_TVM_MEMBER("ShapeObj", "data"), IRL_TVM_MEMBER("ShapeObj", "size")}};
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    if (!irl_tvm_place(viewer, node, &layout, at))
        return;
    struct irl_value first = irl_value_at(irl_type_builtin(viewer->stop->modules, IRL_I64),
                                          irl_tvm_word(viewer, at[DATA]));
    irl_node_set_array(viewer, node, &first, irl_tvm_word(viewer, at[SIZE]));
}

// ---- Arrays ----

static void set_elements(struct irl_viewer *viewer, struct irl_node *node, uint64_t elements,
                         uint64_t size, uint64_t capacity)
{
    struct irl_value first = irl_value_at(irl_tvm_element_type(irl_tvm_state(viewer)), elements);
    if (size > capacity)
        node->trouble =
            irl_invalid(viewer->stop, "the size %" PRId64 " is above the capacity", (int64_t)size);
    else
        irl_node_set_array(viewer, node, &first, size);
}

// An array's elements follow its members. A list has them elsewhere, and a function to free them.
// TVM 0.21 has no such member.
static bool ffi_array_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    struct {
        uint64_t data, size, capacity, free_data;
    } array = {0};
    irl_read_some(viewer->stop, start, &array, sizeof array);
    bool is_first = start == object + irl_tvm_state(viewer)->header.size;
    bool is_owned = irl_modules_is_code(viewer->stop->modules, array.free_data) &&
                    irl_is_readable(viewer->stop, array.data);
    bool follows =
        array.data == start + 3 * WORD || (array.data == start + sizeof array && !array.free_data);
    bool has_no_room = is_first && !array.data && !array.capacity;
    return (is_owned || follows || has_no_room) && array.size <= array.capacity &&
           array.capacity <= SIZE_LIMIT;
}

static void open_ffi_array(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_tvm_layout layout = {
        ffi_array_fits,
        {IRL_TVM_MEMBER("ArrayObj", "data data_"), IRL_TVM_MEMBER("ArrayObj", "size size_"),
         IRL_TVM_MEMBER("ArrayObj", "capacity capacity_")}};
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    if (irl_tvm_place(viewer, node, &layout, at))
        set_elements(viewer, node, irl_tvm_word(viewer, at[DATA]), irl_tvm_word(viewer, at[SIZE]),
                     irl_tvm_word(viewer, at[CAPACITY]));
}

static bool holds_handle(struct irl_viewer *viewer, uint64_t address)
{
    return irl_tvm_is_live(viewer, irl_tvm_word(viewer, address), NULL);
}

// A size, a capacity and the handles, of which the first or the last is no null.
static bool has_handles(struct irl_viewer *viewer, uint64_t start)
{
    uint64_t size = irl_tvm_word(viewer, start), capacity = irl_tvm_word(viewer, start + WORD);
    uint64_t first = start + 2 * WORD;
    return size && size <= capacity && capacity <= SIZE_LIMIT &&
           (holds_handle(viewer, first) || holds_handle(viewer, first + (size - 1) * WORD));
}

static bool classic_array_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    uint64_t size = irl_tvm_word(viewer, start), capacity = irl_tvm_word(viewer, start + WORD);
    uint64_t first = start + 2 * WORD;
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    bool is_usual = start == object + tvm->header.size;
    if (size > capacity || capacity > SIZE_LIMIT)
        return false;
    if (is_usual && size && holds_handle(viewer, first))
        tvm->array_is_usual = true;
    if (tvm->array_is_usual)
        return is_usual;
    // A handle past the end may be a stale one, or may show that this is not the size.
    if (size && holds_handle(viewer, first + size * WORD))
        return false;
    if (!is_usual)
        return size && holds_handle(viewer, first);
    // Nulls prove little, so the array must not look like one with a member more.
    return !has_handles(viewer, start + WORD);
}

static void open_classic_array(struct irl_viewer *viewer, struct irl_node *node)
{
    enum { CLASSIC_SIZE, CLASSIC_CAPACITY, ELEMENTS };
    static const struct irl_tvm_layout layout = {classic_array_fits,
                                                 {IRL_TVM_MEMBER("ArrayNode", "size_"),
                                                  IRL_TVM_MEMBER("ArrayNode", "capacity_"),
                                                  IRL_TVM_MEMBER("ArrayNode", NULL)}};
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    if (irl_tvm_place(viewer, node, &layout, at))
        set_elements(viewer, node, at[ELEMENTS], irl_tvm_word(viewer, at[CLASSIC_SIZE]),
                     irl_tvm_word(viewer, at[CLASSIC_CAPACITY]));
}

static void open_array(struct irl_viewer *viewer, struct irl_node *node)
{
    if (irl_tvm_state(viewer)->classic)
        open_classic_array(viewer, node);
    else
        open_ffi_array(viewer, node);
}

// A tag and a size share a word, and the handles follow.
static bool adt_fits(struct irl_viewer *viewer, uint64_t object, uint64_t start)
{
    uint64_t size = irl_tvm_word(viewer, start) >> 32;
    if (size)
        return holds_handle(viewer, start + WORD) && holds_handle(viewer, start + size * WORD);
    uint64_t later_size = irl_tvm_word(viewer, start + WORD) >> 32;
    bool starts_later = later_size && holds_handle(viewer, start + 2 * WORD) &&
                        holds_handle(viewer, start + WORD + later_size * WORD);
    return start == object + irl_tvm_state(viewer)->header.size && !starts_later;
}

static void open_adt(struct irl_viewer *viewer, struct irl_node *node)
{
    enum { TAG, FIELDS };
    static const struct irl_tvm_layout layout = {
        adt_fits, {IRL_TVM_MEMBER("ADTObj", "tag"), IRL_TVM_MEMBER("ADTObj", NULL)}};
    uint64_t at[IRL_TVM_MEMBER_LIMIT];
    if (irl_tvm_place(viewer, node, &layout, at))
        set_elements(viewer, node, at[FIELDS], irl_tvm_word(viewer, at[TAG]) >> 32, SIZE_LIMIT);
}

irl_tvm_container_fn *irl_tvm_container(const char *key)
{
    static const struct {
        const char *kind;
        irl_tvm_container_fn *open;
    } containers[] = {{"String", open_string},
                      {"Bytes", open_string},
                      {"Array", open_array},
                      {"List", open_array},
                      {"Map", irl_tvm_open_map},
                      {"Dict", irl_tvm_open_map},
                      {"Shape", open_shape},
                      {"ShapeTuple", open_shape},
                      {"ADT", open_adt},
                      {"Tensor", irl_tvm_open_tensor_object},
                      {"NDArray", irl_tvm_open_tensor_object},
                      {"Function", irl_tvm_open_function},
                      {"PackedFunc", irl_tvm_open_function},
                      {"Error", irl_tvm_open_error},
                      {"BigInt", irl_tvm_open_big_int}};
    if (irl_starts_with(key, "ffi.") || irl_starts_with(key, "runtime.") ||
        irl_starts_with(key, "object."))
        key = strchr(key, '.') + 1;
    else if (!irl_equal(key, "Array") && !irl_equal(key, "Map")) // classic "Tensor" is te's
        return NULL;
    for (size_t i = 0; i < IRL_COUNT(containers); i++)
        if (irl_equal(key, containers[i].kind))
            return containers[i].open;
    return NULL;
}
