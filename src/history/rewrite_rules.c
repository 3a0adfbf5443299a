#include "irlens/rewrite_rules.h"

enum {
    WHOLE_LIMIT = 500, // objects. Past this, each attempt is compared in its own function alone
    NESTING_LIMIT = 100000,
    ROUNDS_OF_CIRCLE = 3, // a state may recur once or twice on the way to a fixed point
    CIRCLE_LIMIT = 8,     // patterns that are named
};

struct attempt {
    struct irl_ir_object scope;
    bool is_whole; // the scope is all that the pass runs on
    bool is_tentative;
    uint64_t before; // a hash of the scope; 0 if it cannot be compared
    bool has_gap;
    char *kind, *file;
    int line;
    // What the hooks have told of meanwhile.
    bool has_lost_scope, has_own_work, has_own_retirement, has_drivers_work;
};

/** A state of the IR, and the rewrite that last led to it. */
struct visit {
    size_t rewrite, count;
};

struct irl_checked_thread {
    int id;
    IRL_VEC(struct attempt) attempts;
    uint64_t large_subject; // the last that was found to be past WHOLE_LIMIT

    // The driver that is running.
    struct irl_arena arena;
    irl_strings rewrites; // the pattern of each
    struct irl_table visits;
    struct irl_set circles; // that have been told of
};

static struct irl_checked_thread *thread_with(struct irl_rule_checker *checker, int id)
{
    IRL_EACH(thread, &checker->threads)
        if ((*thread)->id == id)
            return *thread;
    struct irl_checked_thread *thread = irl_alloc(sizeof *thread);
    thread->id = id;
    IRL_PUSH(NULL, &checker->threads, thread);
    return thread;
}

static void forget_driver(struct irl_checked_thread *thread)
{
    irl_table_deinit(&thread->visits);
    irl_set_deinit(&thread->circles);
    irl_arena_deinit(&thread->arena);
    thread->rewrites = (irl_strings){0};
}

// ---- The start of an attempt ----

struct reading {
    uint64_t hash, size; // hash: 0 if the IR cannot be read
    bool has_gap;
};

static struct reading read_scope(struct irl_viewer *viewer, struct irl_ir_object scope)
{
    struct irl_snapshot *snapshot = irl_snapshot_take(viewer, scope.ir->snapshots, scope.address);
    struct reading reading = {snapshot->is_cut ? 0 : snapshot->nodes.at[0].full_hash | 1,
                              snapshot->size, snapshot->gap != NULL};
    irl_snapshot_unref(snapshot);
    return reading;
}

// All that the pass runs on. Reading that at each attempt is quadratic, so in a large module it is
// only the function that the object is in.
static void choose_scope(struct irl_checked_thread *thread, const struct irl_history_event *event,
                         const struct irl_pass *pass, struct attempt *attempt)
{
    const struct irl_ir *ir = event->object.ir;
    uint64_t top = event->object.address, function = 0, parent;
    if (!top && pass)
        top = pass->subject;
    for (size_t depth = 0; top && depth < NESTING_LIMIT && (!pass || top != pass->subject) &&
                           (parent = ir->parent(event->viewer, top));
         depth++) {
        if (!function && irl_equal(ir->kind(event->viewer, parent), ir->module_kind))
            function = top;
        top = parent;
    }
    if (!top)
        return;
    attempt->is_whole = !function || top != thread->large_subject;
    attempt->scope = (struct irl_ir_object){ir, attempt->is_whole ? top : function};
    struct reading reading = read_scope(event->viewer, attempt->scope);
    attempt->before = reading.hash;
    attempt->has_gap = reading.has_gap;
    if (attempt->is_whole && reading.size > WHOLE_LIMIT)
        thread->large_subject = top;
}

static void begin_attempt(struct irl_checked_thread *thread, const struct irl_history_event *event,
                          const struct irl_pass *pass)
{
    struct irl_ir_object object = event->object;
    struct attempt attempt = {.is_tentative = event->cause.is_tentative};
    choose_scope(thread, event, pass, &attempt);
    if (object.address) {
        irl_lines places = object.ir->places(event->viewer, object.address);
        attempt.kind = irl_strdup(object.ir->kind(event->viewer, object.address));
        attempt.file = places.count ? irl_strdup(places.at[0].file) : NULL;
        attempt.line = places.count ? places.at[0].line : 0;
    }
    IRL_PUSH(NULL, &thread->attempts, attempt);
}

// A conversion casts a pattern's operands before the pattern sees them.
static void note_work(struct irl_checked_thread *thread, const struct irl_history_event *event)
{
    bool retires = event->kind & (IRL_OBJECT_IS_REPLACED | IRL_OBJECT_IS_ERASED);
    IRL_EACH(attempt, &thread->attempts) {
        bool is_drivers = attempt->is_tentative && event->cause.agent;
        attempt->has_lost_scope |=
            event->kind == IRL_OBJECT_IS_ERASED && event->object.address == attempt->scope.address;
        attempt->has_drivers_work |= is_drivers;
        attempt->has_own_work |= !is_drivers;
        // What it has made itself, it may erase again.
        if (retires && (event->kind == IRL_OBJECT_IS_REPLACED || !event->cause.is_tentative))
            attempt->has_own_retirement = true;
    }
}

// ---- Its end ----

