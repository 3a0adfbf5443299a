// The one list of frameworks.
#include "irlens/framework.h"

extern const struct irl_framework irl_mlir_framework;
extern const struct irl_framework irl_halide_framework;
extern const struct irl_framework irl_cxx_framework;
extern const struct irl_framework irl_tvm_framework;
extern const struct irl_framework irl_llvm_framework;
extern const struct irl_framework irl_python_framework;

// The first that claims a value shows it, so one that builds on another comes before that.
static const struct irl_framework *const all[] = {
    // clang-format off
    &irl_mlir_framework,
    &irl_halide_framework,
    &irl_cxx_framework,
    &irl_tvm_framework,
    &irl_llvm_framework,
    &irl_python_framework,
    // clang-format on
};

const struct irl_frameworks irl_all_frameworks = {all, IRL_COUNT(all)};
