// What names, members and elements mean in expressions: what the tree displays.
#include "internal.h"
#include "irlens/lookup.h"
#include "rules/rules.h"

enum { KEY_SEARCH_LIMIT = 1 << 20, SHORT_SEARCH = 1000, POINTER_SLICE_LIMIT = INT32_MAX };

static struct irl_viewer *viewer_of(struct irl_expr_host *host)
{
    return ((struct irl_view_host *)host)->viewer;
}

static const char *name_of(struct irl_node *node)
{
    return node->type_name ? node->type_name : irl_type_name(node->value.type);
}

static struct irl_error *find_member(struct irl_viewer *viewer, struct irl_node *node,
                                     const char *name, struct irl_value *ret)
{
    if (node->value.place.trouble || !irl_node_member(viewer, node, name, ret)) {
        if (node->trouble)
            return irl_fail_on(node->trouble, "cannot get `%s` of a value that", name);
        return irl_unknown("%s has no member `%s`", name_of(node), name);
    }
    return NULL;
}

static bool find_constant(struct irl_viewer *viewer, struct irl_frame *frame,
                          struct irl_type *class, const char *name, struct irl_value *ret)
{
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks)
        if (framework->constant && framework->constant(viewer, frame, class, name, ret))
            return true;
    return false;
}

static struct irl_error *find_name(struct irl_viewer *viewer, struct irl_frame *frame,
                                   const char *name, struct irl_value *ret)
{
    struct irl_error *error = irl_frame_lookup(viewer, frame, name, ret);
    if (!error || error->code != IRL_ERROR_UNKNOWN ||
        !find_constant(viewer, frame, NULL, name, ret))
        return error;
    irl_error_destroy(error);
    return NULL;
}

static struct irl_error *host_name(struct irl_expr_host *host, const char *name,
                                   struct irl_value *ret)
{
    struct irl_node *subject = ((struct irl_view_host *)host)->subject;
    if (!subject)
        return find_name(viewer_of(host), host->frame, name, ret);
    if (!irl_equal(name, "this"))
        return find_member(viewer_of(host), subject, name, ret);
    *ret = (struct irl_value){.type = subject->value.type, .node = subject};
    return NULL;
}

// A static member of the real class is no row, but may be named all the same.
static bool find_static(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                        struct irl_value *ret)
{
    struct irl_stop *stop = viewer->stop;
    const struct irl_node *target = irl_node_object(node);
    struct irl_type *classes[] = {target->object.type, target->real.type, node->value.type};
    for (size_t i = 0; i < IRL_COUNT(classes); i++) {
        struct irl_meaning meaning = {0};
        if (classes[i])
            meaning = irl_lookup_member(stop, classes[i], name, IRL_WANT_ANY);
        if (meaning.kind == IRL_MEANS_CONSTANT)
            return irl_succeeded(
                irl_expr_evaluate_text(irl_viewer_host(viewer, NULL), meaning.text, ret));
        if (meaning.kind == IRL_MEANS_STATIC) {
            *ret = irl_static_value(stop, stop->thread, meaning.found);
            return true;
        }
        if (classes[i] && find_constant(viewer, NULL, classes[i], name, ret))
            return true;
    }
    return false;
}

static struct irl_error *host_member(struct irl_expr_host *host, const struct irl_value *value,
                                     const char *name, struct irl_value *ret)
{
    struct irl_node *node = irl_open(viewer_of(host), value);
    struct irl_error *error = find_member(viewer_of(host), node, name, ret);
    // A view asks for absent members as a matter of course, and must not pay for this search.
    if (!error || ((struct irl_view_host *)host)->subject ||
        !find_static(viewer_of(host), node, name, ret))
        return error;
    irl_error_destroy(error);
    return NULL;
}

