// What modules, values and types open to, and the accessors that stand for those rows.
#include "ir.h"

enum { NEXT_USE = 8, USER_LIMIT = 1 << 22, WORD = 8 };

struct rows {
    struct irl_viewer *viewer;
    irl_rows *into;
};

static void add(const struct rows *rows, const char *name, struct irl_value value)
{
    IRL_PUSH(rows->viewer->arena, rows->into, {.name = name, .value = value});
}

/** A row that leads out of the object, so searches and graphs do not follow it. */
static void add_back(const struct rows *rows, const char *name, struct irl_value value)
{
    IRL_PUSH(rows->viewer->arena, rows->into, {.name = name, .value = value, .back = true});
}

static struct irl_value objects_of(struct irl_viewer *viewer, const char *class,
                                   irl_addresses objects, const char *trouble)
{
    struct irl_node node = {.trouble = trouble};
    irl_llvm_set_objects(viewer, &node, irl_ll_class(viewer, class), objects);
    return irl_node_value(viewer, node);
}

static void add_list(const struct rows *rows, const char *name, const char *class, uint64_t owner,
                     enum irl_ll_member list)
{
    irl_addresses objects = {0};
    const char *trouble = irl_ll_list(rows->viewer, owner, list, &objects);
    if (objects.count || trouble || (list != LL_ALIASES && list != LL_IFUNCS))
        add(rows, name, objects_of(rows->viewer, class, objects, trouble));
}

static struct irl_value users_of(struct irl_viewer *viewer, uint64_t value)
{
    irl_addresses users = {0};
    uint64_t back = value + irl_ll_offset(viewer, LL_USES);
    struct {
        uint64_t value, next, back, user;
    } use;
    for (uint64_t at = irl_ll_get(viewer, value, LL_USES); at;
         back = at + NEXT_USE, at = use.next) {
        if (!irl_read(viewer->stop, at, &use, sizeof use) || use.back != back ||
            users.count >= USER_LIMIT || irl_interrupted())
            return objects_of(
                viewer, "User", users,
                irl_invalid(viewer->stop, "the list ends after %zu uses", users.count));
        IRL_PUSH(viewer->arena, &users, use.user);
    }
    return objects_of(viewer, "User", users, NULL);
}

static struct irl_entry operand_element(struct irl_viewer *viewer, struct irl_node *node,
                                        uint64_t index)
{
    uint64_t operand = irl_ll_operand(viewer, ((struct irl_node *)node->data)->identity, index);
    return (struct irl_entry){.value = irl_ll_pointer(viewer, "Value", operand)};
}

static struct irl_value string_value(struct irl_viewer *viewer, const struct irl_node *string)
{
    return irl_node_value(viewer, string ? *string : (struct irl_node){.string = ""});
}

static void add_function_rows(const struct rows *rows, uint64_t function)
{
    irl_addresses arguments = irl_ll_arguments(rows->viewer, function);
    if (arguments.count || !irl_ll_get(rows->viewer, function, LL_ARGUMENT_COUNT))
        add(rows, "arguments", objects_of(rows->viewer, "Argument", arguments, NULL));
    add_list(rows, "blocks", "BasicBlock", function, LL_BLOCKS);
}

static void add_number_row(const struct rows *rows, uint64_t constant, bool is_integer)
{
    uint64_t offset = irl_ll_offset(rows->viewer, is_integer ? LL_NUMBER : LL_REAL);
    add(rows, "value",
        irl_value_at(irl_ll_class(rows->viewer, is_integer ? "APInt" : "APFloat"),
                     constant + offset));
}

void irl_ll_value_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    static const struct irl_node_ops operand_ops = {.element = operand_element};
    const struct rows *rows = &(struct rows){viewer, into};
    uint64_t value = node->identity, count = irl_ll_get(viewer, value, LL_OPERAND_COUNT);
    const char *kind = irl_ll_kind(viewer, value);
    bool is_global = irl_ll_is_global(viewer, value),
         is_instruction = irl_equal(kind, "Instruction");
    bool has_parent = is_global || is_instruction || irl_among(kind, "Argument BasicBlock");
    if (has_parent)
        add(rows, "name", string_value(viewer, irl_ll_name(viewer, value)));
    add_back(rows, "type", irl_ll_pointer(viewer, "Type", irl_ll_get(viewer, value, LL_TYPE)));
    if (is_global)
        add_back(rows, "valueType",
                 irl_ll_pointer(viewer, "Type", irl_ll_get(viewer, value, LL_VALUE_TYPE)));
    if (irl_equal(kind, "Function"))
        add_function_rows(rows, value);
    else if (irl_equal(kind, "BasicBlock"))
        add_list(rows, "instructions", "Instruction", value, LL_INSTRUCTIONS);
    else if (irl_among(kind, "ConstantInt ConstantFP"))
        add_number_row(rows, value, irl_equal(kind, "ConstantInt"));
    else if (count || is_instruction)
        add(rows, "operands",
            irl_node_value(viewer,
                           (struct irl_node){.ops = &operand_ops, .data = node, .count = count}));
    // From LLVM 21, a constant with no operands keeps no list of its uses.
    if (has_parent || irl_ll_get(viewer, value, LL_USES) || count)
        add_back(rows, "users", users_of(viewer, value));
    if (has_parent)
        add_back(
            rows, "parent",
            irl_ll_pointer(viewer, is_global ? "Module" : "Value", irl_ll_parent(viewer, value)));
}

