// A pipeline with two passes of the user's: one with an argument, and one with only a class.
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace
{
struct MarkPass : PassWrapper<MarkPass, OperationPass<ModuleOp>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MarkPass)

    StringRef getArgument() const override
    {
        return "mark-module";
    }

    void runOnOperation() override
    {
        ModuleOp module = getOperation();
        module->setAttr("user.mark", UnitAttr::get(&getContext())); // STOP mark
    }
};
} // namespace

namespace toy
{
struct RefusePass : PassWrapper<RefusePass, OperationPass<ModuleOp>> {
    void runOnOperation() override
    {
        signalPassFailure();
    }
};
} // namespace toy

int main()
{
    MLIRContext context(MLIRContext::Threading::DISABLED);
    OwningOpRef<ModuleOp> module =
        parseSourceString<ModuleOp>("module @outer { module @inner {} }", &context);
    PassManager passes(&context);
    passes.addNestedPass<ModuleOp>(std::make_unique<MarkPass>());
    passes.addPass(std::make_unique<toy::RefusePass>());
    bool refused = failed(passes.run(*module)); // STOP run
    return !refused;                            // STOP done
}
