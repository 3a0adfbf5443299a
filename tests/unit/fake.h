// A stop with one page of memory that the test fills, and no program behind it.
#pragma once

#include "irlens/views.h"

#include <criterion/criterion.h>

enum { FAKE_PAGE = 0x10000 };

struct fake {
    struct irl_engine engine;
    struct irl_target target;
    struct irl_stop *stop;
    struct irl_viewer viewer;
    uint8_t page[IRL_PAGE_SIZE];
};

struct fake *fake_create(void);
struct fake *fake_create_with(const struct irl_frameworks *frameworks);
void fake_destroy_at(struct fake **fake);
#define AUTO_FAKE IRL_CLEANUP(fake_destroy_at) struct fake
/** Writes words at the start of the page, and makes the stop read them afresh. */
void fake_store(struct fake *fake, const uint64_t *words, size_t count);
struct irl_type *fake_type(struct fake *fake, enum irl_builtin which);
const char *fake_summary(struct fake *fake, struct irl_value value);
/** The summary of @p expression, or its error. Its names are members of @p subject, or `this`. */
const char *fake_evaluate(struct fake *fake, struct irl_value subject, const char *expression);
/** A seeded generator, the same on every machine. */
uint32_t fake_random(uint64_t *state);
