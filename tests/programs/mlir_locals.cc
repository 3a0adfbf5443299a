// A local of each kind that MLIR has, and a dialect of the program's own. For each local whose text
// MLIR can print, it writes a line of "name<TAB>text". Given a file, it loads and prints that.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Parser/Parser.h"

// Declaring these dialects needs none of their ops, which are slow to compile.
#include "mlir/Dialect/Affine/IR/AffineOpsDialect.h.inc"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOpsDialect.h.inc"
#include "mlir/Dialect/Func/IR/FuncOpsDialect.h.inc"
#include "mlir/Dialect/MemRef/IR/MemRefOpsDialect.h.inc"
#include "mlir/Dialect/SCF/IR/SCFOpsDialect.h.inc"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;

namespace toy
{
struct StructTypeStorage : TypeStorage {
    using KeyTy = ArrayRef<Type>;
    explicit StructTypeStorage(KeyTy elementTypes) : elementTypes(elementTypes)
    {
    }
    bool operator==(const KeyTy &key) const
    {
        return key == elementTypes;
    }
    static StructTypeStorage *construct(TypeStorageAllocator &allocator, const KeyTy &key)
    {
        return new (allocator.allocate<StructTypeStorage>())
            StructTypeStorage(allocator.copyInto(key));
    }
    ArrayRef<Type> elementTypes;
};

struct StructType : Type::TypeBase<StructType, Type, StructTypeStorage> {
    using Base::Base;
    static constexpr StringLiteral name = "toy.struct";
};

struct TokenType : Type::TypeBase<TokenType, Type, TypeStorage> {
    using Base::Base;
    static constexpr StringLiteral name = "toy.token";
};

enum class Unit { meter, second };

namespace
{
struct AmountAttrStorage : AttributeStorage {
    using KeyTy = std::pair<int, Unit>;
    explicit AmountAttrStorage(KeyTy key) : count(key.first), unit(key.second)
    {
    }
    bool operator==(const KeyTy &key) const
    {
        return key == KeyTy(count, unit);
    }
    static llvm::hash_code hashKey(const KeyTy &key)
    {
        return key.first;
    }
    static AmountAttrStorage *construct(AttributeStorageAllocator &allocator, const KeyTy &key)
    {
        return new (allocator.allocate<AmountAttrStorage>()) AmountAttrStorage(key);
    }
    int count;
    Unit unit;
};

struct AmountAttr : Attribute::AttrBase<AmountAttr, Attribute, AmountAttrStorage> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AmountAttr)
    using Base::Base;
    static constexpr StringLiteral name = "toy.amount";
};
} // namespace

struct ToyDialect : Dialect {
    explicit ToyDialect(MLIRContext *context) : Dialect("toy", context, TypeID::get<ToyDialect>())
    {
        addTypes<StructType, TokenType>();
        addAttributes<AmountAttr>();
    }
    static StringRef getDialectNamespace()
    {
        return "toy";
    }
};
} // namespace toy

static const char source[] = R"(func.func @sum(%a: f32, %m: memref<?x4xf32>, %n: index) -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %total = scf.for %i = %zero to %n step %one iter_args(%so_far = %a) -> f32 {
    %x = memref.load %m[%i, %one] : memref<?x4xf32>
    %y = arith.addf %so_far, %x : f32
    scf.yield %y : f32
  }
  %less = arith.cmpf olt, %total, %a fastmath<nnan> : f32
  cf.cond_br %less, ^done(%a : f32), ^done(%total : f32)
^done(%result: f32):
  %many:8 = "other.many"() {note = "hi"} : () -> (i1, i2, i3, i4, i5, i6, i7, i8)
  return %result : f32
})";

static void reached()
{
}

template <typename T> static void say(const char *name, T value)
{
    llvm::outs() << name << '\t' << value << '\n';
}
#define SAY(name) say(#name, name)

