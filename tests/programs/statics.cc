// Static members, a variable that the linker discards, and a call that crashes in an operator.
#include <memory>

struct Base {
    static int made;
    static constexpr int limit = 7;
    int id = 1;
    virtual ~Base() = default;
};

template <typename T> struct Node : Base {
    static T width;
};

struct Leaf : Node<long> {
    static constexpr char tag = 'L';
    unsigned __int128 wide : 70, rest : 50;
};

int Base::made = 3;
template <typename T> T Node<T>::width = 64;
int discarded = 5;
int entered;

int operator+(const Base &base, const Base *other)
{
    entered++;
    return base.id + other->id;
}

void add_null(const Base &base)
{
    entered += base + nullptr;
}

int twice(int number)
{
    return 2 * number;
}

int main()
{
    Leaf leaf;
    Base *pointer = &leaf;
    std::unique_ptr<Base> owner(new Leaf);
    leaf.wide = 5;
    leaf.rest = 6;
    if (Base::made + Base::limit + Leaf::width + Leaf::tag + pointer->id == 0) // STOP main
        add_null(leaf);
    return twice(0);
}
