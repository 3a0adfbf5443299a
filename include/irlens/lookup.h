// What a name means at a place in the program, by the rules of C++.
#pragma once

#include "irlens/declarations.h"
#include "irlens/value.h"

typedef IRL_VEC(struct irl_found) irl_founds;

struct irl_meaning {
    enum {
        IRL_MEANS_NOTHING,
        IRL_MEANS_LOCAL,     // `local`
        IRL_MEANS_CAPTURE,   // a member of the closure of the frame's lambda
        IRL_MEANS_STATIC,    // `found`: a variable of no frame or object, or a constant
        IRL_MEANS_FIELD,     // `found`, a member of the class `type`
        IRL_MEANS_FUNCTIONS, // `functions`; `type` is their class, if any
        IRL_MEANS_TYPE,      // `type`
        IRL_MEANS_NAMESPACE, // `space`
        IRL_MEANS_AMBIGUOUS,
        IRL_MEANS_UNREACHABLE, // a variable of the function around a lambda or a local class
        IRL_MEANS_CONSTANT,    // that only the source has; `text` is an expression for its value
        IRL_MEANS_UNKNOWN,     // debug info does not tell; `text` is the message
    } kind;
    const struct irl_declaration *local;
    struct irl_found found;
    irl_founds functions;
    bool has_undescribed; // among the functions, one is known only by its symbol
    struct irl_type *type;
    struct irl_type *named_in; // the class in which a member was looked up
    struct irl_namespace *space;
    const char *text;
};

enum irl_wanted {
    IRL_WANT_ANY,
    IRL_WANT_CALLABLE, // the same, with the functions that only other units describe
    IRL_WANT_SCOPE,    // types and namespaces alone, as before a `::`
};

/** A name, which may be qualified. It reads only the frame's unit, and @p frame may be NULL. */
struct irl_meaning irl_lookup(struct irl_stop *stop, struct irl_frame *frame, const char *name,
                              enum irl_wanted wanted);
/** A simple name in a class and its bases. */
struct irl_meaning irl_lookup_member(struct irl_stop *stop, struct irl_type *class,
                                     const char *name, enum irl_wanted wanted);
/**
 * Adds the functions of that name in the namespaces and among the friends of the types of
 * @p arguments. For an operator, also those outside classes that the frame sees.
 */
void irl_lookup_by_arguments(struct irl_stop *stop, struct irl_frame *frame, const char *name,
                             const struct irl_value *arguments, size_t count,
                             struct irl_meaning *into);
/** Where C++ finds nothing: the nearest that the program has of that name, in any scope or unit. */
bool irl_find_anywhere(struct irl_stop *stop, struct irl_frame *frame, enum irl_name_kind kind,
                       const char *name, struct irl_found *ret);
/**
 * Whether a function outside classes is defined further down than the frame stands, and no earlier
 * declaration of it can be found.
 */
bool irl_may_be_undeclared(struct irl_frame *frame, struct irl_found function);
/** The template arguments in @p text, up to its end or a `>`, with typedefs and constants resolved.
 */
const char *irl_spell_arguments(struct irl_stop *stop, struct irl_frame *frame, const char *text);
/** Where the last part of a qualified name starts. */
const char *irl_last_component(const char *name);

/** The value of an IRL_MEANS_STATIC. */
struct irl_value irl_static_value(struct irl_stop *stop, int thread, struct irl_found found);
/** The value of an IRL_MEANS_FIELD in @p object. False if its class is not one part of that. */
bool irl_field_value(struct irl_stop *stop, const struct irl_value *object,
                     const struct irl_meaning *meaning, struct irl_value *ret);
/** The part of @p object that is of @p class. False unless there is exactly one. */
bool irl_base_value(struct irl_stop *stop, const struct irl_value *object, struct irl_type *class,
                    struct irl_value *ret);
/** The closure of the lambda that @p frame runs. */
bool irl_frame_closure(struct irl_frame *frame, struct irl_value *ret);
/**
 * Where a function's code starts, or 0 if the program has none for it.
 * @param[out] is_resolver It is an indirect function's, and returns the real address.
 */
uint64_t irl_function_address(struct irl_stop *stop, struct irl_found function, bool *is_resolver);
