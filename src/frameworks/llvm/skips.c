// LLVM's code that a step in passes through.
#include "stops.h"

const struct irl_skips irl_llvm_skips = {
    .plumbing = IRL_PATTERNS("llvm::SmallVectorBase<*", "llvm::StringRef::*",
                             "llvm::llvm_unreachable_internal", "llvm::report_fatal_error"),
    // The last two are what TableGen writes.
    .sources = IRL_PATTERNS("*/include/llvm/*", "*/include/llvm-*/llvm/*", "*.h.inc", "*.cpp.inc"),
};
