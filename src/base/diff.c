// Unified diffs, from diff(1). The libraries that make them are parts of git, and loading one would
// slow every start of irlens.
#include "irlens/diff.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 20, FIRST_FD = 3, ABOVE_THOSE = 10, EXIT_TROUBLE = 2, CPU_LIMIT_S = 1 };

static void close_at(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}
#define AUTO_FD IRL_CLEANUP(close_at) int

static int file_of(const char *text)
{
    AUTO_FD fd = memfd_create("text", MFD_CLOEXEC);
    bool written = fd >= 0 && irl_write_all(fd, text, strlen(text)) &&
                   (!*text || irl_ends_with(text, "\n") || irl_write_all(fd, "\n", 1));
    return written ? fcntl(fd, F_DUPFD_CLOEXEC, ABOVE_THOSE) : -1;
}

static int spawn(const struct irl_diff_side sides[static 2], int output, pid_t *ret)
{
    AUTO_FD old = file_of(sides[0].text);
    AUTO_FD new = file_of(sides[1].text);
    if (old < 0 || new < 0)
        return errno;
    const char *argv[] = {"diff",         "-au",       "--label",
                          sides[0].label, "--label",   sides[1].label,
                          "/dev/fd/3",    "/dev/fd/4", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, old, FIRST_FD);
    posix_spawn_file_actions_adddup2(&actions, new, FIRST_FD + 1);
    int cause = posix_spawnp(ret, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// False if it was interrupted.
static bool drain(int fd, struct irl_buf *into)
{
    char chunk[16384];
    while (!irl_interrupted()) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, POLL_MS) <= 0)
            continue;
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got <= 0)
            return true;
        irl_buf_add(into, chunk, got);
    }
    return false;
}

static size_t add_lines(struct irl_buf *into, char sign, const char *text)
{
    size_t count = 0;
    for (; *text; count++) {
        size_t length = strcspn(text, "\n");
        irl_buf_printf(into, "\n%c%.*s", sign, (int)length, text);
        text += length + (text[length] == '\n');
    }
    return count;
}

// Where tens of thousands of lines have changed places, the search for a short diff takes too long.
static void replace_whole(struct irl_buf *into, struct irl_diff_side old, struct irl_diff_side new)
{
    IRL_AUTO_BUF lines = {0};
    size_t removed = add_lines(&lines, '-', old.text), added = add_lines(&lines, '+', new.text);
    irl_buf_truncate(into, 0);
    irl_buf_printf(into,
                   "--- %s\n+++ %s\n@@ -1,%zu +1,%zu @@ too different to match line by line%s",
                   old.label, new.label, removed, added, irl_buf_text(&lines));
}

static void count_lines(struct irl_diff *diff)
{
    for (const char *line = strstr(diff->text, "\n@@"); line; line = strchr(line + 1, '\n')) {
        diff->added += line[1] == '+';
        diff->removed += line[1] == '-';
    }
}

struct irl_error *irl_diff(struct irl_arena *arena, struct irl_diff_side old,
                           struct irl_diff_side new, struct irl_diff *ret)
{
    *ret = (struct irl_diff){""};
    if (strcmp(old.text, new.text) == 0)
        return NULL;
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return irl_fail("cannot make a pipe: %m");
    AUTO_FD input = ends[0];
    pid_t child = 0;
    int cause = spawn((struct irl_diff_side[]){old, new}, ends[1], &child);
    close(ends[1]);
    if (cause || !child)
        return irl_fail("cannot run diff, which is in the package diffutils: %s", strerror(cause));
    prlimit(child, RLIMIT_CPU, &(struct rlimit){CPU_LIMIT_S, CPU_LIMIT_S}, NULL);
    IRL_AUTO_BUF output = {0};
    bool whole = drain(input, &output);
    if (!whole)
        kill(child, SIGKILL);
    waitpid(child, &status, 0);
    if (!whole)
        return irl_error_create(IRL_ERROR_CANCELLED, "cancelled");
    irl_buf_truncate(&output, output.length - irl_ends_with(output.data, "\n"));
    if (WIFSIGNALED(status))
        replace_whole(&output, old, new);
    else if (WEXITSTATUS(status) >= EXIT_TROUBLE)
        return irl_fail("diff failed: %.200s", irl_buf_text(&output));
    ret->text = irl_arena_strdup(arena, irl_buf_text(&output));
    count_lines(ret);
    return NULL;
}
