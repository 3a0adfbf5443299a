// A loop whose turns run on every core.
#include "irlens/base.h"

#include <pthread.h>
#include <uv.h>

struct loop {
    void (*work)(void *arg, size_t item, size_t worker);
    void *arg;
    size_t count;
    atomic_size_t next_item, next_worker;
};

static void *take_items(void *arg)
{
    struct loop *loop = arg;
    size_t worker = loop->next_worker++;
    for (size_t item; (item = loop->next_item++) < loop->count;)
        loop->work(loop->arg, item, worker);
    return NULL;
}

size_t irl_worker_count(void)
{
    size_t cores = uv_available_parallelism();
    return IRL_MIN(cores, IRL_WORKER_LIMIT);
}

void irl_parallel_for(size_t count, void (*work)(void *arg, size_t item, size_t worker), void *arg)
{
    struct loop loop = {work, arg, count};
    pthread_t helpers[IRL_WORKER_LIMIT];
    size_t started = 0, wanted = irl_worker_count();
    while (started + 1 < IRL_MIN(wanted, count) &&
           pthread_create(&helpers[started], NULL, take_items, &loop) == 0)
        started++;
    take_items(&loop);
    while (started)
        pthread_join(helpers[--started], NULL);
}
