// As much of a debuginfod as its client needs. The real one cannot be confined to loopback.
#include "outside.h"

#include <errno.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FILE_LIMIT = 1 << 26 };

struct server {
    int listener;
    const char *debug_dir;
};

static void answer(int client, const char *debug_dir)
{
    char request[4096] = "", first[3] = "", rest[64] = "", kind[16] = "";
    for (size_t size = 0; size + 1 < sizeof request && !strstr(request, "\r\n\r\n"); size++)
        if (read(client, request + size, 1) != 1)
            return;
    int fields = sscanf(request, "GET /buildid/%2[0-9a-f]%63[0-9a-f]/%15s", first, rest, kind);
    IRL_AUTO_FREE char *path = irl_format("%s/.build-id/%s/%s.debug", debug_dir, first, rest);
    IRL_AUTO_BUF body = {0};
    bool found = fields == 3 && irl_equal(kind, "debuginfo") &&
                 irl_succeeded(irl_read_file(path, FILE_LIMIT, &body));
    dprintf(client, "HTTP/1.1 %s\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n",
            found ? "200 OK" : "404 Not Found", body.length);
    irl_write_all(client, irl_buf_text(&body), body.length);
}

static void *serve(void *argument)
{
    const struct server *server = argument;
    for (int client; (client = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        answer(client, server->debug_dir);
        close(client);
    }
    return NULL;
}

const char *debuginfod_start(const char *debug_dir)
{
    int port;
    struct server *server = IRL_NEW(&test_arena, struct server);
    *server = (struct server){loopback_bind(&port), debug_dir};
    pthread_t thread;
    if (listen(server->listener, 8) != 0 || pthread_create(&thread, NULL, serve, server) != 0)
        test_fail("cannot start a debuginfod: %s", strerror(errno));
    pthread_detach(thread);
    return FORMAT("http://127.0.0.1:%d", port);
}
