#include "arguments.h"

#include "tvm.h"

static bool is_live(struct irl_viewer *viewer, uint64_t address)
{
    struct irl_value handle = irl_tvm_object(viewer, address);
    const struct irl_node *node = irl_open(viewer, &handle);
    return node->key && node->references && !node->trouble;
}

// An Any repeats the type index of the object that it holds.
static bool has_index(struct irl_viewer *viewer, uint64_t object, uint32_t wanted)
{
    uint32_t index;
    return irl_read(viewer->stop, object + irl_tvm_of(viewer)->header.index_at, &index,
                    sizeof index) &&
           index == wanted;
}

static uint64_t object_behind(struct irl_viewer *viewer, uint64_t address)
{
    uint64_t words[2];
    if (address % sizeof *words || !irl_read(viewer->stop, address, words, sizeof words))
        return 0;
    if (is_live(viewer, address))
        return address;
    if (is_live(viewer, words[0])) // a handle, which the ABI passes by address even as a value
        return words[0];
    if (has_index(viewer, words[1], (uint32_t)words[0]) && is_live(viewer, words[1]))
        return words[1];
    bool after_vtable =
        irl_modules_at(viewer->stop->modules, words[0]) && is_live(viewer, address + sizeof *words);
    return after_vtable ? address + sizeof *words : 0;
}

uint64_t irl_tvm_argument(struct irl_viewer *viewer, struct irl_frame *frame, unsigned number)
{
    const struct irl_registers *registers = irl_frame_registers(frame);
    if (frame->has_debug || !(registers->known >> number & 1))
        return 0;
    for (size_t i = 0; i < IRL_COUNT(irl_arch.arguments); i++)
        if (irl_arch.arguments[i] == number)
            return object_behind(viewer, registers->values[number]);
    return 0;
}
