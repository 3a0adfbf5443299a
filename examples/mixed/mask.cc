// A pass for compile.py: the remainder of a division by a power of two becomes a mask.
#include <tvm/ffi/reflection/registry.h>
#include <tvm/tirx/op.h>
#include <tvm/tirx/stmt_functor.h>
#include <tvm/tirx/transform.h>

using namespace tvm;
using namespace tvm::tirx;

class MaskRemainders : public StmtExprMutator
{
    PrimExpr VisitExpr_(const FloorModNode *op) final
    {
        const IntImmNode *divisor = op->b.as<IntImmNode>();
        if (!divisor || divisor->value <= 0 || (divisor->value & (divisor->value - 1)) != 0)
            return StmtExprMutator::VisitExpr_(op);
        return VisitExpr(op->a) & IntImm(op->dtype, divisor->value - 1);
    }
};

static PrimFunc mask_remainders(PrimFunc function, IRModule, tvm::transform::PassContext)
{
    Stmt body = MaskRemainders()(function->body);
    function.CopyOnWrite()->body = body;
    return function;
}

TVM_FFI_STATIC_INIT_BLOCK()
{
    ffi::reflection::GlobalDef().def("my.MaskRemainders", [] {
        return tirx::transform::CreatePrimFuncPass(mask_remainders, 0, "my.MaskRemainders", {});
    });
}
