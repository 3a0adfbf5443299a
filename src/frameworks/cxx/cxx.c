// The standard library and the runtime of C++.
#include "irlens/framework.h"

const struct irl_framework irl_cxx_framework = {
    .name = "C++",
};
