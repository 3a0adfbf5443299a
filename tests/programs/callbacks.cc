// The user's code, called back by the C and C++ libraries.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#define OPAQUE __attribute__((noinline))

struct Shape {
    virtual ~Shape() = default;
    virtual int sides() const = 0;
};

struct Square : Shape {
    int sides() const override
    {
        return 4; // STOP sides
    }
};

struct Noisy {
    ~Noisy()
    {
        std::srand(1); // STOP destroyed
    }
};

// clang-format off
OPAQUE int leave_early(int n) { if (n >= 0) return 0; // STOP early
    return n * n; }
// clang-format on

std::atomic<int> calls;
std::atomic<bool> finished;

OPAQUE int first(int n)
{
    return n + calls++; // STOP first
}

OPAQUE int second(int n)
{
    return n * 2 + calls++; // STOP second
}

int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b; // STOP compare
}

OPAQUE void tick(bool slowly)
{
    calls += slowly; // STOP tick
}

void with_threads()
{
    std::function<void(bool)> shared = tick;
    std::thread other([&] {
        while (!finished)
            shared(false);
    });
    for (int turn = 0; turn < 5; turn++)
        shared(true); // STOP shared
    finished = true;
    other.join();
}

void wait_for_ever()
{
    std::this_thread::sleep_for(std::chrono::hours(1)); // STOP sleep
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        std::strcmp(argv[1], "threads") == 0 ? with_threads() : wait_for_ever();
        return 0;
    }
    std::unique_ptr<Shape> shape = std::make_unique<Square>();
    std::function<int(int)> add = [&](int n) {
        return n + calls++; // STOP added
    };
    auto descending = [](int a, int b) {
        calls++; // STOP descending
        return a > b;
    };
    std::vector<int> few = {2, 3, 1}, many(1000000);
    int total = add(5);                                       // STOP function
    std::sort(few.begin(), few.end(), descending);            // STOP sort
    std::qsort(few.data(), few.size(), sizeof(int), compare); // STOP qsort
    total += shape->sides();                                  // STOP virtual
    std::iota(many.begin(), many.end(), total);               // STOP long
    total += (int)std::strlen(argv[0]);                       // STOP libc
    total += second(first(few.front()));                      // STOP nested
    try {
        total += few.at(total);           // STOP throw
    } catch (const std::out_of_range &) { // STOP catch
        total = 0;
    }
    auto noisy = std::make_shared<Noisy>();
    noisy.reset();              // STOP reset
    total += leave_early(argc); // STOP leave
    return total;               // STOP end
}
