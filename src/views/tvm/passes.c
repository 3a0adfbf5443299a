// What TVM's pass hooks are given.
#include "irlens/passes.h"

#include "tvm.h"

// Classic TVM describes its classes only in debug info. Without that, the member is at `offset`.
static struct irl_node *member_of(struct irl_viewer *viewer, uint64_t object, const char *name,
                                  uint64_t classic_offset)
{
    struct irl_value handle = irl_tvm_object(viewer, object), member;
    uint64_t address;
    if (irl_node_member(viewer, irl_open(viewer, &handle), name, &member))
        return irl_open(viewer, &member);
    if (!irl_tvm_of(viewer)->classic ||
        !irl_read_word(viewer->stop, object + classic_offset, &address))
        return NULL;
    member = irl_tvm_object(viewer, address);
    return irl_open(viewer, &member);
}

const char *irl_tvm_pass_name(struct irl_viewer *viewer, uint64_t info)
{
    enum { CLASSIC_NAME_AT = 24 };
    const struct irl_node *name = member_of(viewer, info, "name", CLASSIC_NAME_AT);
    return name && !name->trouble ? name->string : NULL;
}

bool irl_tvm_is_instrumented(struct irl_viewer *viewer, uint64_t context)
{
    enum { CLASSIC_INSTRUMENTS_AT = 56 };
    const struct irl_node *list = member_of(viewer, context, "instruments", CLASSIC_INSTRUMENTS_AT);
    return list && irl_node_has_elements(list) && list->count;
}
