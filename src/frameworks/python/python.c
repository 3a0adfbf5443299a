// CPython.
#include "irlens/framework.h"
#include "stops.h"

const struct irl_framework irl_python_framework = {
    .name = "Python",

    .skips = &irl_python_skips,
    .interpreter = &irl_python_interpreter,
};
