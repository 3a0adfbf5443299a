// `mlir_origins FILE PIPELINE` runs geo's passes, upstream's, and some that misbehave.
//
// With a third argument, it writes to that file what MLIR's own listeners and actions tell of each
// op. Each op gets a location of its own, `op:N`, by which irlens's histories are matched to those.
#define main geo_main
#include "../../examples/geo/geo.cc"
#undef main

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Config/llvm-config.h"

#include <deque>
#include <fstream>
#include <map>
#include <mutex>

#if LLVM_VERSION_MAJOR < 20
#define applyPatternsGreedily applyPatternsAndFoldGreedily
#endif

// ---- The oracle ----

struct Known {
    int number;
    std::string name, pass, pattern;
    Known *source = nullptr, *original = nullptr;
    bool replaces = false, isExact = false; // exact: a listener has seen all that was done to it
    std::string changedBy, erasedBy;
};

struct Work {
    std::string pass, pattern;
    Known *root = nullptr;
    int firstNumber = 0;
    bool listens = false;
};

static thread_local Work work;

struct Oracle : RewriterBase::Listener {
    bool isOn = false;
    std::recursive_mutex mutex;
    std::deque<Known> all;
    std::map<Operation *, Known *> living;
    Operation *top = nullptr;

    static Location tagOf(Operation *op, const Known *known)
    {
        return FileLineColLoc::get(op->getContext(), "op", known->number, 0);
    }

    Known *add(Operation *op)
    {
        all.push_back({int(all.size() + 1), op->getName().getStringRef().str(), work.pass,
                       work.pattern, work.root});
        all.back().isExact = work.listens;
        op->setLoc(tagOf(op, &all.back()));
        return living[op] = &all.back();
    }

    // Where no listener is told in time, a new op shows by having another's location.
    void sweep()
    {
        top->walk([&](Operation *op) {
            Known *known = living.count(op) ? living[op] : nullptr, *original = nullptr;
            if (auto site = dyn_cast<CallSiteLoc>(op->getLoc()))
                original = &all[cast<FileLineColLoc>(site.getCallee()).getLine() - 1];
            if (known && original == known)
                op->setLoc(tagOf(op, known));
            else if (!known || op->getLoc() != tagOf(op, known))
                add(op)->original = original;
        });
    }

    void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint before) override
    {
        std::lock_guard lock(mutex);
        if (work.listens && !before.isSet() && !living.count(op))
            add(op);
    }

    void notifyOperationModified(Operation *op) override
    {
        std::lock_guard lock(mutex);
        if (work.listens && !work.pattern.empty())
            living.at(op)->changedBy = work.pattern;
    }

    void notifyOperationReplaced(Operation *op, Operation *by) override
    {
        std::lock_guard lock(mutex);
        notifyOperationReplaced(op, by->getResults());
        if (work.listens && !by->getNumResults() && living.at(by)->number > work.firstNumber) {
            living[by]->source = living.at(op);
            living[by]->replaces = true;
        }
    }

    void notifyOperationReplaced(Operation *op, ValueRange values) override
    {
        std::lock_guard lock(mutex);
        for (Value value : values) {
            Operation *maker = value ? value.getDefiningOp() : nullptr;
            Known *known = living.count(maker) ? living[maker] : nullptr;
            if (!known || !living.count(op) || known->replaces)
                continue;
            bool isOfThisRewrite =
                known->number > work.firstNumber && known->pattern == work.pattern;
            if (work.listens ? isOfThisRewrite : known->source == living[op]) {
                known->source = living[op];
                known->replaces = true;
            }
        }
    }

    void notifyOperationErased(Operation *op) override
    {
        std::lock_guard lock(mutex);
        if (!work.listens)
            return;
        op->setLoc(tagOf(op, living.at(op)));
        living[op]->erasedBy = work.pass + "/" + work.pattern;
        living.erase(op);
    }

    void handle(function_ref<void()> run, const tracing::Action &action)
    {
        const auto *pattern = dyn_cast<ApplyPatternAction>(&action);
        const auto *pass = dyn_cast<PassExecutionAction>(&action);
        if (!pattern && (!pass || pass->getPass().getArgument().empty()))
            return run();
        Work outer = work;
        std::unique_lock lock(mutex);
        if (pattern && !work.listens)
            sweep();
        if (pattern) {
            std::string text;
            llvm::raw_string_ostream stream(text);
            pattern->print(stream);
            work.pattern = StringRef(text).split("pattern: ").second.rtrim('`').str();
            if (work.pattern.empty()) // it is a plain function, in a class that add() declares
                work.pattern = "add";
            work.root = living.at(cast<Operation *>(action.getContextIRUnits()[0]));
        } else {
            work = {pass->getPass().getArgument().str()};
            work.listens = work.pass == "greedy";
        }
        work.firstNumber = all.size();
        lock.unlock();
        run();
        lock.lock();
        if (!work.listens)
            sweep();
        else if (pass) // the folder takes the location from a constant that it moves
            pass->getOp()->walk([&](Operation *op) { op->setLoc(tagOf(op, living.at(op))); });
        work = outer;
    }

    // One line for each op, with tabs between its fields.
    void write(const char *path)
    {
        std::ofstream out(path);
        for (const Known &op : all) {
            const Known *from = op.original ? op.original : op.source;
            const char *relation = op.replaces  ? "inPlaceOf"
                                   : op.isExact ? "whileRewriting"
                                                : "any";
            out << op.number << '\t' << op.name << '\t' << op.pass << '\t' << op.pattern << '\t'
                << (op.original ? "cloneOf"
                    : from      ? relation
                                : "")
                << '\t' << (from ? from->number : 0) << '\t' << op.changedBy << '\t' << op.erasedBy
                << "\t\n";
        }
    }
} oracle;

