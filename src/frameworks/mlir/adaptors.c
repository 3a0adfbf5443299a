// An op's adaptor: operands of the caller's choice, beside a copy of the op's attributes.
#include "nodes.h"

// Where clang leaves the base undefined. Its regions come last, just before the operands.
enum { ATTRIBUTES_AT = 0, NAME_AT = 8, PROPERTIES_AT = 24, REGIONS_SIZE = 16 };

static uint64_t offset_of(struct irl_node *node, const char *member, uint64_t otherwise)
{
    const struct irl_field *field = irl_type_field(node->real.type, member);
    return field ? field->offset : otherwise;
}

static uint64_t word_at(struct irl_mlir *mlir, struct irl_node *node, uint64_t offset)
{
    struct irl_value part = irl_value_part(&node->real, node->real.type, offset);
    uint64_t word = 0;
    return irl_value_read(mlir->stop, &part, &word, sizeof word) ? 0 : word;
}

// It is a std::optional.
static const struct irl_mlir_name *op_name(struct irl_mlir *mlir, struct irl_node *node)
{
    uint64_t offset = offset_of(node, "odsOpName", NAME_AT);
    if ((uint8_t)word_at(mlir, node, offset + IRL_MLIR_WORD))
        return irl_mlir_read_name(mlir, word_at(mlir, node, offset));
    return NULL;
}

static irl_mlir_entries attributes_of(struct irl_mlir *mlir, struct irl_node *node)
{
    uint64_t start = offset_of(node, "properties", PROPERTIES_AT);
    uint64_t end = offset_of(node, "odsRegions", offset_of(node, "odsOperands", 0) - REGIONS_SIZE);
    struct irl_mlir_op op = {.name = op_name(mlir, node),
                             .attributes =
                                 word_at(mlir, node, offset_of(node, "odsAttrs", ATTRIBUTES_AT))};
    struct irl_value operands;
    if (irl_value_member(mlir->stop, &node->real, "odsOperands", &operands))
        op.operands.count = irl_element_count(mlir->viewer, &operands);
    if (op.name && irl_value_in_memory(&node->real) && end - start <= UINT16_MAX &&
        irl_mlir_has_properties(mlir, op.name))
        op.properties = (struct irl_mlir_span){node->real.place.address + start, end - start};
    return irl_mlir_all_attributes(mlir, &op);
}

static void adaptor_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_value part;
    if (irl_value_member(mlir->stop, &node->real, "odsOperands", &part))
        IRL_MLIR_ROW(mlir, into, "operands", part);
    IRL_MLIR_ROW(mlir, into, "attributes", irl_mlir_entries_value(mlir, attributes_of(mlir, node)));
    if (irl_value_member(mlir->stop, &node->real, "odsRegions", &part))
        IRL_MLIR_ROW(mlir, into, "regions", part);
}

// `adaptor of arith.addi [%0, %1]`
static void print_adaptor(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_mlir *mlir = irl_mlir_of(irl_printer_viewer(printer));
    const struct irl_mlir_name *name = op_name(mlir, node);
    struct irl_value operands;
    irl_printf(printer, "adaptor%s%s ", name ? " of " : "", name ? name->text : "");
    if (irl_value_member(mlir->stop, &node->real, "odsOperands", &operands))
        irl_print_value(printer, &operands, (struct irl_style){0});
}

void irl_mlir_open_adaptor(struct irl_node *node)
{
    static const struct irl_node_ops ops = {print_adaptor, adaptor_fields,
                                            .method = irl_mlir_method, .has_fields = true};
    node->ops = &ops;
    node->real = node->value;
}
