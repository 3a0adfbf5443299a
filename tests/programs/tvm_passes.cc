// A pipeline with a pass of the user's and some of TVM's.
#include "tvm_compat.h"

#ifdef CLASSIC_TVM
#include <tvm/tir/transform.h>
namespace lower = tvm::tir::transform;
#else
#include <tvm/tirx/transform.h>
namespace lower = tvm::tirx::transform;
#endif

#include <unistd.h>

using tvm::IRModule;
using tvm::transform::PassContext;

class ForToWhile : public StmtMutator
{
    Stmt VisitStmt_(const ForNode *op) final
    {
        return While(op->extent > Var("n"), Evaluate(op->min)); // STOP visit
    }
};

void run_pipeline(IRModule module)
{
    auto rewrite = [](PrimFunc function, IRModule, PassContext) {
        function.CopyOnWrite()->body = ForToWhile()(function->body);
        return function;
    };
    tvm::transform::Sequential pipeline({lower::Simplify(),
                                         lower::CreatePrimFuncPass(rewrite, 0, "my.ForToWhile", {}),
                                         lower::ConvertSSA()},
                                        "pipeline");
    module = pipeline(std::move(module)); // STOP run
    std::cout << "done" << std::endl;     // STOP done
}

int main(int argc, char **argv)
{
    Var i("i"), data("data", DataType::Handle());
    Buffer A = decl_buffer({8}, DataType::Int(32), "A");
    Stmt loop = For(i, 0, 8, ForKind::kSerial, BufferStore(A, Add(i, 0), {i}));
    PrimFunc function({data}, loop, tvm::VoidType(), {{data, A}});
    IRModule module(
        Map<tvm::GlobalVar, tvm::BaseFunc>{{tvm::GlobalVar("main"), std::move(function)}});
    run_pipeline(std::move(module));
    if (argc > 1)
        execv(argv[1], argv + 1);
}
