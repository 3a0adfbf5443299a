// Calling the compiler's own printer, as `$dump` does.
#pragma once

#include "irlens/views.h"

enum { IRL_SCRATCH_SIZE = 1024 };

/** Where a printer runs: in a fork of the program or, where none can be had, in the program. */
struct irl_caller {
    struct irl_stop *stop;
    struct irl_engine_place place;
    struct irl_fork *fork; // or NULL
    uint64_t scratch;      // IRL_SCRATCH_SIZE bytes there, for arguments and results
    bool failed;           // a call did not return, so no other is made
};

/** The address of a function of the program's, or 0. */
uint64_t irl_dump_function(const struct irl_caller *caller, const char *symbol);
/** Calls a function whose arguments and result are words. @param[out] ret May be NULL. */
struct irl_error *irl_dump_call(struct irl_caller *caller, const char *symbol,
                                const uint64_t arguments[static 6], uint64_t *ret);
struct irl_error *irl_dump_read(struct irl_caller *caller, uint64_t address, void *into,
                                size_t size);
struct irl_error *irl_dump_write(struct irl_caller *caller, uint64_t address, const void *bytes,
                                 size_t size);
/** The printer's text, in the stop's arena. One that is too long is refused. */
struct irl_error *irl_dump_read_text(struct irl_caller *caller, uint64_t address, uint64_t size,
                                     char **ret);

/** One compiler's printer. */
struct irl_dumper {
    /** Whether it has a printer for this class. NULL if it has one for all. */
    bool (*takes)(const char *class_name);
    struct irl_error *(*dump)(struct irl_caller *, const struct irl_printable *subject, char **ret);
};
