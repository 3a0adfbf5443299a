// Walks, rewrites and converts the file that it is given, or fails in the way that it is asked to.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

#include <cassert>

#if LLVM_VERSION_MAJOR < 20
#define applyPatternsGreedily applyPatternsAndFoldGreedily
#endif

using namespace mlir;

namespace
{
struct MulToShift : OpRewritePattern<arith::MulIOp> {
    using OpRewritePattern::OpRewritePattern;

    LogicalResult matchAndRewrite(arith::MulIOp op, PatternRewriter &rewriter) const override
    {
        Value lhs = op.getLhs();                                          // STOP match
        rewriter.replaceOpWithNewOp<arith::ShLIOp>(op, lhs, op.getRhs()); // STOP replace
        return success();
    }
};

struct MarkSub : RewritePattern {
    explicit MarkSub(MLIRContext *context) : RewritePattern("arith.subi", 1, context)
    {
    }

    LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override
    {
        if (op->hasAttr("seen")) // STOP mark
            return failure();
        rewriter.modifyOpInPlace(op, [&] { op->setAttr("seen", rewriter.getUnitAttr()); });
        return success();
    }
};

struct DropNote : RewritePattern {
    explicit DropNote(MLIRContext *context) : RewritePattern("user.note", 1, context)
    {
    }

    LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override
    {
        rewriter.eraseOp(op);
        return success();
    }
};

struct LowerDiv : OpConversionPattern<arith::DivSIOp> {
    using OpConversionPattern::OpConversionPattern;

    LogicalResult matchAndRewrite(arith::DivSIOp op, OpAdaptor adaptor,
                                  ConversionPatternRewriter &rewriter) const override
    {
        Value lhs = adaptor.getLhs(); // STOP lower
        rewriter.replaceOpWithNewOp<arith::DivUIOp>(op, lhs, adaptor.getRhs());
        return success();
    }
};
} // namespace

int count;

void note(Operation *op)
{
    count += op != nullptr; // STOP noted
}

void look_at(ModuleOp module)
{
    auto on_mul = [&](arith::MulIOp op) {
        count += op->getNumOperands(); // STOP walked
    };
    llvm::function_ref<void(Operation *)> callback = note;
    Operation *last = &module.getBody()->back();                      // STOP accessors
    count += isa<arith::MulIOp>(last->getOperand(0).getDefiningOp()); // STOP casts
    callback(last);                                                   // STOP function_ref
    module.walk(on_mul);                                              // STOP walk
}

void fail(ModuleOp module, StringRef how)
{
    Operation *last = &module.getBody()->back();
    last->emitWarning("only a warning");
    if (how == "diagnostic")
        last->emitOpError("has ") << 2 << " faults in " // STOP emit
                                  << last->getOperand(0).getType();
    if (how == "cast")
        (void)cast<arith::MulIOp>(last); // STOP cast
    if (how == "fatal")
        llvm::report_fatal_error(Twine("no way to ") + how + " " + Twine(7)); // STOP fatal
    if (how == "unreachable")
        llvm_unreachable("no such kind");   // STOP unreachable
    assert(how != "assert" && "asked for"); // STOP assert
}

int main(int argc, char **argv)
{
    MLIRContext context;
    context.allowUnregisteredDialects();
    context.loadDialect<arith::ArithDialect>();
    OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
    if (!module)
        return 1;
    if (argc > 2) {
        fail(*module, argv[2]);
        return 0;
    }
    look_at(*module);

    RewritePatternSet rewrites(&context), lowerings(&context);
    rewrites.add<MulToShift, MarkSub, DropNote>(&context);
    FrozenRewritePatternSet frozen(std::move(rewrites));
    count += failed(applyPatternsGreedily(*module, frozen)); // STOP greedy

    ConversionTarget target(context);
    target.addLegalDialect<arith::ArithDialect>();
    target.addIllegalOp<arith::DivSIOp>();
    lowerings.add<LowerDiv>(&context);
    return failed(applyPartialConversion(*module, target, std::move(lowerings)));
}
