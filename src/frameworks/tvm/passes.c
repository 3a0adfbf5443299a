// What TVM's pass hooks are given, and a module as the history sees it.
#include "snapshot.h"
#include "stops.h"
#include "tvm.h"

enum { MEMBER_LIMIT = 8 };

static struct irl_node *open_object(struct irl_viewer *viewer, uint64_t object)
{
    struct irl_value handle = irl_tvm_object(viewer, object);
    return irl_open(viewer, &handle);
}

// NULL if the object is not known to have such a field.
static struct irl_node *field_of(struct irl_viewer *viewer, uint64_t object, const char *name)
{
    struct irl_value member;
    if (!irl_node_member(viewer, open_object(viewer, object), name, &member))
        return NULL;
    return irl_open(viewer, &member);
}

// The first member of the witness that holds a string.
static bool is_first_string(const struct irl_probe *probe, uint64_t candidate)
{
    struct irl_viewer *viewer = probe->viewer;
    uint64_t at = irl_tvm_state(viewer)->header.size;
    while (at <= candidate &&
           !irl_tvm_is_instance(viewer, irl_tvm_word(viewer, probe->witness + at), "String"))
        at += WORD;
    return at == candidate;
}

// Breakpoints need the name even where no class has its fields.
const char *irl_tvm_pass_name(struct irl_viewer *viewer, uint64_t info)
{
    static const struct irl_fact name_fact = {"tvm::transform::PassInfoNode", "name",
                                              .candidates = {2 * WORD, MEMBER_LIMIT * WORD, WORD},
                                              .check = is_first_string};
    const struct irl_node *name = field_of(viewer, info, "name");
    uint64_t offset;
    if (!name && irl_tvm_is_instance(viewer, info, "PassInfo") &&
        irl_tvm_settle(viewer, &name_fact, info, NULL, &offset))
        name = open_object(viewer, irl_tvm_word(viewer, info + offset));
    return name && !name->trouble ? irl_node_text(name) : NULL;
}

bool irl_tvm_may_be_instrumented(struct irl_viewer *viewer, uint64_t context)
{
    const struct irl_node *list = field_of(viewer, context, "instruments");
    if (list && list->trouble == irl_null)
        return false;
    return !list || !irl_node_has_elements(list) || list->count;
}

static const char *text_of(struct irl_viewer *viewer, const struct irl_snapshot *snapshot)
{
    struct irl_value value = irl_tvm_object(viewer, snapshot->nodes.at[0].address);
    return irl_document_to_diff(viewer, &value);
}

static struct irl_value module_of(struct irl_viewer *viewer, const struct irl_pass *pass,
                                  uint64_t object)
{
    const struct irl_node *node = open_object(viewer, object);
    bool lives = !node->trouble && node->references && irl_equal(node->kind, "IRModule");
    if (!lives && pass && pass->phase == IRL_PASS_DURING)
        return irl_value_trouble(viewer->stop,
                                 "<not known: the pass has freed the module that it was given>");
    return irl_tvm_object(viewer, object);
}

static void find_functions(struct irl_viewer *viewer, uint64_t module, const irl_strings *patterns,
                           irl_ir_functions *into)
{
    struct irl_node *map = field_of(viewer, module, "functions");
    for (uint64_t i = 0; map && map->keyed && irl_node_has_elements(map) && i < map->count; i++) {
        struct irl_entry entry = irl_node_element(viewer, map, i);
        uint64_t variable = irl_open(viewer, &entry.key)->identity;
        const struct irl_node *hint = field_of(viewer, variable, "name_hint");
        if (!hint)
            hint = field_of(viewer, variable, "name");
        const char *name = hint ? irl_node_text(hint) : NULL;
        uint64_t function = irl_open(viewer, &entry.value)->identity;
        if (name && function && irl_matches_one_of(patterns, name))
            IRL_PUSH(viewer->arena, into, {name, function});
    }
}

static const char *fields_as_options(struct irl_viewer *viewer, const struct irl_value *value)
{
    struct irl_node *node = irl_open(viewer, value);
    const char *text = NULL;
    if (node->key && !irl_node_has_elements(node))
        IRL_EACH(field, irl_node_fields(viewer, node))
            text = IRL_JOIN(viewer->arena, text ? text : "", text ? " " : "", field->name, "=",
                            irl_describe(viewer, &field->value).summary);
    return text ? text : irl_describe(viewer, value).summary;
}

// By custom, a pass's options are in the context's config under the pass's own name.
static const char *options_of(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    struct irl_node *config = field_of(viewer, pass->context, "config");
    for (uint64_t i = 0;
         config && config->keyed && irl_node_has_elements(config) && i < config->count; i++) {
        struct irl_entry entry = irl_node_element(viewer, config, i);
        if (irl_equal(irl_node_text(irl_open(viewer, &entry.key)), pass->name->shown))
            return fields_as_options(viewer, &entry.value);
    }
    return NULL;
}

static void add_pass_rows(struct irl_viewer *viewer, const struct irl_pass *pass, irl_rows *into)
{
    IRL_PUSH(viewer->arena, into, {"info", NULL, irl_tvm_object(viewer, pass->object)});
}

static const char *kind_of(struct irl_viewer *viewer, uint64_t object)
{
    struct irl_tvm *tvm = irl_tvm_of(viewer);
    struct irl_tvm_head head;
    const struct irl_tvm_class *class = irl_tvm_is_live(viewer, object, &head)
                                            ? irl_tvm_class(tvm, viewer->stop, head.index)
                                            : NULL;
    return class ? class->kind : NULL;
}

static irl_lines places_of(struct irl_viewer *viewer, uint64_t object)
{
    irl_lines places = {0};
    const struct irl_node *span = field_of(viewer, object, "span");
    if (!span || span->trouble)
        return places;
    const struct irl_node *source = field_of(viewer, span->identity, "source_name");
    const struct irl_node *file = source ? field_of(viewer, source->identity, "name") : NULL;
    const struct irl_node *line = field_of(viewer, span->identity, "line");
    int32_t number;
    if (file && irl_node_text(file) && line && irl_value_in_memory(&line->value) &&
        irl_read(viewer->stop, line->value.place.address, &number, sizeof number) && number > 0)
        IRL_PUSH(viewer->arena, &places, {irl_node_text(file), number});
    return places;
}

const struct irl_ir irl_tvm_ir = {
    .suffix = "py",
    .unit = "nodes",
    .snapshots = &irl_tvm_snapshot_format,
    .value = irl_tvm_object,
    .text = text_of,
    .module = module_of,
    .function = irl_tvm_function_at_work,
    .find_functions = find_functions,
    .options = options_of,
    .file_suffix = "json",
    .add_pass_rows = add_pass_rows,
    .kind = kind_of,
    .places = places_of,
};
