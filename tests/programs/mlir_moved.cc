// Stands for the versions of MLIR that are yet to come. It has the real MLIR parse a module, and
// then copies the objects into a layout in which one thing has changed, once for each such change.
// It is built without debug info.
#include "mlir_moved.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/Parser/Parser.h"

#include <map>
#include <sys/mman.h>

using namespace mlir;

static const char source[] = R"(
func.func @f(%a: i32, %b: i32, %c: i1) -> i32 {
  %one = arith.constant 1 : i32
  %sum = call @f(%a, %one, %c) : (i32, i32, i1) -> i32
  %many:9 = "x.many"(%sum, %b, %b) {map = affine_map<(d0, d1)[s0] -> (d1 + s0, d0 * 3, s0)>,
      set = affine_set<(d0)[s0, s1] : (d0 - s1 >= 0, s0 - 7 == 0)>}
      : (i32, i32, i32) -> (i32, i8, i32, i32, i32, i32, i16, f32, i32)
  %both:2 = "x.both"(%many#8) ({
    "x.yield"(%many#7, %many#6) : (f32, i16) -> ()
  }, {
  ^bb0(%inner: i64):
    "x.yield"(%inner) : (i64) -> ()
  }, {}) : (i32) -> (i32, i32)
  "x.branch"(%c, %both#1, %a)[^left, ^right] : (i1, i32, i32) -> ()
^left:
  cf.br ^right(%b, %sum : i32, i32)
^right(%x: i32, %y: i32):
  return %y : i32
}
)";

#define INSERT(readable, first, last, offset)                                                      \
    {                                                                                              \
        #first " at " #offset, readable,                                                           \
        {{first, last, offset, 8}}                                                                 \
    }
#define MEMBER(class, offset) INSERT(true, class, class, offset)
// Four bytes, and four more of padding before the next pointer.
#define NARROW(readable, class, offset, padding)                                                   \
    {                                                                                              \
        #class " at " #offset ", narrow", readable,                                                \
        {                                                                                          \
            {class, class, offset, 4}, {class, class, padding, 4}                                  \
        }                                                                                          \
    }

static const Change changes[] = {
    {"nothing", true},
    {"as in LLVM 24", true, {{BLOCK, BLOCK, 32, 8}, {REGION, REGION, 24, 8}}},
    MEMBER(OPERATION, 0),
    MEMBER(OPERATION, 16),
    MEMBER(OPERATION, 24),
    MEMBER(OPERATION, 32),
    NARROW(true, OPERATION, 36, 48),
    NARROW(true, OPERATION, 40, 48),
    NARROW(true, OPERATION, 44, 48),
    NARROW(false, OPERATION, 47, 48),
    MEMBER(OPERATION, 48),
    MEMBER(OPERATION, 56),
    MEMBER(OPERATION, 64),
    MEMBER(OPERAND_STORAGE, 0),
    NARROW(false, OPERAND_STORAGE, 4, 8),
    INSERT(false, OPERAND_STORAGE, OPERAND_STORAGE, 8),
    MEMBER(OPERAND_STORAGE, 16),
    MEMBER(USE, 0),
    MEMBER(USE, 8),
    MEMBER(USE, 16),
    MEMBER(USE, 24),
    MEMBER(USE, 32),
    MEMBER(REGION, 0),
    MEMBER(REGION, 16),
    MEMBER(REGION, 24),
    MEMBER(BLOCK, 0),
    MEMBER(BLOCK, 8),
    MEMBER(BLOCK, 24),
    MEMBER(BLOCK, 32),
    MEMBER(BLOCK, 48),
    INSERT(true, NEAR_RESULT, ARGUMENT, 0),
    INSERT(true, NEAR_RESULT, ARGUMENT, 8),
    INSERT(true, NEAR_RESULT, ARGUMENT, 16),
    INSERT(false, FAR_RESULT, FAR_RESULT, 16),
    INSERT(false, FAR_RESULT, FAR_RESULT, 24),
    MEMBER(ARGUMENT, 16),
    MEMBER(ARGUMENT, 24),
    MEMBER(ARGUMENT, 32),
    INSERT(false, ABSTRACT, ABSTRACT, 0),
    MEMBER(ABSTRACT, 8),
    MEMBER(ABSTRACT, 144),
    MEMBER(DIALECT, 8),
    MEMBER(OP_NAME, 8),
    MEMBER(OP_NAME, 16),
    MEMBER(OP_NAME, 96),
    INSERT(true, DIM_EXPR, BINARY_EXPR, 0),
    INSERT(true, DIM_EXPR, BINARY_EXPR, 8),
    INSERT(true, DIM_EXPR, BINARY_EXPR, 12),
    MEMBER(CONSTANT_EXPR, 16),
    MEMBER(BINARY_EXPR, 24),
    MEMBER(MAP, 0),
    MEMBER(MAP, 4),
    MEMBER(MAP, 8),
    MEMBER(MAP, 24),
    MEMBER(SET, 0),
    MEMBER(SET, 4),
    MEMBER(SET, 8),
    MEMBER(SET, 24),
    {"values numbered otherwise", false, {}, 1, 0},
    {"one affine operator more", false, {}, 0, 1},
};

