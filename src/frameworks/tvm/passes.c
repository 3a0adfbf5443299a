// What TVM's pass hooks are given.
#include "irlens/passes.h"

#include "tvm.h"

enum { FUNCTION_LIMIT = 4096, MEMBER_LIMIT = 8 };

static struct irl_node *open_object(struct irl_viewer *viewer, uint64_t object)
{
    struct irl_value handle = irl_tvm_object(viewer, object);
    return irl_open(viewer, &handle);
}

// NULL if the object is not known to have such a field.
static struct irl_node *field_of(struct irl_viewer *viewer, uint64_t object, const char *name)
{
    struct irl_value member;
    if (!irl_node_member(viewer, open_object(viewer, object), name, &member))
        return NULL;
    return irl_open(viewer, &member);
}

// The first member of the witness that holds a string.
static bool is_first_string(const struct irl_probe *probe, uint64_t candidate)
{
    struct irl_viewer *viewer = probe->viewer;
    uint64_t at = irl_tvm_state(viewer)->header.size;
    while (at <= candidate &&
           !irl_tvm_is_instance(viewer, irl_tvm_word(viewer, probe->witness + at), "String"))
        at += WORD;
    return at == candidate;
}

// Breakpoints need the name even where no class has its fields.
const char *irl_tvm_pass_name(struct irl_viewer *viewer, uint64_t info)
{
    static const struct irl_fact name_fact = {"tvm::transform::PassInfoNode", "name",
                                              .candidates = {2 * WORD, MEMBER_LIMIT * WORD, WORD},
                                              .check = is_first_string};
    const struct irl_node *name = field_of(viewer, info, "name");
    uint64_t offset;
    if (!name && irl_tvm_is_instance(viewer, info, "PassInfo") &&
        irl_tvm_settle(viewer, &name_fact, info, NULL, &offset))
        name = open_object(viewer, irl_tvm_word(viewer, info + offset));
    return name && !name->trouble ? irl_node_text(name) : NULL;
}

bool irl_tvm_may_be_instrumented(struct irl_viewer *viewer, uint64_t context)
{
    const struct irl_node *list = field_of(viewer, context, "instruments");
    if (list && list->trouble == irl_null)
        return false;
    return !list || !irl_node_has_elements(list) || list->count;
}

static struct irl_node *functions_of(struct irl_viewer *viewer, uint64_t module, uint64_t *count)
{
    struct irl_node *map = field_of(viewer, module, "functions");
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
