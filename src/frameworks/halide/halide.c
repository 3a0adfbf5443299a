// Halide's table: which classes are its own, the code that a step passes through, and its errors.
#include "halide.h"

#include "../cxx/stops.h"
#include "irlens/emulator.h"
#include "irlens/framework.h"

static const char view_file[] =
#include "src/frameworks/halide/views.json.inc"
    ;

// ---- Values ----

// The sort whose stand-in @p type is, or HALIDE_SORT_COUNT.
static enum irl_halide_sort stand_in_sort(struct irl_viewer *viewer, const struct irl_type *type)
{
    enum irl_halide_sort sort = 0;
    const struct irl_halide *halide = irl_halide_of(viewer);
    while (sort < HALIDE_SORT_COUNT && halide->types[sort] != type)
        sort++;
    return sort;
}

static void open_string(struct irl_viewer *viewer, struct irl_node *node)
{
    struct irl_halide_span span;
    node->trouble = irl_halide_read_string(viewer->stop, node->value.place.address, &span);
    if (!node->trouble)
        irl_node_set_string(viewer, node, span.first, span.count, 1);
}

static void open_handle(struct irl_viewer *viewer, struct irl_node *node)
{
    uint64_t address;
    node->trouble = irl_value_read(viewer->stop, &node->value, &address, sizeof address);
    if (!node->trouble)
        irl_halide_open_node(viewer, node, address);
}

// Debug info may only declare the class, so it is known by its name or by its object.
static bool is_node_class(struct irl_viewer *viewer, const struct irl_value *value)
{
    return irl_value_in_memory(value) && (irl_value_is_a(value, "Halide::Internal::IRNode") ||
                                          (!irl_type_layout(value->type)->fields.count &&
                                           irl_halide_shape_at(viewer, value->place.address)));
}

static bool open_class(struct irl_viewer *viewer, struct irl_node *node)
{
    const struct irl_value *value = &node->value;
    const char *name = irl_type_canonical(value->type);
    if (irl_equal(name, "std::string") && stand_in_sort(viewer, value->type) == HALIDE_STRING) {
        open_string(viewer, node);
        return true;
    }
    if (!irl_starts_with(name, "Halide::"))
        return false;
    enum irl_halide_sort sort = stand_in_sort(viewer, value->type);
    bool in_memory = irl_value_in_memory(value);
    if (irl_among(name, "Halide::Expr Halide::Internal::Stmt Halide::Internal::IRHandle")) {
        open_handle(viewer, node);
    } else if (irl_equal(name, "Halide::Type") &&
               irl_type_size(value->type) == irl_halide_sorts[HALIDE_TYPE].size) {
        irl_halide_open_word(viewer, node, HALIDE_TYPE);
    } else if (sort >= HALIDE_FOR_TYPE && sort < HALIDE_SORT_COUNT) {
        irl_halide_open_word(viewer, node, sort);
    } else if (in_memory && irl_among(name, "Halide::Func Halide::Internal::Function")) {
        irl_halide_open_function(viewer, node); // a Func starts with its Function
    } else if (in_memory && irl_equal(name, "Halide::Internal::Definition")) {
        irl_halide_open_definition(viewer, node);
    } else if (is_node_class(viewer, value)) {
        node->is_ir_object = true;
        irl_halide_open_node(viewer, node, value->place.address);
    } else {
        return false;
    }
    return true;
}

static bool add_bases(struct irl_viewer *viewer, const struct irl_node *node,
                      struct irl_kinds *into)
{
    const struct irl_halide_shape *shape = irl_halide_shape_at(viewer, node->identity);
    if (shape)
        irl_kinds_add(into, shape->sort == HALIDE_EXPR ? "Expr" : "Stmt", NULL);
    return true;
}

static bool add_all(struct irl_viewer *viewer, uint64_t met, struct irl_kinds *into)
{
    (void)viewer;
    if (!met)
        return false;
    irl_kinds_add(into, "Expr", NULL);
    irl_kinds_add(into, "Stmt", NULL);
    irl_halide_add_kinds(into);
    return true;
}

static const struct irl_builtin_entry accessors[] = {{"defined", irl_builtin_has_value}, {NULL}};

// ---- The printer. It is interpreted, like that of a row, but no view file applies. ----

