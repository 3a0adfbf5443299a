// The rules that a rewrite pattern must keep, checked by comparing the IR around each attempt.
#pragma once

#include "irlens/history.h"

enum irl_broken_rule {
    IRL_FAILED_BUT_CHANGED,
    IRL_SUCCEEDED_UNCHANGED,
    IRL_GOES_IN_CIRCLES,
};

/** Its texts last for the call that is given it. */
struct irl_violation {
    enum irl_broken_rule rule;
    irl_strings patterns;  // one; or those of a circle, in the order in which they are applied
    const char *kind;      // of the object that the first was tried on; or NULL
    struct irl_line place; // of that object; `file` is NULL if it has none
    const char *scope;     // what was compared, if that is less than all that the pass runs on
    bool is_endless;       // the circle has gone on for IRL_ENDLESS_ROUNDS, and is told of again
};

enum { IRL_ENDLESS_ROUNDS = 1000 };

struct irl_rule_checker {
    void (*found)(struct irl_rule_checker *, const struct irl_history_event *event,
                  const struct irl_violation *violation);
    size_t attempts, not_compared;

    // Private.
    IRL_VEC(struct irl_checked_thread *) threads;
};

enum {
    IRL_CHECKED_EVENTS =
        IRL_PATTERN_IS_TRIED | IRL_PATTERN_HAS_RETURNED | IRL_DRIVER_BEGINS | IRL_OBJECT_EVENTS
};

/** For each of IRL_CHECKED_EVENTS. @param pass That is running on its thread, or NULL. */
void irl_rule_checker_follow(struct irl_rule_checker *checker,
                             const struct irl_history_event *event, const struct irl_pass *pass);
void irl_rule_checker_deinit(struct irl_rule_checker *checker);
