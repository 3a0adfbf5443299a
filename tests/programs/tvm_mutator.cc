// A real mutator that gives a buffer another shape, and functions to call on its nodes.
#include "tvm_compat.h"

#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

class Widen : public StmtExprMutator
{
  public:
    Widen(const Buffer &from, const Buffer &to)
    {
        own_remap_[from.get()] = to;
#ifndef CLASSIC_TVM
        buffer_remap_.Set(from, to);
#endif
    }

  private:
    Stmt VisitStmt_(const BufferStoreNode *op) final
    {
        stores_++;
        return StmtExprMutator::VisitStmt_(op); // STOP visit
    }

    std::unordered_map<const BufferNode *, Buffer> own_remap_;
    std::map<std::string, int> counts_{{"b", 2}, {"a", 1}, {"c", 3}};
    std::set<int> lanes_{8, 4};
    std::vector<PrimExpr> bounds_{1, 2};
    std::unique_ptr<Range> range_ = std::make_unique<Range>(0, 4);
    std::shared_ptr<int> absent_;
    int stores_ = 0;
};

int lanes_of(const PrimExpr &expr)
{
    return expr.dtype().lanes() * 10;
}

class Rename : public StmtExprMutator
{
  public:
    PrimExpr VisitExpr_(const AddNode *op) final
    {
        PrimExpr a = VisitExpr(op->a);                  // STOP add
        return a + VisitExpr(op->b) * VisitExpr(op->b); // STOP sum
    }

    PrimExpr VisitExpr_(const VarNode *op) final
    {
        return Var(op->name_hint + "2"); // STOP var
    }

    Stmt VisitStmt_(const EvaluateNode *op) final
    {
        return StmtExprMutator::VisitStmt_(op); // STOP evaluate
    }

    Stmt Run(const Stmt &stmt)
    {
        return VisitStmt(stmt); // STOP run
    }
};

void walk_through()
{
#ifdef CLASSIC_TVM
    using Doubler = tvm::runtime::TypedPackedFunc<int(int)>;
#else
    using Doubler = tvm::ffi::TypedFunction<int(int)>;
#endif
    Doubler twice = [](int n) {
        return 2 * n; // STOP packed
    };
    Var x("x"), y("y");
    Stmt loop = For(x, 0, 4, ForKind::kSerial, Evaluate(Sub(x + y, 1))); // STOP handles
    int lanes = loop.as<ForNode>()->extent->dtype.lanes();               // STOP arrows
    lanes = twice(lanes);                                                // STOP ffi
    PostOrderVisit(loop, [&](const ObjectRef &) { lanes++; });           // STOP post_order
    Rename().Run(loop);                                                  // STOP rename
}

void fail(const std::string &how)
{
    int lanes = 3;
    if (how == "library")
        Add(PrimExpr(1), PrimExpr(1.5F)); // STOP mismatch
#ifdef CLASSIC_TVM
    ICHECK_EQ(lanes, 4) << "too few lanes"; // STOP classic_check
#else
    TVM_FFI_ICHECK_EQ(lanes, 4) << "too few lanes"; // STOP current_check
#endif
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        try {
            throw std::runtime_error("not one of TVM's");
        } catch (const std::runtime_error &) {
            std::string(argv[1]) == "steps" ? walk_through() : fail(argv[1]);
        }
        return 0;
    }
    Var i("i"), n("n");
    Buffer A = decl_buffer({n}, DataType::Float(32), "A");
    Buffer B = decl_buffer({n}, DataType::Float(32), "B");
    Buffer wide = decl_buffer({n * 2}, DataType::Float(32), "wide");
    PrimExpr shared = BufferLoad(A, {i});
    Stmt stmt = BufferStore(B, shared * shared + BufferLoad(A, {i + 1}), {i});
    Stmt loop = For(i, 0, n, ForKind::kSerial, SeqStmt({stmt, Evaluate(i)}));
    PrimExpr nothing;
    ORACLE(loop);
    Stmt unique = BufferStore(B, shared, {n}); // STOP built
    Widen(B, wide)(std::move(unique));
    for (int turn = 0; turn < 5; turn++) {
        Stmt each = BufferStore(turn < 3 ? A : B, turn % 2 ? shared + shared : shared, {turn});
        lanes_of(i); // STOP each
    }
}
