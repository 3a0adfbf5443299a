// A node is a value opened for display. Views fill nodes in; rows, text and expressions read them.
#pragma once

#include "irlens/facts.h"
#include "irlens/passes.h"

struct irl_printer;
struct irl_rule;
struct irl_view_host;

struct irl_entry {
    struct irl_value key; // `type` is NULL in a sequence
    struct irl_value value;
};

/** Any op may be NULL. */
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
    /** For a long list that a view has made up: the same for @p other, or NULL. See walk.h. */
    struct irl_node *(*reopen)(struct irl_viewer *other, const struct irl_node *);
};

struct irl_node {
    const struct irl_node_ops *ops;
    void *data; // the view's own
    const struct irl_rule *rule;
    struct irl_custom *custom; // a view on top of all else here, or NULL
    struct irl_node *pointee;  // what a C pointer to a class or an array points to

    struct irl_value value;  // as it was given
    struct irl_value object; // the class whose members are the fields; `type` is NULL if none
    struct irl_value real;   // the C++ object that a handle or pointer stands for, likewise
    struct irl_value number; // what it counts as in arithmetic, likewise
    const char *trouble;     // shown in place of any text
    const char *words;       // a text that is given, and not worked out
    const char *note;        // becomes a row

    const char *type_name;  // by default, that of `value`
    const char *kind, *key; // of an IR node: "Add", "tir.Add"
    uint64_t identity;      // one address for an object, however it is reached; or 0
    uint64_t references;    // 0 if they are not counted

    const char *language; // of an IR node that is not `labelled`: "mlir" or "ll"
    const char *searched; // if set, $find enters the elements and this field ("": none) only
    const struct irl_std_position *position; // of an iterator that `begin()` or the like gave
    const struct irl_line *source;           // a place in a file that its row links to

    const char *string;             // terminated; NULL unless it reads as one
    uint64_t length, length_beyond; // bytes in `string`, and the most characters that it leaves out
    uint64_t units, units_at;       // the string's code units in the program, if it is there
    uint64_t count, first_index;
    uint8_t unit_size;
    uint8_t bit_width; // of an APInt that has a `number`
    bool has_sign;     // that is an APSInt

    bool viewed;                // so it has a `[raw]` row
    bool labelled;              // its own row reads "Kind: text"
    bool keyed;                 // its elements have keys
    bool keys_repeat;           // equal keys may follow one another
    bool subscripts_as_pointer; // `x[1]` is C's, on `number`
    bool unquoted;              // its string is a word, such as a dtype
    bool via_pointer;           // `value` is a C pointer to what the node shows
    bool is_ir_object;          // `value` is an IR node itself, and no handle to one
    bool has_fields;            // known without listing them
    bool is_slice;              // its children's paths start from the whole

    // Caches.
    irl_rows *fields;
    unsigned fields_changes; // of the stop, when they were read
    bool fields_partial;
    const char *summary;
};

enum { IRL_STRING_LIMIT = 1 << 16 };

struct irl_views {
    struct irl_modules *modules;
    const struct irl_frameworks *frameworks;
    struct irl_arena arena;
    struct irl_rules *rules;
    irl_findings_list findings;
    struct irl_table loadable_ops; // patterns for which irl_mlir_may_load_op() has held
    struct irl_table std_classes;
    unsigned std_generation; // of the modules
    struct irl_tvm *tvm;
    struct irl_llvm *llvm;
    struct irl_mlir *mlir;
};

/** Makes the frameworks forget any other viewer, which is about to be destroyed. */
void irl_views_return_to(struct irl_viewer *viewer);

/** Never NULL. Opening the same value again at one stop is cheap. */
struct irl_node *irl_open(struct irl_viewer *viewer, const struct irl_value *value);
/** Makes @p node show what @p inner shows, while its `[raw]` row stays its own. */
void irl_node_forward(struct irl_viewer *viewer, struct irl_node *node,
                      const struct irl_value *inner);
/** A value that is nothing but @p node, which it copies. */
struct irl_value irl_node_value(struct irl_viewer *viewer, struct irl_node node);
/** Makes @p node the elements of a C array. */
void irl_node_set_array(struct irl_viewer *viewer, struct irl_node *node,
                        const struct irl_value *first, uint64_t count);
/** Makes @p node a string of @p length characters of @p width bytes. */
void irl_node_set_string(struct irl_viewer *viewer, struct irl_node *node, uint64_t address,
                         uint64_t length, unsigned width);
