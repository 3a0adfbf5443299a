// Three threads that take turns, so that every run is the same however it is stopped. The code that
// hands the turn on is in lockstep_turns.c, which has no debug info.
#include <cstdio>
#include <cstdlib>

#define KEPT __attribute__((noinline))

extern "C" {
void take_turns(void (*worker)(int), void (*handler)(int), void (*background)(int));
void pass_turn(int id);
void accept_signals();
void signal_self();
[[noreturn]] void finish(unsigned total);
}

volatile int sent, raised, ticks, running;
static unsigned total = 1;

// Nothing stops here, but one of the two debuggers has a condition to evaluate at each call.
KEPT static void background(int round)
{
    ticks = round; // STOP background
}

// STOP first
KEPT static void handler(int is_sent)
{
    if (is_sent)
        sent = sent + 1;
    else
        raised = raised + 1;
}

static inline unsigned mix(unsigned a, unsigned b)
{
    unsigned product = a * 31;
    return product ^ (b + 7);
}

KEPT static unsigned descend(int depth, unsigned seed)
{
    if (depth == 0)
        return seed;
    unsigned inner = descend(depth - 1, mix(seed, depth));
    total += inner % 5;
    accept_signals();
    return inner + depth;
}

KEPT static unsigned halve(unsigned n)
{
    return n / 2 + total % 3;
}

KEPT static unsigned forward(unsigned n)
{
    total++;
    return halve(n + 3);
}

struct Shape {
    virtual unsigned weigh(unsigned n) const = 0;
};

struct Light : Shape {
    unsigned weigh(unsigned n) const override
    {
        return n % 11;
    }
};

struct Heavy : Shape {
    unsigned weigh(unsigned n) const override
    {
        unsigned sum = 0;
        for (unsigned i = 0; i < n % 3 + 1; i++)
            sum = mix(sum, i);
        return sum;
    }
};

static const Light light;
static const Heavy heavy;
const Shape *shapes[] = {&light, &heavy};

KEPT static unsigned risky(unsigned n)
{
    if (n % 2)
        throw 7;
    return n + 1;
}

KEPT static unsigned guarded(unsigned n)
{
    try {
        return risky(n) * 2;
    } catch (int) {
        total += 9; // STOP cold
    }
    return 3;
}

KEPT static unsigned work(int id, int round)
{
    unsigned value = mix(total, round);
    switch ((id + round) % 4) {
    case 0:
        value += descend(2, value);
        break;
    case 1:
        value += forward(value) + halve(id);
        break;
    case 2:
        value += shapes[round % 2]->weigh(value);
        break;
    default:
        value += guarded(round);
    }
    return value;
}

KEPT static void worker(int id)
{
    for (int round = 0; round < 12; round++) {
        unsigned result = work(id, round);
        total = mix(total, result) % 100003;
        accept_signals();
        if (round % 5 == 2 && id == 1)
            signal_self();
        printf("thread %d, round %d: %u\n", id, round, total);
        pass_turn(id);
    }
    finish(total); // STOP last
}

int main()
{
    take_turns(worker, handler, background);
}
