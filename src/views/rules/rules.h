// The rule language of the built-in views and of view files. docs/rules.md describes it.
#pragma once

#include "../internal.h"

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
    const char *text;      // of a value: what joins its elements, or NULL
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

/** Where items come from, and how each becomes an element. */
struct irl_items {
    enum irl_items_kind { IRL_ITEMS_ARRAY, IRL_ITEMS_LIST, IRL_ITEMS_OF, IRL_ITEMS_STRING } kind;
    struct irl_expr *start; // `data`, `first` or `of`
    struct irl_expr *size, *next, *end, *where, *key, *value, *count;
    bool flatten;
};

struct irl_case {
    const char *pattern; // for the tag's name; NULL for a range of numbers
    int64_t low, high;
    const char *class_name;
};

struct irl_subclass {
    struct irl_expr *of, *tag, *deleter;
    const char *pattern;
    IRL_VEC(struct irl_case) cases;
};

struct irl_renaming {
    const char *from, *to;
};

/** One entry of `views`, or one of its `fields`. */
struct irl_rule {
    const char *origin; // its file and first pattern, for messages
    irl_strings types, keys;
    struct irl_expr *as, *kind, *value;
    IRL_VEC(struct irl_items) items;
    const struct irl_subclass *subclass;
    irl_templates text, summary;
    IRL_VEC(const struct irl_rule *) fields;
    irl_strings hide;
    IRL_VEC(struct irl_renaming) rename;
    bool named; // `text` only names the value, so a document of it is its `summary`
    bool alone; // it inherits nothing
    bool says_node, node;

    // Of a field.
    const char *name;
    struct irl_expr *condition;
};

typedef IRL_VEC(const struct irl_rule *) irl_rule_list;

/** All that some rules say of one class. Of each aspect, the nearest rule that has it decides. */
struct irl_view {
    irl_rule_list rules, fields; // rules: the nearest first
    const struct irl_rule *content, *subclass, *kind, *value, *text, *node;
    struct irl_type *content_base; // the base that `content` is for, or NULL for the class itself
    bool alone, has_summary, edits_rows;
};

/** A view at work on one node. Copies of the node share it. */
struct irl_custom {
    const struct irl_node_ops *ops; // `fields` and `member`, in place of the node's own
    const struct irl_view *view;
    struct irl_node *subject; // whose members the view's names mean
    struct irl_node *under;   // the node without the view's text and rows
    struct irl_known_field *fields;
    const char *note;
};

struct irl_rules {
    struct irl_arena *arena;
    irl_rule_list built_in, own; // own: from view files
    struct irl_table by_type, views, classes;
    int nesting;   // of evaluations in progress
    bool too_deep; // so all of those fail
    /** irl_summary(), which prints by the rules in its turn. A map's keys are sorted by it. */
    const char *(*summary)(struct irl_viewer *, const struct irl_value *, struct irl_style);
};

// ---- Reading ----

/** The built-in rules. */
struct irl_rules *irl_rules_create(struct irl_arena *arena,
                                   const struct irl_frameworks *frameworks);
void irl_rules_deinit(struct irl_rules *rules);

// ---- Choosing ----

/** What the view files say of @p type and @p key, either of which may be NULL; NULL if nothing. */
const struct irl_view *irl_view_for(struct irl_rules *rules, struct irl_type *type,
                                    const char *key);
const struct irl_view *irl_view_of_rule(struct irl_rules *rules, const struct irl_rule *rule);
/** The class or base of @p type that @p rule is for, or NULL. */
struct irl_type *irl_rule_class(const struct irl_rule *rule, struct irl_type *type);
/** A member's row or, with @p backwards, a row's member; NULL if it is not renamed. */
const char *irl_view_renamed(const struct irl_view *view, const char *name, bool backwards);
bool irl_view_hides(const struct irl_view *view, const char *member);

// ---- Evaluating ----

/** An element of a list that a rule is looking at. */
struct irl_item {
    struct irl_node *owner;
    uint64_t index;
    struct irl_entry entry;
};

/** What names mean in a rule: members of the subject or, if there is none, of the item. */
struct irl_rule_scope {
    struct irl_view_host view;
    const struct irl_rule *rule;
    const struct irl_item *item; // or NULL
};

struct irl_rule_scope irl_rule_scope(struct irl_viewer *viewer, const struct irl_rule *rule,
                                     struct irl_node *subject, const struct irl_item *item);
struct irl_error *irl_rule_evaluate(struct irl_rule_scope *scope, const struct irl_expr *expr,
                                    struct irl_value *ret);
struct irl_error *irl_rule_integer(struct irl_rule_scope *scope, const struct irl_expr *expr,
                                   uint64_t *ret);
/** The result as a C pointer: an array decays, and a handle gives its object. */
struct irl_error *irl_rule_pointer(struct irl_rule_scope *scope, const struct irl_expr *expr,
                                   struct irl_value *ret);
/** What cannot be read meets no condition; only a name that means nothing is an error. */
struct irl_error *irl_rule_test(struct irl_rule_scope *scope, const struct irl_expr *condition,
                                bool *ret);
struct irl_error *irl_rule_type(struct irl_rule_scope *scope, const char *name,
                                struct irl_type **ret);

// ---- Applying ----

/** Lets the view files reshape a node that the built-in views have opened. */
void irl_view_files_apply(struct irl_viewer *viewer, struct irl_node *node);
/** Gives @p node the `as`, `array`, `list`, `elements` or `string` of the scope's rule. */
struct irl_error *irl_rule_fill(struct irl_rule_scope *scope, struct irl_node *node);
/** Moves a plain node to its real class, or makes it show what `of` points to. */
struct irl_error *irl_rule_subclass(struct irl_viewer *viewer, struct irl_node *node,
                                    const struct irl_rule *rule);
/** Takes @p error, and leaves it as the note of @p node. */
void irl_rule_misfit(struct irl_viewer *viewer, struct irl_node *node, const struct irl_rule *rule,
                     struct irl_error *error);

/** Takes @p error, and gives the value that shows it in a row. */
struct irl_value irl_rule_failure(struct irl_viewer *viewer, struct irl_error *error);
/** A class's own name, or that of its typedef if it has none. */
const char *irl_class_name(struct irl_type *type);

/** From now on @p view gives the text and the rows of @p node. */
void irl_custom_attach(struct irl_viewer *viewer, struct irl_node *node,
                       const struct irl_view *view);
/** Makes @p raw, the plain node of a value, hold all the members that @p shown may hide. */
void irl_custom_raw(struct irl_viewer *viewer, struct irl_node *raw, const struct irl_node *shown);

/** False if the node's rules have no text for it. */
bool irl_rule_print(struct irl_printer *printer, struct irl_node *node);
/** Equal for two pieces only if they give the same text for one object; 0 if they are of none. */
uint64_t irl_text_identity(const struct irl_node *node, const struct irl_style *style);
