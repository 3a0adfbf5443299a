// The function that a pass on each function is at. No hook tells, so it follows from what the pass
// holds: its own copy of the module, if another holds the one that it was given, or the function.
#include "stops.h"
#include "tvm.h"

enum { FUNCTION_LIMIT = 4096, STACK_REACH = 1 << 20 };

/** The functions of the module when a pass began, in its order. */
struct functions {
    uint64_t count;
    struct function {
        uint64_t key, address, references;
    } at[];
};

// NULL if the object is not known to have such a field.
static struct irl_node *field_of(struct irl_viewer *viewer, uint64_t object, const char *name)
{
    struct irl_value handle = irl_tvm_object(viewer, object), member;
    return irl_node_member(viewer, irl_open(viewer, &handle), name, &member)
               ? irl_open(viewer, &member)
               : NULL;
}

void *irl_tvm_pass_data(struct irl_viewer *viewer, uint64_t module)
{
    struct irl_node *map = field_of(viewer, module, "functions");
    bool is_map = map && map->keyed && irl_node_has_elements(map);
    uint64_t count = is_map ? IRL_MIN(map->count, FUNCTION_LIMIT) : 0;
    struct functions *functions = irl_alloc(sizeof *functions + count * sizeof *functions->at);
    for (; functions->count < count; functions->count++) {
        struct irl_entry entry = irl_node_element(viewer, map, functions->count);
        if (!entry.key.type)
            break;
        const struct irl_node *function = irl_open(viewer, &entry.value);
        functions->at[functions->count] =
            (struct function){irl_open(viewer, &entry.key)->identity,
                              function->trouble ? 0 : function->identity, function->references};
    }
    return functions;
}

// A pass on PrimFuncs leaves a null in the place of the one that it rewrites.
static uint64_t missing_from(struct irl_viewer *viewer, uint64_t module,
                             const struct functions *functions)
{
    IRL_AUTO_FREE struct functions *now = irl_tvm_pass_data(viewer, module);
    for (uint64_t i = 0; i < now->count && now->count == functions->count; i++)
        for (uint64_t j = 0; j < functions->count && !now->at[i].address; j++)
            if (functions->at[j].key == now->at[i].key)
                return functions->at[j].address;
    return 0;
}

bool irl_tvm_lacks_function(struct irl_viewer *viewer, uint64_t module)
{
    IRL_AUTO_FREE struct functions *functions = irl_tvm_pass_data(viewer, module);
    for (uint64_t i = 0; i < functions->count; i++)
        if (!functions->at[i].address)
            return true;
    return false;
}

bool irl_tvm_restore_function(void *data, const irl_addresses *functions)
{
    struct functions *kept = data;
    uint64_t stranger = 0, strangers = 0;
    IRL_EACH(function, functions) {
        bool is_kept = false;
        for (uint64_t i = 0; i < kept->count; i++)
            is_kept |= kept->at[i].address == *function;
        strangers += !is_kept;
        if (!is_kept)
            stranger = *function;
    }
    for (uint64_t i = 0; i < kept->count && strangers == 1; i++)
        if (!kept->at[i].address)
            kept->at[i].address = stranger;
    return strangers;
}

// ---- What the stack leads to ----

uint64_t irl_tvm_info_of(struct irl_viewer *viewer, uint64_t pass)
{
    const struct irl_node *info =
        irl_tvm_is_instance(viewer, pass, "Pass") ? field_of(viewer, pass, "pass_info") : NULL;
    return info ? info->identity : 0;
}

// The live objects in the registers and frames of a pass on functions, the innermost first. Empty
// for any other pass.
static irl_addresses held_by(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    struct irl_frame *top = irl_stack_frame(viewer->stop, pass->thread, 0);
    irl_addresses words = {0}, held = {0};
    uint64_t word = 0, sp = 0;
    for (unsigned i = 0; top && i < IRL_COUNT(irl_frame_registers(top)->values); i++)
        IRL_PUSH(viewer->arena, &words, irl_frame_registers(top)->values[i]);
    if (top)
        sp = irl_frame_registers(top)->values[irl_arch.sp];
    for (uint64_t at = sp; at < sp + STACK_REACH && irl_read_word(viewer->stop, at, &word);
         at += WORD)
        IRL_PUSH(viewer->arena, &words, word);
    size_t own = 0; // further out are the objects of the passes around it
    IRL_EACH(each, &words) {
        if (*each % WORD || !irl_tvm_is_live(viewer, *each, NULL))
            continue;
        IRL_PUSH(viewer->arena, &held, *each);
        if (irl_tvm_info_of(viewer, *each) != pass->object)
            continue;
        if (irl_tvm_is_instance(viewer, *each, "ModulePass") ||
            irl_tvm_is_instance(viewer, *each, "Sequential"))
            return (irl_addresses){0};
        own = held.count;
    }
    held.count = own;
    return held;
}

// A pass on Relax or Relay leaves the module whole, and goes through it in order. It has a
// reference to the function that it is at, and may have kept some to those before.
static uint64_t last_referenced(struct irl_viewer *viewer, const struct functions *functions,
                                const irl_addresses *held)
{
    for (uint64_t i = functions->count; i-- > 0;) {
        const struct function *function = &functions->at[i];
        struct irl_tvm_head head;
        if (!irl_tvm_is_live(viewer, function->address, &head) ||
            head.count <= function->references ||
            !irl_tvm_is_instance(viewer, function->address, "Function"))
            continue;
        IRL_EACH(object, held)
            if (*object == function->address)
                return *object;
    }
    return 0;
}

static uint64_t find_function(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    uint64_t function = missing_from(viewer, pass->subject, pass->data);
    if (function)
        return function;
    irl_addresses held = held_by(viewer, pass);
    IRL_EACH(object, &held)
        if (!function && irl_tvm_is_instance(viewer, *object, "IRModule"))
            function = missing_from(viewer, *object, pass->data);
    return function ? function : last_referenced(viewer, pass->data, &held);
}

bool irl_tvm_function_at_work(struct irl_viewer *viewer, const struct irl_pass *pass,
                              struct irl_value *ret)
{
    uint64_t function =
        pass->data && pass->phase == IRL_PASS_DURING ? find_function(viewer, pass) : 0;
    *ret = irl_tvm_object(viewer, function);
    return irl_open(viewer, ret)->references && irl_tvm_is_instance(viewer, function, "BaseFunc");
}

const char *irl_tvm_name_at_work(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    const struct functions *functions = pass->data;
    uint64_t function = functions ? find_function(viewer, pass) : 0;
    for (uint64_t i = 0; function && i < functions->count; i++) {
        const struct irl_node *name = functions->at[i].address == function
                                          ? field_of(viewer, functions->at[i].key, "name_hint")
                                          : NULL;
        if (name)
            return irl_node_text(name);
    }
    return NULL;
}

void irl_tvm_pass_roots(struct irl_viewer *viewer, uint64_t ret[static 2])
{
    const struct irl_frame *top =
        viewer->ir ? irl_stack_frame(viewer->stop, viewer->stop->thread, 0) : NULL;
    const struct irl_pass *pass = irl_ir_context(viewer, top, 0).pass;
    ret[0] = ret[1] = 0;
    if (!pass || pass->ir->value != irl_tvm_object)
        return;
    if (irl_tvm_is_instance(viewer, pass->subject, "IRModule"))
        ret[0] = pass->subject;
    if (pass->data && pass->phase == IRL_PASS_DURING) // then it is not in the module
        ret[1] = missing_from(viewer, pass->subject, pass->data);
}
