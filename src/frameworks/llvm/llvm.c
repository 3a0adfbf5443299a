// LLVM: its containers, its numbers and its IR.
#include "irlens/framework.h"

const struct irl_framework irl_llvm_framework = {
    .name = "LLVM",
};
