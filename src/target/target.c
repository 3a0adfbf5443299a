// A target and its stops, and the local files that stand for what it has loaded.
#include "internal.h"

#include <unistd.h>

enum {
    AUXV_LIMIT = 1 << 16,
    VDSO_LIMIT = 16 * IRL_PAGE_SIZE,
    BUILD_ID_LIMIT = 64,
    MAPS_LIMIT = 64 << 20
};

// Changes when a process runs another executable, or the same one afresh.
static const char *process_identity(struct irl_arena *arena, pid_t pid, struct irl_image *image)
{
    IRL_AUTO_BUF auxv = {0};
    irl_error_destroy(
        irl_read_file(irl_arena_format(arena, "/proc/%d/auxv", pid), AUXV_LIMIT, &auxv));
    irl_image_from_auxv(auxv.data, auxv.length, image);
    char path[4096];
    ssize_t length = readlink(irl_arena_format(arena, "/proc/%d/exe", pid), path, sizeof path);
    if (length <= 0 || !image->entry)
        return NULL;
    static const char deleted[] = " (deleted)";
    char *name = irl_arena_strndup(arena, path, length);
    if (irl_ends_with(name, deleted))
        name[length - sizeof deleted + 1] = '\0';
    image->path = name;
    return irl_arena_format(arena, "%" PRIx64 " %s", irl_hash(0, auxv.data, auxv.length), name);
}

bool irl_target_is_stale(const struct irl_target *target)
{
    if (target->engine->ops->counts_changes)
        return target->executables != target->engine->executables;
    if (!target->identity)
        return false;
    IRL_AUTO_ARENA arena = {0};
    const char *now = process_identity(&arena, target->engine->pid, &(struct irl_image){0});
    return now && !irl_equal(now, target->identity);
}

// Compares the build id or, where there is none, the headers. What cannot be read is taken on
// trust.
static bool is_what_runs(struct irl_target *target, const struct irl_module *module)
{
    uint8_t live[IRL_PAGE_SIZE], file[IRL_PAGE_SIZE] = {0};
    if (module->bias % IRL_PAGE_SIZE)
        return false;
    if (module->build_id_size && module->build_id_size <= BUILD_ID_LIMIT &&
        irl_read_live(target, module->bias + module->build_id_address, live, module->build_id_size))
        return memcmp(live, module->build_id, module->build_id_size) == 0;
    // Stripping a file changes only what its header says of sections.
    enum {
        BEFORE_SECTIONS = offsetof(Elf64_Ehdr, e_shoff),
        AFTER_HEADER = sizeof(Elf64_Ehdr),
        COMPARED = 8 * sizeof(Elf64_Phdr)
    };
    if (!irl_read_live(target, module->low, live, sizeof live) ||
        !irl_module_read_constant(module, module->low, file, sizeof file))
        return true;
    return memcmp(live, file, BEFORE_SECTIONS) == 0 &&
           memcmp(live + AFTER_HEADER, file + AFTER_HEADER, COMPARED) == 0;
}

// A library's bias is known. The executable's follows from where its entry or its header is.
static struct irl_module *try_file(struct irl_target *target, const char *path, const char *file,
                                   const uint64_t *bias)
{
    struct irl_module *module = irl_module_open(target->modules, path, file);
    irl_module_place(module, 0);
    if (bias)
        irl_module_place(module, *bias);
    else if (target->image.entry)
        irl_module_place(module, target->image.entry - module->entry);
    else
        irl_module_place(module, target->image.header - module->low);
    if (!module->problem && module->machine == irl_arch.elf_machine &&
        !is_what_runs(target, module))
        irl_module_reject(
            module, "it is not the file that the program loaded: it has been rebuilt or replaced");
    return module;
}

static const char *download(struct irl_target *target, const char *path)
{
    struct irl_engine *engine = target->engine;
    struct irl_arena *arena = &target->modules->arena;
    if (!target->remote || !engine->ops->fetch)
        return NULL;
    if (!target->downloads)
        target->downloads = mkdtemp(irl_arena_strdup(arena, "/tmp/irlens-XXXXXX"));
    if (!target->downloads)
        return NULL;
    const char *local = irl_arena_format(arena, "%s/%zu-%s", target->downloads,
                                         target->modules->all.count, irl_basename(path));
    return irl_succeeded(engine->ops->fetch(engine, path, local)) ? local : NULL;
}

