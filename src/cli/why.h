// `irlens why`. why.c runs the compiler and sorts the histories into groups; why_report.c prints
// them.
#pragma once

#include "irlens/protocol.h"
#include "run.h"

/** An op or a node as it could last be read. */
struct irl_sighting {
    irl_origin_id id;
    int line;
    const char *file; // or NULL
    const char *text; // NULL if it was not read
};

/** Objects whose histories read alike. */
struct irl_why_group {
    struct irl_sighting first;
    size_t count;
    uint64_t exact_likeness;         // of the first that joined it
    bool numbers_differ;             // of their passes
    IRL_VEC(struct irl_line) places; // each once
};

void irl_why_put_text(struct irl_origins *origins, const struct irl_why_group *group,
                      bool with_stacks, struct irl_buf *into);
/** Appends an object to @p array. */
void irl_why_put_json(struct irl_origins *origins, const struct irl_why_group *group, cJSON *array);
