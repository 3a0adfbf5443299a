// Containers that garbage makes look huge, for bench/corrupt.c. All of the garbage can be read, so
// no failed read cuts a walk short.
#include <cstdint>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

struct Cell {
    long value;
    Cell *next;
};

// So that the debug info defines each class.
static std::tuple<std::vector<int>, std::vector<bool>, std::vector<double>, std::vector<Cell>,
                  std::vector<Cell *>, std::vector<std::string>, std::vector<std::vector<int>>,
                  std::vector<std::shared_ptr<Cell>>, std::vector<std::map<int, int>>,
                  std::vector<std::list<int>>, std::set<std::string>, std::deque<int>,
                  std::unordered_map<int, int>>
    defined;

constexpr uint64_t BYTES = 3 * 64 << 20, MILLIONS = 4'000'000, CONTAINERS = 16;
static unsigned turns;
static std::vector<uint64_t> garbage(BYTES / sizeof(uint64_t));

template <typename T> static T &forged(std::initializer_list<uint64_t> words)
{
    void *storage = calloc(1, sizeof(T));
    std::memcpy(storage, words.begin(), words.size() * sizeof(uint64_t));
    return *static_cast<T *>(storage);
}

static int look()
{
    auto begin = reinterpret_cast<uint64_t>(garbage.data()), end = begin + BYTES;
    auto &ints = forged<std::vector<int>>({begin, end, end});
    auto &doubles = forged<std::vector<double>>({begin, end, end});
    auto &bits = forged<std::vector<bool>>({begin, 0, end, 0, end});
    auto &cells = forged<std::vector<Cell>>({begin, end, end});
    auto &pointers = forged<std::vector<Cell *>>({begin, end, end});
    auto &strings = forged<std::vector<std::string>>({begin, end, end});
    auto &vectors = forged<std::vector<std::vector<int>>>({begin, end, end});
    auto &owners = forged<std::vector<std::shared_ptr<Cell>>>({begin, end, end});
    auto &maps = forged<std::vector<std::map<int, int>>>({begin, end, end});
    auto &lists = forged<std::vector<std::list<int>>>({begin, end, end});
    auto &text = forged<std::string>({begin, BYTES - 1, BYTES});
    auto &list = forged<std::list<int>>({begin, begin + 64, MILLIONS});
    auto &map = forged<std::map<int, int>>({0, 0, begin, begin + 64, begin + 128, MILLIONS});
    auto &set = forged<std::set<std::string>>({0, 0, begin, begin + 64, begin + 128, MILLIONS});
    auto &hashed = forged<std::unordered_map<int, int>>({begin, MILLIONS, begin, MILLIONS});
    auto &deque =
        forged<std::deque<int>>({begin, MILLIONS, garbage[1], garbage[1], garbage[1] + 512,
                                 begin + 8, garbage[MILLIONS - 2], garbage[MILLIONS - 2],
                                 garbage[MILLIONS - 2] + 512, begin + 8 * (MILLIONS - 2)});
    for (;;) // a stop for each container, since a stop's memory is freed when it ends
        if (++turns % CONTAINERS == 0) // STOP garbage
            return 0;
}

int main()
{
    std::mt19937_64 random(1);
    auto begin = reinterpret_cast<uint64_t>(garbage.data());
    look(); // zeros
    for (uint64_t &word : garbage)
        word = random();
    look();
    for (uint64_t &word : garbage) // pointers into itself
        word = begin + (random() % (BYTES - 512) & ~15U);
    look();
    for (uint64_t &word : garbage) // each to the next words, like a list of free blocks
        word = reinterpret_cast<uint64_t>(&word) + 32;
    return look();
}
