// Something for most of the passes of `-O2` to do.
#include <stdio.h>
#include <string.h>

struct point {
    double x, y;
};

static int square(int x)
{
    return x * x;
}

static int is_odd(unsigned n);

static int is_even(unsigned n)
{
    return n == 0 ? 1 : is_odd(n - 1);
}

static int is_odd(unsigned n)
{
    return n == 0 ? 0 : is_even(n - 1);
}

__attribute__((noinline)) static double across(const struct point *point, int unused)
{
    (void)unused;
    return point->x * 0.1;
}

int sum(const int *values, int count, const int *scale)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += square(values[i]) * *scale;
    return total;
}

void clear(char (*rows)[4], int count)
{
    for (int i = 0; i < count; i++)
        for (int j = 0; j < 4; j++)
            rows[i][j] = 0;
}

int main(int count, char **words)
{
    struct point point = {count, 2};
    switch (strlen(words[0])) {
    case 1:
        printf("one\n");
        break;
    case 2:
        return is_even(count);
    default:
        printf("%f\n", across(&point, count));
    }
    return 0;
}
