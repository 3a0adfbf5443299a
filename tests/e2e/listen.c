// `irlens --listen`: whoever can talk to it can run programs.
#include "e2e.h"
#include "outside.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { NOBODY = 65534 };

#define INITIALIZE                                                                                 \
    "Content-Length: 79\r\n\r\n"                                                                   \
    "{\"seq\":1,\"type\":\"request\",\"command\":\"initialize\",\"arguments\":{\"adapterID\":"     \
    "\"x\"}}"

static int start_listening(void)
{
    struct process server = process_start(ARGV(irlens_path(), "--listen", "0"));
    const char *line = process_await(server, "\n");
    cr_assert(irl_matches("*127.0.0.1:*", line), "it printed %s", line);
    return (int)strtol(strrchr(line, ':') + 1, NULL, 10);
}

static void expect_served(int port)
{
    AUTO_DAP *dap = dap_connect(loopback_connect(port));
    dap_initialize(dap, "{}");
    dap_launch_to(dap, "gdb", "everyday", "everyday.cc", "edit");
    expect_text("number", dap_row(dap, "number").value, "1");
}

// All that the server says to @p text. It must then close the connection.
static const char *answer_to(int fd, const char *text)
{
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = HANG_MS / 1000},
               sizeof(struct timeval));
    send(fd, text, strlen(text), MSG_NOSIGNAL);
    const char *answer = "";
    char chunk[1024];
    ssize_t size;
    while ((size = read(fd, chunk, sizeof chunk)) > 0)
        answer = FORMAT("%s%.*s", answer, (int)size, chunk);
    cr_expect(size == 0 || errno == ECONNRESET, "the connection stays open, after: %s", answer);
    close(fd);
    return answer;
}

Test(listen, binds_loopback_only)
{
    int port = start_listening();
    cr_expect(strstr(read_file("/proc/net/tcp"), FORMAT(" 0100007F:%04X 00000000:0000 0A ", port)),
              "nothing listens on exactly 127.0.0.1:%d", port);
}

Test(listen, serves_one_session_after_another)
{
    int port = start_listening();
    expect_served(port);
    close(loopback_connect(port));
    expect_served(port);
}

Test(listen, refuses_http)
{
    static const char *const requests[] = {
        "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
        "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\n" INITIALIZE,
    };
    int port = start_listening();
    for (size_t i = 0; i < IRL_COUNT(requests); i++) {
        const char *answer = answer_to(loopback_connect(port), requests[i]);
        expect_match(requests[i], answer, "HTTP/1.* 403*");
        cr_expect(!strstr(answer, "request_seq"), "the body was obeyed: %s", answer);
    }
    expect_served(port);
}

// Only root can play a second user.
Test(listen, serves_only_its_own_user)
{
    int port = start_listening();
    if (geteuid() == 0) {
        cr_assert(seteuid(NOBODY) == 0);
        int fd = loopback_connect(port);
        cr_assert(seteuid(0) == 0);
        const char *answer = answer_to(fd, INITIALIZE);
        cr_expect(!strstr(answer, "request_seq"), "another user was answered: %s", answer);
    }
    expect_served(port);
}

Test(listen, a_bad_or_taken_port_is_refused)
{
    int taken;
    cr_assert(listen(loopback_bind(&taken), 1) == 0);
    const char *ports[] = {FORMAT("%d", taken), "70000", "eighty"};
    for (size_t i = 0; i < IRL_COUNT(ports); i++) {
        struct outcome outcome = RUN(irlens_path(), "--listen", ports[i]);
        cr_expect(outcome.status != 0, "port %s was accepted", ports[i]);
        expect_match("message", outcome.err, i ? "*port*" : FORMAT("*%d*in use*", taken));
    }
}
