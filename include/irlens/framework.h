// The table behind which all that irlens knows of one library stands.
#pragma once

#include "irlens/base.h"

struct irl_module;

/**
 * One library, such as a compiler's IR. Its code is the folder `src/frameworks/NAME`, and its table
 * is listed in `src/frameworks/all.c`. No other file names it.
 *
 * Only `name` is needed. Fill in the tiers in order: each is of use without those after it.
 *
 * 1. Be found: how to tell that a file holds the library, and what `irlens doctor` says of it.
 * 2. Show values: a view file, nodes for what that cannot say, accessors, operators and kinds.
 * 3. Step and stop: code to skip and dim, exception filters, and frames to add to a stack.
 * 4. Follow its work: hooks that tell of passes and rewrites, and the IR to compare across them.
 */
struct irl_framework {
    const char *name; // as users know it: "MLIR"

    // ---- 1. Be found ----

    /** Texts that every copy of the library has among its constants, even when it is stripped. */
    const char *marks[2];
    /** The version of the copy in @p module, or NULL if the file does not tell. */
    const char *(*version)(const struct irl_module *module);
    /** Whether that copy checks its assertions, in words such as "on" or "off". */
    const char *(*assertions)(const struct irl_module *module);

    // ---- 2. Show values ----

    // ---- 3. Step and stop ----

    // ---- 4. Follow its work ----
};

/** A list of frameworks, in the order in which they are asked. */
struct irl_frameworks {
    const struct irl_framework *const *at;
    size_t count;
};

/** Those that irlens is built with. Only the commands name it: they pass it to the layers below. */
extern const struct irl_frameworks irl_all_frameworks;
