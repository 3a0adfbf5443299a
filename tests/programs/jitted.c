// Compiled to LLVM IR, and run by lli. It crashes two calls deep.
__attribute__((noinline)) int store(int *where, int n)
{
    volatile int scratch[40];
    scratch[n] = n;
    *where = scratch[1]; // STOP store
    return n;
}

__attribute__((noinline)) int middle(int n)
{
    return store((int *)0x1234, n) + 1;
}

int main(int count, char **words)
{
    return middle(count) * 2;
}
