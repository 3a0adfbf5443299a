// Typed bytes of a stopped program. Nothing here fails: a value that cannot be had carries its
// trouble, such as "<optimized out>", and so does every value made from it.
#pragma once

#include "irlens/target.h"

struct irl_node;

struct irl_value {
    struct irl_type *type;
    struct irl_place place;
    uint8_t bit_offset, bit_size;
    bool raw;              // to be shown with no view
    bool is_ancestor;      // to be shown as a link back to a row above
    bool is_document;      // a text whose newlines are its own, and not from a name in the program
    struct irl_node *node; // for the views: a value that is no C++ object, such as a slice
    // What C++ knows of an expression beside its type.
    bool is_const;   // as a member of a const object is
    bool is_rvalue;  // although it may have an address
    bool is_literal; // so a 0 is a null pointer too, and a text is an array
};

/** Holds any value of any floating type exactly. */
typedef __float128 irl_quad;

extern const char irl_null[];

// ---- Making values. What they refer to lives in the stop's arena. ----

struct irl_value irl_value_at(struct irl_type *type, uint64_t address);
struct irl_value irl_value_from_bits(struct irl_stop *stop, struct irl_type *type,
                                     __uint128_t bits);
/** Rounds to the nearest value of the floating @p type. */
struct irl_value irl_value_from_real(struct irl_stop *stop, struct irl_type *type, irl_quad real);
/** @p size bytes, which it copies. */
struct irl_value irl_value_holding(struct irl_stop *stop, struct irl_type *type, const void *bytes,
                                   size_t size);
struct irl_value irl_value_int(struct irl_stop *stop, int64_t number);
struct irl_value irl_value_bool(struct irl_stop *stop, bool truth);
/** Borrows @p bytes, which must be terminated. */
struct irl_value irl_value_bytes(struct irl_stop *stop, const char *bytes, size_t length);
struct irl_value irl_value_text(struct irl_stop *stop, const char *text);
struct irl_value irl_value_trouble(struct irl_stop *stop, const char *trouble);

const char *irl_unreadable(struct irl_stop *stop, uint64_t address);

// ---- Reading. These return the trouble, or NULL. ----

static inline enum irl_type_kind irl_value_kind(const struct irl_value *value)
{
    return irl_type_strip(value->type)->kind;
}

/** Booleans, characters and enums count. */
static inline bool irl_kind_is_number(enum irl_type_kind kind)
{
    return kind >= IRL_TYPE_BOOL && kind <= IRL_TYPE_FLOAT;
}

bool irl_value_in_memory(const struct irl_value *value);
const char *irl_value_read(struct irl_stop *stop, const struct irl_value *value, void *into,
                           size_t size);
/** An integer, enum or pointer, extended according to its sign. */
const char *irl_value_bits(struct irl_stop *stop, const struct irl_value *value, __uint128_t *ret);
const char *irl_value_word(struct irl_stop *stop, const struct irl_value *value, uint64_t *ret);
/** Any number. */
const char *irl_value_real(struct irl_stop *stop, const struct irl_value *value, long double *ret);
const char *irl_value_quad(struct irl_stop *stop, const struct irl_value *value, irl_quad *ret);
/** As strtod(), to the nearest value of the floating type @p format. */
irl_quad irl_parse_real(const char *text, char **end, enum irl_builtin format);
/** Adds a number, character, enum or address as text. */
const char *irl_value_format(struct irl_stop *stop, const struct irl_value *value, bool hex,
                             struct irl_buf *into);
/** Adds the shortest text that reads back as the same float of @p size bytes. */
void irl_format_real(struct irl_buf *into, long double real, size_t size);
/** Stores @p from, which has the same type, in the program. */
struct irl_error *irl_value_store(struct irl_stop *stop, const struct irl_value *to,
                                  const struct irl_value *from);

// ---- Parts ----

struct irl_value irl_value_part(const struct irl_value *value, struct irl_type *type,
                                uint64_t offset);
