// MLIR: its IR, its pass manager and its rewrites.
#include "../llvm/stops.h"
#include "failures.h"
#include "irlens/framework.h"
#include "nodes.h"
#include "snapshot.h"
#include "stops.h"

const struct irl_framework irl_mlir_framework = {
    .name = "MLIR",
    .marks = {"<<UNKNOWN SSA VALUE>>", "builtin.module"},
    .version = irl_llvm_version,
    .assertions = irl_llvm_assertions,
    .symbol_mark = "*4mlir*",
    .init = irl_mlir_init,

    .open = irl_mlir_open,
    .language = "mlir",
    .scope = "mlir",
    .opens_undescribed = true,
    .elements = &irl_mlir_elements,
    .kinds = &irl_mlir_kinds,
    .operate = irl_mlir_operate,
    .unwrap = irl_mlir_unwrap,
    .printed_as = irl_mlir_printed_as,
    .snapshots = &irl_mlir_snapshot_format,

    .skips = &irl_mlir_skips,
    .filters = irl_mlir_filters,
    .dumper = &irl_mlir_dumper,

    .pass_manager = &irl_mlir_pass_manager,
    .services = IRL_SERVICES(&irl_op_service, &irl_pattern_service, &irl_late_pattern_service,
                             &irl_after_pattern_service, &irl_pattern_event_service,
                             &irl_rewrite_service, &irl_origin_service, &irl_turn_service),
    .failures = &irl_mlir_failures,
};
