// A frame's variables and registers, as nodes and by name.
#include "internal.h"
#include "irlens/ir_source.h"
#include "irlens/lookup.h"
#include "irlens/script_frames.h"

#include <dwarf.h>

// Frames are read again after a change, so a scope keeps only a frame's position.
struct position {
    int thread;
    size_t index;
};

static const char *const scope_paths[] = {[IRL_SCOPE_LOCALS] = "$locals",
                                          [IRL_SCOPE_GLOBALS] = "$globals",
                                          [IRL_SCOPE_REGISTERS] = "$registers"};

static struct irl_frame *frame_of(struct irl_viewer *viewer, const struct irl_node *node)
{
    const struct position *position = node->data;
    return irl_stack_frame(viewer->stop, position->thread, position->index);
}

static struct irl_value value_of(struct irl_variable variable)
{
    return (struct irl_value){.type = variable.type, .place = variable.place};
}

// `[*this]` copies the object into the closure, and `this` points to that copy.
static bool find_capture(struct irl_frame *frame, const char *name, struct irl_value *ret)
{
    struct irl_value closure;
    if (!irl_frame_closure(frame, &closure) || !irl_value_member(frame->stop, &closure, name, ret))
        return false;
    unsigned qualifiers = irl_type_qualifiers(closure.type);
    if (irl_equal(name, "this") && irl_value_kind(ret) == IRL_TYPE_STRUCT &&
        irl_value_in_memory(ret))
        *ret = irl_value_from_bits(frame->stop,
                                   irl_type_pointer_to(irl_type_qualified(ret->type, qualifiers)),
                                   ret->place.address);
    ret->is_const = qualifiers & IRL_CONST;
    return true;
}

static bool holds_no_object(struct irl_viewer *viewer, struct irl_frame *frame,
                            const struct irl_declaration *declaration,
                            const struct irl_value *value)
{
    struct irl_type *element = irl_type_strip(value->type);
    while (element->kind == IRL_TYPE_ARRAY)
        element = irl_type_strip(element->target);
    if (element->kind != IRL_TYPE_STRUCT || irl_type_copies_trivially(viewer->arena, element))
        return false;
    // C++ lets no jump pass such an object into its life, so there it is over or has never begun.
    return irl_frame_may_have_skipped(frame, declaration) ||
           irl_frame_has_destroyed(frame, declaration, value->place.address,
                                   irl_type_size(value->type));
}

static struct irl_value read_local(struct irl_viewer *viewer, struct irl_frame *frame,
                                   const struct irl_declaration *declaration)
{
    struct irl_value value = value_of(irl_frame_variable(frame, declaration));
    struct irl_value capture;
    Dwarf_Die die = declaration->die;
    // g++ lists the captures as variables, and gives some of them no place.
    if (value.place.trouble == irl_optimized_out && !declaration->is_argument &&
        irl_die_flag(&die, DW_AT_artificial) && find_capture(frame, declaration->name, &capture))
        return capture;
    if (!value.place.trouble && holds_no_object(viewer, frame, declaration, &value))
        value.place.trouble = "<destroyed, or never initialised>";
    irl_rows theirs = {0};
    if (value.place.trouble == irl_unsupported_location)
        irl_engine_locals(viewer, frame, &theirs);
    IRL_EACH(row, &theirs)
        if (irl_equal(row->name, declaration->name))
            return row->value;
    return value;
}

// Inside a lambda, clang lists only the closure, as `this`. Its members are the captures.
static bool closure_of(struct irl_viewer *viewer, struct irl_frame *frame,
                       const struct irl_declaration *declaration, struct irl_value *ret)
{
    Dwarf_Die die = declaration->die;
    struct irl_type *type = NULL;
    if (irl_equal(declaration->name, "this"))
        type = irl_type_strip(irl_type_of_die(frame->module, &die));
    if (!type || type->kind != IRL_TYPE_POINTER || !irl_type_is_closure(type->target))
        return false;
    struct irl_value pointer = read_local(viewer, frame, declaration);
    *ret = pointer.node ? pointer : irl_value_target(viewer->stop, &pointer);
    return true;
}

bool irl_frame_needs_engine(const struct irl_frame *frame)
{
    return frame->stop->target->foreign ||
           (!frame->has_debug && frame->module && irl_module_debug_problem(frame->module));
}

