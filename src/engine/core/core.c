// The built-in engine for core files, from the kernel or gcore. It needs no debugger.
#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/procfs.h>
#include <unistd.h>

struct core_thread {
    int id;
    struct irl_registers registers;
    const void *vectors;
    size_t vectors_size;
};

struct core {
    struct irl_engine engine;
    struct irl_arena arena;
    Elf *elf;
    IRL_VEC(struct core_thread) threads;
    struct irl_core_memory memory;
    struct irl_image image;
    struct irl_signal_info signal_info; // of the thread that got the signal; zeros if it is missing
};

static struct core *core_of(struct irl_engine *engine)
{
    return (struct core *)engine;
}

static void core_destroy(struct irl_engine *engine)
{
    elf_end(core_of(engine)->elf);
    if (core_of(engine)->memory.fd >= 0)
        close(core_of(engine)->memory.fd);
    irl_arena_deinit(&core_of(engine)->arena);
}

static struct irl_error *core_image(struct irl_engine *engine, struct irl_arena *arena,
                                    struct irl_image *ret)
{
    *ret = core_of(engine)->image;
    const struct irl_core_mapping *mapping =
        irl_core_mapping_at(&core_of(engine)->memory, ret->entry);
    ret->path = mapping ? irl_arena_strdup(arena, mapping->path) : NULL;
    return NULL;
}

static struct irl_error *core_threads(struct irl_engine *engine, struct irl_arena *arena,
                                      irl_threads *into)
{
    IRL_EACH(thread, &core_of(engine)->threads)
        IRL_PUSH(arena, into,
                 {thread->id, irl_arena_format(arena, "Thread %d", thread->id), thread->id});
    return NULL;
}

static const struct core_thread *find_thread(struct irl_engine *engine, int id)
{
    IRL_EACH(thread, &core_of(engine)->threads)
        if (thread->id == id)
            return thread;
    return NULL;
}

static struct irl_error *core_registers(struct irl_engine *engine, int id,
                                        struct irl_registers *ret)
{
    const struct core_thread *thread = find_thread(engine, id);
    if (!thread)
        return irl_fail("the core file has no thread %d", id);
    *ret = thread->registers;
    return NULL;
}

static struct irl_error *core_vector(struct irl_engine *engine, int id, unsigned number,
                                     uint8_t ret[IRL_VECTOR_SIZE])
{
    const struct core_thread *thread = find_thread(engine, id);
    bool found = thread && irl_arch_core_vector(thread->vectors, thread->vectors_size, number, ret);
    return found ? NULL : irl_fail("the core file does not have register %u", number);
}

static bool core_signal_info(struct irl_engine *engine, int thread, struct irl_signal_info *ret)
{
    (void)thread;
    *ret = core_of(engine)->signal_info;
    return true;
}

static size_t core_read(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    const char *why;
    size_t done = 0;
    while (done < size &&
           irl_core_read_page(&core_of(engine)->memory, address + done, into + done, &why))
        done += IRL_PAGE_SIZE;
    return done;
}

static const char *core_why_unreadable(struct irl_engine *engine, uint64_t address)
{
    uint8_t page[IRL_PAGE_SIZE];
    const char *why;
    irl_core_read_page(&core_of(engine)->memory, address - address % IRL_PAGE_SIZE, page, &why);
    return why;
}

static const struct irl_engine_ops core_ops = {.name = "the core engine",
                                               .destroy = core_destroy,
                                               .image = core_image,
                                               .threads = core_threads,
                                               .registers = core_registers,
                                               .vector = core_vector,
                                               .signal_info = core_signal_info,
                                               .read = core_read,
                                               .why_unreadable = core_why_unreadable};

