// The keeper process. It starts one child, and sees to its end when the line to irlens closes.
// A debugger must be asked to leave: killed, it would leave its breakpoints in an attached process.
#include "internal.h"
#include "irlens/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUDGE_MS = 300, REAP_MS = 5000, GENERATION_LIMIT = 16, LIST_LIMIT = 1 << 16 };

struct keeper {
    int line, child_changed;
    bool in_terminal, reaped, released;
    bool dismissed; // by a signal
    bool rescued;
    struct irl_tracer tracer;
    pid_t child, group; // group: 0 if the child has none of its own, or it is empty
    struct irl_dap_reader reader;
    cJSON *farewell;
};

static void report(const struct keeper *keeper, const char *name, cJSON *value)
{
    IRL_AUTO_JSON *message = cJSON_CreateObject();
    cJSON_AddItemToObject(message, name, value);
    irl_dap_write(keeper->line, message, false);
}

static _Noreturn void give_up(int errors, const char *what, const char *path)
{
    dprintf(errors, "cannot %s %s: %s", what, path, strerror(errno));
    _exit(127);
}

static void prepare_child(const struct keeper *keeper, const cJSON *spec, int errors)
{
    const char *cwd = irl_json_string(spec, "cwd"), *input = irl_json_string(spec, "input");
    if (!keeper->in_terminal)
        setpgid(0, 0);
    if (cwd && chdir(cwd) != 0)
        give_up(errors, "enter the directory", cwd);
    int fd = input ? open(input, O_RDONLY | O_CLOEXEC) : -1;
    if (input && (fd < 0 || dup2(fd, STDIN_FILENO) < 0))
        give_up(errors, "read standard input from", input);
    IRL_JSON_EACH(setting, irl_json_get(spec, "env"))
        if (strchr(setting->valuestring, '='))
            putenv(setting->valuestring);
        else
            unsetenv(setting->valuestring);
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    if (irl_json_bool(spec, "extra", false))
        fcntl(IRL_KEEPER_EXTRA_FD, F_SETFD, 0);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void run_child(const struct keeper *keeper, const cJSON *spec, int errors)
{
    const char *path = irl_json_string(spec, "path");
    bool hold = irl_json_bool(spec, "hold", false);
    if (!irl_json_bool(spec, "outlive", false))
        prctl(PR_SET_PDEATHSIG, hold ? SIGKILL : SIGTERM); // should the keeper be killed too
    prepare_child(keeper, spec, errors);
    if (hold) {
        personality(ADDR_NO_RANDOMIZE);
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); // under Yama: the engine is not an ancestor
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            give_up(errors, "trace", path);
    }
    IRL_VEC(char *) argv = {0};
    IRL_JSON_EACH(word, irl_json_get(spec, "argv"))
        IRL_PUSH(NULL, &argv, word->valuestring);
    IRL_PUSH(NULL, &argv, NULL);
    execv(path, argv.at);
    give_up(errors, "run", path);
}

static struct irl_error *start(struct keeper *keeper, const cJSON *spec)
{
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) != 0 || (keeper->child = fork()) < 0)
        return irl_fail("cannot start a process: %s", strerror(errno));
    if (keeper->child == 0)
        run_child(keeper, spec, errors[1]);
    close(errors[1]);
    keeper->group = keeper->in_terminal ? 0 : keeper->child;
    char why[1024];
    ssize_t length = read(errors[0], why, sizeof why);
    close(errors[0]);
    if (length > 0) {
        waitpid(keeper->child, NULL, 0);
        return irl_fail("%.*s", (int)length, why);
    }
    // The trap after exec becomes a plain stop, in which any debugger can attach.
    int status;
    if (irl_json_bool(spec, "hold", false) &&
        (waitpid(keeper->child, &status, 0) < 0 ||
         ptrace(PTRACE_DETACH, keeper->child, NULL, (long)SIGSTOP) != 0 ||
         waitpid(keeper->child, &status, WUNTRACED) < 0 || !WIFSTOPPED(status)))
        return irl_fail("%s ended before its first instruction", irl_json_string(spec, "path"));
    return NULL;
}

// 0 once another debugger has it, as after a restart.
static pid_t program_to_spare(const struct keeper *keeper)
{
    pid_t program = (pid_t)irl_json_int(keeper->farewell, "program", 0);
    long ancestor = irl_process_status(program, "\nTracerPid:", 10);
    if (ancestor <= 0)
        return program;
    while (ancestor > 0 && ancestor != getpid())
        ancestor = irl_process_status((pid_t)ancestor, "\nPPid:", 10);
    return ancestor == 0 ? 0 : program;
}

