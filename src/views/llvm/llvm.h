// What the views of LLVM's containers and IR share.
#pragma once

#include "../node.h"

/** What has been learnt about one program's LLVM. */
struct irl_llvm {
    struct irl_table classes;               // by type: the view that it has
    struct irl_table stand_ins, ir_classes; // by name
    struct irl_llvm_build {
        unsigned generation; // 1 + that of the modules which it describes
        int version;         // 0 if it is not known
        bool packaged;       // a library with the version in its name, and no debug info
        uint64_t epoch;      // the size of the counter that assertions put before a hash table
        struct irl_ll_layout *ir;
    } build;
    struct irl_llvm_recent { // printing one value asks many times what it is
        uint64_t value;
        unsigned serial, changes; // of the stop
        const char *kind;
    } recent[61];
    struct irl_llvm_slots {
        unsigned serial, changes; // of the stop
        struct irl_table numbers; // of unnamed values, in the stop's arena
        struct irl_table done;    // functions and modules
    } slots;
};

struct irl_llvm *irl_llvm_state(struct irl_viewer *viewer);
struct irl_llvm_build *irl_llvm_build(struct irl_viewer *viewer);

// ---- Types that the debug info may only declare, or only name in a template's arguments ----

/** Whether a canonical name is that of an instance of llvm::@p template. */
bool irl_llvm_is(const char *name, const char *template);
/** A class that is called @p name, and of which nothing else is known. */
struct irl_type *irl_llvm_stand_in(struct irl_viewer *viewer, const char *name, uint64_t size);
bool irl_llvm_is_stand_in(struct irl_viewer *viewer, struct irl_type *type);
/** @p type or, if it is only declared and its size is known, a stand-in of that size. */
struct irl_type *irl_llvm_sized(struct irl_viewer *viewer, struct irl_type *type);
/** A template's argument, sized. Void if there is none. */
struct irl_type *irl_llvm_argument(struct irl_viewer *viewer, struct irl_type *type, size_t index);
/** The canonical text of a template's argument; "" if there is none. */
const char *irl_llvm_argument_text(struct irl_viewer *viewer, struct irl_type *type, size_t index);
/** The first offset from @p offset at which a @p type may lie. */
uint64_t irl_llvm_align(uint64_t offset, struct irl_type *type);

struct irl_llvm_pair {
    struct irl_type *first, *second; // `second` is NULL in a set
    uint64_t second_at, size;        // `size` is 0 if it is not known
};

/** @param pair The class that holds both, which need not be defined. */
struct irl_llvm_pair irl_llvm_pair(struct irl_type *pair, struct irl_type *first,
                                   struct irl_type *second);
struct irl_entry irl_llvm_pair_at(const struct irl_llvm_pair *pair, uint64_t address);

// ---- Containers ----

/** A container that is being opened. */
struct irl_box {
    struct irl_viewer *viewer;
    struct irl_stop *stop;
    struct irl_node *node;
    struct irl_value value; // the part of the node's value that is of LLVM's class
};

/** The member at @p path or, if the debug info lacks it, a @p type at @p offset. */
struct irl_value irl_box_part(const struct irl_box *box, const char *path, struct irl_type *type,
                              uint64_t offset);
/** The same for an integer or a pointer, which it reads. A failure is the node's trouble. */
uint64_t irl_box_number(const struct irl_box *box, const char *path, uint64_t offset, size_t size);
/** A box for a member, which fills in the same node. */
struct irl_box irl_box_inner(const struct irl_box *box, struct irl_value part);
/** The container's address. One in registers has none, which is the node's trouble. */
uint64_t irl_box_address(const struct irl_box *box);
/** Marks the node, unless it already has trouble. */
void irl_box_reject(const struct irl_box *box, const char *format, ...) IRL_PRINTF(2);
/** Shows @p inner in place of the container, unless the node has trouble. */
void irl_box_forward(const struct irl_box *box, const struct irl_value *inner);
/** The std::string at @p address. */
struct irl_value irl_llvm_std_string(struct irl_viewer *viewer, uint64_t address);

static inline struct irl_type *irl_box_argument(const struct irl_box *box, size_t index)
{
    return irl_llvm_argument(box->viewer, box->value.type, index);
}

static inline bool irl_box_is(const struct irl_box *box, const char *template)
{
    return irl_llvm_is(irl_type_canonical(box->value.type), template);
}

struct irl_llvm_view {
    const char *name; // of a class or a template in namespace llvm
    void (*open)(const struct irl_box *box);
};

// Each ends with an empty entry.
extern const struct irl_llvm_view irl_llvm_sequences[], irl_llvm_maps[], irl_llvm_tables[],
    irl_llvm_lists[], irl_llvm_scalars[], irl_llvm_pointers[], irl_llvm_results[],
    irl_llvm_iterators[];

/** Reads a SmallVector of elements of @p size bytes. False if the node has trouble. */
bool irl_box_vector(const struct irl_box *box, uint64_t size, uint64_t *data, uint64_t *count);
void irl_box_open_twine(const struct irl_box *box);

// ---- Hash tables ----

/** Buckets, of which some are live. They are found as far as they are asked for. */
struct irl_buckets {
    uint64_t first, count, entries, tombstones;
    struct irl_llvm_pair pair;
    bool usual_markers; // LLVM itself chooses the keys that mark a bucket as empty or erased
    bool (*is_live)(struct irl_viewer *, const struct irl_buckets *, uint64_t bucket);
    struct irl_entry (*entry)(struct irl_viewer *, const struct irl_buckets *, uint64_t bucket);
    void *data;

    // Private.
    irl_addresses live;
    uint64_t scanned;
};

/** Makes the node the live entries. Without `is_live`, they are told by their keys. */
void irl_box_set_buckets(const struct irl_box *box, struct irl_buckets given);
/** Whether a key is what LLVM's own DenseMapInfo marks a bucket with. */
bool irl_llvm_is_marker(struct irl_viewer *viewer, const struct irl_value *key);
/** Fills `live` without knowing the markers. It may leave in too many, or too few. */
void irl_llvm_sift(struct irl_viewer *viewer, struct irl_buckets *buckets);

// ---- Intrusive lists ----

/** Where an element has its links. One that is in several lists has a base for each @p tag. */
bool irl_llvm_find_links(struct irl_type *element, const char *tag, uint64_t *ret);
/** Adds the objects from link @p first up to link @p end. Returns the trouble, or NULL. */
const char *irl_llvm_walk(struct irl_stop *stop, uint64_t first, uint64_t end, uint64_t link_at,
                          irl_addresses *into);
/** Makes @p node the objects of @p type at these addresses. */
void irl_llvm_set_objects(struct irl_viewer *viewer, struct irl_node *node, struct irl_type *type,
                          irl_addresses objects);

// ---- IR ----

/** Whether a canonical name is that of Module, or of Value, Type or one of their subclasses. */
bool irl_ll_is_class(const char *name);
/** A class in namespace llvm: its definition, or a stand-in. */
struct irl_type *irl_ll_class(struct irl_viewer *viewer, const char *name);
void irl_box_open_ir(const struct irl_box *box);
