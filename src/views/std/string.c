// std::basic_string. Its layouts are fixed by each library's ABI, and are read without debug info:
// clang only declares the class, and TVM's reflection names it with none.
#include "../node.h"

static unsigned width_of(const char *arguments)
{
    if (!strstr(arguments, "allocator<") || strstr(arguments, "polymorphic_allocator<"))
        return 0;
    return irl_starts_with(arguments, "char,") || irl_starts_with(arguments, "char8_t,")       ? 1
           : irl_starts_with(arguments, "char16_t,")                                           ? 2
           : irl_starts_with(arguments, "wchar_t,") || irl_starts_with(arguments, "char32_t,") ? 4
                                                                                               : 0;
}

// A pointer, the length, and either the capacity or the characters themselves.
static const char *read_cxx11(struct irl_stop *stop, const struct irl_value *value, unsigned width,
                              uint64_t *data, uint64_t *length)
{
    uint64_t words[3];
    const char *trouble = irl_value_read(stop, value, words, sizeof words);
    if (trouble)
        return trouble;
    *data = words[0];
    *length = words[1];
    uint64_t capacity = *data == value->place.address + 16 ? 15 / width : words[2];
    return *length > capacity || !*data ? irl_invalid(stop, "not a constructed string") : NULL;
}

// A pointer to the characters, before which lie the length, the capacity and a reference count.
static const char *read_copy_on_write(struct irl_stop *stop, const struct irl_value *value,
                                      unsigned width, uint64_t *data, uint64_t *length)
{
    (void)width;
    uint64_t header[3];
    const char *trouble = irl_value_read(stop, value, data, sizeof *data);
    if (trouble || !irl_read(stop, *data - sizeof header, header, sizeof header) ||
        header[0] > header[1])
        return trouble ? trouble : irl_invalid(stop, "not a constructed string");
    *length = header[0];
    return NULL;
}

// The lowest bit chooses between (capacity, length, pointer) and a short string in place.
static const char *read_libcxx(struct irl_stop *stop, const struct irl_value *value, unsigned width,
                               uint64_t *data, uint64_t *length)
{
    uint64_t words[3];
    const char *trouble = irl_value_read(stop, value, words, sizeof words);
    if (trouble)
        return trouble;
    bool is_long = words[0] & 1;
    *data = is_long ? words[2] : value->place.address + width;
    *length = is_long ? words[1] : (words[0] & 0xff) >> 1;
    return *length >= (is_long ? words[0] : sizeof words / width)
               ? irl_invalid(stop, "not a constructed string")
               : NULL;
}

bool irl_open_std_string(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct {
        const char *prefix;
        const char *(*read)(struct irl_stop *, const struct irl_value *, unsigned width,
                            uint64_t *data, uint64_t *length);
    } layouts[] = {{"std::__cxx11::basic_string<", read_cxx11},
                   {"std::basic_string<", read_copy_on_write},
                   {"std::__1::basic_string<", read_libcxx}};
    const char *name = irl_type_canonical(node->value.type);
    for (size_t i = 0; name[0] == 's' && i < IRL_COUNT(layouts); i++) {
        unsigned width = irl_starts_with(name, layouts[i].prefix)
                             ? width_of(name + strlen(layouts[i].prefix))
                             : 0;
        if (!width)
            continue;
        uint64_t data = 0, length = 0;
        node->viewed = true;
        node->trouble = layouts[i].read(viewer->stop, &node->value, width, &data, &length);
        if (!node->trouble)
            irl_node_set_string(viewer, node, data, length, width);
        return true;
    }
    return false;
}
