// Containers in which an element's place follows from its index: arrays, bits and deques.
#include "std.h"

enum { BIT_TEXT_LIMIT = 4096 };

static const char *set_array(struct irl_viewer *viewer, struct irl_node *node,
                             const struct irl_std_object *object, uint64_t address, uint64_t count)
{
    struct irl_value first = irl_value_at(irl_std_element(viewer, object->class), address);
    if (!first.type)
        return irl_std_undescribed(viewer, object);
    irl_node_set_array(viewer, node, &first, count);
    return NULL;
}

static uint64_t element_size(struct irl_viewer *viewer, const struct irl_std_object *object)
{
    struct irl_type *element = irl_std_element(viewer, object->class);
    return element ? irl_type_size(element) : 0;
}

// Storage is null exactly when there is no room in it.
static bool is_storage(struct irl_viewer *viewer, uint64_t begin, uint64_t end, uint64_t limit)
{
    return begin <= end && end <= limit &&
           (begin ? begin < limit && irl_is_readable(viewer->stop, begin) : !limit);
}

// ---- Bits ----

struct irl_value irl_std_bit(struct irl_viewer *viewer, const struct irl_value *words,
                             uint64_t index)
{
    struct irl_value bit =
        irl_value_part(words, irl_type_builtin(viewer->stop->modules, IRL_BOOL), index / 8);
    bit.bit_offset = index % 8;
    bit.bit_size = 1;
    return bit;
}

static struct irl_entry bit_element(struct irl_viewer *viewer, struct irl_node *node,
                                    uint64_t index)
{
    return (struct irl_entry){.value = irl_std_bit(viewer, node->data, index)};
}

static void set_bits(struct irl_viewer *viewer, struct irl_node *node, struct irl_value words,
                     uint64_t count)
{
    static const struct irl_node_ops ops = {.element = bit_element};
    node->ops = &ops;
    node->data = irl_arena_copy(viewer->arena, &words, sizeof words);
    node->count = count;
}

static const char *open_bit_vector(struct irl_viewer *viewer, struct irl_node *node,
                                   const struct irl_std_object *object)
{
    const uint64_t *words = object->words;
    uint64_t begin = words[0], count = words[1], limit = begin + words[2] * IRL_STD_WORD;
    if (!object->class->libcxx) {
        count = (words[1] - begin) * 8 + (uint32_t)words[3];
        limit = words[2];
    }
    if (count > IRL_STD_SIZE_LIMIT || begin % IRL_STD_WORD ||
        !is_storage(viewer, begin, begin + (count + 7) / 8, limit))
        return irl_std_unconstructed(viewer, object);
    set_bits(viewer, node, irl_value_at(NULL, begin), count);
    return NULL;
}

// The text is that of to_string(), with the highest bit first.
static const char *open_bitset(struct irl_viewer *viewer, struct irl_node *node,
                               const struct irl_std_object *object)
{
    uint64_t count = strtoull(object->class->arguments, NULL, 10);
    set_bits(viewer, node, object->value, count);
    if (!count || count > BIT_TEXT_LIMIT)
        return NULL;
    uint8_t bytes[BIT_TEXT_LIMIT / 8];
    const char *trouble = irl_value_read(viewer->stop, &object->value, bytes, (count + 7) / 8);
    char *text = irl_arena_alloc(viewer->arena, count + 1);
    for (uint64_t i = 0; i < count && !trouble; i++)
        text[count - 1 - i] = bytes[i / 8] >> i % 8 & 1 ? '1' : '0';
    node->string = irl_word_of(viewer, text);
    return trouble;
}

// ---- Arrays ----

enum { BY_POINTERS, BY_SIZES }; // the forms of a vector's end and capacity

// Where a vector's elements or its storage end, by the member at `index`.
static uint64_t vector_bound(struct irl_viewer *viewer, const struct irl_std_object *object,
                             size_t index)
{
    if (object->class->template->form == BY_POINTERS)
        return object->words[index];
    uint64_t count = IRL_MIN(object->words[index], (uint64_t)UINT32_MAX << 8); // never to wrap
    return object->words[0] + count * element_size(viewer, object);
}

