// Names whose meaning the debug info does not settle. Each EXPECT prints its expression and the
// compiler's value for it, for the test to ask irlens the same.
#include <cstdio>

#define EXPECT(...) std::printf("%s\t%.10Lg\n", #__VA_ARGS__, (long double)(__VA_ARGS__))
#define REFUSED(...) std::printf("%s\terror\n", ((void)(__VA_ARGS__), #__VA_ARGS__))

int live, width = 1, depth = 2, rank = 3, Size = 4, Green = 5;

void finish(const char *part)
{
    std::printf("end of %s\n", part);
    std::fflush(stdout);
}

template <int Lanes> struct Tile {
    static constexpr int width = Lanes * 4; // { is no brace here
    static const unsigned long rank = width + 1;
    struct Row {
        void look()
        {
            EXPECT(width * 100 + rank);
            finish("constants");
            live += 0; // STOP constants
        }
    };
};

template <class Key, class Value> struct Table;
template <class Key> struct Table<char, Key *> {
    void look()
    {
        EXPECT(sizeof(Key));
        finish("pointer");
        live += 0; // STOP pointer
    }
};
template <class Element, int Count> struct Table<Tile<Count>, Element> {
    void look()
    {
        EXPECT(sizeof(Element) * 10 + Count);
        finish("nested");
        live += 0; // STOP nested
    }
};

template <int Size> struct Ring {
    template <int width> void look();
};
template <int depth> template <int rank> void Ring<depth>::look()
{
    EXPECT(Size * 10 + depth);
    EXPECT(width * 10 + rank);
    finish("renamed");
    live += 0; // STOP renamed
}

template <class T> struct Holder {
    int depth = 20;
};
template <class T> struct Fixed : Holder<int> {
    void look()
    {
        EXPECT(depth);
        finish("fixed");
        live += 0; // STOP fixed
    }
};
template <class T> struct Open : public Holder<T> {
    void look()
    {
        EXPECT(depth * 100 + this->depth);
        finish("open");
        live += 0; // STOP open
    }
};
template <> struct Open<char> : Holder<char> {
    void look()
    {
        EXPECT(depth);
        finish("explicit");
        live += 0; // STOP explicit
    }
};
template <class T> struct Aliased {
    using Base = Holder<T>;
    struct Inner : Base {
        void look()
        {
            REFUSED(depth);
            EXPECT(::depth * 100 + this->depth);
            finish("aliased");
            live += 0; // STOP aliased
        }
    };
};

struct Left {
    int side = 30;
    int pick(int)
    {
        return 1;
    }
};
struct Right {
    int side = 31;
};
struct Both : Left, Right {
    using Left::pick;
    using Right::side;
    int pick(double)
    {
        return 2;
    }
    static inline int rank = 32;
    friend void befriended(const Both &)
    {
        EXPECT(rank);
        finish("friend");
        live += 0; // STOP friend
    }
};

enum class Colour { Green = 40 };

namespace inner
{
constexpr int rank = 60;
using enum Colour;
void look()
{
    std::printf("rank\t60\n"); // clang describes only the constants that are used
    EXPECT((int)Green);
    finish("namespace");
    live += 0; // STOP namespace
}
} // namespace inner

void blocks()
{
    int width = 50;
    constexpr long rank = 3 * 17;
    {
        extern int width;
        typedef short depth;
        using enum Colour;
        EXPECT(width * 10 + sizeof(depth));
        EXPECT((int)Green);
        finish("block");
        live += 0; // STOP block
    }
    [] {
        EXPECT(rank + 0);
        finish("lambda");
        live += 0; // STOP lambda
    }();
}

template <class T> int shape(T)
{
    return 1;
}
template <class T> int shape(T *)
{
    return 2;
}
struct Count {
    operator int() const
    {
        return 6;
    }
};
template <class E>
    requires(__is_enum(E))
int operator+(E, E)
{
    return 7;
}

#pragma pack(push, 2)
struct Packed {
    long first, second;
};
#pragma pack(pop)

int late(int)
{
    return 1;
}
int late(short number);

int main()
{
    Tile<2>::Row().look();
    Table<char, short *>().look();
    Table<Tile<2>, int>().look();
    Ring<9>().look<8>();
    Fixed<int>().look();
    Open<int>().look();
    Open<char>().look();
    Aliased<int>::Inner().look();
    Both both;
    befriended(both);
    inner::look();
    blocks();
    Count count;
    Packed packed = {};
    Tile<2> tile;
    EXPECT(tile.width * 100 + Tile<2>::rank);
    EXPECT(both.side * 100 + both.pick(1) * 10 + both.pick(1.0));
    EXPECT(shape(&live) * 10 + shape<int *>(&live));
    EXPECT((count + 1) * 10 + (Colour::Green + Colour::Green));
    EXPECT(late((short)1));
    REFUSED(late('a'));
#ifdef __clang__
    EXPECT(alignof(Packed));
#else
    REFUSED(alignof(Packed));
#endif
    finish("main");
    live += 0; // STOP main
}

int late(short number)
{
    return 2;
}
int late(char)
{
    return 3;
}
