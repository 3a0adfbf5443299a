// The structure of an object: every field that TVM lists for it, and the bytes of its tensors.
//
// It follows TVM's structural equality: variables count by where they are bound, maps in any order,
// and what that ignores, such as names and spans, is a label. Floats count by their bits.
#include "snapshot.h"

#include "ffi.h"

enum { TEXT_LIMIT = 1000 };

// The `sort` of a leaf. Scalars have the numbers that an Any gives them.
enum { SORT_STRING = FFI_OBJECT, SORT_BYTES, SORT_UNSIGNED, SORT_FLOAT32, SORT_OTHER };

struct reader {
    struct irl_viewer *viewer;
    struct irl_tvm *tvm;
    struct irl_snapshot *snapshot;
};

// ---- How the objects of a class are compared ----

struct planned_field {
    const struct irl_field *field;
    bool is_label, binds;
};

struct plan {
    IRL_VEC(struct planned_field) fields; // those that bind come first, as they do in the text
    bool is_variable, has_identity;
};

// tvm-ffi has flags for these, which earlier releases keep in code.
static const char variables[] = "Var SizeVar DataflowVar TypeVar";
static const char named_freely[] = "Var SizeVar DataflowVar TypeVar Buffer Block SBlock";
static const char binding_fields[] =
    "params buffer_map loop_var var buffer_var iter_vars alloc_buffers match_buffers lhs rhs "
    "initial_indices type_params type_vars";
static const char declarations[] = "DeclBuffer AllocBuffer BufferRealize";
static const char graph_nodes[] =
    "relay.Call relay.Tuple relay.Let relay.If relay.Function relay.Match relay.RefCreate "
    "relay.RefRead relay.RefWrite relax.expr.Function relax.expr.If";

static struct planned_field plan_field(const struct reader *reader, struct irl_tvm_class *class,
                                       const struct irl_field *field)
{
    uint64_t flags = irl_tvm_field_flags(reader->viewer, class, field->name);
    bool is_name =
        irl_among(field->name, "name name_hint vid") && irl_among(class->kind, named_freely);
    // A Buffer defines what it is made of, and a MatchCast the sizes in its type.
    bool defines_parts = irl_equal(class->kind, "Buffer") || irl_equal(class->kind, "MatchCast");
    bool declares = irl_equal(field->name, "buffer") && irl_among(class->kind, declarations);
    return (struct planned_field){
        field, flags & FFI_FIELD_IS_IGNORED || is_name || irl_among(field->name, "span source_map"),
        flags & FFI_FIELD_BINDS || declares || irl_among(field->name, binding_fields) ||
            (defines_parts && !irl_equal(field->name, "value"))};
}

static const struct plan *plan_for(const struct reader *reader, struct irl_tvm_class *class,
                                   struct irl_type *fields)
{
    struct irl_tvm *tvm = reader->tvm;
    struct plan *plan = irl_table_get(&tvm->plans, (uintptr_t)fields);
    if (plan)
        return plan;
    plan = IRL_NEW(tvm->arena, struct plan);
    int comparison = irl_tvm_comparison_of(reader->viewer, class);
    // Globals are matched by their names.
    plan->is_variable = comparison == FFI_COMPARED_AS_VARIABLE ? !strstr(class->kind, "Global")
                                                               : irl_among(class->kind, variables);
    plan->has_identity =
        comparison == FFI_COMPARED_AS_GRAPH || (!comparison && irl_among(class->key, graph_nodes));
    for (int binds = true; binds >= false; binds--)
        IRL_EACH(field, &irl_type_layout(fields)->fields) {
            struct planned_field planned = plan_field(reader, class, field);
            if (planned.binds == binds)
                IRL_PUSH(tvm->arena, &plan->fields, planned);
        }
    irl_table_put(&tvm->plans, (uintptr_t)fields, plan);
    return plan;
}

// ---- Values. Each function completes an edge that has its name and flags. ----

static struct irl_edge leaf(struct irl_edge edge, uint8_t sort, uint64_t value)
{
    edge.sort = sort;
    edge.value = value;
    return edge;
}

