// Classes that read as the one member that they wrap.
#include "std.h"

static struct irl_value wrapped_member(struct irl_viewer *viewer,
                                       const struct irl_std_object *object)
{
    (void)viewer;
    return irl_std_member(object, 0, NULL);
}

static struct irl_value wrapped_referent(struct irl_viewer *viewer,
                                         const struct irl_std_object *object)
{
    struct irl_value pointer = irl_std_member(object, 0, NULL);
    return irl_value_target(viewer->stop, &pointer);
}

static const char *open_wrapped(struct irl_viewer *viewer, struct irl_node *node,
                                const struct irl_std_object *object)
{
    struct irl_value wrapped = object->class->template->target(viewer, object);
    irl_node_forward(viewer, node, &wrapped);
    return NULL;
}

#define WRAPS(names, family, member)                                                               \
    {names, IRL_BOTH_LIBRARIES, family, open_wrapped, {"&" member}, wrapped_member}

const struct irl_std_template irl_std_adaptors[] = {
    WRAPS("stack queue priority_queue", IRL_STD_ADAPTOR, "c"),
    WRAPS("atomic", IRL_STD_PROXY, "_M_i _M_base._M_i _M_b._M_p _M_fp __a_.__a_value"),
    WRAPS("duration", IRL_STD_DURATION, "__r __rep_"),
    WRAPS("path", IRL_STD_PATH, "_M_pathname __pn_"),
    {"reference_wrapper",
     IRL_BOTH_LIBRARIES,
     IRL_STD_PROXY,
     open_wrapped,
     {"&_M_data __f_"},
     wrapped_referent},
    {NULL},
};
