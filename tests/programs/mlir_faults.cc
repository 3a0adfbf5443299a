// An opt tool with a dialect of its own, and a pass for each way in which a compiler fails. Each
// goes wrong on the op that has the attribute `bad`.
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <thread>

using namespace mlir;

#define TOY_OP(Class, name)                                                                        \
    struct Class : Op<Class, OpTrait::OneResult, OpTrait::VariadicOperands> {                      \
        using Op::Op;                                                                              \
        static StringRef getOperationName()                                                        \
        {                                                                                          \
            return name;                                                                           \
        }                                                                                          \
        static ArrayRef<StringRef> getAttributeNames()                                             \
        {                                                                                          \
            return {};                                                                             \
        }                                                                                          \
        LogicalResult verify()                                                                     \
        {                                                                                          \
            if ((*this)->getNumOperands() > 1)                                                     \
                return emitOpError("takes one operand at most");                                   \
            return success();                                                                      \
        }                                                                                          \
    }

namespace toy
{
TOY_OP(HighOp, "toy.high");
TOY_OP(MiddleOp, "toy.middle");
TOY_OP(LowOp, "toy.low");

struct ToyDialect : Dialect {
    explicit ToyDialect(MLIRContext *context) : Dialect("toy", context, TypeID::get<ToyDialect>())
    {
        addOperations<HighOp, MiddleOp, LowOp>();
    }
    static StringRef getDialectNamespace()
    {
        return "toy";
    }
};

void replace(PatternRewriter &rewriter, Operation *op, StringRef name)
{
    OperationState state(op->getLoc(), name, op->getOperands(), op->getResultTypes());
    rewriter.replaceOp(op, rewriter.create(state));
}

struct HighToLow : OpRewritePattern<HighOp> {
    explicit HighToLow(MLIRContext *context) : OpRewritePattern(context, 3)
    {
    }
    LogicalResult matchAndRewrite(HighOp op, PatternRewriter &rewriter) const override
    {
        if (op->hasAttr("bad"))
            return rewriter.notifyMatchFailure(op, Twine("it has ") + Twine(1) + " bad attribute");
        replace(rewriter, op, "toy.low");
        return success();
    }
};

struct HighToMiddle : OpRewritePattern<HighOp> {
    using OpRewritePattern::OpRewritePattern;
    LogicalResult matchAndRewrite(HighOp op, PatternRewriter &rewriter) const override
    {
        replace(rewriter, op, "toy.middle");
        return success();
    }
};

struct MiddleToLow : OpRewritePattern<MiddleOp> {
    using OpRewritePattern::OpRewritePattern;
    LogicalResult matchAndRewrite(MiddleOp op, PatternRewriter &rewriter) const override
    {
        return rewriter.notifyMatchFailure(
            op, [&](Diagnostic &why) { why << "cannot lower " << op->getResult(0).getType(); });
    }
};

struct AnyToNothing : RewritePattern {
    explicit AnyToNothing(MLIRContext *context) : RewritePattern(MatchAnyOpTypeTag(), 9, context)
    {
    }
    LogicalResult matchAndRewrite(Operation *, PatternRewriter &) const override
    {
        return failure();
    }
};

struct MarkFunction : OpRewritePattern<HighOp> {
    using OpRewritePattern::OpRewritePattern;
    LogicalResult matchAndRewrite(HighOp op, PatternRewriter &rewriter) const override
    {
        Operation *function = op->getParentOp();
        rewriter.modifyOpInPlace(function,
                                 [&] { function->setAttr("marked", rewriter.getUnitAttr()); });
        replace(rewriter, op, "toy.low");
        return success();
    }
};

struct CheckHigh : OpRewritePattern<HighOp> {
    using OpRewritePattern::OpRewritePattern;
    LogicalResult matchAndRewrite(HighOp high, PatternRewriter &) const override
    {
        Type type = high->getResult(0).getType();
        assert(!high->hasAttr("bad") && type); // STOP assertion
        return failure();
    }
};

struct EraseHigh : OpRewritePattern<HighOp> {
    using OpRewritePattern::OpRewritePattern;
    LogicalResult matchAndRewrite(HighOp high, PatternRewriter &rewriter) const override
    {
        if (!high->hasAttr("bad"))
            return failure();
        rewriter.replaceOp(high, high->getOperand(0));
        return success(high->getBlock()->getParent()); // STOP erased
    }
};

Operation *find_bad(Operation *root)
{
    Operation *found = nullptr;
    root->walk([&](Operation *op) { found = op->hasAttr("bad") ? op : found; });
    return found;
}

void crash_on(Operation *victim)
{
    if (victim)
        *reinterpret_cast<volatile int *>(16) = 1; // STOP crash
}

template <typename Pattern> void apply(Operation *root)
{
    RewritePatternSet patterns(root->getContext());
    patterns.add<Pattern>(root->getContext());
    (void)applyPatternsAndFoldGreedily(root, std::move(patterns));
}

template <typename... Others> LogicalResult lower(Operation *root)
{
    ConversionTarget target(*root->getContext());
    target.addLegalOp<LowOp>();
    target.addIllegalOp<HighOp, MiddleOp>();
    target.addDynamicallyLegalOp<func::FuncOp>(
        [](Operation *op) { return !op->hasAttr("marked"); });
    RewritePatternSet patterns(root->getContext());
    patterns.add<AnyToNothing, HighToLow, HighToMiddle, MiddleToLow, Others...>(root->getContext());
    return applyPartialConversion(root, target, std::move(patterns));
}

LogicalResult plant(StringRef fault, Operation *root)
{
    if (fault == "lower")
        return lower(root);
    if (fault == "mark")
        return lower<MarkFunction>(root);
    if (fault == "try") {
        ScopedDiagnosticHandler quiet(root->getContext(), [](Diagnostic &) { return success(); });
        root->emitError("this one is handled");
    }
    if (fault == "spoil" && find_bad(root))
        find_bad(root)->insertOperands(0, find_bad(root)->getOperand(0));
    if (fault == "check")
        apply<CheckHigh>(root);
    if (fault == "erase")
        apply<EraseHigh>(root);
    if (fault == "greedy")
        apply<HighToLow>(root);
    if (fault == "crash")
        crash_on(find_bad(root));
    if (fault == "spawn")
        std::thread(crash_on, find_bad(root)).join();
    if (fault == "exit")
        exit(3);
    if (fault == "give-up")
        llvm::report_fatal_error("no way on");
    return success();
}

struct FaultPass : PassWrapper<FaultPass, OperationPass<>> {
    explicit FaultPass(StringRef fault) : argument(("toy-" + fault).str())
    {
    }
    FaultPass(const FaultPass &other) : PassWrapper(other), argument(other.argument)
    {
    }
    StringRef getArgument() const override
    {
        return argument;
    }
    void runOnOperation() override
    {
        if (armed && failed(plant(getArgument().drop_front(strlen("toy-")), getOperation())))
            signalPassFailure();
    }

    std::string argument;
    Option<bool> armed{*this, "armed", llvm::cl::init(true)};
};
} // namespace toy

int main(int argc, char **argv)
{
    // A registry keeps one class for each argument, which may be the same class.
    for (const char *fault : {"lower", "try", "spoil", "check", "erase", "greedy", "crash", "spawn",
                              "exit", "give-up", "mark", "nothing"})
        registerPass([fault] { return std::make_unique<toy::FaultPass>(fault); });
    DialectRegistry registry;
    registry.insert<toy::ToyDialect, func::FuncDialect>();
    return asMainReturnCode(MlirOptMain(argc, argv, "faults", registry));
}