static Operation *first(Operation *root, StringRef name)
{
    for (Region &region : root->getRegions())
        for (Block &block : region)
            for (Operation &op : block)
                if (Operation *found = op.getName().getStringRef() == name ? &op : first(&op, name))
                    return found;
    return nullptr;
}

static Operation *create(Location location, ValueRange operands, TypeRange types)
{
    OperationState state(location, "other.loose");
    state.addOperands(operands);
    state.addTypes(types);
    return Operation::create(state);
}

static void stale(Location location, Value value)
{
    Operation *nullOp = nullptr;
    arith::AddFOp nullAdd;
    Value nullValue;
    Type nullType;
    Attribute nullAttribute;
    static const char noise[256] = "this is no object of MLIR's, whatever its handle may say";
    auto *wildOp = reinterpret_cast<Operation *>(const_cast<char *>(noise + 64));
    Type wildType = Type::getFromOpaquePointer(noise);
    Value wildValue = Value::getFromOpaquePointer(noise);
    AffineMap wildMap = AffineMap::getFromOpaquePointer(noise);
    Attribute unmapped = Attribute::getFromOpaquePointer(reinterpret_cast<void *>(64));
    Operation *detached = create(location, value, value.getType());
    Operation *broken = create(location, value, {});
    broken->getOpOperand(0).drop();
    Operation *erased = create(location, value, value.getType());
    Operation *erasedBare = create(location, {}, {});
    Value erasedResult = erased->getResult(0);
    Operation *reused = create(location, value, {});
    Block *freedBlock = new Block;
    delete freedBlock;
    erased->erase();
    erasedBare->erase();
    reused->erase();
    // Its memory goes to an array, whose elements are written over only its first words.
    std::vector<int64_t> sizes;
    sizes.reserve(14);
    sizes.assign({2, 3, 4});
    reached(); // STOP stale
    Value later = value;
    detached->erase();
    broken->erase();
}

