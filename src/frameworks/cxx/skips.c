// The standard library's code, which a step in passes through.
#include "stops.h"

const struct irl_skips irl_cxx_skips = {
    .dispatch = IRL_PATTERNS("std::*", "__gnu_cxx::*", "__cxxabiv1::*"),
    .sources = IRL_PATTERNS("*/include/c++/*"),
};
