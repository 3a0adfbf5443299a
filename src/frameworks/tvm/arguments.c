// The TVM objects that a function with no debug info has been given.
#include "tvm.h"

// Any two small numbers look like a header, so the table and the deleter must both vouch for it.
static bool is_live(struct irl_viewer *viewer, uint64_t address, struct irl_tvm_head *ret)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    if (tvm->has_table && !tvm->has_header)
        irl_tvm_find_header(viewer, address);
    return tvm->has_table && irl_tvm_is_live(viewer, address, ret) && ret->count &&
           irl_modules_is_code(viewer->stop->modules, ret->deleter);
}

bool irl_tvm_holds_object(struct irl_viewer *viewer, uint64_t word)
{
    struct irl_tvm_head head;
    return word % WORD == 0 && irl_is_readable(viewer->stop, word) && is_live(viewer, word, &head);
}

static uint64_t object_behind(struct irl_viewer *viewer, uint64_t address)
{
    uint64_t words[2];
    struct irl_tvm_head head;
    if (address % WORD || !irl_read(viewer->stop, address, words, sizeof words))
        return 0;
    if (is_live(viewer, address, &head))
        return address;
    if (is_live(viewer, words[0], &head)) // a handle, which is passed by address even as a value
        return words[0];
    if (is_live(viewer, words[1], &head) && head.index == (uint32_t)words[0]) // an Any
        return words[1];
    bool after_vtable =
        irl_modules_at(viewer->stop->modules, words[0]) && is_live(viewer, address + WORD, &head);
    return after_vtable ? address + WORD : 0;
}

bool irl_tvm_argument(struct irl_viewer *viewer, struct irl_frame *frame, unsigned number,
                      struct irl_value *ret)
{
    const struct irl_registers *registers = irl_frame_registers(frame);
    if (frame->has_debug || !(registers->known >> number & 1))
        return false;
    uint64_t object = 0;
    for (size_t i = 0; i < IRL_COUNT(irl_arch.arguments); i++)
        if (irl_arch.arguments[i] == number)
            object = object_behind(viewer, registers->values[number]);
    if (object)
        *ret = irl_tvm_object(viewer, object);
    return object != 0;
}
