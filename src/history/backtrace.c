#include "irlens/backtrace.h"

#include "irlens/node.h"

#include <dwarf.h>

enum { FRAME_LIMIT = 512 };

struct cache {
    IRL_VEC(struct irl_code_point *) points;
    struct irl_table by_address;
    unsigned generation; // of the modules, for which `by_address` holds
    irl_backtrace latest;
    unsigned serial; // of the stop that `latest` is of
};

static void deinit_cache(void *state)
{
    struct cache *cache = state;
    free(cache->points.at);
    free(cache->latest.at);
    irl_table_deinit(&cache->by_address);
}

static struct cache *cache_of(struct irl_views *views)
{
    static const struct irl_state_type type = {sizeof(struct cache), .deinit = deinit_cache};
    return irl_views_state(views, &type);
}

// False unless the caller has the same value, or it is saved at an offset from the CFA. The offset
// is 0 for the former.
static bool find_saved_register(Dwarf_Frame *rules, unsigned number, int32_t *offset)
{
    Dwarf_Op storage[3], *ops;
    size_t count;
    *offset = 0;
    if (dwarf_frame_register(rules, (int)number, storage, &ops, &count) != 0 || !count)
        return true;
    if (count != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
        return false;
    *offset = (int32_t)ops[1].number;
    return true;
}

static void learn_rules(struct irl_code_point *point)
{
    Dwarf_Frame *rules =
        point->module ? irl_module_frame_rules(point->module, point->address) : NULL;
    Dwarf_Op *cfa;
    size_t count;
    int32_t saved_pc_offset;
    point->is_last = true;
    if (!rules || dwarf_frame_cfa(rules, &cfa, &count) != 0 || count != 1 ||
        cfa->atom != DW_OP_bregx || (cfa->number != irl_arch.sp && cfa->number != irl_arch.fp))
        return;
    point->cfa_is_from_fp = cfa->number == irl_arch.fp;
    point->cfa_offset = (int32_t)cfa->number2;
    // A thread's first function has no rule for its return address.
    point->is_last = !find_saved_register(rules, irl_arch.fp, &point->saved_fp_offset) ||
                     !find_saved_register(rules, irl_arch.pc, &saved_pc_offset) || !saved_pc_offset;
}

static const struct irl_code_point *point_for(struct irl_views *views, struct cache *cache,
                                              uint64_t address)
{
    struct irl_code_point *point = irl_table_get(&cache->by_address, address);
    if (point)
        return point;
    const char *symbol = irl_modules_symbol_at(views->modules, address, NULL);
    point = IRL_NEW(&views->arena, struct irl_code_point);
    *point = (struct irl_code_point){address, irl_modules_at(views->modules, address),
                                     symbol ? symbol : "", cache->points.count};
    learn_rules(point);
    IRL_PUSH(NULL, &cache->points, point);
    irl_table_put(&cache->by_address, address, point);
    return point;
}

static void unwind(struct irl_viewer *viewer, struct cache *cache, const uint64_t *registers)
{
    uint64_t address = registers[irl_arch.pc], sp = registers[irl_arch.sp];
    uint64_t fp = registers[irl_arch.fp];
    while (cache->latest.count < FRAME_LIMIT) {
        const struct irl_code_point *point = point_for(viewer->views, cache, address);
        uint64_t cfa = (point->cfa_is_from_fp ? fp : sp) + point->cfa_offset;
        IRL_PUSH(NULL, &cache->latest, {point, sp, cfa});
        if (point->is_last || cfa <= sp ||
            !irl_read_word(viewer->stop, irl_arch_return_slot(cfa), &address) || !address)
            return;
        if (point->saved_fp_offset)
            irl_read_word(viewer->stop, cfa + point->saved_fp_offset, &fp);
        sp = cfa;
        address--;
    }
}

const irl_backtrace *irl_backtrace_of(struct irl_viewer *viewer)
{
    struct irl_stop *stop = viewer->stop;
    struct cache *cache = cache_of(viewer->views);
    if (cache->serial == stop->serial)
        return &cache->latest;
    if (cache->generation != stop->modules->generation) // a library may have taken another's place
        irl_table_deinit(&cache->by_address);
    cache->generation = stop->modules->generation;
    cache->serial = stop->serial;
    cache->latest.count = 0;
    const struct irl_frame *top = irl_stack_frame(stop, stop->thread, 0);
    if (top)
        unwind(viewer, cache, irl_frame_registers(top)->values);
    return &cache->latest;
}

const struct irl_code_point *irl_code_point_at(struct irl_views *views, uint32_t index)
{
    return cache_of(views)->points.at[index];
}