static void reap(struct keeper *keeper)
{
    struct signalfd_siginfo info;
    while (read(keeper->child_changed, &info, sizeof info) > 0)
        keeper->dismissed |= info.ssi_signo != SIGCHLD;
    int status;
    pid_t tracer = keeper->tracer.id;
    bool ended = irl_tracer_has_ended(&keeper->tracer, &status);
    if (tracer != keeper->child) // GDB traces the program itself, and LLDB has a server do it
        ended = !keeper->reaped && waitpid(keeper->child, &status, WNOHANG) > 0;
    if (!ended)
        return;
    keeper->reaped = true;
    if (keeper->group && kill(-keeper->group, 0) != 0)
        keeper->group = 0;
    report(keeper, "status", cJSON_CreateNumber(status));
}

static bool await_exit(struct keeper *keeper, int timeout_ms)
{
    for (uint64_t now, until = irl_now_ms() + timeout_ms;
         !keeper->reaped && (now = irl_now_ms()) < until;) {
        poll(&(struct pollfd){.fd = keeper->child_changed, .events = POLLIN}, 1,
             (int)(until - now));
        reap(keeper);
    }
    return keeper->reaped;
}

// LLDB's server ends by itself when LLDB has gone.
static void end_tracer(struct keeper *keeper)
{
    for (int waits = 0; keeper->tracer.id && waits < REAP_MS / NUDGE_MS; reap(keeper)) {
        if (poll(&(struct pollfd){.fd = keeper->child_changed, .events = POLLIN}, 1, NUDGE_MS) > 0)
            continue;
        kill(keeper->tracer.id, SIGKILL);
        waits++;
    }
}

static void rescue(struct keeper *keeper)
{
    if (keeper->rescued)
        return;
    keeper->rescued = true;
    if (!keeper->reaped) // LLDB would not notice that its server has gone
        kill(keeper->child, SIGKILL);
    end_tracer(keeper);
    pid_t program = program_to_spare(keeper);
    if (program)
        irl_rescue(program);
    if (keeper->tracer.has_stopped_program)
        kill(keeper->tracer.program, SIGCONT);
}

static void take_message(struct keeper *keeper, cJSON *message)
{
    if (irl_json_bool(message, "attached", false)) {
        irl_tracer_watch(&keeper->tracer, program_to_spare(keeper));
        cJSON_Delete(message);
        return;
    }
    keeper->released |= irl_json_bool(message, "release", false);
    cJSON_Delete(keeper->farewell);
    keeper->farewell = message;
}

static void serve(struct keeper *keeper)
{
    struct pollfd fds[] = {{keeper->line, POLLIN, 0}, {keeper->child_changed, POLLIN, 0}};
    for (char byte; poll(fds, IRL_COUNT(fds), -1) >= 0 || errno == EINTR;) {
        reap(keeper);
        for (cJSON *message; (message = irl_dap_receive(&keeper->reader, keeper->line, 0));)
            take_message(keeper, message);
        if (keeper->reaped || (keeper->tracer.has_stopped_program && !keeper->tracer.id))
            rescue(keeper);
        ssize_t waiting = recv(keeper->line, &byte, 1, MSG_PEEK | MSG_DONTWAIT);
        if (keeper->dismissed || waiting == 0 || (waiting < 0 && errno != EAGAIN))
            return;
    }
}

// Nobody shows the output any more, but a write to a closed pipe would kill the program.
static void let_run(struct keeper *keeper)
{
    struct pollfd fds[] = {{keeper->child_changed, POLLIN, 0},
                           {IRL_KEEPER_HELD_FD, POLLIN, 0},
                           {IRL_KEEPER_HELD_FD + 1, POLLIN, 0}};
    for (nfds_t count = keeper->in_terminal ? 1 : IRL_COUNT(fds); !keeper->reaped; reap(keeper)) {
        poll(fds, count, -1);
        char discarded[4096];
        for (nfds_t i = 1; i < count; i++)
            if (fds[i].revents && read(fds[i].fd, discarded, sizeof discarded) <= 0)
                fds[i].fd = -1;
    }
}

