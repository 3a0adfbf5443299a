#include "harness.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// Gives a command of irlens's the engine that is under test. Of two --engine, the last counts.
static const char *const *with_engine_under_test(const char *const *argv)
{
    if (!engine_under_test(NULL) || !irl_equal(argv[0], irlens_path()) ||
        !irl_among(argv[1], "show graph trace"))
        return argv;
    irl_strings words = {0};
    for (size_t i = 0; argv[i]; i++) {
        if (irl_among(argv[i], "--core --pid"))
            return argv;
        bool is_engine = i && irl_equal(argv[i - 1], "--engine");
        IRL_PUSH(&test_arena, &words, is_engine ? engine_under_test(argv[i]) : argv[i]);
        if (i == 1)
            IRL_PUSH(&test_arena, &words, FORMAT("--engine=%s", engine_under_test(NULL)));
    }
    IRL_PUSH(&test_arena, &words, NULL);
    return words.at;
}

pid_t spawn(const char *const *argv, int input, int output, int errors)
{
    argv = with_engine_under_test(argv);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int sources[] = {input, output, errors};
    for (int fd = 0; fd < 3; fd++) {
        if (sources[fd] < 0)
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, sources[fd], fd);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);

    // The child must not inherit the signals that the test runner or the client ignores.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    pid_t child;
    int error = posix_spawnp(&child, argv[0], &actions, &attributes, (char **)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        test_fail("cannot run %s: %s", argv[0], strerror(error));
    return child;
}

// False if the process is gone.
static bool read_status(const char *stat_path, char *state, pid_t *parent)
{
    IRL_AUTO_BUF text = {0};
    if (!irl_succeeded(irl_read_file(stat_path, 1 << 16, &text)))
        return false;
    const char *name_end = strrchr(irl_buf_text(&text), ')'); // "PID (NAME) STATE PARENT ..."
    if (!name_end)
        return false;
    *state = name_end[2];
    *parent = (pid_t)strtol(name_end + 3, NULL, 10);
    return true;
}

bool process_ends(pid_t pid, int timeout_ms)
{
    const char *path = FORMAT("/proc/%d/stat", pid);
    uint64_t deadline = irl_now_ms() + timeout_ms;
    char state;
    pid_t parent;
    while (read_status(path, &state, &parent) && state != 'Z') {
        if (irl_now_ms() >= deadline)
            return false;
        usleep(2000);
    }
    return true;
}

pid_list descendants(pid_t pid)
{
    pid_list found = {0};
    glob_t all;
    if (glob("/proc/[0-9]*/stat", 0, NULL, &all) != 0)
        test_fail("cannot list /proc");
    for (size_t i = 0; i < all.gl_pathc; i++) {
        char state;
        pid_t parent;
        if (!read_status(all.gl_pathv[i], &state, &parent) || parent != pid)
            continue;
        pid_t child = (pid_t)strtol(all.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        IRL_PUSH(&test_arena, &found, child);
        pid_list below = descendants(child);
        IRL_EACH(descendant, &below)
            IRL_PUSH(&test_arena, &found, *descendant);
    }
    globfree(&all);
    return found;
}

int wait_for_exit(pid_t child)
{
    bool ended = process_ends(child, HANG_MS);
    if (!ended)
        kill(child, SIGKILL);
    int status;
    if (waitpid(child, &status, 0) != child || !ended)
        test_fail("process %d did not end", child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static const char *take_capture(int fd)
{
    const char *text = read_file(FORMAT("/proc/self/fd/%d", fd));
    close(fd);
    return text;
}

struct outcome run_command(const char *const *argv)
{
    int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
    int status = wait_for_exit(spawn(argv, -1, out, err));
    return (struct outcome){status, take_capture(out), take_capture(err)};
}