static bool declares(struct irl_frame *frame, const char *name)
{
    IRL_EACH(declaration, &irl_frame_declarations(frame)->all)
        if (irl_equal(declaration->name, name))
            return true;
    return false;
}

static const char *register_path(struct irl_viewer *viewer, unsigned number)
{
    return irl_arena_format(viewer->arena, "$%s", irl_arch.register_names[number]);
}

// With no debug info, a register may still lead to a framework's object. @return that framework.
static const struct irl_framework *find_argument(struct irl_viewer *viewer, struct irl_frame *frame,
                                                 unsigned number, struct irl_value *ret)
{
    IRL_EACH_FRAMEWORK(framework, viewer->views->frameworks)
        if (framework->argument && framework->argument(viewer, frame, number, ret))
            return framework;
    return NULL;
}

static void list_arguments(struct irl_viewer *viewer, struct irl_frame *frame, irl_rows *into)
{
    for (size_t i = 0; i < IRL_COUNT(irl_arch.arguments); i++) {
        unsigned number = irl_arch.arguments[i];
        struct irl_value object;
        const struct irl_framework *framework = find_argument(viewer, frame, number, &object);
        if (framework)
            IRL_PUSH(viewer->arena, into,
                     {register_path(viewer, number),
                      framework->path_to(viewer, irl_open(viewer, &object)), object});
    }
}

// A variable that is not yet in scope leaves its name to what is further out, and is `x#1`.
static const char *local_path(struct irl_frame *frame, const struct irl_declaration *declaration)
{
    if (strchr(declaration->name, '#'))
        return declaration->name;
    struct irl_meaning meaning = irl_lookup(frame->stop, frame, declaration->name, IRL_WANT_ANY);
    bool is_another = meaning.kind && meaning.kind != IRL_MEANS_TYPE &&
                      meaning.kind != IRL_MEANS_NAMESPACE && meaning.local != declaration;
    return is_another ? IRL_JOIN(&frame->stop->arena, declaration->name, "#1") : declaration->name;
}

static void list_locals(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_frame *frame = frame_of(viewer, node);
    if (!frame)
        return;
    if (frame->module && frame->module->change)
        node->note = IRL_JOIN(viewer->arena, frame->module->change,
                              ", so the variables of this function cannot be read");
    if (viewer->returned.type && !frame->index && frame->thread == viewer->stop->thread)
        IRL_PUSH(viewer->arena, into, {"(return)", "$return", viewer->returned});
    if (irl_frame_needs_engine(frame))
        irl_engine_locals(viewer, frame, into);
    list_arguments(viewer, frame, into);
    struct irl_value closure;
    IRL_EACH(declaration, &irl_frame_declarations(frame)->all) {
        if (!closure_of(viewer, frame, declaration, &closure)) {
            IRL_PUSH(viewer->arena, into,
                     {declaration->name, local_path(frame, declaration),
                      read_local(viewer, frame, declaration)});
            continue;
        }
        struct irl_value value;
        IRL_EACH(capture, &irl_type_layout(closure.type)->fields)
            if ((irl_equal(capture->name, "this") || !declares(frame, capture->name)) &&
                find_capture(frame, capture->name, &value))
                IRL_PUSH(viewer->arena, into, {capture->name, capture->name, value});
    }
}

struct global_list {
    struct irl_viewer *viewer;
    struct irl_frame *frame;
    irl_rows *rows;
    struct irl_table taken;
};

static void add_global(Dwarf_Die *die, void *arg)
{
    struct global_list *list = arg;
    struct irl_frame *frame = list->frame;
    struct irl_arena *arena = list->viewer->arena;
    const char *name = irl_die_name(frame->module, die);
    if (!irl_starts_with(name, "std::") && !irl_starts_with(name, "__"))
        IRL_PUSH(arena, list->rows,
                 {.name = irl_unique_name(arena, &list->taken, name),
                  .value = value_of(
                      irl_global_variable(frame->stop, frame->thread, frame->module, die))});
}

static void list_globals(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct global_list list = {viewer, frame_of(viewer, node), into};
    struct irl_unit *unit = irl_frame_unit(list.frame);
    if (unit)
        irl_unit_variables(unit, add_global, &list);
    irl_table_deinit(&list.taken);
}

static struct irl_value register_value(struct irl_frame *frame, unsigned number)
{
    struct irl_modules *modules = frame->stop->modules;
    return (struct irl_value){.type = irl_type_builtin(modules, IRL_REGISTER),
                              .place = irl_frame_register(frame, number, false)};
}

