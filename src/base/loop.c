// The libuv loop, which reads every pipe, and the inspector thread that it feeds.
#include "irlens/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <uv.h>

// A channel stops reading at this many untaken bytes, so that a flood slows its writer down.
enum { BACKLOG = 1 << 20, INSPECTOR_STACK = 64 << 20 };
enum { LINGER_NS = 200000 };

struct irl_channel {
    struct irl_loop *loop;
    struct irl_channel *next;
    int fd;
    irl_data_fn *on_data;
    void *arg;
    union {
        uv_handle_t any;
        uv_poll_t poll;
        uv_idle_t idle; // for files, which cannot be polled
    } handle;
    struct irl_buf received;
    bool registered, reading, ended, unwanted;
};

struct irl_loop {
    uv_loop_t uv;
    uv_async_t changed;
    int arrived, child_changed; // an eventfd and a signalfd, on which the inspector waits
    uv_mutex_t lock;            // guards what follows, and every channel
    _Atomic uint64_t arrivals;  // may be read without the lock
    struct irl_channel *channels;
    bool finished;
    int (*work)(struct irl_loop *, void *);
    void *arg;
    int result;
};

static void update(struct irl_channel *channel);

static bool read_once(struct irl_channel *channel)
{
    if (channel->ended || channel->unwanted)
        return false;
    char chunk[65536];
    ssize_t got = read(channel->fd, chunk, sizeof chunk);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    channel->ended = got <= 0;
    if (channel->on_data)
        channel->on_data(channel->arg, chunk, channel->ended ? 0 : got);
    else if (got > 0)
        irl_buf_add(&channel->received, chunk, got);
    channel->loop->arrivals++;
    return got > 0;
}

static void on_ready(struct irl_channel *channel)
{
    struct irl_loop *loop = channel->loop;
    uv_mutex_lock(&loop->lock);
    read_once(channel);
    update(channel);
    uv_mutex_unlock(&loop->lock);
    eventfd_write(loop->arrived, 1);
}

static void on_poll(uv_poll_t *handle, int status, int events)
{
    (void)events;
    struct irl_channel *channel = handle->data;
    if (status < 0) // libuv has stopped the handle; what is left to read shows the error
        channel->reading = false;
    on_ready(channel);
}

static void on_idle(uv_idle_t *handle)
{
    on_ready(handle->data);
}

static void update(struct irl_channel *channel)
{
    if (!channel->registered) {
        if (uv_poll_init(&channel->loop->uv, &channel->handle.poll, channel->fd) != 0)
            uv_idle_init(&channel->loop->uv, &channel->handle.idle);
        channel->handle.any.data = channel;
        channel->registered = true;
    }
    bool wanted = !channel->ended && !channel->unwanted && channel->received.length < BACKLOG;
    if (wanted == channel->reading)
        return;
    channel->reading = wanted;
    if (channel->handle.any.type == UV_POLL)
        uv_poll_start(&channel->handle.poll, wanted ? UV_READABLE : 0, on_poll);
    else if (wanted)
        uv_idle_start(&channel->handle.idle, on_idle);
    else
        uv_idle_stop(&channel->handle.idle);
}

static void on_closed(uv_handle_t *handle)
{
    struct irl_channel *channel = handle->data;
    close(channel->fd);
    irl_buf_deinit(&channel->received);
    free(channel);
}

static void on_changed(uv_async_t *handle)
{
    struct irl_loop *loop = handle->data;
    uv_mutex_lock(&loop->lock);
    for (struct irl_channel **link = &loop->channels, *channel; (channel = *link);) {
        update(channel);
        if (channel->unwanted || loop->finished) {
            *link = channel->next;
            uv_close(&channel->handle.any, on_closed);
        } else {
            link = &channel->next;
        }
    }
    if (loop->finished)
        uv_close((uv_handle_t *)handle, NULL);
    uv_mutex_unlock(&loop->lock);
}

static void inspector(void *arg)
{
    struct irl_loop *loop = arg;
    loop->result = loop->work(loop, loop->arg);
    uv_mutex_lock(&loop->lock);
    loop->finished = true;
    uv_async_send(&loop->changed);
    uv_mutex_unlock(&loop->lock);
}

