// What both units of the program for tests/e2e/linespecs.c have.
#pragma once

extern volatile int sink;
typedef unsigned long Size;

inline int shared(int n)
{
    sink = n;
    return n + sink;
}

static inline int each_has_one(const Size *n)
{
    sink = (int)*n;
    return sink * 3;
}

template <class T> struct Box {
    T held;
    T get() const
    {
        sink = 1;
        return held;
    }
    template <class U> U as()
    {
        return (U)(held + sink);
    }
};

int other(int n);
