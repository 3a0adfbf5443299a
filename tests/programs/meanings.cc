// Calls, operators and names whose meaning only the rules of C++ give. Each EXPECT prints its
// expression and the compiler's value for it, for the test to ask irlens the same.
#include <chrono>
#include <cmath>
#include <compare>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#define EXPECT(...) std::printf("%s\t%.10Lg\n", #__VA_ARGS__, (long double)(__VA_ARGS__))

void finish(const char *part)
{
    std::printf("end of %s\n", part);
    std::fflush(stdout);
}

// ---- Overloads ----

enum Plain { Zero, One };
enum Small : unsigned char { Tiny = 3 };
enum class Flags { A = 1, B = 2 };
struct Far {
    int far = 1;
};
struct Near : Far {
    int near = 2;
};
struct Pad {
    long pad = 9;
    virtual ~Pad()
    {
    }
};
struct Whole : Pad, Near {
};

int pick(int)
{
    return 1;
}
int pick(long)
{
    return 2;
}
int pick(double)
{
    return 3;
}
int pick(unsigned char)
{
    return 4;
}
int pick(const char *)
{
    return 5;
}
int pick(bool)
{
    return 6;
}
int pick(const void *)
{
    return 7;
}
int pick(Far *far)
{
    return 80 + far->far;
}
int pick(Near *near)
{
    return 90 + near->near;
}
int bind(int &)
{
    return 1;
}
int bind(const int &)
{
    return 2;
}
int bind(int &&)
{
    return 3;
}
int tie(long)
{
    return 1;
}
int tie(double)
{
    return 2;
}
int optional(int a, int b = 5)
{
    return a + b;
}
int optional(double)
{
    return 0;
}
template <class T> T twice(T value)
{
    return value + value;
}
template <class T> int either(T)
{
    return 1;
}
int either(int)
{
    return 2;
}
static int internal(short value)
{
    return value;
}
int count_up(int &value)
{
    return ++value;
}

namespace geo
{
struct Point {
    int x, y;
};
int norm(const Point &point)
{
    return point.x * point.x + point.y * point.y;
}
Point operator+(Point a, Point b)
{
    return {a.x + b.x, a.y + b.y};
}
bool operator==(const Point &a, const Point &b)
{
    return a.x == b.x;
}
} // namespace geo

// ---- Every way in which a value is passed and returned ----

struct Words {
    long a, b;
};
struct Reals {
    double a, b;
};
struct Mixed {
    double real;
    int word;
};
struct Floats {
    float a, b;
};
struct Large {
    long at[5];
};
struct Empty {
};
int live;
struct Counted {
    int value;
    Counted(int value) : value(value)
    {
        live++;
    }
    Counted(const Counted &other) : value(other.value + 100)
    {
        live++;
    }
    ~Counted()
    {
        live--;
    }
};

Words swap(Words words)
{
    return {words.b, words.a};
}
Reals swap(Reals reals)
{
    return {reals.b, reals.a};
}
Mixed swap(Mixed mixed)
{
    return {double(mixed.word), int(mixed.real)};
}
Floats swap(Floats floats)
{
    return {floats.b, floats.a};
}
Large swap(Large large)
{
    return {{large.at[4], 0, 0, 0, large.at[0]}};
}
int by_value(Counted counted)
{
    return counted.value;
}
Counted make(int value)
{
    return value;
}
float third(float value)
{
    return value / 3;
}
long double wide(Empty, long double value, int add)
{
    return value + add;
}
long high(__int128 value)
{
    return value >> 64;
}
double many(int a, long b, char c, short d, int e, int f, Words g, int h, float i, double j)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g.b + 8 * h + 9 * i + 10 * j;
}
size_t copied(std::string text)
{
    return text.size();
}
size_t length(const std::string &text)
{
    return text.size();
}

// ---- Operators ----

