// What the files that read rules share.
#pragma once

#include "irlens/protocol.h"
#include "rules.h"

struct irl_rule_reader {
    struct irl_arena *arena;
    const struct irl_form *forms; // of this file, the latest first
};

typedef IRL_VEC(int) irl_line_numbers;

/**
 * JSON as editors save it: with a byte order mark, comments or trailing commas.
 * @param[out] lines Of each object that is an element of a top-level array; on the heap.
 * @return An error that starts with "@p file:LINE".
 */
struct irl_error *irl_parse_saved_json(const char *file, const char *text, size_t length,
                                       irl_line_numbers *lines, cJSON **ret);
/** The error for a @p word that is no @p what, with the nearest of @p known, a list with spaces. */
struct irl_error *irl_no_such(const char *what, const char *word, const char *known);
/** Refuses what is no object, and keys that are repeated or, unless @p known is NULL, unknown. */
struct irl_error *irl_check_keys(const cJSON *json, const char *known);

/** Leaves @p ret alone if @p json is NULL, as does the next. */
struct irl_error *irl_read_expression(const struct irl_rule_reader *reader, const cJSON *json,
                                      struct irl_expr **ret);
struct irl_error *irl_read_precedence(const cJSON *json, int *ret);
struct irl_error *irl_read_templates(const struct irl_rule_reader *reader, const cJSON *json,
                                     int precedence, irl_templates *into);
/** Fills @p rule, whose `origin` is set, from an entry of `views`. */
struct irl_error *irl_read_rule(const struct irl_rule_reader *reader, const cJSON *json,
                                struct irl_rule *rule);
