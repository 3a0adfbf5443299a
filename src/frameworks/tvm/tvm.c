// TVM, in its classic form and with tvm-ffi.
#include "tvm.h"
#include "irlens/framework.h"
#include "snapshot.h"
#include "stops.h"

static const char view_file[] =
#include "src/frameworks/tvm/views.json.inc"
    ;

static void settle(struct irl_viewer *viewer)
{
    // Those of the table and the header are tried on the way, and that of fields ends with Any's.
    if (irl_tvm_of(viewer)->has_header)
        irl_tvm_reflection_doubt(viewer);
}

static struct irl_class_traits traits(const char *class_name)
{
    return (struct irl_class_traits){.compares_identity =
                                         irl_ends_with(class_name, "ObjectPtrEqual")};
}

// A view file may have given the node another identity.
static const char *printed_as(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_value object = irl_tvm_object(viewer, node->identity);
    const struct irl_node *checked = irl_open(viewer, &object);
    return !checked->trouble && irl_equal(checked->key, node->key) ? node->key : NULL;
}

const struct irl_framework irl_tvm_framework = {
    .name = "TVM",
    .marks = {"Invalid config option '", "transform.PassContext"},
    .version = irl_tvm_version,
    .assertions = irl_tvm_assertions,
    .symbol_mark = "*3tvm*",
    .library_mark = "/libtvm",
    .settle = settle,

    .view_file = {"tvm.json", view_file},
    .open = irl_tvm_open,
    .open_derived = irl_tvm_complete_mutator,
    .scope = "tvm",
    .elements = &(const struct irl_element_ops){.traits = traits},
    .kinds = &irl_tvm_kinds,
    .functions = irl_tvm_builtins,
    .accessors = irl_tvm_accessors,
    .operate = irl_tvm_operate,
    .truth = irl_tvm_truth,
    .argument = irl_tvm_argument,
    .path_to = irl_tvm_path_to,
    .unwrap = irl_tvm_unwrap,
    .printed_as = printed_as,
    .name_of = irl_tvm_name_of,
    .snapshots = &irl_tvm_snapshot_format,

    .skips = &irl_tvm_skips,
    .filters = irl_tvm_filters,
    .read_exception = irl_tvm_read_exception,
    .dumper = &irl_tvm_dumper,

    .pass_manager = &irl_tvm_pass_manager,
    .services = IRL_SERVICES(&irl_tvm_node_service),
    .failures = &irl_tvm_failures,
};
