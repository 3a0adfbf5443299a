// Calls the library LIBRARY... in turn, and closes each.
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    int total = 0;
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        int (*run)(void) = (int (*)(void))dlsym(library, "run_plugin");
        total += run();
        dlclose(library);
        total++; // STOP closed
    }
    return total == 0;
}
