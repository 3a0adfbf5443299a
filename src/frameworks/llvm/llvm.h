// What the views of LLVM's containers and IR share.
#pragma once

#include "irlens/builtins.h"
#include "irlens/print.h"

typedef IRL_VEC(struct irl_ll_copy *) irl_ll_copy_list;

/** What has been learnt about one program's LLVM. */
struct irl_llvm {
    struct irl_table classes;               // by type: the view that it has
    struct irl_table stand_ins, ir_classes; // by name
    struct irl_table copy_in_module; // by module: its struct irl_ll_copy, or the state itself
    irl_ll_copy_list copies;         // those that are loaded
    unsigned copies_generation;      // 1 + that of the modules
    struct irl_llvm_build {
        unsigned generation; // likewise
        struct irl_candidates epochs;
        uint64_t float_size; // of an APFloat; 0 if it is not known
        bool float_studied;
    } build;
    struct irl_llvm_recent { // printing one value asks many times what it is
        uint64_t value;
        unsigned serial, changes; // of the stop
        const struct irl_ll_copy *copy;
        const char *kind;
    } recent[61];
    struct irl_llvm_slots {
        unsigned serial, changes; // of the stop
        struct irl_table numbers; // of unnamed values, in the stop's arena
        struct irl_table done;    // functions and modules: the fact that was missed, or the slots
        struct irl_table names;   // of named values, likewise in the stop's arena
    } slots;
};

struct irl_llvm *irl_llvm_state(struct irl_viewer *viewer);
struct irl_llvm_build *irl_llvm_build(struct irl_viewer *viewer);
/** The sizes that the epoch may have, a counter which assertions put at the front of a table. */
struct irl_candidates irl_llvm_epochs(struct irl_viewer *viewer);

/** What the framework of an element's class knows of it. Never NULL, though its members may be. */
const struct irl_element_ops *irl_llvm_element_ops(struct irl_viewer *viewer,
                                                   const char *class_name);

// ---- Types that the debug info may only declare, or only name in a template's arguments ----

/** Whether a canonical name is that of an instance of llvm::@p template. */
bool irl_llvm_is(const char *name, const char *template);
/** A class that is called @p name, and of which nothing else is known. */
struct irl_type *irl_llvm_stand_in(struct irl_viewer *viewer, const char *name, uint64_t size);
bool irl_llvm_is_stand_in(struct irl_viewer *viewer, struct irl_type *type);
/** @p type or, if it is only declared and its size is known, a stand-in of that size. */
struct irl_type *irl_llvm_sized(struct irl_viewer *viewer, struct irl_type *type);
/** The same for the elements from @p first to @p end, or 0 if that is not known. They may tell. */
struct irl_type *irl_llvm_sized_at(struct irl_viewer *viewer, struct irl_type *type, uint64_t first,
                                   uint64_t end);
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

/** Whether debug info gives all the members of a class. */
bool irl_llvm_is_described(struct irl_type *type);
/**
 * The member at one of @p paths, which spaces separate. If the class is described and has none of
 * them, the node's layout is unknown. If it is not described, this is a @p type at @p offset: a
 * candidate, which the view must hold against the other members.
 */
struct irl_value irl_box_part(const struct irl_box *box, const char *paths, struct irl_type *type,
                              uint64_t offset);
/** The same for an integer or a pointer, which it reads. A failure is the node's trouble. */
uint64_t irl_box_number(const struct irl_box *box, const char *paths, uint64_t offset, size_t size);
/** The same in a class that is described. */
uint64_t irl_box_member(const struct irl_box *box, const char *paths);
/** The integer of @p size bytes at @p offset, whatever member it is part of. */
uint64_t irl_box_bytes(const struct irl_box *box, uint64_t offset, size_t size);
/** Marks the node's layout as unknown, unless it has trouble. The class defaults to the box's. */
void irl_box_unknown(const struct irl_box *box, struct irl_fact fact);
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
/** The text of the llvm::Twine at @p address, or its trouble. It needs no debug info. */
const char *irl_llvm_twine_text(struct irl_viewer *viewer, uint64_t address);

struct irl_llvm_integer {
    unsigned width;
    bool has_sign; // it is an APSInt
};

/** The APInt that @p node shows. Its width is 0 if it shows none. */
struct irl_llvm_integer irl_llvm_integer_of(const struct irl_node *node);

// ---- Intrusive lists ----

/** Where an element has its links. One that is in several lists has a base for each @p tag. */
bool irl_llvm_described_links(struct irl_type *element, const char *tag, uint64_t *ret);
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

// ---- For the framework's table ----

bool irl_llvm_open(struct irl_viewer *viewer, struct irl_node *node);
void irl_llvm_settle_all(struct irl_viewer *viewer);
const char *irl_llvm_printed_as(struct irl_viewer *viewer, const struct irl_node *node);
enum irl_truth irl_llvm_truth(struct irl_viewer *viewer, const struct irl_value *value);
struct irl_error *irl_llvm_operate(struct irl_view_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret);
extern const struct irl_element_ops irl_llvm_elements;
extern const struct irl_kind_ops irl_llvm_kinds;
