// CPython.
#include "irlens/framework.h"
#include "stops.h"

const struct irl_framework irl_python_framework = {
    .name = "Python",

    .skips = &irl_python_skips,
    .filters =
        (const struct irl_exception_filter[]){
            {"python_uncaught", "Python: uncaught exceptions", &irl_python_uncaught}, {NULL}},
    .interpreter = &irl_python_interpreter,

    .services = IRL_SERVICES(&irl_python_lines),
};
