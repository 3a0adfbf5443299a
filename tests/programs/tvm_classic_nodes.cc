// The statements, functions and tensors that only classic TVM has, and Relay.
#include "tvm_compat.h"

#include <tvm/ir/module.h>
#include <tvm/relax/expr.h>
#include <tvm/relax/struct_info.h>
#include <tvm/relay/adt.h>
#include <tvm/relay/expr.h>
#include <tvm/relay/function.h>
#include <tvm/relay/op.h>
#include <tvm/tir/function.h>

namespace relax = tvm::relax;
namespace relay = tvm::relay;

int main()
{
    DataType real = DataType::Float(32);
    Var i("i"), j("j"), n("n"), handle("handle", DataType::Handle());
    Buffer B = decl_buffer({n}, real, "B", "shared");
    Range all = Range::FromMinExtent(0, n);
    Stmt store = BufferStore(B, FloatImm(real, 1.5), {i});
    Stmt let = LetStmt(j, i + 1, store);
    Stmt check = AssertStmt(i < n, StringImm("too far"), store);
    Stmt allocate = Allocate(B->data, real, {n}, const_true(), DeclBuffer(B, store));
    Stmt realize = BufferRealize(B, {all}, const_true(), store);
    Block block({IterVar(all, i, kDataPar)}, {}, {BufferRegion::FromPoint(B, {i})}, "fill", store);
    Stmt loop = For(j, 0, n, ForKind::kSerial, BlockRealize({j}, const_true(), block));
    PrimFunc function({handle, n}, loop, tvm::VoidType(), {{handle, B}});
    tvm::IRModule module({{tvm::GlobalVar("fill"), function}});

    relay::Var x("x", tvm::TensorType({2, 3}, real)), y("y", tvm::Type());
    relay::Expr relu = relay::Call(tvm::Op::Get("nn.relu"), {x});
    relay::Expr body = relay::Let(y, relu, relay::TupleGetItem(relay::Tuple({x, y}), 1));
    relay::Function network({x}, body, tvm::Type(), {});
    relay::Expr cell = relay::RefWrite(relay::RefCreate(x), relay::RefRead(y));
    relay::Pattern pair = relay::PatternTuple({relay::PatternVar(y), relay::PatternWildcard()});
    relay::Expr match = relay::Match(x, {relay::Clause(pair, y)});

    relax::TensorStructInfo matrix(real, 2);
    relax::Var u("u", matrix), w("w", matrix);
    relax::BindingBlock bindings(
        {relax::VarBinding(w, relax::Call(tvm::Op::Get("relax.add"), {u, u}))});
    relax::Function doubled({u}, relax::SeqExpr({bindings}, w), matrix);

    auto array = tvm::runtime::NDArray::Empty({2, 2}, DataType::Int(16), {kDLCPU, 0});
    const int16_t numbers[] = {1, -2, 3, 4};
    array.CopyFromBytes(numbers, sizeof numbers);
    DLTensor plain = *array.operator->(), remote = plain, broken = plain;
    remote.device = {kDLCUDA, 1};
    broken.ndim = -5;
    return plain.ndim + remote.ndim + broken.ndim + 1; // STOP nodes
}
