// A node is a value opened for display. Views fill nodes in; rows, text and expressions read them.
#pragma once

#include "irlens/facts.h"

struct irl_custom;
struct irl_node_cache;
struct irl_printer;
struct irl_rule;
struct irl_view_host;

struct irl_entry {
    struct irl_value key; // `type` is NULL in a sequence
    struct irl_value value;
};

/** What one kind of node does. Each kind keeps its own state in `data`. Any member may be NULL. */
struct irl_node_ops {
    /** By default: the trouble, the string, the elements or the fields. */
    void (*print)(struct irl_printer *, struct irl_node *);
    /** By default: the members of `object`. A row's path may be left NULL. */
    void (*fields)(struct irl_viewer *, struct irl_node *, irl_rows *into);
    /** A member that expressions may use although it is no field. */
    bool (*member)(struct irl_viewer *, struct irl_node *, const char *name, struct irl_value *ret);
    /** Needed by a node that has elements. @p index is below `count`. */
    struct irl_entry (*element)(struct irl_viewer *, struct irl_node *, uint64_t index);
    /** For elements that have names and paths of their own. */
    struct irl_row (*row)(struct irl_viewer *, struct irl_node *, uint64_t index);
    /** Answers a method from memory. IRL_ERROR_UNKNOWN leaves it to the common accessors. */
    struct irl_error *(*method)(struct irl_view_host *, struct irl_node *, const struct irl_call *,
                                struct irl_value *ret);
    /** The value that a map has for a key. By default the keys are tried in turn. */
    struct irl_error *(*find)(struct irl_view_host *, struct irl_node *,
                              const struct irl_value *key, struct irl_value *ret);
    /** Whether equal keys may follow one another, as in a multimap. */
    bool (*keys_repeat)(const struct irl_node *);
    /**
     * The only field that `$find` enters beside the elements, or "" for none. By default, and if
     * this gives NULL, it enters each field that does not lead back.
     */
    const char *(*searched_field)(struct irl_viewer *, const struct irl_node *);
    /** The place in a file that its row links to, or NULL. */
    const struct irl_line *(*source)(struct irl_viewer *, const struct irl_node *);
    /** For a long list that a view has made up: the same for @p other, or NULL. See walk.h. */
    struct irl_node *(*reopen)(struct irl_viewer *other, const struct irl_node *);
    /** Whether a member of `object` says so little that it goes after the others. */
    bool (*comes_last)(struct irl_viewer *, const struct irl_node *, const struct irl_row *field);

    const char *language; // the suffix of its document, if it has a syntax but no framework
    bool has_fields;      // always, so that they need not be listed to know it
    bool is_literal;      // its text, unless that is cut, is an expression that gives it
    bool copies_whole;    // a copy of it is its document, as for IR and strings
    bool is_pointer;      // to a class or an array, whose node is `data`
};

/** The text of a node that reads as a string. Nodes share it, so it never changes. */
struct irl_string {
    const char *text;         // UTF-8, terminated
    uint64_t length;          // of `text`, in bytes
    uint64_t length_beyond;   // the most characters that `text` leaves out
    uint64_t units, units_at; // its code units in the program, if it is there
    uint8_t unit_size;
    bool unquoted; // it is a word, such as a dtype
};

/** Only irl_node_copy() and irl_node_become() copy one that has been opened. */
struct irl_node {
    const struct irl_node_ops *ops;
    void *data;             // the state that goes with `ops`
    struct irl_value value; // as it was given
    const char *trouble;    // shown in place of any text

    // What it holds.
    uint64_t count; // of its elements
    const struct irl_string *string;
    const char *words;       // a text that is given, and not worked out
    struct irl_value number; // what it counts as in arithmetic; `type` is NULL if nothing
    struct irl_value object; // the class whose members are its fields, likewise
    const char *note;        // becomes a row