static const char *open_vector(struct irl_viewer *viewer, struct irl_node *node,
                               const struct irl_std_object *object)
{
    enum { BEGIN, END, LIMIT };
    uint64_t begin = object->words[BEGIN], end = vector_bound(viewer, object, END);
    uint64_t size = element_size(viewer, object);
    if (irl_starts_with(object->class->arguments, "bool,") ||
        (!size && object->words[END] && object->class->template->form == BY_SIZES))
        return irl_std_undescribed(viewer, object);
    // Optimised code may have dropped the capacity.
    uint64_t limit =
        object->known[LIMIT] ? vector_bound(viewer, object, LIMIT) : end + (begin != 0);
    if (!is_storage(viewer, begin, end, limit) || (size && (end - begin) % size) ||
        (object->class->assumed && begin && !irl_is_readable(viewer->stop, limit - 1)))
        return irl_std_unconstructed(viewer, object);
    if (!size && begin != end)
        return irl_std_undescribed(viewer, object);
    return set_array(viewer, node, object, begin, size ? (end - begin) / size : 0);
}

static bool vector_method(struct irl_viewer *viewer, const struct irl_std_object *object,
                          const char *name, struct irl_value *ret)
{
    enum { BEGIN, END, LIMIT };
    uint64_t size = element_size(viewer, object);
    if (!size || !irl_equal(name, "capacity") || !object->known[LIMIT])
        return false;
    *ret =
        irl_std_size(viewer, (vector_bound(viewer, object, LIMIT) - object->words[BEGIN]) / size);
    return true;
}

static uint64_t extent_of(struct irl_viewer *viewer, const struct irl_std_object *object)
{
    const char *text = irl_std_argument_text(viewer, object->class->arguments, 1);
    return text ? strtoull(text, NULL, 10) : 0;
}

static const char *open_array(struct irl_viewer *viewer, struct irl_node *node,
                              const struct irl_std_object *object)
{
    struct irl_value first = irl_std_member(object, 0, irl_std_element(viewer, object->class));
    if (!first.type)
        return irl_std_undescribed(viewer, object);
    irl_node_set_array(viewer, node, &first, extent_of(viewer, object));
    return NULL;
}

// A pointer and a count, which a span may have in its type instead.
static const char *open_counted(struct irl_viewer *viewer, struct irl_node *node,
                                const struct irl_std_object *object)
{
    if (object->class->members[1].present && !object->known[1])
        return irl_optimized_out;
    return set_array(viewer, node, object, object->words[0],
                     object->known[1] ? object->words[1] : extent_of(viewer, object));
}

// ---- Deques: an array of pointers to blocks of one length ----

static struct irl_entry deque_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    const struct irl_std_deque *deque = node->data;
    index += deque->start;
    uint64_t block =
        irl_std_word(viewer, deque->blocks + index / deque->block_length * IRL_STD_WORD);
    return (struct irl_entry){
        .value = irl_value_at(deque->element,
                              block + index % deque->block_length * irl_type_size(deque->element))};
}

static const struct irl_node_ops deque_ops = {.element = deque_element};

const struct irl_std_deque *irl_std_deque_of(const struct irl_node *node)
{
    return node->ops == &deque_ops && !node->trouble ? node->data : NULL;
}

static bool read_libcxx_deque(struct irl_viewer *viewer, const struct irl_std_object *object,
                              struct irl_std_deque *deque, uint64_t *count)
{
    enum { MAP, BEGIN, END, LIMIT, START, SIZE };
    const uint64_t *words = object->words;
    deque->blocks = words[BEGIN];
    deque->start = words[START];
    *count = words[SIZE];
    uint64_t room = (words[END] - words[BEGIN]) / IRL_STD_WORD * deque->block_length;
    return words[MAP] <= words[BEGIN] && words[BEGIN] <= words[END] &&
           is_storage(viewer, words[MAP], words[END], words[LIMIT]) && deque->start <= room &&
           *count <= room - deque->start;
}

static bool read_libstdcxx_deque(struct irl_viewer *viewer, const struct irl_std_object *object,
                                 struct irl_std_deque *deque, uint64_t *count)
{
    enum { MAP, MAP_SIZE, START };
    struct {
        uint64_t at, first, last, block;
    } ends[2];
    memcpy(ends, &object->words[START], sizeof ends); // the template lists them in this order
    uint64_t map = object->words[MAP], size = irl_type_size(deque->element);
    for (size_t i = 0; i < IRL_COUNT(ends); i++)
        if (ends[i].at < ends[i].first || ends[i].at >= ends[i].last ||
            (ends[i].block - map) / IRL_STD_WORD >= object->words[MAP_SIZE] ||
            irl_std_word(viewer, ends[i].block) != ends[i].first)
            return false;
    deque->blocks = ends[0].block;
    deque->block_length = (ends[0].last - ends[0].first) / size;
    deque->start = (ends[0].at - ends[0].first) / size;
    *count = (ends[1].block - ends[0].block) / IRL_STD_WORD * deque->block_length +
             (ends[1].at - ends[1].first) / size - deque->start;
    return deque->block_length > 0;
}

