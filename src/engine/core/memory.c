// A core file leaves out what can be had elsewhere: the pages of mapped files that the program did
// not change, and anonymous memory that it never touched.
#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// The note is a count and a page size, then one of these for each mapping, then their names.
struct note_entry {
    uint64_t start, end, first_page;
};

void irl_core_add_mappings(struct irl_core_memory *memory, const char *note, size_t size)
{
    struct {
        uint64_t count, page_size;
    } header;
    struct note_entry entry;
    if (size < sizeof header)
        return;
    memcpy(&header, note, sizeof header);
    if (header.count > (size - sizeof header) / sizeof entry)
        return;
    const char *entries = note + sizeof header, *end = note + size;
    const char *name = entries + header.count * sizeof entry;
    for (size_t i = 0; i < header.count && name < end; i++) {
        size_t length = strnlen(name, end - name);
        memcpy(&entry, entries + i * sizeof entry, sizeof entry);
        IRL_PUSH(memory->arena, &memory->mappings,
                 {entry.start, entry.end - entry.start, entry.first_page * header.page_size,
                  irl_arena_strndup(memory->arena, name, length)});
        name += length + 1;
    }
}

// Of segments or of mappings, which both start with their address.
static int compare_addresses(const void *a, const void *b)
{
    return IRL_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static const struct irl_core_segment *segment_at(const struct irl_core_memory *memory,
                                                 uint64_t address)
{
    size_t rank = IRL_RANK(&memory->segments, address, address);
    const struct irl_core_segment *segment = rank ? &memory->segments.at[rank - 1] : NULL;
    return segment && address - segment->address < segment->size ? segment : NULL;
}

struct irl_core_mapping *irl_core_mapping_at(const struct irl_core_memory *memory, uint64_t address)
{
    size_t rank = IRL_RANK(&memory->mappings, address, address);
    struct irl_core_mapping *mapping = rank ? &memory->mappings.at[rank - 1] : NULL;
    return mapping && address - mapping->address < mapping->size ? mapping : NULL;
}

static bool is_dumped(const struct irl_core_segment *segment, uint64_t address)
{
    return segment && address - segment->address < segment->dumped;
}

// After a stack overflow, the pointer is in no memory.
void irl_core_memory_finish(struct irl_core_memory *memory, uint64_t stack)
{
    IRL_SORT(&memory->segments, compare_addresses);
    IRL_SORT(&memory->mappings, compare_addresses);
    const struct irl_core_segment *segment = segment_at(memory, stack);
    memory->has_anonymous = !segment || !(segment->flags & PF_W) || is_dumped(segment, stack);
}

static const char *read_dumped(struct irl_core_memory *memory,
                               const struct irl_core_segment *segment, uint64_t address,
                               uint8_t *into)
{
    off_t offset = (off_t)(segment->offset + (address - segment->address));
    bool whole = pread(memory->fd, into, IRL_PAGE_SIZE, offset) == IRL_PAGE_SIZE;
    memory->changed = memory->changed || irl_file_has_changed(memory->fd, &memory->stamp);
    if (memory->changed)
        return "the core file has been overwritten or truncated";
    return whole ? NULL : "the core file is truncated";
}

// ---- Mapped files ----

// The kernel dumps the first page of each ELF file, which has its build id.
static bool read_elf_header(struct irl_core_memory *memory, const char *path, uint8_t *into)
{
    IRL_EACH(mapping, &memory->mappings) {
        const struct irl_core_segment *segment = segment_at(memory, mapping->address);
        if (!mapping->offset && irl_equal(mapping->path, path) &&
            is_dumped(segment, mapping->address) && !(segment->flags & PF_W) &&
            !read_dumped(memory, segment, mapping->address, into))
            return memcmp(into, ELFMAG, SELFMAG) == 0;
    }
    return false;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

// Of any file but a program or a library, a core tells only the name.
static const char *check_file(struct irl_core_memory *memory, struct irl_core_mapping *mapping,
                              int fd)
{
    uint8_t dumped[IRL_PAGE_SIZE], here[IRL_PAGE_SIZE] = {0};
    mapping->stamp = irl_file_stamp(fd);
    if (!read_elf_header(memory, mapping->path, dumped))
        return is_later(mapping->stamp.modified, memory->dumped_at)
                   ? "it is newer than the core file"
                   : NULL;
    bool same = pread(fd, here, sizeof here, 0) > 0 && memcmp(dumped, here, sizeof here) == 0;
    return same ? NULL : "it has been rebuilt or replaced";
}

// Opening a device may do something.
static int open_regular(const char *path, const char **problem)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
        *problem = "it is not a regular file";
        return -1;
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        *problem = strerror(errno);
    return fd;
}

static const char *read_from_file(struct irl_core_memory *memory, struct irl_core_mapping *mapping,
                                  uint64_t offset, uint8_t *into)
{
    bool is_first = !mapping->local;
    if (is_first) {
        const char *under_root =
            memory->sysroot ? IRL_JOIN(memory->arena, memory->sysroot, mapping->path) : NULL;
        mapping->local = under_root && access(under_root, F_OK) == 0 ? under_root : mapping->path;
    }
    int fd = mapping->problem ? -1 : open_regular(mapping->local, &mapping->problem);
    if (fd < 0)
        return mapping->problem;
    memset(into, 0, IRL_PAGE_SIZE); // as the kernel fills a file's last page
    ssize_t got = pread(fd, into, IRL_PAGE_SIZE, (off_t)offset);
    struct stat file = {0};
    fstat(fd, &file);
    if (is_first)
        mapping->problem = check_file(memory, mapping, fd);
    else if (file.st_ino != mapping->stamp.inode || irl_file_has_changed(fd, &mapping->stamp))
        mapping->problem = "it has been overwritten or truncated";
    close(fd);
    if (mapping->problem)
        return mapping->problem;
    return got > 0 ? NULL : "it ends before this place";
}

static const char *read_mapped(struct irl_core_memory *memory, struct irl_core_mapping *mapping,
                               uint64_t address, uint8_t *into)
{
    const char *problem =
        read_from_file(memory, mapping, mapping->offset + (address - mapping->address), into);
    if (!problem)
        return NULL;
    snprintf(memory->why, sizeof memory->why, "it is in the mapped file %s: %s",
             irl_basename(mapping->path), problem);
    return memory->why;
}

bool irl_core_read_page(struct irl_core_memory *memory, uint64_t address, uint8_t *into,
                        const char **why)
{
    const struct irl_core_segment *segment = segment_at(memory, address);
    struct irl_core_mapping *mapping = irl_core_mapping_at(memory, address);
    *why = NULL;
    if (is_dumped(segment, address)) {
        *why = read_dumped(memory, segment, address, into);
    } else if (segment ? !(segment->flags & PF_R) : !mapping) { // gcore has no segment for a file
        return false;
    } else if (!memory->has_anonymous && segment && (!mapping || segment->flags & PF_W)) {
        *why = "coredump_filter has left it out of the core file";
    } else if (mapping) {
        *why = read_mapped(memory, mapping, address, into);
    } else {
        memset(into, 0, IRL_PAGE_SIZE);
    }
    return !*why;
}
