// DAP over TCP. Whoever connects can run programs, so only this user may, and only from this
// machine.
#include "irlens/base.h"
#include "irlens/server.h"
#include "irlens/terminal.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <strings.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BACKLOG = 8, UID_FIELD = 7, INODE_FIELD = 9 };

// TCP carries no credentials, but on loopback the kernel's table has the other end, with its owner.
// An IPv6 socket is in a table of its own, with addresses that end in the same digits.
static bool is_own_socket(const char *table, const char *peer, const char *own)
{
    FILE *file = fopen(table, "re");
    IRL_AUTO_FREE char *line = NULL;
    bool found = false;
    for (size_t size = 0; file && !found && getline(&line, &size, file) > 0;) {
        char *fields[INODE_FIELD + 1] = {0}, *rest = NULL;
        for (size_t i = 0; i < IRL_COUNT(fields); i++)
            fields[i] = strtok_r(i ? NULL : line, " ", &rest);
        // A socket that its owner has closed is listed as root's, with no inode.
        found = fields[INODE_FIELD] && irl_ends_with(fields[1], peer) &&
                irl_ends_with(fields[2], own) && !irl_equal(fields[INODE_FIELD], "0") &&
                strtoul(fields[UID_FIELD], NULL, 10) == geteuid();
    }
    if (file)
        fclose(file);
    return found;
}

static bool is_from_this_user(int connection)
{
    struct sockaddr_in ends[2] = {0};
    char names[2][16];
    if (getpeername(connection, (struct sockaddr *)&ends[0], &(socklen_t){sizeof *ends}) != 0 ||
        getsockname(connection, (struct sockaddr *)&ends[1], &(socklen_t){sizeof *ends}) != 0)
        return false;
    for (size_t i = 0; i < IRL_COUNT(ends); i++)
        snprintf(names[i], sizeof names[i], "%08X:%04X", ends[i].sin_addr.s_addr,
                 ntohs(ends[i].sin_port));
    return is_own_socket("/proc/net/tcp", names[0], names[1]) ||
           is_own_socket("/proc/net/tcp6", names[0], names[1]);
}

// A web page can make this user's browser post any body to a local port, but only after a request
// line.
static bool starts_as_dap(int connection)
{
    static const char start[] = "Content-";
    char first[sizeof start - 1];
    return recv(connection, first, sizeof first, MSG_PEEK | MSG_WAITALL) == sizeof first &&
           strncasecmp(first, start, sizeof first) == 0;
}

static int serve_connection(int connection)
{
    static const char refusal[] = "HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Type: "
                                  "text/plain\r\n\r\nirlens speaks DAP, not HTTP.\n";
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, SIG_DFL);
    if (!is_from_this_user(connection)) {
        irl_complain("refused a connection from another user");
        return 1;
    }
    if (!starts_as_dap(connection)) {
        char unread[4096];
        irl_complain("refused a connection that does not start with a DAP header");
        irl_write_all(connection, refusal, sizeof refusal - 1);
        recv(connection, unread, sizeof unread,
             MSG_DONTWAIT); // or closing would reset the reply away
        return 1;
    }
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return irl_serve(connection, fcntl(connection, F_DUPFD_CLOEXEC, 0));
}

int irl_listen(int port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, BACKLOG) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0) {
        irl_complain("cannot listen on 127.0.0.1:%d: %s", port, strerror(errno));
        return 1;
    }
    irl_terminal_printf(stdout, "irlens is listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
    fflush(stdout);
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0 && errno != EINTR && errno != ECONNABORTED) {
            irl_complain("cannot accept a connection: %s", strerror(errno));
            return 1;
        }
        if (connection >= 0 && fork() == 0) {
            close(listener);
            return serve_connection(connection);
        }
        if (connection >= 0)
            close(connection);
    }
}
