// The lines of `irlens doctor`, and the tools that it asks.
#include "doctor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { TIMEOUT_MS = 10000, OUTPUT_LIMIT = 1 << 16 };

void irl_report(const char *verdict, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *text = irl_vformat(format, args);
    va_end(args);
    irl_terminal_printf(stdout, "%-8s %s\n", verdict, text);
}

char *irl_output_of(struct irl_arena *arena, const char *path, const char *argument)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    const char *words[] = {path, argument};
    struct irl_keeper *keeper = NULL;
    struct irl_keeper_spec spec = {
        .path = path, .argv = {words, IRL_COUNT(words)}, .stdio = {0, ends[1], ends[1]}};
    irl_error_destroy(irl_keeper_start(&spec, NULL, NULL, &keeper));
    close(ends[1]);
    int status = -1;
    char *text = irl_arena_alloc(arena, OUTPUT_LIMIT + 1);
    if (keeper && irl_keeper_status(keeper, TIMEOUT_MS, &status) &&
        poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 0) > 0)
        status |= read(ends[0], text, OUTPUT_LIMIT) < 0;
    irl_keeper_destroy(keeper);
    close(ends[0]);
    return status ? NULL : text;
}