static struct irl_edge text_leaf(const struct reader *reader, struct irl_edge edge, uint8_t sort,
                                 const char *bytes, size_t length)
{
    IRL_AUTO_BUF text = {0};
    irl_buf_putc(&text, '"');
    irl_buf_add_escaped(&text, bytes, IRL_MIN(length, TEXT_LIMIT));
    irl_buf_puts(&text, length > TEXT_LIMIT ? IRL_ELLIPSIS "\"" : "\"");
    edge.text = irl_arena_strndup(&reader->snapshot->arena, text.data, text.length);
    return leaf(edge, sort, irl_hash(0, bytes, length));
}

static struct irl_edge string_leaf(const struct reader *reader, struct irl_edge edge,
                                   struct irl_node *node)
{
    uint8_t sort = irl_equal(node->kind, "Bytes") ? SORT_BYTES : SORT_STRING;
    const struct irl_string *string = node->string;
    edge = text_leaf(reader, edge, sort, string->text, string->length);
    const char *obstacle = string->length_beyond
                               ? irl_snapshot_hash_memory(reader->viewer->stop, string->units_at,
                                                          string->units, &edge.value)
                               : NULL;
    if (obstacle)
        irl_snapshot_miss(reader->snapshot, "a string is %s", obstacle);
    return edge;
}

static struct irl_node *open_at(const struct reader *reader, uint64_t object)
{
    struct irl_value handle = irl_tvm_object(reader->viewer, object);
    return irl_open(reader->viewer, &handle);
}

// A string is a leaf, so that it is the same whether it is an object or lies inside an Any.
static struct irl_edge object_edge(const struct reader *reader, struct irl_edge edge,
                                   uint64_t object)
{
    struct irl_tvm_head head;
    if (!object)
        return leaf(edge, FFI_NONE, 0);
    const struct irl_tvm_class *class =
        irl_tvm_is_live(reader->viewer, object, &head)
            ? irl_tvm_class(reader->tvm, reader->viewer->stop, head.index)
            : NULL;
    if (class && (irl_equal(class->kind, "String") || irl_equal(class->kind, "Bytes"))) {
        struct irl_node *node = open_at(reader, object);
        if (node->string)
            return string_leaf(reader, edge, node);
    }
    edge.role = IRL_EDGE_CHILD;
    edge.value = object;
    return edge;
}

// Anything that is rare enough to be left to the views.
static struct irl_edge viewed_edge(const struct reader *reader, struct irl_edge edge,
                                   const struct irl_value *value)
{
    struct irl_node *node = irl_open(reader->viewer, value);
    if (node->trouble == irl_null)
        return leaf(edge, FFI_NONE, 0);
    if (node->trouble) {
        irl_snapshot_cut(reader->snapshot, node->trouble);
        return edge;
    }
    if (node->key && irl_tvm_is_live(reader->viewer, node->identity, NULL))
        return object_edge(reader, edge, node->identity);
    if (node->string && !node->string->unquoted)
        return string_leaf(reader, edge, node);
    if (irl_value_kind(value) == IRL_TYPE_ARRAY && !value->type->module) {
        irl_snapshot_miss(reader->snapshot, "the field %s is of an unknown type", edge.name);
        return leaf(edge, SORT_OTHER, 0);
    }
    edge.text = irl_arena_strdup(&reader->snapshot->arena, irl_document(reader->viewer, value));
    return leaf(edge, SORT_OTHER, irl_hash_text(edge.text));
}

