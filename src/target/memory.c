// The program's memory. Whole pages are read and kept until the program runs or is changed.
#include "internal.h"

#include <errno.h>
#include <sys/uio.h>

enum { READ_AHEAD_LIMIT = 16 * IRL_PAGE_SIZE, EFFORT_OF_READ = 40, EFFORT_OF_FETCH = 1000 };

static uint8_t unreadable[1]; // stands in the cache for a page that cannot be read

static size_t read_directly(pid_t pid, uint64_t address, void *into, size_t size)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
    ssize_t got = process_vm_readv(pid, &(struct iovec){into, size}, 1,
                                   &(struct iovec){(void *)address, size}, 1, 0);
    return got < 0 ? 0 : got;
}

bool irl_can_read_directly(pid_t pid, uint64_t address)
{
    char byte;
    return read_directly(pid, address, &byte, 1) == 1;
}

static struct irl_engine *reader_of(const struct irl_target *target)
{
    return target->engine->core ? target->engine->core : target->engine;
}

static size_t read_pages(struct irl_target *target, uint64_t address, size_t size, uint8_t *into)
{
    struct irl_engine *engine = reader_of(target);
    if (target->direct) {
        size_t got = read_directly(engine->pid, address, into, size);
        // The process's id names no memory once its main thread has ended, though others live.
        if (got || errno != ESRCH || irl_process_was_killed(engine->pid))
            return got;
    }
    return engine->ops->read(engine, address, size, into);
}

bool irl_read_live(struct irl_target *target, uint64_t address, void *into, size_t size)
{
    uint8_t page[IRL_PAGE_SIZE];
    size_t offset = address % IRL_PAGE_SIZE;
    bool read = offset + size <= sizeof page &&
                read_pages(target, address - offset, sizeof page, page) == sizeof page;
    return read && memcpy(into, page + offset, size);
}

static void keep_page(struct irl_stop *stop, uint64_t start, const uint8_t *bytes)
{
    irl_table_put(&stop->pages, start, irl_arena_copy(&stop->arena, bytes, IRL_PAGE_SIZE));
}

static void fetch_pages(struct irl_stop *stop, uint64_t start, size_t size)
{
    _Alignas(IRL_PAGE_SIZE) uint8_t block[READ_AHEAD_LIMIT];
    size_t got = read_pages(stop->target, start, size, block);
    stop->effort += EFFORT_OF_FETCH;
    for (size_t at = 0; at + IRL_PAGE_SIZE <= got; at += IRL_PAGE_SIZE) {
        keep_page(stop, start + at, block + at);
        irl_prefetch_note(stop, start + at);
    }
}

static bool take_prefetched(struct irl_stop *stop, uint64_t start)
{
    uint8_t *page = irl_prefetched_page(stop, start);
    if (!page)
        return false;
    stop->effort += EFFORT_OF_FETCH;
    irl_table_put(&stop->pages, start, page);
    irl_prefetch_note(stop, start);
    return true;
}

// Code and constants come from the file: a core omits them, and a debugger patches code.
static bool take_from_file(struct irl_stop *stop, uint64_t address)
{
    struct irl_module *module = irl_modules_at(stop->modules, address);
    if (!module)
        return false;
    uint8_t constant[IRL_PAGE_SIZE] = {0};
    if (!irl_module_read_constant(module, address, constant, sizeof constant))
        return false;
    keep_page(stop, address - address % IRL_PAGE_SIZE, constant);
    return true;
}

static const uint8_t *load_page(struct irl_stop *stop, uint64_t address)
{
    uint64_t start = address - address % IRL_PAGE_SIZE;
    size_t ahead = IRL_MIN(reader_of(stop->target)->read_ahead, READ_AHEAD_LIMIT);
    if (!take_from_file(stop, address) && !take_prefetched(stop, start) && ahead)
        fetch_pages(stop, start - start % ahead, ahead);
    if (!irl_table_get(&stop->pages, start))
        fetch_pages(stop, start, IRL_PAGE_SIZE);
    const uint8_t *page = irl_table_get(&stop->pages, start);
    if (!page && !irl_interrupted())
        irl_table_put(&stop->pages, start, unreadable);
    return page;
}

static inline const uint8_t *own_page_at(struct irl_stop *stop, uint64_t address)
{
    uint64_t start = address - address % IRL_PAGE_SIZE;
    if (stop->last_page && stop->last_page_start == start)
        return stop->last_page;
    const uint8_t *page = irl_table_get(&stop->pages, start);
    if (!page && start)
        page = load_page(stop, address);
    stop->last_page_start = start;
    return stop->last_page = page == unreadable ? NULL : page;
}

