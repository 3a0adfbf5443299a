// numpy's arrays and numbers. The start of an array and of a dtype is numpy's public ABI.
#include "value.h"

#include <math.h>

enum { ARRAY_DATA = 16, ARRAY_RANK = 24, ARRAY_SHAPE = 32, ARRAY_STRIDES = 40, ARRAY_DTYPE = 56 };
enum { DTYPE_SCALAR_TYPE = 16, DTYPE_KIND = 24, DTYPE_ORDER = 26 };
enum { DTYPE_SIZE_IN_1 = 32, DTYPE_ALIGNMENT_IN_1 = 36, DTYPE_SIZE_IN_2 = 40 };
enum { RANK_LIMIT = 64, BITS = 8, CHARACTER_SIZE = 4 };

static struct irl_py_dtype read_dtype(const struct irl_py *py, uint64_t address)
{
    // Where numpy 1 has the alignment, numpy 2 has flags that are not in use.
    bool is_numpy_1 = irl_py_int32(py, address + DTYPE_ALIGNMENT_IN_1) != 0;
    uint64_t scalar = irl_py_word(py, address + DTYPE_SCALAR_TYPE);
    struct irl_py_dtype dtype = {
        .name = irl_py_type_name(py, scalar),
        .kind = (char)irl_py_byte(py, address + DTYPE_KIND),
        .size = irl_py_int32(py, address + (is_numpy_1 ? DTYPE_SIZE_IN_1 : DTYPE_SIZE_IN_2)),
        .is_swapped = irl_py_byte(py, address + DTYPE_ORDER) == '>'};
    static const char *const stems[] = {
        ['i'] = "int", ['u'] = "uint", ['f'] = "float", ['c'] = "complex"};
    struct irl_arena *arena = &py->stop->arena;
    unsigned kind = (unsigned char)dtype.kind;
    if (!irl_equal(irl_py_type_module(py, scalar), "numpy")) // such as ml_dtypes' float8_e5m2
        dtype.kind = irl_equal(dtype.name, "bfloat16") ? 'E' : 'V';
    else if (kind == 'U')
        dtype.name = irl_arena_format(arena, "%cU%u", dtype.is_swapped ? '>' : '<',
                                      dtype.size / CHARACTER_SIZE);
    else if (kind == 'S' || dtype.is_swapped)
        dtype.name = irl_arena_format(arena, "%c%c%u", kind == 'S' ? '|' : '>', kind, dtype.size);
    else if (kind < IRL_COUNT(stems) && stems[kind])
        dtype.name = irl_arena_format(arena, "%s%u", stems[kind], dtype.size * BITS);
    else if (kind == 'b' || kind == 'O')
        dtype.name = kind == 'b' ? "bool" : "object";
    return dtype;
}

static bool read_real(const struct irl_py *py, const struct irl_py_dtype *dtype, uint64_t bits,
                      double *ret)
{
    enum irl_builtin format = IRL_F64;
    if (dtype->kind == 'E')
        format = IRL_BF16;
    else if (dtype->size < sizeof(double))
        format = dtype->size == sizeof(float) ? IRL_F32 : IRL_F16;
    struct irl_value value = irl_value_holding(
        py->stop, irl_type_builtin(py->stop->modules, format), &bits, dtype->size);
    long double real;
    if (irl_value_real(py->stop, &value, &real))
        return false;
    *ret = (double)real;
    // numpy prints the fewest digits that tell the numbers of this format apart.
    IRL_AUTO_BUF text = {0};
    if (isfinite(*ret) && !irl_value_format(py->stop, &value, false, &text))
        *ret = strtod(irl_buf_text(&text), NULL);
    return true;
}

