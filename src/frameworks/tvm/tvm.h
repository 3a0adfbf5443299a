// TVM's object system, classic and tvm-ffi's, shared by the files that show it.
#pragma once

#include "irlens/builtins.h"
#include "irlens/print.h"

enum { WORD = sizeof(uint64_t), KEY_LIMIT = 512 };

/** Where an object's header keeps its three fields. */
struct irl_tvm_header {
    unsigned index_at, count_at, deleter_at, size;
};

/** An entry of the program's table of types. */
struct irl_tvm_class {
    uint32_t index;
    const char *key, *kind;
    uint64_t entry;             // its address
    struct irl_type *reflected; // its fields and its ancestors', from the header
    bool is_whole;              // `reflected` has all the fields that TVM lists for it
};

/** All that follows from an object's type index and deleter. */
struct irl_tvm_shape {
    struct irl_tvm_class *class;
    const char *type_name, *note;
    const char *gap;        // the mark that stands for fields that are missing, or NULL
    struct irl_type *real;  // from debug info, or NULL
    uint64_t header_offset; // within `real`
    struct irl_type *shown; // the fields, from the header; NULL for a container
    const struct irl_rule *rule;
    unsigned generation; // of the modules for which it holds
    unsigned only_at;    // the one stop at which it holds, or 0
};

struct irl_tvm {
    struct irl_views *views;
    struct irl_arena *arena;
    struct irl_findings *findings;
    struct irl_module *library; // that keeps the table of types; NULL while none is loaded
    unsigned sought_in;         // 1 + the generation of modules that had no such library
    unsigned tried_at;          // the last stop at which the table and the header were tried
    bool classic;               // the object system is that of TVM 0.20 and earlier

    // The table of types, if `has_table`. Otherwise `table_doubt` is the fact that failed.
    bool has_table;
    const struct irl_fact *table_doubt;
    uint64_t entries;            // the address of its vector
    uint64_t entry_size, key_at; // of a classic entry

    // Likewise.
    bool has_header;
    const struct irl_fact *header_doubt;
    struct irl_tvm_header header;

    // A classic array or map with elements has borne out the usual layout. Its empty ones are then
    // not doubted for what their spare room happens to hold.
    bool array_is_usual, map_is_usual;
    bool has_any; // the facts about Any are settled

    bool mutators_remap;       // they have a table of buffers
    unsigned mutators_seen_in; // 1 + the generation of modules in which that was seen
    struct irl_table roles;    // by C++ type
    struct irl_table classes, shapes, plans, named_indices;
    unsigned named_at; // the last stop at which `named_indices` was read
    struct irl_type *handle, *any, *dtype, *device, *object,
        *no_fields;             // for what has no debug info
    struct irl_type *halves[2]; // float16 and bfloat16
};

struct irl_tvm *irl_tvm_state(struct irl_viewer *viewer);
/** The same, after a look for the table and the header: once in a stop, until they are found. */
struct irl_tvm *irl_tvm_of(struct irl_viewer *viewer);

// ---- Facts ----

/** False if @p fact cannot be settled. @param class From debug info, or NULL. */
bool irl_tvm_settle(struct irl_viewer *viewer, const struct irl_fact *fact, uint64_t witness,
                    struct irl_type *class, uint64_t *ret);
/** The same for a fact that only says that something is as irlens expects. */
bool irl_tvm_holds(struct irl_viewer *viewer, const struct irl_fact *fact, uint64_t witness);

enum { IRL_TVM_MEMBER_LIMIT = 8 };

/**
 * The members of a class that reflection does not describe. Without debug info they are placed
 * together: they follow one another, a word each, from where `fits` finds them to agree.
 */
struct irl_tvm_layout {
    /** Whether the members of @p object make sense if the first is at the address @p start. */
    bool (*fits)(struct irl_viewer *viewer, uint64_t object, uint64_t start);
    struct irl_fact facts[IRL_TVM_MEMBER_LIMIT]; // each from IRL_TVM_MEMBER()
};

