// Loops, calls, recursion and inlining, to break in and step through. With an argument it spins.
#include <stdio.h>
#include <unistd.h>

int calls;
volatile int spinning = 1;

int square(int n)
{
    calls++; // STOP square
    return n * n;
}

static int descend(int depth)
{
    if (depth == 0)                 // STOP descend
        return 0;                   // STOP bottom
    int below = descend(depth - 1); // STOP recurse
    return below + 1;               // STOP unwound
}

static int leaf(int value)
{
    return value + 1; // STOP leaf
}

static inline __attribute__((always_inline)) int inner(int b)
{
    int doubled = b * 2;
    return leaf(doubled) + 1; // STOP inner
}

static inline __attribute__((always_inline)) int outer(int a)
{
    return inner(a + 1) + 1; // STOP outer
}

int spin(void)
{
    puts("spinning");
    fflush(stdout);
    while (spinning)
        usleep(1000); // STOP sleep
    return 0;
}

int main(int argc, char **argv)
{
    int total = 0; // STOP start
    for (int i = 1; i <= 6; i++)
        total += square(i); // STOP loop
    // STOP comment
    int once = square(10); // STOP call
    total += once;         // STOP after_call
    total += descend(50);
    total += outer(3); // STOP inlined
    if (argc > 1)
        spin(); // STOP spin
    return 0;   // STOP end
}
