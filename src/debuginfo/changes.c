// Modules whose files are overwritten in place, as by `cp`. What was read from such a file is not
// freed, since types and frames point to it, but nothing more is looked up there.
#include "internal.h"
#include "irlens/files.h"

// Looking at a file takes a microsecond or two, and split debug info may have thousands.
enum { FILES_PER_MS = 50 };

struct irl_watched_file {
    Elf *elf;
    struct irl_mapping *mapping;
    bool is_own; // the module's own file, and not one of debug info alone
};

void irl_module_watch(struct irl_module *module, Elf *elf, bool is_own)
{
    IRL_EACH(known, &module->watched)
        if ((*known)->elf == elf)
            return;
    size_t size;
    char *bytes = elf ? elf_rawfile(elf, &size) : NULL;
    struct irl_mapping *mapping = bytes ? irl_mapping_create(bytes, size) : NULL;
    if (!mapping)
        return;
    struct irl_watched_file file = {elf, mapping, is_own};
    struct irl_arena *arena = &module->owner->arena;
    IRL_PUSH(arena, &module->watched, irl_arena_copy(arena, &file, sizeof file));
}

void irl_module_unwatch(struct irl_module *module)
{
    IRL_EACH(file, &module->watched)
        irl_mapping_destroy((*file)->mapping);
    module->watched.count = 0;
}

static void give_up(struct irl_module *module, const struct irl_watched_file *file)
{
    struct irl_arena *arena = &module->owner->arena;
    module->change = irl_arena_format(arena, "%s has been overwritten or truncated",
                                      irl_basename(file->mapping->path));
    module->reported = false;
    irl_debug_retire(module);
    irl_symbols_destroy(module->symbols);
    module->symbols = NULL;
    irl_table_deinit(&module->homes);
    irl_table_deinit(&module->scopes);
    if (!file->is_own)
        return;
    module->problem = module->change;
    module->retired_elf = module->elf;
    module->elf = NULL;
}

static bool check_module(struct irl_module *module)
{
    bool changed = false;
    IRL_EACH(each, &module->watched) {
        const struct irl_watched_file *file = *each;
        bool matters = !module->change || (file->is_own && module->elf);
        if (irl_mapping_has_changed(file->mapping) && matters) {
            give_up(module, file);
            changed = true;
        }
    }
    return changed;
}

bool irl_modules_check_files(struct irl_modules *modules)
{
    if (irl_now_ms() < modules->next_check && modules->faults == irl_mapping_faults())
        return false;
    modules->faults = irl_mapping_faults();
    bool changed = false;
    size_t files = 0;
    IRL_EACH(module, &modules->all) {
        changed |= check_module(*module);
        files += (*module)->watched.count;
    }
    modules->next_check = irl_now_ms() + files / FILES_PER_MS;
    if (changed) {
        irl_table_deinit(&modules->lookups);
        irl_table_deinit(&modules->vtables);
        modules->generation++;
    }
    return changed;
}

const char *irl_type_change(struct irl_type *type)
{
    type = irl_type_strip(type);
    if (type->definition && type->definition->module && type->definition->module->change)
        return type->definition->module->change;
    return type->module ? type->module->change : NULL;
}
