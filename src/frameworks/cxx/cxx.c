// The standard library and the runtime of C++.
#include "irlens/framework.h"
#include "std.h"
#include "stops.h"

static const char view_file[] =
#include "src/frameworks/cxx/views.json.inc"
    ;

static void init(struct irl_views *views)
{
    static const struct irl_std_template *const templates[] = {
        irl_std_strings,   irl_std_sequences, irl_std_linked,
        irl_std_wrappers,  irl_std_adaptors,  irl_std_owners,
        irl_std_functions, irl_std_iterators, NULL};
    struct irl_std *std = irl_std_state(views);
    std->templates = templates;
    std->find = irl_std_find;
}

// An optional is shown as what it holds, and is true even if that is a null handle.
static enum irl_truth truth(struct irl_viewer *viewer, const struct irl_value *value)
{
    (void)viewer;
    return irl_value_is_a(value, "std::optional<*") ? IRL_TRUTH_UNKNOWN : IRL_TRUTH_BY_DEFAULT;
}

const struct irl_framework irl_cxx_framework = {
    .name = "C++",
    .init = init,
    .view_file = {"std.json", view_file},
    .open = irl_std_open,
    .open_derived = irl_std_open_derived,
    .method = irl_std_method,
    .operate = irl_std_operate,
    .truth = truth,
    .constant = irl_std_constant,

    .skips = &irl_cxx_skips,
    .filters = irl_cxx_filters,
    .read_exception = irl_cxx_read_exception,
    .failures = &irl_cxx_failures,
};