    // What it is.
    struct irl_value real;  // the C++ object that a handle or pointer stands for, likewise
    const char *type_name;  // by default, that of `value`
    const char *kind, *key; // of an IR node: "Add", "tir.Add"
    const struct irl_framework *framework; // whose IR it is; set for a view that gives it a key
    uint64_t identity;                     // one address for an object, however it is reached; or 0
    uint64_t references;                   // 0 if they are not counted

    bool viewed : 1;                // so it has a `[raw]` row
    bool labelled : 1;              // it is IR, and its own row reads "Kind: text"
    bool keyed : 1;                 // its elements have keys
    bool via_pointer : 1;           // `value` is a C pointer to what the node shows
    bool is_ir_object : 1;          // `value` is an IR node itself, and no handle to one
    bool subscripts_as_pointer : 1; // `x[1]` is C's, on `number`

    // For the views to set.
    const struct irl_rule *rule; // the built-in one that gives its text
    struct irl_custom *custom;   // a view of a file, on top of all else here
    struct irl_node_cache *cache;
};

enum { IRL_STRING_LIMIT = 1 << 16 };

// ---- What lasts from stop to stop ----

/** Something that a framework keeps for as long as the views last. Its address names it. */
struct irl_state_type {
    size_t size;
    // Each may be NULL.
    void (*init)(void *state, struct irl_views *views); // it is zeroed before
    void (*deinit)(void *state);
    /** Forgets any viewer but this one: a long walk is about to destroy those that it made. */
    void (*return_to)(struct irl_viewer *viewer);
};

struct irl_views {
    struct irl_modules *modules;
    const struct irl_frameworks *frameworks;
    struct irl_arena arena;

    // Private.
    struct irl_rules *rules;
    irl_findings_list findings;
    IRL_VEC(struct irl_state {
        const struct irl_state_type *type;
        void *data;
    })
    states;
    // Opening a value and evaluating an expression lead to each other, and to all else here.
    void (*open)(struct irl_viewer *viewer, struct irl_node *node);
    const struct irl_expr_ops *expr_ops;
};

/** The state of this type. It is made on first use, in the arena of the views. */
void *irl_views_state(struct irl_views *views, const struct irl_state_type *type);
/** The framework whose namespace a qualified @p name is in, or NULL. */
const struct irl_framework *irl_framework_of_name(const struct irl_views *views, const char *name);

/** What the framework of a class says of it by its canonical name. */
struct irl_class_traits irl_class_traits(const struct irl_views *views, const char *class_name);

// ---- Making nodes ----

/** Never NULL. Opening the same value again at one stop is cheap. */
struct irl_node *irl_open(struct irl_viewer *viewer, const struct irl_value *value);
/** Fills @p node in as C or C++ has its value, with no view. */
void irl_open_plain(struct irl_viewer *viewer, struct irl_node *node);
/** Takes all from @p node but its value. */
void irl_node_reset(struct irl_node *node);
/** A copy in the stop's arena, which may be changed. */
struct irl_node *irl_node_copy(struct irl_viewer *viewer, const struct irl_node *node);
/** Makes @p node all that @p other is, but for its value. */
void irl_node_become(struct irl_node *node, const struct irl_node *other);
/** Makes @p node show what @p inner shows, while its `[raw]` row stays its own. */
void irl_node_forward(struct irl_viewer *viewer, struct irl_node *node,
                      const struct irl_value *inner);
/** A value that is nothing but @p node, which it copies. */
struct irl_value irl_node_value(struct irl_viewer *viewer, struct irl_node node);
/** Text that is shown as it is, without quotes. */
struct irl_value irl_words(struct irl_viewer *viewer, const char *text);
/** Makes @p node the elements of a C array. */
void irl_node_set_array(struct irl_viewer *viewer, struct irl_node *node,
                        const struct irl_value *first, uint64_t count);
