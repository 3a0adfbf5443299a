// What is shown of a rule that fails.
#include "rules.h"

void irl_rule_misfit(struct irl_viewer *viewer, struct irl_node *node, const struct irl_rule *rule,
                     struct irl_error *error)
{
    const char **note = node->custom ? &node->custom->note : &node->note;
    if (!*note && !irl_interrupted())
        *note =
            irl_arena_format(viewer->arena, "%s does not fit: %s", rule->origin, error->message);
    irl_error_destroy(error);
}

struct irl_value irl_rule_failure(struct irl_viewer *viewer, struct irl_error *error)
{
    const char *why = irl_error_take(viewer->arena, error), *inner = strstr(why, " is <invalid: ");
    return irl_value_trouble(viewer->stop, irl_ends_with(why, irl_null) ? irl_null
                                           : inner                      ? inner + strlen(" is ")
                                                   : irl_invalid(viewer->stop, "%s", why));
}
