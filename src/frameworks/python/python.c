// CPython.
#include "irlens/framework.h"

const struct irl_framework irl_python_framework = {
    .name = "Python",
};
