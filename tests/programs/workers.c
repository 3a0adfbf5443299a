// Three named threads, which are all alive when the last of them reaches the marked line.
#define _GNU_SOURCE 1
#include <pthread.h>
#include <stdio.h>

enum { WORKERS = 3 };
static pthread_barrier_t started, finished;

static void *work(void *arg)
{
    int id = *(int *)arg;
    char name[16];
    snprintf(name, sizeof name, "worker-%d", id);
    pthread_setname_np(pthread_self(), name);
    pthread_barrier_wait(&started);
    if (id == WORKERS) {
        name[0] = 'W'; // STOP last
        name[1] = 'O'; // STOP stepped
    }
    pthread_barrier_wait(&finished);
    return NULL;
}

int main(void)
{
    pthread_t threads[WORKERS];
    int ids[WORKERS] = {1, 2, 3};
    pthread_barrier_init(&started, NULL, WORKERS + 1);
    pthread_barrier_init(&finished, NULL, WORKERS);
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&threads[i], NULL, work, &ids[i]);
    pthread_barrier_wait(&started);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    return 0; // STOP joined
}
