// The copies of frameworks that a program's files hold, and what irlens can do with each.
#pragma once

#include "irlens/debuginfo.h"
#include "irlens/framework.h"

struct irl_framework_copy {
    const struct irl_framework *framework;
    struct irl_module *module;
    const char *version;          // NULL if the file does not tell
    const char *assertions;       // such as "on" or "off"
    irl_strings hooked, unhooked; // the kinds of breakpoint that can be placed, and that cannot
    bool hides_passes;            // it has a pass manager, and no symbol to hook that by
};

typedef IRL_VEC(struct irl_framework_copy) irl_framework_copies;

/** It reads the constants of every loaded module, so a stripped file is found out too. */
irl_framework_copies irl_find_frameworks(struct irl_arena *arena,
                                         const struct irl_frameworks *frameworks,
                                         struct irl_modules *modules);
/** Whether @p executable is a framework's interpreter. */
bool irl_is_interpreter(const struct irl_frameworks *frameworks,
                        const struct irl_module *executable);
/** A copy that `hides_passes`, of which no more is filled in. It is several times as quick. */
bool irl_find_hidden_passes(const struct irl_frameworks *frameworks, struct irl_modules *modules,
                            struct irl_framework_copy *ret);
/** Says why the passes of @p copy cannot be seen. */
const char *irl_hidden_passes(struct irl_arena *arena, const struct irl_framework_copy *copy);
/** "A, B or C": those that irl_find_frameworks() can find. */
const char *irl_findable_names(struct irl_arena *arena, const struct irl_frameworks *frameworks);
/** "A's or B's": those that have a pass manager. */
const char *irl_pass_manager_names(struct irl_arena *arena,
                                   const struct irl_frameworks *frameworks);
