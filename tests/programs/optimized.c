// For -O2: tail calls, and inlined calls whose code is mixed with their callers'.

#define APART __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

volatile int out;

APART int last(int n)
{
    out = n; // STOP last
    return n + out;
}

APART int middle(int n)
{
    out = n;
    return last(n + 1);
}

APART int front(int n)
{
    out = n; // STOP front
    return middle(n * 3);
}

APART int by_pointer(int (*function)(int), int n)
{
    out = n; // STOP by_pointer
    return function(n);
}

INLINED int scale(int n)
{
    int scaled = n * 5;
    out = scaled;
    return out + n;
}

INLINED int mix(int a, int b)
{
    int first = scale(a);
    int second = scale(b + first);
    return first ^ second;
}

APART int blend(int n)
{
    out = n;            // STOP blend
    int one = scale(n); // STOP call
    out = one;          // STOP after_call
    int two = mix(one, n);
    for (int i = 0; i < n; i++)
        two += scale(i);
    out = two;
    return two + one;
}

int (*volatile chosen)(int) = last;

int main(int argc, char **argv)
{
    out = front(argc);
    out = by_pointer(chosen, argc);
    out = blend(argc + 1);
    return !argv;
}
