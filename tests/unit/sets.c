// Sets, against an array of flags.
#include "irlens/base.h"

#include <criterion/criterion.h>

Test(sets, agree_with_an_array_of_flags)
{
    enum { KEYS = 700, TURNS = 200000 };
    bool present[KEYS + 1] = {0};
    struct irl_set set = {0};
    unsigned seed = 1;
    size_t count = 0, wrong = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        uint64_t key = 1 + rand_r(&seed) % KEYS;
        bool adding = rand_r(&seed) % 2;
        wrong += irl_set_has(&set, key) != present[key];
        if (adding)
            wrong += irl_set_add(&set, key) == present[key];
        else
            irl_set_remove(&set, key);
        count += adding - present[key];
        present[key] = adding;
    }
    cr_expect_eq(wrong, 0);
    cr_expect_eq(set.count, count);
    irl_set_deinit(&set);
}