static const char *printed_as(struct irl_viewer *viewer, const struct irl_node *node)
{
    const struct irl_halide_shape *shape = irl_halide_shape_at(viewer, node->identity);
    if (!shape)
        return NULL;
    if (irl_halide_is_pipeline(viewer, node))
        return "pipeline";
    return shape->sort == HALIDE_EXPR ? "Expr" : "Stmt";
}

static struct irl_error *dump(struct irl_caller *caller, const struct irl_printable *subject,
                              char **ret)
{
    enum irl_halide_sort sort = irl_equal(subject->class_name, "Expr") ? HALIDE_EXPR : HALIDE_STMT;
    const char *text, *failure;
    if (irl_equal(subject->class_name, "pipeline"))
        failure = irl_halide_pipeline_text(caller->viewer, subject->address, &text);
    else
        failure =
            irl_halide_text(caller->viewer, sort, &subject->address, IRL_DOCUMENT_LIMIT, &text);
    if (failure)
        return irl_fail("%s", failure);
    size_t length = strlen(text);
    if (length > IRL_DOCUMENT_LIMIT)
        return irl_fail("the text is longer than %d MB", IRL_DOCUMENT_LIMIT >> 20);
    *ret = irl_arena_strndup(&caller->stop->arena, text, length - irl_ends_with(text, "\n"));
    return NULL;
}

// ---- Steps ----

static const struct irl_skips skips = {
    .dispatch =
        IRL_PATTERNS("Halide::Internal::IRMutator::*", "Halide::Internal::IRVisitor::*",
                     "Halide::Internal::IRGraphMutator::*", "Halide::Internal::IRGraphVisitor::*",
                     "Halide::Internal::ExprNode<*", "Halide::Internal::StmtNode<*",
                     "Halide::Internal::IRHandle::accept", "Halide::Internal::VariadicVisitor<*"),
    .handles = IRL_PATTERNS("Halide::*"),
    .landmarks = IRL_PATTERNS("Halide::*"), // a released Halide has no lines
    .sources = IRL_PATTERNS("*/Halide.h"),
};

// ---- Errors ----

// Where the message is kept differs between releases, so irlens interprets the virtual what().
static void read_exception(struct irl_stop *stop, const char *class_name, uint64_t object,
                           struct irl_thrown *into)
{
    enum { WHAT_IN_VTABLE = 16 }; // after the two destructors
    struct irl_emulated_call call = {.arguments = {object}};
    uint64_t vtable;
    if (!irl_equal(class_name, "Halide::Error") || !irl_read_word(stop, object, &vtable))
        return;
    irl_read_word(stop, vtable + WHAT_IN_VTABLE, &call.function);
    if (!irl_emulate(stop, &call))
        into->message = irl_read_string(stop, call.results[0], IRL_ERROR_TEXT_LIMIT);
}

static const struct irl_service error_service;

static void on_throw(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_arena *arena = irl_hook_viewer(session)->arena;
    struct irl_thrown thrown = irl_read_thrown(session, call->arguments[0], call->arguments[1]);
    if (!irl_starts_with(thrown.type, "Halide::") || !irl_ends_with(thrown.type, "Error"))
        return;
    const char *message = thrown.message ? thrown.message : thrown.type;
    size_t length = strlen(message);
    while (length && message[length - 1] == '\n')
        length--;
    irl_filter_hit(session, &error_service, thrown.type, irl_arena_strndup(arena, message, length));
}

static const struct irl_hook throw_hook = {IRL_PATTERNS("__cxa_throw"), on_throw};
static const struct irl_service error_service = {.hooks = IRL_HOOKS(&throw_hook)};
static const struct irl_exception_filter filters[] = {
    {"halide_error", "Halide: errors", &error_service}, {0}};

const struct irl_framework irl_halide_framework = {
    .name = "Halide",
    .marks = {"Add of mismatched types", "For with non-integer min"},
    .symbol_mark = "*6Halide*",
    .library_mark = "/libHalide",

    .view_file = {"halide.json", view_file},
    .open = open_class,
    .language = "stmt",
    .scope = "Halide",
    .kinds = &(const struct irl_kind_ops){add_bases, add_all},
    .accessors = accessors,
    .printed_as = printed_as,
    .dumper = &(const struct irl_dumper){.dump = dump, .is_harmless = true},

    .skips = &skips,
    .filters = filters,
    .read_exception = read_exception,

    .pass_manager = &irl_halide_pass_manager,
};
