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
    // A null or an invalid value on the way says all that there is to say.
    const char *trouble = error->trouble;
    if (trouble != irl_null && !irl_is_invalid(viewer->stop, trouble))
        trouble = irl_invalid(viewer->stop, "%s", error->message);
    irl_error_destroy(error);
    return irl_value_trouble(viewer->stop, trouble);
}