// The file that a local process has mapped at @p address, or NULL.
static const char *mapped_file(struct irl_arena *arena, pid_t pid, uint64_t address)
{
    IRL_AUTO_BUF maps = {0};
    irl_error_destroy(
        irl_read_file(irl_arena_format(arena, "/proc/%d/maps", pid), MAPS_LIMIT, &maps));
    for (char *rest = maps.data, *line; (line = strsep(&rest, "\n"));) {
        char *end; // "low-high permissions offset device inode path"
        uint64_t low = strtoull(line, &end, 16);
        if (*end == '-' && low <= address && address < strtoull(end + 1, NULL, 16))
            return irl_arena_strdup(arena, strchr(line, '/'));
    }
    return NULL;
}

// The program may have left the directory that a relative path started from. NULL if it is not
// found.
static struct irl_module *load_relative(struct irl_target *target, const char *path, uint64_t bias,
                                        uint64_t dynamic)
{
    struct irl_arena *arena = &target->modules->arena;
    pid_t pid = target->engine->pid;
    const char *file = mapped_file(arena, pid, dynamic);
    struct irl_module *module = file ? try_file(target, path, file, &bias) : NULL;
    if (!module || module->problem)
        return NULL;
    IRL_AUTO_FREE char *cwd = realpath(irl_arena_format(arena, "/proc/%d/cwd", pid), NULL);
    if (cwd && irl_same_file(irl_arena_format(arena, "%s/%s", cwd, path), file))
        module->directory = irl_arena_strdup(arena, cwd);
    else
        module->directory = irl_arena_strndup(arena, file, irl_basename(file) - file);
    return module;
}

static struct irl_module *load_file(struct irl_target *target, const char *path,
                                    const uint64_t *bias)
{
    struct irl_arena *arena = &target->modules->arena;
    pid_t pid = target->engine->pid;
    const char *file = path;
    if (target->sysroot)
        file = irl_arena_format(arena, "%s/%s", target->sysroot, path + (path[0] == '/'));
    else if (target->engine->local && path[0] != '/')
        file = irl_arena_format(arena, "/proc/%d/cwd/%s", pid, path);
    struct irl_module *module = try_file(target, path, file, bias);
    if (!module->problem)
        return module;
    const char *other;
    if (target->engine->local && bias) // the process may have another root
        other = irl_arena_format(arena, "/proc/%d/root/%s", pid, path);
    else if (target->engine->local) // this leads to the executable even once that is deleted
        other = irl_arena_format(arena, "/proc/%d/exe", pid);
    else if (target->sysroot)
        other = path;
    else
        other = download(target, path);
    struct irl_module *second = other ? try_file(target, path, other, bias) : NULL;
    return second && !second->problem ? second : module;
}

struct irl_module *irl_target_load(struct irl_target *target, const char *path, uint64_t bias,
                                   uint64_t dynamic)
{
    struct irl_arena *arena = &target->modules->arena;
    if (irl_starts_with(path, "linux-vdso.so")) {
        char *image = irl_arena_alloc(arena, VDSO_LIMIT);
        size_t size = 0;
        while (size < VDSO_LIMIT && irl_read_live(target, bias + size, image + size, IRL_PAGE_SIZE))
            size += IRL_PAGE_SIZE;
        struct irl_module *vdso = irl_module_open_image(target->modules, path, image, size);
        irl_module_place(vdso, bias);
        return vdso;
    }
    bool is_relative = path[0] != '/' && target->engine->local;
    struct irl_module *module = is_relative ? load_relative(target, path, bias, dynamic) : NULL;
    if (!module)
        module = load_file(target, path, &bias);
    if (module->problem)
        IRL_PUSH(arena, &target->notes,
                 irl_arena_format(arena,
                                  "cannot use the library %s: %s. Set sysroot to a copy of the "
                                  "files that the program ran with",
                                  module->file, module->problem));
    return module;
}

