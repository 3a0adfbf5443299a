// reopen LIBRARY [DIRECTORY [wait]]: opens a library three times over, and calls it each time. It
// is in DIRECTORY only while it opens the library. With `wait`, a debugger must clear `waiting`.
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

volatile int waiting;

int main(int argc, char **argv)
{
    char home[4096];
    waiting = argc > 3;
    for (int round = 0; round < 3; round++) {
        if (argc > 2 && (!getcwd(home, sizeof home) || chdir(argv[2]) != 0))
            return 1;
        void *library = dlopen(argv[1], RTLD_NOW);
        if (!library || (argc > 2 && chdir(home) != 0))
            return 2;
        puts("open");
        fflush(stdout);
        while (waiting)
            usleep(1000);
        int (*visit)(int) = (int (*)(int))dlsym(library, "visit");
        if (visit(round) != round + 1) // STOP call
            return 3;
        dlclose(library);
    }
    return 0;
}
