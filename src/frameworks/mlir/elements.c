// What the containers of LLVM need to know of MLIR's classes, when debug info only declares them.
#include "nodes.h"

static uint64_t size_of(const char *class_name)
{
    enum { USE_SIZE_BY_DEFAULT = 32 };
    const char *name = class_name + strlen("mlir::");
    if (irl_matches("detail::TypedValue<*>", name) ||
        irl_among(name, "Value BlockArgument OpResult Type Attribute StringAttr Location "
                        "AffineExpr AffineMap OpFoldResult OperationName"))
        return IRL_MLIR_WORD;
    if (irl_among(name, "NamedAttribute ValueRange TypeRange OperandRange ResultRange"))
        return IRL_MLIR_PAIR;
    return irl_among(name, "OpOperand BlockOperand") ? USE_SIZE_BY_DEFAULT : 0;
}

static struct irl_class_traits traits(const char *class_name)
{
    // An op's name says that it is aligned as `void *` is. The other handles leave the most bits.
    enum { NAME_SPARE_BITS = 2, HANDLE_SPARE_BITS = 3 };
    bool is_name = irl_ends_with(class_name, "OperationName");
    return (struct irl_class_traits){
        .size = size_of(class_name),
        .spare_bits = is_name ? NAME_SPARE_BITS : HANDLE_SPARE_BITS,
        .hashes_as_pointer =
            irl_among(class_name, "mlir::Value mlir::Type mlir::Attribute mlir::StringAttr")};
}

uint64_t irl_mlir_class_size(struct irl_viewer *viewer, const char *class_name, uint64_t first)
{
    bool is_region = irl_equal(class_name, "mlir::Region");
    if (!is_region && !irl_among(class_name, "mlir::OpOperand mlir::BlockOperand"))
        return 0;
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    enum irl_mlir_field size = is_region ? REGION_SIZE : USE_SIZE;
    if (irl_mlir_is_settled(mlir, size))
        return irl_mlir_offset(mlir, size);
    // An op with two of them settles the size. Any other has one at most, so that any size will do.
    struct irl_mlir_op owner;
    if (first && (is_region ? irl_mlir_check_region : irl_mlir_check_use)(mlir, first))
        return 0;
    uint64_t op = irl_mlir_get(mlir, first, is_region ? REGION_OP : USE_OWNER);
    return first && irl_mlir_read_op(mlir, op, &owner) ? 0 : irl_mlir_offset(mlir, size);
}

static uint64_t stride(struct irl_viewer *viewer, const char *class_name, uint64_t first,
                       uint64_t end)
{
    (void)end;
    return irl_mlir_class_size(viewer, class_name, first);
}

static bool links(struct irl_viewer *viewer, const char *class_name, uint64_t link, uint64_t *ret)
{
    if (!irl_among(class_name, "mlir::Operation mlir::Block"))
        return false;
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    irl_mlir_survey(mlir, link);
    *ret = irl_mlir_link_offset(mlir, irl_equal(class_name, "mlir::Block") ? BLOCK_NEXT : OP_NEXT);
    return true;
}

const struct irl_element_ops irl_mlir_elements = {traits, stride, links};