static const uint8_t *page_at(struct irl_stop *stop, uint64_t address)
{
    struct irl_stop *keeper = stop->pages_from;
    if (!keeper)
        return own_page_at(stop, address);
    uint64_t before = irl_stop_effort(keeper);
    const uint8_t *page = own_page_at(keeper, address);
    stop->effort += irl_stop_effort(keeper) - before;
    return page;
}

size_t irl_read_some(struct irl_stop *stop, uint64_t address, void *into, size_t size)
{
    size_t done = 0;
    stop->effort += EFFORT_OF_READ;
    for (const uint8_t *page; done < size && (page = page_at(stop, address + done));) {
        size_t offset = (address + done) % IRL_PAGE_SIZE,
               part = IRL_MIN(size - done, IRL_PAGE_SIZE - offset);
        memcpy((char *)into + done, page + offset, part);
        done += part;
    }
    return done;
}

bool irl_read(struct irl_stop *stop, uint64_t address, void *into, size_t size)
{
    return irl_read_some(stop, address, into, size) == size;
}

bool irl_read_word(struct irl_stop *stop, uint64_t address, uint64_t *ret)
{
    *ret = 0;
    size_t offset = address % IRL_PAGE_SIZE;
    if (offset > IRL_PAGE_SIZE - sizeof *ret)
        return irl_read(stop, address, ret, sizeof *ret);
    // Most reads are of one word, and a copy of a known size is a single instruction.
    const uint8_t *page = page_at(stop, address);
    stop->effort += EFFORT_OF_READ;
    return page && memcpy(ret, page + offset, sizeof *ret);
}

bool irl_hash_memory(struct irl_stop *stop, uint64_t address, uint64_t size, uint64_t *ret)
{
    enum { CHUNK = READ_AHEAD_LIMIT };
    uint8_t block[CHUNK + IRL_PAGE_SIZE];
    size_t offset = address % IRL_PAGE_SIZE;
    *ret = 0;
    for (uint64_t done = 0; done < size; done += CHUNK) {
        size_t part = IRL_MIN(size - done, CHUNK);
        size_t span = (offset + part + IRL_PAGE_SIZE - 1) / IRL_PAGE_SIZE * IRL_PAGE_SIZE;
        bool fetched =
            size > CHUNK && read_pages(stop->target, address + done - offset, span, block) == span;
        // What a core omits may be in a module's file, where the cache finds it.
        if (irl_interrupted() || !(fetched || irl_read(stop, address + done, block + offset, part)))
            return false;
        *ret = irl_hash(*ret, block + offset, part);
    }
    return true;
}

bool irl_reads_slowly(const struct irl_stop *stop)
{
    return !stop->target->direct && !stop->target->engine->core;
}

bool irl_is_readable(struct irl_stop *stop, uint64_t address)
{
    return page_at(stop, address) != NULL;
}

const char *irl_why_unreadable(struct irl_stop *stop, uint64_t address)
{
    const struct irl_module *module = irl_modules_at(stop->modules, address);
    struct irl_engine *engine = reader_of(stop->target);
    if (module && module->change && module->problem)
        return module->change;
    return engine->ops->why_unreadable ? engine->ops->why_unreadable(engine, address) : NULL;
}

const char *irl_read_bytes(struct irl_stop *stop, uint64_t address, size_t size)
{
    if (size && (!irl_is_readable(stop, address) || !irl_is_readable(stop, address + size - 1)))
        return NULL;
    char *bytes = irl_arena_alloc(&stop->arena, size + 1);
    return irl_read(stop, address, bytes, size) ? bytes : NULL;
}

const char *irl_read_string(struct irl_stop *stop, uint64_t address, size_t limit)
{
    size_t length = 0;
    for (const uint8_t *page; length < limit && (page = page_at(stop, address + length));) {
        size_t offset = (address + length) % IRL_PAGE_SIZE;
        size_t part = strnlen((const char *)page + offset, IRL_PAGE_SIZE - offset);
        length += part;
        if (offset + part < IRL_PAGE_SIZE)
            break;
    }
    if (!irl_is_readable(stop, address))
        return NULL;
    return irl_read_bytes(stop, address, IRL_MIN(length, limit));
}

struct irl_error *irl_write(struct irl_stop *stop, uint64_t address, const void *bytes, size_t size)
{
    struct irl_engine *engine = stop->target->engine;
    if (!engine->ops->write)
        return irl_fail("a core file cannot be changed");
    irl_stop_forget(stop);
    return engine->ops->write(engine, address, size, bytes);
}
