// The `main` of programs whose code is linked in either directly or as a shared library.
void run(void);

int main(void)
{
    run();
    return 0;
}
