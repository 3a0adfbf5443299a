// The parts of tvm-ffi's C interface, tvm/ffi/c_api.h, that describe classes.
#pragma once

#include "tvm.h"

enum { FFI_FIELD_LIMIT = 1024 }; // of one class

// From TVMFFITypeIndex.
enum {
    FFI_NONE,
    FFI_INT,
    FFI_BOOL,
    FFI_FLOAT,
    FFI_POINTER,
    FFI_DTYPE,
    FFI_DEVICE,
    FFI_TENSOR_POINTER,
    FFI_C_STRING,
    FFI_BYTES_POINTER,
    FFI_RVALUE_REFERENCE,
    FFI_SMALL_STRING,
    FFI_SMALL_BYTES,
    FFI_OBJECT = 64
};

struct ffi_bytes {
    uint64_t data, size;
};

struct ffi_any {
    int32_t index;
    uint32_t length; // of a small string
    union {
        uint64_t word;
        char bytes[8];
    };
};

struct ffi_type_info {
    int32_t index, depth;
    struct ffi_bytes key;
    uint64_t ancestors, key_hash;
    int32_t field_count, method_count;
    uint64_t fields, methods;
    uint64_t metadata; // null unless the class takes part in reflection
};

struct ffi_field_info {
    struct ffi_bytes name, doc, metadata;
    int64_t flags, size, alignment, offset;
    uint64_t getter, setter, default_value[2];
    int32_t static_index;
};

// From TVMFFIFieldFlagBitMask and TVMFFISEqHashKind: how structural equality treats each.
enum { FFI_FIELD_IS_IGNORED = 1 << 3, FFI_FIELD_BINDS = 1 << 4 | 1 << 12 };
enum { FFI_COMPARED_AS_VARIABLE = 2, FFI_COMPARED_AS_GRAPH };

struct ffi_type_metadata {
    struct ffi_bytes doc;
    uint64_t creator;
    int32_t size, comparison;
};

// Both give 0 if this release does not say.
uint64_t irl_tvm_field_flags(struct irl_viewer *viewer, struct irl_tvm_class *class,
                             const char *name);
int irl_tvm_comparison_of(struct irl_viewer *viewer, const struct irl_tvm_class *class);

static inline const char *ffi_text(struct irl_stop *stop, struct ffi_bytes bytes, size_t limit)
{
    return bytes.size <= limit ? irl_read_bytes(stop, bytes.data, bytes.size) : NULL;
}