static struct irl_violation violation_in(struct irl_viewer *viewer, enum irl_broken_rule rule,
                                         const struct attempt *attempt, const char *pattern)
{
    struct irl_violation violation = {rule, {0}, attempt->kind, {attempt->file, attempt->line}};
    IRL_PUSH(viewer->arena, &violation.patterns, pattern);
    if (!attempt->is_whole && !attempt->has_lost_scope)
        violation.scope = attempt->scope.ir->label(viewer, attempt->scope.address);
    return violation;
}

static bool lists(const irl_strings *names, const char *name)
{
    IRL_EACH(each, names)
        if (irl_equal(*each, name))
            return true;
    return false;
}

static void check_for_circle(struct irl_rule_checker *checker, struct irl_checked_thread *thread,
                             const struct irl_history_event *event, const struct attempt *attempt,
                             uint64_t state)
{
    IRL_PUSH(&thread->arena, &thread->rewrites,
             irl_arena_strdup(&thread->arena, event->cause.pattern));
    uint64_t key = state + attempt->scope.address;
    struct visit *visit = irl_table_get(&thread->visits, key);
    if (!visit)
        irl_table_put(&thread->visits, key, visit = IRL_NEW(&thread->arena, struct visit));
    size_t last = visit->rewrite;
    visit->rewrite = thread->rewrites.count;
    visit->count++;
    if (visit->count != 1 + ROUNDS_OF_CIRCLE && visit->count != 1 + IRL_ENDLESS_ROUNDS)
        return;
    struct irl_violation violation =
        violation_in(event->viewer, IRL_GOES_IN_CIRCLES, attempt, event->cause.pattern);
    uint64_t circle = irl_hash_text(event->cause.pattern);
    for (size_t i = last; i < thread->rewrites.count; i++) {
        const char *pattern = thread->rewrites.at[i];
        if (violation.patterns.count < CIRCLE_LIMIT && !lists(&violation.patterns, pattern)) {
            IRL_PUSH(event->viewer->arena, &violation.patterns, pattern);
            circle += irl_hash_text(pattern);
        }
    }
    violation.is_endless = visit->count > IRL_ENDLESS_ROUNDS;
    if (irl_set_add(&thread->circles, circle | 1) || violation.is_endless)
        checker->found(checker, event, &violation);
}

// An op that takes the place of one just like it is a change, though the IR reads the same. In a
// conversion it is enough to say that the op has been changed in place.
static bool has_done_nothing(const struct attempt *attempt, bool differs)
{
    if (differs || attempt->has_gap || attempt->has_own_retirement)
        return false;
    if (attempt->is_tentative)
        return !attempt->has_own_work;
    return attempt->is_whole || !attempt->has_own_work;
}

static bool has_changed_ir(const struct attempt *attempt, bool differs)
{
    if (!attempt->is_tentative)
        return differs;
    return attempt->has_own_retirement ||
           (differs && (attempt->has_own_work || !attempt->has_drivers_work));
}

static void judge(struct irl_rule_checker *checker, struct irl_checked_thread *thread,
                  const struct irl_history_event *event, const struct attempt *attempt)
{
    checker->attempts++;
    uint64_t after = 0;
    if (attempt->before && !attempt->has_lost_scope)
        after = read_scope(event->viewer, attempt->scope).hash;
    if (!after && !attempt->has_lost_scope) {
        checker->not_compared++;
        return;
    }
    bool differs = after != attempt->before;
    if (event->failed ? has_changed_ir(attempt, differs) : has_done_nothing(attempt, differs)) {
        struct irl_violation violation = violation_in(
            event->viewer, event->failed ? IRL_FAILED_BUT_CHANGED : IRL_SUCCEEDED_UNCHANGED,
            attempt, event->cause.pattern);
        checker->found(checker, event, &violation);
    }
    if (!event->failed && after && !attempt->is_tentative && !attempt->has_gap)
        check_for_circle(checker, thread, event, attempt, after);
}

static void drop_attempt(struct irl_checked_thread *thread)
{
    struct attempt *attempt = &thread->attempts.at[--thread->attempts.count];
    free(attempt->kind);
    free(attempt->file);
}

void irl_rule_checker_follow(struct irl_rule_checker *checker,
                             const struct irl_history_event *event, const struct irl_pass *pass)
{
    struct irl_checked_thread *thread = thread_with(checker, event->viewer->stop->thread);
    if (event->kind == IRL_DRIVER_BEGINS && !thread->attempts.count) {
        forget_driver(thread);
    } else if (event->kind == IRL_PATTERN_IS_TRIED) {
        begin_attempt(thread, event, pass);
    } else if (event->kind & IRL_OBJECT_EVENTS) {
        note_work(thread, event);
    } else if (event->kind == IRL_PATTERN_HAS_RETURNED && thread->attempts.count) {
        judge(checker, thread, event, &thread->attempts.at[thread->attempts.count - 1]);
        drop_attempt(thread);
    }
}

void irl_rule_checker_deinit(struct irl_rule_checker *checker)
{
    IRL_EACH(thread, &checker->threads) {
        while ((*thread)->attempts.count)
            drop_attempt(*thread);
        forget_driver(*thread);
        free((*thread)->attempts.at);
        free(*thread);
    }
    free(checker->threads.at);
}
