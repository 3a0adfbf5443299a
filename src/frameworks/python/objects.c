// Types, strings, integers, tuples and lists.
#include "objects.h"

enum { BASE_LIMIT = 256, NAME_LIMIT = 4096, TUPLE_LIMIT = 1 << 20, DIGIT_LIMIT = 1 << 12 };
enum { FLAG_HEAP_TYPE = 1 << 9 };
static const uint64_t flag_is_metatype = UINT64_C(1) << 31;

enum { STR_STATE = 32, STATE_COMPACT = 1 << 5, STATE_ASCII = 1 << 6 };
enum { BYTEARRAY_START = 40, INT_DIGITS = 24, LIST_ITEMS = 24, LIST_CAPACITY = 32 };

uint64_t irl_py_type_of(const struct irl_py *py, uint64_t object)
{
    uint64_t type = object % PY_WORD ? 0 : irl_py_word(py, object + PY_OBJECT_TYPE);
    uint64_t metatype = type ? irl_py_word(py, type + PY_OBJECT_TYPE) : 0;
    return metatype && irl_py_word(py, metatype + PY_TYPE_FLAGS) & flag_is_metatype ? type : 0;
}

bool irl_py_is(const struct irl_py *py, uint64_t object, enum irl_py_type type)
{
    return object && irl_py_word(py, object + PY_OBJECT_TYPE) == py->cpython->types[type];
}

bool irl_py_extends(const struct irl_py *py, uint64_t object, enum irl_py_type type)
{
    uint64_t base = object ? irl_py_word(py, object + PY_OBJECT_TYPE) : 0;
    for (int i = 0; base && i < BASE_LIMIT; i++, base = irl_py_word(py, base + PY_TYPE_BASE))
        if (base == py->cpython->types[type])
            return true;
    return false;
}

irl_addresses irl_py_mro(const struct irl_py *py, uint64_t type)
{
    irl_addresses mro = irl_py_tuple(py, irl_py_word(py, type + PY_TYPE_MRO));
    mro.count = IRL_MIN(mro.count, BASE_LIMIT);
    return mro;
}

bool irl_py_is_heap_type(const struct irl_py *py, uint64_t type)
{
    return irl_py_word(py, type + PY_TYPE_FLAGS) & FLAG_HEAP_TYPE;
}

const char *irl_py_type_c_name(const struct irl_py *py, uint64_t type)
{
    const char *name = irl_read_string(py->stop, irl_py_word(py, type + PY_TYPE_NAME), NAME_LIMIT);
    return name ? name : "?";
}

