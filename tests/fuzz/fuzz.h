// libFuzzer's targets, in one program. $IRLENS_FUZZ names the one to run.
#pragma once

#include "harness.h"
#include "irlens/views.h"

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : test_fail("%s:%d: %s", __FILE__, __LINE__, #condition))

typedef void fuzz_fn(const uint8_t *data, size_t size);
fuzz_fn fuzz_evaluator, fuzz_expression, fuzz_framing, fuzz_location, fuzz_memory, fuzz_mi,
    fuzz_requests, fuzz_view_file;

/** A real program at a marked line, as a core file that is made on first use. */
struct subject {
    const char *program, *source, *marker;
    const char *views; // a file of the source tree, or NULL

    const char *core;
    struct irl_target *target;
    struct irl_views *learnt;
};

const char *subject_core(struct subject *subject);

struct look {
    struct irl_viewer viewer;
    struct irl_frame *frame;
    irl_rows locals;
};

/** Begins a fresh stop. */
void look_begin(struct look *look, struct subject *subject);
void look_end(struct look *look);
/** Does to a row what an editor does, down to @p depth, and checks what every row promises. */
void look_at(struct look *look, const struct irl_row *row, int depth);
/** Looks at the result of an expression, if it has one. */
void look_at_expression(struct look *look, const char *text);
bool is_valid_utf8(const char *text);
