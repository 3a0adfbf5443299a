// A local of each kind that a TVM pass handles. Tests stop at the lines marked STOP.
#include "tvm_compat.h"

#include <cstring>

// Handles that hold what no constructor would put there, and are never destroyed.
template <typename T> union Forged {
    explicit Forged(const void *pointer)
    {
        std::memcpy(static_cast<void *>(&handle), &pointer, sizeof pointer);
    }
    ~Forged()
    {
    }
    T handle;
};

static void broken_handles()
{
    PrimExpr null_handle;
    const void *freed_at = (Var("gone") + 1).get();
    const void *freed_tensor_at = te::placeholder({4}, DataType::Float(32), "gone")->op.get();
    static const char noise[] = "this text is no object, however far one reads into it";
    static const uint64_t zeros[8] = {};
    Forged<PrimExpr> freed(freed_at), wild(reinterpret_cast<void *>(0xdeadbeef000));
    Forged<PrimExpr> garbage(noise), blank(zeros), odd(reinterpret_cast<void *>(0x1235));
    static const uint64_t counts[8] = {0x100000001}; // in tvm-ffi, a header for None
    Forged<PrimExpr> counted(counts);
    Forged<te::Operation> freed_op(freed_tensor_at);
    Forged<Array<PrimExpr>> garbage_array(noise);
    int sound = 7;
    std::cout << sound << std::endl; // STOP broken
}

static void long_arrays()
{
    Array<PrimExpr> hundred, huge;
    for (int k = 0; k < 100000; k++) {
        huge.push_back(k);
        if (k < 100)
            hundred.push_back(k);
    }
    PrimExpr deep = Var("v");
    for (int k = 0; k < 2000; k++)
        deep = Add(deep, k);
    std::cout << huge.size() << std::endl; // STOP arrays
}

int main()
{
    Var i("i"), j("j"), n("n"), x("x", DataType::Float(32)), wide("wide", DataType::Int(64));
    Buffer A = decl_buffer({n * 4}, DataType::Float(32), "A");
    Buffer B = decl_buffer({n}, DataType::Float(32), "B");
    PrimExpr four = 4;
    PrimExpr big = IntImm(DataType::Int(64), 4);
    PrimExpr negative = IntImm(DataType::Int(32), -3);
    PrimExpr truth = IntImm(DataType::Bool(), 1);
    PrimExpr half = FloatImm(DataType::Float(32), 1.5);
    PrimExpr precise = FloatImm(DataType::Float(64), 0.25);
    PrimExpr word = StringImm("say \"hi\"");
    PrimExpr index = i * 4 + 1;
    PrimExpr grouped = (i + j) * (n - (i - j));
    PrimExpr floors = floordiv(i + 1, 4) + floormod(j, n * 2);
    PrimExpr truncated = Div(i, j) + Mod(i, n);
    PrimExpr ratio = x / (x * half);
    PrimExpr clamped = min(max(i, 0), n);
    PrimExpr compared = i < n && (j >= 2 || i != j);
    PrimExpr ordered = (i <= j) == (j > n);
    PrimExpr negated = !(i == j);
    PrimExpr widened = Cast(DataType::Int(64), i) + wide;
    PrimExpr chosen = Select(i < n, x, half);
    PrimExpr called = tvm::exp(x);
    PrimExpr lanes = Ramp(i, 1, 4) + Broadcast(j, 4);
    PrimExpr load = BufferLoad(A, {index});
    Stmt store = BufferStore(B, load + half, {i});
    Stmt eval = Evaluate(index);
    Stmt guard = IfThenElse(i < n, store);
    Stmt branch = IfThenElse(i < n, store, eval);
    Stmt seq = SeqStmt({store, eval, store});
    Stmt loop = For(i, 0, n, ForKind::kSerial, guard);
    Stmt offset_loop = For(j, 2, n, ForKind::kParallel, store);
    Stmt wait = While(i < n, store);
    Range range = Range::FromMinExtent(0, n);

    te::Tensor input = te::placeholder({n, 8}, DataType::Float(32), "input");
    te::Tensor output = te::compute({n, 8}, [&](Var r, Var c) { return input(r, c) + half; },
                                    "output", "elementwise", {{"layout", String("NHWC")}});
    te::Operation op = output->op, source = input->op;
    IterVar axis = op.as<te::ComputeOpNode>() ? IterVar(range, j, kDataPar) : IterVar();

    const AddNode *add_node = index.as<AddNode>();
    const Object *base_pointer = store.get();
    const te::OperationNode *op_node = op.operator->();
    ObjectPtr<VarNode> owner = GetObjectPtr<VarNode>(const_cast<VarNode *>(i.get()));
    ObjectRef erased = index;
    const Stmt &stmt = store;

    String layout = "NHWC", sentence = "longer than the seven bytes that fit in place";
    std::string plain = "a std::string of some length";
    DataType dtype = DataType::Float(16, 4);
    Array<PrimExpr> numbers = {2, 5, 7}, nothing;
    Optional<PrimExpr> some = index, none;
    Map<String, Attribute> small = {{"layout", layout}, {"index", index}};
    Map<String, PrimExpr> dense;
    for (int k = 0; k < 40; k++)
        dense.Set("key" + std::to_string(k), k);
    dense.erase("key7");
    Map<Var, PrimExpr> bindings = {{i, four}, {Var("i"), index}};
#ifndef CLASSIC_TVM
    Any any_node = index, any_int = 42, any_float = 2.5, any_bool = true, any_none;
    Any any_text = "NCHW", any_dtype = DataType::Int(8);
    Optional<String> some_text = layout, no_text;
    Optional<int64_t> some_int = 5, no_int;
#endif

    ORACLE(i), ORACLE(four), ORACLE(big), ORACLE(negative), ORACLE(truth), ORACLE(half);
    ORACLE(precise), ORACLE(word), ORACLE(index), ORACLE(grouped), ORACLE(floors);
    ORACLE(truncated), ORACLE(ratio), ORACLE(clamped), ORACLE(compared), ORACLE(ordered);
    ORACLE(negated), ORACLE(widened), ORACLE(chosen), ORACLE(called), ORACLE(lanes), ORACLE(load);
    ORACLE(store), ORACLE(eval), ORACLE(guard), ORACLE(branch), ORACLE(seq), ORACLE(loop);
    ORACLE(offset_loop), ORACLE(wait), ORACLE(erased), ORACLE(stmt);
    int turns = 0; // STOP locals
    for (int k = 0; k < 1000; k++)
        turns += k; // STOP turn
    broken_handles();
    long_arrays();
    return turns == 0;
}