static void list_registers(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_frame *frame = frame_of(viewer, node);
    struct irl_value object; // which has the register's name in expressions
    for (unsigned i = 0; frame && i < IRL_REGISTER_COUNT; i++)
        if (irl_frame_registers(frame)->known >> i & 1)
            IRL_PUSH(viewer->arena, into,
                     {irl_arch.register_names[i],
                      find_argument(viewer, frame, i, &object) ? NULL : register_path(viewer, i),
                      register_value(frame, i)});
    char name[8];
    struct irl_type *words =
        irl_type_array_of(viewer->arena, irl_type_builtin(viewer->stop->modules, IRL_REGISTER), 2);
    for (unsigned i = irl_arch.unwound_count;
         frame && !frame->index && into->count && irl_arch_vector_name(i, name); i++)
        IRL_PUSH(viewer->arena, into,
                 {.name = irl_arena_strdup(viewer->arena, name),
                  .value = {words, irl_frame_register(frame, i, true)}});
}

static const char *locals_note(struct irl_viewer *viewer, const struct irl_frame *frame)
{
    const char *problem = irl_script_problem(viewer, frame);
    if (problem)
        return problem;
    if (frame->has_debug || irl_frame_needs_engine(frame))
        return NULL;
    return irl_arena_format(viewer->arena, "no debug info for this function%s%s",
                            frame->module ? " in " : "", frame->module ? frame->module->name : "");
}

struct irl_row irl_scope_row(struct irl_viewer *viewer, const struct irl_frame *frame,
                             enum irl_scope scope)
{
    static const struct irl_node_ops ops[] = {[IRL_SCOPE_LOCALS] = {.fields = list_locals},
                                              [IRL_SCOPE_GLOBALS] = {.fields = list_globals},
                                              [IRL_SCOPE_REGISTERS] = {.fields = list_registers}};
    static const char *const names[] = {[IRL_SCOPE_LOCALS] = "Locals",
                                        [IRL_SCOPE_GLOBALS] = "Globals",
                                        [IRL_SCOPE_REGISTERS] = "Registers"};
    const struct irl_script_frame *call = irl_script_frame_of(viewer, frame);
    if (call && scope != IRL_SCOPE_REGISTERS)
        return (struct irl_row){names[scope], scope_paths[scope],
                                irl_script_scope(viewer, call, scope)};
    struct position position = {frame->thread, frame->index};
    struct irl_node node = {.ops = &ops[scope],
                            .data = irl_arena_copy(viewer->arena, &position, sizeof position)};
    node.note = scope == IRL_SCOPE_LOCALS ? locals_note(viewer, frame) : NULL;
    return (struct irl_row){names[scope], scope_paths[scope], irl_node_value(viewer, node)};
}

static bool find_special(struct irl_viewer *viewer, struct irl_frame *frame, const char *name,
                         struct irl_value *ret)
{
    int number = irl_arch_register_named(name + 1);
    if (number >= 0 && !viewer->stop->target->foreign) {
        if (!find_argument(viewer, frame, number, ret)) // which hides it, as in Locals
            *ret = register_value(frame, number);
        return true;
    }
    for (enum irl_scope scope = 0; scope < IRL_COUNT(scope_paths); scope++)
        if (irl_equal(name, scope_paths[scope])) {
            *ret = irl_scope_row(viewer, frame, scope).value;
            return true;
        }
    *ret = viewer->returned;
    return ret->type && irl_equal(name, "$return");
}

// By the name of its row.
static bool find_local(struct irl_viewer *viewer, struct irl_frame *frame, const char *name,
                       struct irl_value *ret)
{
    if (irl_frame_needs_engine(frame))
        return irl_node_member(viewer, irl_scope_row(viewer, frame, IRL_SCOPE_LOCALS).value.node,
                               name, ret);
    if (irl_ends_with(name, "#1"))
        name = irl_arena_strndup(viewer->arena, name, strlen(name) - strlen("#1"));
    struct irl_value closure;
    IRL_EACH(declaration, &irl_frame_declarations(frame)->all)
        if (irl_equal(declaration->name, name) &&
            !closure_of(viewer, frame, declaration, &closure)) {
            *ret = read_local(viewer, frame, declaration);
            return true;
        }
    return find_capture(frame, name, ret);
}