static struct irl_error *load_executable(struct irl_target *target,
                                         const struct irl_engine_config *config)
{
    struct irl_engine *engine = target->engine;
    struct irl_arena *arena = &target->modules->arena;
    if (engine->local)
        target->identity = process_identity(arena, engine->pid, &target->image);
    if (target->identity)
        target->direct = irl_can_read_directly(engine->pid, target->image.entry);
    else
        IRL_TRY(engine->ops->image(engine, arena, &target->image));
    // A process knows its executable; `program` may be a script, or have been rebuilt since.
    const char *named = target->identity ? NULL : config->program;
    if (!named && !target->image.path)
        return irl_fail("cannot tell which executable this is: set program");
    struct irl_module *module = target->executable =
        named ? try_file(target, named, named, NULL) : load_file(target, target->image.path, NULL);
    if (module->problem && module->segments.count && config->core)
        return irl_fail("the core file %s is not from %s: it does not match, so it is from another "
                        "program or another build (it names %s)",
                        config->core, module->file,
                        target->image.path ? target->image.path : "none");
    if (module->problem)
        return irl_fail("cannot use the program %s: %s", module->file, module->problem);
    target->foreign = module->machine != irl_arch.elf_machine;
    if (target->foreign)
        IRL_PUSH(arena, &target->notes,
                 irl_arena_format(arena,
                                  "%s is for another processor than %s, so irlens shows %s's own "
                                  "frames and values, without views",
                                  module->name, irl_arch.name, engine->ops->name));
    IRL_PUSH(arena, &target->modules->loaded, module);
    return NULL;
}

struct irl_error *irl_target_create(struct irl_engine *engine,
                                    const struct irl_engine_config *config, struct irl_target **ret)
{
    struct irl_target *target = irl_alloc(sizeof *target);
    target->engine = engine;
    target->modules = irl_modules_create(&config->debug_dirs);
    target->sysroot = irl_arena_strdup(&target->modules->arena, config->sysroot);
    target->remote = config->remote != NULL;
    target->libraries = engine->libraries - 1;
    target->executables = engine->executables;
    struct irl_error *error = load_executable(target, config);
    if (error)
        irl_target_destroy(target);
    else
        *ret = target;
    return error;
}

void irl_target_destroy(struct irl_target *target)
{
    if (!target)
        return;
    if (target->downloads)
        irl_remove_tree(target->downloads);
    irl_decoded_code_destroy(target->code);
    irl_prefetch_destroy(target->prefetch);
    irl_table_deinit(&target->destructions);
    irl_table_deinit(&target->generated);
    irl_modules_destroy(target->modules);
    free(target);
}

struct irl_stop *irl_stop_create(struct irl_target *target, int thread)
{
    struct irl_stop *stop = irl_alloc(sizeof *stop);
    *stop = (struct irl_stop){
        .target = target, .modules = target->modules, .thread = thread, .serial = ++target->stops};
    target->modules->generated.count = 0;
    bool trusts_count = target->remote || target->engine->ops->counts_changes;
    if (trusts_count ? target->libraries != target->engine->libraries : !target->loader_watched)
        irl_stop_list_modules(stop);
    return stop;
}

struct irl_stop *irl_stop_duplicate(const struct irl_stop *stop, struct irl_stop *pages_from)
{
    struct irl_stop *copy = irl_alloc(sizeof *copy);
    *copy = (struct irl_stop){.target = stop->target,
                              .modules = stop->modules,
                              .thread = stop->thread,
                              .line = stop->line,
                              .serial = ++stop->target->stops,
                              .pages_from = pages_from,
                              .listed = true};
    return copy;
}

void irl_stop_forget_memory(struct irl_stop *stop)
{
    irl_table_deinit(&stop->pages);
    stop->last_page = NULL;
    irl_prefetch_again(stop);
}

void irl_stop_forget(struct irl_stop *stop)
{
    irl_stop_forget_memory(stop);
    irl_table_deinit(&stop->stacks);
    stop->changes++;
}

void irl_stop_destroy(struct irl_stop *stop)
{
    if (!stop)
        return;
    stop->prefetch = NULL;
    irl_stop_forget(stop);
    irl_set_deinit(&stop->invalid);
    irl_arena_deinit(&stop->arena);
    free(stop);
}

const char *irl_invalid(struct irl_stop *stop, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *why = irl_vformat(format, args);
    va_end(args);
    const char *trouble = IRL_JOIN(&stop->arena, "<invalid: ", why, ">");
    irl_set_add(&stop->invalid, (uintptr_t)trouble);
    return trouble;
}

bool irl_is_invalid(const struct irl_stop *stop, const char *trouble)
{
    return trouble &&
           (trouble == irl_unsupported_location || irl_set_has(&stop->invalid, (uintptr_t)trouble));
}
