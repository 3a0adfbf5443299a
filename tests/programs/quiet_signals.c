// One thread calls a function again and again, while the other gets signals that stop no debugger.
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { TURNS = 40 };

static _Atomic int sent, received, is_done;

static void count_signal(int number)
{
    received += number == SIGCHLD;
}

static void *send_signals(void *unused)
{
    for (; !is_done; sent++)
        raise(SIGCHLD);
    return unused;
}

static int take_turn(int turn)
{
    return turn + 1; // STOP turn
}

int main(void)
{
    pthread_t sender;
    signal(SIGCHLD, count_signal);
    pthread_create(&sender, NULL, send_signals, NULL);
    while (!sent)
        usleep(1000);
    for (int turn = 0; turn < TURNS;)
        turn = take_turn(turn);
    is_done = 1;
    pthread_join(sender, NULL);
    return sent != received;
}