const char *irl_py_type_name(const struct irl_py *py, uint64_t type)
{
    const char *name = irl_py_type_c_name(py, type), *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

const char *irl_py_type_qualified_name(const struct irl_py *py, uint64_t type)
{
    const char *name = NULL;
    if (irl_py_is_heap_type(py, type))
        name = irl_py_text(py, irl_py_word(py, type + py->layout->type_qualified_name));
    return name ? name : irl_py_type_name(py, type);
}

uint64_t irl_py_base_named(const struct irl_py *py, uint64_t type, const char *name)
{
    size_t size = strlen(name) + 1;
    char found[NAME_LIMIT];
    for (int i = 0; type && i < BASE_LIMIT; i++, type = irl_py_word(py, type + PY_TYPE_BASE))
        if (irl_read(py->stop, irl_py_word(py, type + PY_TYPE_NAME), found, size) &&
            memcmp(found, name, size) == 0)
            return type;
    return 0;
}

// Where the characters are, and the size of each; 0 if @p object has none.
static unsigned locate_chars(const struct irl_py *py, uint64_t object, uint64_t *start)
{
    if (irl_py_extends(py, object, PY_STR)) {
        uint8_t state = irl_py_byte(py, object + STR_STATE);
        unsigned width = state >> 2 & 7;
        if (!(state & STATE_COMPACT)) // an instance of a subclass
            *start = irl_py_word(py, object + py->layout->unicode_text);
        else if (state & STATE_ASCII)
            *start = object + py->layout->ascii_text;
        else
            *start = object + py->layout->unicode_text;
        return width == 1 || width == 2 || width == 4 ? width : 0;
    }
    *start = object + PY_BYTES_DATA;
    if (irl_py_extends(py, object, PY_BYTES))
        return 1;
    *start = irl_py_word(py, object + BYTEARRAY_START);
    return irl_py_extends(py, object, PY_BYTEARRAY);
}

bool irl_py_read_chars(const struct irl_py *py, uint64_t object, size_t limit,
                       struct irl_py_chars *ret)
{
    uint64_t start, total = irl_py_word(py, object + PY_OBJECT_BODY);
    unsigned width = locate_chars(py, object, &start);
    if (!width || total > INT64_MAX / width ||
        (total && !irl_is_readable(py->stop, start + total * width - 1)))
        return false;
    size_t count = IRL_MIN(total, limit);
    uint32_t *chars = irl_arena_alloc(&py->stop->arena, (count + 1) * sizeof *chars);
    if (count && !irl_read(py->stop, start, chars, count * width))
        return false;
    for (size_t i = count; i-- > 0;) { // widens them in place, from the end
        uint32_t character = 0;
        memcpy(&character, (char *)chars + i * width, width);
        chars[i] = character;
    }
    *ret = (struct irl_py_chars){chars, count, total};
    return true;
}

const char *irl_py_encode(struct irl_arena *arena, const struct irl_py_chars *chars)
{
    IRL_AUTO_BUF text = {0};
    for (size_t i = 0; i < chars->count; i++)
        if (chars->at[i] >= 0xdc80 && chars->at[i] <= 0xdcff)
            irl_buf_putc(&text, (char)chars->at[i]);
        else
            irl_buf_add_codepoint(&text, chars->at[i]);
    return irl_arena_strdup(arena, irl_buf_text(&text));
}

const char *irl_py_text(const struct irl_py *py, uint64_t object)
{
    struct irl_py_chars chars;
    if (!irl_py_extends(py, object, PY_STR) || !irl_py_read_chars(py, object, NAME_LIMIT, &chars) ||
        chars.count < chars.total)
        return NULL;
    return irl_py_encode(&py->stop->arena, &chars);
}

bool irl_py_text_is(const struct irl_py *py, uint64_t object, const char *text)
{
    return irl_py_word(py, object + PY_OBJECT_BODY) == irl_utf8_count(text, strlen(text)) &&
           irl_equal(irl_py_text(py, object), text);
}

bool irl_py_read_digits(const struct irl_py *py, uint64_t object, struct irl_py_digits *ret)
{
    enum { TAG_BITS = 3, SIGN_MASK = 3, SIGN_NEGATIVE = 2 };
    int64_t size = (int64_t)irl_py_word(py, object + PY_OBJECT_BODY);
    if (py->layout->minor >= 12) {
        ret->count = (uint64_t)size >> TAG_BITS;
        ret->is_negative = (size & SIGN_MASK) == SIGN_NEGATIVE;
    } else {
        ret->count = size < 0 ? -(uint64_t)size : (uint64_t)size;
        ret->is_negative = size < 0;
    }
    if (!irl_py_extends(py, object, PY_INT) || ret->count > DIGIT_LIMIT)
        return false;
    uint32_t *digits = irl_arena_alloc(&py->stop->arena, (ret->count + 1) * sizeof *digits);
    ret->at = digits;
    if (!irl_read(py->stop, object + INT_DIGITS, digits, ret->count * sizeof *digits))
        return false;
    for (size_t i = 0; i < ret->count; i++)
        if (digits[i] >> PY_DIGIT_BITS)
            return false;
    return true;
}

bool irl_py_read_int(const struct irl_py *py, uint64_t object, __int128 *ret)
{
    struct irl_py_digits digits;
    if (!irl_py_read_digits(py, object, &digits) || digits.count > 4)
        return false;
    *ret = 0;
    for (size_t i = digits.count; i-- > 0;)
        *ret = *ret << PY_DIGIT_BITS | digits.at[i];
    if (digits.is_negative)
        *ret = -*ret;
    return true;
}

bool irl_py_items(const struct irl_py *py, uint64_t object, uint64_t *first, uint64_t *count)
{
    *count = irl_py_word(py, object + PY_OBJECT_BODY);
    if (irl_py_extends(py, object, PY_TUPLE))
        *first = object + py->layout->tuple_items;
    else if (irl_py_extends(py, object, PY_LIST) &&
             *count <= irl_py_word(py, object + LIST_CAPACITY))
        *first = irl_py_word(py, object + LIST_ITEMS);
    else
        return false;
    return *count <= INT32_MAX &&
           (!*count || irl_is_readable(py->stop, *first + (*count - 1) * PY_WORD));
}

irl_addresses irl_py_tuple(const struct irl_py *py, uint64_t object)
{
    uint64_t first, count;
    if (!irl_py_is(py, object, PY_TUPLE) || !irl_py_items(py, object, &first, &count) || !count ||
        count > TUPLE_LIMIT)
        return (irl_addresses){0};
    irl_addresses items = {irl_arena_alloc(&py->stop->arena, count * PY_WORD), count, count};
    return irl_read(py->stop, first, items.at, count * PY_WORD) ? items : (irl_addresses){0};
}