static struct irl_edge any_edge(const struct reader *reader, struct irl_edge edge,
                                const struct irl_value *value, const struct ffi_any *any)
{
    if (any->index >= FFI_OBJECT)
        return object_edge(reader, edge, any->word);
    if ((any->index == FFI_SMALL_STRING || any->index == FFI_SMALL_BYTES) &&
        any->length < sizeof any->bytes)
        return text_leaf(reader, edge, any->index == FFI_SMALL_STRING ? SORT_STRING : SORT_BYTES,
                         any->bytes, any->length);
    switch (any->index) {
    case FFI_NONE:
        return leaf(edge, FFI_NONE, 0);
    case FFI_BOOL:
        return leaf(edge, FFI_BOOL, (uint8_t)any->word);
    case FFI_DTYPE:
        return leaf(edge, FFI_DTYPE, (uint32_t)any->word);
    case FFI_INT:
    case FFI_FLOAT:
    case FFI_POINTER:
    case FFI_DEVICE:
        return leaf(edge, any->index, any->word);
    default:
        return viewed_edge(reader, edge, value);
    }
}

static struct irl_edge value_edge(const struct reader *reader, struct irl_edge edge,
                                  const struct irl_value *value)
{
    const struct irl_type *type = value->type;
    union {
        struct ffi_any any;
        uint64_t word;
    } raw = {0};
    if (type->module || type->size > sizeof raw || !irl_value_in_memory(value) ||
        !irl_read(reader->viewer->stop, value->place.address, &raw, type->size))
        return viewed_edge(reader, edge, value);
    if (type == reader->tvm->handle)
        return object_edge(reader, edge, raw.word);
    if (type == reader->tvm->any)
        return any_edge(reader, edge, value, &raw.any);
    if (type == reader->tvm->dtype)
        return leaf(edge, FFI_DTYPE, raw.word);
    if (type->kind == IRL_TYPE_FLOAT)
        return leaf(edge, type->size == sizeof(float) ? SORT_FLOAT32 : FFI_FLOAT, raw.word);
    if (type->kind == IRL_TYPE_BOOL)
        return leaf(edge, FFI_BOOL, raw.word);
    if (type->kind != IRL_TYPE_INT)
        return viewed_edge(reader, edge, value);
    unsigned spare_bits = 64 - 8 * type->size;
    return type->is_signed ? leaf(edge, FFI_INT, (int64_t)(raw.word << spare_bits) >> spare_bits)
                           : leaf(edge, SORT_UNSIGNED, raw.word);
}

static void add_value(const struct reader *reader, struct irl_edge edge,
                      const struct irl_value *value)
{
    irl_snapshot_add(reader->snapshot, value_edge(reader, edge, value));
}

// ---- Maps ----

static void read_object(const struct reader *reader, struct irl_snapshot_node *node);

struct entry {
    uint64_t order;
    struct irl_edge key, value;
};

static int compare_entries(const void *a, const void *b)
{
    return IRL_COMPARE(((const struct entry *)a)->order, ((const struct entry *)b)->order);
}

// A key that is an object is put in order by where the walk met it, if it is a variable that has
// been met, and otherwise by its own leaves. Its name is the first of those that has a text.
static uint64_t order_of_object(const struct reader *reader, uint64_t object, const char **name)
{
    struct irl_snapshot *snapshot = reader->snapshot;
    const struct irl_snapshot_node *met = irl_snapshot_node_at(snapshot, object, 0);
    struct irl_snapshot_node key = {object, .first_edge = snapshot->edges.count};
    uint64_t size = snapshot->size;
    struct irl_tvm_head head;
    if (!irl_tvm_is_live(reader->viewer, object, &head) ||
        !irl_tvm_shape(reader->viewer, object, &head)->shown)
        return 0; // a container, which could hold this very map
    read_object(reader, &key);
    uint64_t order = key.kind_hash;
    for (size_t i = key.first_edge; i < snapshot->edges.count; i++) {
        const struct irl_edge *edge = &snapshot->edges.at[i];
        if (edge->role == IRL_EDGE_LEAF)
            order = irl_hash(order, &edge->value, sizeof edge->value);
        if (!*name)
            *name = edge->text;
    }
    snapshot->edges.count = key.first_edge;
    snapshot->size = size;
    return met && met->number ? met->number : order;
}

static const char *describe(struct irl_viewer *viewer, const struct irl_edge *edge);