void irl_add_member_rows(struct irl_viewer *viewer, const struct irl_value *object, irl_rows *into);
/** A `searched_field` for nodes in whose fields there is nothing to find. */
const char *irl_no_searched_field(struct irl_viewer *viewer, const struct irl_node *node);

// ---- Strings ----

/** Makes @p node the string in the program of @p length characters of @p width bytes. */
void irl_node_set_string(struct irl_viewer *viewer, struct irl_node *node, uint64_t address,
                         uint64_t length, unsigned width);
/** The @p length bytes at @p address, as a string. */
struct irl_value irl_string_at(struct irl_viewer *viewer, uint64_t address, uint64_t length);
/** A string that is not in the program. It borrows @p text, which must be terminated. */
const struct irl_string *irl_string_of(struct irl_viewer *viewer, const char *text, size_t length);
/** The same for one that is shown without quotes. */
const struct irl_string *irl_word_of(struct irl_viewer *viewer, const char *word);
/** @p string or, if it is cut, up to IRL_DOCUMENT_LIMIT characters of it. NULL stays NULL. */
const struct irl_string *irl_whole_string(struct irl_viewer *viewer,
                                          const struct irl_string *string);

/** NULL unless @p node reads as a string. */
static inline const char *irl_node_text(const struct irl_node *node)
{
    return node->string ? node->string->text : NULL;
}

// ---- Built-in rules, which come from the frameworks' view files ----

/** The rule for a class or, failing that, for its nearest base; or NULL. */
const struct irl_rule *irl_rule_for_type(struct irl_views *views, struct irl_type *type);
const struct irl_rule *irl_rule_for_key(const struct irl_views *views, const char *key);
/** Lets @p rule, which may be NULL, shape a node. If it does not fit, it leaves a note. */
void irl_rule_apply(struct irl_viewer *viewer, struct irl_node *node, const struct irl_rule *rule);

// ---- Reading nodes ----

const irl_rows *irl_node_fields(struct irl_viewer *viewer, struct irl_node *node);
bool irl_node_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                     struct irl_value *ret);
/** The same, without the members of a handle's own class. */
bool irl_node_shown_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                           struct irl_value *ret);
struct irl_entry irl_node_element(struct irl_viewer *viewer, struct irl_node *node, uint64_t index);
/** The text of the `[note]` row, or NULL. Printing a node may give it one. */
const char *irl_node_note(const struct irl_node *node);
/** The type in the row of @p value, which @p node shows; may be NULL. */
const char *irl_shown_type(const struct irl_node *node, const struct irl_value *value);
/** Equal for two nodes only if they show one object; 0 if the node is none. */
uint64_t irl_node_identity(const struct irl_node *node);
/** The class or array that @p node points to; otherwise @p node. */
struct irl_node *irl_node_object(struct irl_node *node);
/** A C pointer to the object that a handle stands for. */
struct irl_value irl_pointer_to_object(struct irl_viewer *viewer, const struct irl_node *node);
/**
 * The nodes under @p root, itself included, whose kind, key or base fits @p pattern; each once.
 * It fails if the program has no such kind.
 */
struct irl_error *irl_find_nodes(struct irl_viewer *viewer, const struct irl_row *root,
                                 const char *pattern, struct irl_value *ret);

static inline bool irl_node_has_elements(const struct irl_node *node)
{
    return node->ops->element && !node->trouble && node->count <= INT32_MAX;
}

/** What a C pointer to a class or an array points to, or NULL. */
static inline struct irl_node *irl_node_pointee(const struct irl_node *node)
{
    return node->ops->is_pointer ? node->data : NULL;
}

/** The suffix of the node's document, if its text has a syntax of its own; or NULL. */
static inline const char *irl_node_language(const struct irl_node *node)
{
    return node->framework ? node->framework->language : node->ops->language;
}

static inline bool irl_node_is_ir(const struct irl_node *node)
{
    return (node->labelled || irl_node_language(node)) && !node->trouble;
}