// ---- Patterns ----

struct MulToShift : OpRewritePattern<arith::MulIOp> {
    using OpRewritePattern::OpRewritePattern;

    LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override
    {
        APInt factor;
        if (!matchPattern(op.getRhs(), m_ConstantInt(&factor)) || !factor.isPowerOf2())
            return failure();
        Value count = rewriter.create<arith::ConstantOp>(
            op.getLoc(), rewriter.getIntegerAttr(op.getType(), factor.logBase2()));
        rewriter.replaceOpWithNewOp<arith::ShLIOp>(op, op.getLhs(), count); // STOP shift
        return success();
    }
};

template <class From, class To> struct Turn : OpRewritePattern<From> {
    using OpRewritePattern<From>::OpRewritePattern;

    LogicalResult matchAndRewrite(From op, PatternRewriter &rewriter) const override
    {
        rewriter.replaceOpWithNewOp<To>(op, op.getLhs(), op.getRhs());
        return success();
    }
};

struct ToUnsigned : Turn<arith::DivSIOp, arith::DivUIOp> {
    using Turn::Turn;
};

struct ToSigned : Turn<arith::DivUIOp, arith::DivSIOp> {
    using Turn::Turn;
};

// The remainder that it makes cannot be legalised, so a conversion rolls it back.
struct DeadEnd : OpRewritePattern<arith::DivSIOp> {
    using OpRewritePattern::OpRewritePattern;

    LogicalResult matchAndRewrite(arith::DivSIOp op, PatternRewriter &rewriter) const override
    {
        rewriter.replaceOpWithNewOp<arith::RemSIOp>(op, op.getLhs(), op.getRhs());
        return success();
    }
};

struct ChangesAndFails : OpRewritePattern<arith::DivSIOp> {
    using OpRewritePattern::OpRewritePattern;

    LogicalResult matchAndRewrite(arith::DivSIOp op, PatternRewriter &rewriter) const override
    {
        op->setAttr("touched", rewriter.getUnitAttr());
        return failure();
    }
};

struct ClaimsSuccess : OpRewritePattern<arith::MulFOp> {
    using OpRewritePattern::OpRewritePattern;

    LogicalResult matchAndRewrite(arith::MulFOp op, PatternRewriter &rewriter) const override
    {
        return success();
    }
};

