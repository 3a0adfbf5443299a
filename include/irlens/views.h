// Values as they are shown: one line of text, and rows of children. Nothing here runs code in the
// program, and nothing fails: trouble is shown in the row that it concerns.
#pragma once

#include "irlens/expr.h"
#include "irlens/framework.h"

enum { IRL_SUMMARY_LIMIT = 200, IRL_ROW_LIMIT = 200, IRL_DOCUMENT_LIMIT = 32 << 20 };

/** The rules, and what has been learnt about one target's types. */
struct irl_views;

struct irl_views *irl_views_create(struct irl_modules *modules,
                                   const struct irl_frameworks *frameworks);
void irl_views_destroy(struct irl_views *views);
size_t irl_views_rule_count(const struct irl_views *views);

enum { IRL_VIEW_FILE_LIMIT = 1 << 20 };
/**
 * Adds the sound views of a file, after those of the files before it, and gives their number.
 * @param problems Gains a line for each thing that is wrong. It lives as long as @p views.
 */
size_t irl_views_add_file(struct irl_views *views, const char *path, irl_strings *problems);
bool irl_views_have_files(const struct irl_views *views);
void irl_views_drop_files(struct irl_views *views);

/** The views at one stop. All that it gives lives in the stop's arena. */
struct irl_viewer {
    struct irl_stop *stop;
    struct irl_arena *arena;
    struct irl_views *views;
    bool hex;                  // how integers are shown
    bool paging;               // the client copes with long lists
    bool engine_values;        // fall back on the engine's, where irlens has none
    bool logging;              // it may be asked at every op, so a line must not read the whole IR
    bool sorts_keys;           // a text is for a diff, in which the order of a map is no change
    struct irl_ir_source *ir;  // tells of passes; may be NULL
    struct irl_value returned; // by the function just stepped out of; `type` is NULL if none

    // Private.
    struct irl_viewer *home; // that a long walk has made this one for, or NULL
    struct irl_table nodes, positions;
    unsigned changes;
    int depth;
};

void irl_viewer_init(struct irl_viewer *viewer, struct irl_views *views, struct irl_stop *stop);
void irl_viewer_deinit(struct irl_viewer *viewer);
/** The viewer of the stop itself, which a long walk stands in for with others. */
static inline struct irl_viewer *irl_home_viewer(struct irl_viewer *viewer)
{
    return viewer->home ? viewer->home : viewer;
}
/** Drops what was worked out so far, after the views have changed. */
void irl_viewer_forget(struct irl_viewer *viewer);

struct irl_row {
    const char *name;
    const char *path; // an expression that gives `value` again
    struct irl_value value;
    bool back; // it leads to what holds or uses the node: whoever walks a whole tree stops here
    const struct irl_trail *above; // the objects of the rows that it is under
    bool is_postfix; // `.member` is known to follow `path` with no parentheses around that
};