/** @p node, or a copy that has up to IRL_DOCUMENT_LIMIT characters of a string that it cuts. */
struct irl_node *irl_whole_string(struct irl_viewer *viewer, struct irl_node *node);
/** The @p length bytes at @p address, as a string. */
struct irl_value irl_string_at(struct irl_viewer *viewer, uint64_t address, uint64_t length);
/** Text that is shown as it is, without quotes. */
struct irl_value irl_words(struct irl_viewer *viewer, const char *text);
const irl_rows *irl_node_fields(struct irl_viewer *viewer, struct irl_node *node);
void irl_add_member_rows(struct irl_viewer *viewer, const struct irl_value *object, irl_rows *into);
/** The container that is all there is to an IR node, such as a SeqStmt; otherwise @p node. */
struct irl_node *irl_container_of(struct irl_viewer *viewer, struct irl_node *node);
/** Equal for two nodes only if they show one object; 0 if the node is none. */
uint64_t irl_node_identity(const struct irl_node *node);
/** The class or array that @p node points to; otherwise @p node. */
struct irl_node *irl_node_object(struct irl_node *node);
/** Tells the rows from @p first on what is above them, and marks those that lead back there. */
void irl_link_rows(struct irl_viewer *viewer, const struct irl_row *parent, irl_rows *rows,
                   size_t first);
/** The path of @p row without that mark. */
const char *irl_forward_path(struct irl_viewer *viewer, const struct irl_row *row);
const char *irl_ancestor_summary(struct irl_viewer *viewer, const char *summary);
/** The type in the row of @p value, which @p node shows; may be NULL. */
const char *irl_shown_type(const struct irl_node *node, const struct irl_value *value);
/** The text of the `[note]` row, or NULL. Printing a node may give it one. */
const char *irl_node_note(const struct irl_node *node);
static inline bool irl_node_is_ir(const struct irl_node *node)
{
    return (node->labelled || node->language) && !node->trouble;
}
/** A C pointer to the object that a handle stands for. */
struct irl_value irl_pointer_to_object(struct irl_viewer *viewer, const struct irl_node *node);
/** The child at a position among the fields and then the elements. */
struct irl_row irl_row_at(struct irl_viewer *viewer, const struct irl_row *parent,
                          uint64_t position);
/**
 * The nodes under @p root, itself included, whose kind, key or base fits @p pattern; each once.
 * It fails if the program has no such kind.
 */
struct irl_error *irl_find_nodes(struct irl_viewer *viewer, const struct irl_row *root,
                                 const char *pattern, struct irl_value *ret);
bool irl_node_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                     struct irl_value *ret);
struct irl_entry irl_node_element(struct irl_viewer *viewer, struct irl_node *node, uint64_t index);
static inline bool irl_node_has_elements(const struct irl_node *node)
{
    return node->ops->element && !node->trouble && node->count <= INT32_MAX;
}
struct irl_error *irl_slice(struct irl_viewer *viewer, struct irl_node *whole, uint64_t first,
                            uint64_t last, struct irl_value *ret);

// ---- The views. Each is given a node with `value` set, and says whether it is its own. ----

void irl_open_plain(struct irl_viewer *viewer, struct irl_node *node);
bool irl_open_std(struct irl_viewer *viewer, struct irl_node *node);
/** Gives a plain node the view of its base, if that is from the standard library. */
void irl_open_std_heir(struct irl_viewer *viewer, struct irl_node *node);
/** The operators of the standard library's classes. It answers as irl_view_operate() does. */
struct irl_error *irl_std_operate(struct irl_view_host *host, const struct irl_operation *operation,
                                  struct irl_value *ret);
/** Their accessors. No error and no `type` in @p ret mean that the library has no say. */
struct irl_error *irl_std_method(struct irl_view_host *host, const struct irl_call *call,
                                 struct irl_value *ret);
/** `std::nullopt` or `std::string::npos`, where debug info lacks it. */
bool irl_std_constant(struct irl_viewer *viewer, struct irl_frame *frame, const char *name,
                      struct irl_value *ret);
/** The same for a member of @p class. */
bool irl_std_static(struct irl_viewer *viewer, struct irl_type *class, const char *name,
                    struct irl_value *ret);
/** Adds StmtMutator's members to a plain node whose base of that class has no debug info. */
void irl_tvm_complete_mutator(struct irl_viewer *viewer, struct irl_node *node);
bool irl_open_tvm(struct irl_viewer *viewer, struct irl_node *node);
/** The TVM object whose header is at @p address. */
struct irl_value irl_tvm_object(struct irl_viewer *viewer, uint64_t address);
/** `tvm::tir::AddNode` gives "Add". */
const char *irl_tvm_stem(struct irl_arena *arena, const char *class_name);
void irl_tvm_destroy(struct irl_tvm *tvm);
bool irl_open_mlir(struct irl_viewer *viewer, struct irl_node *node);
/**
 * How far apart MLIR's regions or operands are in an array. 0 for any other class, or if unknown.
 * @param first The first element; 0 if there is none, and then the size is not to be relied on.
 */
