// Stands for builds of MLIR in which a storage class has gained a member. It copies real types and
// attributes with a word inserted before each of their members in turn. Its own definitions of
// MLIR's accessors and printers know where that word is, or else trap, as if they were missing.
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <dlfcn.h>

enum { WORDS = 8, ALL = -1 };
enum Code { WITH_ACCESSORS, WITH_PRINTER, WITH_NEITHER };

struct Case {
    uintptr_t storage[WORDS + 1]; // first, so that a handle leads to its case
    const uintptr_t *original;
    const char *text;
    long is_type, place, code;
};

static Case cases[2000];
static long case_count;

struct Pair {
    uintptr_t first, second;
};
using Function = Pair (*)(const void *, const void *, const void *, const void *);

// One of MLIR's functions, and the words of a storage that it reads.
struct Real {
    const char *symbol;
    long first, count;
    bool returns_in_memory;
    Function function;
};

static Pair call(const Real &real, const void *a, const void *b, const void *c, const void *d)
{
    const Case *moved = *static_cast<const Case *const *>(real.returns_in_memory ? b : a);
    if (moved < cases || moved >= cases + case_count)
        return real.function(a, b, c, d);
    if (moved->code != (real.first ? WITH_ACCESSORS : WITH_PRINTER))
        __builtin_trap();
    uintptr_t usual[WORDS], *handle = usual;
    for (long i = 0; i < WORDS; i++) {
        bool is_read = i >= real.first && (real.count == ALL || i < real.first + real.count);
        usual[i] = is_read ? moved->storage[i + (i >= moved->place)] : moved->original[i];
    }
    Pair result =
        real.returns_in_memory ? real.function(a, &handle, c, d) : real.function(&handle, b, c, d);
    uintptr_t offset = result.first - uintptr_t(usual);
    if (offset < sizeof usual) // a tuple's types follow its storage
        result.first = uintptr_t(moved->storage + 1) + offset;
    return result;
}

static std::vector<Real *> reals;

