// Needs no C library, so that it can be built for 32-bit x86 anywhere.
struct point {
    int x, y;
};

static int area(int width)
{
    struct point corner = {width, 4};
    int product = corner.x * corner.y;
    return product; // STOP area
}

int main(void)
{
    return area(3);
}

__attribute__((noreturn)) void begin(void)
{
    for (;;)
        __asm__ volatile("int $0x80" : : "a"(1), "b"(main()));
}
