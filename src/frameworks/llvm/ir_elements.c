// What the containers need to know of the classes of LLVM's IR, when debug info only declares them.
#include "ir.h"

static uint64_t stride(struct irl_viewer *viewer, const char *class_name, uint64_t first,
                       uint64_t end)
{
    if (!irl_llvm_is(class_name, "Argument"))
        return 0;
    struct irl_ll ll = irl_ll_reader_for(viewer, first, irl_ll_is_value);
    if (!irl_ll_is(&ll, first, "Argument"))
        return 0;
    irl_addresses arguments = irl_ll_arguments(&ll, irl_ll_parent(&ll, first));
    if (ll.unsettled || !arguments.count)
        return 0;
    if (arguments.count > 1)
        return arguments.at[1] - arguments.at[0];
    return end ? end - first : sizeof(uint64_t); // there is no second element to place
}

static bool links(struct irl_viewer *viewer, const char *class_name, uint64_t link, uint64_t *ret)
{
    if (!irl_ll_is_class(class_name))
        return false;
    uint64_t value = irl_ll_value_at_link(viewer, link, class_name + strlen("llvm::"));
    *ret = link - value;
    return value != 0;
}

const struct irl_element_ops irl_llvm_elements = {.stride = stride, .links = links};
