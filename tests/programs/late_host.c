// Loads the library that its argument names, and calls into it.
#include <dlfcn.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    int (*entry)(int) = (int (*)(int))dlsym(library, "late_entry");
    return entry(21) != 42;
}