// An engine reads no input while it is inside a call, or while GDB reads symbols.
static bool await_leaving(struct keeper *keeper)
{
    int patience = (int)irl_json_int(keeper->farewell, "patience", 0);
    uint64_t began = irl_now_ms(), until = began + patience;
    bool may_interrupt = irl_json_bool(keeper->farewell, "takesSigint", false);
    pid_t stopped = 0;
    while (irl_now_ms() < until && !await_exit(keeper, NUDGE_MS)) {
        pid_t program = program_to_spare(keeper);
        if (program && irl_process_runs(program)) {
            kill(program, SIGSTOP);
            stopped = program;
        } else if (may_interrupt && irl_now_ms() >= began + patience / 10) {
            kill(keeper->child, SIGINT);
            may_interrupt = false;
            until = irl_now_ms() + patience;
        }
    }
    if (stopped) // the engine may have left before it saw that
        kill(stopped, SIGCONT);
    return keeper->reaped;
}

static void end_child(struct keeper *keeper)
{
    const char *farewell = irl_json_string(keeper->farewell, "farewell");
    bool has_left = false;
    if (farewell && !keeper->reaped) {
        irl_write_all(IRL_KEEPER_HELD_FD, farewell, strlen(farewell));
        close(IRL_KEEPER_HELD_FD);
        has_left = await_leaving(keeper);
    }
    if (keeper->group || !keeper->reaped)
        kill(keeper->group ? -keeper->group : keeper->child, SIGKILL);
    await_exit(keeper, REAP_MS);
    end_tracer(keeper);
    if (!has_left || keeper->tracer.has_stopped_program ||
        irl_json_bool(keeper->farewell, "hasFailed", false))
        rescue(keeper);
}

// GDB starts a server on a pipe in a session of its own, and gdbserver spins for ever if GDB is
// killed. Such orphans become the keeper's children.
static void end_orphans(void)
{
    IRL_AUTO_FREE char *path = irl_format("/proc/self/task/%d/children", getpid());
    for (int generation = 0; generation < GENERATION_LIMIT; generation++) {
        IRL_AUTO_BUF list = {0};
        if (!irl_succeeded(irl_read_file(path, LIST_LIMIT, &list)) || !list.length)
            return;
        char *rest = list.data;
        for (pid_t orphan; (orphan = (pid_t)strtol(rest, &rest, 10)) > 0;)
            if (kill(orphan, SIGKILL) == 0)
                waitpid(orphan, NULL, 0);
    }
}

static int connect_to(const char *path)
{
    struct sockaddr_un address;
    int line =
        irl_socket_address(path, &address) ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    return line >= 0 && connect(line, (struct sockaddr *)&address, sizeof address) == 0 ? line : -1;
}

// The child alone should hold its ends of the pipes, so that they close when it does.
static void drop_stdio(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = 0; nothing >= 0 && fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    close(IRL_KEEPER_EXTRA_FD);
}

int irl_keeper_main(const char *socket_path)
{
    struct keeper keeper = {.in_terminal = socket_path,
                            .line = socket_path ? connect_to(socket_path) : IRL_KEEPER_LINE_FD};
    IRL_AUTO_JSON *spec = keeper.line < 0 ? NULL : irl_dap_receive(&keeper.reader, keeper.line, -1);
    if (!spec) {
        irl_complain(IRL_KEEPER_FLAG " is for irlens's own use, and no irlens is waiting");
        irl_buf_deinit(&keeper.reader.input);
        return 2;
    }
    prctl(PR_SET_NAME, "keeper");
    prctl(PR_SET_CHILD_SUBREAPER, !irl_json_bool(spec, "hold", false));
    signal(SIGINT, SIG_IGN); // in a terminal these keys are for the program
    signal(SIGQUIT, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    if (irl_json_bool(spec, "outlive", false)) { // these often go to all of irlens's processes
        sigaddset(&awaited, SIGTERM);
        sigaddset(&awaited, SIGHUP);
    }
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    keeper.child_changed = signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK);
    struct irl_error *error = start(&keeper, spec);
    report(&keeper, error ? "error" : "pid",
           error ? cJSON_CreateString(error->message) : cJSON_CreateNumber(keeper.child));
    bool started = irl_succeeded(error);
    if (started) {
        if (!keeper.in_terminal)
            drop_stdio();
        serve(&keeper);
        (keeper.released ? let_run : end_child)(&keeper);
        if (irl_json_bool(keeper.farewell, "sweep", false))
            end_orphans();
    }
    cJSON_Delete(keeper.farewell);
    irl_buf_deinit(&keeper.reader.input);
    return !started;
}
