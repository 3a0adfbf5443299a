// What irlens keeps about the MLIR in a program, and the search for its classes in debug info.
#include "memory.h"

enum { NAME_LIMIT = 1 << 16 };

// Clang describes a class only in the unit that has its constructor. These functions lead to those
// units without a search through all of LLVM's debug info.
static const char *const landmarks[] = {
    "_ZN4mlir9Operation7destroyEv", "_ZN4mlir11MLIRContextD2Ev",           "_ZN4mlir5Block5clearEv",
    "_ZN4mlir6RegionD2Ev",          "_ZN4mlir6detail14OperandStorageD2Ev", "_ZN4mlir7DialectD2Ev",
};

static void forget_stop(struct irl_mlir *mlir)
{
    irl_table_deinit(&mlir->kinds);
    irl_table_deinit(&mlir->names);
    irl_table_deinit(&mlir->lists);
    irl_table_deinit(&mlir->checked_blocks);
    irl_table_deinit(&mlir->numbers);
    irl_table_deinit(&mlir->answers);
    mlir->retries = 0;
    mlir->surveyed = mlir->surveyed_stack = false;
}

static void look_up_again(struct irl_mlir *mlir)
{
    IRL_EACH(copy, &mlir->copies)
        for (size_t i = 0; i < IRL_MLIR_FIELD_COUNT; i++)
            (*copy)->slots[i].looked_up = (*copy)->slots[i].settled;
}

static void forget_modules(struct irl_mlir *mlir)
{
    irl_table_deinit(&mlir->types);
    irl_table_deinit(&mlir->classes);
    irl_table_deinit(&mlir->op_classes);
    irl_table_deinit(&mlir->functions);
    irl_table_deinit(&mlir->plans);
    mlir->own_debug = 0;
}

static void deinit(void *state)
{
    struct irl_mlir *mlir = state;
    forget_stop(mlir);
    forget_modules(mlir);
    irl_table_deinit(&mlir->handles);
    irl_table_deinit(&mlir->member_facts);
    irl_table_deinit(&mlir->loadable_ops);
}

static void return_to(struct irl_viewer *viewer)
{
    irl_mlir_of(viewer);
}

static const struct irl_state_type state_type = {sizeof(struct irl_mlir), .deinit = deinit,
                                                 .return_to = return_to};

void irl_mlir_set_tables(struct irl_views *views, const struct irl_mlir_tables *tables)
{
    struct irl_mlir *mlir = irl_views_state(views, &state_type);
    mlir->tables = tables;
}

// Until a fact is settled, it has its usual value.
static struct irl_mlir_copy *new_copy(struct irl_mlir *mlir, struct irl_module *module)
{
    struct irl_mlir_copy *copy = IRL_NEW(&mlir->viewer->views->arena, struct irl_mlir_copy);
    copy->module = module;
    for (const struct irl_mlir_facts *const *group = mlir->tables->facts; *group; group++)
        for (size_t i = 0; i < (*group)->count; i++) {
            const struct irl_mlir_fact *fact = &(*group)->facts[i];
            copy->slots[fact->field] =
                (struct irl_mlir_slot){fact, fact->usual, fact->fact.first_bit, fact->fact.bits};
        }
    return copy;
}

void irl_mlir_use_copy(struct irl_mlir *mlir, struct irl_module *module)
{
    if (mlir->copy && mlir->copy->module == module)
        return;
    IRL_EACH(copy, &mlir->copies)
        if ((*copy)->module == module) {
            mlir->copy = *copy;
            return;
        }
    struct irl_views *views = mlir->viewer->views;
    mlir->copy = new_copy(mlir, module);
    IRL_PUSH(&views->arena, &mlir->copies, mlir->copy);
}

struct irl_mlir *irl_mlir_of(struct irl_viewer *viewer)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_mlir *mlir = irl_views_state(viewer->views, &state_type);
    if (mlir->stop != stop || mlir->serial != stop->serial || mlir->changes != stop->changes)
        forget_stop(mlir);
    if (mlir->generation != stop->modules->generation) {
        forget_modules(mlir);
        look_up_again(mlir);
    }
    mlir->viewer = viewer;
    mlir->stop = stop;
    mlir->arena = viewer->arena;
    mlir->serial = stop->serial;
    mlir->changes = stop->changes;
    mlir->generation = stop->modules->generation;
    if (!mlir->copy)
        irl_mlir_use_copy(mlir, NULL);
    return mlir;
}