/** A @p name of NULL stands for the end of the class, where elements follow. */
#define IRL_TVM_MEMBER(class, name)                                                                \
    {class, name, .candidates = {2 * WORD, 16 * WORD, WORD}, .check = irl_tvm_check_member}
bool irl_tvm_check_member(const struct irl_probe *probe, uint64_t candidate);

/**
 * Gives the address of each member of the object that @p node shows. If one cannot be placed, it
 * makes the node an unknown layout and returns false.
 */
bool irl_tvm_place(struct irl_viewer *viewer, struct irl_node *node,
                   const struct irl_tvm_layout *layout, uint64_t ret[static IRL_TVM_MEMBER_LIMIT]);

/** 0 if it cannot be read. */
static inline uint64_t irl_tvm_word(struct irl_viewer *viewer, uint64_t address)
{
    uint64_t word;
    return irl_read_word(viewer->stop, address, &word) ? word : 0;
}

// ---- The table of types ----

void irl_tvm_find_table(struct irl_viewer *viewer);
/** A library with the object system that is not being read, classic or tvm-ffi's; or NULL. */
struct irl_module *irl_tvm_other_library(const struct irl_tvm *tvm);
uint64_t irl_tvm_class_count(struct irl_tvm *tvm, struct irl_stop *stop);
/** NULL if no class has this index. */
struct irl_tvm_class *irl_tvm_class(struct irl_tvm *tvm, struct irl_stop *stop, uint32_t index);
/** The first class whose key fits a pattern, or NULL. */
struct irl_tvm_class *irl_tvm_class_with_key(struct irl_tvm *tvm, struct irl_stop *stop,
                                             const char *key);
struct irl_tvm_class *irl_tvm_parent(struct irl_tvm *tvm, struct irl_stop *stop,
                                     struct irl_tvm_class *class);

// ---- Fields that TVM itself lists ----

/** A class made of the fields that TVM lists for @p class, of which @p object is one. */
struct irl_type *irl_tvm_reflected(struct irl_viewer *viewer, struct irl_tvm_class *class,
                                   uint64_t object);
/** The fact for want of which no class has its fields, or NULL. */
const struct irl_fact *irl_tvm_reflection_doubt(struct irl_viewer *viewer);
/** The parts of those two that are for classic TVM. False unless all fields were added. */
bool irl_tvm_add_visited_fields(struct irl_viewer *viewer, const struct irl_tvm_class *class,
                                uint64_t object, struct irl_type *into);
const struct irl_fact *irl_tvm_visitor_doubt(struct irl_viewer *viewer);
/** A stand-in to which the view of std::string applies. */
struct irl_type *irl_tvm_std_string(struct irl_modules *modules, uint64_t size);

// ---- Objects ----

/** What an object's header holds. */
struct irl_tvm_head {
    uint32_t index, count;
    uint64_t deleter;
};

/** @param witness An object to go by if the library has none of its own at hand, or 0. */
void irl_tvm_find_header(struct irl_viewer *viewer, uint64_t witness);
/** Takes the header's layout from the debug info of the class Object. */
void irl_tvm_learn_header(struct irl_viewer *viewer, struct irl_type *object);
/** Makes `object` and `handle` for the header as it is known. */
void irl_tvm_make_handle_types(struct irl_tvm *tvm);
/** False unless the header is known, and is that of a live object. @p ret may be NULL. */
bool irl_tvm_is_live(struct irl_viewer *viewer, uint64_t address, struct irl_tvm_head *ret);

/** The same for a word of a frame, which may be anything. */
bool irl_tvm_holds_object(struct irl_viewer *viewer, uint64_t word);

/** @param head That of @p object, which is live. */
const struct irl_tvm_shape *irl_tvm_shape(struct irl_viewer *viewer, uint64_t object,
                                          const struct irl_tvm_head *head);

