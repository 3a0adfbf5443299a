// What the dynamic loader knows: the list of modules, and each thread's thread-local blocks.
// No engine's own list of modules is both complete and the same from version to version.
#include "internal.h"

enum { MODULE_LIMIT = 1 << 14, DYNAMIC_LIMIT = 1024, PATH_LIMIT = 4096, NAMESPACE_LIMIT = 16 };
enum { STATE_ADDING = 1 }; // RT_ADD

// <link.h>'s structures, as a 64-bit program has them.
struct rendezvous {
    uint32_t version;
    uint64_t first, hook;
    uint32_t state;
    uint64_t loader;
    uint64_t next_namespace; // from version 2, for dlmopen
};

struct link_entry {
    uint64_t bias, name, dynamic, next;
};

static uint64_t rendezvous_address(struct irl_stop *stop)
{
    struct irl_module *executable = stop->target->executable;
    const struct irl_segment *dynamic = irl_module_segment(executable, PT_DYNAMIC);
    Elf64_Dyn entry;
    for (size_t i = 0; dynamic && i < DYNAMIC_LIMIT; i++) {
        if (!irl_read(stop, executable->bias + dynamic->address + i * sizeof entry, &entry,
                      sizeof entry) ||
            entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == DT_DEBUG)
            return entry.d_un.d_ptr;
    }
    // A static executable, or the loader run by hand.
    return irl_module_object(executable, "_r_debug");
}

static struct irl_module *module_for(struct irl_target *target, const char *path, uint64_t bias,
                                     uint64_t dynamic)
{
    IRL_EACH(known, &target->modules->loaded)
        if ((*known)->bias == bias && irl_equal((*known)->path, path))
            return *known;
    return irl_target_load(target, path, bias, dynamic);
}

typedef IRL_VEC(struct irl_module *) module_list;

static void add_namespace(struct irl_stop *stop, uint64_t address, module_list *list)
{
    struct link_entry entry;
    for (size_t i = 0; i < MODULE_LIMIT && irl_read(stop, address, &entry, sizeof entry);
         i++, address = entry.next) {
        const char *path = irl_read_string(stop, entry.name, PATH_LIMIT);
        struct irl_module *module = NULL;
        if (i == 0 && entry.bias == stop->target->executable->bias)
            module = stop->target->executable;
        else if (path && *path)
            IRL_PUSH(&stop->arena, list,
                     module = module_for(stop->target, path, entry.bias, entry.dynamic));
        if (!module)
            continue;
        module->link_map = address;
        // Without its file, what lies before its dynamic section is its best extent.
        if (module->problem)
            module->high = IRL_MAX(module->low, entry.dynamic);
    }
}

void irl_stop_list_modules(struct irl_stop *stop)
{
    struct irl_target *target = stop->target;
    if (stop->listed || target->foreign)
        return;
    module_list list = {0};
    IRL_PUSH(&stop->arena, &list, target->executable);
    struct rendezvous namespace;
    bool adding = false;
    uint64_t address = rendezvous_address(stop);
    for (int i = 0; i < NAMESPACE_LIMIT && irl_read(stop, address, &namespace, sizeof namespace);
         i++) {
        add_namespace(stop, namespace.first, &list);
        adding |= namespace.state == STATE_ADDING;
        address = namespace.version >= 2 ? namespace.next_namespace : 0;
    }
    const struct irl_segment *interpreter = irl_module_segment(target->executable, PT_INTERP);
    const char *loader = NULL;
    if (interpreter)
        loader = irl_read_string(stop, target->executable->bias + interpreter->address, PATH_LIMIT);
    if (list.count == 1 && loader && target->image.interpreter) // it has not made its list yet
        IRL_PUSH(&stop->arena, &list,
                 module_for(target, loader, target->image.interpreter, target->image.interpreter));
    if (irl_interrupted())
        return;
    stop->listed = true;
    target->libraries = target->engine->libraries;
    struct irl_modules *modules = stop->modules;
    bool has_finished = target->loader_adding && !adding;
    target->loader_adding = adding;
    if (!has_finished && list.count == modules->loaded.count &&
        memcmp(list.at, modules->loaded.at, list.count * sizeof(void *)) == 0)
        return;
    modules->loaded.count = 0;
    IRL_EACH(module, &list)
        IRL_PUSH(&modules->arena, &modules->loaded, *module);
    modules->generation++;
}

struct irl_module *irl_stop_module_at(struct irl_stop *stop, uint64_t address)
{
    if (!irl_modules_at(stop->modules, address))
        irl_stop_list_modules(stop);
    struct irl_module *module = irl_modules_at(stop->modules, address);
    return module ? module : irl_generated_module_at(stop, address);
}

// glibc describes the members of its private structures for debuggers, each under a symbol.
static bool read_link_map_field(struct irl_stop *stop, const struct irl_module *module,
                                const char *descriptor, uint64_t *ret)
{
    struct {
        uint32_t bits, count, offset;
    } field;
    return module->link_map &&
           irl_read(stop, irl_modules_object(stop->modules, descriptor), &field, sizeof field) &&
           irl_read_word(stop, module->link_map + field.offset, ret);
}

uint64_t irl_tls_address(struct irl_stop *stop, int thread, struct irl_module *module,
                         uint64_t offset)
{
    enum { DTV_ENTRY_SIZE = 16 };
    const struct irl_frame *top = irl_stack_frame(stop, thread, 0);
    const struct irl_segment *tls = irl_module_segment(module, PT_TLS);
    uint64_t thread_pointer = top ? irl_frame_registers(top)->values[irl_arch.thread_pointer] : 0;
    if (!thread_pointer || !tls)
        return 0;
    if (module == stop->target->executable)
        return irl_arch_static_tls(thread_pointer, tls->size, tls->alignment) + offset;
    uint64_t below, id, table, capacity, block;
    if (read_link_map_field(stop, module, "_thread_db_link_map_l_tls_offset", &below) &&
        (int64_t)below > 0)
        return irl_arch_static_tls(thread_pointer, below, 1) + offset;
    // A library that was opened later has an entry in the thread's "dynamic thread vector".
    bool allocated = read_link_map_field(stop, module, "_thread_db_link_map_l_tls_modid", &id) &&
                     irl_read_word(stop, irl_arch_dtv_slot(thread_pointer), &table) &&
                     irl_read_word(stop, table - DTV_ENTRY_SIZE, &capacity) && id <= capacity &&
                     irl_read_word(stop, table + id * DTV_ENTRY_SIZE, &block) && (int64_t)block > 0;
    return allocated ? block + offset : 0;
}
