// What mlir_moved.cc makes, in terms that tell debug info nothing of MLIR's classes.
#pragma once

#include <cstdint>

enum Class {
    PLAIN,
    OPERATION,
    OPERAND_STORAGE,
    USE,
    REGION,
    BLOCK,
    NEAR_RESULT,
    FAR_RESULT,
    ARGUMENT,
    ABSTRACT,
    DIALECT,
    OP_NAME,
    DIM_EXPR,
    CONSTANT_EXPR,
    BINARY_EXPR,
    MAP,
    SET,
};

// A new member of `width` bytes, in each class from `first` to `last`.
struct Insertion {
    Class first, last;
    unsigned offset, width;
};

struct Change {
    const char *name;
    bool readable; // irlens has to follow it, and may not just call the layout unknown
    Insertion insertions[2];
    unsigned lower_value_kinds, more_affine_operators;

    uint64_t moved(Class of, uint64_t offset) const
    {
        uint64_t result = offset;
        for (const Insertion &each : insertions)
            if (of >= each.first && of <= each.last && offset >= each.offset)
                result += each.width;
        return result;
    }
};

// The addresses of some objects in one copy of the IR.
struct Addresses {
    uint64_t module, op, block, region, far_result, argument, type, operand;
};

// Gives the number of copies. Each allocation has the address of its change just before it.
int make_copies(Addresses *into);
