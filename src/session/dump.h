// $dump: the text from the program's own printer. Each kind of IR has a file that calls it.
#pragma once

#include "calls.h"

struct irl_caller {
    struct irl_session *session;
    struct irl_frame *frame;
};

/** Calls a function whose arguments and result are words. */
struct irl_error *irl_dump_call(const struct irl_caller *caller, const char *symbol,
                                const uint64_t arguments[static 6], uint64_t *ret);

/** Makes the program print @p subject to the llvm::raw_ostream at @p stream. */
typedef struct irl_error *irl_print_fn(const struct irl_caller *, uint64_t stream,
                                       const void *subject);
/** What @p print writes to a stream of LLVM's, without white space at its ends. */
struct irl_error *irl_dump_stream(const struct irl_caller *caller, irl_print_fn *print,
                                  const void *subject, const char **ret);

struct irl_error *irl_dump_tvm(const struct irl_caller *caller, uint64_t object, const char **ret);
struct irl_error *irl_dump_llvm(const struct irl_caller *caller,
                                const struct irl_description *subject, const char **ret);
struct irl_error *irl_dump_mlir(const struct irl_caller *caller, const struct irl_value *subject,
                                const char **ret);
