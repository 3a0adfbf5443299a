// What the views of the standard library share. Each file has a table of the templates that it
// shows; classes.c matches a type to one of them, once, and reads the members that it lists.
#pragma once

#include "irlens/builtins.h"
#include "irlens/print.h"

enum {
    IRL_STD_MEMBERS = 10,
    IRL_STD_SIZE_LIMIT = INT32_MAX,
    IRL_STD_WORD = 8,
    IRL_STD_TREE_DEPTH = 128
};

enum irl_std_library { IRL_LIBSTDCXX = 1, IRL_LIBCXX = 2, IRL_BOTH_LIBRARIES = 3 };

/** The templates of one family have the same operators and accessors. */
enum irl_std_family {
    IRL_STD_NO_FAMILY,
    IRL_STD_STRING,
    IRL_STD_PATH,
    IRL_STD_CONTAINER,
    IRL_STD_ADAPTOR, // stack, queue, priority_queue
    IRL_STD_BITSET,
    IRL_STD_TUPLE, // pair too
    IRL_STD_OPTIONAL,
    IRL_STD_VARIANT,
    IRL_STD_ANY,
    IRL_STD_FUNCTION,
    IRL_STD_POINTER,
    IRL_STD_PROXY, // atomic and reference_wrapper, which convert to what they hold
    IRL_STD_DURATION,
    IRL_STD_ITERATOR,
};

struct irl_std_object;

struct irl_std_template {
    const char *names; // without namespaces, joined by spaces
    enum irl_std_library library;
    enum irl_std_family family;
    /** Fills in the node, and gives its trouble or NULL. If this is NULL, a rule shows it. */
    const char *(*open)(struct irl_viewer *, struct irl_node *, const struct irl_std_object *);
    /**
     * Each is "PATH PATH @OFFSET": the member's names in different releases, and where the ABI puts
     * it in a class that the debug info does not describe; `open` must then check what it reads. A
     * leading `?` makes it optional; `&` leaves it unread.
     */
    const char *members[IRL_STD_MEMBERS];
    /** What it holds or points to; irl_null's trouble if there is nothing. May be NULL. */
    struct irl_value (*target)(struct irl_viewer *, const struct irl_std_object *);
    /** The methods that only this template has. May be NULL. */
    bool (*method)(struct irl_viewer *, const struct irl_std_object *, const char *name,
                   struct irl_value *ret);
    int form; // tells apart the templates that share their functions
};

/** Each ends with an entry that has no names. */
extern const struct irl_std_template irl_std_strings[], irl_std_sequences[], irl_std_linked[],
    irl_std_wrappers[], irl_std_adaptors[], irl_std_owners[], irl_std_functions[],
    irl_std_iterators[];

/** An instance of a template. */
struct irl_std_class {
    const struct irl_std_template *template;
    struct irl_type *type;
    const char *name;      // such as "vector"
    const char *arguments; // as text, from after the `<`
    bool libcxx;
    bool stable_abi;     // its namespace is that of an ABI that the library keeps for ever
    bool assumed;        // the place of a member comes from that ABI, and not from debug info
    const char *missing; // a member that its debug info lacks, so that its layout is unknown
    struct irl_std_member {
        struct irl_type *type; // NULL if no debug info tells
        uint64_t offset;
        bool present, unread, optional;
    } members[IRL_STD_MEMBERS];

    // Worked out on first use.
    struct irl_type *argument; // the first
    void *data;                // the view's own, in the arena of the views
};

struct irl_std_object {
    struct irl_std_class *class;
    struct irl_value value;
    uint64_t words[IRL_STD_MEMBERS]; // the first 8 bytes of each member, or all of a smaller one
    bool known[IRL_STD_MEMBERS];
    const char *trouble; // in reading a member that is not optional
};

/** What lasts from stop to stop. */
struct irl_std {
    // The upper files of this folder, for the lower ones. cxx.c sets them.
    const struct irl_std_template *const *templates; // the tables, up to a NULL
    struct irl_error *(*find)(struct irl_view_host *, struct irl_node *map,
                              const struct irl_value *key, struct irl_value *ret);

    struct irl_table classes; // by type; and what single views have found out, by other keys
    unsigned generation;      // of the modules, for which those hold
    struct irl_type *made_iterator;
};

struct irl_std *irl_std_state(struct irl_views *views);
/** False unless @p value is of a template that has a view. */
bool irl_std_read(struct irl_viewer *viewer, const struct irl_value *value,
                  struct irl_std_object *ret);
