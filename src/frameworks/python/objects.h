// CPython's objects, by their addresses. Memory is untrusted: what does not fit gives 0, NULL or
// false.
#pragma once

#include "layout.h"

// ---- Types ----

/** 0 unless @p object has a type that is a type. */
uint64_t irl_py_type_of(const struct irl_py *py, uint64_t object);
/** Whether the type of @p object is exactly @p type. */
bool irl_py_is(const struct irl_py *py, uint64_t object, enum irl_py_type type);
/** Whether @p object starts with the C structure of @p type. */
bool irl_py_extends(const struct irl_py *py, uint64_t object, enum irl_py_type type);
/** Whether the type was made as the program ran, as each class is. */
bool irl_py_is_heap_type(const struct irl_py *py, uint64_t type);
/** The type and its bases, in the order in which attributes are sought. */
irl_addresses irl_py_mro(const struct irl_py *py, uint64_t type);
/** As `tp_name`, which for a type that is written in C has its module too. */
const char *irl_py_type_c_name(const struct irl_py *py, uint64_t type);
/** As `__name__`, `__qualname__` and `__module__`. Never NULL. */
const char *irl_py_type_name(const struct irl_py *py, uint64_t type);
const char *irl_py_type_qualified_name(const struct irl_py *py, uint64_t type);
const char *irl_py_type_module(const struct irl_py *py, uint64_t type);
/** The module and the qualified name; only the name for a built-in type. */
const char *irl_py_type_full_name(const struct irl_py *py, uint64_t type);
/** The first of @p type and its bases whose `tp_name` is @p name, or 0. */
uint64_t irl_py_base_named(const struct irl_py *py, uint64_t type, const char *name);

// ---- Strings, bytes and integers ----

/** The characters of a `str`, or the bytes of `bytes` or a `bytearray`. */
struct irl_py_chars {
    const uint32_t *at;
    size_t count, total; // those that were read, and all
};

/** Reads the first @p limit. */
bool irl_py_read_chars(const struct irl_py *py, uint64_t object, size_t limit,
                       struct irl_py_chars *ret);
/** As UTF-8. A surrogate that stands for a byte of a path becomes that byte again. */
const char *irl_py_encode(struct irl_arena *arena, const struct irl_py_chars *chars);
/** A `str` of the size of a name or a path, as UTF-8. */
const char *irl_py_text(const struct irl_py *py, uint64_t object);
bool irl_py_text_is(const struct irl_py *py, uint64_t object, const char *text);

/** An `int`, in digits of 30 bits from the lowest. */
struct irl_py_digits {
    const uint32_t *at;
    size_t count;
    bool is_negative;
};

enum { PY_DIGIT_BITS = 30 };
bool irl_py_read_digits(const struct irl_py *py, uint64_t object, struct irl_py_digits *ret);
/** False too if it has more than 120 bits. */
bool irl_py_read_int(const struct irl_py *py, uint64_t object, __int128 *ret);

// ---- Containers ----

/** Where the items of a tuple or a list are. */
bool irl_py_items(const struct irl_py *py, uint64_t object, uint64_t *first, uint64_t *count);
/** All of a tuple that is small, such as one of names; nothing if it is no tuple. */
irl_addresses irl_py_tuple(const struct irl_py *py, uint64_t object);

struct irl_py_entry {
    uint64_t key, value; // a set and a deque have only values
};

typedef IRL_VEC(struct irl_py_entry) irl_py_entries;

/** The size of a dict, a set or a deque. */
bool irl_py_entry_count(const struct irl_py *py, uint64_t object, uint64_t *ret);
/** Adds its first @p limit entries, in the order of iteration. False if they cannot all be read. */
bool irl_py_read_entries(const struct irl_py *py, uint64_t object, uint64_t limit,
                         irl_py_entries *into);
/** What a dict has for a string, or 0. */
uint64_t irl_py_dict_get(const struct irl_py *py, uint64_t dict, const char *key);

// ---- Attributes ----

/** The entries of `object.__dict__`, which need not exist as a dict. */
irl_py_entries irl_py_own_attributes(const struct irl_py *py, uint64_t object);
uint64_t irl_py_own_attribute(const struct irl_py *py, uint64_t object, const char *name);
/** What @p type or a base has in its dict. From 3.12, a built-in type's dict is not searched. */
uint64_t irl_py_class_attribute(const struct irl_py *py, uint64_t type, const char *name);
