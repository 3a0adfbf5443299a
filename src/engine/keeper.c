// irlens's end of the line to a keeper.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START_TIMEOUT_MS = 15000, END_TIMEOUT_MS = 800, POLL_MS = 50, SPARE_FDS = 16 };

struct irl_keeper {
    pid_t pid, child; // pid: 0 in a terminal, where the keeper is not ours to reap
    int line, status; // status: the child's, or -1 until it is known
    struct irl_dap_reader reader;
    bool released;
};

bool irl_socket_address(const char *path, struct sockaddr_un *ret)
{
    *ret = (struct sockaddr_un){.sun_family = AF_UNIX};
    return snprintf(ret->sun_path, sizeof ret->sun_path, "%s", path) < (int)sizeof ret->sun_path;
}

static struct irl_error *spawn(struct irl_keeper *keeper, const struct irl_keeper_spec *spec)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return irl_fail("cannot make a socket: %s", strerror(errno));
    keeper->line = pair[0];
    int fds[] = {spec->stdio[0], spec->stdio[1], spec->stdio[2], pair[1],
                 spec->held[0],  spec->held[1],  spec->extra};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < (int)IRL_COUNT(fds); i++) {
        // Moved out of the way first, since one may sit where another is to go.
        fds[i] = fds[i] > 0 ? fcntl(fds[i], F_DUPFD_CLOEXEC, SPARE_FDS) : -1;
        if (fds[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, fds[i], i);
        else
            posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID); // out of reach of a kill of our group
    char *argv[] = {"irlens", IRL_KEEPER_FLAG, NULL};
    int failure = posix_spawn(&keeper->pid, "/proc/self/exe", &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; i < IRL_COUNT(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    close(pair[1]);
    return failure ? irl_fail("cannot start a process: %s", strerror(failure)) : NULL;
}

static struct irl_error *accept_keeper(struct irl_keeper *keeper, int listener)
{
    for (uint64_t until = irl_now_ms() + START_TIMEOUT_MS;
         irl_now_ms() < until && !irl_interrupted();)
        if (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, POLL_MS) > 0) {
            keeper->line = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
            break;
        }
    return keeper->line < 0 ? irl_fail("the terminal did not start the program") : NULL;
}

static struct irl_error *spawn_in_terminal(struct irl_keeper *keeper, const char *cwd,
                                           irl_terminal_fn *terminal, void *arg)
{
    char directory[] = "/tmp/irlens-XXXXXX";
    IRL_AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    if (!self || !mkdtemp(directory))
        return irl_fail("cannot prepare for a terminal: %s", strerror(errno));
    IRL_AUTO_FREE char *path = irl_format("%s/keeper", directory);
    struct sockaddr_un address;
    irl_socket_address(path, &address);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct irl_error *error = NULL;
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 1) != 0)
        error = irl_fail("cannot listen at %s: %s", path, strerror(errno));
    const char *words[] = {self, IRL_KEEPER_FLAG, path};
    error =
        error ? error : terminal(arg, &(irl_strings){.at = words, .count = IRL_COUNT(words)}, cwd);
    error = error ? error : accept_keeper(keeper, listener);
    if (listener >= 0)
        close(listener);
    unlink(path);
    rmdir(directory);
    return error;
}

static struct irl_error *order(struct irl_keeper *keeper, const struct irl_keeper_spec *spec)
{
    IRL_AUTO_JSON *message = cJSON_CreateObject();
    irl_json_put_string(message, "path", spec->path);
    irl_json_put_strings(message, "argv", &spec->argv);
    irl_json_put_strings(message, "env", &spec->env);
    irl_json_put_string(message, "cwd", spec->cwd);
    irl_json_put_string(message, "input", spec->input);
    irl_json_put_bool(message, "hold", spec->hold);
    irl_json_put_bool(message, "outlive", spec->outlive);
    irl_json_put_bool(message, "extra", spec->extra > 0);
    irl_dap_write(keeper->line, message, false);
    IRL_AUTO_JSON *reply = irl_dap_receive(&keeper->reader, keeper->line, START_TIMEOUT_MS);
    keeper->child = (pid_t)irl_json_int(reply, "pid", 0);
    const char *why = irl_json_string(reply, "error");
    return keeper->child ? NULL
                         : irl_fail("%s", why ? why : "the process that was to start it has gone");
}

struct irl_error *irl_keeper_start(const struct irl_keeper_spec *spec, irl_terminal_fn *terminal,
                                   void *arg, struct irl_keeper **ret)
{
    struct irl_keeper *keeper = irl_alloc(sizeof *keeper);
    keeper->line = keeper->status = -1;
    struct irl_error *error =
        terminal ? spawn_in_terminal(keeper, spec->cwd, terminal, arg) : spawn(keeper, spec);
    error = error ? error : order(keeper, spec);
    if (error)
        irl_keeper_destroy(keeper);
    else
        *ret = keeper;
    return error;
}

pid_t irl_keeper_child(const struct irl_keeper *keeper)
{
    return keeper->child;
}

bool irl_keeper_set_farewell(struct irl_keeper *keeper, const struct irl_farewell *farewell)
{
    IRL_AUTO_JSON *message = cJSON_CreateObject();
    irl_json_put_string(message, "farewell", farewell->words);
    irl_json_put_int(message, "patience", farewell->patience_ms);
    irl_json_put_bool(message, "sweep", farewell->sweep);
    irl_json_put_bool(message, "takesSigint", farewell->takes_sigint);
    irl_json_put_int(message, "program", farewell->program);
    irl_json_put_bool(message, "hasFailed", farewell->has_failed);
    return irl_dap_write(keeper->line, message, false);
}

void irl_keeper_note_attach(struct irl_keeper *keeper)
{
    IRL_AUTO_JSON *message = cJSON_CreateObject();
    irl_json_put_bool(message, "attached", true);
    irl_dap_write(keeper->line, message, false);
}

void irl_keeper_release(struct irl_keeper *keeper)
{
    IRL_AUTO_JSON *message = cJSON_CreateObject();
    irl_json_put_bool(message, "release", true);
    keeper->released = irl_dap_write(keeper->line, message, false);
}

bool irl_keeper_status(struct irl_keeper *keeper, int timeout_ms, int *ret)
{
    if (keeper->status < 0) {
        IRL_AUTO_JSON *report = irl_dap_receive(&keeper->reader, keeper->line, timeout_ms);
        keeper->status = (int)irl_json_int(report, "status", -1);
    }
    *ret = keeper->status;
    return *ret >= 0;
}

void irl_keeper_dismiss(struct irl_keeper *keeper)
{
    shutdown(keeper->line, SHUT_WR);
}

void irl_keeper_destroy(struct irl_keeper *keeper)
{
    if (!keeper)
        return;
    bool gone = false;
    if (keeper->line >= 0) {
        irl_keeper_dismiss(keeper);
        gone =
            !keeper->released && poll(&(struct pollfd){.fd = keeper->line}, 1, END_TIMEOUT_MS) > 0;
        close(keeper->line);
    }
    if (keeper->pid)
        waitpid(keeper->pid, NULL, gone ? 0 : WNOHANG);
    irl_buf_deinit(&keeper->reader.input);
    free(keeper);
}
