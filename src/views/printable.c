// Which of the compiler's own printers takes a value, and the object that it is to be given.
#include "../frameworks/llvm/ir.h"
#include "irlens/mlir.h"

static const char *llvm_class(struct irl_viewer *viewer, const struct irl_node *node)
{
    if (irl_equal(node->key, "Module"))
        return "Module";
    if (irl_ends_with(node->key, "Type"))
        return "Type";
    struct irl_ll ll = irl_ll_reader_for(viewer, node->identity, irl_ll_is_value);
    const char *kind = irl_ll_kind(&ll, node->identity);
    return irl_equal(kind, node->kind) || irl_equal(kind, "Instruction") ? "Value" : NULL;
}

static bool is_tvm_object(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_value object = irl_tvm_object(viewer, node->identity);
    const struct irl_node *checked = irl_open(viewer, &object);
    return !checked->trouble && irl_equal(checked->key, node->key);
}

struct irl_error *irl_printable(struct irl_viewer *viewer, const struct irl_value *value,
                                struct irl_printable *ret)
{
    const struct irl_node *node = irl_node_object(irl_open(viewer, value));
    *ret = (struct irl_printable){.language = node->language, .address = node->identity};
    if (!node->trouble && node->key && node->identity) {
        if (irl_equal(node->language, "ll"))
            ret->class_name = llvm_class(viewer, node);
        else if (node->language)
            ret->class_name = irl_mlir_printed_as(viewer, &node->value);
        else if (is_tvm_object(viewer, node))
            ret->class_name = node->key;
    }
    if (ret->class_name)
        return NULL;
    return irl_fail("`%s` is no live object of TVM's, MLIR's or LLVM's, so no printer is given it",
                    irl_describe(viewer, value).summary);
}
