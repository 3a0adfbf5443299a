// LLVM: its containers, its numbers and its IR.
#include "llvm.h"
#include "irlens/framework.h"
#include "passes.h"
#include "stops.h"

static const struct irl_pass_manager pass_manager = {
    .begin_hooks = IRL_HOOKS(&irl_ll_manager_hook, &irl_ll_pass_hook, &irl_ll_parser_hook,
                             &irl_ll_legacy_manager_hook, &irl_ll_legacy_pass_hook),
    .hook_spans_pass = true,
    .read_frame = irl_ll_pass_in_frame,
    .prefix = IRL_LL_PASS_PREFIX,
};

const struct irl_framework irl_llvm_framework = {
    .name = "LLVM",
    .marks = {"LLVM ERROR: ", "LLVM ERROR: out of memory"},
    .symbol_mark = "_ZN4llvm*",
    .version = irl_llvm_version,
    .assertions = irl_llvm_assertions,
    .settle = irl_llvm_settle_all,

    .open = irl_llvm_open,
    .language = "ll",
    .scope = "llvm",
    .opens_undescribed = true,
    .elements = &irl_llvm_elements,
    .kinds = &irl_llvm_kinds,
    .operate = irl_llvm_operate,
    .truth = irl_llvm_truth,
    .printed_as = irl_llvm_printed_as,

    .skips = &irl_llvm_skips,
    .filters = irl_llvm_filters,
    .dumper = &irl_llvm_dumper,
    .failures = &irl_llvm_failures,

    .pass_manager = &pass_manager,
    .services = IRL_SERVICES(&irl_ll_origin_service),
};
