// The units of a module's debug info, and finding them by address.
#include "internal.h"

#include <unistd.h>

enum { OVERLAP_SEARCH = 16, BUCKET_BITS = 16 };

// Linkers leave the ranges of discarded functions at or near 0.
bool irl_range_is_code(struct irl_module *module, uint64_t low, uint64_t high)
{
    if (low <= 1 || low >= high)
        return false;
    const struct irl_segment *segment = irl_module_segment_at(module, low + module->bias);
    return segment && (segment->flags & PF_X) && high - low <= segment->size;
}

void irl_ranges_add(irl_code_ranges *ranges, struct irl_module *module, Dwarf_Die *die, void *owner)
{
    Dwarf_Addr base, low, high;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
        if (irl_range_is_code(module, low, high))
            IRL_PUSH(NULL, ranges, {low, high, owner});
}

static int compare_ranges(const void *left, const void *right)
{
    const struct irl_code_range *a = left, *b = right;
    if (a->low != b->low)
        return IRL_COMPARE(a->low, b->low);
    // A search goes backwards, and should meet the copy that the linker kept, which is the first.
    return IRL_COMPARE((uintptr_t)b->owner, (uintptr_t)a->owner);
}

void irl_ranges_sort(irl_code_ranges *ranges)
{
    IRL_SORT(ranges, compare_ranges);
}

void *irl_ranges_find(const irl_code_ranges *ranges, uint64_t address)
{
    size_t rank = IRL_RANK(ranges, low, address);
    for (size_t back = 1; back <= rank && back <= OVERLAP_SEARCH; back++)
        if (address < ranges->at[rank - back].high)
            return ranges->at[rank - back].owner;
    return NULL;
}

static struct irl_unit *unit_for_cu(struct irl_module *module, Dwarf_CU *cu)
{
    struct irl_table *known = &module->debug->unit_by_cu;
    struct irl_unit *unit = irl_table_get(known, (uintptr_t)cu);
    if (!unit) {
        unit = IRL_NEW(&module->owner->arena, struct irl_unit);
        unit->module = module;
        dwarf_cu_die(cu, &unit->skeleton, NULL, NULL, NULL, NULL, NULL, NULL);
        irl_table_put(known, (uintptr_t)cu, unit);
    }
    return unit;
}

struct irl_unit *irl_unit_of(struct irl_module *module, Dwarf_Die *die)
{
    return unit_for_cu(module, die->cu);
}

// A large program has millions of ranges, one for each inline function, so none is kept here.
static void index_by_address(struct irl_unit *unit)
{
    struct irl_module *module = unit->module;
    struct irl_table *buckets = &module->debug->units_by_bucket;
    Dwarf_Addr base, low, high;
    uint64_t filed = UINT64_MAX;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit->skeleton, at, &base, &low, &high)) > 0;) {
        uint64_t first = low >> BUCKET_BITS, last = (high - 1) >> BUCKET_BITS;
        if ((first == filed && last == filed) || !irl_range_is_code(module, low, high))
            continue;
        for (uint64_t bucket = first; bucket <= last; filed = bucket++) {
            irl_units *units = irl_table_get(buckets, bucket);
            if (!units)
                irl_table_put(buckets, bucket, units = IRL_NEW(&module->owner->arena, irl_units));
            if (!units->count || units->at[units->count - 1] != unit)
                IRL_PUSH(&module->owner->arena, units, unit);
        }
    }
}

static void list_units(struct irl_module *module, Dwarf *dwarf, bool types_only)
{
    uint8_t type;
    for (Dwarf_CU *cu = NULL;
         dwarf && dwarf_get_units(dwarf, cu, &cu, NULL, &type, NULL, NULL) == 0;) {
        if (types_only && type != DW_UT_split_type && type != DW_UT_type)
            continue;
        struct irl_unit *unit = unit_for_cu(module, cu);
        IRL_PUSH(&module->owner->arena, &module->debug->units, unit);
        if (type != DW_UT_compile && type != DW_UT_skeleton && type != DW_UT_split_compile)
            continue;
        index_by_address(unit);
        irl_table_put(&module->debug->unit_by_offset,
                      dwarf_dieoffset(&unit->skeleton) - dwarf_cuoffset(&unit->skeleton), unit);
    }
}

