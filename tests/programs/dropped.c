// For --gc-sections. The linker leaves the lines of never_called() at address 0, from where they
// reach over all the code that it keeps.
volatile long total;

#define FOUR(code) code code code code
#define MANY(code) FOUR(FOUR(FOUR(FOUR(code))))

static inline __attribute__((always_inline)) void tally(void)
{
    total++;
}

void never_called(void)
{
    MANY(tally(); total = 1;)
    MANY(tally(); total = 2;)
}

int kept(int n)
{
    total = n;  // STOP first
    total += n; // STOP second
    return 0;   // STOP third
}

int main(void)
{
    total = kept(1); // STOP call
    return 0;
}
