// A function with 200 locals to step through, and a stack of any depth.
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

struct Point {
    int x, y;
    double weight;
};

#define TEN(n)                                                                                     \
    int count##n = n, index##n = 2 * n, size##n = 3 * n, depth##n = 4 * n;                         \
    double ratio##n = n / 8.0;                                                                     \
    bool done##n = false;                                                                          \
    std::string name##n = "the name of number " #n;                                                \
    Point point##n = {n, n, 0.5};                                                                  \
    std::vector<int> open##n = {1, 2, 3, 4, 5, 6, 7, n};                                           \
    std::map<std::string, int> table##n = {{"one", 1}, {"two", n}};

static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        std::rand(); // STOP bottom
}

int main(int argc, char **argv)
{
    descend(argc > 1 ? std::atoi(argv[1]) : 0);
    // clang-format off
    TEN(0) TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9)
    TEN(10) TEN(11) TEN(12) TEN(13) TEN(14) TEN(15) TEN(16) TEN(17) TEN(18) TEN(19)
        // clang-format on
        for (;;)
    {
        count0++; // STOP loop
        point1.x++;
        ratio2 += 0.5;
    }
}
