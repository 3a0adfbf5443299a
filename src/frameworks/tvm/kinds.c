// TVM's kinds and their bases, from the program's table of types.
#include "../../views/kinds.h"

#include "tvm.h"

void irl_tvm_add_bases(struct irl_viewer *viewer, const char *key, struct irl_kinds *into)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    struct irl_stop *stop = viewer->stop;
    for (uint64_t index = irl_tvm_class_count(tvm, stop); index-- > 0;) {
        struct irl_tvm_class *class = irl_tvm_class(tvm, stop, index);
        if (!class || !irl_equal(class->key, key))
            continue;
        while ((class = irl_tvm_parent(tvm, stop, class)))
            irl_kinds_add(into, class->kind, class->key);
        return;
    }
}

bool irl_tvm_add_kinds(struct irl_viewer *viewer, struct irl_kinds *into)
{
    struct irl_tvm *tvm = viewer->views->tvm;
    uint64_t count = tvm ? irl_tvm_class_count(tvm, viewer->stop) : 0;
    for (uint64_t index = 0; index < count; index++) {
        const struct irl_tvm_class *class = irl_tvm_class(tvm, viewer->stop, index);
        if (class)
            irl_kinds_add(into, class->kind, class->key);
    }
    return count > 0;
}
