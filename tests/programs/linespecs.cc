// Every kind of function that a breakpoint may name. It is never run.
#include "linespecs.h"

#define KEPT __attribute__((noinline))

volatile int sink;

KEPT static int twin(int n)
{
    return n - sink;
}

KEPT int over(int n)
{
    return n + sink;
}
KEPT int over(const char *text, Size at)
{
    return text[at];
}
KEPT int over()
{
    return sink;
}

template <class T> KEPT T twice(T value)
{
    sink = 2;
    return value + value;
}

namespace
{
KEPT int hidden(int n)
{
    return n ^ sink;
}
} // namespace

namespace geo
{
struct Base {
    int id;
    KEPT Base() : id(sink)
    {
    }
    KEPT virtual ~Base()
    {
        sink = id;
    }
};

struct Shape : virtual Base {
    int sides;
    KEPT explicit Shape(int n) : sides(n)
    {
        sink = n;
    }
    KEPT ~Shape() override
    {
        sink = sides;
    }
    KEPT int size()
    {
        return sides + sink;
    }
    KEPT int size() const
    {
        return sides - sink;
    }
    KEPT int only_const(int n) const
    {
        return sides * n;
    }
    KEPT bool operator<(const Shape &other) const
    {
        return sides < other.sides;
    }
    KEPT int operator<<(int n) const
    {
        return sides << n;
    }
    KEPT int operator()(int n) const
    {
        return sides + n;
    }
    KEPT int operator[](Size n) const
    {
        return sides + 2 * (int)n;
    }
    KEPT explicit operator bool() const
    {
        return sides > sink;
    }
};

KEPT int over(double x)
{
    return (int)x;
}

namespace deep
{
KEPT int over(const Shape &shape, Box<int> *box)
{
    return shape.sides + box->held;
}
} // namespace deep
} // namespace geo

struct __attribute__((abi_tag("v2"))) Tagged {
    int n;
};

KEPT Tagged tagged(int n)
{
    return {n + sink};
}

extern "C" KEPT int plain_c(int n)
{
    int total = 0;

    // Nothing on these lines has code.
    for (int i = 0; i < n; i++) {
        int square = i * i;
        total += square + sink;
    }
    while (total > sink)
        total /= 2;
    return total;
}

__attribute__((always_inline)) inline int forced(int n)
{
    sink = n; // STOP forced
    return sink + 1;
}

int main(int count, char **words)
{
    geo::Shape shape(count);
    const geo::Shape &fixed = shape;
    Box<int> box{count};
    Box<long> wide{count};
    Size size = count;
    auto add = [&](int n) { return n + count + sink; };
    int total = twin(count) + over(count) + over(words[0], size) + over() + hidden(count);
    total += twice(count) + (int)twice(count * 0.5) + geo::over(count * 1.5);
    total += shape.size() + fixed.size() + fixed.only_const(count) + geo::deep::over(shape, &box);
    total += (shape < fixed) + (shape << count) + shape(count) + shape[size] + (bool)shape;
    total += box.get() + (int)wide.get() + box.as<char>() + tagged(count).n; // inlines
    total += forced(count);
    total += forced(total);
    total += shared(total) + each_has_one(&size) + add(total); // inlines
    return total + plain_c(count) + other(count);
}
