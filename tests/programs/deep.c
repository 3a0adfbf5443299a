// deep N: aborts N calls deep. With N = 0 it spoils its own stack first.
#include <stdlib.h>
#include <sys/resource.h>

static int down(long depth)
{
    if (depth == 1)
        abort();
    return down(depth - 1) + 1;
}

static void spoil(void)
{
    *(void *volatile *)__builtin_frame_address(0) = (void *)16; // its caller's frame pointer
    abort();
}

static void victim(void)
{
    spoil();
}

int main(int argc, char **argv)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_STACK, &limit);
    long depth = atol(argv[argc - 1]);
    if (!depth)
        victim();
    return down(depth);
}
