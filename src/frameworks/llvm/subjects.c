// What a pass runs on, as the history sees it.
#include "passes.h"

enum { LABEL_FUNCTIONS = 4 };

static struct irl_ll_unit *unit_of(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    return irl_ll_unit(viewer, pass->subject, pass->ir == &irl_ll_machine_ir);
}

static const char *label_of(struct irl_viewer *viewer, uint64_t object)
{
    const struct irl_ll_unit *unit = irl_ll_unit(viewer, object, false);
    if (!object || unit->kind == LL_MODULE_UNIT)
        return NULL;
    if (unit->kind == LL_FUNCTION_UNIT)
        return irl_ll_operand_text(viewer, unit->library, object);
    if (unit->kind == LL_LOOP_UNIT)
        return IRL_JOIN(viewer->arena, "loop ", unit->header, " in ",
                        irl_ll_operand_text(viewer, unit->library, object));
    irl_addresses functions = irl_ll_unit_functions(viewer, unit);
    const char *list = "";
    for (size_t i = 0; i < functions.count && i < LABEL_FUNCTIONS; i++)
        list = IRL_JOIN(viewer->arena, list, i ? ", " : "",
                        irl_ll_operand_text(viewer, unit->library, functions.at[i]));
    return IRL_JOIN(viewer->arena, "(", list,
                    functions.count > LABEL_FUNCTIONS ? ", " IRL_ELLIPSIS ")" : ")");
}

static struct irl_value pointer_to(struct irl_viewer *viewer, const struct irl_ll_unit *unit,
                                   const char *class_name, uint64_t object)
{
    if (irl_ll_recovered(unit->library))
        return irl_ll_bare_value(viewer, unit->library, class_name, object);
    return irl_ll_pointer(viewer, class_name, object);
}

static void add_bare_functions(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct irl_ll_unit *unit = node->data;
    irl_addresses functions = irl_ll_unit_functions(viewer, unit);
    IRL_EACH(function, &functions)
        IRL_PUSH(viewer->arena, into,
                 {.name = irl_arena_format(viewer->arena, "function%td", function - functions.at),
                  .value = pointer_to(viewer, unit, "Function", *function)});
}

static struct irl_value scc_value(struct irl_viewer *viewer, struct irl_ll_unit *unit)
{
    static const struct irl_node_ops bare_ops = {.fields = add_bare_functions};
    struct irl_node list = {0};
    if (irl_ll_recovered(unit->library))
        list = (struct irl_node){.ops = &bare_ops, .data = unit};
    else
        irl_llvm_set_objects(viewer, &list, irl_ll_class(viewer, "Function"),
                             irl_ll_unit_functions(viewer, unit));
    return irl_node_value(viewer, list);
}

static struct irl_value value_of(struct irl_viewer *viewer, uint64_t object)
{
    // A failure may be about an instruction, which is no unit.
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    struct irl_ll_unit *unit = irl_ll_unit(viewer, object, false);
    if (irl_ll_is(&ll, object, "Instruction"))
        return irl_ll_pointer(viewer, "Instruction", object);
    if (unit->kind == LL_MODULE_UNIT && !irl_ll_is(&ll, object, "Function"))
        return pointer_to(viewer, unit, "Module", object);
    if (unit->kind == LL_SCC_UNIT)
        return scc_value(viewer, unit);
    return pointer_to(viewer, unit, "Function", object);
}

static struct irl_value module_of(struct irl_viewer *viewer, const struct irl_pass *pass,
                                  uint64_t object)
{
    const struct irl_ll_unit *unit = pass ? unit_of(viewer, pass) : NULL;
    if (unit && unit->kind == LL_MODULE_UNIT)
        return pointer_to(viewer, unit, "Module", object);
    if (unit && unit->kind == LL_SCC_UNIT) {
        irl_addresses functions = irl_ll_unit_functions(viewer, unit);
        object = functions.count ? functions.at[0] : 0;
    }
    if (unit && irl_ll_recovered(unit->library))
        return pointer_to(viewer, unit, "Module", irl_ll_bare_module_of(viewer->stop, object));
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    while (object && !irl_ll_is_global(&ll, object))
        object = irl_ll_parent(&ll, object);
    return irl_ll_pointer(viewer, "Module", irl_ll_parent(&ll, object));
}

