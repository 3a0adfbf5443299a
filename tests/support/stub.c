// gdbserver listens on every interface, whatever host it is given. So stubs talk on their standard
// input and output here, and a relay gives them a port on loopback.
#include "outside.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

static const char *lldb_server_path(void)
{
    const char *adapter = engine_path("lldb");
    return adapter ? replace_all(adapter, "lldb-dap([^/]*)$", "lldb-server\\1") : "lldb-server-19";
}

const char *gdbserver_path(void)
{
    return engine_path("gdb") ? FORMAT("%sserver", engine_path("gdb")) : "gdbserver";
}

static const char *stub_command(const char *engine, const char *program)
{
    if (irl_equal(engine, "gdb"))
        return FORMAT("'%s' - '%s'", gdbserver_path(), program_path(program));
    // Before version 20 it takes its first operand for an address even with --fd, and ignores it.
    bool wants_address = strstr(RUN(lldb_server_path(), "version").err, "version 1");
    return FORMAT("'%s' gdbserver --fd 0 %s-- '%s'", lldb_server_path(),
                  wants_address ? "127.0.0.1:0 " : "", program_path(program));
}

const char *stub_pipe(const char *engine, const char *program)
{
    return FORMAT("| %s", stub_command(engine, program));
}

const char *lldb_server_start(const char *program)
{
    // It writes its port to the pipe, and closes that; its own standard output must stay open.
    const char *script =
        "exec \"$0\" gdbserver --pipe 3 127.0.0.1:0 -- \"$1\" 3>&1 >/dev/null 2>&1";
    struct process server =
        process_start(ARGV("sh", "-c", script, lldb_server_path(), program_path(program)));
    return FORMAT("127.0.0.1:%ld", strtol(process_await(server, "\n"), NULL, 10));
}

// False once @p from has ended.
static bool pass_on(struct stub *stub, int from, int to)
{
    char chunk[65536];
    ssize_t size = read(from, chunk, sizeof chunk);
    if (size <= 0)
        return false;
    bool holding = stub->holding;
    for (ssize_t i = 0; to == stub->to_stub && i < size; i++)
        stub->packets += chunk[i] == '$'; // escaped everywhere but at the start of a packet
    return holding || send(to, chunk, size, MSG_NOSIGNAL) == size;
}

static void *relay(void *argument)
{
    struct stub *stub = argument;
    stub->to_debugger = accept4(stub->listener, NULL, NULL, SOCK_CLOEXEC);
    setsockopt(stub->to_debugger, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct pollfd ends[] = {{stub->to_debugger, POLLIN}, {stub->to_stub, POLLIN}};
    for (bool open = true; open && poll(ends, 2, -1) > 0;)
        for (int i = 0; open && i < 2; i++)
            open = !ends[i].revents || pass_on(stub, ends[i].fd, ends[1 - i].fd);
    stub_cut_connection(stub);
    close(stub->to_stub);
    return NULL;
}

static struct stub *start(const char *const *argv)
{
    struct stub *stub = IRL_NEW(&test_arena, struct stub);
    int port, pair[2];
    stub->listener = loopback_bind(&port);
    stub->address = FORMAT("127.0.0.1:%d", port);
    if (listen(stub->listener, 1) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        test_fail("cannot set up a relay: %s", strerror(errno));
    stub->pid = spawn_traceable(argv, pair[1], pair[1], -1);
    close(pair[1]);
    stub->to_stub = pair[0];
    pthread_t thread;
    if (pthread_create(&thread, NULL, relay, stub) != 0)
        test_fail("cannot start a relay");
    pthread_detach(thread);
    return stub;
}

struct stub *stub_run(const char *engine, const char *program)
{
    return start(ARGV("sh", "-c", FORMAT("exec %s", stub_command(engine, program))));
}

struct stub *stub_attach(const char *engine, pid_t pid)
{
    const char *number = FORMAT("%d", pid);
    return start(irl_equal(engine, "gdb")
                     ? ARGV(gdbserver_path(), "--attach", "-", number)
                     : ARGV(lldb_server_path(), "gdbserver", "--fd", "0", "--attach", number));
}

void stub_await_packet(struct stub *stub, int packets)
{
    for (uint64_t deadline = irl_now_ms() + HANG_MS; stub->packets <= packets; usleep(2000))
        if (irl_now_ms() > deadline)
            test_fail("the debugger sent no packet");
}

void stub_cut_connection(struct stub *stub)
{
    shutdown(stub->to_debugger, SHUT_RDWR);
}
