// Finding the first of some files on which the user's command fails.
#pragma once

#include "irlens/base.h"

enum irl_test_result { IRL_TEST_PASSES, IRL_TEST_FAILS, IRL_TEST_CANNOT_TELL };

/** Runs @p command in a shell, with the file at @p path as its argument and as its input. */
struct irl_error *irl_test_file(const char *command, const char *path, enum irl_test_result *ret);

typedef struct irl_error *irl_test_fn(void *arg, size_t index, enum irl_test_result *ret);

/** Those between the two could not be tested. */
struct irl_bisection {
    bool has_good, has_bad;
    size_t last_good, first_bad;
};

/** Of @p count candidates, the later ones are taken to fail if one does. */
struct irl_error *irl_bisect(size_t count, irl_test_fn *test, void *arg, struct irl_bisection *ret);