Flags operator|(Flags a, Flags b)
{
    return Flags(int(a) + int(b) + 8);
}
int operator-(Plain, Plain)
{
    return 77;
}
struct Node {
    int id;
    int get() const
    {
        return id + 1;
    }
};
struct Handle {
    Node *node;
    int id;
    Node *operator->() const
    {
        return node;
    }
    Node &operator*() const
    {
        return *node;
    }
    int get() const
    {
        return -1;
    }
};
struct Outer {
    Handle handle;
    int id;
    Handle operator->() const
    {
        return handle;
    }
};
struct Status {
    int code;
    explicit operator bool() const
    {
        return code == 0;
    }
};
struct Metres {
    int millimetres;
    operator double() const
    {
        return millimetres / 1000.0;
    }
};
struct Odd {
    int value;
    int operator[](int index)
    {
        return 10 * index;
    }
    int operator[](int index) const
    {
        return 20 * index;
    }
    int operator()(int a, int b) const
    {
        return a * b;
    }
    int operator-() const
    {
        return 1;
    }
    int operator!() const
    {
        return 2;
    }
    int operator&() const
    {
        return 3;
    }
    int operator++()
    {
        return 4;
    }
    int operator++(int)
    {
        return 5;
    }
    int operator+=(int)
    {
        return 6;
    }
    int operator&&(bool) const
    {
        return 7;
    }
    friend int operator<(int, const Odd &)
    {
        return 8;
    }
};
struct FromOne : std::vector<int> {
    FromOne() : vector{10, 20, 30}
    {
    }
    int operator[](size_t index) const
    {
        return data()[index - 1];
    }
    size_t size() const
    {
        return 99;
    }
};

// ---- Members ----

int depth = 50, shared = 1;
struct Base {
    int id = 1;
    static int shared;
    enum { Limit = 300 } limit = Limit;
    virtual ~Base()
    {
    }
    virtual int kind() const
    {
        return 1;
    }
    int which()
    {
        return 1;
    }
    int which() const
    {
        return 2;
    }
    int side() &
    {
        return 1;
    }
    int side() &&
    {
        return 2;
    }
    int hidden(int)
    {
        return 1;
    }
    static int made(int value)
    {
        return value + 1;
    }
    void look(Base *other) const;
};
int Base::shared = 72;
struct Derived : Pad, Base {
    int id = 2, depth = 3;
    int kind() const override
    {
        return id + 10;
    }
    int hidden(double)
    {
        return 2;
    }
};
struct Secret : private Base {
    Base *base()
    {
        return this;
    }
};

void Base::look(Base *other) const
{
    EXPECT(this->id + other->id + id);
    EXPECT(depth + shared + ::shared + Limit);
    EXPECT(which());
    EXPECT(other->which());
    EXPECT(kind() + Base::kind() + made(4));
    finish("method");
    live += 0; // STOP method
}

template <class T> struct Holder {
    int depth = 7;
};
template <class T, int N> struct Tile : Holder<T> {
    void look()
    {
        EXPECT(depth); // a base that depends on T is not searched
        EXPECT(this->depth + N + sizeof(T));
        EXPECT((T)-1 + twice<T>(N) + sizeof(Tile<T, N>));
        finish("template");
        live += 0; // STOP template
    }
};

_Float16 half;
long double extended;
__float128 quad;
__int128 huge;

#define SUM 1 + 2

struct Backwards {
    int value;
    std::strong_ordering operator<=>(const Backwards &other) const
    {
        return other.value <=> value;
    }
};