static bool read_number(const struct irl_py *py, const struct irl_py_dtype *dtype, uint64_t address,
                        struct irl_py_value *ret)
{
    uint64_t bits = 0;
    if (!dtype->kind || !strchr("biufE", dtype->kind) || !dtype->size ||
        dtype->size > sizeof bits || !irl_read(py->stop, address, &bits, dtype->size))
        return false;
    unsigned spare = (sizeof bits - dtype->size) * BITS;
    if (dtype->is_swapped)
        bits = __builtin_bswap64(bits) >> spare;
    if (dtype->kind == 'b')
        *ret = irl_py_bool(bits);
    else if (dtype->kind == 'u')
        *ret = irl_py_int(bits);
    else if (dtype->kind == 'i')
        *ret = irl_py_int((int64_t)(bits << spare) >> spare);
    else
        *ret = irl_py_float(0);
    if (ret->kind != PY_KIND_FLOAT || dtype->size < sizeof(double))
        ret->numpy_size = dtype->size;
    return ret->kind != PY_KIND_FLOAT || read_real(py, dtype, bits, &ret->real);
}

// A scalar has no dtype of its own. Its type is called after one, and its number follows the
// header.
static bool load_number(const struct irl_py *py, uint64_t type, struct irl_py_value *value)
{
    const char *name = irl_py_type_name(py, type);
    struct irl_py_dtype dtype = {.kind = name[0], .size = 1};
    if (irl_matches("int*", name) || irl_matches("uint*", name) || irl_matches("float*", name))
        dtype.size = strtoul(name + strcspn(name, "0123456789"), NULL, 10) / BITS;
    else if (!irl_among(name, "bool bool_"))
        return false;
    struct irl_py_value number;
    if (!irl_equal(irl_py_type_module(py, type), "numpy") ||
        !read_number(py, &dtype, value->object + PY_OBJECT_BODY, &number))
        return false;
    number.object = value->object;
    *value = number;
    return true;
}

static struct irl_py_value array_value(const struct irl_py *py, struct irl_py_array array)
{
    return (struct irl_py_value){PY_KIND_ARRAY, .count = array.rank ? array.shape[0] : 0,
                                 .array = irl_arena_copy(&py->stop->arena, &array, sizeof array)};
}

bool irl_py_load_numpy(const struct irl_py *py, struct irl_py_value *value)
{
    uint64_t object = value->object, type = irl_py_type_of(py, object);
    if (!irl_py_base_named(py, type, "numpy.ndarray"))
        return irl_py_base_named(py, type, "numpy.generic") && load_number(py, type, value);
    if (irl_py_is(py, irl_py_class_attribute(py, type, "__getitem__"), PY_FUNCTION))
        return false; // such as a masked array, whose items are not what memory holds
    uint64_t rank = irl_py_int32(py, object + ARRAY_RANK);
    uint64_t dtype = irl_py_word(py, object + ARRAY_DTYPE);
    if (rank > RANK_LIMIT || !irl_py_base_named(py, irl_py_type_of(py, dtype), "numpy.dtype"))
        return false;
    size_t size = rank * PY_WORD;
    int64_t *shape = irl_arena_alloc(&py->stop->arena, 2 * size + PY_WORD), *strides = shape + rank;
    if (rank && (!irl_read(py->stop, irl_py_word(py, object + ARRAY_SHAPE), shape, size) ||
                 !irl_read(py->stop, irl_py_word(py, object + ARRAY_STRIDES), strides, size)))
        return false;
    *value = array_value(py, (struct irl_py_array){irl_py_word(py, object + ARRAY_DATA), rank,
                                                   shape, strides, read_dtype(py, dtype)});
    value->object = object;
    return true;
}

bool irl_py_array_part(const struct irl_py *py, const struct irl_py_array *array, uint64_t address,
                       struct irl_py_value *ret)
{
    if (array->rank <= 1)
        return read_number(py, &array->dtype, address, ret);
    *ret = array_value(py, (struct irl_py_array){address, array->rank - 1, array->shape + 1,
                                                 array->strides + 1, array->dtype});
    return true;
}
