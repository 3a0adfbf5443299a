// A program that irlens launches: its process and its output.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

// Standard output is a terminal, so that the program flushes it at each line.
static bool open_terminal(int ends[2])
{
    char name[64];
    struct termios modes;
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0)
        return false;
    ends[1] = unlockpt(ends[0]) == 0 && ptsname_r(ends[0], name, sizeof name) == 0
                  ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)
                  : -1;
    if (ends[1] < 0) {
        close(ends[0]);
        return false;
    }
    tcgetattr(ends[1], &modes);
    cfmakeraw(&modes);
    tcsetattr(ends[1], TCSANOW, &modes);
    return true;
}

// Symbolic links stay: a virtual environment's interpreter is known by its own path.
static const char *absolute_path(struct irl_arena *arena, const char *path)
{
    IRL_AUTO_FREE char *cwd = realpath(".", NULL);
    return path[0] == '/' || !cwd ? irl_arena_strdup(arena, path) : IRL_JOIN(arena, cwd, "/", path);
}

struct irl_error *irl_program_launch(struct irl_session *session)
{
    struct irl_launch *launch = &session->launch;
    struct irl_keeper_spec spec = {
        .env = launch->env, .cwd = launch->cwd, .input = launch->input, .hold = true};
    spec.path = absolute_path(&session->arena, launch->engine.program);
    IRL_PUSH(&session->arena, &spec.argv, spec.path);
    IRL_EACH(argument, &launch->args)
        IRL_PUSH(&session->arena, &spec.argv, *argument);
    irl_terminal_fn *terminal = launch->in_terminal ? session->listener.terminal : NULL;
    struct irl_error *error = NULL;
    for (size_t i = 0; i < IRL_COUNT(session->streams) && !terminal && !error; i++) {
        int ends[2];
        bool wants_terminal = i == 0 && !launch->no_terminal;
        if (!(wants_terminal && open_terminal(ends)) && pipe2(ends, O_CLOEXEC) != 0) {
            error = irl_fail("cannot make a pipe: %s", strerror(errno));
            break;
        }
        session->streams[i].channel =
            irl_channel_create(session->loop, spec.held[i] = ends[0], NULL, NULL);
        spec.stdio[1 + i] = ends[1];
    }
    if (!error)
        error = irl_keeper_start(&spec, terminal, session->listener.arg, &session->program);
    for (size_t i = 1; i < IRL_COUNT(spec.stdio); i++)
        if (spec.stdio[i])
            close(spec.stdio[i]);
    if (error)
        return error;
    launch->engine.program = spec.path;
    launch->engine.pid = irl_keeper_child(session->program);
    launch->engine.launched = true;
    return NULL;
}

static void pass_on(const struct irl_listener *listener, const char *category, const char *bytes,
                    size_t length)
{
    if (listener->raw_output)
        return listener->raw_output(listener->arg, bytes, length);
    IRL_AUTO_BUF text = {0};
    irl_buf_add_valid(&text, bytes, length);
    listener->output(listener->arg, category, text.data);
}

bool irl_program_pump(struct irl_session *session, bool last)
{
    bool busy = false;
    for (size_t i = 0; i < IRL_COUNT(session->streams); i++) {
        struct irl_stream *stream = &session->streams[i];
        if (!stream->channel)
            continue;
        if (last)
            irl_channel_flush(stream->channel);
        bool open = irl_channel_take(stream->channel, &stream->pending);
        size_t length = stream->pending.length;
        if (open && !session->listener.raw_output)
            length = irl_utf8_whole(stream->pending.data, length);
        if (!length)
            continue;
        pass_on(&session->listener, i ? "stderr" : "stdout", stream->pending.data, length);
        irl_buf_drop_front(&stream->pending, length);
        busy = true;
    }
    return busy;
}

void irl_program_close(struct irl_session *session)
{
    irl_keeper_destroy(session->program);
    for (size_t i = 0; i < IRL_COUNT(session->streams); i++) {
        irl_channel_destroy(session->streams[i].channel);
        irl_buf_deinit(&session->streams[i].pending);
    }
}