static struct irl_value parts_of(struct irl_viewer *viewer, uint64_t type, uint64_t first)
{
    struct irl_value start = irl_value_at(irl_type_pointer_to(irl_ll_class(viewer, "Type")),
                                          irl_ll_get(viewer, type, LL_PARTS) + first * WORD);
    struct irl_node parts = {0};
    irl_node_set_array(viewer, &parts, &start, irl_ll_get(viewer, type, LL_PART_COUNT) - first);
    return irl_node_value(viewer, parts);
}

void irl_ll_type_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct rows *rows = &(struct rows){viewer, into};
    struct irl_stop *stop = viewer->stop;
    uint64_t type = node->identity;
    const char *kind = irl_ll_type_kind(viewer, type);
    int64_t data = (int64_t)irl_ll_get(viewer, type, LL_TYPE_DATA);
    struct irl_value first = irl_ll_pointer(viewer, "Type", irl_ll_type_part(viewer, type, 0));
    if (irl_among(kind, "Integer Pointer")) {
        add(rows, kind[0] == 'I' ? "width" : "addressSpace", irl_value_int(stop, data));
    } else if (irl_equal(kind, "Function")) {
        add(rows, "result", first);
        add(rows, "parameters", parts_of(viewer, type, 1));
        add(rows, "isVarArg", irl_value_bool(stop, data));
    } else if (irl_among(kind, "Array FixedVector ScalableVector")) {
        uint64_t length =
            irl_ll_get(viewer, type, kind[0] == 'A' ? LL_ARRAY_LENGTH : LL_VECTOR_LENGTH);
        add(rows, "element", first);
        add(rows, "length", irl_value_int(stop, (int64_t)length));
    } else if (irl_equal(kind, "Struct")) {
        add(rows, "name", string_value(viewer, irl_ll_struct_name(viewer, type)));
        add(rows, "elements", parts_of(viewer, type, 0));
    } else if (irl_ll_get(viewer, type, LL_PART_COUNT)) {
        add(rows, "parameters", parts_of(viewer, type, 0));
    }
}

void irl_ll_module_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    const struct rows *rows = &(struct rows){viewer, into};
    uint64_t module = node->identity;
    add(rows, "name", irl_ll_string(viewer, module, LL_MODULE_NAME)->value);
    add(rows, "triple", irl_ll_string(viewer, module, LL_TRIPLE)->value);
    add_list(rows, "globals", "GlobalVariable", module, LL_GLOBALS);
    add_list(rows, "aliases", "GlobalAlias", module, LL_ALIASES);
    add_list(rows, "ifuncs", "GlobalIFunc", module, LL_IFUNCS);
    add_list(rows, "functions", "Function", module, LL_FUNCTIONS);
}

enum use { ITSELF, COUNT, AT, NOT_EMPTY };

static struct irl_error *apply(struct irl_view_host *host, const struct irl_call *call,
                               enum use use, struct irl_value *value)
{
    struct irl_stop *stop = host->viewer->stop;
    const struct irl_node *row = irl_open(host->viewer, value);
    struct irl_value whole = *value;
    if (use != ITSELF && row->trouble)
        return irl_fail("%s: the value is %s", call->name, row->trouble);
    if (use == AT)
        return host->host.ops->index(&host->host, &whole, call->arguments, true, value);
    if (use != ITSELF)
        *value = use == COUNT ? irl_value_int(stop, (int64_t)row->count)
                              : irl_value_bool(stop, row->length);
    return NULL;
}

struct irl_error *irl_ll_method(struct irl_view_host *host, struct irl_node *node,
                                const struct irl_call *call, struct irl_value *ret)
{
    static const struct {
        const char *method, *row;
        enum use use;
    } methods[] = {
        {"arg_size", "arguments", COUNT},
        {"getArg", "arguments", AT},
        {"getElementType", "element", ITSELF},
        {"getElementType", "elements", AT},
        {"getFunctionType", "valueType", ITSELF},
        {"getName", "name", ITSELF},
        {"getNumOperands", "operands", COUNT},
        {"getNumUses", "users", COUNT},
        {"getOperand", "operands", AT},
        {"getParamType", "parameters", AT},
        {"getParent", "parent", ITSELF},
        {"getReturnType", "result", ITSELF},
        {"getType", "type", ITSELF},
        {"getValue", "value", ITSELF},
        {"getValueType", "valueType", ITSELF},
        {"hasName", "name", NOT_EMPTY},
        {"size", "blocks", COUNT},
        {"size", "functions", COUNT},
        {"size", "instructions", COUNT},
    };
    for (size_t i = 0; i < IRL_COUNT(methods); i++)
        if (irl_equal(methods[i].method, call->name) && call->count == (methods[i].use == AT) &&
            irl_node_member(host->viewer, node, methods[i].row, ret))
            return apply(host, call, methods[i].use, ret);
    if (irl_equal(call->name, "getOpcodeName") && !call->count && node->key &&
        irl_ll_opcode(host->viewer, node->identity)) {
        *ret = irl_value_text(
            host->viewer->stop,
            irl_ll_mnemonic(host->viewer->arena, irl_ll_opcode(host->viewer, node->identity)));
        return NULL;
    }
    return irl_call_declined(call);
}
