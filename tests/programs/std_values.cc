// The standard library's types. Before each stop the program prints lines of "EXPRESSION\tTEXT":
// what C++ itself finds there, written as irlens should show it.
#include <any>
#include <array>
#include <atomic>
#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <forward_list>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <stack>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

struct Point {
    int x, y;
};
struct Labelled : Point {
    int label;
};
struct Shape {
    virtual ~Shape() = default;
};
struct Circle : Shape {
    int r = 2;
    bool operator<(const Circle &other) const
    {
        return r < other.r;
    }
};
struct Wide {
    alignas(32) int n;
};
struct Path : std::vector<int> {
    int cost = 9;
};
struct Link {
    int id = 0;
    std::shared_ptr<Link> next;
    std::weak_ptr<Link> back;
};
struct Adder {
    int amount;
    int operator()(int n) const // STOP functor
    {
        return n + amount;
    }
};

template <class T> static void put(const T &value, bool outermost = false);

template <class T> static void put_elements(const T &container, bool outermost)
{
    constexpr bool keyed = requires { typename T::mapped_type; };
    if (outermost)
        std::printf("size=%td ", std::distance(container.begin(), container.end()));
    const char *gap = "";
    std::printf(keyed ? "{" : "[");
    for (const auto &element : container) {
        std::printf("%s", gap);
        gap = ", ";
        if constexpr (keyed) {
            put(element.first);
            std::printf(": ");
            put(element.second);
        } else {
            put(static_cast<const typename T::value_type &>(element));
        }
    }
    std::printf(keyed ? "}" : "]");
}

template <class T> static void put(const T &value, bool outermost)
{
    if constexpr (std::is_same_v<T, bool>) {
        std::printf(value ? "true" : "false");
    } else if constexpr (std::is_same_v<T, char>) {
        std::printf("%d '%c'", value, value);
    } else if constexpr (std::is_arithmetic_v<T>) {
        std::printf("%.10Lg", static_cast<long double>(value));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        std::string_view text = value;
        std::printf("\"%.*s\"", static_cast<int>(text.size()), text.data());
    } else if constexpr (std::is_same_v<T, Point>) {
        std::printf("{x = %d, y = %d}", value.x, value.y);
    } else if constexpr (std::is_same_v<T, Circle>) {
        std::printf("Circle {r = %d}", value.r);
    } else if constexpr (std::is_same_v<T, Wide>) {
        std::printf("{n = %d}", value.n);
    } else if constexpr (requires { value.begin(); }) {
        put_elements(value, outermost);
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        const char *gap = "";
        std::printf("(");
        std::apply([&](auto &...each) { ((std::printf("%s", gap), put(each), gap = ", "), ...); },
                   value);
        std::printf(")");
    } else if constexpr (requires { value.valueless_by_exception(); }) {
        std::visit([=](auto &held) { put(held, outermost); }, value);
    } else if (!value) {
        std::printf("<null>");
    } else {
        if constexpr (requires { value.get(); })
            std::printf("%s", outermost ? "0x? " : "");
        put(*value, outermost);
    }
}

#define SEE(...) (std::printf("%s\t", #__VA_ARGS__), put(__VA_ARGS__, true), std::printf("\n"))

static void announce(const char *stop)
{
    std::printf("end of %s\n", stop);
    std::fflush(stdout);
}

// Members that say whether they were constructed, whatever their bytes are.
struct All {
    std::string text;
    std::vector<int> numbers;
    std::vector<std::string> words;
    std::vector<bool> flags;
    std::deque<int> queue;
    std::list<std::string> list;
    std::forward_list<int> chain;
    std::map<std::string, int> by_name;
    std::map<int, std::vector<int>> by_number;
    std::multimap<int, std::string> repeats;
    std::set<char> letters;
    std::multiset<int, std::greater<>> falling;
    std::unordered_map<std::string, int> hashed;
    std::unordered_multimap<int, int> hashed_repeats;
    std::unordered_set<int> seen;
    std::unordered_multiset<int> seen_again;
    std::optional<std::string> maybe;
    std::variant<int, std::string> either;
    std::unique_ptr<Point> unique;
    std::shared_ptr<Point> shared;
    std::weak_ptr<Point> weak;
    std::function<int(int)> function;
    std::any any;
    std::string_view view;
    std::span<const int> span;
};

