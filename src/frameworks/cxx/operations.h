// The standard library's operators and accessors, answered from memory.
//
// Where C++ gives an expression a meaning, these give that value or an error. IRL_ERROR_UNKNOWN
// lets the program's own code answer, where it may run. Where C++ rejects the expression they have
// no say: they leave `type` NULL in their result, and the conveniences of irlens apply.
#pragma once

#include "position.h"

/** A value as the library's code sees it. */
struct irl_std_operand {
    enum irl_std_family family;   // IRL_STD_NO_FAMILY if it is none of the library's
    struct irl_value value;       // as it was given
    struct irl_std_object object; // itself or its base; `class` is NULL in an iterator of irlens's
};

/** @param member What is asked of it. A derived class that declares that has no family. */
struct irl_std_operand irl_std_operand(struct irl_viewer *viewer, const struct irl_value *value,
                                       const char *member);
/** What an operand holds or points to, under its declared type. `type` is NULL if it has nothing.
 */
struct irl_value irl_std_content(struct irl_viewer *viewer, const struct irl_std_operand *operand);
/** As irl_std_position_of(), for an iterator or a class that derives from one. */
const char *irl_std_operand_position(struct irl_viewer *viewer,
                                     const struct irl_std_operand *operand,
                                     struct irl_std_position *ret);
bool irl_std_is_weak(const struct irl_std_operand *operand);
/** The pointer that a smart pointer stores. */
struct irl_value irl_std_stored_pointer(struct irl_viewer *viewer,
                                        const struct irl_std_operand *operand);
/** Whether an optional, an any or a function holds something. */
struct irl_error *irl_std_is_engaged(struct irl_viewer *viewer,
                                     const struct irl_std_operand *operand, bool *ret);
/** `x[key]` of a container, a string or a bitset. */
struct irl_error *irl_std_subscript(struct irl_view_host *host,
                                    const struct irl_std_operand *operand,
                                    const struct irl_value *key, struct irl_value *ret);

static inline struct irl_error *irl_std_unusable(const char *trouble)
{
    return trouble ? irl_fail_on(trouble, "an operand") : NULL;
}

static inline bool irl_std_is_scalar(const struct irl_value *value)
{
    return !value->node &&
           (irl_kind_is_number(irl_value_kind(value)) || irl_value_kind(value) == IRL_TYPE_POINTER);
}

bool irl_std_is_comparison(const char *token);
/** What the comparison @p token gives for two values whose order is the sign of @p order. */
struct irl_value irl_std_verdict(struct irl_viewer *viewer, const char *token, int order);

// ---- In compare.c ----

/** Whether `a TOKEN b` is true. */
struct irl_error *irl_std_holds(struct irl_view_host *host, const char *token,
                                const struct irl_value *a, const struct irl_value *b, bool *ret);
/** The order of two values, from `<` alone. */
struct irl_error *irl_std_order(struct irl_view_host *host, const struct irl_value *a,
                                const struct irl_value *b, int *ret);
/** A string, a string view, a literal or a C string. `first.type` is NULL for any other value. */
struct irl_error *irl_std_text_of(struct irl_viewer *viewer, const struct irl_value *value,
                                  struct irl_std_text *ret);
/** The order of two texts whose characters have one size. */
struct irl_error *irl_std_order_texts(struct irl_viewer *viewer, const struct irl_std_text *a,
                                      const struct irl_std_text *b, int *ret);
struct irl_error *irl_std_compare(struct irl_view_host *host, const char *token,
                                  const struct irl_std_operand operands[2], struct irl_value *ret);

// ---- In durations.c ----

/** A comparison or arithmetic in which at least one operand is a duration. */
struct irl_error *irl_std_operate_on_durations(struct irl_view_host *host, const char *token,
                                               const struct irl_std_operand operands[2],
                                               struct irl_value *ret);

// ---- In bitsets.c ----

/** `==` or `!=` in which at least one operand is a bitset. */
struct irl_error *irl_std_compare_bitsets(struct irl_view_host *host, const char *token,
                                          const struct irl_std_operand operands[2],
                                          struct irl_value *ret);
/** `count()`, `any()`, `none()`, `all()`, `to_ulong()` or `to_ullong()`. */
struct irl_error *irl_std_summarise_bitset(struct irl_viewer *viewer,
                                           const struct irl_std_object *bitset, const char *name,
                                           struct irl_value *ret);

// ---- In keys.c ----

/** `count`, `contains`, `find`, `lower_bound` or `upper_bound` of a map or a set. */
struct irl_error *irl_std_look_up(struct irl_view_host *host, const struct irl_std_object *object,
                                  const char *name, const struct irl_value *key,
                                  struct irl_value *ret);
