// Objects as values, and the items of containers.
#include "value.h"

struct irl_py_value irl_py_foreign(const struct irl_py *py, struct irl_value value)
{
    return (struct irl_py_value){PY_KIND_FOREIGN,
                                 .foreign = irl_arena_copy(&py->stop->arena, &value, sizeof value)};
}

static struct irl_py_value invalid(const struct irl_py *py, const char *what, uint64_t address)
{
    const char *trouble = irl_invalid(py->stop, "no %s at 0x%" PRIx64, what, address);
    return irl_py_foreign(py, irl_value_trouble(py->stop, trouble));
}

struct irl_py_value irl_py_str(const struct irl_py *py, const char *text, size_t length)
{
    uint32_t *chars = irl_arena_alloc(&py->stop->arena, (length + 1) * sizeof *chars);
    size_t count = 0;
    for (size_t at = 0, size; at < length; at += IRL_MAX(size, 1), count++) {
        size = irl_utf8_size(text + at, length - at);
        uint8_t first = text[at];
        if (size > 1)
            chars[count] = first & 0x7f >> size;
        else // a byte that is no UTF-8 becomes a surrogate, as in a path
            chars[count] = first < 0x80 ? first : 0xdc00 + first;
        for (size_t i = 1; i < size; i++)
            chars[count] = chars[count] << 6 | (text[at + i] & 0x3f);
    }
    return (struct irl_py_value){PY_KIND_STR, .count = count, .chars = chars};
}

static bool load_scalar(const struct irl_py *py, struct irl_py_value *value)
{
    uint64_t object = value->object;
    struct irl_py_chars chars;
    if (object == py->cpython->none) {
        value->kind = PY_KIND_NONE;
    } else if (irl_py_extends(py, object, PY_INT) && irl_py_read_int(py, object, &value->integer)) {
        value->kind = irl_py_is(py, object, PY_BOOL) ? PY_KIND_BOOL : PY_KIND_INT;
    } else if (irl_py_extends(py, object, PY_FLOAT) &&
               irl_read(py->stop, object + PY_OBJECT_BODY, &value->real, sizeof value->real)) {
        value->kind = PY_KIND_FLOAT;
    } else if (irl_py_read_chars(py, object, 0, &chars)) {
        value->kind = irl_py_extends(py, object, PY_STR) ? PY_KIND_STR : PY_KIND_BYTES;
        value->count = chars.total;
    } else {
        return false;
    }
    return true;
}

static bool load_container(const struct irl_py *py, struct irl_py_value *value)
{
    uint64_t object = value->object, first, count;
    if (irl_py_items(py, object, &first, &count))
        value->kind = irl_py_extends(py, object, PY_LIST) ? PY_KIND_LIST : PY_KIND_TUPLE;
    else if (!irl_py_entry_count(py, object, &count))
        return false;
    else if (irl_py_extends(py, object, PY_DICT))
        value->kind = PY_KIND_DICT;
    else if (irl_py_extends(py, object, PY_SET) || irl_py_extends(py, object, PY_FROZENSET))
        value->kind = PY_KIND_SET;
    else
        value->kind = PY_KIND_DEQUE;
    value->count = count;
    return true;
}

struct irl_py_value irl_py_load(const struct irl_py *py, uint64_t object)
{
    enum { EFFORT_OF_LOADING = 300 };
    static const enum irl_py_type sized[] = {PY_STR,  PY_BYTES, PY_BYTEARRAY, PY_TUPLE,
                                             PY_LIST, PY_DICT,  PY_SET,       PY_FROZENSET};
    struct irl_py_value value = {PY_KIND_OBJECT, object};
    struct irl_value wrapped;
    py->stop->effort += EFFORT_OF_LOADING;
    if (!irl_py_type_of(py, object))
        return invalid(py, "Python object", object);
    if (load_scalar(py, &value) || load_container(py, &value) || irl_py_load_numpy(py, &value))
        return value;
    for (size_t i = 0; i < IRL_COUNT(sized); i++)
        if (irl_py_extends(py, object, sized[i]))
            return invalid(py, irl_py_type_name(py, py->cpython->types[sized[i]]), object);
    if (irl_py_unwrap(py, object, &wrapped))
        value = irl_py_foreign(py, wrapped);
    value.object = object;
    return value;
}

uint64_t irl_py_value_type(const struct irl_py *py, const struct irl_py_value *value)
{
    static const enum irl_py_type types[] = {
        [PY_KIND_BOOL] = PY_BOOL, [PY_KIND_INT] = PY_INT,     [PY_KIND_FLOAT] = PY_FLOAT,
        [PY_KIND_STR] = PY_STR,   [PY_KIND_BYTES] = PY_BYTES, [PY_KIND_TUPLE] = PY_TUPLE,
        [PY_KIND_LIST] = PY_LIST, [PY_KIND_DEQUE] = PY_LIST,  [PY_KIND_SET] = PY_SET};
    if (value->object)
        return irl_py_type_of(py, value->object);
    if (value->kind == PY_KIND_NONE)
        return irl_py_type_of(py, py->cpython->none);
    return value->kind < IRL_COUNT(types) ? py->cpython->types[types[value->kind]] : 0;
}

const char *irl_py_value_type_name(const struct irl_py *py, const struct irl_py_value *value)
{
    uint64_t type = irl_py_value_type(py, value);
    if (type)
        return irl_py_type_name(py, type);
    const char *name = "ndarray";
    if (value->kind == PY_KIND_FOREIGN)
        name = irl_describe(py->viewer, value->foreign).type;
    return name ? name : "value";
}

struct irl_py_chars irl_py_chars_of(const struct irl_py *py, const struct irl_py_value *string,
                                    size_t limit)
{
    struct irl_py_chars chars = {.total = string->count};
    if (string->object)
        irl_py_read_chars(py, string->object, limit, &chars);
    else
        chars = (struct irl_py_chars){string->chars, IRL_MIN(string->count, limit), string->count};
    return chars;
}

static struct irl_py_value array_item(const struct irl_py *py, const struct irl_py_array *array,
                                      uint64_t index)
{
    uint64_t address = array->data + (array->rank ? index * array->strides[0] : 0);
    struct irl_py_value part;
    if (irl_py_array_part(py, array, address, &part))
        return part;
    if (array->dtype.kind == 'O')
        return irl_py_load(py, irl_py_word(py, address));
    const char *trouble = irl_is_readable(py->stop, address) ? "<" IRL_ELLIPSIS ">"
                                                             : irl_unreadable(py->stop, address);
    return irl_py_foreign(py, irl_value_trouble(py->stop, trouble));
}

struct irl_py_value irl_py_item(const struct irl_py *py, struct irl_py_cursor *cursor,
                                uint64_t index, struct irl_py_value *key)
{
    enum { FIRST_BATCH = 64 };
    const struct irl_py_value *container = &cursor->container;
    uint64_t first, count;
    if (container->kind == PY_KIND_ARRAY)
        return array_item(py, container->array, index);
    if (!container->object)
        return container->items[index];
    if (irl_py_items(py, container->object, &first, &count))
        return irl_py_load(py, irl_py_word(py, first + index * PY_WORD));
    if (index >= cursor->entries.count) { // doubling keeps the work in step with the index
        cursor->entries.count = 0;
        irl_py_read_entries(py, container->object, 2 * index + FIRST_BATCH, &cursor->entries);
    }
    struct irl_py_entry entry = {0};
    if (index < cursor->entries.count)
        entry = cursor->entries.at[index];
    if (key && container->kind == PY_KIND_DICT)
        *key = irl_py_load(py, entry.key);
    return irl_py_load(py, entry.value);
}
