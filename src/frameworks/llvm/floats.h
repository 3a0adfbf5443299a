// A float taken apart, for those who print it.
#pragma once

#include "numbers.h"

enum irl_float_class { IRL_INFINITE, IRL_NAN, IRL_NORMAL, IRL_ZERO }; // in LLVM's order

/** A normal number is significand * 2^(exponent - precision + 1). */
struct irl_float_parts {
    enum irl_float_class class;
    bool negative;
    int exponent;
    __uint128_t significand;
};

struct irl_float_parts irl_float_split(struct irl_apfloat number);
