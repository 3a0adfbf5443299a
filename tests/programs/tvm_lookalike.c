// Stands in for releases of TVM that no package has. It builds a table of types and `i + 4`, writes
// the address of the sum to the file `root` in a folder, and stops. Built with no debug info.
// Usage: tvm_lookalike FOLDER [unknown]
// The layouts are TVM 0.21's; with `unknown`, the entries for fields have a size that none has.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INT = 1, DTYPE = 5, OBJECT = 64, STRING, EXPR = 128, VAR, INT_IMM, ADD, COUNT };

struct text {
    const char *data;
    size_t size;
};

struct field {
    struct text name, doc, schema;
    int64_t flags, size, alignment, offset, unused[4];
    int32_t static_index;
};

struct type {
    int32_t index, depth;
    struct text key;
    struct type **ancestors;
    uint64_t hash;
    int32_t field_count, method_count;
    char *fields;
};

struct object {
    int32_t index, references;
    void (*deleter)(void *);
    uint64_t words[4];
};

static struct table {
    int64_t counter;
    struct type **begin, **end;
} *table;
static size_t field_stride = sizeof(struct field);

struct type *TVMFFIGetTypeInfo(int32_t index)
{
    return table->begin[index];
}

static void add_type(int32_t index, const char *key, int32_t parent)
{
    struct type *type = table->begin[index] = calloc(1, sizeof *type);
    *type = (struct type){.index = index, .key = {key, strlen(key)}};
    type->fields = calloc(4, field_stride);
    type->ancestors = calloc(4, sizeof(struct type *));
    if (parent) {
        type->depth = TVMFFIGetTypeInfo(parent)->depth + 1;
        type->ancestors[type->depth - 1] = TVMFFIGetTypeInfo(parent);
    }
}

static void add_field(int32_t owner, const char *name, int32_t index, int64_t size, int64_t offset)
{
    struct type *type = TVMFFIGetTypeInfo(owner);
    struct field field = {{name, strlen(name)},
                          .size = size,
                          .alignment = size,
                          .offset = offset,
                          .static_index = index};
    memcpy(type->fields + type->field_count++ * field_stride, &field, sizeof field);
}

static void destroy(void *object)
{
    free(object);
}

static uint64_t make(int32_t index, uint64_t first, uint64_t second, uint64_t third)
{
    struct object *object = malloc(sizeof *object);
    *object = (struct object){index, 1, destroy, {first, second, third}};
    return (uintptr_t)object;
}

int main(int argc, char **argv)
{
    field_stride += argc > 2 ? 24 : 0;
    table = malloc(sizeof *table);
    table->begin = calloc(COUNT, sizeof(struct type *));
    table->end = table->begin + COUNT;
    add_type(OBJECT, "ffi.Object", 0);
    add_type(STRING, "ffi.String", OBJECT);
    add_type(EXPR, "ir.PrimExpr", OBJECT);
    add_type(VAR, "tir.Var", EXPR);
    add_type(INT_IMM, "ir.IntImm", EXPR);
    add_type(ADD, "tir.Add", EXPR);
    add_field(EXPR, "dtype", DTYPE, 4, 16);
    add_field(VAR, "name", STRING, 8, 24);
    add_field(INT_IMM, "value", INT, 8, 24);
    add_field(ADD, "a", OBJECT, 8, 24);
    add_field(ADD, "b", OBJECT, 8, 32);

    const uint64_t int32 = 32 << 8 | 1 << 16;
    uint64_t i = make(VAR, int32, make(STRING, (uintptr_t)"i", 1, 0), 0);
    char path[4096];
    snprintf(path, sizeof path, "%s/root", argv[1]);
    FILE *root = fopen(path, "w");
    fprintf(root, "%#lx", make(ADD, int32, i, make(INT_IMM, int32, 4, 0)));
    fclose(root);
    return raise(SIGTRAP);
}
