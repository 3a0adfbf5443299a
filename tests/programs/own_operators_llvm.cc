// The operators and accessors of LLVM's and MLIR's containers and handles.
#include "own_operators.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PointerUnion.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Error.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>

using namespace llvm;

struct Counted : RefCountedBase<Counted> {
    int n = 0;
};

static void containers()
{
    SmallVector<int> numbers{2, 5, 7}, same{2, 5, 7}, none;
    ArrayRef<int> array = numbers;
    StringRef text = "abc", high = "\xe9", zeros("a\0b", 3), nothing;
    SmallString<8> small("abd");
    DenseMap<unsigned, int> dense{{4294967290U, 1}, {3, 0}};
    DenseMap<const char *, int> by_address{{text.data(), 4}};
    DenseSet<int> set{10, 20};
    StringMap<int> named{{"a", 1}};
    MapVector<int, int> ordered;
    SetVector<int> listed;
    ordered[7] = 70, listed.insert(9), listed.insert(0);
    BitVector bits(70), no_bits(5);
    SmallBitVector few(4);
    bits.set(1), bits.set(69), few.set(2);
    SURE(numbers[1]), SURE(numbers.size() - 5), SURE(none.empty()), SURE(array[2]);
    SURE(array.size() - 5), SURE(text == "abc"), SURE(text < high), SURE(text[1] + 0);
    SURE(high[0] + 0), SURE(text.size() - 5), SURE(nothing.empty()), SURE(nothing == "");
    SURE(zeros == "a\0b"), SURE(zeros == "a"), SURE(small == "abd"), SURE(small > text);
    SURE(small.size()), SURE(dense[3]), SURE(dense[-6]), SURE(dense.at(3)), SURE(dense.size() - 5);
    SURE(set.size() - 5), SURE(named["a"]), SURE(named.size() - 5), SURE(ordered[7]);
    SURE(ordered.size() - 5), SURE(listed[1]), SURE(by_address.size());
    DOUBTFUL(numbers == same), DOUBTFUL(numbers < none), DOUBTFUL(numbers.front());
    DOUBTFUL(dense.count(3)), DOUBTFUL(set.count(10)), DOUBTFUL(dense.lookup(9));
    DOUBTFUL(bits.size() - 71), DOUBTFUL(no_bits.empty()), DOUBTFUL(bits.count());
    DOUBTFUL(bool(bits[1])), DOUBTFUL(!bits[0]), DOUBTFUL(!bits[69]), DOUBTFUL(few.size());
    DOUBTFUL(!few[0]), DOUBTFUL(!few[2]), DOUBTFUL(bits == no_bits);

    auto entry = dense.find(3), past = dense.end();
    auto named_entry = named.begin();
    SURE(entry->second), DOUBTFUL((*entry).first), DOUBTFUL(entry == past);
    DOUBTFUL(entry != past), DOUBTFUL(past == past), DOUBTFUL(named_entry->second);
    std::fflush(stdout); // STOP containers
}

static int zero()
{
    return 0;
}

static void values()
{
    APInt width(32, 42), ones(8, 255), byte(8, 255), one(8, 1), wide = APInt(128, 1) << 100;
    APSInt negative(APInt(8, 255), false), positive(APInt(8, 255), true);
    APFloat tenth(0.1F), also_tenth(0.1F);
    SURE(width == 42), SURE(width + 1 == 43), SURE(ones == byte), SURE(ones != one);
    DOUBTFUL(ones == 255), DOUBTFUL(ones == -1), DOUBTFUL(ones + one == 0), DOUBTFUL(!ones);
    DOUBTFUL(ones + 1 == 0), DOUBTFUL(one - 2 == 255), DOUBTFUL(~one == 254), DOUBTFUL(-one == 255);
    DOUBTFUL((ones << 4) == 240), DOUBTFUL(ones * byte == 1), DOUBTFUL(ones[7]), DOUBTFUL(one[1]);
    DOUBTFUL(wide == 0), DOUBTFUL(!wide), DOUBTFUL(negative < 0), DOUBTFUL(negative == -1);
    DOUBTFUL(positive == 255), DOUBTFUL(positive > -1), DOUBTFUL(positive + positive == 254);
    DOUBTFUL(tenth == also_tenth), DOUBTFUL(tenth < also_tenth);

    int number = 0;
    long other = 0;
    PointerUnion<int *, long *> either = &number, neither, null_long = (long *)nullptr;
    PointerIntPair<long *, 1> tagged(&other, 1), untagged(&other, 0);
    IntrusiveRefCntPtr<Counted> counted = new Counted, no_count;
    function_ref<int()> function = zero, no_function;
    SURE(!either), SURE(!neither), SURE(counted->n), SURE(!no_count), DOUBTFUL(counted.get()->n);
    SURE(counted != nullptr), DOUBTFUL((*counted).n), DOUBTFUL(neither == null_long);
    DOUBTFUL(*either.get<int *>()), DOUBTFUL(tagged == untagged), DOUBTFUL(!function);
    DOUBTFUL(!no_function);

    mlir::FailureOr<int> found = 0, failed = mlir::failure();
    ParseResult parsed = success(), unparsed = failure();
    Expected<int> expected = 0;
    Expected<int *> null_pointer = nullptr;
    Expected<int> &unexpected = *new Expected<int>(createStringError("no"));
    ErrorOr<int> no_error = 0;
    Error fine = Error::success(), &broken = *new Error(createStringError("no"));
    SURE(*found), SURE(found == 0), SURE(failed == 0), SURE(found.value());
    DOUBTFUL(!parsed), DOUBTFUL(!unparsed), DOUBTFUL(!expected), DOUBTFUL(!unexpected);
    DOUBTFUL(!null_pointer), DOUBTFUL(*expected), DOUBTFUL(expected.get()), DOUBTFUL(!no_error);
    DOUBTFUL(*no_error), DOUBTFUL(no_error.get()), DOUBTFUL(!fine), DOUBTFUL(!broken);
    DOUBTFUL(*null_pointer == nullptr), DOUBTFUL((bool)expected);
    std::fflush(stdout); // STOP values
}

