// Values for plain GDB to print: cycles, changes, and values that are not in memory.
#include <memory>
#include <string>
#include <vector>

struct Ring {
    int id;
    std::shared_ptr<Ring> next, previous;
};

struct Plain {
    int number;
    std::string text;
};

namespace
{
struct Money {
    long cents;
};
} // namespace

static Money price(long cents)
{
    return {cents}; // STOP price
}

static int total(const std::vector<int> &numbers)
{
    return numbers.front() + numbers.back(); // STOP total
}

static void grow(std::vector<int> *numbers)
{
    numbers->push_back(99);
}

int main()
{
    auto ring = std::make_shared<Ring>(), other = std::make_shared<Ring>();
    *ring = {1, other, other};
    *other = {2, ring, ring};
    Plain plain = {7, "seven"};
    std::vector<int> numbers = {1, 2};
    Money money = {5};
    numbers.push_back(3); // STOP start
    money = price(250);
    for (int i = 0; i < 5; i++)
        numbers.push_back(i); // STOP loop
    total(numbers);
    grow(&numbers);
    return 0;
}
