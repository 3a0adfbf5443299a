// Writes a dot every few milliseconds, for ever. With an argument, it refuses to be traced.
#include <sys/prctl.h>
#include <unistd.h>

static void tick(long turn)
{
    int answer = 42;
    if (write(STDOUT_FILENO, ".", 1) != 1) // STOP tick
        _exit((int)turn + answer);
    usleep(5000);
}

int main(int argc, char **argv)
{
    if (argc > 1 && argv[1][0])
        prctl(PR_SET_DUMPABLE, 0);
    int in_main = 7;
    for (long turn = 0;; turn++)
        tick(turn + in_main);
}