typedef IRL_VEC(struct irl_row) irl_rows;
/** Declares rows that start on the stack, since what goes to the arena stays for the whole stop. */
#define IRL_PASSING_ROWS(name)                                                                     \
    struct irl_row name##_room[IRL_ROW_LIMIT];                                                     \
    irl_rows name = {.at = name##_room, .capacity = IRL_ROW_LIMIT}

/** What an editor shows of one value. */
struct irl_description {
    const char *summary;    // one line, of at most IRL_SUMMARY_LIMIT characters
    const char *type;       // may be NULL
    uint64_t address;       // of the memory that it is or points to, or 0
    uint64_t element_count; // children are its elements, and then its named rows
    bool has_named;
    bool has_view;
    bool is_settable;
    bool is_invalid;      // memory does not hold what its type says
    bool is_ir;           // so its document says more than its summary
    const char *language; // the suffix of that document, or NULL if it has no syntax of its own
    const struct irl_line *source; // the place that it stands for, or NULL
};

struct irl_description irl_describe(struct irl_viewer *viewer, const struct irl_value *value);
/** Equal for two values only if they show one object, through whatever base; 0 for no object. */
uint64_t irl_identity(struct irl_viewer *viewer, const struct irl_value *value);
/** All of a value, as indented text. */
const char *irl_document(struct irl_viewer *viewer, const struct irl_value *value);
enum { IRL_GRAPH_DEFAULT = 500, IRL_GRAPH_LIMIT = 100000 };
/** Graphviz text with at most @p limit objects, none more than @p depth edges from a root. */
const char *irl_graph(struct irl_viewer *viewer, const irl_rows *roots, size_t limit, int depth);
/** All of an IR node or a string; the summary of any other value. */
const char *irl_copy_text(struct irl_viewer *viewer, const struct irl_value *value);
/** The whole of a text that a built-in gave, or NULL for any other value. */
const char *irl_full_text(const struct irl_value *value);

/** An object that the compiler's own printer may be given. */
struct irl_printable {
    const struct irl_framework *framework;
    const char *class_name; // whose printer takes it, such as "Operation"
    uint64_t address;       // of the object, never of a handle
};

/** What @p value is or points to. Fails unless a view has checked that it is such an object. */
struct irl_error *irl_printable(struct irl_viewer *viewer, const struct irl_value *value,
                                struct irl_printable *ret);

uint64_t irl_element_count(struct irl_viewer *viewer, const struct irl_value *value);
/** Adds elements from position @p first. The work follows @p count, not the container's size. */
void irl_element_rows(struct irl_viewer *viewer, const struct irl_row *parent, uint64_t first,
                      uint64_t count, irl_rows *into);
/** Adds the fields, then `[note]` and `[raw]` if there are such. */
void irl_named_rows(struct irl_viewer *viewer, const struct irl_row *parent, irl_rows *into);
/** Adds up to @p count children from position @p first, among the elements and then those rows. */
void irl_page_rows(struct irl_viewer *viewer, const struct irl_row *parent, uint64_t first,
                   uint64_t count, irl_rows *into);
/** Adds all children, as at most IRL_ROW_LIMIT rows: a long list becomes nested ranges. */
void irl_child_rows(struct irl_viewer *viewer, const struct irl_row *parent, irl_rows *into);
/** The child that is called @p name. */
struct irl_error *irl_child_named(struct irl_viewer *viewer, const struct irl_row *parent,
                                  const char *name, struct irl_row *ret);

enum irl_scope { IRL_SCOPE_LOCALS, IRL_SCOPE_GLOBALS, IRL_SCOPE_REGISTERS };

/** A row whose children are the variables of a scope. It follows later changes to the frame. */
struct irl_row irl_scope_row(struct irl_viewer *viewer, const struct irl_frame *frame,
                             enum irl_scope scope);

/** Makes names and members mean what is displayed in @p frame, which may be NULL. */
struct irl_expr_host *irl_viewer_host(struct irl_viewer *viewer, struct irl_frame *frame);
/** The names that may come next: members of @p subject or, if it is NULL, locals and built-ins. */
irl_strings irl_completions(struct irl_viewer *viewer, struct irl_frame *frame,
                            const struct irl_value *subject, bool arrow);
/** The names that may follow `scope::`. */
irl_strings irl_scope_completions(struct irl_viewer *viewer, struct irl_frame *frame,
                                  const char *scope);
/** Whether irlens cannot read the frame's variables, and shows the engine's values. */
bool irl_frame_needs_engine(const struct irl_frame *frame);
/** An engine's result as a value of irlens's where that can be, and otherwise in the engine's
 * words. */
struct irl_value irl_adopt_engine_value(struct irl_viewer *viewer, struct irl_frame *frame,
                                        const struct irl_engine_value *theirs);
/** The number or pointer that setting @p value changes, or @p value itself. */
struct irl_value irl_settable_part(struct irl_viewer *viewer, const struct irl_value *value);
