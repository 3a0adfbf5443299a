// Functions to call while other threads have work to do. With an argument it ticks for ever,
// and with two, another thread takes turns all the while.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 3, TURNS = 3 };

int turns_taken, signals_caught, ticks;
pthread_mutex_t taken = PTHREAD_MUTEX_INITIALIZER;
pthread_barrier_t start;

// Gives the number of turns that other threads take meanwhile.
int nap(int milliseconds)
{
    int before = turns_taken;
    usleep(milliseconds * 1000);
    return turns_taken - before;
}

struct Napper {
    int operator[](int milliseconds) const
    {
        return nap(milliseconds);
    }
} napper;

int wait_for_lock()
{
    return pthread_mutex_lock(&taken);
}

int crash()
{
    return *(volatile int *)8;
}

int raise_error()
{
    throw 1;
}

int end_thread()
{
    syscall(SYS_exit, 0);
    return 0;
}

int end_program()
{
    exit(4);
}

static void take_turn()
{
    __sync_fetch_and_add(&turns_taken, 1); // STOP turn
}

int run_shell()
{
    return WEXITSTATUS(system("exit 3"));
}

// Gives the child's wait status.
int take_turn_in_child()
{
    int status = -1;
    if (fork() == 0) {
        take_turn();
        _exit(0);
    }
    wait(&status);
    return status;
}

static void *work(void *)
{
    pthread_barrier_wait(&start);
    for (int i = 0; i < TURNS; i++)
        take_turn();
    return nullptr;
}

static void tick()
{
    ticks += write(STDOUT_FILENO, ".", 1); // STOP tick
    usleep(5000);
}

static void now_and_then()
{
    ticks++; // STOP seldom
}

static void *spin(void *)
{
    for (;;)
        take_turn();
    return nullptr;
}

static void count_signal(int)
{
    signals_caught++;
}

int main(int argc, char **)
{
    sigset_t interrupt; // as a server does, and GDB can then not interrupt it
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, nullptr);
    signal(SIGUSR1, count_signal);
    pthread_mutex_lock(&taken);
    pthread_t spinner;
    if (argc > 2)
        pthread_create(&spinner, nullptr, spin, nullptr);
    while (argc > 1) {
        tick();
        if (signals_caught)
            now_and_then();
    }

    pthread_t workers[WORKERS];
    pthread_barrier_init(&start, nullptr, WORKERS + 1);
    for (pthread_t &worker : workers)
        pthread_create(&worker, nullptr, work, nullptr);
    pthread_barrier_wait(&start); // STOP ready
    for (pthread_t worker : workers)
        pthread_join(worker, nullptr);
    sigpending(&interrupt);
    printf("%d turns, %d signals\n", turns_taken + napper[0],
           signals_caught + sigismember(&interrupt, SIGINT));
}
