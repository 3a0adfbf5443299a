// Stops at which a compiler raises an error, and what the error says.
#pragma once

#include "hooks.h"

extern const struct irl_service irl_tvm_error_service, irl_mlir_error_service, irl_assert_service,
    irl_llvm_fatal_service;

enum { IRL_RAISED_TEXT_LIMIT = 4096 };

/** An exception, as far as its bytes tell. Any member may be NULL or 0. */
struct irl_thrown {
    const char *type, *message;
    const char *kind;  // of one of TVM's, such as "ValueError"
    uint64_t identity; // what its copies share
};

struct irl_thrown irl_read_thrown(struct irl_stop *stop, uint64_t object, uint64_t type_info);
/** The text of the mlir::Diagnostic at @p address; NULL unless it is an error. */
const char *irl_read_diagnostic(struct irl_viewer *viewer, uint64_t address);