#define SEE_ALL(all)                                                                               \
    SEE(all.text), SEE(all.numbers), SEE(all.words), SEE(all.flags), SEE(all.queue),               \
        SEE(all.list), SEE(all.chain), SEE(all.by_name), SEE(all.by_number), SEE(all.repeats),     \
        SEE(all.letters), SEE(all.falling), SEE(all.hashed), SEE(all.hashed_repeats),              \
        SEE(all.seen), SEE(all.seen_again), SEE(all.maybe), SEE(all.either), SEE(all.unique),      \
        SEE(all.shared), SEE(all.view), SEE(all.span)

static void fill(All &all)
{
    static const int primes[] = {2, 3, 5};
    all.text = "too long to be stored in the string itself";
    all.numbers = {2, 5, 7};
    all.words = {"a", "", "another that is on the heap"};
    all.flags = {true, false, true, true};
    all.queue = {2, 3};
    all.queue.push_front(1);
    all.list = {"x", "y"};
    all.chain = {4, 5, 6};
    all.by_name = {{"k", 1}, {"a", 2}, {"z", 3}, {"ka", 4}, {"\xc3\xa9", 5}};
    all.by_number = {{3, {1, 2}}, {-1, {}}, {8, {9}}};
    all.repeats = {{1, "a"}, {1, "b"}, {2, "c"}, {1, "d"}};
    all.letters = {'q', 'b'};
    all.falling = {1, 3, 3, 2};
    all.hashed = {{"one", 1}, {"two", 2}, {"three", 3}};
    all.hashed_repeats = {{1, 10}, {2, 20}, {1, 11}};
    all.seen = {10, 20, 30};
    all.seen_again = {7, 7, 8};
    all.maybe = "yes";
    all.either = "second";
    all.unique = std::make_unique<Point>(Point{1, 2});
    all.weak = all.shared = std::make_shared<Point>(Point{3, 4});
    all.view = std::string_view("a part of this").substr(2, 4);
    all.span = primes;
}

static void containers()
{
    All empty, moved;
    fill(moved);
    All full = std::move(moved);
    SEE_ALL(empty), SEE_ALL(moved), SEE_ALL(full);

    std::array<int, 3> array{1, 2, 3};
    std::array<int, 0> no_array{};
    std::span<int, 3> fixed_span(array);
    std::initializer_list<int> listed = {8, 9};
    std::string names[2] = {"p", "q"};
    std::pair<int, std::string> pair{1, "one"};
    std::tuple<int, std::string, double, int &> tuple{1, "two", 3.5, array[2]};
    std::tuple<> no_tuple;
    std::set<Circle> circles{Circle()};
    std::list<Wide> aligned{{1}, {2}};
    std::map<char, long double> padded{{'a', 1.5}};
    std::optional<int> zero = 0;
    std::vector<std::unique_ptr<Point>> owners(2);
    owners[1] = std::make_unique<Point>(Point{5, 6});
    SEE(array), SEE(no_array), SEE(fixed_span), SEE(listed), SEE(names[1]), SEE(pair), SEE(tuple);
    SEE(no_tuple), SEE(circles), SEE(aligned), SEE(padded), SEE(zero), SEE(owners);

    SEE(full.numbers[2]), SEE(full.numbers.size()), SEE(full.numbers.at(1)), SEE(full.text[4]);
    SEE(full.numbers.front()), SEE(full.list.back()), SEE(full.numbers.data()[1]);
    SEE(full.by_name["k"]), SEE(full.by_name["z"]), SEE(full.by_number[3][1]);
    SEE(full.by_number[-1]), SEE(full.hashed["two"]), SEE(full.hashed.at("one"));
    SEE(full.by_name.count("k")), SEE(full.by_name.count("kb")), SEE(full.repeats.count(1));
    SEE(full.seen.contains(20)), SEE(full.seen.contains(21)), SEE(full.falling.count(3));
    SEE(full.unique->x), SEE(*full.unique), SEE(full.shared.get()->y), SEE(full.weak.expired());
    SEE(full.shared.use_count()), SEE(full.weak.lock()->x), SEE(!empty.unique), SEE(!full.shared);
    SEE(empty.unique == nullptr), SEE(empty.shared.use_count()), SEE(empty.weak.expired());
    SEE(*zero), SEE(!zero), SEE(zero.value()), SEE(empty.maybe.has_value()), SEE(!empty.maybe);
    SEE(full.maybe->size()), SEE(full.either.index()), SEE(full.view == "part");
    SEE(empty.list.empty()), SEE(owners[1]->y), SEE(pair.second), SEE(full.queue[0]);

    std::stack<int> stack;
    std::queue<int> fifo;
    std::priority_queue<int> heap;
    for (int n : {1, 3, 2})
        stack.push(n), fifo.push(n), heap.push(n);
    std::bitset<10> bits(0b1000000110);
    std::atomic<int> count = 7;
    std::atomic<bool> ready = true;
    std::atomic<Point *> latest = full.unique.get();
    std::reference_wrapper<std::vector<int>> wrapped = full.numbers;
    std::wstring wide = L"wide é, and long enough for the heap";
    std::u16string utf16 = u"\U0001F600!";
    std::u32string utf32 = U"é";
    std::u8string utf8 = u8"é";
    std::u16string_view utf16_view = utf16;
    Path path;
    path.push_back(4);
    SEE(stack.top()), SEE(fifo.front()), SEE(heap.top()), SEE(heap.size()), SEE(count + 1);
    SEE(count.load()), SEE(wrapped.get()), SEE(wide.size()), SEE(utf16.size()), SEE(path.cost);
    SEE(utf32[0] + 0), SEE(bits.test(1)), SEE(bits.size());
    announce("containers");
    std::fflush(stdout); // STOP containers
}