struct irl_debug *irl_debug_units(struct irl_module *module)
{
    struct irl_debug *debug = irl_debug_open(module);
    if (debug->dwarf && !debug->listed) {
        debug->listed = true;
        list_units(module, debug->dwarf, false);
        list_units(module, dwarf_getalt(debug->dwarf), false);
    }
    return debug;
}

size_t irl_module_unit_count(struct irl_module *module)
{
    return irl_debug_units(module)->units.count;
}

static const char *explain_lost_split(struct irl_unit *unit)
{
    struct irl_arena *arena = &unit->module->owner->arena;
    const char *package = irl_arena_format(arena, "%s.dwp", unit->module->file);
    if (access(package, F_OK) == 0 && strverscmp(dwfl_version(NULL), "0.191") < 0)
        return irl_arena_format(
            arena, "it is in %s, and libdw %s cannot read .dwp files (keep the .dwo files)",
            package, dwfl_version(NULL));
    Dwarf_Attribute name;
    if (!dwarf_attr(&unit->skeleton, DW_AT_dwo_name, &name) &&
        !dwarf_attr(&unit->skeleton, DW_AT_GNU_dwo_name, &name))
        return "a .dwo file is missing";
    return irl_arena_format(arena, "%s is missing or from another build", dwarf_formstring(&name));
}

Dwarf_Die *irl_unit_root(struct irl_unit *unit)
{
    uint8_t type;
    Dwarf_CU *cu = unit->skeleton.cu;
    if (unit->module->debug->lacks_shared || unit->module->change)
        return NULL;
    if (unit->root.addr)
        return &unit->root;
    if (dwarf_cu_info(cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0)
        return NULL;
    struct irl_debug *debug = unit->module->debug;
    if (type == DW_UT_split_compile) { // libdw's name for a skeleton of DWARF 4 that has children
        debug->problem = "libdw cannot find the .dwo files of a build with -fsplit-dwarf-inlining "
                         "and DWARF 4 (leave that option out, or use -gdwarf-5)";
    } else if (type != DW_UT_skeleton) {
        unit->root = unit->skeleton;
    } else if (dwarf_cu_info(cu, NULL, NULL, NULL, &unit->root, NULL, NULL, NULL) == 0 &&
               unit->root.addr) {
        irl_table_put(&debug->unit_by_cu, (uintptr_t)unit->root.cu, unit);
        Dwarf *split = dwarf_cu_getdwarf(unit->root.cu);
        if (split != debug->last_split) {
            irl_module_watch(unit->module, dwarf_getelf(split), false);
            list_units(unit->module, debug->last_split = split, true);
        }
    } else if (!debug->problem) {
        debug->problem = explain_lost_split(unit);
    }
    return unit->root.addr ? &unit->root : NULL;
}

bool irl_unit_is_from_gcc(struct irl_unit *unit)
{
    Dwarf_Die *root = irl_unit_root(unit);
    return root && irl_starts_with(irl_die_string(root, DW_AT_producer), "GNU ");
}

struct irl_unit *irl_module_unit_at(struct irl_module *module, uint64_t address)
{
    if (!module)
        return NULL;
    address -= module->bias;
    const irl_units *units =
        irl_table_get(&irl_debug_units(module)->units_by_bucket, address >> BUCKET_BITS);
    // Of several copies of a function, the linker keeps the first.
    for (size_t i = 0; units && i < units->count; i++) {
        struct irl_unit *unit = units->at[i];
        if (!unit->ranges.count) {
            irl_ranges_add(&unit->ranges, module, &unit->skeleton, unit);
            irl_ranges_sort(&unit->ranges);
        }
        if (irl_ranges_find(&unit->ranges, address))
            return unit;
    }
    return NULL;
}
