// Python's values as nodes: a row's text is the repr, and its children are items and attributes.
#include "irlens/print.h"
#include "value.h"

struct shown {
    const struct irl_cpython *cpython;
    struct irl_arena *arena; // that the node is in
    struct irl_py_cursor cursor;
};

static struct irl_py reader_for(struct irl_viewer *viewer, const struct irl_node *node)
{
    const struct shown *shown = node->data;
    return (struct irl_py){viewer->stop, shown->cpython, &shown->cpython->layout, viewer};
}

static const struct irl_py_value *value_of(const struct irl_node *node)
{
    return &((const struct shown *)node->data)->cursor.container;
}

static void print(struct irl_printer *printer, struct irl_node *node)
{
    enum { DOCUMENT_CHARACTERS = 1 << 20 };
    struct irl_py py = reader_for(irl_printer_viewer(printer), node);
    size_t limit = irl_printer_is_document(printer) ? DOCUMENT_CHARACTERS : IRL_SUMMARY_LIMIT;
    if (py.viewer->logging && value_of(node)->kind == PY_KIND_STR) { // as in an f-string
        struct irl_py_chars chars = irl_py_chars_of(&py, value_of(node), limit + 1);
        irl_print(printer, irl_py_encode(py.viewer->arena, &chars));
    } else {
        irl_print(printer, irl_py_repr(&py, value_of(node), limit, NULL));
    }
}

static void list_attributes(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_py py = reader_for(viewer, node);
    irl_py_attributes attributes = irl_py_attributes_of(&py, value_of(node));
    IRL_AUTO_TABLE taken = {0};
    IRL_EACH(each, &attributes)
        if (irl_unique_name(viewer->arena, &taken, each->name) == each->name)
            IRL_PUSH(viewer->arena, into,
                     {.name = each->name, .value = irl_py_show(&py, &each->value)});
}

static struct irl_entry element(struct irl_viewer *viewer, struct irl_node *node, uint64_t index)
{
    struct irl_py py = reader_for(viewer, node);
    struct shown *shown = node->data;
    // A long walk reads this in a viewer that ends before the node does, and must leave nothing.
    struct irl_py_cursor own = shown->cursor;
    bool may_keep = viewer->arena == shown->arena;
    if (!may_keep && index >= own.entries.count)
        own.entries = (irl_py_entries){0};
    struct irl_py_value key, item = irl_py_item(&py, may_keep ? &shown->cursor : &own, index, &key);
    struct irl_entry entry = {.value = irl_py_show(&py, &item)};
    if (node->keyed)
        entry.key = irl_py_show(&py, &key);
    return entry;
}

// A module, a class or a function leads to the whole program.
static const char *searched_field(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_py py = reader_for(viewer, node);
    uint64_t object = value_of(node)->object;
    bool leads_away = irl_py_extends(&py, object, PY_MODULE) ||
                      irl_py_extends(&py, object, PY_TYPE) || irl_py_is(&py, object, PY_FUNCTION);
    return leads_away ? "" : NULL;
}

#define COMMON_OPS .print = print, .fields = list_attributes, .copies_whole = true
static const struct irl_node_ops literal_ops = {COMMON_OPS, .is_literal = true};
static const struct irl_node_ops object_ops = {COMMON_OPS, .searched_field = searched_field};
static const struct irl_node_ops container_ops = {COMMON_OPS, .element = element};

struct irl_value irl_py_show(const struct irl_py *py, const struct irl_py_value *value)
{
    if (value->kind == PY_KIND_FOREIGN)
        return *value->foreign;
    struct shown shown = {py->cpython, py->viewer->arena, {*value}};
    struct irl_node node = {.ops = &object_ops,
                            .data = irl_arena_copy(py->viewer->arena, &shown, sizeof shown),
                            .type_name = irl_py_value_type_name(py, value),
                            .keyed = value->kind == PY_KIND_DICT};
    bool is_scalar = value->kind <= PY_KIND_BYTES;
    if (irl_py_is_container(value) && !irl_py_field_names(py, value).count) {
        node.ops = &container_ops;
        node.count = value->count;
    } else if (is_scalar && value->kind != PY_KIND_FLOAT &&
               irl_among(node.type_name, "NoneType bool int str bytes")) {
        node.ops = &literal_ops;
    }
    if (!is_scalar)
        node.identity = value->object;
    return irl_node_value(py->viewer, node);
}

struct irl_py_value irl_py_unshow(const struct irl_py *py, const struct irl_value *value)
{
    if (value->node && value->node->ops->print == print)
        return *value_of(value->node);
    return irl_py_foreign(py, *value);
}
