// What a file's constants tell of the copy of TVM that it holds.
#include "stops.h"

// Libraries that are linked in have versions too, but TVM's is alone with two digits after its
// zero.
static bool is_tvm_version(const char *text)
{
    return !text[-1] && irl_is_version(text) && strspn(text + 2, "0123456789") == 2 &&
           text[2] != '0';
}

const char *irl_tvm_version(const struct irl_module *module)
{
    return irl_module_find_text(module, "0.", is_tvm_version);
}

const char *irl_tvm_assertions(const struct irl_module *module)
{
    (void)module;
    return "always on"; // no build leaves out ICHECK
}
