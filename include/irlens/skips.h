// Which code is a library's and not the user's: a step in passes through it, and a stack dims it.
#pragma once

#include "irlens/base.h"

/** A list for `struct irl_skips` or `struct irl_hook`. In each pattern, only `*` is special. */
#define IRL_PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/** Lists of patterns, any of which may be NULL. */
struct irl_skips {
    // Functions, by their names without what is inside brackets, which may mention anything.
    const char *const *plumbing; // what these call is of no interest either
    const char *const *dispatch; // these may pass a call on to the user's code
    /** Where each class with an arrow is a handle, and no constructor is worth entering. */
    const char *const *handles;
    const char *const *landmarks;   // that a stack does not dim, although they have no lines
    const char *const *c_functions; // with C linkage, that may lead to the user's code
    const char *const *gateways;    // the symbols of those by which a script calls native code

    // Paths.
    const char *const *libraries;    // of modules
    const char *const *sources;      // of source files
    const char *const *kept_sources; // of those among them that are worth entering
    const char *const *scripts;      // of scripts that only pass calls on

    /** Whether a script is part of the library, so that no error is shown there. May be NULL. */
    bool (*owns_script)(const char *path);
};
