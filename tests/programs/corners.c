// The less usual things that a program does to an engine. Its argument picks one.
#include "corners.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define ASK_AND_SPIN() for (asked = 1; !answered;)

static _Atomic int asked, answered;

struct outer {
    struct {
        int number;
    } inner;
};

struct outer next_one(void)
{
    return (struct outer){{++counter}};
}

static void starts_inlined(void)
{ // STOP brace
    count();
}

static void *answer(void *then_wait)
{
    while (!asked)
        usleep(1000);
    answered = 1;
    while (then_wait)
        pause();
    return NULL;
}

static void clean_up(int signal)
{
    _exit((int)write(STDOUT_FILENO, "cleaned up\n", strlen("cleaned up\n")) + signal);
}

static void converse(char *then_wait, int turns)
{
    pthread_t thread;
    signal(SIGTERM, clean_up);
    pthread_create(&thread, NULL, answer, then_wait); // STOP alone
    ASK_AND_SPIN() turns++;                           // STOP spin
    pthread_join(thread, NULL);                       // STOP answered
    starts_inlined();                                 // STOP joined
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "trap") == 0)
        __builtin_verbose_trap("check", "a step too far");
    raise(SIGWINCH);
    raise(SIGURG);
    converse(argv[1], 0);
    return 0;
}
