// Finding and opening a module's debug info.
#include "internal.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COMPRESSED_WITH_ZSTD = 2 };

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
    if (module->debug->download_ended)
        return "its download from debuginfod was interrupted, and waits for the next session";
    const char *message = module->debug->dwfl ? dwfl_errmsg(-1) : dwarf_errmsg(-1);
    if (!irl_module_embeds_debug(module)) // to have none is no failure
        return NULL;
    return irl_arena_strdup(arena, message);
}

// -1 if the path has come to name another file, as after a rebuild.
static int reopen(const struct irl_module *module)
{
    struct stat status;
    int fd = open(module->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || (fstat(fd, &status) == 0 && status.st_dev == module->device &&
                   status.st_ino == module->inode))
        return fd;
    close(fd);
    return -1;
}

static _Thread_local struct irl_module *downloading;

// Called at least once a second, also while the server is silent.
static int on_download(debuginfod_client *client, long done, long total)
{
    (void)client;
    irl_progress("Downloading the debug info of", downloading->name, total > 0 ? done : 0,
                 IRL_MAX(total, 1));
    return downloading->debug->download_ended |= irl_interrupted();
}

// libdw loads libdebuginfod by itself, where there is one. Linking to it would load libcurl for
// all.
static void watch_download(struct irl_module *module)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !*urls || irl_module_embeds_debug(module))
        return;
    debuginfod_client *client = dwfl_get_debuginfod_client(module->debug->dwfl);
    void *library = client ? dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return;
    void (*set_progress)(debuginfod_client *, __typeof__(on_download) *) =
        dlsym(library, "debuginfod_set_progressfn");
    downloading = module;
    set_progress(client, on_download);
    dlclose(library);
}

// libdwfl is here for its search by build id, debuglink, dwz link and debuginfod. Takes @p fd.
static Dwarf *search(struct irl_module *module, int fd)
{
    struct irl_debug *debug = module->debug;
    debug->callbacks = (Dwfl_Callbacks){.find_elf = dwfl_build_id_find_elf,
                                        .find_debuginfo = dwfl_standard_find_debuginfo,
                                        .debuginfo_path = &module->owner->debug_path};
    debug->dwfl = dwfl_begin(&debug->callbacks);
    Dwfl_Module *reported = dwfl_report_elf(debug->dwfl, module->name, module->file, fd, 0, true);
    dwfl_report_end(debug->dwfl, NULL, NULL);
    if (!reported) {
        close(fd);
        return NULL;
    }
    Dwarf_Addr bias;
    watch_download(module);
    irl_module_watch(module, dwfl_module_getelf(reported, &bias), true);
    return dwfl_module_getdwarf(reported, &bias);
}

// libdw takes whatever file has the name, and without one it gives no names and no types.
static const char *explain_lost_shared(struct irl_arena *arena, Dwarf *dwarf)
{
    const char *name;
    const void *wanted, *found;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &wanted);
    Dwarf *shared = dwarf_getalt(dwarf);
    if (size > 0 && !(shared && dwelf_elf_gnu_build_id(dwarf_getelf(shared), &found) == size &&
                      memcmp(wanted, found, size) == 0))
        return irl_arena_format(arena, "%s is missing or from another build", name);
    if (!shared && irl_elf_section(dwarf_getelf(dwarf), ".debug_sup"))
        return irl_arena_format(
            arena, "libdw %s cannot open the file that its .debug_sup names (run dwz without -5)",
            dwfl_version(NULL));
    return NULL;
}

struct irl_debug *irl_debug_open(struct irl_module *module)
{
    if (module->debug)
        return module->debug;
    struct irl_debug *debug = module->debug = irl_alloc(sizeof *debug);
    if (!module->elf)
        return debug;
    if (!module->file) { // an image from the program's memory
        debug->dwarf = dwarf_begin_elf(module->elf, DWARF_C_READ, NULL);
        return debug;
    }
    int fd = reopen(module);
    debug->dwarf = fd >= 0 ? search(module, fd) : dwarf_begin_elf(module->elf, DWARF_C_READ, NULL);
    if (!debug->dwarf) {
        debug->problem = explain_failure(module);
        return debug;
    }
    irl_module_watch(module, dwarf_getelf(debug->dwarf), false);
    irl_module_watch(module, dwarf_getelf(dwarf_getalt(debug->dwarf)), false);
    debug->problem = explain_lost_shared(&module->owner->arena, debug->dwarf);
    debug->lacks_shared = debug->problem != NULL;
    return debug;
}

void irl_debug_retire(struct irl_module *module)
{
    if (!module->debug)
        module->debug = irl_alloc(sizeof *module->debug);
    struct irl_debug *debug = module->debug;
    if (debug->dwarf)
        debug->retired = debug->dwarf;
    debug->dwarf = NULL;
    debug->problem = NULL;
    debug->units.count = debug->indexed_count = 0;
    irl_table_deinit(&debug->unit_by_offset);
    irl_table_deinit(&debug->names);
    irl_table_deinit(&debug->units_by_bucket);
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
    if (debug->dwfl)
        dwfl_end(debug->dwfl);
    else
        dwarf_end(debug->dwarf ? debug->dwarf : debug->retired);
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