static struct irl_error *member_of_this(struct irl_viewer *viewer, struct irl_frame *frame,
                                        const char *name, const struct irl_meaning *meaning,
                                        struct irl_value *ret)
{
    struct irl_value self;
    if (frame && find_local(viewer, frame, "this", &self) &&
        irl_value_kind(&self) == IRL_TYPE_POINTER) {
        struct irl_value object = irl_value_target(viewer->stop, &self);
        if (irl_field_value(viewer->stop, &object, meaning, ret))
            return NULL;
    }
    return irl_fail("`%s` is a member of %s, and there is no such object here", name,
                    irl_type_name(meaning->type));
}

static struct irl_error *function_value(struct irl_stop *stop, const char *name,
                                        struct irl_meaning *meaning, struct irl_value *ret)
{
    bool is_resolver;
    uint64_t address = irl_function_address(stop, meaning->found, &is_resolver);
    IRL_EACH(other, &meaning->functions)
        if (irl_function_address(stop, *other, &is_resolver) != address)
            return irl_fail("`%s` names several functions", name);
    if (!address || is_resolver || dwarf_hasattr(&meaning->found.die, DW_AT_object_pointer))
        return irl_unknown("`%s` is a function with no address of its own", name);
    *ret = irl_value_at(irl_type_from_die(meaning->found.module, &meaning->found.die), address);
    return NULL;
}

// What C++ would not find: a variable before its declaration, a row of the real class of `this`,
// or a variable of any scope and unit.
static bool find_out_of_scope(struct irl_viewer *viewer, struct irl_frame *frame, const char *name,
                              struct irl_value *ret)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_value self;
    struct irl_found found;
    if (frame && (find_local(viewer, frame, name, ret) ||
                  (find_local(viewer, frame, "this", &self) &&
                   irl_node_member(viewer, irl_open(viewer, &self), name, ret))))
        return true;
    if (stop->target->foreign || !irl_find_anywhere(stop, frame, IRL_NAME_VALUE, name, &found))
        return false;
    *ret = irl_static_value(stop, frame ? frame->thread : stop->thread, found);
    return true;
}

struct irl_error *irl_frame_lookup(struct irl_viewer *viewer, struct irl_frame *frame,
                                   const char *name, struct irl_value *ret)
{
    struct irl_stop *stop = viewer->stop;
    if (name[0] == '$' && !frame) // these are not the program's names, so no scope hides them
        frame = irl_stack_frame(stop, stop->thread, 0);
    if (name[0] == '$')
        return frame && ((viewer->ir && viewer->ir->lookup(viewer, frame, name, ret)) ||
                         find_special(viewer, frame, name, ret))
                   ? NULL
                   : irl_unknown("there is no %s here", name);
    struct irl_meaning meaning = {0};
    if (!irl_equal(name, "this") && !strchr(name, '#'))
        meaning = irl_lookup(stop, frame, name, IRL_WANT_ANY);
    switch (meaning.kind) {
    case IRL_MEANS_LOCAL:
        *ret = read_local(viewer, frame, meaning.local);
        return NULL;
    case IRL_MEANS_CAPTURE:
        find_capture(frame, name, ret);
        return NULL;
    case IRL_MEANS_STATIC:
        *ret = irl_static_value(stop, frame ? frame->thread : stop->thread, meaning.found);
        return NULL;
    case IRL_MEANS_FIELD:
        return member_of_this(viewer, frame, name, &meaning, ret);
    case IRL_MEANS_FUNCTIONS:
        return function_value(stop, name, &meaning, ret);
    case IRL_MEANS_AMBIGUOUS:
        return irl_fail("`%s` is ambiguous here: write it with its class or namespace", name);
    case IRL_MEANS_CONSTANT:
        return irl_expr_evaluate_text(irl_viewer_host(viewer, NULL), meaning.text, ret);
    case IRL_MEANS_UNKNOWN: // another unit may describe the member that a qualified name means
        if (!strstr(name, "::"))
            return irl_fail("%s", meaning.text);
        return find_out_of_scope(viewer, frame, name, ret) ? NULL : irl_unknown("%s", meaning.text);
    case IRL_MEANS_UNREACHABLE:
        return irl_fail("`%s` is a variable of the enclosing function, and is not captured", name);
    default:
        if (!find_out_of_scope(viewer, frame, name, ret))
            return irl_unknown("no variable named `%s` is in scope", name);
        return NULL;
    }
}
