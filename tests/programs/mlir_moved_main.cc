// Handles to the copies that mlir_moved.cc makes, as a program sees them whose debug info only
// declares MLIR's classes. It leaves a core, unless it is given an argument.
#include "mlir_moved.h"

#include <cstdlib>
#include <thread>
#include <unistd.h>

namespace mlir
{
class Operation;
class Block;
class Region;
class OpOperand;
struct Value {
    uint64_t impl;
};
struct Type {
    uint64_t impl;
};
struct ValueRange {
    uint64_t base, count;
};
struct TypeRange {
    uint64_t base, count;
};
} // namespace mlir

struct Repeated {
    uint64_t storage, count;
};

struct Copy {
    mlir::Operation *module, *op;
    mlir::Block *block;
    mlir::Region *region;
    mlir::OpOperand *operand;
    mlir::Value result, argument;
    mlir::Type type;
    mlir::ValueRange operands, repeatedValues;
    mlir::TypeRange resultTypes, repeatedTypes;
    Repeated values, types;
    mlir::Type stray; // leads to a little before the kind of a type
    uint64_t strayStorage;
};

Addresses addresses[256];
Copy copies[256];

// These hide the accessors of the real library, and read the affine storage of any copy.
#define ACCESSOR(name, symbol, result)                                                             \
    __attribute__((used)) static result name(char **handle) asm("_ZNK4mlir" symbol "Ev");          \
    static result name(char **handle)
#define MEMBER(name, symbol, type, class, offset)                                                  \
    ACCESSOR(name, symbol, type)                                                                   \
    {                                                                                              \
        return *reinterpret_cast<type *>(*handle + change_of(handle).moved(class, offset));        \
    }

static const Change &change_of(char **handle)
{
    return *reinterpret_cast<Change **>(*handle)[-1];
}

MEMBER(expr_context, "10AffineExpr10getContext", uint64_t, DIM_EXPR, 0)
MEMBER(kind, "10AffineExpr7getKind", unsigned, DIM_EXPR, 8)
MEMBER(position, "13AffineDimExpr11getPosition", unsigned, DIM_EXPR, 12)
MEMBER(constant, "18AffineConstantExpr8getValue", uint64_t, CONSTANT_EXPR, 16)
MEMBER(left, "18AffineBinaryOpExpr6getLHS", uint64_t, BINARY_EXPR, 16)
MEMBER(right, "18AffineBinaryOpExpr6getRHS", uint64_t, BINARY_EXPR, 24)
MEMBER(map_dims, "9AffineMap10getNumDims", unsigned, MAP, 0)
MEMBER(map_symbols, "9AffineMap13getNumSymbols", unsigned, MAP, 4)
MEMBER(map_result_count, "9AffineMap13getNumResults", unsigned, MAP, 8)
MEMBER(map_context, "9AffineMap10getContext", uint64_t, MAP, 16)
MEMBER(set_dims, "10IntegerSet10getNumDims", unsigned, SET, 0)
MEMBER(set_symbols, "10IntegerSet13getNumSymbols", unsigned, SET, 4)
MEMBER(constraints, "10IntegerSet14getConstraints", uint64_t, SET, 8)
MEMBER(equalities, "10IntegerSet10getEqFlags", uint64_t, SET, 24)

ACCESSOR(map_results, "9AffineMap10getResults", char *)
{
    return *handle + change_of(handle).moved(MAP, 24);
}

ACCESSOR(is_symbolic_or_constant, "10AffineExpr20isSymbolicOrConstant", bool)
{
    return kind(handle) != 6 + change_of(handle).more_affine_operators;
}

// No range has the tag that it has in any release.
static void fill(Copy &copy, const Addresses &at)
{
    copy = {reinterpret_cast<mlir::Operation *>(at.module),
            reinterpret_cast<mlir::Operation *>(at.op),
            reinterpret_cast<mlir::Block *>(at.block),
            reinterpret_cast<mlir::Region *>(at.region),
            reinterpret_cast<mlir::OpOperand *>(at.operand),
            {at.far_result},
            {at.argument},
            {at.type},
            {at.operand + 7, 2},
            {reinterpret_cast<uint64_t>(&copy.values) + 1, 3},
            {at.far_result + 1, 2},
            {reinterpret_cast<uint64_t>(&copy.types) + 7, 2},
            {at.argument, 3},
            {at.type, 3},
            {reinterpret_cast<uint64_t>(&copy.strayStorage)},
            *reinterpret_cast<uint64_t *>(at.type) - 8};
}

// The work is done on another stack, so that this one leads to no copy.
int main(int argc, char **)
{
    std::thread([] {
        for (int i = 0, count = make_copies(addresses); i < count; i++)
            fill(copies[i], addresses[i]);
    }).join();
    if (argc > 1)
        _exit(0);
    abort();
}