static struct irl_error *find_key(struct irl_expr_host *host, struct irl_node *map,
                                  const struct irl_value *key, struct irl_value *ret)
{
    struct irl_viewer *viewer = viewer_of(host);
    map = irl_node_object(map);
    if (map->ops->find)
        return map->ops->find((struct irl_view_host *)host, map, key, ret);
    for (uint64_t i = 0; i < map->count && i < KEY_SEARCH_LIMIT && !irl_interrupted(); i++) {
        if (i >= SHORT_SEARCH && irl_stop_is_full(viewer->stop))
            return irl_fail(
                "the search gave up: this stop has used up its memory; a step frees it");
        struct irl_entry entry = irl_node_element(viewer, map, i);
        *ret = entry.value;
        if (!entry.key.type)
            return irl_fail_on(entry.value.place.trouble, "the map");
        // A pointer to what a view shows as a string or a number is found by that.
        if (irl_value_kind(key) != IRL_TYPE_POINTER &&
            irl_value_kind(&entry.key) == IRL_TYPE_POINTER &&
            irl_node_object(irl_open(viewer, &entry.key))->custom)
            entry.key = irl_value_target(host->stop, &entry.key);
        if (irl_is_same_key(host, &entry.key, key))
            return NULL;
    }
    if (map->count > KEY_SEARCH_LIMIT)
        return irl_fail("the key is not among the first %d, and no more are searched",
                        KEY_SEARCH_LIMIT);
    return irl_fail("the map has no key %s", irl_summary(viewer, key, (struct irl_style){0}));
}

// On a C pointer an integer subscript is C's, except on one to an IR node: those of the built-in
// views never lie in arrays, and one that shows elements is asked for those.
static bool is_c_pointer(struct irl_node *node)
{
    bool to_ir = node->via_pointer && (node->key || (node->labelled && node->ops->element));
    return node->subscripts_as_pointer ||
           (irl_value_kind(&node->value) == IRL_TYPE_POINTER && !to_ir);
}

static struct irl_value element_at(struct irl_stop *stop, struct irl_node *pointer, uint64_t index)
{
    struct irl_value first =
        irl_value_target(stop, pointer->subscripts_as_pointer ? &pointer->number : &pointer->value);
    return irl_value_part(&first, first.type, index * irl_type_size(first.type));
}

static struct irl_value character_at(struct irl_stop *stop, const struct irl_string *string,
                                     uint64_t index)
{
    struct irl_type *type = irl_type_builtin(stop->modules, IRL_CHAR);
    if (!string->units) // so it is not in the program
        return irl_value_from_bits(stop, type, (unsigned char)string->text[index]);
    if (string->unit_size > 1)
        type = irl_type_integer(stop->modules, string->unit_size, false);
    return irl_value_at(type, string->units_at + index * string->unit_size);
}

static struct irl_error *out_of_range(uint64_t index, uint64_t size)
{
    return irl_fail("index %" PRId64 " is out of range: the size is %" PRIu64, (int64_t)index,
                    size);
}

static struct irl_error *find_element(struct irl_viewer *viewer, const struct irl_value *value,
                                      struct irl_node *node, uint64_t index, struct irl_value *ret)
{
    uint64_t position = index - irl_first_index(node);
    if (irl_node_has_elements(node) &&
        (position < node->count || irl_type_strip(node->value.type)->unbounded)) {
        *ret = irl_node_element(viewer, node, position).value;
        return NULL;
    }
    const struct irl_string *string = node->string;
    if (string && index < irl_string_size(string) && (string->units || !node->ops->element)) {
        *ret = character_at(viewer->stop, string, index);
        return NULL;
    }
    if (node->ops->element)
        return out_of_range(index, node->count);
    if (string)
        return out_of_range(index, irl_string_size(string));
    // A value in the engine's words has its elements as fields.
    const char *name = irl_arena_format(viewer->arena, "[%" PRIu64 "]", index);
    if (value->node && irl_node_member(viewer, node, name, ret))
        return NULL;
    return irl_unknown("%s has no elements", name_of(node));
}

static struct irl_error *host_index(struct irl_expr_host *host, const struct irl_value *value,
                                    const struct irl_value *key, bool by_position,
                                    struct irl_value *ret)
{
    struct irl_viewer *viewer = viewer_of(host);
    const char *text = irl_full_text(key);
    struct irl_node *node =
        text ? irl_open(viewer, value) : irl_container_of(viewer, irl_open(viewer, value));
    if (node->trouble)
        return irl_fail_on(node->trouble, "cannot get an element of a value that");
    if (node->keyed && !by_position && (text || !is_c_pointer(node)))
        return find_key(host, node, key, ret);
    if (text)
        return find_member(viewer, node, text, ret);
    uint64_t index = 0;
    IRL_TRY(irl_expr_integer(host, key, &index));
    if (by_position || !is_c_pointer(node))
        return find_element(viewer, value, node, index, ret);
    *ret = element_at(host->stop, node, index);
    return NULL;
}

