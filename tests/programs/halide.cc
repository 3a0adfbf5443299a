// Halide's IR, with what Halide itself prints for it. The library has no debug info.
#include <Halide.h>

#include <future>
#include <iostream>
#include <sstream>

using namespace Halide;
using namespace Halide::Internal;

// A form feed follows each text.
template <class T> static void print_all(const char *title, const std::vector<T> &list)
{
    std::ostringstream texts; // Halide may colour what goes straight to std::cout
    for (const T &each : list)
        texts << each << "\f";
    std::cout << title << ":\f" << texts.str() << "end of " << title << std::endl;
}

class Halve : public IRMutator
{
    using IRMutator::visit;

    Expr visit(const Mul *op) override
    {
        Expr a = mutate(op->a); // STOP mutator
        return is_const(op->b, 86) ? a * 43 : Mul::make(a, op->b);
    }

    Expr visit(const Max *op) override
    {
        return op; // STOP max
    }
};

class Idle : public IRMutator
{
};

class Spoil : public IRMutator
{
    using IRMutator::visit;

    Expr visit(const Ramp *op) override
    {
        return Add::make(op, Expr(1.0));
    }
};

class Count : public IRVisitor
{
    using IRVisitor::visit;

    void visit(const Max *) override
    {
        count++; // STOP visitor
    }

  public:
    int count = 0;
};

static void values()
{
    Var x("x"), y("y");
    Expr sum = x * 4 + y, nothing, product = (max(x, y) + 1) * y;
    Type vector = Float(32, 8);
    Func blur("blur"), undefined("undefined");
    RDom r(0, 3, "r");
    blur(x, y) = x + y;
    blur(x, y) += r;
    Stmt store = Store::make("out", sum, x, Parameter(), const_true(), ModulusRemainder());
    Stmt scope = LetStmt::make("t", 3, Block::make(store, Evaluate::make(0)));
    Expr ramp = Ramp::make(x, 1, 4), buffer = Variable::make(type_of<halide_buffer_t *>(), "b");
    std::vector<Expr> exprs = {
        cast<uint8_t>(x) / 2,
        Expr(1.5f) + cast<float>(x) * 1e-9f,
        Expr(-2.25) * cast<double>(y),
        Expr(UINT64_MAX),
        Expr(std::string("a \"b\"\n\x01")),
        select(x < y && !(x == 3) || x >= 7, min(x, y), x % 5 - y),
        reinterpret<float>(x),
        buffer,
        Let::make("v", sum, Variable::make(Int(32), "v") != 2),
        Shuffle::make_interleave({ramp, Broadcast::make(y, 4)}),
        Shuffle::make({ramp}, {3, 0, 1}),
        VectorReduce::make(VectorReduce::Max, ramp, 2),
        blur(x + 1, y),
    };
    print_all("exprs", exprs);
    const Add *stale = Add::make(x, 12345).as<Add>();
    Count counter;
    counter.count = 0;        // STOP values
    Halve().mutate(product);  // STOP mutate
    product.accept(&counter); // STOP accept
    (void)stale;
}

static void lower()
{
    Var x("x"), y("y"), xi("xi"), yi("yi");
    ImageParam input(UInt(8), 2, "input");
    Func across("across"), down("down"), total("total"), out("out");
    RDom r(0, 64, "r");
    across(x, y) = cast<float>(input(x, y)) + input(x + 1, y) * 0.25f;
    down(x, y) = {across(x, y) + across(x, y + 1), x * 86};
    total(x) = 0;
    total(x) += down(x, r)[1];
    out(x, y) = cast<int16_t>(down(x, y)[0]) + total(x);
    out.tile(x, y, xi, yi, 16, 4, TailStrategy::GuardWithIf).vectorize(xi, 8).parallel(y);
    across.compute_at(out, x).vectorize(x, 4).prefetch(input, y, y, 2);
    down.compute_root().async();
    across.compute_at(down, y);
    total.compute_root().update().atomic().parallel(r);
    out.add_custom_lowering_pass(new Halve);
    out.add_custom_lowering_pass(new Idle);
    Module module = out.compile_to_module({input}, "pipeline", Target("x86-64-linux-sse41"));
    std::vector<Stmt> bodies;
    for (const LoweredFunc &function : module.functions())
        bodies.push_back(function.body);
    print_all("bodies", bodies);
    bodies.clear(); // STOP lowered
}

// Its ramps are all in a loop that the last steps move out of the statement.
static void outline(const std::string &where, IRMutator *custom_pass = nullptr)
{
    Var x("x"), y("y"), block("block"), thread("thread");
    Func rows("rows"), out("out");
    rows(x, y) = x + y;
    out(x, y) = rows(x, y) + rows(x, y + 3);
    rows.store_root().compute_at(out, y);
    out.vectorize(x, 4);
    Target target("x86-64-linux-sse41");
    if (where == "registers") // an error, since its size is not constant
        rows.store_in(MemoryType::Register);
    if (where != "folded")
        rows.store_at(out, y);
    if (where == "parallel") {
        out.parallel(y);
    } else if (where == "gpu") {
        rows.compute_inline().store_at(LoopLevel::inlined());
        out.gpu_tile(y, block, thread, 8);
        target.set_feature(Target::OpenCL);
    } else if (where == "hexagon") {
        out.hexagon().parallel(y);
        target.set_feature(Target::HVX);
    }
    if (custom_pass)
        out.add_custom_lowering_pass(custom_pass);
    Module module = out.compile_to_module({}, "pipeline", target);
    std::vector<Module> modules = module.submodules();
    modules.push_back(module);
    std::ostringstream texts;
    for (const Module &each : modules)
        for (const LoweredFunc &function : each.functions())
            if (function.name != "pipeline")
                texts << function << "\f";
    std::cout << texts.str() << std::flush;
}

// The error is thrown on one thread, and ends the program on another, after other work.
static void carry_an_error()
{
    std::future<void> failed = std::async(std::launch::async, outline, "parallel", new Spoil);
    failed.wait();
    outline("parallel");
    failed.get();
}

int main(int argc, char **argv)
{
    std::string mode = argc > 1 ? argv[1] : "";
    if (mode == "error") {
        try {
            Func("empty").compile_to_module({}); // STOP error
        } catch (const Error &error) {
            puts(error.what());
        }
        return 0;
    }
    if (mode == "outline") {
        outline(argv[2]);
    } else if (mode == "uncaught") {
        outline("parallel", new Spoil);
    } else if (mode == "carried") {
        carry_an_error();
    } else {
        if (mode != "lower")
            values();
        lower();
    }
}
