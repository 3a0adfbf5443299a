// The operators and conversions of the classes that the views know, answered from memory.
#include "node.h"

struct irl_error *irl_view_operate(struct irl_expr_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret)
{
    ret->type = NULL;
    return irl_std_operate((struct irl_view_host *)host, operation, ret);
}
