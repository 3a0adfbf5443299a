// The operators and conversions of the classes that the views know, answered from memory.
//
// Beside an operator, a framework's class counts as the number, the text or the object that it is
// shown as. Where its library means something else, the framework answers first.
#include "internal.h"

// ---- For the frameworks ----

bool irl_value_is_a(const struct irl_value *value, const char *pattern)
{
    struct irl_field base;
    return !value->node && irl_type_base(value->type, pattern, &base);
}

bool irl_is_handle(struct irl_viewer *viewer, const struct irl_value *value)
{
    if (value->node || irl_value_kind(value) != IRL_TYPE_STRUCT)
        return false;
    const struct irl_node *node = irl_open(viewer, value);
    return node->key || node->trouble == irl_null;
}

bool irl_is_comparison(const struct irl_operation *operation)
{
    return operation->count == 2 && irl_among(operation->token, "== != < <= > >=");
}

struct irl_value irl_equality(struct irl_stop *stop, const char *token, bool equal)
{
    return irl_value_bool(stop, equal == irl_equal(token, "=="));
}

struct irl_error *irl_compare_handles(struct irl_view_host *host,
                                      const struct irl_operation *operation, struct irl_value *ret)
{
    struct irl_stop *stop = host->host.stop;
    struct irl_value addresses[2];
    for (size_t i = 0; i < 2; i++)
        addresses[i] =
            irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_U64),
                                irl_open(host->viewer, &operation->operands[i])->identity);
    return irl_expr_binary(&host->host, operation->token, &addresses[0], &addresses[1], ret);
}

bool irl_is_same_key(struct irl_expr_host *host, const struct irl_value *a,
                     const struct irl_value *b)
{
    struct irl_viewer *viewer = ((struct irl_view_host *)host)->viewer;
    // Opening a value takes memory, so the many keys of a map are opened only for an IR node.
    const struct irl_node *wanted = irl_value_kind(b) == IRL_TYPE_INT ? NULL : irl_open(viewer, b);
    if (wanted && wanted->key && wanted->number.type) {
        const struct irl_node *own = irl_open(viewer, a);
        if (own->key && own->number.type)
            return own->identity == wanted->identity;
    }
    return irl_expr_equal(host, a, b);
}

// ---- What holds for all of them ----

bool irl_view_truth(struct irl_viewer *viewer, const struct irl_value *value, bool *ret)
{
    const struct irl_node *node = irl_open(viewer, value);
    if (value->node || value->raw || (node->trouble && node->trouble != irl_null) ||
        irl_mentions_unknown_layout(node->words))
        return false;
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks) {
        enum irl_truth truth =
            framework->truth ? framework->truth(viewer, value) : IRL_TRUTH_BY_DEFAULT;
        *ret = truth == IRL_TRUTH_TRUE;
        if (truth != IRL_TRUTH_BY_DEFAULT)
            return truth != IRL_TRUTH_UNKNOWN;
    }
    *ret = node->trouble != irl_null;
    return node->key || node->labelled || node->trouble == irl_null;
}

// A literal ends at its first zero, and a string in the program may be longer than its row.
static bool whole_text(struct irl_viewer *viewer, const struct irl_value *value,
                       struct irl_value *ret)
{
    if (irl_full_text(value)) {
        *ret = irl_value_text(viewer->stop, irl_full_text(value));
        return true;
    }
    if (irl_value_kind(value) != IRL_TYPE_STRUCT)
        return false;
    const struct irl_node *node = irl_open(viewer, value);
    const struct irl_string *string = irl_whole_string(viewer, node->string);
    if (!string || node->trouble || string->length_beyond || node->number.type)
        return false;
    *ret = irl_value_bytes(viewer->stop, string->text, string->length);
    return true;
}

static struct irl_error *operate_as_shown(struct irl_view_host *host,
                                          const struct irl_operation *operation,
                                          struct irl_value *ret)
{
    struct irl_viewer *viewer = host->viewer;
    const struct irl_value *operands = operation->operands;
    const char *token = operation->token;
    bool is_condition = !token && irl_type_strip(operation->type)->kind == IRL_TYPE_BOOL;
    bool truth = false;
    if ((is_condition || irl_equal(token, "!")) && irl_view_truth(viewer, operands, &truth))
        *ret = irl_value_bool(viewer->stop, truth == is_condition);
    struct irl_value texts[2];
    if (irl_is_comparison(operation) && whole_text(viewer, &operands[0], &texts[0]) &&
        whole_text(viewer, &operands[1], &texts[1]))
        return irl_expr_binary(&host->host, token, &texts[0], &texts[1], ret);
    return NULL;
}

// ---- Choosing ----

// A value that a view has made, such as the result of one of its operators, may be any framework's.
static bool may_concern(const struct irl_framework *framework,
                        const struct irl_operation *operation)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s::*", framework->scope);
    for (size_t i = 0; i < operation->count; i++) {
        const struct irl_value *operand = &operation->operands[i];
        if (operand->node || (!operand->raw && irl_value_is_a(operand, pattern)))
            return true;
    }
    return false;
}

struct irl_error *irl_view_operate(struct irl_expr_host *host,
                                   const struct irl_operation *operation, struct irl_value *ret)
{
    struct irl_view_host *own = (struct irl_view_host *)host;
    bool concerns_any = false;
    ret->type = NULL;
    IRL_EACH_FRAMEWORK(framework, own->viewer->views->frameworks) {
        // The expressions of a view are about what is shown.
        if (framework->scope && (own->subject || !may_concern(framework, operation)))
            continue;
        concerns_any |= framework->scope != NULL;
        if (framework->operate)
            IRL_TRY(framework->operate(own, operation, ret));
        if (ret->type)
            return NULL;
    }
    return concerns_any ? operate_as_shown(own, operation, ret) : NULL;
}
