// A type or attribute that neither a form nor the program's printer gives a text for: its name, and
// the members of its storage class.
#include "irlens/facts.h"
#include "nodes.h"

bool irl_mlir_is_inside_itself(const struct irl_mlir_text *text)
{
    for (int i = 0; i < text->depth - 1; i++)
        if (text->open[i] == text->open[text->depth - 1])
            return true;
    return false;
}

static void put_member(struct irl_mlir_text *text, const struct irl_value *value, bool alone)
{
    struct irl_viewer *viewer = text->mlir->viewer;
    struct irl_node *node = irl_open(viewer, value);
    struct irl_mlir_object object = irl_mlir_object_of(node);
    if (object.kind && object.kind->is_type) {
        irl_mlir_put_type(text, object.storage);
    } else if (object.kind) {
        irl_mlir_put_attribute(text, object.storage, false);
    } else if (!irl_node_has_elements(node) || node->keyed || node->string || node->key ||
               irl_value_kind(value) == IRL_TYPE_POINTER) {
        const char *summary = irl_summary(viewer, value, (struct irl_style){0});
        bool is_enum = irl_value_kind(value) == IRL_TYPE_ENUM && !strchr(summary, ' ');
        irl_mlir_put(text, is_enum ? irl_simple_name(viewer->arena, summary) : summary);
    } else if (alone || irl_mlir_enter(text, value->place.address)) {
        irl_mlir_put(text, alone ? "" : "[");
        for (uint64_t i = 0; irl_mlir_item(text, i, node->count); i++) {
            struct irl_entry entry = irl_node_element(viewer, node, i);
            put_member(text, &entry.value, false);
        }
        irl_mlir_put(text, alone ? "" : "]");
        text->depth -= !alone;
    }
}

void irl_mlir_put_described(struct irl_mlir_text *text, struct irl_mlir_object object)
{
    const struct irl_mlir_kind *kind = object.kind;
    if (kind->unsettled && irl_equal(kind->dialect, "builtin"))
        return irl_mlir_put(text, irl_unknown_layout(text->mlir->stop, kind->unsettled));
    irl_rows members = {0};
    irl_mlir_add_storage_rows(text->mlir, object, &members);
    irl_mlir_put(text, kind->is_type ? "!" : "#");
    if (!strchr(kind->name, '.'))
        IRL_MLIR_PUTF(text, "%s.", kind->dialect);
    irl_mlir_put(text, kind->name);
    // Only debug info can tell that there are no parameters.
    if (!members.count && kind->class->storage)
        return;
    if (!members.count || irl_mlir_is_inside_itself(text))
        return irl_mlir_put(text, "<…>");
    irl_mlir_put(text, "<");
    for (size_t i = 0; irl_mlir_item(text, i, members.count); i++)
        put_member(text, &members.at[i].value, members.count == 1);
    irl_mlir_put(text, ">");
}
