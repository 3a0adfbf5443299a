// What the views of the standard library share. Each file has a table of the templates that it
// shows; classes.c matches a type to one of them, once, and reads the members that it lists.
#pragma once

#include "../node.h"

enum {
    IRL_STD_MEMBERS = 6,
    IRL_STD_SIZE_LIMIT = INT32_MAX,
    IRL_STD_WORD = 8,
    IRL_STD_TREE_DEPTH = 128
};

enum irl_std_library { IRL_LIBSTDCXX = 1, IRL_LIBCXX = 2, IRL_BOTH_LIBRARIES = 3 };

struct irl_std_object;

struct irl_std_template {
    const char *names; // without namespaces, joined by spaces
    enum irl_std_library library;
    /** Fills in the node, and gives its trouble or NULL. */
    const char *(*open)(struct irl_viewer *, struct irl_node *, const struct irl_std_object *);
    /**
     * Each is "PATH PATH @OFFSET": the member's names in different releases, and where the ABI puts
     * it in a class that the debug info does not describe. A leading `?` makes it optional; `&`
     * leaves it unread.
     */
    const char *members[IRL_STD_MEMBERS];
    /** What `*x` gives, or irl_null's trouble if `x` counts as false. May be NULL. */
    struct irl_value (*target)(struct irl_viewer *, const struct irl_std_object *);
    /** The methods that only this template has. May be NULL. */
    bool (*method)(struct irl_viewer *, const struct irl_std_object *, const char *name,
                   struct irl_value *ret);
    int form; // tells apart the templates that share their functions
};

/** Each ends with an entry that has no names. */
extern const struct irl_std_template irl_std_strings[], irl_std_sequences[], irl_std_linked[],
    irl_std_wrappers[], irl_std_owners[], irl_std_functions[], irl_std_iterators[];

/** An instance of a template. */
struct irl_std_class {
    const struct irl_std_template *template;
    struct irl_type *type;
    const char *name;      // such as "vector"
    const char *arguments; // as text, from after the `<`
    bool libcxx;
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

/** False unless @p value is of a template that has a view. */
bool irl_std_read(struct irl_viewer *viewer, const struct irl_value *value,
                  struct irl_std_object *ret);
/** The member at @p index, taken to be of @p type, or of its own if that is NULL. */
struct irl_value irl_std_member(const struct irl_std_object *object, size_t index,
                                struct irl_type *type);
/** Where that member is in memory, or 0. */
uint64_t irl_std_address(const struct irl_std_object *object, size_t index);
/** "<invalid: not a constructed vector>" */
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

// ---- What one view needs of another ----

/** The characters of a string or a string view, without reading them. False for any other value. */
bool irl_std_characters(struct irl_viewer *viewer, const struct irl_value *value, uint64_t *address,
                        uint64_t *length);
bool irl_std_tuple_element(struct irl_viewer *viewer, const struct irl_value *tuple, size_t index,
                           struct irl_value *ret);
/** One bit of the words at @p words, as a bool. */
struct irl_value irl_std_bit(struct irl_viewer *viewer, const struct irl_value *words,
                             uint64_t index);
/** The elements in each block of a libc++ deque. */
uint64_t irl_std_block_length(uint64_t element_size);
/** Makes @p node read as a pointer to @p target, with the target's text in its own. */
void irl_std_point_at(struct irl_viewer *viewer, struct irl_node *node,
                      const struct irl_value *target);
/** `begin()` or `end()` of a container. False if it is not one whose positions are known. */
bool irl_std_position(struct irl_viewer *viewer, struct irl_node *container, bool end,
                      struct irl_value *ret);

// ---- Containers of nodes, in linked.c and keys.c ----

enum irl_std_shape { IRL_STD_LIST = 1, IRL_STD_FORWARD_LIST, IRL_STD_TREE, IRL_STD_HASH };

/** The offsets in a node, which each library's ABI fixes. */
struct irl_std_links {
    uint64_t links[2]; // previous and next, or left and right
    uint64_t parent;
    uint64_t size; // of the links, which the element follows
};

const struct irl_std_links *irl_std_links(enum irl_std_shape shape, bool libcxx);

/** What a node of one class of container holds. */
struct irl_std_payload {
    struct irl_type *key, *mapped; // `key` is the element of a set or a list; `mapped` may be NULL
    uint64_t key_at, mapped_at;
    struct irl_type *pair; // see irl_std_entry_type()
    bool ascending;        // it is a tree that std::less orders
};

struct irl_std_chain {
    enum irl_std_shape shape;
    const struct irl_std_links *links;
    struct irl_std_payload *payload;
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
/** The class of a map's entries, made here since no debug info need describe it. */
struct irl_type *irl_std_entry_type(struct irl_viewer *viewer, struct irl_std_payload *payload);
/** The `find` operation of a map. */
struct irl_error *irl_std_find(struct irl_view_host *host, struct irl_node *node,
                               const struct irl_value *key, struct irl_value *ret);
/** How many elements of a set, or keys of a map, equal @p key. */
struct irl_error *irl_std_count(struct irl_view_host *host, struct irl_std_chain *chain,
                                const struct irl_value *key, uint64_t *ret);
