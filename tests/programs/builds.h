// What the two halves of the program in builds.cc share.
#pragma once

enum class Colour : unsigned char { red, green, blue };
enum Level { low = -1, high = 1000 };

struct Pair {
    int first;
    long second;
};

struct Flags {
    unsigned mode : 3;
    int offset : 9;
    bool set : 1;
};

template <typename T> struct Box {
    T item;
    Colour colour;
    long open(T key);
};

// A value that the optimiser cannot foresee, and must keep until here.
template <typename T> __attribute__((always_inline)) inline T opaque(T value)
{
    asm volatile("" : "+m"(value));
    return value;
}

// Sleeps for ever with no call, so that the innermost frame keeps values in scratch registers.
__attribute__((always_inline)) inline void park()
{
    asm volatile("1: mov $34, %%eax; syscall; jmp 1b" ::: "rax", "rcx", "r11", "memory");
}

extern "C" long innermost(long seed, double scale, Pair pair);
