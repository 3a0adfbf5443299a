// A local of each kind of C type.
#include <complex.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct pair {
    int a, b;
};
typedef struct pair pair_t;
enum colour { RED, GREEN, BLUE = -5 };
enum access { READ = 1, WRITE = 2, RUN = 4 };
struct bits {
    unsigned low : 3;
    int negative : 5;
    bool flag : 1;
    uint64_t wide : 40;
    enum access access : 3;
};
union word {
    uint32_t whole;
    uint16_t halves[2];
};
struct tagged {
    int tag;
    union {
        int number;
        unsigned same;
    };
    struct {
        int x, y;
    };
};
struct link {
    int id;
    struct link *next;
};
struct opaque;

int global_count = 11;
static struct pair file_pair = {8, 9};

static int twice(int n)
{
    return 2 * n;
}

static void kinds(int length, const char *label)
{
    char letter = 'a', newline = '\n';
    bool yes = true;
    short small = -300;
    unsigned most = 4294967295U;
    int64_t least = INT64_MIN;
    uint64_t largest = UINT64_MAX;
    __int128 huge = (__int128)1 << 100;
    float single = 0.1F;
    double real = 1.5, whole = 2, infinite = __builtin_inf();
    long double extended = 0.25L;
    double complex wave = 1.5 + 2.5 * I;
    enum colour colour = GREEN, below = BLUE, unnamed = (enum colour)77;
    enum access flags = READ | RUN;
    const volatile int qualified = 3;
    _Atomic int atomic = 4;
    static int lasting = 5;
    struct pair pair = {1, 2};
    pair_t aliased = {3, 4};
    struct bits bits = {5, -7, true, 0x123456789a, WRITE};
    union word word = {0x00020001};
    struct tagged tagged = {1, {2}, {3, 4}};
    int numbers[3] = {1, 2, 3};
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    struct pair pairs[2] = {{1, 2}, {3, 4}};
    char buffer[16] = "text", unterminated[2] = {'o', 'k'};
    const char *escapes = "a\"b\n", *accents = "é€", *not_utf8 = "a\xff", *no_text = NULL;
    const char *bad_text = (const char *)16;
    char long_text[1000] = "";
    memset(long_text, 'x', sizeof long_text - 1);
    int *to_int = &numbers[1], **to_pointer = &to_int;
    struct pair *to_pair = &pair, *no_pair = NULL, *bad_pair = (struct pair *)16;
    void *untyped = &pair;
    struct opaque *opaque = untyped;
    int (*function)(int) = twice;
    struct link ring = {1, &ring};
    int variable[length]; // last: clang describes it only until its register is used again
    variable[0] = 1, variable[1] = 2;
    global_count += file_pair.a - 8 + lasting - 5; // STOP kinds
}

static void long_arrays(void)
{
    static int fits[200], over[201], many[25000];
    for (int i = 0; i < 25000; i++)
        many[i] = over[i % 201] = fits[i % 200] = i;
    global_count++; // STOP arrays
}

static void scopes(int argument)
{
    int x = 1;
    {
        int ended = 9;
        global_count += ended;
    }
    {
        int x = 2;
        global_count += x; // STOP shadowed
    }
    int later = x + argument; // STOP declaring
    global_count += later;    // STOP declared
}

void run(void)
{
    kinds(2, "label");
    long_arrays();
    scopes(40);
}
