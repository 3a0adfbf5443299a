// `getLhs()` and the like. Only the code of an op class knows what its operands are called, but
// TableGen declares their getters in order, and debug info keeps that order.
#include "nodes.h"

#include <dwarf.h>

enum part { OPERAND, RESULT, REGION, SUCCESSOR, NO_PART };
static const char *const part_names[] = {"operands", "results", "regions", "successors"};

struct group {
    const char *getter;
    enum part part;
    bool is_range;
};

typedef IRL_VEC(struct group) group_list;

static struct group group_of(struct irl_type *class, Dwarf_Die *method, enum part section)
{
    struct irl_type *type = irl_type_strip(irl_type_of_die(class->module, method));
    const char *name = dwarf_diename(method),
               *returns = irl_type_canonical(type->target ? type->target : type);
    struct group group = {name, NO_PART, strstr(returns, "Range") || strstr(returns, "ArrayRef<")};
    if (!irl_starts_with(name, "get") || irl_ends_with(name, "Mutable") ||
        irl_starts_with(name, "getODS"))
        return group;
    if (section == OPERAND) // an adaptor ends with one for all of them
        group.part = irl_equal(name, "getOperands") && strstr(irl_type_name(class), "Adaptor")
                         ? NO_PART
                         : OPERAND;
    else if (irl_matches("*mlir::Region*", returns))
        group.part = REGION;
    else if (irl_equal(returns, "mlir::Block") || irl_equal(returns, "mlir::SuccessorRange"))
        group.part = SUCCESSOR;
    else if (irl_matches("mlir::*Value", returns) || strstr(returns, "TypedValue<") ||
             irl_equal(returns, "mlir::ResultRange"))
        group.part = RESULT;
    return group;
}

static group_list declared_groups(struct irl_mlir *mlir, struct irl_type *class)
{
    group_list groups = {0};
    enum part section = NO_PART;
    IRL_DIE_EACH(child, &class->die) {
        const char *name = dwarf_tag(&child) == DW_TAG_subprogram ? dwarf_diename(&child) : NULL;
        if (irl_equal(name, "getODSOperands") || irl_equal(name, "getODSResults")) {
            section = irl_equal(name, "getODSOperands") ? OPERAND : RESULT;
        } else if (name && section != NO_PART) {
            struct group group = group_of(class, &child, section);
            if (group.part == NO_PART)
                section = NO_PART;
            else
                IRL_PUSH(mlir->arena, &groups, group);
        }
    }
    return groups;
}

// The class that declares the getters: the op's own, or an adaptor's template.
static struct irl_type *declaring_class(struct irl_mlir *mlir, struct irl_node *node)
{
    const struct irl_field *operands =
        node->real.type ? irl_type_field(node->real.type, "odsOperands") : NULL;
    if (operands)
        return irl_type_real(operands->owner);
    struct irl_mlir_op op;
    if (!irl_mlir_is_op_node(node) || irl_mlir_read_op(mlir, node->identity, &op))
        return NULL;
    const struct irl_mlir_op_class *class = irl_mlir_op_class(mlir, op.name);
    return class->name ? irl_mlir_described(mlir, class->name, class->unit) : NULL;
}

static struct irl_node *stored_sizes(struct irl_viewer *viewer, struct irl_node *node,
                                     enum part part)
{
    struct irl_value attributes, sizes;
    bool stored =
        part <= RESULT && irl_node_member(viewer, node, "attributes", &attributes) &&
        irl_node_member(viewer, irl_open(viewer, &attributes),
                        part == OPERAND ? "operandSegmentSizes" : "resultSegmentSizes", &sizes);
    if (!stored || !irl_node_has_elements(irl_open(viewer, &sizes)))
        return NULL;
    return irl_open(viewer, &sizes);
}

// Without stored sizes, the ranges share equally what the single ones leave. False if they cannot.
static bool range_length(const group_list *groups, enum part part, uint64_t total, uint64_t *ret)
{
    uint64_t singles = 0, ranges = 0;
    IRL_EACH(group, groups) {
        singles += group->part == part && !group->is_range;
        ranges += group->part == part && group->is_range;
    }
    if (total < singles)
        return false;
    *ret = ranges ? (total - singles) / ranges : 0;
    return singles + ranges * *ret == total;
}

static uint64_t group_count(const group_list *groups, enum part part)
{
    uint64_t count = 0;
    IRL_EACH(group, groups)
        count += group->part == part;
    return count;
}

// Where a group lies among @p total parts. @param sizes Those of the groups, or NULL.
static bool place_group(struct irl_viewer *viewer, const group_list *groups,
                        const struct group *wanted, struct irl_node *sizes, uint64_t total,
                        struct irl_mlir_span *ret)
{
    uint64_t length = 0, index = 0;
    if (sizes && sizes->count != group_count(groups, wanted->part))
        return false;
    if (!sizes && !range_length(groups, wanted->part, total, &length))
        return false;
    *ret = (struct irl_mlir_span){0};
    for (const struct group *group = groups->at; group <= wanted; group++) {
        if (group->part != wanted->part)
            continue;
        ret->start += ret->count;
        ret->count = group->is_range ? length : 1;
        if (!sizes)
            continue;
        struct irl_entry size = irl_node_element(viewer, sizes, index++);
        if (irl_value_word(viewer->stop, &irl_open(viewer, &size.value)->number, &ret->count))
            return false;
    }
    return ret->start <= total && ret->count <= total - ret->start;
}

// The parts that one getter gives.
struct group_parts {
    struct irl_node *all;
    uint64_t first;
};

static struct irl_entry group_element(struct irl_viewer *viewer, struct irl_node *node,
                                      uint64_t index)
{
    const struct group_parts *parts = node->data;
    return irl_node_element(viewer, parts->all, parts->first + index);
}

static struct irl_value group_value(struct irl_mlir *mlir, const struct group *group,
                                    struct irl_node *all, struct irl_mlir_span span)
{
    static const struct irl_node_ops ops = {.element = group_element, .method = irl_mlir_method};
    if (!group->is_range)
        return span.count ? irl_node_element(mlir->viewer, all, span.start).value
                          : irl_value_trouble(mlir->stop, irl_null);
    struct group_parts *parts = IRL_NEW(mlir->arena, struct group_parts);
    *parts = (struct group_parts){all, span.start};
    return irl_node_value(mlir->viewer,
                          (struct irl_node){.ops = &ops, .data = parts, .count = span.count});
}

bool irl_mlir_declared_part(struct irl_mlir *mlir, struct irl_node *node, const char *getter,
                            struct irl_value *ret)
{
    struct irl_viewer *viewer = mlir->viewer;
    struct irl_type *class = declaring_class(mlir, node);
    group_list groups = class && class->module ? declared_groups(mlir, class) : (group_list){0};
    IRL_EACH(group, &groups) {
        struct irl_value parts;
        struct irl_mlir_span span;
        if (!irl_equal(group->getter, getter) ||
            !irl_node_member(viewer, node, part_names[group->part], &parts))
            continue;
        struct irl_node *all = irl_open(viewer, &parts);
        if (!irl_node_has_elements(all) ||
            !place_group(viewer, &groups, group, stored_sizes(viewer, node, group->part),
                         all->count, &span))
            return false;
        *ret = group_value(mlir, group, all, span);
        return true;
    }
    return false;
}
