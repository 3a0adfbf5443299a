// A mutator's own state. Compilers describe a class only where its virtual functions are defined,
// so a pass built against a packaged TVM has no debug info for its base, StmtMutator.
#include "tvm.h"

static const char *const bases[] = {"tvm::tir*::StmtMutator", "tvm::tir*::StmtExprMutator",
                                    "tvm::arith::IRMutatorWithAnalyzer"};

static bool has_remap_table(struct irl_viewer *viewer)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    struct irl_modules *modules = viewer->stop->modules;
    if (tvm->mutators_seen_in != modules->generation + 1) // it came with the function that fills it
        tvm->mutators_remap =
            irl_modules_function(modules,
                                 "_ZN3tvm4tirx11StmtMutator14VisitBufferDefERKNS0_6BufferEb") ||
            irl_modules_function(modules,
                                 "_ZN3tvm3tir11StmtMutator14VisitBufferDefERKNS0_6BufferEb");
    tvm->mutators_seen_in = modules->generation + 1;
    return tvm->mutators_remap;
}

static void list_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    IRL_EACH(row, (irl_rows *)node->data)
        IRL_PUSH(viewer->arena, into, *row);
    irl_add_member_rows(viewer, &node->object, into);
}

static bool find_undescribed_base(struct irl_type *type, struct irl_field *ret)
{
    if (!irl_type_layout(type)->missing_base)
        return false;
    for (size_t i = 0; i < IRL_COUNT(bases); i++)
        if (irl_type_base(type, bases[i], ret) && irl_type_real(ret->type)->declared_only)
            return true;
    return false;
}

void irl_tvm_complete_mutator(struct irl_viewer *viewer, struct irl_node *node)
{
    static const struct irl_node_ops ops = {.fields = list_fields};
    struct irl_field base;
    if (!find_undescribed_base(node->object.type, &base))
        return;
    // After the vtable pointer: the table, where there is one, and the flag.
    bool remaps = has_remap_table(viewer);
    struct irl_value start = irl_value_field(viewer->stop, &node->object, &base);
    uint64_t second;
    if (irl_read_word(viewer->stop, start.place.address + sizeof second, &second) &&
        irl_class_of_vtable(viewer->stop, second))
        start.place.address += sizeof second; // ExprMutator, which has no members, may come first
    struct irl_value table = irl_value_part(&start, irl_tvm_of(viewer)->handle, sizeof(uint64_t));
    struct irl_value flag = irl_value_part(
        &start, irl_type_builtin(viewer->stop->modules, IRL_BOOL), (1 + remaps) * sizeof(uint64_t));
    uint64_t truth;
    if (irl_value_word(viewer->stop, &flag, &truth) || truth > 1 ||
        (remaps && !irl_open(viewer, &table)->keyed))
        return;
    irl_rows *known = IRL_NEW(viewer->arena, irl_rows);
    if (remaps)
        IRL_PUSH(viewer->arena, known, {.name = "buffer_remap_", .value = table});
    IRL_PUSH(viewer->arena, known, {.name = "allow_copy_on_write_", .value = flag});
    node->ops = &ops;
    node->data = known;
    node->note = irl_arena_format(
        viewer->arena,
        "no debug info describes %s; StmtMutator's members are from its known layout",
        irl_type_name(base.type));
}
