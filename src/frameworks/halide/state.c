// What is kept about Halide from stop to stop, and the small classes that its nodes are made of.
#include "halide.h"

enum { WORD = 8, ELEMENT_LIMIT = 1 << 24 };

#define PRINTER(type) "_ZN6HalidelsERSoRK" type
#define INTERNAL_PRINTER(type) "_ZN6Halide8InternallsERSoRK" type

const struct irl_halide_sort_traits irl_halide_sorts[] = {
    [HALIDE_EXPR] = {"Halide::Expr", 8, true, PRINTER("NS_4ExprE")},
    [HALIDE_STMT] = {"Halide::Internal::Stmt", 8, true, INTERNAL_PRINTER("NS0_4StmtE")},
    [HALIDE_TYPE] = {"Halide::Type", 16, false, PRINTER("NS_4TypeE")},
    [HALIDE_RANGE] = {"Halide::Range", 16, true},
    [HALIDE_ALIGNMENT] = {"Halide::Internal::ModulusRemainder", 16},
    [HALIDE_FUNCTION] = {"Halide::Internal::Function", 24, true},
    [HALIDE_DEFINITION] = {"Halide::Internal::Definition", 8, true},
    [HALIDE_LOWERED_FUNCTION] = {"Halide::Internal::LoweredFunc", 72, true,
                                 INTERNAL_PRINTER("NS0_11LoweredFuncE")},
    [HALIDE_PIPELINE] = {"Halide::Internal::Stmt", 8},
    [HALIDE_REFERENCE] = {NULL, 8, true, .number = IRL_U64},
    [HALIDE_STRING] = {"std::string", 32, true},
    [HALIDE_BOOL] = {NULL, 1, .number = IRL_BOOL},
    [HALIDE_INT] = {NULL, 4, .number = IRL_I32},
    [HALIDE_INT64] = {NULL, 8, .number = IRL_I64},
    [HALIDE_UINT64] = {NULL, 8, .number = IRL_U64},
    [HALIDE_DOUBLE] = {NULL, 8, .number = IRL_F64},
    [HALIDE_FOR_TYPE] = {"Halide::Internal::ForType", 4, false, INTERNAL_PRINTER("NS0_7ForTypeE")},
    [HALIDE_DEVICE_API] = {"Halide::DeviceAPI", 4, false, PRINTER("NS_9DeviceAPIE")},
    [HALIDE_MEMORY_TYPE] = {"Halide::MemoryType", 4, false, PRINTER("NS_10MemoryTypeE")},
    [HALIDE_PARTITION] = {"Halide::Partition", 4, false, PRINTER("NS_9PartitionE")},
    [HALIDE_REDUCTION] = {"Halide::Internal::VectorReduce::Operator", 4, false,
                          INTERNAL_PRINTER("NS0_12VectorReduce8OperatorE")},
};

static void forget_addresses(struct irl_halide *halide)
{
    irl_table_deinit(&halide->vtables);
    irl_table_deinit(&halide->functions);
}

static void deinit(void *state)
{
    struct irl_halide *halide = state;
    forget_addresses(halide);
    irl_table_deinit(&halide->shapes);
    IRL_EACH(pipeline, &halide->pipelines)
        irl_arena_deinit(&(*pipeline)->arena);
}

struct irl_halide *irl_halide_of(struct irl_viewer *viewer)
{
    static const struct irl_state_type type = {sizeof(struct irl_halide), .deinit = deinit};
    struct irl_halide *halide = irl_views_state(viewer->views, &type);
    if (halide->generation != viewer->stop->modules->generation)
        forget_addresses(halide);
    halide->generation = viewer->stop->modules->generation;
    return halide;
}

uint64_t irl_halide_function(struct irl_viewer *viewer, const char *symbol)
{
    struct irl_halide *halide = irl_halide_of(viewer);
    uint64_t *address = irl_table_get(&halide->functions, (uintptr_t)symbol);
    if (!address) {
        address = IRL_NEW(&viewer->views->arena, uint64_t);
        *address = irl_modules_function(viewer->stop->modules, symbol);
        irl_table_put(&halide->functions, (uintptr_t)symbol, address);
    }
    return *address;
}

static struct irl_type *plain_type(struct irl_viewer *viewer, enum irl_halide_sort sort)
{
    const struct irl_halide_sort_traits *traits = &irl_halide_sorts[sort];
    struct irl_modules *modules = viewer->stop->modules;
    struct irl_type **type = &irl_halide_of(viewer)->types[sort];
    if (!traits->class_name)
        return irl_type_builtin(modules, traits->number);
    if (!*type)
        *type = irl_type_make_struct(modules, traits->class_name, traits->size);
    return *type;
}

struct irl_type *irl_halide_type(struct irl_viewer *viewer, enum irl_halide_sort sort)
{
    bool is_new = !irl_halide_of(viewer)->types[sort];
    struct irl_type *type = plain_type(viewer, sort);
    if (is_new && sort == HALIDE_RANGE) {
        irl_type_add_field(type, "min", plain_type(viewer, HALIDE_EXPR), 0);
        irl_type_add_field(type, "extent", plain_type(viewer, HALIDE_EXPR), WORD);
    } else if (is_new && sort == HALIDE_ALIGNMENT) {
        irl_type_add_field(type, "modulus", plain_type(viewer, HALIDE_INT64), 0);
        irl_type_add_field(type, "remainder", plain_type(viewer, HALIDE_INT64), WORD);
    }
    return type;
}

// libstdc++'s string, which holds a short text in itself.
const char *irl_halide_read_string(struct irl_stop *stop, uint64_t address,
                                   struct irl_halide_span *ret)
{
    struct {
        uint64_t data, length, capacity;
    } string;
    enum { OWN_BYTES = 16, OWN_CAPACITY = 15 };
    if (!irl_read(stop, address, &string, sizeof string))
        return irl_unreadable(stop, address);
    uint64_t capacity = string.data == address + OWN_BYTES ? OWN_CAPACITY : string.capacity;
    if (string.length > capacity || !irl_is_readable(stop, string.data))
        return irl_invalid(stop, "no string at 0x%" PRIx64, address);
    *ret = (struct irl_halide_span){string.data, string.length};
    return NULL;
}

const char *irl_halide_read_vector(struct irl_stop *stop, uint64_t address,
                                   enum irl_halide_sort element, struct irl_halide_span *ret)
{
    struct {
        uint64_t begin, end, end_of_storage;
    } vector;
    uint64_t size = irl_halide_sorts[element].size;
    if (!irl_read(stop, address, &vector, sizeof vector))
        return irl_unreadable(stop, address);
    uint64_t bytes = vector.end - vector.begin;
    if (vector.end > vector.end_of_storage || bytes % size || bytes / size > ELEMENT_LIMIT)
        return irl_invalid(stop, "no vector at 0x%" PRIx64, address);
    *ret = (struct irl_halide_span){vector.begin, bytes / size};
    return NULL;
}
