// The rows of types, attributes and locations.
#include "irlens/facts.h"
#include "nodes.h"

enum { COMPARED_STRING_LIMIT = 40 };

struct shown {
    struct irl_mlir_object object;
    // Its elements, if it has any.
    struct irl_mlir_run run;
    irl_mlir_entries entries;
    const struct irl_mlir_dense *dense;
};

static void write_object(struct irl_mlir_text *text, uint64_t storage, const void *data)
{
    const struct irl_mlir_kind *kind = data;
    if (kind->is_type)
        irl_mlir_put_type(text, storage);
    else
        irl_mlir_put_attribute(text, storage, false);
}

static void print_object(struct irl_printer *printer, struct irl_node *node)
{
    const struct shown *shown = node->data;
    irl_mlir_print(printer, write_object, shown->object.storage, shown->object.kind);
}

static struct irl_value array_of(struct irl_mlir *mlir, enum irl_builtin element, uint64_t address)
{
    struct irl_mlir_span span = irl_mlir_span_at(mlir, address);
    struct irl_value first =
        irl_value_at(irl_type_builtin(mlir->stop->modules, element), span.start);
    struct irl_value array = irl_node_value(mlir->viewer, (struct irl_node){0});
    irl_node_set_array(mlir->viewer, array.node, &first, span.count);
    return array;
}

static struct irl_value string_at(struct irl_mlir *mlir, uint64_t address)
{
    struct irl_mlir_span span = irl_mlir_span_at(mlir, address);
    return irl_string_at(mlir->viewer, span.start, span.count);
}

static struct irl_value member_value(struct irl_mlir *mlir, struct irl_mlir_object object,
                                     size_t index)
{
    const struct irl_mlir_member *member = &object.kind->form->members[index];
    uint64_t address = irl_mlir_member(object, index);
    struct irl_modules *modules = mlir->stop->modules;
    struct irl_value u32 = irl_value_at(irl_type_builtin(modules, IRL_U32), address);
    switch (member->shape) {
    case SHAPE_TYPE:
        return irl_mlir_make(mlir, WHAT_TYPE, irl_mlir_word(mlir, address));
    case SHAPE_ATTRIBUTE:
        return irl_mlir_make(mlir, WHAT_ATTRIBUTE, irl_mlir_word(mlir, address));
    case SHAPE_MAP:
        return irl_mlir_make(mlir, WHAT_MAP, irl_mlir_word(mlir, address));
    case SHAPE_SET:
        return irl_mlir_make(mlir, WHAT_SET, irl_mlir_word(mlir, address));
    case SHAPE_TYPES:
    case SHAPE_ATTRIBUTES:
        return irl_mlir_run_value(
            mlir, irl_mlir_pointers(member->shape == SHAPE_TYPES ? WHAT_TYPE : WHAT_ATTRIBUTE,
                                    irl_mlir_span_at(mlir, address)));
    case SHAPE_DIMS:
        return irl_mlir_dims(mlir, irl_mlir_span_at(mlir, address));
    case SHAPE_U32S:
        return array_of(mlir, IRL_U32, address);
    case SHAPE_DIM:
        return irl_mlir_dim(mlir, address);
    case SHAPE_I64:
        return irl_value_at(irl_type_builtin(modules, IRL_I64), address);
    case SHAPE_U32:
        return u32;
    case SHAPE_BOOL:
        return irl_value_at(irl_type_builtin(modules, IRL_BOOL), address);
    case SHAPE_STRING:
        return string_at(mlir, address);
    case SHAPE_ENUM:
        return irl_node_value(
            mlir->viewer,
            (struct irl_node){.number = u32, .words = irl_mlir_case_of(mlir, object)});
    default:
        return (struct irl_value){0};
    }
}

