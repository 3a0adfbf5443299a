// Comes to rest with a deep stack, in which each frame keeps its values in another way.
// Arguments: the library made from builds_library.cc, and a number of threads.
#include "builds.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#ifdef __clang__
#define SEPARATE __attribute__((noinline))
#else
#define SEPARATE __attribute__((noinline, noclone))
#endif

static decltype(&innermost) last_call;
static int resting;
static volatile long sink;

static void handler(int number)
{
    int doubled = opaque(number) * 2;
    sink = last_call(doubled, 0.5, {3, 4});
    sink = doubled;
}

// Its arguments are dead at the call, so only the caller's call site knows them.
SEPARATE long forgetful(int lost, long also_lost)
{
    sink = lost + also_lost;
    return raise(SIGUSR1) + 1;
}

SEPARATE long tail_caller(int passed)
{
    return forgetful(passed + 1, 77);
}

SEPARATE long forgetful_caller(int kept, int dropped)
{
    sink = dropped;
    return tail_caller(41) + kept;
}

SEPARATE long in_pieces(Pair pair, int factor)
{
    Pair scaled = {pair.first * factor, pair.second + factor};
    Pair half_known = {9, opaque(10L)};
    const int constant = 1234;
    int derived = factor * 4 + 1;
    long result = forgetful_caller(factor, 19);
    sink = scaled.first;
    sink = scaled.second;
    sink = half_known.second;
    return result + half_known.first + constant + derived;
}

__attribute__((always_inline)) inline long inner_inline(int depth, const long &borrowed)
{
    int squared = depth * depth;
    return in_pieces({squared, borrowed}, depth) + squared;
}

__attribute__((always_inline)) inline long outer_inline(int depth)
{
    long lent = opaque(600L);
    return inner_inline(depth + 1, lent) + lent;
}

template <typename T> SEPARATE long Box<T>::open(T key)
{
    Box<T> copy = {static_cast<T>(item + key), colour};
    long total = 0;
    for (int turn = opaque(2); turn < opaque(5); turn++) {
        unsigned in_block = opaque(0xfffffff0U) + turn;
        total += outer_inline(turn);
        sink = in_block;
    }
    return total + copy.item;
}

SEPARATE long recurse(int depth)
{
    int mine = opaque(depth * 11);
    Box<long> box = {opaque(70L), Colour::blue};
    long below = depth ? recurse(depth - 1) : box.open(5);
    sink = mine;
    return below;
}

SEPARATE long scalars(char letter, bool truth, float single, double precise)
{
    static int calls = 6;
    signed char tiny = opaque<signed char>(-100);
    unsigned short medium = opaque<unsigned short>(65535);
    long long least = opaque(-9223372036854775807LL - 1);
    unsigned long most = opaque(~0UL);
    long double extended = opaque(2.25L);
    Colour colour = opaque(Colour::blue);
    Level level = opaque(low);
    Flags flags = opaque(Flags{5, -200, true});
    const char *text = opaque<const char *>("some text");
    int *pointer = opaque(&calls), *nothing = opaque<int *>(nullptr);
    int row[3] = {opaque(1), 2, 3};
    asm volatile("" : : "r"(row) : "memory");
    calls++;
    long result = recurse(opaque(2));
    sink = letter + truth + tiny + medium + flags.mode + flags.offset + flags.set + level;
    sink = least + most + static_cast<long>(single + precise + extended) + static_cast<int>(colour);
    return result + *text + *pointer + !nothing + row[1];
}

static void *worker(void *argument)
{
    static thread_local long per_thread = -1;
    long number = reinterpret_cast<long>(argument);
    per_thread = number * 100;
    __atomic_add_fetch(&resting, 1, __ATOMIC_SEQ_CST);
    park();
    sink = per_thread + number;
    return nullptr;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
#ifdef STATIC
    last_call = innermost;
#else
    last_call =
        reinterpret_cast<decltype(last_call)>(dlsym(dlopen(argv[1], RTLD_NOW), "innermost"));
#endif
    int threads = atoi(argv[2]);
    for (long number = 1; number <= threads; number++) {
        pthread_t thread;
        if (pthread_create(&thread, nullptr, worker, reinterpret_cast<void *>(number)))
            return 1;
    }
    while (__atomic_load_n(&resting, __ATOMIC_SEQ_CST) < threads)
        sched_yield();
    signal(SIGUSR1, handler);
    sink = scalars(opaque('a'), opaque(true), opaque(1.5F), opaque(1.0 / 3));
    return threads;
}
