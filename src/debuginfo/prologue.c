// Where a function has set up its frame and stored its arguments, so that they can be shown.
#include "internal.h"
#include "irlens/arch.h"
#include "irlens/linespec.h"

// A run-time range, or an empty one.
static struct irl_code_range function_around(struct irl_module *module, uint64_t address)
{
    const struct irl_symbol *symbol;
    if (!module || !irl_module_symbols_at(module, address, &symbol, 1) || symbol->type != STT_FUNC)
        return (struct irl_code_range){0};
    uint64_t start = symbol->address + module->bias;
    return (struct irl_code_range){start, start + IRL_MAX(symbol->size, 1)};
}

static size_t frame_setup_size(struct irl_module *module, uint64_t start)
{
    const struct irl_segment *segment = irl_module_segment_at(module, start);
    size_t size = 0;
    const char *file = segment ? elf_rawfile(module->elf, &size) : NULL;
    if (!file)
        return 0;
    uint64_t offset = start - module->bias - segment->address + segment->offset;
    if (offset >= size)
        return 0;
    return irl_arch_frame_setup_size((const uint8_t *)file + offset, size - offset);
}

// With optimisation, g++ says where each variable is from the first instruction on. Such code may
// branch before its prologue, so the start is the only place that every call passes.
static bool describes_arguments_at_entry(struct irl_unit *unit)
{
    if (!unit || !irl_unit_is_from_gcc(unit))
        return false;
    struct irl_unit_bytes bytes;
    if (!unit->location_lists_sought && irl_unit_bytes(unit, &bytes)) {
        IRL_CLEANUP(irl_skimmer_deinit) struct irl_skimmer skimmer = {0};
        irl_skimmer_open(&skimmer, &bytes);
        unit->has_location_lists = irl_skimmer_may_have(&skimmer, 0, IRL_SKIM_LOCATION_LIST);
    }
    unit->location_lists_sought = true;
    return unit->has_location_lists;
}

uint64_t irl_module_function_body(struct irl_module *module, uint64_t address)
{
    struct irl_code_range function = function_around(module, address);
    if (!function.high)
        return address;
    struct irl_unit *unit = irl_module_unit_at(module, function.low);
    if (describes_arguments_at_entry(unit))
        return function.low;
    // clang marks the place. g++ starts a row there, which is the first after the frame's setup.
    uint64_t after_setup = function.low + frame_setup_size(module, function.low), next_row = 0;
    const irl_line_rows *rows = irl_unit_rows(unit);
    for (size_t i = IRL_RANK(rows, address, function.low - module->bias - 1); i < rows->count;
         i++) {
        uint64_t row = rows->at[i].address + module->bias;
        if (row >= function.high)
            break;
        if (rows->at[i].prologue_end)
            return row;
        if (!next_row && row >= after_setup)
            next_row = row;
    }
    return next_row ? next_row : after_setup;
}

bool irl_module_function_has_frame(struct irl_module *module, uint64_t address)
{
    struct irl_code_range function = function_around(module, address);
    return function.high && frame_setup_size(module, function.low);
}
