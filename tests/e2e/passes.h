// What the tests of passes share.
#pragma once

#include "hosted.h"

/** Replaces the function breakpoints by a JSON array, and gives the response's array. */
const cJSON *break_on_passes(struct dap *dap, const char *breakpoints, ...) IRL_PRINTF(2);
/** Waits for a stop, and checks its description against a pattern. */
void expect_pass_stop(struct dap *dap, const char *description);
/** The same after a `continue`. */
void continue_to_pass(struct dap *dap, const char *description);
/** The names of the selected frame's scopes, joined by spaces. */
const char *scope_names(struct dap *dap);
/** The rows of the IR scope. */
row_list ir_rows(struct dap *dap);
/** The whole text of an expression. */
const char *text_of(struct dap *dap, const char *expression);
/** The lines of @p text that start with @p prefix, without it. */
const char *lines_after(const char *text, const char *prefix);
