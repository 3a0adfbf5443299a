// MLIR's code that a step in passes through.
#include "stops.h"

const struct irl_skips irl_mlir_skips = {
    .plumbing = IRL_PATTERNS("mlir::Value::get*", "mlir::detail::FallbackTypeIDResolver::*",
                             "mlir::detail::OpResultImpl::*"),
    .dispatch = IRL_PATTERNS("mlir::detail::walk*", "mlir::*Iterator::makeIterable*"),
    .sources = IRL_PATTERNS("*/include/mlir/*"),
};