static void iterators()
{
    All all;
    fill(all);
    std::list<long> counting = {1, 2, 3};
    auto in_vector = all.numbers.begin() + 1, vector_end = all.numbers.end();
    auto in_text = all.text.cbegin() + 1;
    auto in_flags = all.flags.begin() + 2;
    auto in_deque = all.queue.begin() + 1, deque_end = all.queue.end();
    auto in_list = all.list.begin(), list_end = all.list.end();
    auto as_size = std::prev(counting.end()), counting_end = counting.end();
    auto in_chain = all.chain.begin(), chain_end = all.chain.end();
    auto in_map = all.by_name.find("k"), map_end = all.by_name.end();
    auto in_set = all.letters.cbegin(), set_end = all.letters.cend();
    auto in_hashed = all.hashed.find("two"), hashed_end = all.hashed.end();
    auto in_seen = all.seen.find(20);
    auto last = all.numbers.rbegin();
    auto last_entry = all.by_name.rbegin();
    auto last_listed = all.list.rbegin();
    std::set<char> nothing;
    auto nothing_end = nothing.end();
    SEE(*in_vector), SEE(in_vector[1]), SEE(*in_text), SEE(!*in_flags), SEE(*in_deque);
    SEE(*in_list), SEE(in_list->size()), SEE(*as_size), SEE(*in_chain), SEE(*in_map);
    SEE(in_map->second), SEE(*in_set), SEE(in_hashed->first), SEE(*in_seen), SEE(*last);
    SEE(last_entry->second), SEE(*last_listed), SEE(in_map == map_end), SEE(in_map == in_map);
    SEE(in_map != all.by_name.end()), SEE(map_end == all.by_name.end());
    SEE(hashed_end == all.hashed.end()), SEE(in_vector == all.numbers.end());
    SEE(vector_end == all.numbers.end()), SEE(list_end == all.list.end());
    SEE(in_list == all.list.begin()), SEE(*all.letters.begin());
    announce("iterators");
    std::fflush(stdout); // STOP iterators
}

static int twice(int n) // STOP function
{
    return 2 * n;
}

template <class T> static void destroy(void *object)
{
    delete static_cast<T *>(object);
}

template <class T> static std::unique_ptr<void, void (*)(void *)> erase(T *object)
{
    return {object, [](void *erased) { delete static_cast<T *>(erased); }};
}

