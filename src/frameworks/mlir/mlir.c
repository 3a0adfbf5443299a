// MLIR: its IR, its pass manager and its rewrites.
#include "irlens/framework.h"
#include "nodes.h"

const struct irl_framework irl_mlir_framework = {
    .name = "MLIR",
    .init = irl_mlir_init,
    .open = irl_mlir_open,
    .language = "mlir",
    .scope = "mlir",
    .opens_undescribed = true,
    .elements = &irl_mlir_elements,
    .kinds = &irl_mlir_kinds,
    .operate = irl_mlir_operate,
    .printed_as = irl_mlir_printed_as,
};
