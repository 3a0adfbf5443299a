// What a row shows and an expression gives: an object of the program's, or one that irlens has
// worked out.
#pragma once

#include "irlens/views.h"
#include "objects.h"

enum irl_py_kind {
    PY_KIND_NONE,
    PY_KIND_BOOL,
    PY_KIND_INT, // of up to 120 bits; a larger one is only an object
    PY_KIND_FLOAT,
    PY_KIND_STR,
    PY_KIND_BYTES,
    PY_KIND_TUPLE,
    PY_KIND_LIST,
    PY_KIND_DEQUE,
    PY_KIND_SET,
    PY_KIND_DICT,
    PY_KIND_ARRAY, // numpy's, or a part of one
    PY_KIND_OBJECT,
    PY_KIND_FOREIGN, // another framework's value, such as the IR that an object wraps
};

struct irl_py_value {
    enum irl_py_kind kind;
    uint64_t object;    // 0 if it is not in the program
    uint64_t count;     // of a container or a string
    uint8_t numpy_size; // of a number that follows numpy's rules and not Python's; or 0
    union {
        __int128 integer; // of a bool too
        double real;
        const uint32_t *chars;            // of a string that is not in the program
        const struct irl_py_value *items; // of a container that is not in the program
        const struct irl_py_array *array;
        const struct irl_value *foreign;
    };
};

typedef IRL_VEC(struct irl_py_value) irl_py_values;

// ---- values.c ----

/** What is no object becomes a foreign value that says so. */
struct irl_py_value irl_py_load(const struct irl_py *py, uint64_t object);
struct irl_py_value irl_py_foreign(const struct irl_py *py, struct irl_value value);
/** From UTF-8. */
struct irl_py_value irl_py_str(const struct irl_py *py, const char *text, size_t length);

static inline struct irl_py_value irl_py_int(__int128 integer)
{
    return (struct irl_py_value){PY_KIND_INT, .integer = integer};
}

static inline struct irl_py_value irl_py_bool(bool truth)
{
    return (struct irl_py_value){PY_KIND_BOOL, .integer = truth};
}

static inline struct irl_py_value irl_py_float(double real)
{
    return (struct irl_py_value){PY_KIND_FLOAT, .real = real};
}

static inline bool irl_py_is_number(const struct irl_py_value *value)
{
    return value->kind >= PY_KIND_BOOL && value->kind <= PY_KIND_FLOAT;
}

static inline bool irl_py_is_string(const struct irl_py_value *value)
{
    return value->kind == PY_KIND_STR || value->kind == PY_KIND_BYTES;
}

static inline bool irl_py_is_container(const struct irl_py_value *value)
{
    return value->kind >= PY_KIND_TUPLE && value->kind <= PY_KIND_ARRAY;
}

/** Its type's address; 0 for a foreign value, or a part of an array. */
uint64_t irl_py_value_type(const struct irl_py *py, const struct irl_py_value *value);
const char *irl_py_value_type_name(const struct irl_py *py, const struct irl_py_value *value);
/** Up to @p limit characters of a string. */
struct irl_py_chars irl_py_chars_of(const struct irl_py *py, const struct irl_py_value *string,
                                    size_t limit);

/** Reads a container's items by position. Set `container`, and zero the rest. */
struct irl_py_cursor {
    struct irl_py_value container;
    irl_py_entries entries; // that have been read so far
};

/** @param[out] key Of a dict's item. May be NULL. */
struct irl_py_value irl_py_item(const struct irl_py *py, struct irl_py_cursor *cursor,
                                uint64_t index, struct irl_py_value *key);

// ---- attributes.c ----

struct irl_py_attribute {
    const char *name;
    struct irl_py_value value;
};

typedef IRL_VEC(struct irl_py_attribute) irl_py_attributes;

/** Those that the object itself holds: in its slots, its C structure and its dict. */
irl_py_attributes irl_py_attributes_of(const struct irl_py *py, const struct irl_py_value *value);
/** As `value.name`. IRL_ERROR_UNKNOWN means that Python would find none either. */
struct irl_error *irl_py_get_attribute(const struct irl_py *py, const struct irl_py_value *value,
                                       const char *name, struct irl_py_value *ret);
/** The names of the items of a named tuple; none for any other value. */
irl_strings irl_py_field_names(const struct irl_py *py, const struct irl_py_value *value);

// ---- numpy.c ----

struct irl_py_dtype {
    const char *name; // as str() gives it
    char kind;        // numpy's letter
    unsigned size;
    bool is_swapped;
};

struct irl_py_array {
    uint64_t data, rank;
    const int64_t *shape, *strides;
    struct irl_py_dtype dtype;
};

/** Gives @p value its kind, if its object is an array or a number of numpy's. */
bool irl_py_load_numpy(const struct irl_py *py, struct irl_py_value *value);
/** The row or the number of @p array that starts at @p address. False for any other item. */
bool irl_py_array_part(const struct irl_py *py, const struct irl_py_array *array, uint64_t address,
                       struct irl_py_value *ret);

// ---- bindings.c ----

/** The IR that @p object wraps, if some framework knows it. */
bool irl_py_unwrap(const struct irl_py *py, uint64_t object, struct irl_value *ret);

// ---- literals.c and repr.c ----

void irl_py_add_float(struct irl_buf *into, double real, bool with_point);
void irl_py_add_int(struct irl_buf *into, __int128 integer);
void irl_py_add_digits(struct irl_buf *into, const struct irl_py_digits *digits);
/** In quotes. A string that was not all read ends in an ellipsis. */
void irl_py_add_quoted(struct irl_buf *into, const struct irl_py_chars *chars, bool is_bytes);

/**
 * As Python's repr(), cut somewhere after @p limit characters.
 * @param[out] is_exact False if the text is cut, or only code could give Python's. May be NULL.
 */
const char *irl_py_repr(const struct irl_py *py, const struct irl_py_value *value, size_t limit,
                        bool *is_exact);

// ---- nodes.c ----

/** As rows and the built-in functions take it. */
struct irl_value irl_py_show(const struct irl_py *py, const struct irl_py_value *value);
/** The reverse. Any other value is foreign. */
struct irl_py_value irl_py_unshow(const struct irl_py *py, const struct irl_value *value);
