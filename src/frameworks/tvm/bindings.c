// The TVM object that an object of TVM's bindings stands for.
#include "tvm.h"

// The root class is Object, CObject or, in classic TVM, ObjectBase. Its module has moved often.
static bool is_of_bindings(const struct irl_binding *binding)
{
    static const char *const roots[] = {"tvm*ffi*.core.*Object", "core.Object",
                                        "tvm._ffi.*.ObjectBase"};
    IRL_EACH(class, &binding->classes)
        for (size_t i = 0; i < IRL_COUNT(roots); i++)
            if (irl_matches(roots[i], *class))
                return true;
    return false;
}

bool irl_tvm_unwrap(struct irl_viewer *viewer, const struct irl_binding *binding,
                    struct irl_value *ret)
{
    uint64_t handle;
    if (!is_of_bindings(binding) || !irl_read_word(viewer->stop, binding->payload, &handle))
        return false;
    // If the class has methods that are written in C, a table of those comes first.
    if (irl_modules_at(viewer->stop->modules, handle) &&
        !irl_read_word(viewer->stop, binding->payload + WORD, &handle))
        return false;
    if (handle) // it has none until its constructor has run
        *ret = irl_tvm_object(viewer, handle);
    return handle != 0;
}
