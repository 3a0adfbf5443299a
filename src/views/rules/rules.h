// The rule language, in which the built-in views are written. docs/rules.md describes it.
#pragma once

#include "../node.h"

enum irl_format {
    IRL_FORMAT_LEFT = 1 << 0,
    IRL_FORMAT_RIGHT = 1 << 1,
    IRL_FORMAT_TIGHT = 1 << 2,
    IRL_FORMAT_BARE = 1 << 3,
    IRL_FORMAT_HEX = 1 << 4,
    IRL_FORMAT_FLOAT = 1 << 5,
    IRL_FORMAT_NAME = 1 << 6,
    IRL_FORMAT_FULL = 1 << 7,
    IRL_FORMAT_LIST = 1 << 8,
    IRL_FORMAT_LINES = 1 << 9,
    IRL_FORMAT_BLOCK = 1 << 10,
    IRL_FORMAT_LAST = 1 << 11,
    IRL_FORMAT_FIELDS = 1 << 12,
    IRL_FORMAT_APART = 1 << 13,
};

struct irl_template_part {
    enum { IRL_PART_TEXT, IRL_PART_BREAK, IRL_PART_VALUE, IRL_PART_SKIP } kind;
    const char *text;
    struct irl_expr *expr; // the value; or the condition, if any, under which nothing is skipped
    size_t skip_to;        // the index of a later part
    unsigned formats;
    const struct irl_form *form; // to print the value, or each element, with
    irl_strings choices;         // the value's words, by its number
};

struct irl_template {
    struct irl_expr *condition; // or NULL
    int precedence;             // 0 if it needs no parentheses anywhere
    IRL_VEC(struct irl_template_part) parts;
};

typedef IRL_VEC(struct irl_template) irl_templates;

/** A text that the rules of one file share. */
struct irl_form {
    const char *name;
    irl_templates text;
    const struct irl_form *earlier; // it may use only these, so no form leads to itself
};

struct irl_rule {
    const char *origin; // its file and first pattern, for messages
    irl_strings types, keys;
    struct irl_expr *as, *kind, *value, *data, *size;
    irl_templates text, summary;
    bool named; // `text` only names the value, so a document of it is its `summary`
};

struct irl_rules {
    struct irl_arena *arena;
    IRL_VEC(struct irl_rule) all; // the first that fits is used
    struct irl_table by_type;
};

/** The built-in rules. */
struct irl_rules *irl_rules_create(struct irl_arena *arena);
void irl_rules_deinit(struct irl_rules *rules);
/** Adds the rules of one file. Stops at the first that is wrong. */
struct irl_error *irl_rules_add(struct irl_rules *rules, const char *file, const char *json);
/** The rule for a class or, failing that, for its nearest base; or NULL. */
const struct irl_rule *irl_rules_for_type(struct irl_rules *rules, struct irl_type *type);
const struct irl_rule *irl_rules_for_key(const struct irl_rules *rules, const char *key);

/** Lets @p rule, which may be NULL, shape a node. One that does not fit leaves a note and no more.
 */
void irl_rule_apply(struct irl_viewer *viewer, struct irl_node *node, const struct irl_rule *rule);
/** Takes @p error, and leaves it as the note of @p node. */
void irl_rule_misfit(struct irl_viewer *viewer, struct irl_node *node, const struct irl_rule *rule,
                     struct irl_error *error);
/** False if the node's rule has no text for it. */
bool irl_rule_print(struct irl_printer *printer, struct irl_node *node);