uint64_t irl_mlir_class_size(struct irl_viewer *viewer, const char *class_name, uint64_t first);
/** Where MLIR's ops or blocks have the links of their list, of which @p link is one. */
bool irl_mlir_links(struct irl_viewer *viewer, const char *class_name, uint64_t link,
                    uint64_t *ret);
void irl_mlir_destroy(struct irl_mlir *mlir);
/** LLVM's containers and IR, and classes derived from them. */
bool irl_open_llvm(struct irl_viewer *viewer, struct irl_node *node);
void irl_llvm_destroy(struct irl_llvm *llvm);

// ---- Printing. A view emits pieces; nested values are expanded later, if there is room. ----

struct irl_style {
    int precedence; // parenthesise a value that binds less tightly
    bool own_row;   // in the form that its own row has
    bool whole;     // it is what a document is of
    bool bare;      // a string without quotes
    bool hex;
};

struct irl_list_style {
    struct irl_style each;
    bool lines;            // one to a line; otherwise joined by commas
    bool fields;           // the node's fields and not its elements
    const char *separator; // in place of the comma and space, or NULL
};

struct irl_viewer *irl_printer_viewer(const struct irl_printer *printer);
/** How the node that is being printed was asked for. */
const struct irl_style *irl_printer_style(const struct irl_printer *printer);
/** @p text must last as long as the stop. */
void irl_print(struct irl_printer *printer, const char *text);
void irl_printf(struct irl_printer *printer, const char *format, ...) IRL_PRINTF(2);
void irl_print_value(struct irl_printer *printer, const struct irl_value *value,
                     struct irl_style style);
void irl_print_list(struct irl_printer *printer, struct irl_node *node,
                    struct irl_list_style style);
/** A new line, or @p in_one_line where there is only one. */
void irl_print_break(struct irl_printer *printer, const char *in_one_line);
void irl_print_indent(struct irl_printer *printer, int change);
/** Says how tightly the text that is being printed binds. */
void irl_print_precedence(struct irl_printer *printer, int precedence);
/** @p name, with a suffix if another object has it in this text. */
void irl_print_name(struct irl_printer *printer, const char *name, uint64_t identity);
/** What follows may use again the names that were given so far. */
void irl_print_forget_names(struct irl_printer *printer);
/** Drops what the current node has printed. */
void irl_print_restart(struct irl_printer *printer);
/** Prints a node as its ops or the defaults do, with no rule. */
void irl_print_default(struct irl_printer *printer, struct irl_node *node);

/** One line of at most IRL_SUMMARY_LIMIT characters, shortened by leaving out subtrees. */
const char *irl_summary(struct irl_viewer *viewer, const struct irl_value *value,
                        struct irl_style style);

// ---- Expressions ----

struct irl_view_host {
    struct irl_expr_host host;
    struct irl_viewer *viewer;
    struct irl_node *subject; // in a rule: names are its members
};

struct irl_view_host irl_host_for(struct irl_viewer *viewer, struct irl_frame *frame,
                                  struct irl_node *subject);
struct irl_error *irl_call_builtin(struct irl_view_host *host, const struct irl_call *call,
                                   struct irl_value *ret);
/** As irl_expr_equal(), but two constants of one value are two keys if each is an IR node. */
bool irl_is_same_key(struct irl_expr_host *host, const struct irl_value *a,
                     const struct irl_value *b);
/** What a class of LLVM's, MLIR's or TVM's is in a condition. False if its view does not tell. */
bool irl_view_truth(struct irl_viewer *viewer, const struct irl_value *value, bool *ret);
/** The operators of APInt and APSInt. It answers as irl_view_operate() does. */
struct irl_error *irl_apint_operate(struct irl_view_host *host,
                                    const struct irl_operation *operation, struct irl_value *ret);
/** The `operate` operation of expressions: the operators of the classes that the views know. */
struct irl_error *irl_view_operate(struct irl_expr_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret);
/** Answers a method from memory. IRL_ERROR_UNKNOWN if only the program's own code can. */
struct irl_error *irl_call_method(struct irl_view_host *host, const struct irl_call *call,
                                  struct irl_value *ret);
/**
 * The class, among @p type and its bases, whose member function @p name a call would find; or NULL.
 * @param[out] result The type that the first function of that name returns. May be NULL.
 */
struct irl_type *irl_declaring_class(struct irl_type *type, const char *name,
                                     struct irl_type **result);
/** Whether a class is in the namespace of LLVM, MLIR or TVM. */
bool irl_is_compiler_class(struct irl_type *type);
void irl_builtin_names(struct irl_arena *arena, irl_strings *into);
/** A variable, register or scope, as seen from @p frame. */
struct irl_error *irl_frame_lookup(struct irl_viewer *viewer, struct irl_frame *frame,
                                   const char *name, struct irl_value *ret);
void irl_engine_locals(struct irl_viewer *viewer, struct irl_frame *frame, irl_rows *into);