static struct irl_error *host_slice(struct irl_expr_host *host, const struct irl_value *value,
                                    uint64_t first, uint64_t last, struct irl_value *ret)
{
    struct irl_viewer *viewer = viewer_of(host);
    struct irl_node *node = irl_open(viewer, value);
    if (is_c_pointer(node) && irl_node_fields(viewer, node)->count <= IRL_ROW_LIMIT / 2 &&
        last < POINTER_SLICE_LIMIT) {
        struct irl_value start = element_at(host->stop, node, 0);
        node = irl_node_value(viewer, (struct irl_node){0}).node;
        irl_node_set_array(viewer, node, &start, last + 1);
    }
    if (node->trouble)
        return irl_fail_on(node->trouble, "cannot get elements of a value that");
    return irl_slice(viewer, node, first, last, ret);
}

static struct irl_error *host_call(struct irl_expr_host *host, const struct irl_call *call,
                                   struct irl_value *ret)
{
    if (call->receiver)
        return irl_call_method((struct irl_view_host *)host, call, ret);
    return irl_call_function((struct irl_view_host *)host, call, ret);
}

static struct irl_value host_operand(struct irl_expr_host *host, const struct irl_value *value,
                                     bool identity)
{
    struct irl_stop *stop = host->stop;
    struct irl_node *node = irl_open(viewer_of(host), value);
    bool is_object = node->key || node->labelled || node->trouble == irl_null;
    if (node->trouble && node->trouble != irl_null)
        return irl_value_trouble(stop, node->trouble);
    if (node->number.type && !(identity && is_object) && node->trouble != irl_null)
        return node->number;
    if (node->string && !(identity && node->labelled))
        return irl_value_bytes(stop, node->string->text, node->string->length);
    if (is_object)
        return irl_pointer_to_object(viewer_of(host), node);
    return *value;
}

static bool is_scope_of_framework(struct irl_viewer *viewer, const char *scope)
{
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks)
        if (irl_equal(framework->scope, scope))
            return true;
    return false;
}

static enum irl_stand_in host_stands_in(struct irl_expr_host *host, const struct irl_value *value,
                                        const char *name, const char *library)
{
    bool is_standard = irl_equal(library, "std") || irl_starts_with(library, "__gnu_");
    if (value->place.trouble) // which the view reports, and no code could get past
        return host->unevaluated ? IRL_VIEW_MAY_NOT : IRL_VIEW_MAY;
    const struct irl_node *node = irl_open(viewer_of(host), value);
    if (!*name)
        return node->viewed ? IRL_VIEW_MAY : IRL_VIEW_MAY_NOT;
    // A view file that says what a class holds or counts as answers where no code can run.
    const struct irl_view *view = node->custom ? node->custom->view : NULL;
    if (view && (view->value || view->content) && !is_standard)
        return IRL_VIEW_UNLESS_CODE_RUNS;
    node = view ? node->custom->under : node;
    bool truth;
    if ((!node->viewed && node->trouble != irl_null) ||
        !(is_standard || is_scope_of_framework(viewer_of(host), library)) ||
        (irl_equal(name, "operator bool") && !irl_view_truth(viewer_of(host), value, &truth)))
        return IRL_VIEW_MAY_NOT;
    // A framework compares a std::string with a string of its own by their characters.
    if (node->string && irl_starts_with(irl_type_canonical(value->type), "std::") &&
        irl_among(name, "operator== operator!= operator< operator<= operator> operator>="))
        return IRL_VIEW_MAY;
    // A class that is viewed as its standard base may do something else than that does.
    struct irl_field base;
    bool adds_to_base = !is_standard && !node->key && irl_type_base(value->type, "std::*", &base) &&
                        !irl_matches("std::*iterator<*", irl_type_canonical(base.type));
    return adds_to_base ? IRL_VIEW_MAY_NOT : IRL_VIEW_MAY;
}

static bool host_knows_class(struct irl_expr_host *host, const char *name)
{
    const struct irl_framework *framework = irl_framework_of_name(viewer_of(host)->views, name);
    return framework && framework->opens_undescribed;
}

const struct irl_expr_ops irl_view_expr_ops = {.name = host_name,
                                               .member = host_member,
                                               .index = host_index,
                                               .slice = host_slice,
                                               .call = host_call,
                                               .operand = host_operand,
                                               .operate = irl_view_operate,
                                               .stands_in = host_stands_in,
                                               .knows_class = host_knows_class};
