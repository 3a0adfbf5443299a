// A function with no code has unwinding rules all the same. It starts where the next function does,
// and lld's index of the rules lists only the first at each address.
#include <stdlib.h>

void never(void)
{
    __builtin_unreachable();
}

__attribute__((noinline)) int hidden(int count)
{
    if (count > 0)
        abort();
    return count;
}

int main(int argc, char **argv)
{
    return hidden(argc) + !argv;
}
