// TVM's code that a step in passes through, and that a stack dims.
#include "stops.h"

#include <unistd.h>

// A script may be anywhere in a checkout, which has the package's name too.
static bool owns_script(const char *path)
{
    for (const char *at = path; (at = strstr(at, "/tvm/")); at++) {
        IRL_AUTO_FREE char *mark = irl_format("%.*s/tvm/__init__.py", (int)(at - path), path);
        if (access(mark, F_OK) == 0)
            return true;
    }
    return false;
}

const struct irl_skips irl_tvm_skips = {
    .plumbing = IRL_PATTERNS("*::Deleter_", "tvm::ffi::details::ErrorBuilder::*",
                             "tvm::ffi::Error::*", "tvm::runtime::detail::Log*",
                             "tvm::runtime::Object::*", "TVMFFIAny*", "TVMFFIBacktrace",
                             "TVMFFIError*", "TVMFFIGetTypeInfo", "TVMFFIObject*", "TVMFFIType*"),
    .dispatch = IRL_PATTERNS(
        "tvm::ffi::*", "TVMFFI*", "TVMFuncCall", "tvm::runtime::PackedFunc*",
        "tvm::runtime::TypedPackedFunc<*", "tvm::runtime::detail::*", "tvm::NodeFunctor<*",
        "tvm::*::ExprFunctor<*", "tvm::*::StmtFunctor<*", "tvm::*::ExprVisitor::*",
        "tvm::*::ExprMutator::*", "tvm::*::ExprMutatorBase::*", "tvm::*::StmtVisitor::*",
        "tvm::*::StmtMutator::*", "tvm::*::StmtExprVisitor::*", "tvm::*::StmtExprMutator::*",
        "tvm::*::MixedModeVisitor::*", "tvm::*::MixedModeMutator::*", "tvm::*::IRApplyVisit::*",
        "tvm::*::PostOrderVisit", "tvm::*::PreOrderVisit*", "tvm::TypeVisitor::*",
        "tvm::TypeMutator::*"),
    .handles = IRL_PATTERNS("tvm::*"),
    .landmarks = IRL_PATTERNS("tvm::*"), // a released TVM has no lines
    .c_functions = IRL_PATTERNS("TVM*"),
    .gateways = IRL_PATTERNS("TVMFFIFunctionCall", "TVMFuncCall"),
    .libraries = IRL_PATTERNS("*/libtvm_ffi.so", "*/tvm_ffi/core.*.so", "*/tvm/_ffi/*"),
    .sources = IRL_PATTERNS("*/include/tvm/*", "*/include/dmlc/*", "*/ir/functor_common.h"),
    .kept_sources = IRL_PATTERNS("*/include/tvm/topi/*"), // its operators are written in headers
    .scripts = IRL_PATTERNS("*/tvm_ffi/*.py", "*/tvm/_ffi/*"),
    .owns_script = owns_script,
};
