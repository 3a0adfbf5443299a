// Files, programs and time.
#include "irlens/base.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

static _Thread_local const _Atomic uint64_t *current_deadline;
static _Thread_local struct irl_progress *current_progress;

struct irl_error *irl_read_file(const char *path, size_t limit, struct irl_buf *into)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return irl_fail("cannot open %s: %s", path, strerror(errno));
    char chunk[16384];
    size_t total = 0;
    ssize_t got;
    while ((got = read(fd, chunk, sizeof chunk)) > 0 && (total += got) <= limit)
        irl_buf_add(into, chunk, got);
    int cause = errno;
    close(fd);
    if (got < 0)
        return irl_fail("cannot read %s: %s", path, strerror(cause));
    return got ? irl_fail("%s is larger than the limit of %zu bytes", path, limit) : NULL;
}

bool irl_write_all(int fd, const void *data, size_t size)
{
    const char *next = data;
    while (size) {
        ssize_t written = write(fd, next, size);
        if (written >= 0) {
            next += written;
            size -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *irl_find_program(const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? irl_strdup(name) : NULL;
    IRL_AUTO_FREE char *search = irl_strdup(getenv("PATH"));
    for (char *rest = search, *directory; (directory = strsep(&rest, ":"));) {
        char *path = irl_format("%s/%s", *directory ? directory : ".", name);
        if (is_program(path))
            return path;
        free(path);
    }
    return NULL;
}

uint64_t irl_now_ms(void)
{
    return uv_hrtime() / 1000000;
}

const _Atomic uint64_t *irl_set_deadline(const _Atomic uint64_t *deadline)
{
    const _Atomic uint64_t *before = current_deadline;
    current_deadline = deadline;
    return before;
}

void irl_set_progress(struct irl_progress *progress)
{
    current_progress = progress;
}

void irl_progress(const char *title, const char *subject, uint64_t done, uint64_t total)
{
    struct irl_progress *progress = current_progress;
    if (progress)
        *progress =
            (struct irl_progress){title, subject, done, total, progress->due, progress->show};
}

// This is asked for every row and node, so it uses the clock that costs least.
static uint64_t coarse_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool irl_interrupted(void)
{
    if (current_progress && coarse_ms() >= current_progress->due)
        current_progress->show(current_progress);
    uint64_t deadline = current_deadline ? *current_deadline : 0;
    return deadline && irl_now_ms() >= deadline;
}

bool irl_same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

void irl_remove_tree(const char *path)
{
    nftw(path, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}
