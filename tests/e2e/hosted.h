// What the tests of Python-hosted programs share.
#pragma once

#include "e2e.h"
#include "outside.h"

#define PASS_HOOK "tvm::transform::PassContext::InstrumentBeforePass"

/** $IRLENS_TEST_PYTHON, or Debian's. It runs the scripts that do not need TVM. */
const char *any_python(void);
/** The Python that TVM's wheel was installed for. Sets PYTHONPATH, so call it before dap_open(). */
const char *python_with_tvm(void);
/** Sets one function breakpoint, and gives that Breakpoint. */
const cJSON *break_in(struct dap *dap, const char *function);
/** Opens a core of @p script at its call of getppid(). @param[out] printed Its output so far. */
struct dap *open_core_of_script(const char *script, const char **printed);
/** The selected thread's Python frames, as "name:line", joined by " < ". */
const char *python_backtrace(struct dap *dap);