static void owners()
{
    std::unique_ptr<Shape> shape = std::make_unique<Circle>();
    std::shared_ptr<Shape> shared_shape = std::make_shared<Circle>();
    std::shared_ptr<Point> as_base = std::make_shared<Labelled>(Labelled{{1, 2}, 3});
    std::shared_ptr<void> made = std::make_shared<Point>(Point{1, 2});
    std::shared_ptr<void> adopted(new Point{3, 4});
    std::shared_ptr<void> with_deleter(new Point{5, 6}, [shape = &shape](Point *p) { delete p; });
    std::shared_ptr<void> by_deleter(static_cast<void *>(new Point{7, 8}), destroy<Point>);
    std::shared_ptr<void> aliased(as_base, &as_base->y);
    std::shared_ptr<void> text = std::make_shared<std::string>("held");
    std::unique_ptr<void, void (*)(void *)> erased(new Point{9, 10}, destroy<Point>);
    auto erased_by_lambda = erase(new Point{11, 12});
    std::unique_ptr<void, void (*)(void *)> untyped(std::malloc(4), std::free);
    std::unique_ptr<int[]> block(new int[3]{4, 5, 6});
    auto number = std::make_unique<int>(42);
    auto list = std::make_shared<std::vector<int>>(2, 7);
    std::weak_ptr<Point> expired = std::make_shared<Point>();
    auto ring = std::make_shared<Link>();
    ring->next = std::make_shared<Link>(Link{1, ring, ring});
    std::any no_any, small_any = 5, large_any = std::string("in an any"), point_any = Point{1, 2};
    std::variant<int, Point> alternative = Point{3, 4};

    int offset = 3;
    std::string prefix = "p";
    std::function<int(int)> no_function, pointer = twice, functor = Adder{4};
    std::function<int(int)> small = [offset](int n) { return n + offset; };       // STOP small
    std::function<int(int)> large = [prefix](int n) { return n + prefix[0]; };    // STOP large
    std::function<int(int)> owning = [list](int n) { return n + list->front(); }; // STOP owning
    std::function<int(int)> bare = [](auto n) { return n; };                      // STOP bare
    SEE(block[2]), SEE(*number), SEE(number), SEE(list), SEE(list->size()), SEE((*list)[1]);
    SEE(ring->next->next->next->id), SEE(!no_function), SEE(!small), SEE(no_any.has_value());
    SEE(small_any.has_value()), SEE(expired.expired()), SEE(expired.use_count());
    announce("owners");
    ring->next.reset(); // STOP owners
}

static void huge()
{
    enum { COUNT = 30000 };
    std::vector<int> vector;
    std::vector<bool> flags;
    std::deque<int> deque;
    std::list<int> list;
    std::forward_list<int> chain;
    std::map<int, int> map;
    std::multimap<int, int> repeats;
    std::unordered_map<int, int> hashed;
    for (int i = 0; i < COUNT; i++) {
        vector.push_back(i), flags.push_back(i % 3 == 0), list.push_back(i);
        deque.push_front(COUNT - 1 - i), chain.push_front(COUNT - 1 - i);
        map[i] = hashed[i] = i;
        if (i < 1000)
            repeats.emplace(i / 300, i);
    }
    SEE(map[29999]), SEE(hashed[12345]), SEE(list.back()), SEE(map.count(30000)), SEE(deque[20001]);
    announce("huge");
    std::fflush(stdout); // STOP huge
}

// Where the first word lies that equals `word`.
template <class T> static size_t *word_in(T &object, size_t word)
{
    auto *at = reinterpret_cast<size_t *>(&object);
    while (*at != word)
        at++;
    return at;
}

static void garbage()
{
    enum { KINDS = 8, WORDS = sizeof(All) / sizeof(size_t) };
    alignas(All) static size_t memory[KINDS][WORDS];
    All *junk[KINDS];
    for (int kind = 0; kind < KINDS; kind++) {
        for (size_t &word : memory[kind]) {
            size_t random = size_t(std::rand()) << 33 ^ size_t(std::rand()) << 8 ^ 0x7777;
            const size_t words[] = {0xabababababababab, 0x2020202020202020, 0xfefefefefefefefe};
            word = kind < 3 ? words[kind] : random;
        }
        junk[kind] = reinterpret_cast<All *>(memory[kind]);
    }
    auto &overstated = *new std::map<int, int>{{1, 1}, {2, 2}, {3, 3}};
    *word_in(overstated, 3) = 1000000;
    auto &looped = *new std::forward_list<int>{1, 2, 3};
    void **first = *reinterpret_cast<void ***>(&*word_in(looped, size_t(&looped.front()) - 8));
    *static_cast<void **>(*first) = first;
    std::fflush(stdout); // STOP garbage
}

int main()
{
    containers();
    iterators();
    owners();
    huge();
    garbage();
}
