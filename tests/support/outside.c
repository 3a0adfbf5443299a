#include "outside.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

void shell(const char *dir, const char *script, ...)
{
    va_list args;
    va_start(args, script);
    const char *text = irl_arena_vformat(&test_arena, script, args);
    va_end(args);
    struct outcome outcome = RUN("env", "-C", dir, FORMAT("SOURCES=%s", source_path("")),
                                 FORMAT("PROGRAMS=%s", program_path("")), "sh", "-ec", text);
    if (outcome.status != 0)
        test_fail("`%s` ended with status %d: %s", text, outcome.status, outcome.err);
}

const char *gdb_path(void)
{
    return engine_path("gdb") ? engine_path("gdb") : "gdb";
}

pid_t spawn_traceable(const char *const *argv, int input, int output, int errors)
{
    char *path = irl_find_program(argv[0]);
    if (!path)
        test_fail("cannot find %s", argv[0]);
    pid_t child = fork();
    if (child < 0)
        test_fail("cannot fork: %s", strerror(errno));
    if (child == 0) {
        const int sources[] = {input, output, errors};
        for (int fd = 0; fd < 3; fd++) {
            int source = sources[fd] < 0 ? open("/dev/null", O_RDWR) : sources[fd];
            if (source < 0 || dup2(source, fd) < 0)
                _exit(127);
        }
        closefrom(3);
        signal(SIGPIPE, SIG_DFL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        execv(path, (char **)argv);
        _exit(127);
    }
    free(path);
    return child;
}

static struct process start_on_pipe(const char *const *argv, bool full)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        test_fail("cannot create a pipe: %s", strerror(errno));
    size_t filling = full ? fcntl(ends[1], F_GETPIPE_SZ) : 0;
    irl_write_all(ends[1], irl_arena_alloc(&test_arena, filling), filling);
    struct process process = {spawn_traceable(argv, -1, ends[1], full ? -1 : STDERR_FILENO),
                              ends[0]};
    close(ends[1]);
    return process;
}

struct process process_start(const char *const *argv)
{
    return start_on_pipe(argv, false);
}

struct process process_start_blocked(const char *const *argv)
{
    struct process process = start_on_pipe(argv, true);
    process_await_rest(process.pid);
    return process;
}

static bool is_readable(int fd, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) > 0;
}

void process_await_sleep(pid_t pid)
{
    const char *status = FORMAT("/proc/%d/status", pid);
    for (uint64_t until = irl_now_ms() + HANG_MS; !strstr(read_file(status), "State:\tS");) {
        if (irl_now_ms() > until)
            test_fail("process %d never sleeps", pid);
        usleep(10000);
    }
}

void process_drain(struct process process)
{
    char chunk[4096];
    while (is_readable(process.output, 0) && read(process.output, chunk, sizeof chunk) > 0) {
    }
}

const char *process_await(struct process process, const char *text)
{
    IRL_AUTO_BUF output = {0};
    while (!irl_ends_with(irl_buf_text(&output), text)) {
        char byte;
        if (!is_readable(process.output, HANG_MS) || read(process.output, &byte, 1) != 1)
            test_fail("process %d ended or hung before it wrote \"%s\", after \"%s\"", process.pid,
                      text, irl_buf_text(&output));
        irl_buf_putc(&output, (char)(byte ? byte : '\n'));
    }
    return FORMAT("%s", irl_buf_text(&output));
}

static bool is_at_rest(pid_t pid)
{
    glob_t threads;
    if (process_ends(pid, 0) || glob(FORMAT("/proc/%d/task/*/status", pid), 0, NULL, &threads) != 0)
        test_fail("process %d has ended", pid);
    bool resting = true;
    for (size_t i = 0; resting && i < threads.gl_pathc; i++)
        resting = irl_matches("*\nState:\tS*\nTracerPid:\t0\n*", read_file(threads.gl_pathv[i]));
    globfree(&threads);
    return resting;
}

void process_await_rest(pid_t pid)
{
    for (uint64_t deadline = irl_now_ms() + HANG_MS; !is_at_rest(pid); usleep(5000))
        if (irl_now_ms() > deadline)
            test_fail("process %d stays stopped, traced or busy: %.160s", pid,
                      read_file(FORMAT("/proc/%d/status", pid)));
}

struct process ticker_start(const char *argument)
{
    struct process ticker = process_start(ARGV(program_path("ticker"), argument));
    process_await(ticker, ".");
    return ticker;
}

void ticker_await_freedom(struct process ticker)
{
    process_await_rest(ticker.pid);
    process_drain(ticker);
    process_await(ticker, ".....");
}

const char *core_from_kernel(const char *program, const char *argument)
{
    const char *dir = temp_dir();
    RUN("env", "-C", dir, "sh", "-c", "ulimit -c unlimited && exec \"$@\"", "sh",
        program_path(program), argument);
    glob_t files;
    if (glob(FORMAT("%s/*", dir), 0, NULL, &files) != 0)
        test_fail("the kernel left no core in the working directory; kernel.core_pattern is %s",
                  read_file("/proc/sys/kernel/core_pattern"));
    const char *core = FORMAT("%s", files.gl_pathv[0]);
    globfree(&files);
    return core;
}

static const char *gcore_after(const char *gdb_arguments)
{
    const char *dir = temp_dir();
    shell(dir, "'%s' -nx -batch %s -ex 'gcore core'; test -s core", gdb_path(), gdb_arguments);
    return FORMAT("%s/core", dir);
}

const char *core_from_gcore(const char *program, const char *source, const char *marker)
{
    const char *stop =
        source ? FORMAT("-ex 'break %s:%d'", source, marker_line(source, marker)) : "";
    return gcore_after(FORMAT("'%s' %s -ex run", program_path(program), stop));
}

const char *core_of_process(pid_t pid)
{
    return gcore_after(FORMAT("-p %d", pid));
}

const char *copy_of_crash(void)
{
    const char *dir = temp_dir();
    shell(dir, "cp \"$PROGRAMS/crash\" \"$PROGRAMS/libcrash.so\" .");
    return dir;
}

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int loopback_bind(int *port)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, size) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0)
        test_fail("cannot bind a socket: %s", strerror(errno));
    *port = ntohs(address.sin_port);
    return fd;
}

int loopback_connect(int port)
{
    struct sockaddr_in address = loopback(port);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        test_fail("cannot connect to port %d: %s", port, strerror(errno));
    return fd;
}
