// Dies in a library, on the last of its four threads: of SIGSEGV, or of SIGABRT with an argument.
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

void crash_in_library(int *nowhere, bool by_abort);

static pthread_barrier_t started;

static void *bystander(void *argument)
{
    int number = *(int *)argument;
    pthread_barrier_wait(&started);
    pause();
    return number ? argument : NULL;
}

static void *culprit(void *argument)
{
    const char *motive = "read-only text";
    pthread_barrier_wait(&started);
    crash_in_library(NULL, argument != NULL);
    return (void *)motive;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int numbers[2] = {1, 2};
    pthread_barrier_init(&started, NULL, 4);
    pthread_create(&thread, NULL, bystander, &numbers[0]);
    pthread_create(&thread, NULL, bystander, &numbers[1]);
    pthread_create(&thread, NULL, culprit, argc > 1 ? argv[1] : NULL);
    pthread_barrier_wait(&started);
    return pthread_join(thread, NULL);
}