// The rows for members that only their form's printer understands.
static void add_own_rows(struct irl_mlir *mlir, struct irl_mlir_object object, irl_rows *into)
{
    struct irl_stop *stop = mlir->stop;
    struct irl_mlir_place place;
    struct irl_value number = irl_mlir_number_of(mlir, object);
    if (number.type) {
        IRL_MLIR_ROW(mlir, into, "value", number);
    } else if (irl_mlir_is(object, "integer") && object.kind->is_type) {
        IRL_MLIR_ROW(mlir, into, "width",
                     irl_value_int(stop, irl_mlir_scalar_of(mlir, object).width));
    } else if (irl_mlir_is(object, "function") || irl_mlir_is(object, "graph")) {
        IRL_MLIR_ROW(
            mlir, into, "inputs",
            irl_mlir_run_value(mlir, irl_mlir_pointers(WHAT_TYPE, irl_mlir_inputs(mlir, object))));
        IRL_MLIR_ROW(
            mlir, into, "results",
            irl_mlir_run_value(mlir, irl_mlir_pointers(WHAT_TYPE, irl_mlir_outputs(mlir, object))));
    } else if (irl_mlir_place_of(mlir, object, &place)) {
        IRL_MLIR_ROW(mlir, into, "filename", irl_value_text(stop, place.file));
        IRL_MLIR_ROW(mlir, into, "line", irl_value_int(stop, place.line));
        IRL_MLIR_ROW(mlir, into, "column", irl_value_int(stop, place.column));
    }
}

void irl_mlir_add_storage_rows(struct irl_mlir *mlir, struct irl_mlir_object object, irl_rows *into)
{
    struct irl_type *type = object.kind->class->storage;
    if (!type)
        return;
    struct irl_value storage = irl_value_at(type, object.storage);
    IRL_EACH(field, &irl_type_layout(type)->fields)
        if (field->offset) // the first word is the abstract type
            IRL_PUSH(mlir->arena, into,
                     {.name = field->name, .value = irl_value_field(mlir->stop, &storage, field)});
}

static void object_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    struct irl_mlir_object object = ((struct shown *)node->data)->object;
    const struct irl_mlir_form *form = object.kind->form;
    if (!form)
        return irl_mlir_add_storage_rows(mlir, object, into);
    for (size_t i = 0; i < irl_mlir_member_count(form) && !irl_mlir_is(object, "array"); i++) {
        struct irl_value value = member_value(mlir, object, i);
        if (value.type)
            IRL_MLIR_ROW(mlir, into, form->members[i].name, value);
    }
    add_own_rows(mlir, object, into);
}

static struct irl_entry object_element(struct irl_viewer *viewer, struct irl_node *node,
                                       uint64_t index)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct shown *shown = node->data;
    if (node->keyed)
        return irl_mlir_entry_at(mlir, &shown->entries, index);
    return (struct irl_entry){.value = shown->dense
                                           ? irl_mlir_dense_element(mlir, shown->dense, index)
                                           : irl_mlir_run_element(mlir, &shown->run, index)};
}

static bool object_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                          struct irl_value *ret)
{
    struct irl_mlir *mlir = irl_mlir_of(viewer);
    const struct shown *shown = node->data;
    struct irl_mlir_scalar scalar = irl_mlir_scalar_of(mlir, shown->object);
    if (shown->run.what &&
        (irl_equal(name, "value") || irl_equal(name, "types") || irl_equal(name, "body")))
        *ret = irl_mlir_run_value(mlir, shown->run);
    else if (scalar.format && irl_equal(name, "width"))
        *ret = irl_value_int(mlir->stop, scalar.width);
    else
        return irl_mlir_find_entry(mlir, &shown->entries, name, ret);
    return true;
}

static const struct irl_line *object_source(struct irl_viewer *viewer, const struct irl_node *node)
{
    struct irl_mlir_object object = ((struct shown *)node->data)->object;
    if (!irl_mlir_is_location(object))
        return NULL;
    irl_mlir_places places = irl_mlir_location_places(viewer, object.storage);
    if (!places.count)
        return NULL;
    struct irl_line line = {places.at->file, (int)places.at->line, (int)places.at->column};
    return irl_arena_copy(viewer->arena, &line, sizeof line);
}

static const struct irl_node_ops object_ops = {print_object, object_fields, object_member,
                                               .method = irl_mlir_method, .source = object_source};
static const struct irl_node_ops container_ops = {print_object, object_fields, object_member,
                                                  object_element, .method = irl_mlir_method};

