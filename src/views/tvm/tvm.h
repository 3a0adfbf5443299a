// TVM's object system, classic and tvm-ffi's, shared by the files that show it.
#pragma once

#include "../node.h"

/** Where an object's header keeps its three fields. */
struct irl_tvm_header {
    unsigned index_at, count_at, deleter_at, size;
};

/** An entry of the program's table of types. */
struct irl_tvm_class {
    uint32_t index;
    const char *key, *kind;
    uint64_t info;              // tvm-ffi's entry for it; on classic TVM, its parent's index
    struct irl_type *reflected; // its fields and its ancestors', from the header
    bool misread;               // the table's layout is not known, so `reflected` lacks some
};

/** All that follows from an object's type index and deleter. */
struct irl_tvm_shape {
    struct irl_tvm_class *class;
    const char *type_name, *note;
    struct irl_type *real;  // from debug info, or NULL
    uint64_t header_offset; // within `real`
    struct irl_type *shown; // the fields, from the header
    const struct irl_rule *rule;
    unsigned generation;
};

struct irl_tvm {
    struct irl_views *views;
    struct irl_arena *arena;
    enum { IRL_TVM_NO_TABLE, IRL_TVM_CLASSIC, IRL_TVM_FFI } table;
    unsigned searched_at; // the last stop at which there was no table
    uint64_t entries;     // the address of the table's vector
    uint64_t entry_size;
    struct irl_tvm_header header;
    bool header_described; // by debug info
    bool header_seen;      // on a live object
    bool maps_have_marker; // a debug build puts a counter before their other members
    bool classic;          // containers have their classic layouts
    bool optionals_known, optionals_in_any; // how an optional scalar is stored
    bool mutators_remap;                    // they have a table of buffers
    unsigned mutators_seen_in;              // 1 + the generation of modules in which that was seen
    struct irl_table classes, shapes, named_indices;
    unsigned named_at; // the last stop at which `named_indices` was read
    struct irl_type *handle, *any, *dtype, *device, *object; // for what has no debug info
    struct irl_type *halves[2];                              // float16 and bfloat16
};

struct irl_tvm *irl_tvm_of(struct irl_viewer *viewer);

/** Up to TVM 0.21, bool is uint1 and the codes of small floats are not DLPack's. */
static inline bool irl_tvm_has_old_dtypes(const struct irl_tvm *tvm)
{
    return tvm->classic || tvm->header.size < 24;
}

// ---- The table of types ----

void irl_tvm_find_table(struct irl_tvm *tvm, struct irl_stop *stop);
uint64_t irl_tvm_class_count(struct irl_tvm *tvm, struct irl_stop *stop);
/** NULL if no class has this index. */
struct irl_tvm_class *irl_tvm_class(struct irl_tvm *tvm, struct irl_stop *stop, uint32_t index);
struct irl_tvm_class *irl_tvm_parent(struct irl_tvm *tvm, struct irl_stop *stop,
                                     struct irl_tvm_class *class);
/** A class made of the reflected fields; it has none on classic TVM. */
struct irl_type *irl_tvm_reflected(struct irl_tvm *tvm, struct irl_stop *stop,
                                   struct irl_tvm_class *class);

/** NULL if neither the table nor the deleter knows such an object. */
const struct irl_tvm_shape *irl_tvm_shape(struct irl_tvm *tvm, struct irl_stop *stop,
                                          uint32_t index, uint64_t deleter);

// ---- Values ----

void irl_tvm_open_object(struct irl_viewer *viewer, struct irl_node *node, uint64_t address);
/** The opener for objects with this key that are no mere sets of fields, or NULL. */
typedef void irl_tvm_container_fn(struct irl_viewer *viewer, struct irl_node *node, uint64_t body);
irl_tvm_container_fn *irl_tvm_container(const char *key);
irl_tvm_container_fn irl_tvm_open_tensor, irl_tvm_open_function, irl_tvm_open_error,
    irl_tvm_open_big_int;
void irl_tvm_open_any(struct irl_viewer *viewer, struct irl_node *node);
void irl_tvm_open_dtype(struct irl_viewer *viewer, struct irl_node *node);
void irl_tvm_open_device(struct irl_viewer *viewer, struct irl_node *node);