#define DEFINE_AT(line, symbol, ...)                                                               \
    static Real real_##line = {symbol, __VA_ARGS__};                                               \
    static bool listed_##line = (reals.push_back(&real_##line), true);                             \
    __attribute__((used)) static Pair own_##line(void *, void *, void *, void *) asm(symbol);      \
    static Pair own_##line(void *a, void *b, void *c, void *d)                                     \
    {                                                                                              \
        return call(real_##line, a, b, c, d);                                                      \
    }
#define DEFINE_ON(line, ...) DEFINE_AT(line, __VA_ARGS__)
#define PRINTER(name) DEFINE_ON(__LINE__, "_ZNK4mlir" name, 0, ALL)
#define ACCESSOR(name, ...) DEFINE_ON(__LINE__, "_ZNK4mlir" name "Ev", __VA_ARGS__)

PRINTER("4Type5printERN4llvm11raw_ostreamERNS_8AsmStateE")
PRINTER("9Attribute5printERN4llvm11raw_ostreamERNS_8AsmStateEb")
ACCESSOR("11IntegerType8getWidth", 1, ALL)
ACCESSOR("11IntegerType13getSignedness", 1, ALL)
ACCESSOR("11ComplexType14getElementType", 1, 1)
ACCESSOR("12FunctionType9getInputs", 1, ALL)
ACCESSOR("12FunctionType10getResults", 1, ALL)
ACCESSOR("9TupleType8getTypes", 1, ALL)
ACCESSOR("16RankedTensorType8getShape", 1, 2)
ACCESSOR("16RankedTensorType14getElementType", 3, 1)
ACCESSOR("16RankedTensorType11getEncoding", 4, 1)
ACCESSOR("10VectorType8getShape", 1, 2)
ACCESSOR("10VectorType14getElementType", 3, 1)
ACCESSOR("10VectorType15getScalableDims", 4, 2)
ACCESSOR("10MemRefType8getShape", 1, 2)
ACCESSOR("10MemRefType14getElementType", 3, 1)
ACCESSOR("10MemRefType9getLayout", 4, 2)
ACCESSOR("10MemRefType14getMemorySpace", 6, 1)
ACCESSOR("18UnrankedTensorType14getElementType", 1, 1)
ACCESSOR("18UnrankedMemRefType14getElementType", 1, 1)
ACCESSOR("18UnrankedMemRefType14getMemorySpace", 2, 1)
ACCESSOR("10OpaqueType19getDialectNamespace", 1, 1)
ACCESSOR("10OpaqueType11getTypeData", 2, 2)
ACCESSOR("10StringAttr7getType", 1, 1)
ACCESSOR("10StringAttr8getValue", 2, 2)
ACCESSOR("11IntegerAttr7getType", 1, 1)
ACCESSOR("11IntegerAttr8getValue", 2, 2, true)
ACCESSOR("9FloatAttr7getType", 1, 1)
ACCESSOR("9FloatAttr8getValue", 2, 4, true)
ACCESSOR("8TypeAttr8getValue", 1, 1)
ACCESSOR("9ArrayAttr8getValue", 1, 2)
ACCESSOR("14DictionaryAttr8getValue", 1, 2)
ACCESSOR("13SymbolRefAttr16getRootReference", 1, 1)
ACCESSOR("13SymbolRefAttr19getNestedReferences", 2, 2)
ACCESSOR("13AffineMapAttr8getValue", 1, 1)
ACCESSOR("14IntegerSetAttr8getValue", 1, 1)
ACCESSOR("17StridedLayoutAttr9getOffset", 1, 1)
ACCESSOR("17StridedLayoutAttr10getStrides", 2, 2)
ACCESSOR("12DistinctAttr17getReferencedAttr", 1, 1)
ACCESSOR("10OpaqueAttr19getDialectNamespace", 1, 1)
ACCESSOR("10OpaqueAttr11getAttrData", 2, 2)
ACCESSOR("10OpaqueAttr7getType", 4, 1)
ACCESSOR("14DenseArrayAttr14getElementType", 1, 1)
ACCESSOR("14DenseArrayAttr7getSize", 2, 1)
ACCESSOR("14DenseArrayAttr10getRawData", 3, 2)
ACCESSOR("17DenseElementsAttr7getType", 1, 2)
ACCESSOR("17DenseElementsAttr7isSplat", 3, 1)
ACCESSOR("17DenseElementsAttr10getRawData", 4, 2)
ACCESSOR("17DenseElementsAttr16getRawStringData", 4, 2)
ACCESSOR("18SparseElementsAttr7getType", 1, 2)
ACCESSOR("18SparseElementsAttr10getIndices", 3, 1)
ACCESSOR("18SparseElementsAttr9getValues", 4, 1)
ACCESSOR("14FileLineColLoc11getFilename", 1, 1)
ACCESSOR("14FileLineColLoc7getLine", 2, 1)
ACCESSOR("16FileLineColRange11getFilename", 1, ALL)
ACCESSOR("16FileLineColRange12getStartLine", 1, ALL)
ACCESSOR("16FileLineColRange14getStartColumn", 1, ALL)
ACCESSOR("16FileLineColRange10getEndLine", 1, ALL)
ACCESSOR("16FileLineColRange12getEndColumn", 1, ALL)
ACCESSOR("7NameLoc7getName", 1, 1)
ACCESSOR("7NameLoc11getChildLoc", 2, 1)
ACCESSOR("11CallSiteLoc9getCallee", 1, 1)
ACCESSOR("11CallSiteLoc9getCaller", 2, 1)
ACCESSOR("8FusedLoc12getLocations", 1, 2)
ACCESSOR("8FusedLoc11getMetadata", 3, 1)
ACCESSOR("4LLVM13LLVMArrayType14getElementType", 1, 1)
ACCESSOR("4LLVM13LLVMArrayType14getNumElements", 2, 1)
ACCESSOR("5arith17FastMathFlagsAttr8getValue", 1, 1)

// The column shares a word with the line, so this one must read only its own half.
__attribute__((used)) static unsigned
column(const Case **) asm("_ZNK4mlir14FileLineColLoc9getColumnEv");
static unsigned column(const Case **handle)
{
    if ((*handle)->code != WITH_ACCESSORS)
        __builtin_trap();
    return reinterpret_cast<const unsigned *>((*handle)->storage + 3)[1];
}

// None holds another object of its own class. `places` has the words at which members begin.
static const struct Sample {
    bool is_type;
    const char *text, *places;
} samples[] = {
    {true, "si17", "1"},
    {true, "complex<f32>", "1"},
    {true, "(index, f32) -> f64", "12"},
    {true, "tuple<index, f32>", "1"},
    {true, "tensor<2x?xf32, \"packed\">", "134"},
    {true, "tensor<f32>", "134"},
    {true, "vector<2x[4]xf16>", "134"},
    {true, "memref<4xf32, strided<[2]>, 3>", "1346"},
    {true, "tensor<*xf32>", "1"},
    {true, "memref<*xf32, 3>", "12"},
    {true, "!far.away<1>", "12"},
    {true, "!llvm.array<4 x f32>", "12"},
    {false, "\"text\" : index", "12"},
    {false, "-7 : index", "12"},
    {false, "0.375 : f32", "12"},
    {false, "f64", "1"},
    {false, "[unit, \"second\"]", "1"},
    {false, "[]", "1"},
    {false, "{a = 1 : index, b}", "1"},
    {false, "@name", "12"},
    {false, "affine_map<(i) -> (i + 1)>", "1"},
    {false, "affine_set<(i) : (i >= 0)>", "1"},
    {false, "strided<[4, 1], offset: 9>", "12"},
    {false, "distinct[0]<\"x\">", "1"},
    {false, "#far.away<1> : index", "124"},
    {false, "array<f32: 1.0, 2.5>", "123"},
    {false, "dense<[1.0, 2.5]> : tensor<2xf32>", "134"},
    {false, "dense<[true, false]> : tensor<2xi1>", "134"},
    {false, "dense<[\"a\", \"b\"]> : tensor<2x!far.text>", "134"},
    {false, "sparse<[[1]], [5.0]> : tensor<3xf32>", "134"},
    {false, "loc(\"file\":12:34)", "12"},
    {false, "loc(\"name\"(\"file\":1:2))", "12"},
    {false, "loc(callsite(\"inner\" at \"outer\"))", "12"},
    {false, "loc(fused<\"why\">[\"a\", \"b\"])", "13"},
    {false, "#arith.fastmath<nnan>", "1"},
};

static void add_case(const Case &like, long place, uintptr_t inserted, Code code)
{
    Case &added = cases[case_count++] = like;
    added.place = place;
    added.code = code;
    for (long i = 0; i < WORDS; i++)
        added.storage[i + (i >= place)] = like.original[i];
    added.storage[place] = inserted;
}

static Case parsed(const Sample &sample, mlir::MLIRContext *context)
{
    std::string text;
    llvm::raw_string_ostream stream(text);
    const void *storage;
    if (sample.is_type) {
        mlir::Type type = mlir::parseType(sample.text, context);
        stream << type;
        storage = type.getAsOpaquePointer();
    } else {
        mlir::Attribute attribute = mlir::parseAttribute(sample.text, context);
        stream << attribute;
        storage = attribute.getAsOpaquePointer();
    }
    return {{}, static_cast<const uintptr_t *>(storage), strdup(text.c_str()), sample.is_type};
}

int main()
{
    for (Real *real : reals)
        real->function = reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, real->symbol));
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    context.loadDialect<mlir::arith::ArithDialect, mlir::LLVM::LLVMDialect>();
    auto lookalike = uintptr_t(mlir::parseAttribute("loc(unknown)", &context).getAsOpaquePointer());
    for (const Sample &sample : samples) {
        Case like = parsed(sample, &context);
        for (const char *place = sample.places; *place; place++) {
            for (uintptr_t inserted : {uintptr_t(0), uintptr_t(1)})
                for (Code code : {WITH_ACCESSORS, WITH_PRINTER, WITH_NEITHER})
                    add_case(like, *place - '0', inserted, code);
            // Only code can tell a new attribute from the one that was there.
            add_case(like, *place - '0', lookalike, WITH_ACCESSORS);
            add_case(like, *place - '0', lookalike, WITH_PRINTER);
        }
    }
    return 0; // STOP moved
}