static void read_note(struct core *core, uint32_t type, const char *bytes, size_t size)
{
    struct core_thread thread = {0};
    int signal;
    if (type == NT_PRSTATUS &&
        irl_arch_core_thread(bytes, size, &thread.id, &signal, &thread.registers)) {
        if (!core->threads.count) { // the thread that got the signal comes first
            core->engine.thread = thread.id;
            if (!core->engine.pid)
                core->engine.pid = thread.id;
            core->engine.signal = signal;
        }
        IRL_PUSH(&core->arena, &core->threads, thread);
    } else if (type == NT_PRPSINFO && size == sizeof(prpsinfo_t)) {
        memcpy(&core->engine.pid, bytes + offsetof(prpsinfo_t, pr_pid), sizeof(pid_t));
    } else if (type == NT_FPREGSET && core->threads.count) {
        core->threads.at[core->threads.count - 1].vectors = bytes;
        core->threads.at[core->threads.count - 1].vectors_size = size;
    } else if (type == NT_SIGINFO && core->threads.count == 1 && size >= sizeof(siginfo_t)) {
        siginfo_t info;
        memcpy(&info, bytes, sizeof info);
        core->signal_info = (struct irl_signal_info){info.si_code, (uintptr_t)info.si_addr};
    } else if (type == NT_AUXV) {
        irl_image_from_auxv(bytes, size, &core->image);
    } else if (type == NT_FILE) {
        irl_core_add_mappings(&core->memory, bytes, size);
    }
}

static void read_notes(struct core *core, uint64_t offset, uint64_t size)
{
    Elf_Data *data = elf_getdata_rawchunk(core->elf, (int64_t)offset, size, ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name, description;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &description));)
        if (note.n_namesz == sizeof "CORE" &&
            memcmp((char *)data->d_buf + name, "CORE", sizeof "CORE") == 0)
            read_note(core, note.n_type, (char *)data->d_buf + description, note.n_descsz);
}

// Returns the size that the headers say the file should have.
static uint64_t read_segments(struct core *core, const GElf_Ehdr *file, size_t size)
{
    uint64_t wanted = file->e_phoff + (uint64_t)file->e_phnum * file->e_phentsize;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(core->elf, i, &header); i++) {
        wanted = IRL_MAX(wanted, header.p_filesz ? header.p_offset + header.p_filesz : 0);
        uint64_t present =
            header.p_offset < size ? IRL_MIN(header.p_filesz, size - header.p_offset) : 0;
        if (header.p_type == PT_NOTE && present)
            read_notes(core, header.p_offset, present);
        else if (header.p_type == PT_LOAD)
            IRL_PUSH(
                &core->arena, &core->memory.segments,
                {header.p_vaddr, header.p_memsz, header.p_offset, header.p_filesz, header.p_flags});
    }
    return wanted;
}

static struct irl_error *load(struct core *core, const struct irl_engine_config *config)
{
    const char *path = config->core;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    core->memory =
        (struct irl_core_memory){&core->arena, irl_arena_strdup(&core->arena, config->sysroot), fd};
    if (fd < 0)
        return irl_fail("cannot open the core file %s: %s", path, strerror(errno));
    elf_version(EV_CURRENT);
    // It is not mapped: it may be larger than `ulimit -v` allows, or be written over.
    core->elf = elf_begin(fd, ELF_C_READ, NULL);
    core->memory.stamp = irl_file_stamp(fd);
    core->memory.dumped_at = core->memory.stamp.modified;
    GElf_Ehdr file;
    size_t size = core->memory.stamp.size;
    if (!gelf_getehdr(core->elf, &file) || file.e_type != ET_CORE)
        return irl_fail(
            "%s is not a core file: it is empty, truncated, still compressed, or something else",
            path);
    if (file.e_machine != irl_arch.elf_machine)
        return config->name && !irl_equal(config->name, "auto")
                   ? NULL
                   : irl_fail("%s is not from an %s program: set engine to gdb or lldb to open it",
                              path, irl_arch.name);
    uint64_t wanted = read_segments(core, &file, size);
    const char *truncated = irl_arena_format(
        &core->arena, "the core file %s is truncated: it has %zu of %" PRIu64 " bytes", path, size,
        wanted);
    if (!core->threads.count || !core->image.entry)
        return wanted > size ? irl_fail("%s, and its threads are lost", truncated)
                             : irl_fail("the core file %s describes no thread", path);
    irl_core_memory_finish(&core->memory, core->threads.at->registers.values[irl_arch.sp]);
    if (wanted > size)
        irl_engine_note(&core->engine, "%s, so some memory is missing (see `ulimit -c`)",
                        truncated);
    return NULL;
}

struct irl_error *irl_core_create(const struct irl_engine_config *config, struct irl_engine **ret)
{
    struct core *core = irl_alloc(sizeof *core);
    core->engine.ops = &core_ops;
    struct irl_error *error = load(core, config);
    if (error)
        irl_engine_destroy(&core->engine);
    else
        *ret = &core->engine;
    return error;
}