static void add_map(const struct reader *reader, struct irl_node *map)
{
    IRL_VEC(struct entry) entries = {0};
    for (uint64_t i = 0; i < map->count && !reader->snapshot->is_cut; i++) {
        struct irl_entry pair = irl_node_element(reader->viewer, map, i);
        if (!pair.key.type) {
            irl_snapshot_cut(reader->snapshot, pair.value.place.trouble);
            break;
        }
        struct entry entry = {.key = value_edge(reader, (struct irl_edge){"[a key]"}, &pair.key)};
        const char *name = entry.key.text;
        entry.order = entry.key.value;
        if (entry.key.role == IRL_EDGE_CHILD)
            entry.order = order_of_object(reader, entry.key.value, &name);
        else if (!name)
            name = describe(reader->viewer, &entry.key);
        name = IRL_JOIN(&reader->snapshot->arena, "[", name ? name : IRL_ELLIPSIS, "]");
        entry.value = value_edge(reader, (struct irl_edge){name}, &pair.value);
        IRL_PUSH(NULL, &entries, entry);
    }
    IRL_SORT(&entries, compare_entries);
    // The value comes first, so that a difference is reported under the key's name.
    IRL_EACH(entry, &entries) {
        irl_snapshot_add(reader->snapshot, entry->value);
        irl_snapshot_add(reader->snapshot, entry->key);
    }
    free(entries.at);
}

// ---- Objects ----

static void add_tensor(const struct reader *reader, struct irl_node *tensor)
{
    const irl_rows *fields = irl_node_fields(reader->viewer, tensor);
    IRL_EACH(field, fields)
        if (irl_among(field->name, "dtype shape device"))
            add_value(reader, (struct irl_edge){field->name}, &field->value);
    if (reader->snapshot->format != &irl_tvm_snapshot_format) // it is an outline
        return;
    uint64_t digest = 0;
    const char *obstacle = irl_tvm_hash_elements(reader->viewer, tensor, &digest);
    if (obstacle)
        irl_snapshot_miss(reader->snapshot, "a tensor's elements are %s", obstacle);
    const char *text =
        irl_arena_format(&reader->snapshot->arena, "<digest %016" PRIx64 ">", digest);
    irl_snapshot_add(reader->snapshot,
                     (struct irl_edge){"elements", digest, .sort = SORT_OTHER, .text = text});
}

static void read_container(const struct reader *reader, uint64_t object)
{
    struct irl_node *node = open_at(reader, object);
    if (node->trouble) {
        irl_snapshot_cut(reader->snapshot, node->trouble);
    } else if (node->keyed) {
        add_map(reader, node);
    } else if (irl_node_has_elements(node)) {
        for (uint32_t i = 0; i < node->count && !reader->snapshot->is_cut; i++) {
            struct irl_entry entry = irl_node_element(reader->viewer, node, i);
            add_value(reader, (struct irl_edge){.position = i + 1}, &entry.value);
        }
    } else if (irl_among(node->kind, "Tensor NDArray")) {
        add_tensor(reader, node);
    } else if (irl_among(node->kind, "Function PackedFunc")) { // what it has captured is its own
        irl_snapshot_add(reader->snapshot, (struct irl_edge){NULL, object, .sort = FFI_POINTER});
    } else {
        const char *text =
            irl_arena_strdup(&reader->snapshot->arena, irl_document(reader->viewer, &node->value));
        irl_snapshot_add(reader->snapshot, (struct irl_edge){NULL, irl_hash_text(text),
                                                             .sort = SORT_OTHER, .text = text});
    }
}

