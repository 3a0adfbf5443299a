// LLVM's own text of what a pass runs on.
#include "passes.h"
#include "stops.h"
#include "streams.h"

enum { NAME_LIMIT = 1024 };

const char *irl_ll_returned_name(struct irl_stop *stop, struct irl_emulator *emulator,
                                 const struct irl_emulated_call *call)
{
    char bytes[NAME_LIMIT];
    size_t length = IRL_MIN(call->results[1], sizeof bytes);
    if (!length || !irl_emulator_read(emulator, call->results[0], bytes, length) ||
        memchr(bytes, '\0', length))
        return NULL;
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_escaped(&valid, bytes, length);
    return irl_arena_strdup(&stop->arena, irl_buf_text(&valid));
}

const char *irl_ll_interpret_printer(struct irl_viewer *viewer, struct irl_module *module,
                                     const char *class_name, uint64_t object, const char **ret)
{
    struct irl_stop *stop = viewer->stop;
    uint64_t printer = irl_ll_function(stop, module, irl_llvm_printer_of(class_name));
    const char *failure = irl_interpret_stream(stop, printer, object, ret);
    if (!failure)
        return NULL;
    return IRL_JOIN(viewer->arena, "llvm::", class_name, "::print gives no text: ", failure);
}

const char *irl_ll_print(struct irl_viewer *viewer, struct irl_module *module,
                         const char *class_name, uint64_t object, const char **ret)
{
    struct irl_node node = {.framework = irl_framework_of_name(viewer->views, "llvm::Module"),
                            .key = class_name,
                            .words = class_name,
                            .identity = object};
    struct irl_value subject = irl_node_value(viewer, node);
    *ret = viewer->ir ? viewer->ir->printed(viewer, &subject) : NULL;
    return *ret ? NULL : irl_ll_interpret_printer(viewer, module, class_name, object, ret);
}