static const char *open_deque(struct irl_viewer *viewer, struct irl_node *node,
                              const struct irl_std_object *object)
{
    struct irl_std_deque *deque = node->data = IRL_NEW(viewer->arena, struct irl_std_deque);
    deque->element = irl_std_element(viewer, object->class);
    uint64_t size = element_size(viewer, object);
    if (!size)
        return irl_std_undescribed(viewer, object);
    if (object->class->libcxx) {
        const char *unknown =
            irl_std_block_length(viewer, object->class, size, &deque->block_length);
        if (unknown)
            return unknown;
    }
    node->ops = &deque_ops;
    bool sound = (object->class->libcxx ? read_libcxx_deque : read_libstdcxx_deque)(
        viewer, object, deque, &node->count);
    if (sound && node->count <= IRL_STD_SIZE_LIMIT)
        return NULL;
    return irl_std_unconstructed(viewer, object);
}

const struct irl_std_template irl_std_sequences[] = {
    {"vector",
     IRL_LIBSTDCXX,
     IRL_STD_CONTAINER,
     open_bit_vector,
     {"_M_impl._M_start._M_p", "_M_impl._M_finish._M_p", "_M_impl._M_end_of_storage",
      "_M_impl._M_finish._M_offset"}},
    {"vector",
     IRL_LIBCXX,
     IRL_STD_CONTAINER,
     open_bit_vector,
     {"__begin_", "__size_", "__cap_ __cap_alloc_"}},
    {"vector",
     IRL_LIBCXX,
     IRL_STD_CONTAINER,
     open_vector,
     {"__layout_.__begin_", "__layout_.__size_", "?__layout_.__capacity_"},
     .method = vector_method,
     .form = BY_SIZES},
    {"vector",
     IRL_BOTH_LIBRARIES,
     IRL_STD_CONTAINER,
     open_vector,
     {"_M_impl._M_start __begin_ __layout_.__begin_ @0",
      "_M_impl._M_finish __end_ __layout_.__end_ @8",
      "?_M_impl._M_end_of_storage __cap_ __end_cap_ __layout_.__capacity_ @16"},
     .method = vector_method},
    {"valarray", IRL_LIBCXX, IRL_STD_CONTAINER, open_vector, {"__begin_", "__end_"}},
    {"valarray", IRL_LIBSTDCXX, IRL_STD_CONTAINER, open_counted, {"_M_data", "_M_size"}},
    {"bitset", IRL_BOTH_LIBRARIES, IRL_STD_BITSET, open_bitset},
    {"array", IRL_BOTH_LIBRARIES, IRL_STD_CONTAINER, open_array, {"?&_M_elems __elems_"}},
    {"span",
     IRL_BOTH_LIBRARIES,
     IRL_STD_CONTAINER,
     open_counted,
     {"_M_ptr __data_ __data", "?_M_extent._M_extent_value __size_ __size"}},
    // libc++ keeps it out of its own namespace.
    {"initializer_list",
     IRL_LIBSTDCXX,
     IRL_STD_CONTAINER,
     open_counted,
     {"_M_array __begin_", "_M_len __size_"}},
    {"deque",
     IRL_LIBSTDCXX,
     IRL_STD_CONTAINER,
     open_deque,
     {"_M_impl._M_map @0", "_M_impl._M_map_size @8", "_M_impl._M_start._M_cur @16",
      "_M_impl._M_start._M_first @24", "_M_impl._M_start._M_last @32",
      "_M_impl._M_start._M_node @40", "_M_impl._M_finish._M_cur @48",
      "_M_impl._M_finish._M_first @56", "_M_impl._M_finish._M_last @64",
      "_M_impl._M_finish._M_node @72"}},
    {"deque",
     IRL_LIBCXX,
     IRL_STD_CONTAINER,
     open_deque,
     {"__map_.__front_cap_ __map_.__first_ @0", "__map_.__begin_ @8", "__map_.__end_ @16",
      "__map_.__back_cap_ __map_.__cap_ __map_.__end_cap_ @24", "__start_ @32", "__size_ @40"}},
    {NULL},
};
