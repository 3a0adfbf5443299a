// Finding a module's debug info, and its units by address.
#include "internal.h"

#include <unistd.h>

enum { COMPRESSED_WITH_ZSTD = 2, OVERLAP_SEARCH = 16, BUCKET_BITS = 16 };

bool irl_module_embeds_debug(const struct irl_module *module)
{
    return irl_elf_section(module->elf, ".debug_info") ||
           irl_elf_section(module->elf, ".zdebug_info");
}

static const char *explain_failure(struct irl_module *module)
{
    struct irl_arena *arena = &module->owner->arena;
    Elf_Scn *section = irl_elf_section(module->elf, ".debug_info");
    GElf_Chdr header;
    if (section && gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_WITH_ZSTD)
        return irl_arena_format(
            arena, "it is compressed with zstd, which libdw %s cannot read (use -gz=zlib)",
            dwfl_version(NULL));
    return irl_module_embeds_debug(module) ? irl_arena_strdup(arena, dwfl_errmsg(-1)) : NULL;
}

struct irl_debug *irl_debug_open(struct irl_module *module)
{
    if (module->debug)
        return module->debug;
    struct irl_debug *debug = module->debug = irl_alloc(sizeof *debug);
    if (!module->elf || !module->file)
        return debug;
    // libdwfl is here for its search by build id, debuglink, dwz link and debuginfod.
    debug->callbacks = (Dwfl_Callbacks){.find_elf = dwfl_build_id_find_elf,
                                        .find_debuginfo = dwfl_standard_find_debuginfo,
                                        .debuginfo_path = &module->owner->debug_path};
    debug->dwfl = dwfl_begin(&debug->callbacks);
    Dwfl_Module *reported = dwfl_report_elf(debug->dwfl, module->name, module->file, -1, 0, true);
    dwfl_report_end(debug->dwfl, NULL, NULL);
    Dwarf_Addr bias;
    debug->dwarf = reported ? dwfl_module_getdwarf(reported, &bias) : NULL;
    if (!debug->dwarf)
        debug->problem = explain_failure(module);
    return debug;
}

void irl_debug_close(struct irl_module *module)
{
    struct irl_debug *debug = module->debug;
    if (!debug)
        return;
    for (size_t i = 0; i < debug->unit_by_cu.capacity; i++)
        if (debug->unit_by_cu.slots[i].value)
            irl_unit_deinit(debug->unit_by_cu.slots[i].value);
    irl_table_deinit(&debug->unit_by_cu);
    irl_table_deinit(&debug->unit_by_offset);
    irl_table_deinit(&debug->names);
    irl_table_deinit(&debug->seen_names);
    irl_table_deinit(&debug->units_by_bucket);
    dwfl_end(debug->dwfl);
    free(debug);
    module->debug = NULL;
}

bool irl_module_has_debug(struct irl_module *module)
{
    return irl_debug_open(module)->dwarf != NULL;
}

const char *irl_module_debug_problem(const struct irl_module *module)
{
    return module->debug ? module->debug->problem : NULL;
}

// Linkers leave the ranges of discarded functions at or near 0.
static bool is_code(struct irl_module *module, uint64_t low, uint64_t high)
{
    const struct irl_segment *segment =
        low > 1 && low < high ? irl_module_segment_at(module, low + module->bias) : NULL;
    return segment && (segment->flags & PF_X) && high - low <= segment->size;
}

void irl_ranges_add(irl_code_ranges *ranges, struct irl_module *module, Dwarf_Die *die, void *owner)
{
    Dwarf_Addr base, low, high;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
        if (is_code(module, low, high))
            IRL_PUSH(NULL, ranges, {low, high, owner});
}

static int compare_ranges(const void *left, const void *right)
{
    const struct irl_code_range *a = left, *b = right;
    // A search goes backwards, and should meet the first of several copies first: that one was
    // kept.
    return a->low != b->low ? IRL_COMPARE(a->low, b->low)
                            : IRL_COMPARE((uintptr_t)b->owner, (uintptr_t)a->owner);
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
static void file_by_address(struct irl_unit *unit)
{
    struct irl_module *module = unit->module;
    struct irl_table *buckets = &module->debug->units_by_bucket;
    Dwarf_Addr base, low, high;
    uint64_t filed = UINT64_MAX;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit->skeleton, at, &base, &low, &high)) > 0;) {
        uint64_t first = low >> BUCKET_BITS, last = (high - 1) >> BUCKET_BITS;
        if ((first == filed && last == filed) || !is_code(module, low, high))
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
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        file_by_address(unit);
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
    if (access(package, F_OK) == 0)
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
    if (unit->root.addr || dwarf_cu_info(cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0)
        return unit->root.addr ? &unit->root : NULL;
    struct irl_debug *debug = unit->module->debug;
    if (type != DW_UT_skeleton) {
        unit->root = unit->skeleton;
    } else if (dwarf_cu_info(cu, NULL, NULL, NULL, &unit->root, NULL, NULL, NULL) == 0 &&
               unit->root.addr) {
        irl_table_put(&debug->unit_by_cu, (uintptr_t)unit->root.cu, unit);
        list_units(unit->module, dwarf_cu_getdwarf(unit->root.cu), true);
    } else if (!debug->problem) {
        debug->problem = explain_lost_split(unit);
    }
    return unit->root.addr ? &unit->root : NULL;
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
