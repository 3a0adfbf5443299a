// Ways in which control does not go straight from one line to the next.
#include <csetjmp>
#include <stdexcept>
#include <string>
#include <vector>

static int trail;

struct Tidy {
    ~Tidy()
    {
        trail++;
    }
};

static void raise_error(int code)
{
    Tidy tidy;
    throw code; // STOP throw
}

static void pass_on(int code)
{
    Tidy tidy;
    raise_error(code); // STOP pass_on
}

static int swallow()
{
    try {
        pass_on(1);
    } catch (int) {
    }
    return 1;
}

static int nest(int depth)
{
    try {
        if (!depth)
            throw 2.5;
        nest(depth - 1); // STOP nest
    } catch (double) {
        if (depth < 3) // STOP nest_handler
            throw;
    }
    return depth;
}

struct Fragile {
    Fragile()
    {
        throw std::length_error("fragile"); // STOP fragile
    }
};

static void exceptions()
{
    trail += swallow(); // STOP swallow
    try {
        pass_on(7); // STOP try
    } catch (const std::exception &) {
        trail = -1;
    } catch (int code) {
        trail = code; // STOP handler
    }
    try {
        std::vector<Fragile> fragile(2);
    } catch (const std::exception &error) {
        trail = error.what()[0]; // STOP past_library
    }
    nest(3);
}

static std::jmp_buf retreat;

static void give_up()
{
    std::longjmp(retreat, 1);
}

static void jumps()
{
    if (setjmp(retreat)) // STOP setjmp
        return;
    give_up(); // STOP give_up
}

struct Named {
    virtual int name() = 0;
    int padding = 0;
};

struct Sized {
    virtual int size(int unit) = 0;
    virtual Sized *self() = 0;
};

struct Counted {
    virtual int count() = 0;
    int padding = 0;
};

struct Box : Named, Sized, virtual Counted {
    int name() override
    {
        return 1;
    }
    int size(int unit) override
    {
        return 2 * unit; // STOP size
    }
    Box *self() override
    {
        return this; // STOP self
    }
    int count() override
    {
        return 3; // STOP count
    }
};

static void thunks()
{
    Box box;
    Sized *sized = &box;
    Counted *counted = &box;
    trail += sized->size(21);  // STOP second_base
    sized = sized->self();     // STOP covariant
    trail += counted->count(); // STOP virtual_base
}

namespace text
{
std::string title()
{
    return "a"; // STOP title
}
std::string title(int)
{
    return "b"; // STOP title_of
}
std::string subtitle()
{
    return "c";
}
template <class T> struct [[gnu::abi_tag("v2")]] Page {
    int number()
    {
        return 4; // STOP number
    }
};
} // namespace text

static void tags()
{
    text::subtitle();
    text::title();
    text::title(1);
    text::Page<long>().number();
}

static int twice(int n)
{
    trail = n;
    return 2 * n;
}

template <class T> static T third(T a)
{
    // clang-format off
    T b = a + 1; T c = b + 1; return c; // STOP third
    // clang-format on
}

static void columns()
{
    int a = 0, b = 0, c = 0;
    // clang-format off
    trail = sizeof "éééé😀😀😀"; a = 1; b = twice(a + 4); c = 3; // STOP statements
    for (int i = 0; i < 3; i++) c += i; // STOP loop
    auto add = [](int x) { return x + 1; }; a = add(b); a = add(a); // STOP lambda
    // clang-format on
    third(1);
    third(1.5);
}

static int cursor(int total)
{
    for (int round = 0; round < 2; round++) {
        total += 1; // STOP one
        // STOP blank
        total += 10;  // STOP ten
        total += 100; // STOP hundred
    }
    return total; // STOP total
}

int main()
{
    exceptions();
    jumps();
    thunks();
    tags();
    columns();
    return cursor(0); // STOP main
}
