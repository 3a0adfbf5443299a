#include "budget.h"

static bool is_corrupt(const struct irl_budget *budget)
{
    enum { MARGIN = 100 };
    return budget->invalid > budget->sound + MARGIN;
}

struct irl_budget irl_budget_start(struct irl_stop *stop)
{
    return (struct irl_budget){stop, irl_stop_effort(stop) + irl_stop_allowance(stop)};
}

void irl_budget_count(struct irl_budget *budget, const struct irl_node *node)
{
    budget->invalid += irl_starts_with(node->trouble, "<invalid");
    bool sound = irl_node_is_ir(node) || (node->custom && !node->trouble);
    budget->sound += sound;
    if (sound && !is_corrupt(budget))
        budget->end = irl_budget_start(budget->stop).end;
}

bool irl_budget_is_spent(const struct irl_budget *budget)
{
    return irl_stop_effort(budget->stop) > budget->end;
}

const char *irl_budget_reason(const struct irl_budget *budget)
{
    return is_corrupt(budget)               ? "too many values are invalid"
           : irl_stop_is_full(budget->stop) ? "this stop has used up its memory; a step frees it"
                                            : "there are too many plain values";
}