int main()
{
    char letter = 'a';
    short small = 2;
    int number = 3, counter = 0;
    const int constant = 4;
    float real = 1.5f;
    Plain plain = One;
    Small tiny = Tiny;
    Whole whole;
    int (*pointer)(short) = internal;
    auto lambda = [number](int add) { return number + add; };
    EXPECT(pick(letter) * 1000 + pick(small) * 100 + pick(plain) * 10 + pick(tiny));
    EXPECT(pick(real) * 1000 + pick(1L) * 100 + pick("text") * 10 + pick(number > 1));
    EXPECT(pick(&number) * 100 + pick(&whole));
    EXPECT(pick((Far *)&whole));
    EXPECT(bind(number) * 100 + bind(constant) * 10 + bind(number + 1));
    EXPECT(bind(static_cast<int &&>(number)) * 10 + bind(real));
    EXPECT(tie(1L) + optional(1, 2) + optional(2.5));
    EXPECT(twice(number) + twice<long>(letter));
    EXPECT(either(1) * 10 + either(letter));
    EXPECT(internal(-3) + pointer(letter) + (*pointer)(1) + (pointer == internal) + lambda(2));
    EXPECT((counter = 0, count_up(counter), false ? count_up(counter) : counter));
    EXPECT(sizeof(count_up(counter)) + sizeof(twice(number)) + (true ? 1 : third(1)) / 2);
    EXPECT(strlen("four") + std::strlen("a") + std::abs(-2.5) + std::sqrt(16.0));

    geo::Point point{3, 4}, other{3, 5};
    Words words{1, 2};
    Reals reals{0.1, -0.0};
    Mixed mixed{2.5, 7};
    Floats floats{1.25f, 3};
    Large large{{1, 2, 3, 4, 5}};
    Empty empty;
    Counted counted(1);
    EXPECT(norm(point) + (point + other).y + (point == other) + (point != other));
    EXPECT(swap(words).a * 10 + swap(words).b);
    EXPECT(swap(reals).b + (1 / swap(reals).a < 0));
    EXPECT(swap(mixed).real + swap(mixed).word * 10);
    EXPECT(swap(floats).a + swap(floats).b * 10);
    EXPECT(swap(large).at[0] * 10 + swap(swap(large)).at[4]);
    EXPECT(by_value(counted));
    EXPECT(live); // the copy has been destroyed
    EXPECT(by_value(counted) + by_value(5) + make(6).value + Counted(7).value);
    EXPECT(third(real) + wide(empty, 0.25L, 2) + high((__int128)3 << 64));
    EXPECT(many(1, -2, 3, -4, 5, 6, words, 8, 0.5, 0.25));
    std::string text = "too long to fit in the string itself";
    EXPECT(length("seven") + copied(text));

    Node node{11};
    Handle handle{&node, 555};
    Outer outer{handle, 666};
    Status status{7};
    Metres metres{2500};
    Odd odd{0};
    const Odd &fixed = odd;
    FromOne from_one;
    Flags flags = Flags::A;
    EXPECT(handle->id + (*handle).id + handle.id + outer->id);
    EXPECT(handle->get() * 10 + handle.get());
    EXPECT((bool)status + !status * 10 + (status ? 100 : 200) + (status || false));
    EXPECT(metres * 2 + (int)metres + (metres > 2) + pick(metres));
    EXPECT(odd[1] + fixed[1] + odd(2, 3));
    EXPECT(-odd + !odd * 10 + &odd * 100);
    EXPECT(++odd * 100 + odd++ * 10 + (odd += 1));
    EXPECT((odd && false) * 10 + (1 < odd));
    EXPECT(from_one[1] + from_one.size());
    EXPECT((int)(flags | Flags::B) + (plain - plain) + (plain - 2));

    Derived derived;
    Base &base = derived;
    Secret secret;
    Base *hidden = secret.base();
    EXPECT(base.id * 100 + static_cast<Derived &>(base).id * 10 + derived.Base::id);
    EXPECT(base.kind() * 10 + base.Base::kind());
    EXPECT(derived.hidden(1) * 10 + base.hidden(1.5));
    EXPECT(base.side() * 10 + static_cast<Base &&>(base).side() + Base::made(100));
    EXPECT(!dynamic_cast<Secret *>(hidden) + dynamic_cast<Pad &>(base).pad);
    EXPECT((number)-1 + (Small) + 2 + (number<small>(0)));

    Backwards first{1}, second{2};
    struct {
        unsigned low : 3;
    } bits{7};
    std::chrono::milliseconds milliseconds(1);
    std::chrono::seconds seconds(2);
    std::shared_ptr<int> owner = std::make_shared<int>(1), empty_owner;
    std::optional<int> maybe = 1, nothing;
    std::optional<double> maybe_real = 2.5;
    EXPECT((plain - 5 < 0 and not counter) + compl plain + (number bitand 1) + (number xor 1));
    EXPECT((number not_eq 3 or false) + (number bitor 4) + (counter or_eq 0));
    EXPECT((first < second) + ((first <=> second) > 0) * 10 + (0 > (number <=> 4.5)) * 100);
    EXPECT((number ? bits.low : bits.low) - 8);
    EXPECT(sizeof(L"ab") + sizeof(u"\U0001F600") * 100 + U"ab"[1] * 10000);
    EXPECT((nothing == std::nullopt) + (text.npos == std::string::npos) * 10 + (text.npos + 2));
    finish("main");
    live += 0; // STOP main
    {
        live += 0; // STOP early
        int depth = 1;
        counter += depth;
    }
    derived.look(&derived);
    Tile<unsigned short, 3>().look();
}