// Debug info stands in for reflection only where that is not whole.
static void read_fields(const struct reader *reader, const struct irl_tvm_shape *shape,
                        struct irl_snapshot_node *node)
{
    struct irl_viewer *viewer = reader->viewer;
    struct irl_type *fields = irl_tvm_reflected(viewer, shape->class, node->address);
    if (!shape->class->is_whole && shape->real)
        fields = shape->shown;
    // A compiled module is equal only to itself, whatever it lists.
    if (irl_equal(shape->class->kind, "Module"))
        irl_snapshot_add(reader->snapshot,
                         (struct irl_edge){NULL, node->address, .sort = FFI_POINTER});
    else if (shape->gap)
        irl_snapshot_miss(reader->snapshot, "part of the IR reads %s", shape->gap);
    const struct plan *plan = plan_for(reader, shape->class, fields);
    node->is_variable = plan->is_variable;
    node->has_identity = plan->has_identity;
    struct irl_value object = irl_value_at(fields, node->address);
    IRL_EACH(planned, &plan->fields) {
        struct irl_value value = irl_value_field(viewer->stop, &object, planned->field);
        add_value(reader,
                  (struct irl_edge){planned->field->name, .is_label = planned->is_label,
                                    .binds = planned->binds},
                  &value);
    }
    reader->snapshot->size++;
}

static void read_object(const struct reader *reader, struct irl_snapshot_node *node)
{
    struct irl_tvm_head head;
    if (!irl_tvm_is_live(reader->viewer, node->address, &head)) {
        const char *trouble = open_at(reader, node->address)->trouble; // this may find the header
        if (trouble || !irl_tvm_is_live(reader->viewer, node->address, &head))
            return irl_snapshot_cut(reader->snapshot, trouble ? trouble : irl_null);
    }
    const struct irl_tvm_shape *shape = irl_tvm_shape(reader->viewer, node->address, &head);
    node->kind = shape->class->kind;
    node->kind_hash = head.index;
    if (shape->shown)
        read_fields(reader, shape, node);
    else
        read_container(reader, node->address);
}

static void read_node(struct irl_viewer *viewer, struct irl_snapshot *snapshot,
                      struct irl_snapshot_node *node)
{
    read_object(&(struct reader){viewer, irl_tvm_of(viewer), snapshot}, node);
}

static const char *describe(struct irl_viewer *viewer, const struct irl_edge *edge)
{
    static const enum irl_builtin numbers[] = {
        [FFI_INT] = IRL_I64,     [FFI_BOOL] = IRL_BOOL,     [FFI_FLOAT] = IRL_F64,
        [FFI_POINTER] = IRL_U64, [SORT_UNSIGNED] = IRL_U64, [SORT_FLOAT32] = IRL_F32,
        [SORT_OTHER] = IRL_U64};
    if (edge->sort == FFI_NONE)
        return "None";
    struct irl_type *type = irl_type_builtin(viewer->stop->modules, numbers[edge->sort]);
    if (edge->sort == FFI_DTYPE || edge->sort == FFI_DEVICE)
        type = edge->sort == FFI_DTYPE ? irl_tvm_of(viewer)->dtype : irl_tvm_of(viewer)->device;
    struct irl_value value = irl_value_from_bits(viewer->stop, type, edge->value);
    return irl_summary(viewer, &value, (struct irl_style){.hex = edge->sort == FFI_POINTER});
}

static bool is_root(struct irl_viewer *viewer, const struct irl_node *node)
{
    return node->key && irl_tvm_is_live(viewer, node->identity, NULL);
}

const struct irl_snapshot_format irl_tvm_snapshot_format = {
    read_node, describe, is_root, "names or spans", {.has_no_braces = true}};

// ---- Outlines ----

struct outline_format {
    struct irl_snapshot_format format;
    size_t limit;
};

static void read_within_limit(struct irl_viewer *viewer, struct irl_snapshot *snapshot,
                              struct irl_snapshot_node *node)
{
    if (snapshot->nodes.count < ((const struct outline_format *)snapshot->format)->limit)
        read_node(viewer, snapshot, node);
    else
        irl_snapshot_cut(snapshot, "<the rest is left out>");
}

struct irl_snapshot *irl_tvm_outline(struct irl_viewer *viewer, uint64_t root, size_t limit)
{
    struct outline_format outline = {{read_within_limit}, limit};
    struct irl_snapshot *snapshot = irl_snapshot_take(viewer, &outline.format, root);
    snapshot->format = &irl_tvm_snapshot_format;
    return snapshot;
}
