// A toy IR with no vtables, for docs/views.md.
#include <string>

namespace toy
{

enum class Kind { Number, Name, Binary };

struct Expr {
    Kind kind;
    int line;
};
struct Number : Expr {
    long value;
};
struct Name : Expr {
    std::string text;
};
struct Binary : Expr {
    char op;
    Expr *lhs, *rhs;
};

struct Assign {
    Name *target;
    Expr *source;
    Assign *next;
};

struct Function {
    std::string name;
    Assign *first;
};

} // namespace toy

static int optimise(toy::Function *function)
{
    return function->first ? 0 : 1; // STOP pass
}

int main()
{
    using toy::Kind;
    toy::Name x{{Kind::Name, 1}, "x"}, y{{Kind::Name, 2}, "y"}, z{{Kind::Name, 3}, "z"};
    toy::Number one{{Kind::Number, 2}, 1};
    toy::Binary sum{{Kind::Binary, 2}, '+', &x, &one}, product{{Kind::Binary, 3}, '*', &sum, &y};
    toy::Assign second{&z, &product, nullptr}, first{&y, &sum, &second};
    toy::Function function{"scale", &first};
    return optimise(&function);
}