// No thread may take SIGCHLD, so this comes before any is started.
static bool open_wakers(struct irl_loop *loop)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); // none is sent while it is ignored
    sigprocmask(SIG_BLOCK, &child, NULL);
    loop->child_changed = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
    loop->arrived = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return loop->child_changed >= 0 && loop->arrived >= 0;
}

int irl_loop_run(int (*work)(struct irl_loop *, void *), void *arg)
{
    struct irl_loop loop = {.work = work, .arg = arg, .changed.data = &loop};
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, INSPECTOR_STACK};
    uv_thread_t thread;
    if (!open_wakers(&loop) || uv_loop_init(&loop.uv) || uv_mutex_init(&loop.lock) ||
        uv_async_init(&loop.uv, &loop.changed, on_changed) ||
        uv_thread_create_ex(&thread, &options, inspector, &loop)) {
        irl_complain("cannot start the event loop");
        return 1;
    }
    uv_run(&loop.uv, UV_RUN_DEFAULT);
    uv_thread_join(&thread);
    uv_loop_close(&loop.uv);
    close(loop.arrived);
    close(loop.child_changed);
    uv_mutex_destroy(&loop.lock);
    return loop.result;
}

uint64_t irl_loop_ticket(struct irl_loop *loop)
{
    return loop->arrivals;
}

void irl_loop_wait(struct irl_loop *loop, uint64_t ticket, unsigned timeout_ms)
{
    struct pollfd wakers[] = {{loop->arrived, POLLIN, 0}, {loop->child_changed, POLLIN, 0}};
    if (loop->arrivals != ticket || poll(wakers, IRL_COUNT(wakers), (int)timeout_ms) <= 0)
        return;
    struct signalfd_siginfo discarded;
    for (size_t i = 0; i < IRL_COUNT(wakers); i++)
        if (wakers[i].revents && read(wakers[i].fd, &discarded, sizeof discarded) > 0)
            loop->arrivals++; // for a wait that is around this one
}

void irl_loop_skip_wait(struct irl_loop *loop)
{
    loop->arrivals++;
}

void irl_loop_linger(struct irl_loop *loop, uint64_t ticket)
{
    for (uint64_t end = uv_hrtime() + LINGER_NS; loop->arrivals == ticket && uv_hrtime() < end;)
        sched_yield();
}

struct irl_channel *irl_channel_create(struct irl_loop *loop, int fd, irl_data_fn *on_data,
                                       void *arg)
{
    struct irl_channel *channel = irl_alloc(sizeof *channel);
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    uv_mutex_lock(&loop->lock);
    *channel = (struct irl_channel){
        .loop = loop, .next = loop->channels, .fd = fd, .on_data = on_data, .arg = arg};
    loop->channels = channel;
    uv_mutex_unlock(&loop->lock);
    uv_async_send(&loop->changed);
    return channel;
}

bool irl_channel_take(struct irl_channel *channel, struct irl_buf *into)
{
    uv_mutex_lock(&channel->loop->lock);
    size_t length = channel->received.length;
    bool open = length || !channel->ended;
    irl_buf_add(into, channel->received.data, length);
    irl_buf_truncate(&channel->received, 0);
    uv_mutex_unlock(&channel->loop->lock);
    if (length >= BACKLOG)
        uv_async_send(&channel->loop->changed);
    return open;
}

void irl_channel_flush(struct irl_channel *channel)
{
    uv_mutex_lock(&channel->loop->lock);
    while (channel->received.length < 2 * (size_t)BACKLOG && read_once(channel))
        ;
    uv_mutex_unlock(&channel->loop->lock);
}

void irl_channel_destroy(struct irl_channel *channel)
{
    if (!channel)
        return;
    struct irl_loop *loop = channel->loop;
    uv_mutex_lock(&loop->lock);
    channel->unwanted = true;
    uv_mutex_unlock(&loop->lock);
    uv_async_send(&loop->changed);
}
