// Putting the folder together: its facts, its forms, and what its lower files call in the upper.
#include "nodes.h"

static const struct irl_mlir_facts *const facts[] = {
    &irl_mlir_op_facts,      &irl_mlir_use_facts,      &irl_mlir_value_facts,
    &irl_mlir_result_facts,  &irl_mlir_argument_facts, &irl_mlir_block_facts,
    &irl_mlir_region_facts,  &irl_mlir_type_facts,     &irl_mlir_attribute_facts,
    &irl_mlir_dialect_facts, &irl_mlir_name_facts,     &irl_mlir_expr_facts,
    &irl_mlir_map_facts,     &irl_mlir_set_facts,      NULL,
};

static const struct irl_mlir_form *const type_forms[] = {irl_mlir_builtin_types,
                                                         irl_mlir_dialect_types, NULL};
static const struct irl_mlir_form *const attribute_forms[] = {
    irl_mlir_builtin_attributes, irl_mlir_locations, irl_mlir_dialect_attributes, NULL};

void irl_mlir_init(struct irl_views *views)
{
    static const struct irl_mlir_tables tables = {.facts = facts,
                                                  .type_forms = type_forms,
                                                  .attribute_forms = attribute_forms,
                                                  .text_by_form = irl_mlir_text_by_form,
                                                  .put_described = irl_mlir_put_described,
                                                  .is_range = irl_mlir_is_range,
                                                  .range_size = irl_mlir_range_size,
                                                  .method = irl_mlir_call_accessor};
    irl_mlir_set_tables(views, &tables);
}