/** A member or a base, from the layout of the value's type. */
struct irl_value irl_value_field(struct irl_stop *stop, const struct irl_value *value,
                                 const struct irl_field *field);
/** A member by a path such as "_M_impl._M_start". False if the type has none. */
bool irl_value_member(struct irl_stop *stop, const struct irl_value *value, const char *path,
                      struct irl_value *ret);
/** The same, read as a word. False too if it cannot be read. */
bool irl_value_member_word(struct irl_stop *stop, const struct irl_value *value, const char *path,
                           uint64_t *ret);
/** What a pointer or reference refers to. */
struct irl_value irl_value_target(struct irl_stop *stop, const struct irl_value *value);
/** The target of a reference; any other value itself. */
struct irl_value irl_value_referent(struct irl_stop *stop, const struct irl_value *value);
/** A pointer to the first element of an array in memory; any other value itself. */
struct irl_value irl_value_decayed(struct irl_stop *stop, const struct irl_value *value);

// ---- Real types ----

/**
 * The whole object of which a polymorphic @p value is a part, by its vtable.
 * @param[out] name Its class, even if no module describes it; NULL if the vtable does not tell.
 */
struct irl_value irl_value_whole(struct irl_stop *stop, const struct irl_value *value,
                                 const char **name);
/** The class that a vtable or type_info object is for, or NULL. */
const char *irl_class_of_vtable(struct irl_stop *stop, uint64_t vtable);
const char *irl_class_of_type_info(struct irl_stop *stop, uint64_t type_info);
/**
 * The classes that a deleter may be for: the first template argument of each of its symbols that
 * starts with one of the NULL-terminated @p templates. Identical code folding gives several.
 */
irl_strings irl_deleter_classes(struct irl_stop *stop, uint64_t deleter,
                                const char *const *templates);
/** Whether copying the bytes of a small @p type copies it. */
bool irl_type_copies_trivially(struct irl_arena *arena, struct irl_type *type);
/** The registers in which a value of @p type is returned. 0 if it is returned in memory. */
size_t irl_type_register_parts(struct irl_arena *arena, struct irl_type *type,
                               struct irl_arch_part ret[static 2]);
/** What a function of result @p type has just returned to @p frame. */
struct irl_value irl_value_returned(struct irl_frame *frame, struct irl_type *type);
/** A type as C++ spells it, looked up from @p frame, which may be NULL. NULL if there is none. */
struct irl_type *irl_type_spelled(struct irl_stop *stop, struct irl_frame *frame, const char *text);
/** The same, but a reference gives the type that it refers to. */
struct irl_type *irl_type_named(struct irl_stop *stop, struct irl_frame *frame, const char *text);
/** @p type with a declarator such as "const *" applied; NULL if that is not understood. */
struct irl_type *irl_type_declared(struct irl_type *type, const char *declarator);
/** The type that keywords or a name such as `size_t` give in any program, or NULL. */
struct irl_type *irl_type_predefined(struct irl_modules *modules, const char *name);

// ---- How C++ relates types ----

/** Which fundamental type this is, typedefs aside; IRL_BUILTIN_COUNT if it is none. */
enum irl_builtin irl_type_fundamental(struct irl_type *type);
/** Whether they are one type, but for typedefs and their own qualifiers. */
bool irl_type_same(struct irl_type *a, struct irl_type *b);
/** The same, with the qualifiers at every level of pointers left aside. */
bool irl_type_similar(struct irl_type *a, struct irl_type *b);
/** How many times @p base is among the bases of @p derived. @p first may be NULL. */
size_t irl_type_count_base(struct irl_type *derived, struct irl_type *base,
                           struct irl_field *first);
/**
 * As `dynamic_cast` to the class @p type, or to void for the whole object. If there is no such
 * object, the result's trouble is irl_null.
 */
struct irl_error *irl_value_dynamic_cast(struct irl_stop *stop, const struct irl_value *object,
                                         struct irl_type *type, struct irl_value *ret);
