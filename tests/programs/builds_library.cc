// The half of builds.cc that is loaded with dlopen, except in a static build.
#include "builds.h"

#include <unistd.h>

extern "C" __attribute__((noinline)) long innermost(long seed, double scale, Pair pair)
{
    static thread_local long in_library = 1;
    in_library += seed;
    Box<short> box = {opaque<short>(-12), Colour::green};
    long written = write(STDOUT_FILENO, "ready\n", 6);
    double in_vector = opaque(scale) * 3;
    float narrow = opaque(0.1F);
    long in_scratch = opaque(seed) * 5;
    asm volatile("" : "+x"(in_vector), "+x"(narrow), "+d"(in_scratch));
    park();
    asm volatile("" : "+x"(in_vector), "+x"(narrow), "+d"(in_scratch));
    return in_scratch + pair.first + pair.second + box.item + written + in_library;
}
