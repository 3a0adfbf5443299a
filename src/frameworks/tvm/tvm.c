// TVM, in its classic form and with tvm-ffi.
#include "irlens/framework.h"

const struct irl_framework irl_tvm_framework = {
    .name = "TVM",
};
