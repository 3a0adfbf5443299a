// The layouts that home-made IRs have, sound and broken. own_ir.json has their views.
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

namespace ir
{

// ---- Lists ----

struct Link {
    Link *prev = this, *next = this;
    void append(Link *link)
    {
        *link = {prev, this};
        prev = prev->next = link;
    }
};
template <typename T> struct Ring {
    Link sentinel;
};
struct Header {
    long flags = 0;
};
struct Step : Header, Link {
    int id = 0;
};
struct Task {
    const char *name;
    Link queue;
};
struct Queue {
    Link head;
};

struct Cell {
    int value;
    Cell *next;
};
struct Chain {
    Cell *first;
};
struct Counted {
    Cell *first;
    int length;
};

struct Owned {
    int value;
    std::unique_ptr<Owned> next;
};
struct OwnedList {
    std::unique_ptr<Owned> first;
};

// ---- Tables ----

struct Slot {
    const char *key;
    int value;
};
struct Table {
    Slot *slots;
    unsigned capacity;
};
struct Buckets {
    Chain buckets[3];
};
struct Shape {
    int rank;
    long dims[4];
};
struct Word {
    const char *text;
    size_t size;
};
using Empty = const char *;
struct Names : std::vector<std::string> {
};

// ---- Classes by tag and by deleter ----

struct Value {
    uint8_t id;
};
struct Constant : Value {
    int number;
};
struct Inst : Value {
    enum Opcode { NEG, PHI } opcode;
};
struct Neg : Header, Inst {
    Value *operand;
};
struct Phi : Inst {
    Value *from[2];
};

struct Erased {
    void *object;
    void (*release)(void *);
};
template <typename T> void destroy(void *object)
{
    static_cast<T *>(object)->~T();
}

using Symbol = uint32_t;
const char *symbols[] = {"zero", "one"};

// ---- Plain pointer graphs ----

struct Named {
    virtual ~Named() = default;
    std::string name;
};
struct User {
    virtual ~User() = default;
    User *uses = nullptr;
};
struct Vertex : Named, User {
    Named *also = nullptr;
};

struct Odd {
    int present = 1, other = 2;
};

} // namespace ir

using namespace ir;

static void lists()
{
    Step steps[3];
    Ring<Step> ring, empty_ring, cut_ring;
    for (int i = 0; i < 3; i++) {
        steps[i].id = 10 + i;
        ring.sentinel.append(&steps[i]);
    }
    cut_ring.sentinel.next = nullptr;
    Task parse{"parse"}, lower{"lower"};
    Queue queue;
    queue.head.append(&parse.queue);
    queue.head.append(&lower.queue);

    Cell c{3, nullptr}, b{2, &c}, a{1, &b}, loop[3], lost{9, reinterpret_cast<Cell *>(0x10)};
    loop[0] = {4, &loop[1]};
    loop[1] = {5, &loop[2]};
    loop[2] = {6, &loop[1]};
    Chain chain{&a}, empty_chain{nullptr}, circle{loop}, dangling{&lost};
    std::vector<Cell> cells(100000);
    for (size_t i = 0; i < cells.size(); i++)
        cells[i] = {static_cast<int>(i), i + 1 < cells.size() ? &cells[i + 1] : nullptr};
    Counted counted{cells.data(), 100000}, overcounted{&b, 3};
    OwnedList owned{std::make_unique<Owned>(Owned{1, std::make_unique<Owned>(Owned{2, nullptr})})};

    const char *tombstone = reinterpret_cast<const char *>(1);
    Slot slots[] = {{nullptr, 0}, {"b", 2}, {tombstone, 7}, {"a", 1}};
    Table table{slots, 4}, garbage_table{slots, 0xfffffff0};
    Buckets buckets{{{&b}, {nullptr}, {&c}}};
    Shape shape{3, {1, 3, 224}};
    Word word{"addition", 3};
    Names names;
    names.emplace_back("n");
    std::vector<long> longs{5, 6};
    std::string text = "abc";
    Symbol symbol = 1;
    Odd odd;

    Constant seven{{0}, 7};
    Neg neg{{}, {{5}, Inst::NEG}, &seven};
    Phi phi{{{6}, Inst::PHI}, {&neg, &phi}};
    Value unknown{99}, *value = &phi, *negated = &neg, *stranger = &unknown;
    Erased erased{&shape, destroy<Shape>}, no_erased{}, foreign{&shape, operator delete };

    std::tuple<int, Value *> tagged{1, &neg};
    std::vector<Neg> negations(1500, neg);
    for (size_t i = 1; i < negations.size(); i++)
        negations[i].operand = &negations[i - 1];
    Value *deep = &negations.back();
    std::string filler(70000, 'x');
    const char *endless = filler.c_str(), *just_fits = endless + filler.size() - 65536;
    const wchar_t *wide = L"\u00e9t\u00e9";
    Empty emptied = "stale";

    Vertex top, left, bottom;
    top.name = "\"]; evil -> n0 [label=\"\\N &lt; <b>\n";
    left.name = "left";
    bottom.name = "bottom";
    top.uses = &left;
    top.also = &bottom;
    left.uses = &bottom;
    bottom.uses = &top;
    User *as_user = &top;
    as_user->uses = nullptr; // STOP all
}

int main()
{
    lists();
}