struct irl_mlir_object irl_mlir_object_of(const struct irl_node *node)
{
    if ((node->ops == &object_ops || node->ops == &container_ops) && !node->trouble)
        return ((struct shown *)node->data)->object;
    return (struct irl_mlir_object){0};
}

static void find_elements(struct irl_mlir *mlir, struct irl_node *node, struct shown *shown)
{
    struct irl_mlir_object object = shown->object;
    node->keyed = irl_mlir_is(object, "dictionary");
    if (node->keyed)
        irl_mlir_add_dictionary(mlir, object.storage, mlir->arena, &shown->entries);
    else if (irl_mlir_is(object, "array"))
        shown->run =
            irl_mlir_pointers(WHAT_ATTRIBUTE, irl_mlir_span_at(mlir, irl_mlir_member(object, 0)));
    else if (irl_mlir_is(object, "tuple"))
        shown->run = irl_mlir_pointers(WHAT_TYPE, irl_mlir_inputs(mlir, object));
    else if (object.kind->form && irl_equal(object.kind->name, "llvm.struct"))
        shown->run = irl_mlir_pointers(WHAT_TYPE, irl_mlir_struct_body(mlir, object));
    else if (!(shown->dense = irl_mlir_read_dense(mlir, object, &node->count)))
        return;
    node->ops = &container_ops;
    node->count += shown->entries.count + IRL_MIN(shown->run.count, UINT32_MAX);
}

// So that an attribute can be compared with a number or a text.
static void find_operand(struct irl_mlir *mlir, struct irl_node *node,
                         struct irl_mlir_object object)
{
    node->number = irl_mlir_number_of(mlir, object);
    const char *string = object.kind->is_type ? NULL : irl_mlir_string(mlir, object.storage);
    if (string && strlen(string) <= COMPARED_STRING_LIMIT) {
        node->string = irl_string_of(mlir->viewer, string, strlen(string));
        node->words = irl_mlir_line(mlir, write_object, object.storage, object.kind);
    }
}

static const char *note_on(struct irl_mlir *mlir, struct irl_mlir_object object)
{
    const struct irl_mlir_kind *kind = object.kind;
    if (kind->unsettled)
        return IRL_JOIN(mlir->arena, "rows are missing, since nothing tells ",
                        irl_fact_name(mlir->arena, kind->unsettled));
    if (kind->form || kind->class->storage)
        return NULL;
    const char *printed = irl_mlir_printed(mlir, NULL, object);
    const char *lack = IRL_JOIN(mlir->arena, "no debug info describes the storage of ",
                                kind->class->name ? kind->class->name : kind->name);
    if (printed)
        return strchr(printed, '<')
                   ? IRL_JOIN(mlir->arena, lack, ", so its parameters have no rows")
                   : NULL;
    const char *why = irl_mlir_why_not_printed(mlir, object);
    return IRL_JOIN(mlir->arena, lack,
                    ", and its printer gives no text: ", why ? why : "cancelled");
}

static const char *open_object(struct irl_mlir *mlir, struct irl_node *node, uint64_t storage,
                               bool is_type)
{
    struct irl_mlir_object object = irl_mlir_object_at(mlir, storage, is_type);
    const struct irl_mlir_kind *kind = object.kind;
    if (!kind)
        return irl_mlir_no_object(mlir, storage, is_type);
    struct shown *shown = irl_arena_copy(mlir->arena, &(struct shown){object}, sizeof *shown);
    node->ops = &object_ops;
    node->data = shown;
    node->type_name = kind->class->name;
    node->key = kind->name;
    node->kind = strchr(kind->name, '.') ? strchr(kind->name, '.') + 1 : kind->name;
    node->note = note_on(mlir, object);
    find_elements(mlir, node, shown);
    find_operand(mlir, node, object);

    return NULL;
}

const char *irl_mlir_open_type(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    return open_object(mlir, node, address, true);
}

const char *irl_mlir_open_attribute(struct irl_mlir *mlir, struct irl_node *node, uint64_t address)
{
    return open_object(mlir, node, address, false);
}
