// The threads and signals of lockstep.cc.
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORKERS = 3 };

extern volatile int sent, raised;
extern volatile int running; // the kernel's id of the thread whose turn it is
static sem_t turns[WORKERS];
static void (*work)(int), (*handle)(int), (*tick)(int);

static void await_turn(int id)
{
    while (sem_wait(&turns[id]) != 0)
        ;
    running = gettid();
}

static void set_mask(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigaddset(&signals, SIGALRM);
    pthread_sigmask(how, &signals, NULL);
}

// Those that the test sends arrive here, and so at the same point in any run.
void accept_signals(void)
{
    set_mask(SIG_UNBLOCK);
    set_mask(SIG_BLOCK);
}

void pass_turn(int id)
{
    accept_signals();
    sem_post(&turns[(id + 1) % WORKERS]);
    await_turn(id);
}

void signal_self(void)
{
    raise(SIGUSR2);
}

_Noreturn void finish(unsigned total)
{
    accept_signals();
    printf("total %u, raised %d\nsent %d\n", total, raised, sent);
    fflush(stdout);
    _exit(total % 100);
}

static void on_signal(int number)
{
    if (number != SIGWINCH)
        handle(number != SIGUSR2);
}

static void *run_worker(void *id)
{
    await_turn((int)(long)id);
    work((int)(long)id);
    return NULL;
}

static void *run_briefly(void *round)
{
    tick((int)(long)round);
    return NULL;
}

// Threads keep coming and going beside the workers.
static void *run_background(void *unused)
{
    for (long round = 0;; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, run_briefly, (void *)round);
        pthread_join(thread, NULL);
        usleep(3000);
    }
    return unused;
}

void take_turns(void (*worker)(int), void (*handler)(int), void (*background)(int))
{
    work = worker;
    handle = handler;
    tick = background;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    sigaction(SIGWINCH, &action, NULL);
    set_mask(SIG_BLOCK);
    for (int id = 0; id < WORKERS; id++)
        sem_init(&turns[id], 0, id == 0);
    pthread_t thread;
    if (getenv("BACKGROUND"))
        pthread_create(&thread, NULL, run_background, NULL);
    for (long id = 1; id < WORKERS; id++)
        pthread_create(&thread, NULL, run_worker, (void *)id);
    run_worker(0);
}
