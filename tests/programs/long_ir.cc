// IR of a given size in each shape that a long walk meets: long_ir SHAPE COUNT. Each number is its
// node's position. long_ir.json has the views.
#include <cstdlib>
#include <list>
#include <string>
#include <sys/resource.h>
#include <vector>

namespace ir
{

enum class Opcode { Load, Store, Fence };

struct Expr {
    virtual ~Expr() = default;
};
struct Leaf : Expr {
    int number = 0;
};
struct Binary : Expr {
    Expr *left = nullptr, *right = nullptr;
};
struct Sum : Binary {
};
struct Product : Binary {
};
struct Step {
    int number;
    Opcode opcode;
    Step *next;
};
struct Item {
    int number;
    Item *next;
};
struct Linked {
    Item *first;
};
struct Entry {
    std::string key;
    Leaf *value;
};
struct Table {
    std::vector<Entry> entries;
};
struct Formed {
    std::vector<Leaf *> leaves;
};

} // namespace ir

static ir::Leaf *make_leaf(int number)
{
    auto *leaf = new ir::Leaf;
    leaf->number = number;
    return leaf;
}

static ir::Expr *make_tree(int first, int leaves)
{
    if (leaves == 1)
        return make_leaf(first);
    auto *sum = new ir::Sum;
    sum->left = make_tree(first, leaves / 2);
    sum->right = make_tree(first + leaves / 2, leaves - leaves / 2);
    return sum;
}

// Then it is the stack that is long.
static void trap_at_depth(int depth)
{
    if (depth == 0)
        __builtin_trap();
    trap_at_depth(depth - 1);
}

int main(int, char **argv)
{
    const std::string shape = argv[1];
    const int count = std::atoi(argv[2]);
    ir::Step *chain = nullptr;
    ir::Linked linked{};
    ir::Formed formed;
    ir::Table table;
    std::vector<std::string> strings;
    ir::Expr *tree = make_tree(0, shape == "tree" ? count / 2 : 2);
    ir::Expr *product = new ir::Product;
    std::vector<ir::Leaf *> wide;
    std::list<ir::Leaf> listed;
    if (shape == "deep") {
        const rlimit stack = {100 << 20, RLIM_INFINITY};
        setrlimit(RLIMIT_STACK, &stack);
        trap_at_depth(count);
    }
    for (int i = 0; i < count; i++) {
        if (shape == "chain")
            chain = new ir::Step{count - 1 - i, ir::Opcode::Load, chain};
        else if (shape == "linked")
            linked.first = new ir::Item{count - 1 - i, linked.first};
        else if (shape == "formed")
            formed.leaves.push_back(make_leaf(i));
        else if (shape == "table")
            table.entries.push_back({std::to_string(i), make_leaf(i)});
        else if (shape == "strings")
            strings.push_back(std::to_string(i));
        else if (shape == "wide")
            wide.push_back(make_leaf(i));
        else if (shape == "listed")
            listed.emplace_back().number = i;
    }
    std::_Exit(product == tree); // STOP built
}