/** The object whose header is at @p address. */
struct irl_value irl_tvm_object(struct irl_viewer *viewer, uint64_t address);
/** Whether the object at @p address, or an ancestor of its class, is of this kind. */
bool irl_tvm_is_instance(struct irl_viewer *viewer, uint64_t address, const char *kind);
/** `tvm::tir::AddNode` gives "Add". */
const char *irl_tvm_stem(struct irl_arena *arena, const char *class_name);

// ---- Values ----

void irl_tvm_open_object(struct irl_viewer *viewer, struct irl_node *node, uint64_t address);
/** Opens the object at `node->identity`. */
typedef void irl_tvm_container_fn(struct irl_viewer *viewer, struct irl_node *node);
/** The opener for objects with this key that are no mere sets of fields, or NULL. */
irl_tvm_container_fn *irl_tvm_container(const char *key);
irl_tvm_container_fn irl_tvm_open_map, irl_tvm_open_tensor_object, irl_tvm_open_function,
    irl_tvm_open_error, irl_tvm_open_big_int;
/** Whether there is a pointer to a terminated text at @p address, and then its size. */
bool irl_tvm_is_text(struct irl_viewer *viewer, uint64_t address);
/** The type of what containers hold: a handle, or an Any. */
struct irl_type *irl_tvm_element_type(const struct irl_tvm *tvm);
/** Whether there is a sound value of that type at @p address. A null is one. */
bool irl_tvm_is_element(struct irl_viewer *viewer, uint64_t address);
bool irl_tvm_is_any(struct irl_viewer *viewer, uint64_t address);
/** The fact for want of which no Any can be read, or NULL. */
const struct irl_fact *irl_tvm_any_doubt(struct irl_viewer *viewer);

void irl_tvm_open_any(struct irl_viewer *viewer, struct irl_node *node);
void irl_tvm_open_tensor(struct irl_viewer *viewer, struct irl_node *node, uint64_t address);
/** Hashes those of the tensor that @p node shows. @return why it cannot, or NULL. */
const char *irl_tvm_hash_elements(struct irl_viewer *viewer, const struct irl_node *node,
                                  uint64_t *ret);
void irl_tvm_open_dtype(struct irl_viewer *viewer, struct irl_node *node);
void irl_tvm_open_device(struct irl_viewer *viewer, struct irl_node *node);
/** Whether TVM calls the dtype with this code and width "bool". */
bool irl_tvm_is_bool(struct irl_viewer *viewer, unsigned code, unsigned bits);

// ---- For the framework's table ----

bool irl_tvm_open(struct irl_viewer *viewer, struct irl_node *node);
/** Adds StmtMutator's members to a plain node whose base of that class has no debug info. */
void irl_tvm_complete_mutator(struct irl_viewer *viewer, struct irl_node *node);
/** Only a frame without debug info has any, and only in the registers that carry arguments. */
bool irl_tvm_unwrap(struct irl_viewer *viewer, const struct irl_binding *binding,
                    struct irl_value *ret);
bool irl_tvm_argument(struct irl_viewer *viewer, struct irl_frame *frame, unsigned number,
                      struct irl_value *ret);
const char *irl_tvm_path_to(struct irl_viewer *viewer, const struct irl_node *node);
enum irl_truth irl_tvm_truth(struct irl_viewer *viewer, const struct irl_value *value);
struct irl_error *irl_tvm_operate(struct irl_view_host *host, const struct irl_operation *operation,
                                  struct irl_value *ret);
extern const struct irl_builtin_entry irl_tvm_builtins[], irl_tvm_accessors[];
extern const struct irl_kind_ops irl_tvm_kinds;

// ---- Names. See names.c. ----

const char *irl_tvm_name_of(struct irl_viewer *viewer, const struct irl_name_request *request);
/** The buffers that a PrimFunc uses as views of other data, and does not declare: an array. */
struct irl_value irl_tvm_undeclared_buffers(struct irl_viewer *viewer, uint64_t function);
/** The module of the pass that the stopped thread is in, and the function at work; or zeros. */
void irl_tvm_pass_roots(struct irl_viewer *viewer, uint64_t ret[static 2]);