/** Gives the node of the library's own view, whatever a view file says. Returns the trouble. */
const char *irl_std_show(struct irl_viewer *viewer, const struct irl_std_object *object,
                         struct irl_node **ret);
/** Whether a qualified name is in one of the library's namespaces. */
bool irl_std_is_library_name(const char *name);
/** Whether @p name is that of an instance of one of the library's templates @p among. */
bool irl_std_is_named(struct irl_viewer *viewer, const char *name, const char *among);
/** The member at @p index, taken to be of @p type, or of its own if that is NULL. */
struct irl_value irl_std_member(const struct irl_std_object *object, size_t index,
                                struct irl_type *type);
/** Where that member is in memory, or 0. */
uint64_t irl_std_address(const struct irl_std_object *object, size_t index);
/** "<invalid: not a constructed vector>"; or an unknown layout, if the layout was assumed. */
const char *irl_std_unconstructed(struct irl_viewer *viewer, const struct irl_std_object *object);
/** The trouble for a type that the debug info lacks. */
const char *irl_std_undescribed(struct irl_viewer *viewer, const struct irl_std_object *object);
/** 0 if it cannot be read. */
uint64_t irl_std_word(struct irl_viewer *viewer, uint64_t address);

static inline uint64_t irl_std_align(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

// ---- Types, in types.c. These give NULL if the debug info does not tell. ----

/** Argument @p index in a list that starts at @p arguments, or NULL. */
const char *irl_std_argument_text(struct irl_viewer *viewer, const char *arguments, size_t index);
/** From the class's debug info or, failing that, from its name. */
struct irl_type *irl_std_argument(struct irl_viewer *viewer, struct irl_type *type, size_t index);
/** The first argument, which is the element of most templates. */
struct irl_type *irl_std_element(struct irl_viewer *viewer, struct irl_std_class *class);
/** What `operator*` of the class or of a base refers to. */
struct irl_type *irl_std_dereferenced(struct irl_type *type);

/** The class to which a function belongs: all that a type-erased owner knows of its contents. */
struct irl_std_origin {
    const char *name;      // such as "_Manager_internal"
    const char *arguments; // as text; NULL if no symbol gives it
    struct irl_type *type; // or NULL
};

/** The class of the function at @p address. False if functions of several were folded into it. */
bool irl_std_origin_of_function(struct irl_viewer *viewer, uint64_t address,
                                struct irl_std_origin *ret);
bool irl_std_origin_of_vtable(struct irl_viewer *viewer, uint64_t vtable,
                              struct irl_std_origin *ret);
struct irl_type *irl_std_origin_argument(struct irl_viewer *viewer,
                                         const struct irl_std_origin *origin, size_t index);
/** The `T` that a deleter is for: the only argument of the template that it is, or is inside. */
struct irl_type *irl_std_deleted_type(struct irl_viewer *viewer, const struct irl_value *deleter);

// ---- The parts that the library allocates, in parts.c ----

/**
 * The class called one of @p names that @p class uses inside itself, such as that of its nodes. It
 * may only be declared. NULL if the debug info of @p class does not lead to one.
 */
struct irl_type *irl_std_inner_class(struct irl_viewer *viewer, const struct irl_std_class *class,
                                     const char *names);
/** The `derive` of a fact that the stable ABI fixes, and whose one candidate is that value. */
bool irl_std_from_abi(const struct irl_probe *probe, uint64_t *ret);
/** Settles a fact about @p inner, a part of @p class. @p inner may be NULL. */
struct irl_finding irl_std_settle(struct irl_viewer *viewer, const struct irl_std_class *class,
                                  const struct irl_fact *fact, struct irl_type *inner);

enum irl_std_shape { IRL_STD_LIST = 1, IRL_STD_FORWARD_LIST, IRL_STD_TREE, IRL_STD_HASH };
enum { IRL_STD_BACK, IRL_STD_FRONT };

/** The offsets in a node. */
struct irl_std_links {
    uint64_t links[2]; // previous and next, or left and right
    uint64_t parent;
    uint64_t element;
    bool element_is_aligned; // otherwise `element` is where the links end
};

/** Gives the mark of an unknown layout, or NULL. @p class is a container or its iterator. */
const char *irl_std_links(struct irl_viewer *viewer, const struct irl_std_class *class,
                          enum irl_std_shape shape, struct irl_std_links *ret);

static inline uint64_t irl_std_element_offset(const struct irl_std_links *links, uint64_t alignment)
{
    return links->element_is_aligned ? links->element : irl_std_align(links->element, alignment);
}

/** The elements in each block of a libc++ deque, for it or its iterator. Returns as above. */
const char *irl_std_block_length(struct irl_viewer *viewer, const struct irl_std_class *class,
                                 uint64_t element_size, uint64_t *ret);

// ---- What one view needs of another ----

/** A run of characters, in the program or in an expression. */
struct irl_std_text {
    struct irl_value first;
    uint64_t length;
};

/** The characters of a string or a string view, without reading them. Returns the trouble. */
const char *irl_std_characters(struct irl_viewer *viewer, const struct irl_std_object *string,
                               struct irl_std_text *ret);
/** An element of a tuple or a pair. False if there is none, or if no debug info describes it. */
bool irl_std_tuple_element(struct irl_viewer *viewer, const struct irl_value *tuple, size_t index,
                           struct irl_value *ret);
/** One bit of the words at @p words, as a bool. */
struct irl_value irl_std_bit(struct irl_viewer *viewer, const struct irl_value *words,
                             uint64_t index);
/** Makes @p node read as a pointer to @p target, with the target's text in its own. */
void irl_std_point_at(struct irl_viewer *viewer, struct irl_node *node,
                      const struct irl_value *target);

/** A `size_t`. */
static inline struct irl_value irl_std_size(struct irl_viewer *viewer, uint64_t size)
{
    return irl_value_from_bits(viewer->stop, irl_type_builtin(viewer->stop->modules, IRL_U64),
                               size);
}

/** An array of pointers to blocks of one length. */
struct irl_std_deque {
    struct irl_type *element;
    uint64_t blocks, block_length;
    uint64_t start; // of the elements, in the first block
};

/** The deque that @p node shows, or NULL. */
const struct irl_std_deque *irl_std_deque_of(const struct irl_node *node);

// ---- Containers of nodes, in linked.c ----

/** What a node of one class of container holds. */
struct irl_std_payload {
    struct irl_std_links links;
    struct irl_type *key, *mapped; // `key` is the element of a set or a list; `mapped` may be NULL
    uint64_t key_at, mapped_at;
    struct irl_type *pair; // see irl_std_entry_type()
};

struct irl_std_chain {
    enum irl_std_shape shape;
    const struct irl_std_class *class;
    const struct irl_std_links *links;
    struct irl_std_payload *payload; // its `key` is NULL in an empty container of an unknown type
    uint64_t count, root;
    bool repeats; // it may hold one key several times
    uint64_t end; // the node that holds no element; 0 if the last link is null
    struct irl_std_walk {
        uint64_t next;
        irl_addresses nodes;   // those so far, so that no link is followed twice
        irl_addresses pending; // in a tree, the ancestors that are still to come
        bool broken;
    } walks[2]; // from the back, and from the front
};

/** The chain that @p node shows, or NULL. */
struct irl_std_chain *irl_std_chain_of(const struct irl_node *node);
/** The address of the node at a position, or 0 if the links do not lead there. */
uint64_t irl_std_chain_node(struct irl_viewer *viewer, struct irl_std_chain *chain, uint64_t index);
/** The class of an element. That of a map is made here, since no debug info need describe it. */
struct irl_type *irl_std_entry_type(struct irl_viewer *viewer, struct irl_std_payload *payload);
/** The `find` operation of a map, in keys.c. */
struct irl_error *irl_std_find(struct irl_view_host *host, struct irl_node *node,
                               const struct irl_value *key, struct irl_value *ret);

// ---- For the framework's table ----

bool irl_std_open(struct irl_viewer *viewer, struct irl_node *node);
/** Gives a plain node the view of its base, if that is from the standard library. */
void irl_std_open_derived(struct irl_viewer *viewer, struct irl_node *node);
struct irl_error *irl_std_operate(struct irl_view_host *host, const struct irl_operation *operation,
                                  struct irl_value *ret);
struct irl_error *irl_std_method(struct irl_view_host *host, const struct irl_call *call,
                                 struct irl_value *ret);
/** `std::nullopt` or `std::string::npos`. */
bool irl_std_constant(struct irl_viewer *viewer, struct irl_frame *frame, struct irl_type *class,
                      const char *name, struct irl_value *ret);