static void handles()
{
    mlir::MLIRContext context;
    context.allowUnregisteredDialects();
    mlir::OpBuilder builder(&context);
    mlir::Location place = builder.getUnknownLoc();
    mlir::OwningOpRef<mlir::ModuleOp> owner = mlir::ModuleOp::create(place), no_owner;
    builder.setInsertionPointToEnd(owner->getBody());
    mlir::Type i32 = builder.getI32Type(), i64 = builder.getI64Type(), no_type;
    mlir::Operation *two = builder.create(place, builder.getStringAttr("a.two"), {}, {i32, i32});
    mlir::Operation *user =
        builder.create(place, builder.getStringAttr("a.user"), two->getResults(), {});
    mlir::Value first = two->getResult(0), second = two->getResult(1), no_value;
    mlir::OpOperand &use = user->getOpOperand(1);
    mlir::ValueRange operands = user->getOperands();
    mlir::Block *block = owner->getBody();
    mlir::Region &region = owner->getBodyRegion();
    SURE(first == second), SURE(first == first), SURE(!no_value), SURE(!first), SURE(i32 != i64);
    SURE(!no_type), SURE(first.getType() == i32), SURE(operands[1] == second);
    SURE(operands.size() - 5), SURE(user->getNumOperands() - 5), SURE(first.getDefiningOp() == two);
    SURE(!no_owner), DOUBTFUL(use.get() == second), DOUBTFUL(block->empty());
    DOUBTFUL(region.empty()), DOUBTFUL(owner.get() == *owner), DOUBTFUL(operands.empty());

    mlir::IntegerAttr zero = builder.getI32IntegerAttr(0), long_zero = builder.getI64IntegerAttr(0);
    mlir::BoolAttr no = builder.getBoolAttr(false);
    mlir::Attribute plain_zero = zero, no_attribute;
    mlir::StringAttr blank = builder.getStringAttr(""), word = builder.getStringAttr("ab");
    mlir::StringAttr typed_word = mlir::StringAttr::get("ab", i32);
    mlir::ArrayAttr pair = builder.getArrayAttr({zero, no}), no_elements = builder.getArrayAttr({});
    mlir::DictionaryAttr dictionary = builder.getDictionaryAttr({builder.getNamedAttr("k", zero)});
    mlir::DenseI32ArrayAttr dense = builder.getDenseI32ArrayAttr({4, 5});
    mlir::OpFoldResult folded = zero, unfolded = first;
    mlir::AffineExpr d0 = builder.getAffineDimExpr(0), c0 = builder.getAffineConstantExpr(0);
    mlir::OperationName name = two->getName();
    SURE(!zero), SURE(!no), SURE(!blank), SURE(!no_attribute), SURE(!no_elements), SURE(!c0);
    SURE(zero == long_zero), SURE(zero == plain_zero), SURE(word == typed_word), SURE(word == "ab");
    SURE(pair[0] == zero), SURE(pair.size() - 5), SURE(zero.getInt() - 1), SURE(!folded);
    DOUBTFUL(word.size() - 5), DOUBTFUL(blank.empty()), DOUBTFUL(dictionary.size() - 5);
    DOUBTFUL(dictionary.get("k") == zero), DOUBTFUL(dense[1]), DOUBTFUL(dense.size() - 5);
    DOUBTFUL(folded == unfolded), DOUBTFUL(d0 == c0), DOUBTFUL(c0 == 0), DOUBTFUL(d0 == 0);
    DOUBTFUL(c0 + 1 == 1), DOUBTFUL(name == user->getName()), DOUBTFUL(!no.getValue());
    std::fflush(stdout); // STOP handles
}

int main()
{
    containers();
    std::puts("end");
    values();
    std::puts("end");
    handles();
}
