// Finding the program's interpreter.
#include "irlens/node.h"
#include "stops.h"

struct irl_py_state *irl_py_state_of(struct irl_viewer *viewer)
{
    static const struct irl_state_type type = {sizeof(struct irl_py_state)};
    return irl_views_state(viewer->views, &type);
}

const char *irl_py_open(struct irl_viewer *viewer, struct irl_module *module, struct irl_py *ret)
{
    struct irl_cpython *cpython = &irl_py_state_of(viewer)->cpython;
    struct irl_stop *stop = viewer->stop;
    *ret = (struct irl_py){stop, cpython, &cpython->layout, viewer};
    if (cpython->module && irl_modules_at(stop->modules, cpython->module->low) != cpython->module)
        *cpython = (struct irl_cpython){0}; // it has been unloaded
    if (cpython->is_starting)
        module = cpython->module;
    else if (cpython->module)
        return cpython->problem;
    if (!module || stop->target->foreign || !irl_module_function(module, IRL_PY_EVALUATOR))
        return "pending: no Python interpreter is loaded";
    *cpython = irl_cpython_study(stop, module);
    if (cpython->problem && !cpython->is_starting)
        IRL_PUSH(&stop->modules->arena, &stop->target->notes, cpython->problem);
    return cpython->problem;
}

const char *irl_py_seek(struct irl_viewer *viewer, struct irl_py *ret)
{
    struct irl_modules *modules = viewer->stop->modules;
    if (irl_py_state_of(viewer)->cpython.module)
        return irl_py_open(viewer, NULL, ret);
    return irl_py_open(
        viewer, irl_modules_at(modules, irl_modules_function(modules, IRL_PY_EVALUATOR)), ret);
}
