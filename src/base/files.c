// Noticing that an open file has changed, and surviving it when the file is mapped.
#include "irlens/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096, FINGERPRINTED = 16384 };

// The signal handler needs these. Only the inspector thread changes the list, and never while it
// or an indexing thread reads a mapping.
static struct irl_mapping *mappings;
static _Atomic uintptr_t stray_fault; // in a file that a library was still opening
static atomic_uint faults;

// A hash of the start and the end of the file.
static uint64_t fingerprint(int fd, off_t size)
{
    char bytes[FINGERPRINTED];
    uint64_t hash = 0;
    const off_t starts[] = {0, IRL_MAX(size - FINGERPRINTED, 0)};
    for (size_t i = 0; i < IRL_COUNT(starts); i++) {
        ssize_t got = pread(fd, bytes, sizeof bytes, starts[i]);
        hash = irl_hash(hash, bytes, IRL_MAX(got, 0));
    }
    return hash;
}

struct irl_file_stamp irl_file_stamp(int fd)
{
    struct stat file = {0};
    fstat(fd, &file);
    return (struct irl_file_stamp){file.st_dev, file.st_ino, file.st_size, file.st_mtim,
                                   fingerprint(fd, file.st_size)};
}

// Another file under the same name leaves the one that is open as it was.
static bool is_untouched(const struct stat *file, const struct irl_file_stamp *stamp)
{
    if (file->st_dev != stamp->device || file->st_ino != stamp->inode)
        return true;
    return (uint64_t)file->st_size == stamp->size &&
           file->st_mtim.tv_sec == stamp->modified.tv_sec &&
           file->st_mtim.tv_nsec == stamp->modified.tv_nsec;
}

bool irl_file_has_changed(int fd, struct irl_file_stamp *stamp)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || is_untouched(&file, stamp))
        return false;
    struct irl_file_stamp now = irl_file_stamp(fd);
    if (now.size != stamp->size || now.fingerprint != stamp->fingerprint)
        return true;
    *stamp = now;
    return false;
}

static bool put_zeros(void *start, size_t size)
{
    return mmap(start, size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

static bool blank(struct irl_mapping *mapping)
{
    mapping->blanked = true;
    return put_zeros(mapping->start, mapping->size);
}

static bool holds(const struct irl_mapping *mapping, uintptr_t address)
{
    return address - (uintptr_t)mapping->start < mapping->size;
}

// The read that faulted is tried again on return, and finds zeros.
static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    uintptr_t address = (uintptr_t)info->si_addr;
    struct irl_mapping *mapping = mappings;
    while (mapping && !holds(mapping, address))
        mapping = mapping->next;
    if (!mapping)
        stray_fault = address;
    faults++;
    bool mended = false;
    if (info->si_code == BUS_ADRERR && mapping)
        mended = blank(mapping);
    else if (info->si_code == BUS_ADRERR)
        mended = put_zeros((char *)info->si_addr - address % PAGE, PAGE);
    if (!mended) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = saved;
}

void irl_mappings_guard(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}

unsigned irl_mapping_faults(void)
{
    return faults;
}

// libdw opens some files by itself, and does not tell their paths. The kernel does.
struct irl_mapping *irl_mapping_create(void *start, size_t size)
{
    struct irl_mapping found = {.start = start, .size = size};
    IRL_AUTO_FREE char *link =
        irl_format("/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, (uintptr_t)start,
                   (uintptr_t)start + (size + PAGE - 1) / PAGE * PAGE);
    char path[PATH_MAX] = "";
    bool has_faulted = start && holds(&found, stray_fault);
    if (!has_faulted && readlink(link, path, sizeof path - 1) <= 0)
        return NULL;
    struct irl_mapping *mapping = irl_alloc(sizeof *mapping);
    *mapping = (struct irl_mapping){irl_strdup(has_faulted ? "a file" : path), mappings, &mappings,
                                    start, size};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0) {
        mapping->stamp = irl_file_stamp(fd);
        close(fd);
    }
    if (has_faulted || (fd >= 0 && mapping->stamp.size != size)) {
        stray_fault = 0;
        faults++;
        blank(mapping);
    }
    if (mappings)
        mappings->link = &mapping->next;
    mappings = mapping;
    return mapping;
}

void irl_mapping_destroy(struct irl_mapping *mapping)
{
    *mapping->link = mapping->next;
    if (mapping->next)
        mapping->next->link = mapping->link;
    free(mapping->path);
    free(mapping);
}

bool irl_mapping_has_changed(struct irl_mapping *mapping)
{
    struct stat file;
    if (mapping->blanked || stat(mapping->path, &file) != 0 || is_untouched(&file, &mapping->stamp))
        return mapping->blanked;
    int fd = open(mapping->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || irl_file_has_changed(fd, &mapping->stamp))
        blank(mapping);
    if (fd >= 0)
        close(fd);
    return mapping->blanked;
}
