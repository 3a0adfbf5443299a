// A frame's variables and registers, as nodes and by name.
#include "ir_scope.h"
#include "irlens/python.h"
#include "tvm/arguments.h"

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

static struct irl_value read_local(struct irl_viewer *viewer, struct irl_frame *frame,
                                   const struct irl_declaration *declaration)
{
    struct irl_value value = value_of(irl_frame_variable(frame, declaration));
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
    struct irl_type *type = irl_equal(declaration->name, "this")
                                ? irl_type_strip(irl_type_of_die(frame->module, &die))
                                : NULL;
    if (!type || type->kind != IRL_TYPE_POINTER || !irl_type_is_closure(type->target))
        return false;
    struct irl_value pointer = read_local(viewer, frame, declaration);
    *ret = pointer.node ? pointer : irl_value_target(viewer->stop, &pointer);
    return true;
}

static bool needs_engine(const struct irl_frame *frame)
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

static void list_arguments(struct irl_viewer *viewer, struct irl_frame *frame, irl_rows *into)
{
    for (size_t i = 0; i < IRL_COUNT(irl_arch.arguments); i++) {
        uint64_t object = irl_tvm_argument(viewer, frame, irl_arch.arguments[i]);
        if (object)
            IRL_PUSH(viewer->arena, into,
                     {register_path(viewer, irl_arch.arguments[i]),
                      irl_arena_format(viewer->arena, "$obj(%#" PRIx64 ")", object),
                      irl_tvm_object(viewer, object)});
    }
}

static void list_locals(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct irl_frame *frame = frame_of(viewer, node);
    if (!frame)
        return;
    if (viewer->returned.type && !frame->index && frame->thread == viewer->stop->thread)
        IRL_PUSH(viewer->arena, into, {"(return)", "$return", viewer->returned});
    if (needs_engine(frame))
        irl_engine_locals(viewer, frame, into);
    list_arguments(viewer, frame, into);
    struct irl_value closure;
    IRL_EACH(declaration, &irl_frame_declarations(frame)->all) {
        if (!closure_of(viewer, frame, declaration, &closure)) {
            IRL_PUSH(
                viewer->arena, into,
                {declaration->name, declaration->name, read_local(viewer, frame, declaration)});
            continue;
        }
        IRL_EACH(capture, &irl_type_layout(closure.type)->fields)
            if (irl_equal(capture->name, "this") || !declares(frame, capture->name))
                IRL_PUSH(viewer->arena, into,
                         {capture->name, capture->name,
                          irl_value_field(viewer->stop, &closure, capture)});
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
    for (unsigned i = 0; frame && i < IRL_REGISTER_COUNT; i++)
        if (irl_frame_registers(frame)->known >> i & 1)
            IRL_PUSH(viewer->arena, into,
                     {irl_arch.register_names[i],
                      irl_tvm_argument(viewer, frame, i) ? NULL : register_path(viewer, i),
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
    if (irl_python_calls_in(&(struct irl_python){.arena = viewer->arena}, frame).count)
        return "the interpreter is running Python code here, whose variables are not shown";
    if (frame->has_debug || needs_engine(frame))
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
        uint64_t object = irl_tvm_argument(viewer, frame, number); // hides it, as in Locals
        *ret = object ? irl_tvm_object(viewer, object) : register_value(frame, number);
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

static bool find_local(struct irl_viewer *viewer, struct irl_frame *frame, const char *name,
                       struct irl_value *ret)
{
    if (needs_engine(frame))
        return irl_node_member(viewer, irl_scope_row(viewer, frame, IRL_SCOPE_LOCALS).value.node,
                               name, ret);
    struct irl_value closure = {0};
    IRL_EACH(declaration, &irl_frame_declarations(frame)->all)
        if (!closure_of(viewer, frame, declaration, &closure) &&
            irl_equal(declaration->name, name)) {
            *ret = read_local(viewer, frame, declaration);
            return true;
        }
    return closure.type && irl_value_member(viewer->stop, &closure, name, ret);
}

// In a method a name means the member that the method's own class sees.
static bool find_member_of_this(struct irl_viewer *viewer, struct irl_frame *frame,
                                const char *name, struct irl_value *ret)
{
    struct irl_value self;
    if (!find_local(viewer, frame, "this", &self))
        return false;
    struct irl_value object =
        irl_value_kind(&self) == IRL_TYPE_POINTER ? irl_value_target(viewer->stop, &self) : self;
    return irl_value_member(viewer->stop, &object, name, ret) ||
           irl_node_member(viewer, irl_open(viewer, &self), name, ret);
}

static bool find_global(struct irl_viewer *viewer, struct irl_frame *frame, const char *name,
                        struct irl_value *ret)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_found found;
    Dwarf_Die parent;
    uint64_t constant;
    if (stop->target->foreign || !irl_find_from(stop, frame, IRL_NAME_VALUE, name, &found))
        return false;
    if (dwarf_tag(&found.die) != DW_TAG_enumerator)
        *ret = value_of(irl_global_variable(stop, frame ? frame->thread : stop->thread,
                                            found.module, &found.die));
    else if (irl_die_parent(found.module, &found.die, &parent) &&
             irl_die_constant(&found.die, &constant))
        *ret = irl_value_from_bits(stop, irl_type_from_die(found.module, &parent), constant);
    else
        return false;
    return true;
}

struct irl_error *irl_frame_lookup(struct irl_viewer *viewer, struct irl_frame *frame,
                                   const char *name, struct irl_value *ret)
{
    if (name[0] == '$')
        return frame && (irl_ir_lookup(viewer, frame, name, ret) ||
                         find_special(viewer, frame, name, ret))
                   ? NULL
                   : irl_unknown("there is no %s here", name);
    bool found = (frame && (find_local(viewer, frame, name, ret) ||
                            find_member_of_this(viewer, frame, name, ret))) ||
                 find_global(viewer, frame, name, ret);
    return found ? NULL : irl_unknown("no variable named `%s` is in scope", name);
}