static uint64_t &word(uint64_t address)
{
    return *reinterpret_cast<uint64_t *>(address);
}

template <typename T> static uint64_t address_of(const T *pointer)
{
    return reinterpret_cast<uint64_t>(pointer);
}

class Copier
{
  public:
    // New members are filled with copies of `filler`.
    Copier(const Change &change, uint32_t filler) : change(change), filler(filler)
    {
        next = address_of(
            mmap(nullptr, 1 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        next_shared = next + (1 << 15);
    }

    void add(Operation *op)
    {
        allocate();
        for (OpResult result : llvm::reverse(op->getResults())) {
            bool is_far = result.getResultNumber() >= 6;
            place(is_far ? FAR_RESULT : NEAR_RESULT, address_of(result.getAsOpaquePointer()),
                  is_far ? 24 : 16);
        }
        uint64_t end = place(OPERATION, address_of(op), sizeof *op);
        if (!op->hasTrait<OpTrait::ZeroOperands>() || op->getNumOperands())
            end = place(OPERAND_STORAGE, end, sizeof(detail::OperandStorage));
        end = place(PLAIN, end, op->getPropertiesStorageSize());
        for (unsigned i = 0; i < op->getNumSuccessors(); i++)
            end = place(USE, end, sizeof(BlockOperand));
        for (unsigned i = 0; i < op->getNumRegions(); i++)
            end = place(REGION, end, sizeof(Region));
        for (unsigned i = 0; i < op->getNumOperands(); i++)
            end = place(USE, end, sizeof(OpOperand));
        ends[end] = next;

        add(op->getName());
        add(op->getLoc());
        add(op->getRawDictionaryAttrs());
        add(op->getAttrDictionary());
        for (Type type : op->getResultTypes())
            add(TypeAttr::get(type));
    }

    void add(Block *block)
    {
        allocate();
        place(BLOCK, address_of(block), sizeof *block);
        if (!block->getNumArguments())
            return;
        allocate();
        uint64_t end = place(PLAIN, address_of(block->args_begin()), 8 * block->getNumArguments());
        ends[end] = next;
        for (BlockArgument argument : block->getArguments()) {
            allocate();
            place(ARGUMENT, address_of(argument.getAsOpaquePointer()),
                  sizeof(detail::BlockArgumentImpl));
            add(argument.getLoc());
            add(TypeAttr::get(argument.getType()));
        }
    }

    // Nothing of the context can be used after this.
    void copy()
    {
        for (auto &[from, piece] : pieces)
            copy(from, piece);
        for (auto &[from, piece] : pieces)
            if (piece.to != from)
                memset(reinterpret_cast<void *>(from), 0xa5, piece.size);
    }

    uint64_t translate(uint64_t pointer, bool is_inner = false) const
    {
        uint64_t tag = pointer % 8, address = pointer - tag;
        auto after = pieces.upper_bound(address);
        if (after != pieces.begin()) {
            auto &[from, piece] = *std::prev(after);
            if (address == from && !is_inner)
                return piece.to + tag;
            if (address - from < piece.size)
                return piece.to + change.moved(piece.of, address - from) + tag;
        }
        return ends.count(pointer) ? ends.at(pointer) : pointer;
    }

  private:
    struct Piece {
        Class of;
        uint64_t size, to;
    };

    // As malloc() does, with a word before that is no pointer to the heap.
    void allocate()
    {
        next = (next + 8 + 15) / 16 * 16;
        word(next - 8) = address_of(&change);
    }

    uint64_t place(Class of, uint64_t from, uint64_t size)
    {
        if (size) {
            pieces[from] = {of, size, next};
            next += change.moved(of, size);
        }
        return from + size;
    }

    // MLIR's own code still has to find what does not change.
    void add_shared(Class of, uint64_t from, uint64_t size)
    {
        if (pieces.count(from))
            return;
        if (of < DIM_EXPR && change.moved(of, size) == size) {
            pieces[from] = {of, size, from};
            return;
        }
        // Away from the ops, since these lead to the heap, where the other copies were made.
        std::swap(next, next_shared);
        allocate();
        place(of, from, size);
        std::swap(next, next_shared);
    }

    void add(OperationName name)
    {
        add_shared(OP_NAME, address_of(name.getAsOpaquePointer()), sizeof(OperationName::Impl));
        add(name.getIdentifier());
        for (StringAttr attribute_name : name.getAttributeNames())
            add(attribute_name);
    }

    template <typename Handle, typename Abstract> void add(Handle handle, const Abstract &abstract)
    {
        add_shared(PLAIN, address_of(handle.getAsOpaquePointer()), 8);
        add_shared(ABSTRACT, address_of(&abstract), sizeof abstract);
        add_shared(DIALECT, address_of(&handle.getDialect()), sizeof(Dialect));
    }

    void add(AffineExpr whole)
    {
        whole.walk([&](AffineExpr expr) {
            uint64_t storage = address_of(expr.getAsOpaquePointer());
            if (isa<AffineBinaryOpExpr>(expr))
                add_shared(BINARY_EXPR, storage, 32);
            else if (isa<AffineConstantExpr>(expr))
                add_shared(CONSTANT_EXPR, storage, 24);
            else
                add_shared(DIM_EXPR, storage, 16);
        });
    }

    void add_affine(Attribute attribute)
    {
        uint64_t holder = address_of(attribute.getAsOpaquePointer()) + 8;
        ArrayRef<AffineExpr> exprs;
        if (auto map = dyn_cast<AffineMapAttr>(attribute)) {
            exprs = map.getValue().getResults();
            add_shared(MAP, word(holder), 24 + 8 * exprs.size());
        } else if (auto set = dyn_cast<IntegerSetAttr>(attribute)) {
            exprs = set.getValue().getConstraints();
            add_shared(SET, word(holder), 40);
            add_shared(PLAIN, address_of(exprs.data()), 8 * exprs.size());
        } else {
            return;
        }
        add_shared(PLAIN, holder, 8);
        for (AffineExpr expr : exprs)
            add(expr);
    }

    void add(Attribute whole)
    {
        whole.walk([&](Type type) { add(type, type.getAbstractType()); },
                   [&](Attribute attribute) {
                       add(attribute, attribute.getAbstractAttribute());
                       add_affine(attribute);
                   });
        Type none = NoneType::get(whole.getContext());
        add(none, none.getAbstractType());
    }

    // Whether the word there points to a member of an object, and not to the object.
    static bool is_link(Class of, uint64_t offset)
    {
        if (of == OPERATION || of == REGION)
            return offset <= 8;
        if (of == BLOCK)
            return offset == 8 || offset == 16 || offset == 32 || offset == 40;
        return of == USE && offset == 8;
    }

    void alter(Class of, uint64_t object)
    {
        // An op's own code would look for its members in the old places.
        static void (*const no_methods[32])() = {};
        if (of == OP_NAME)
            word(object) = address_of(&no_methods[2]);
        if (of == BLOCK) // the copy of its arguments has no room to spare
            word(object + 64) = word(object + 56);
        if (of == FAR_RESULT || of == ARGUMENT)
            word(object + 8) -= change.lower_value_kinds;
        if (of == DIM_EXPR || of == CONSTANT_EXPR)
            word(object + 8) += change.more_affine_operators;
    }

    void copy(uint64_t from, const Piece &piece)
    {
        alter(piece.of, from);
        for (uint64_t offset = 0; offset < piece.size; offset += 8)
            word(from + offset) = translate(word(from + offset), is_link(piece.of, offset));
        if (piece.to == from)
            return;
        auto *to = reinterpret_cast<char *>(piece.to);
        for (uint64_t offset = 0; offset < change.moved(piece.of, piece.size); offset += 4)
            memcpy(to + offset, &filler, sizeof filler);
        for (uint64_t offset = 0; offset < piece.size; offset++)
            to[change.moved(piece.of, offset)] = reinterpret_cast<char *>(from)[offset];
    }

    const Change &change;
    uint32_t filler;
    uint64_t next, next_shared;
    std::map<uint64_t, Piece> pieces;
    std::map<uint64_t, uint64_t> ends;
};

static ModuleOp parse()
{
    auto *context = new MLIRContext(MLIRContext::Threading::DISABLED);
    context->loadDialect<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect>();
    context->allowUnregisteredDialects();
    return parseSourceString<ModuleOp>(source, context).release();
}

static Addresses make_copy(const Change &change, uint32_t filler)
{
    ModuleOp module = parse();
    Copier copier(change, filler);
    std::map<StringRef, Operation *> ops;
    module->walk([&](Operation *op) { copier.add(ops[op->getName().getStringRef()] = op); });
    module->walk([&](Block *block) { copier.add(block); });
    Block *last = ops["func.return"]->getBlock();
    Value far = ops["x.many"]->getResult(7);
    auto copy_of = [&](const void *object) { return copier.translate(address_of(object)); };
    Addresses addresses = {copy_of(module.getOperation()),
                           copy_of(ops["arith.constant"]),
                           copy_of(last),
                           copy_of(&ops["x.both"]->getRegion(1)),
                           copy_of(far.getAsOpaquePointer()),
                           copy_of(last->getArgument(1).getAsOpaquePointer()),
                           copy_of(far.getType().getAsOpaquePointer()),
                           copy_of(&ops["x.many"]->getOpOperand(1))};
    copier.copy();
    return addresses;
}

// Prints a line for each copy, a blank line, and MLIR's own text of the module.
int make_copies(Addresses *into)
{
    int count = 0;
    for (const Change &change : changes)
        for (uint32_t filler : {0, 1}) {
            into[count++] = make_copy(change, filler);
            llvm::outs() << (change.readable ? '+' : '-') << change.name << ", filled with "
                         << filler << "\n";
        }
    llvm::outs() << "\n";
    parse()->print(llvm::outs(), OpPrintingFlags().printGenericOpForm().useLocalScope());
    llvm::outs().flush();
    return count;
}