void irl_mlir_learn_from(struct irl_mlir *mlir, struct irl_type *type)
{
    uint64_t unit = (uintptr_t)type->die.cu;
    if (!type->module || irl_table_get(&mlir->types, unit))
        return;
    irl_table_put(&mlir->types, unit, type);
    look_up_again(mlir);
}

struct irl_unit *irl_mlir_unit_at(struct irl_mlir *mlir, uint64_t address)
{
    struct irl_module *module = irl_modules_at(mlir->stop->modules, address);
    return module && irl_module_embeds_debug(module) ? irl_module_unit_at(module, address) : NULL;
}

static struct irl_unit *landmark_unit(struct irl_mlir *mlir, size_t index)
{
    uint64_t key = irl_hash_text(landmarks[index]);
    struct irl_unit *unit = irl_table_get(&mlir->types, key);
    IRL_EACH(module, &mlir->stop->modules->loaded)
        if (!unit && irl_module_embeds_debug(*module))
            unit = irl_mlir_unit_at(mlir, irl_module_function(*module, landmarks[index]));
    if (unit)
        irl_table_put(&mlir->types, key, unit);
    return unit;
}

static struct irl_type *find_at_hand(struct irl_mlir *mlir, const char *name, struct irl_unit *near)
{
    struct irl_found found;
    struct irl_name_query query = {
        .kind = IRL_NAME_TYPE, .name = name, .indexed_only = true, .near = near};
    struct irl_type *type = NULL;
    if (irl_modules_find(mlir->stop->modules, &query, &found))
        type = irl_type_strip(irl_type_from_die(found.module, &found.die));
    return type && !type->declared_only ? type : NULL;
}

bool irl_mlir_is_in_use(struct irl_mlir *mlir)
{
    return mlir->copy->module || find_at_hand(mlir, "mlir::Type", NULL) ||
           find_at_hand(mlir, "mlir::Attribute", NULL);
}

struct irl_type *irl_mlir_described(struct irl_mlir *mlir, const char *name, struct irl_unit *near)
{
    struct irl_type *type = find_at_hand(mlir, name, near);
    if (!type && !mlir->own_debug)
        mlir->own_debug = landmark_unit(mlir, 0) ? 1 : -1;
    for (size_t i = 0; !type && mlir->own_debug > 0 && i < IRL_COUNT(landmarks); i++)
        type = find_at_hand(mlir, name, landmark_unit(mlir, i));
    return type;
}

// ---- Reading memory ----

uint64_t irl_mlir_number(struct irl_mlir *mlir, uint64_t address, size_t size)
{
    uint64_t number = 0;
    bool is_read = size >= sizeof number ? irl_read_word(mlir->stop, address, &number)
                                         : irl_read(mlir->stop, address, &number, size);
    return is_read ? number : 0;
}

struct irl_mlir_span irl_mlir_span_at(struct irl_mlir *mlir, uint64_t address)
{
    return (struct irl_mlir_span){irl_mlir_word(mlir, address),
                                  irl_mlir_word(mlir, address + IRL_MLIR_WORD)};
}

bool irl_mlir_span_is_readable(struct irl_mlir *mlir, struct irl_mlir_span span, uint64_t stride)
{
    return !span.count || (span.count <= UINT32_MAX && irl_is_readable(mlir->stop, span.start) &&
                           irl_is_readable(mlir->stop, span.start + span.count * stride - 1));
}

const char *irl_mlir_name_at(struct irl_mlir *mlir, uint64_t address)
{
    struct irl_mlir_span span = irl_mlir_span_at(mlir, address);
    const char *text =
        span.count <= NAME_LIMIT ? irl_read_bytes(mlir->stop, span.start, span.count) : NULL;
    return text && strlen(text) == span.count ? text : NULL;
}

const char *irl_mlir_none_at(struct irl_mlir *mlir, const char *what, uint64_t address)
{
    if (!address)
        return irl_null;
    if (!irl_is_readable(mlir->stop, address))
        return irl_unreadable(mlir->stop, address);
    return irl_invalid(mlir->stop, "no %s at 0x%" PRIx64, what, address);
}
