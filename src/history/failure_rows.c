// The rows that a failure adds to the IR scope.
#include "internal.h"
#include "irlens/node.h"

static struct irl_entry attempt_at(struct irl_viewer *viewer, struct irl_node *node,
                                   uint64_t index);

static const struct irl_node_ops attempts_ops = {.element = attempt_at};

static const char *attempt_text(struct irl_viewer *viewer, const struct irl_attempt *attempt)
{
    return IRL_JOIN(viewer->arena, attempt->pattern, ": ", attempt->outcome);
}

static struct irl_value listed(struct irl_viewer *viewer, const irl_attempts *attempts,
                               const char *words)
{
    return irl_node_value(viewer, (struct irl_node){.ops = &attempts_ops,
                                                    .data = (void *)attempts,
                                                    .count = attempts->count,
                                                    .words = words});
}

static struct irl_entry attempt_at(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    const struct irl_attempt *attempt = &((const irl_attempts *)node->data)->at[index];
    const char *text = attempt_text(viewer, attempt);
    if (attempt->inner.count)
        return (struct irl_entry){.value = listed(viewer, &attempt->inner, text)};
    return (struct irl_entry){.value = irl_words(viewer, text)};
}

struct irl_value irl_attempts_value(struct irl_viewer *viewer, const irl_attempts *attempts)
{
    if (!attempts->count)
        return listed(viewer, attempts, "no pattern");
    const char *words = attempt_text(viewer, attempts->at);
    if (attempts->count > 1)
        words = irl_arena_format(viewer->arena, "%s; and %zu more", words, attempts->count - 1);
    return listed(viewer, attempts, words);
}

static struct irl_entry find_at(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    const struct irl_find *find = &((const struct irl_failure *)node->data)->finds.at[index];
    return (struct irl_entry){irl_value_text(viewer->stop, find->place),
                              find->object.ir->value(viewer, find->object.address)};
}

struct irl_value irl_finds_value(struct irl_viewer *viewer, const struct irl_failure *failure)
{
    static const struct irl_node_ops ops = {.element = find_at};
    return irl_node_value(viewer, (struct irl_node){.ops = &ops,
                                                    .data = (void *)failure,
                                                    .count = failure->finds.count,
                                                    .keyed = true});
}
