// The table behind which all that irlens knows of one library stands.
#pragma once

#include "irlens/base.h"

struct irl_builtin_entry;
struct irl_call;
struct irl_dumper;
struct irl_exception_filter;
struct irl_failure_reader;
struct irl_frame;
struct irl_interpreter;
struct irl_kind_ops;
struct irl_module;
struct irl_node;
struct irl_operation;
struct irl_pass_manager;
struct irl_service;
struct irl_skips;
struct irl_stop;
struct irl_thrown;
struct irl_snapshot_format;
struct irl_type;
struct irl_value;
struct irl_view_host;
struct irl_viewer;
struct irl_views;

/** What an object counts as in a condition. */
enum irl_truth {
    IRL_TRUTH_BY_DEFAULT, // a handle is true unless it is null
    IRL_TRUTH_UNKNOWN,    // only the program's own operator can tell
    IRL_TRUTH_FALSE,
    IRL_TRUTH_TRUE,
};

/** A text is about to name @p object, as the format `name` of a rule asks. */
struct irl_name_request {
    uint64_t object;
    const char *hint;
    uint64_t root; // the framework's node that the whole text is of, or 0
    bool is_document;
};

/** What its name tells of a class. Zero means that it does not tell. */
struct irl_class_traits {
    uint64_t size;
    int spare_bits;         // it is a pointer, of which so many low bits are free for a tag
    bool hashes_as_pointer; // as the key of a table, which has a pointer's marks in unused slots
    bool compares_identity; // it is a function object that compares the addresses behind handles
};

/** An object of a scripting language, which may stand for one of a library's. */
struct irl_binding {
    uint64_t object;     // its own address
    irl_strings classes; // its class and then the bases, each with its module: "my.ir.Value"
    uint64_t payload;    // where the C++ object or the C members that it holds are
};

/**
 * What another library's containers need to know of a framework's classes, when debug info only
 * declares them. Each takes a class's canonical name, and may be NULL.
 */
struct irl_element_ops {
    struct irl_class_traits (*traits)(const char *class_name);
    /**
     * How far apart they are in an array, or 0.
     * @param first The first element; 0 if there is none, and then the size is not to be relied on.
     * @param end Where the array ends, or 0 if that is not known.
     */
    uint64_t (*stride)(struct irl_viewer *viewer, const char *class_name, uint64_t first,
                       uint64_t end);
    /** Where they have the links of an intrusive list, of which @p link is one. */
    bool (*links)(struct irl_viewer *viewer, const char *class_name, uint64_t link, uint64_t *ret);
};

/**
 * One library, such as a compiler's IR. Its code is the folder `src/frameworks/NAME`, and its table
 * is listed in `src/frameworks/all.c`. No other file names it.
 *
 * Only `name` is needed. Fill in the tiers in order: each is of use without those after it.
 *
 * 1. Be found: how to tell that a file holds the library, and what `irlens doctor` says of it.
 * 2. Show values: a view file, nodes for what that cannot say, accessors, operators and kinds.
 * 3. Step and stop: code to skip and dim, exception filters, and frames to add to a stack.
 * 4. Follow its work: hooks that tell of passes and rewrites, and the IR to compare across them.
 */
struct irl_framework {
    const char *name; // as users know it

    // ---- 1. Be found ----

    /** Texts that every copy of the library has among its constants, even when it is stripped. */
    const char *marks[2];
    /** The version of the copy in @p module, or NULL if the file does not tell. */
    const char *(*version)(const struct irl_module *module);
    /** Whether that copy checks its assertions, in words such as "on" or "off". */
    const char *(*assertions)(const struct irl_module *module);
    /**
     * A pattern that many of its symbols fit. With no breakpoint that needs a hook, only a module
     * in which a sample of the symbols fits some framework's is searched for hooks.
     */
    const char *symbol_mark;
    /** Part of its library's path. The user is told of a child process that has loaded that. */
    const char *library_mark;

    /** Sets up what it keeps from stop to stop, if first use is too late. See irl_views_state(). */
    void (*init)(struct irl_views *views);
    /** Settles, for the report, the facts of its layouts that need no object of the user's. */
    void (*settle)(struct irl_viewer *viewer);

    // ---- 2. Show values. Start with a view file, and write C for what that cannot say. ----

