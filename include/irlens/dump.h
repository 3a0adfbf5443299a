// Calling the compiler's own printer, as `$dump` and `trace` do.
#pragma once

#include "irlens/views.h"

enum { IRL_SCRATCH_SIZE = 1024 };

enum irl_print_form {
    IRL_PRINT_ALONE,   // as the object's own dump() has it
    IRL_PRINT_AT_PASS, // as the compiler prints it between passes
    IRL_PRINT_TO_LOAD, // a whole module, as a file that the compiler reads again
};

/** Where a printer runs: in a fork of the program or, where none can be had, in the program. */
struct irl_caller {
    struct irl_stop *stop;
    struct irl_viewer *viewer;
    enum irl_print_form form;
    struct irl_module *module; // whose functions come first, as there may be two copies; or NULL
    struct irl_engine_place place;
    struct irl_fork *fork; // or NULL
    uint64_t scratch;      // IRL_SCRATCH_SIZE bytes there, for arguments and results
    bool failed;           // a call did not return, so no other is made

    /**
     * It runs in the program while the other threads go on, and serves one print after another. So
     * what a printer has set up is there the next time, and it must patch no code.
     */
    bool is_resident;
    uint64_t stream, stream_length; // that is kept for a resident printer
    bool is_prepared;               // the printer has set up its part of the scratch block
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
    /** It leaves no trace and calls no script, so at a pass's boundary it may be resident. */
    bool is_harmless;
};