static bool function_of(struct irl_viewer *viewer, const struct irl_pass *pass,
                        struct irl_value *ret)
{
    const struct irl_ll_unit *unit = unit_of(viewer, pass);
    if (unit->kind == LL_MODULE_UNIT)
        return false;
    irl_addresses functions = irl_ll_unit_functions(viewer, unit);
    if (functions.count == 1)
        *ret = pointer_to(viewer, unit, "Function", functions.at[0]);
    return functions.count == 1;
}

static const char *name_of(struct irl_viewer *viewer, struct irl_module *library, uint64_t function)
{
    if (irl_ll_recovered(library))
        return irl_ll_bare_name(viewer, library, function);
    struct irl_ll ll = irl_ll_reader_for(viewer, function, irl_ll_is_value);
    const struct irl_node *name = irl_ll_name(&ll, function);
    return name ? name->string->text : NULL;
}

static void add_if_named(struct irl_viewer *viewer, const struct irl_ll_unit *unit,
                         uint64_t function, const irl_strings *patterns, irl_ir_functions *into)
{
    const char *name = name_of(viewer, unit->library, function);
    if (name && irl_matches_one_of(patterns, name))
        IRL_PUSH(viewer->arena, into, {name, function});
}

static void find_functions(struct irl_viewer *viewer, uint64_t object, const irl_strings *patterns,
                           irl_ir_functions *into)
{
    const struct irl_ll_unit *unit = irl_ll_unit(viewer, object, false);
    irl_addresses functions = irl_ll_unit_functions(viewer, unit);
    IRL_EACH(function, &functions)
        add_if_named(viewer, unit, *function, patterns, into);
    IRL_EACH(found, into)
        if (found->address != object)
            irl_ll_note_unit(viewer, unit->library, LL_FUNCTION_UNIT, found->address);
}

const struct irl_ir irl_ll_ir = {
    .suffix = "ll",
    .unit = "instructions",
    .snapshots = &irl_ll_snapshots,
    .in_place = true,
    .has_printed_snapshots = true,
    .value = value_of,
    .text = irl_ll_snapshot_text,
    .label = label_of,
    .module = module_of,
    .function = function_of,
    .find_functions = find_functions,
    .kind = irl_ll_object_kind,
    .places = irl_ll_object_places,
    .parent = irl_ll_object_parent,
    .walk = irl_ll_walk_objects,
    .module_kind = "Module",
    .container_kinds = "Module Function",
    .is_blank_at_birth = true,
    .is_serial = true,
};

// ---- Machine code. Only LLVM's printer can read it, so it is a text with no rows. ----

static const char *machine_label_of(struct irl_viewer *viewer, uint64_t function)
{
    struct irl_module *library = irl_ll_unit(viewer, function, true)->library;
    return IRL_JOIN(viewer->arena, "machine code of ",
                    irl_ll_operand_text(viewer, library, function));
}

static void print_machine_code(struct irl_printer *printer, struct irl_node *node)
{
    struct irl_viewer *viewer = irl_printer_viewer(printer);
    const struct irl_ll_unit *unit = node->data;
    if (!irl_printer_style(printer)->whole)
        return irl_print(printer, machine_label_of(viewer, unit->address));
    const char *text = "<no machine code yet>";
    uint64_t code = 0;
    const char *failure = irl_ll_machine_function(viewer, unit, unit->address, &code);
    if (code)
        failure = irl_ll_interpret_printer(viewer, unit->library, "MachineFunction", code, &text);
    irl_print(printer, failure ? IRL_JOIN(viewer->arena, "<", failure, ">") : text);
}

static struct irl_value machine_value_of(struct irl_viewer *viewer, uint64_t function)
{
    static const struct irl_node_ops ops = {
        .print = print_machine_code, .language = "mir", .copies_whole = true};
    return irl_node_value(viewer, (struct irl_node){.ops = &ops,
                                                    .data = irl_ll_unit(viewer, function, true),
                                                    .type_name = "llvm::MachineFunction"});
}

static void find_machine_function(struct irl_viewer *viewer, uint64_t function,
                                  const irl_strings *patterns, irl_ir_functions *into)
{
    add_if_named(viewer, irl_ll_unit(viewer, function, true), function, patterns, into);
}

const struct irl_ir irl_ll_machine_ir = {
    .suffix = "mir",
    .file_suffix = "ll",
    .unit = "instructions",
    .snapshots = &irl_ll_machine_snapshots,
    .in_place = true,
    .has_printed_snapshots = true,
    .value = machine_value_of,
    .text = irl_ll_snapshot_text,
    .label = machine_label_of,
    .module = module_of,
    .function = function_of,
    .find_functions = find_machine_function,
};
