#include "linespecs.h"

#define KEPT __attribute__((noinline))

KEPT static int twin(int n)
{
    return n * sink;
}

extern "C" {
static int chosen_body(int n)
{
    return n + sink;
}

void *choose()
{
    return (void *)chosen_body;
}

int chosen(int n) __attribute__((ifunc("choose")));
}

int other(int n)
{
    Size size = n;
    return twin(n) + shared(n) + each_has_one(&size) + Box<int>{n}.get() + chosen(n);
}
