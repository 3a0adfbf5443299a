// One unit of the large program. generate_large.py links many copies, each with a namespace of its
// own.
#include "large_node.h"

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>

namespace part0000
{

template <int N> struct Op : Node {
    std::vector<std::shared_ptr<Op>> operands;
    std::map<std::string, std::unique_ptr<Op>> regions;
    std::unordered_map<int, Op *> users;
    std::function<int(Op &)> fold;

    Op()
    {
        line = N;
        name = "op";
    }

    void grow()
    {
        operands.push_back(std::make_shared<Op>());
        regions["body"] = std::make_unique<Op>();
        users[N] = this;
        fold = [](Op &op) { return op.line; };
    }
};

template <int... N> Node *make(std::integer_sequence<int, N...> /*kinds*/)
{
    (Op<N>().grow(), ...);
    auto *op = new Op<0>;
    op->grow();
    return op;
}

static const bool added =
    (makers().push_back([] { return make(std::make_integer_sequence<int, 8>()); }), true);

} // namespace part0000
