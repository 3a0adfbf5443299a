// TVM's kinds and their bases, from the program's table of types.
#include "irlens/kinds.h"

#include "tvm.h"

static bool add_bases(struct irl_viewer *viewer, const struct irl_node *node,
                      struct irl_kinds *into)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    struct irl_stop *stop = viewer->stop;
    for (uint64_t index = irl_tvm_class_count(tvm, stop); index-- > 0;) {
        struct irl_tvm_class *class = irl_tvm_class(tvm, stop, index);
        if (!class || !irl_equal(class->key, node->key))
            continue;
        while ((class = irl_tvm_parent(tvm, stop, class)))
            irl_kinds_add(into, class->kind, class->key);
        break;
    }
    return true;
}

// A container of the user's may hold no node now, so they are listed even if none was met.
static bool add_all(struct irl_viewer *viewer, uint64_t met, struct irl_kinds *into)
{
    (void)met;
    struct irl_tvm *tvm = irl_tvm_state(viewer);
    uint64_t count = irl_tvm_class_count(tvm, viewer->stop);
    for (uint64_t index = 0; index < count; index++) {
        const struct irl_tvm_class *class = irl_tvm_class(tvm, viewer->stop, index);
        if (class)
            irl_kinds_add(into, class->kind, class->key);
    }
    return count > 0;
}

const struct irl_kind_ops irl_tvm_kinds = {add_bases, add_all, .of_class = irl_tvm_stem};
