// MLIR: its IR, its pass manager and its rewrites.
#include "irlens/framework.h"

const struct irl_framework irl_mlir_framework = {
    .name = "MLIR",
};
