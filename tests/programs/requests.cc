// For the forms of `evaluate` and `completions`. The part under -DOWNER has no debug info.
#include <cstring>
#include <string>

struct Service {
    virtual ~Service() = default;
};
struct Hidden {
    virtual ~Hidden();
    int secret = 4;
};

Service *make_service();
Hidden *make_hidden();

#ifdef OWNER
struct Impl : Service {
    int state = 3;
};

Hidden::~Hidden() = default;

Service *make_service()
{
    return new Impl;
}

Hidden *make_hidden()
{
    return new Hidden;
}
#else
int level = 1;

int twice(int n)
{
    return 2 * n;
}

struct Packed {
    char unterminated[70000];
    char after[4] = "!!!";
};

int main()
{
    int level = 2, only_local = 3;
    Service *service = make_service(), plain;
    Hidden *hidden = make_hidden();
    std::string text(100000, 'x'), too_long(33 << 20, 'x');
    std::u16string wide(70000, u'x');
    text.back() = wide.back() = 'Z';
    std::string lines = "a\nb";
    const char *pointer = text.c_str();
    static Packed packed;
    std::memset(packed.unterminated, 'x', sizeof packed.unterminated);
    packed.unterminated[69999] = 'Z';
    return 0; // STOP ready
}
#endif
