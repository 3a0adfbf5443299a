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

int main()
{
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
