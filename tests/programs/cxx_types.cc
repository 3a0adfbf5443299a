// A local of each kind of type that C++ adds to C's.
#include <string>

struct Shape {
    virtual ~Shape() = default;
};
struct Circle : Shape {
    int r = 2;
};
struct Named {
    virtual ~Named() = default;
    int id = 7;
};
struct Badge : Circle, Named {
    int rank = 3;
};

struct Left {
    int x = 1, l = 2;
};
struct Right {
    int x = 3, r = 4;
};
struct Both : Left, Right {
    int own = 5;
};

struct Top {
    int top = 1;
};
struct West : virtual Top {
    int west = 2;
};
struct East : virtual Top {
    int east = 3;
};
struct Diamond : West, East {
    int bottom = 4;
};

namespace geo
{
enum class Axis : unsigned char { X, Y };
template <typename T, int N> struct Box {
    T items[N];
};
struct Counter {
    static int instances;
    static constexpr int limit = 9;
    int count = 6;
    int add(int amount)
    {
        return count + amount; // STOP method
    }
};
int Counter::instances = 12;
} // namespace geo

namespace
{
struct Hidden : Shape {
    int secret = 8;
};
} // namespace

struct Empty {
};

extern "C" void run()
{
    int number = 41;
    int &reference = number;
    int &&temporary = 5;
    Left left;
    const Left &left_reference = left;
    Both both;
    Diamond diamond;
    East &east = diamond;
    Circle circle;
    Badge badge;
    Hidden hidden;
    Shape *shape = &circle, *no_shape = nullptr, *hidden_shape = &hidden;
    Shape &shape_reference = circle;
    Named *second_base = &badge;
    Badge *whole = &badge;
    long junk[4] = {1, 2, 3, 4};
    Shape *not_a_shape = reinterpret_cast<Shape *>(junk);
    geo::Axis axis = geo::Axis::Y;
    geo::Box<int, 2> box = {{1, 2}};
    geo::Counter counter;
    Empty empty;
    decltype(nullptr) nothing = nullptr;
    char32_t wide = U'a';
    int Left::*member = &Left::l;
    int (geo::Counter::*method)(int) = &geo::Counter::add;
    std::string brief = "short", lengthy = "too long to be stored in place", blank;
    std::string with_nul("a\0b", 3);
    auto lambda = [number, &left](int extra) {
        return number + left.l + extra; // STOP lambda
    };
    lambda(1); // STOP kinds
    counter.add(2);
}
