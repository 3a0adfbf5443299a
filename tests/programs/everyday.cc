// Something for each everyday request to work on: editing, watching, returning, calling, throwing.
#include <cstdio>
#include <cstring>
#include <stdexcept>

enum Mode { idle, busy };

struct Point {
    int x, y;
};

struct Mixed {
    long count;
    double weight;
};

struct Large {
    long a, b, c;
};

struct Record {
    int id;
    Point corner;
    unsigned low : 3, high : 5;
};

int global_total = 11;
static Point file_origin = {5, 6};

int twice(int number)
{
    return number * 2; // STOP int
}

double halve(double number)
{
    return number / 2; // STOP double
}

Point make_point()
{
    return {1, 2}; // STOP point
}

Mixed make_mixed()
{
    return {3, 0.25}; // STOP mixed
}

Large make_large()
{
    return {7, 8, 9}; // STOP large
}

void do_nothing()
{
    global_total += 0; // STOP void
}

int crash(int *nowhere)
{
    return *nowhere; // STOP crash
}

int endless()
{
    std::puts("spinning");
    std::fflush(stdout);
    for (volatile bool going = true; going;)
        continue;
    return 0;
}

static void edit()
{
    int number = 1;
    double ratio = 0.5;
    bool flag = false;
    char letter = 'a';
    Mode mode = idle;
    Record record = {1, {2, 3}, 1, 2};
    int row[3] = {1, 2, 3};
    Point *pointer = &record.corner;
    unsigned char bytes[6] = {'i', 'r', 'l', 'e', 'n', 's'};
    std::printf("number=%d ratio=%g flag=%d letter=%c mode=%d y=%d low=%u high=%u " // STOP edit
                "row=%d x=%d bytes=%.6s total=%d\n",
                number, ratio, flag, letter, mode, record.corner.y, record.low, record.high, row[1],
                pointer->x, bytes, global_total);
    std::fflush(stdout);
}

static int change()
{
    int counter = 0;
    Record record = {1, {2, 3}, 1, 2};
    int row[3] = {1, 2, 3};
    int unrelated = file_origin.x; // STOP watch
    counter = 10;
    record.corner.y = 20;
    row[2] = 30;
    global_total = 40;
    unrelated += record.id;
    return counter + row[2] + unrelated; // STOP watched
}

template <typename T> static void throw_and_catch(const T &thrown)
{
    try {
        throw thrown;
    } catch (const T &) {
        global_total++;
    }
}

int main(int argc, char **argv)
{
    const char *wish = argc > 1 ? argv[1] : "";
    edit();
    change();
    twice(21);
    halve(3);
    make_point();
    make_mixed();
    make_large();
    do_nothing();
    if (std::strcmp(wish, "runtime_error") == 0)
        throw_and_catch(std::runtime_error("out of luck"));
    if (std::strcmp(wish, "logic_error") == 0)
        throw_and_catch(std::logic_error("out of order"));
    if (std::strcmp(wish, "point") == 0)
        throw_and_catch(Point{1, 2});
    if (std::strcmp(wish, "crash") == 0)
        return crash(nullptr);
    return 0; // STOP end
}
