// Calling a printer that writes to one of LLVM's streams.
#pragma once

#include "irlens/dump.h"

/** The stream is in the scratch block from here on. The part before is the printer's. */
enum { IRL_STREAM_IN_SCRATCH = IRL_SCRATCH_SIZE / 2 };

/** Makes the program print @p subject to the llvm::raw_ostream at @p stream. */
typedef struct irl_error *irl_print_fn(struct irl_caller *, uint64_t stream,
                                       const struct irl_printable *subject);
/** What @p print writes, without white space at its ends. */
struct irl_error *irl_dump_stream(struct irl_caller *caller, irl_print_fn *print,
                                  const struct irl_printable *subject, char **ret);
/**
 * The same for a function that takes an object and a stream, but interpreted, so that nothing runs.
 * @return why there is no text, or NULL.
 */
const char *irl_interpret_stream(struct irl_stop *stop, uint64_t printer, uint64_t object,
                                 const char **ret);

/** A printer that takes its object or its stream in another form. */
struct irl_stream_print {
    uint64_t printer, object;
    bool is_handle;          // `object` is the one member of what is printed, and not its address
    uint64_t wrapper_vtable; // or 0. It takes an object of this class, which refers to the stream
};

const char *irl_interpret_print(struct irl_stop *stop, const struct irl_stream_print *print,
                                const char **ret);