static void locals(MLIRContext *context, OwningOpRef<ModuleOp> &owner)
{
    Builder builder(context);
    ModuleOp module = *owner;
    Operation *function = first(module, "func.func");
    Operation *loop = first(module, "scf.for");
    Operation *branch = first(module, "cf.cond_br");
    Operation *many = first(module, "other.many");
    Operation &compare = *first(module, "arith.cmpf");
    auto add = cast<arith::AddFOp>(first(module, "arith.addf"));
    auto constant = cast<arith::ConstantOp>(first(module, "arith.constant"));
    auto symbol = cast<SymbolOpInterface>(function);
    Region &region = function->getRegion(0);
    Block *body = add->getBlock();
    Block &exit = region.back();
    Value sum = add.getResult();
    Value last = many->getResult(7);
    OpResult total = loop->getResult(0);
    BlockArgument argument = body->getArgument(1);
    auto typed = cast<TypedValue<MemRefType>>(region.getArgument(1));
    OpOperand &operand = add->getOpOperand(1);
    OpFoldResult foldedValue = sum;
    OpFoldResult foldedAttribute = builder.getIndexAttr(4);
    Value pair[] = {sum, last};
    ValueRange values = ArrayRef<Value>(pair);
    ValueRange ofOperands = loop->getOperands();
    ValueRange ofResults = many->getResults().drop_front(5);
    OperandRange operands = add->getOperands();
    ResultRange results = many->getResults();
    TypeRange types(ofResults.take_back(2));
    auto operandTypes = loop->getOperandTypes();
    auto argumentTypes = body->getArgumentTypes();
    SuccessorRange successors = branch->getSuccessors();
    MutableOperandRange changeable(loop, 1, 2);
    auto users = total.getUsers();
    auto uses = sum.getUses();
    auto opUsers = loop->getUsers();
    arith::AddFOp::Adaptor adaptor(values, add);
    OperationName name = add->getName();
    NamedAttribute named = many->getAttrs().front();
    NamedAttrList list(many->getAttrs());
    ArrayRef<NamedAttribute> pairs = compare.getAttrs();
    MutableArrayRef<OpOperand> operandArray = add->getOpOperands();
    Block::iterator position = add->getIterator();
    auto regionOps = region.getOps();
    auto constants = region.getOps<arith::ConstantOp>();
    auto predecessors = exit.getPredecessors();
    OpBuilder atEnd = OpBuilder::atBlockEnd(&exit);
    IRRewriter rewriter(context);
    rewriter.setInsertionPoint(add);
    Dialect *dialect = add->getDialect();

    Type f32 = builder.getF32Type();
    IntegerType unsigned8 = builder.getIntegerType(8, false);
    MemRefType memref = typed.getType();
    RankedTensorType tensor = RankedTensorType::get({2, ShapedType::kDynamic}, f32);
    ShapedType shaped = VectorType::get({2}, f32);
    Type unranked = UnrankedTensorType::get(builder.getF64Type());
    FunctionType signature = builder.getFunctionType({f32, memref}, {});
    IntegerAttr answer = builder.getI32IntegerAttr(-42);
    FloatAttr third = builder.getF32FloatAttr(1.0F / 3);
    StringAttr text = builder.getStringAttr("a \"b\"\n");
    ArrayAttr array = builder.getI64ArrayAttr({1, 2, 3});
    DictionaryAttr dictionary = many->getAttrDictionary();
    DenseElementsAttr dense = DenseElementsAttr::get(shaped, ArrayRef<float>{1.5F, -2});
    TypedAttr typedAttribute = constant.getValue();
    AffineExpr expression = builder.getAffineDimExpr(0) * 4 - builder.getAffineSymbolExpr(0);
    AffineMap map = AffineMap::get(1, 1, expression);
    Location location = add.getLoc();
    Location unknown = builder.getUnknownLoc();
    Location call = CallSiteLoc::get(NameLoc::get(text, location), loop->getLoc());
    Location fused = FusedLoc::get({NameLoc::get(text), location}, answer, context);
    Location opaque = OpaqueLoc::get<Block *>(body, location);
    SAY(f32), SAY(unsigned8), SAY(memref), SAY(tensor), SAY(shaped), SAY(unranked), SAY(signature);
    SAY(answer), SAY(third), SAY(text), SAY(array), SAY(dictionary), SAY(dense),
        SAY(typedAttribute);
    SAY(expression), SAY(map), SAY(location), SAY(unknown), SAY(call), SAY(fused), SAY(opaque);
    llvm::outs().flush();

    Type members[] = {unranked, unranked};
    Type structure = toy::StructType::get(context, ArrayRef<Type>(members));
    Type token = toy::TokenType::get(context);
    Type holder = builder.getTupleType({structure, token});
    Attribute amount = toy::AmountAttr::get(context, 3, toy::Unit::second);
    reached(); // STOP locals
    for (int turn = 0; turn < 20; turn++)
        reached(); // STOP turn
    stale(location, sum);
}

static void long_block(MLIRContext *context)
{
    OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
    Block *huge = module->getBody();
    Type i32 = IntegerType::get(context, 32);
    huge->push_back(create(module->getLoc(), {}, i32));
    for (int i = 1; i < 100000; i++)
        huge->push_back(create(module->getLoc(), huge->back().getResult(0), i32));
    reached(); // STOP huge
}

static int load(MLIRContext *context, const char *path)
{
    OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(path, ParserConfig(context, false));
    if (!module)
        return 1;
    reached(); // STOP loaded
    return 0;
}

int main(int argc, char **argv)
{
    DialectRegistry registry;
    registry.insert<affine::AffineDialect, arith::ArithDialect, cf::ControlFlowDialect,
                    func::FuncDialect, memref::MemRefDialect, scf::SCFDialect>();
    registerLLVMDialectTranslation(registry); // which brings the LLVM dialect
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    context.loadDialect<toy::ToyDialect>();
    if (argc > 1)
        return load(&context, argv[1]);
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, &context, __FILE__);
    locals(&context, module);
    long_block(&context);
    return 0;
}
