#include "bisect.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

// As `git bisect run` and the shell have them.
enum { EXIT_CANNOT_TELL = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

// The path reaches the shell as its parameter, and so is never read as code.
static void add_script(struct irl_buf *script, const char *command)
{
    bool has_place = strstr(command, "$1") != NULL;
    for (const char *at = command; *at; at++) {
        bool is_place = irl_starts_with(at, " {}") && strchr(" ;|&)", at[strlen(" {}")]);
        if (is_place) {
            irl_buf_puts(script, " \"$1\"");
            at += strlen("{}");
        } else {
            irl_buf_putc(script, *at);
        }
        has_place |= is_place;
    }
    if (!has_place)
        irl_buf_puts(script, " \"$1\"");
}

static int spawn_shell(const char *script, const char *path, pid_t *ret)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, path, O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    sigset_t ignored; // by irlens, which the command would inherit
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    const char *argv[] = {"sh", "-c", script, "sh", path, NULL};
    int cause = posix_spawn(ret, "/bin/sh", &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

struct irl_error *irl_test_file(const char *command, const char *path, enum irl_test_result *ret)
{
    IRL_AUTO_BUF script = {0};
    add_script(&script, command);
    pid_t child = 0;
    int cause = spawn_shell(script.data, path, &child), status;
    if (cause)
        return irl_fail("cannot run `%s` on %s: %s", command, path, strerror(cause));
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return irl_fail("cannot wait for `%s`: %m", command);
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code == EXIT_CANNOT_RUN || code == EXIT_NOT_FOUND)
        return irl_fail("the shell cannot run `%s`: it exits with %d", command, code);
    if (code == EXIT_CANNOT_TELL)
        *ret = IRL_TEST_CANNOT_TELL;
    else
        *ret = code ? IRL_TEST_FAILS : IRL_TEST_PASSES;
    return NULL;
}

// The ends come first, since without one that fails and one that passes there is nothing to find.
static size_t next_to_test(const struct irl_bisection *so_far, size_t count)
{
    if (!so_far->has_bad)
        return count - 1;
    return so_far->has_good ? count / 2 : 0;
}

struct irl_error *irl_bisect(size_t count, irl_test_fn *test, void *arg, struct irl_bisection *ret)
{
    IRL_AUTO_ARENA arena = {0};
    IRL_VEC(size_t) open = {0}; // those that may yet be the first to fail
    for (size_t i = 0; i < count; i++)
        IRL_PUSH(&arena, &open, i);
    *ret = (struct irl_bisection){0};
    while (open.count) {
        size_t at = next_to_test(ret, open.count);
        enum irl_test_result result;
        IRL_TRY(test(arg, open.at[at], &result));
        if (result == IRL_TEST_CANNOT_TELL) {
            IRL_REMOVE(&open, at);
        } else if (result == IRL_TEST_FAILS) {
            ret->has_bad = true;
            ret->first_bad = open.at[at];
            open.count = at;
        } else {
            ret->has_good = true;
            ret->last_good = open.at[at];
            open.at += at + 1;
            open.count -= at + 1;
        }
    }
    return NULL;
}
