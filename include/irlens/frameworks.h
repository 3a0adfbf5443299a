// The compiler frameworks that a program's files hold, and what irlens can do with each.
#pragma once

#include "irlens/debuginfo.h"

/** One copy of a framework. */
struct irl_framework_copy {
    const char *name; // "TVM", "MLIR" or "LLVM", as in struct irl_findings
    struct irl_module *module;
    const char *version;          // NULL if the file does not tell
    const char *assertions;       // such as "on" or "off"
    irl_strings hooked, unhooked; // the kinds of breakpoint that can be placed, and that cannot
    bool hides_passes;            // it has a pass manager, and no symbol to hook that by
};

typedef IRL_VEC(struct irl_framework_copy) irl_framework_copies;

/** It reads the constants of every loaded module, so a stripped file is found out too. */
irl_framework_copies irl_find_frameworks(struct irl_arena *arena, struct irl_modules *modules);
