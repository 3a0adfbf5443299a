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

enum { FUNCTION_LIMIT = 4096, CLASSIC_FUNCTIONS_AT = 16 };

static struct irl_node *functions_of(struct irl_viewer *viewer, uint64_t module, uint64_t *count)
{
    struct irl_node *map = member_of(viewer, module, "functions", CLASSIC_FUNCTIONS_AT);
    *count =
        map && map->keyed && irl_node_has_elements(map) ? IRL_MIN(map->count, FUNCTION_LIMIT) : 0;
    return map;
}

irl_addresses irl_tvm_functions(struct irl_viewer *viewer, uint64_t module)
{
    irl_addresses functions = {0};
    uint64_t count;
    struct irl_node *map = functions_of(viewer, module, &count);
    for (uint64_t i = 0; i < count; i++) {
        struct irl_entry entry = irl_node_element(viewer, map, i);
        IRL_PUSH(NULL, &functions, irl_open(viewer, &entry.value)->identity);
    }
    return functions;
}

bool irl_tvm_taken_function(struct irl_viewer *viewer, const struct irl_pass *pass,
                            struct irl_value *ret)
{
    uint64_t count;
    struct irl_node *map = functions_of(viewer, pass->subject, &count);
    for (uint64_t i = 0; i < count && count == pass->functions.count; i++) {
        struct irl_entry entry = irl_node_element(viewer, map, i);
        if (irl_open(viewer, &entry.value)->trouble != irl_null)
            continue;
        *ret = irl_tvm_object(viewer, pass->functions.at[i]);
        if (irl_open(viewer, ret)->references &&
            irl_tvm_is_instance(viewer, pass->functions.at[i], "BaseFunc"))
            return true;
    }
    return false;
}