// ---- Passes ----

template <class Self, class Base> struct Named : PassWrapper<Self, Base> {
    StringRef getArgument() const override
    {
        return Self::argument;
    }
};

using FunctionPass = OperationPass<func::FuncOp>;

static void applyGreedily(Operation *op, RewritePatternSet &patterns)
{
    GreedyRewriteConfig config;
#if LLVM_VERSION_MAJOR < 21
    config.listener = oracle.isOn ? &oracle : nullptr;
#else
    config.setListener(oracle.isOn ? &oracle : nullptr);
#endif
    (void)applyPatternsGreedily(op, std::move(patterns), config);
}

struct Greedy : Named<Greedy, FunctionPass> {
    static constexpr const char *argument = "greedy";

    void runOnOperation() override
    {
        RewritePatternSet patterns(&getContext());
        for (RegisteredOperationName name : getContext().getRegisteredOperations())
            name.getCanonicalizationPatterns(patterns, &getContext());
        patterns.add<MulToShift>(&getContext());
        applyGreedily(getOperation(), patterns);
    }
};

template <class Self, class... Patterns> struct Applying : Named<Self, FunctionPass> {
    void runOnOperation() override
    {
        RewritePatternSet patterns(&this->getContext());
        patterns.add<Patterns...>(&this->getContext());
        applyGreedily(this->getOperation(), patterns);
    }
};

struct Lie : Applying<Lie, ChangesAndFails, ClaimsSuccess> {
    static constexpr const char *argument = "lie";
};

struct Circle : Applying<Circle, ToUnsigned, ToSigned> {
    static constexpr const char *argument = "circle";
};

struct Crash : Named<Crash, OperationPass<ModuleOp>> {
    static constexpr const char *argument = "crash";

    void runOnOperation() override
    {
        abort();
    }
};

struct Lower : Named<Lower, OperationPass<ModuleOp>> {
    static constexpr const char *argument = "lower";

    void runOnOperation() override
    {
        RewritePatternSet patterns(&getContext());
        patterns.add<DeadEnd>(&getContext(), 2);
        patterns.add<ToUnsigned>(&getContext());
        populateSCFToControlFlowConversionPatterns(patterns);
        ConversionTarget target(getContext());
        target.addLegalDialect<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect>();
        target.addIllegalDialect<scf::SCFDialect>();
        target.addIllegalOp<arith::DivSIOp, arith::RemSIOp>();
        ConversionConfig config;
        config.listener = oracle.isOn ? &oracle : nullptr;
        if (failed(applyPartialConversion(getOperation(), target, std::move(patterns), config)))
            signalPassFailure();
    }
};

int main(int argc, char **argv)
{
    PassRegistration<Greedy>();
    PassRegistration<Lie>();
    PassRegistration<Circle>();
    PassRegistration<Crash>();
    PassRegistration<Lower>();
    PassRegistration<geo::LowerToLLVM>();
    registerInlinerPass();
    DialectRegistry registry;
    func::registerInlinerExtension(registry);
    MLIRContext context(registry);
    context.loadDialect<geo::GeoDialect, arith::ArithDialect, func::FuncDialect, scf::SCFDialect,
                        cf::ControlFlowDialect, LLVM::LLVMDialect>();
    OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
    PassManager passes(&context);
    if (!module || failed(parsePassPipeline(argv[2], passes)))
        return 2;
    oracle.isOn = argc > 3;
    if (oracle.isOn) {
        oracle.top = *module;
        oracle.sweep();
        context.registerActionHandler([](function_ref<void()> run, const tracing::Action &action) {
            oracle.handle(run, action);
        });
    }
    // As Triton does, it can keep a copy of its input, and leave the module to outlive its context.
    bool keeps = getenv("KEEP_MODULES");
    OwningOpRef<ModuleOp> copy = keeps ? module->clone() : ModuleOp();
    bool hasFailed = failed(passes.run(*module));
    if (keeps)
        module.release();
    if (oracle.isOn)
        oracle.write(argv[3]);
    return hasFailed; // STOP done
}