    /** Rules, as in docs/rules.md. The build makes the folder's `views.json` into a string. */
    struct {
        const char *name, *json;
    } view_file;
    /**
     * Given a node whose value is of a class. Fills it in if the class is the library's, and
     * otherwise leaves it alone and gives false. It is asked about every class, so it must be
     * quick.
     */
    bool (*open)(struct irl_viewer *viewer, struct irl_node *node);
    /** Adds to the node of a class that nothing has claimed, if it derives from one of its own. */
    void (*open_derived)(struct irl_viewer *viewer, struct irl_node *node);
    /** The suffix of its IR's files, if its nodes print themselves in that syntax. */
    const char *language;

    /** Its outermost namespace. `size()`, `get()` and the like of classes in it mean the usual. */
    const char *scope;
    /** Whether a cast may name one of those classes although no debug info describes it. */
    bool opens_undescribed;
    const struct irl_element_ops *elements;
    const struct irl_kind_ops *kinds;

    /** Free functions, such as `$obj`, and methods of any node. See irlens/builtins.h. */
    const struct irl_builtin_entry *functions, *accessors;
    /** Answers a method before any node is asked. No error and no `type` in @p ret: it has no say.
     */
    struct irl_error *(*method)(struct irl_view_host *host, const struct irl_call *call,
                                struct irl_value *ret);
    /**
     * Answers an operator, as the `operate` of irlens/expr.h does. A framework with a `scope` is
     * asked only about its own classes, and not by a view file, which is about what is shown.
     */
    struct irl_error *(*operate)(struct irl_view_host *host, const struct irl_operation *operation,
                                 struct irl_value *ret);
    enum irl_truth (*truth)(struct irl_viewer *viewer, const struct irl_value *value);
    /** A constant that debug info leaves out: a member of @p class or, if that is NULL, any name.
     */
    bool (*constant)(struct irl_viewer *viewer, struct irl_frame *frame, struct irl_type *class,
                     const char *name, struct irl_value *ret);

    /** The live object that register @p number leads to, in a function with no debug info. */
    bool (*argument)(struct irl_viewer *viewer, struct irl_frame *frame, unsigned number,
                     struct irl_value *ret);
    /** An expression that gives @p node by its address. Needed with `argument`. */
    const char *(*path_to)(struct irl_viewer *viewer, const struct irl_node *node);
    /** What @p binding stands for, if it is of the library's own bindings. */
    bool (*unwrap)(struct irl_viewer *viewer, const struct irl_binding *binding,
                   struct irl_value *ret);
    /** The class whose printer takes @p node, or NULL unless it is surely a live object. */
    const char *(*printed_as)(struct irl_viewer *viewer, const struct irl_node *node);
    /** Names a variable. By default its hint gets a suffix where one text has that hint twice. */
    const char *(*name_of)(struct irl_viewer *viewer, const struct irl_name_request *request);
    /** How `$diff` reads the structure of its nodes. See irlens/snapshot.h. */
    const struct irl_snapshot_format *snapshots;

    // ---- 3. Step and stop ----

    const struct irl_skips *skips;              // see skips.h
    const struct irl_exception_filter *filters; // up to one with no name; see hooks.h
    /** Fills in @p into if @p class_name, the class of an exception or a base, is one of its own.
     */
    void (*read_exception)(struct irl_stop *, const char *class_name, uint64_t object,
                           struct irl_thrown *into);
    const struct irl_interpreter *interpreter; // see script_frames.h
    const struct irl_dumper *dumper;           // for `$dump`; see dump.h

    // ---- 4. Follow its work ----

    /** Its hooks begin and end passes, each of which names a `struct irl_ir`; see hooks.h. */
    const struct irl_pass_manager *pass_manager;
    const struct irl_service *const *services; // IRL_SERVICES(): its own kinds of breakpoint
    const struct irl_failure_reader *failures; // for the report of a failed compile; see failure.h
};

/** A list of frameworks, in the order in which they are asked. */
struct irl_frameworks {
    const struct irl_framework *const *at;
    size_t count;
};

#define IRL_EACH_FRAMEWORK(framework, list)                                                        \
    for (const struct irl_framework *const *next_ = (list)->at, *framework;                        \
         next_ < (list)->at + (list)->count && ((framework) = *next_); next_++)

/** Those that irlens is built with. The commands and the server pass it to the layers below. */
extern const struct irl_frameworks irl_all_frameworks;
