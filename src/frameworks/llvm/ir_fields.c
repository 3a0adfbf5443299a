// What modules, values and types open to, and the accessors that stand for those rows.
#include "ir.h"

enum { USER_LIMIT = 1 << 22, WORD = 8 };

struct rows {
    struct irl_ll ll;
    irl_rows *into;
};

static struct rows rows_for(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    return (struct rows){irl_ll_reader(viewer, node->data), into};
}

/** If working out @p value needed a fact that is not settled, the row says that instead. */
static void add(struct rows *rows, const char *name, struct irl_value value)
{
    const char *mark = irl_ll_take_doubt(&rows->ll);
    IRL_PUSH(rows->ll.viewer->arena, rows->into,
             {.name = name, .value = mark ? irl_value_trouble(rows->ll.stop, mark) : value});
}

/** A row that leads out of the object, so searches and graphs do not follow it. */
static void add_back(struct rows *rows, const char *name, struct irl_value value)
{
    add(rows, name, value);
    rows->into->at[rows->into->count - 1].back = true;
}

static struct irl_value objects_of(struct irl_ll *ll, const char *class, irl_addresses objects,
                                   const char *trouble)
{
    struct irl_node node = {.trouble = trouble};
    irl_llvm_set_objects(ll->viewer, &node, irl_ll_class(ll->viewer, class), objects);
    return irl_node_value(ll->viewer, node);
}

static struct irl_value type_in(struct irl_ll *ll, uint64_t value, enum irl_ll_member member)
{
    return irl_ll_pointer(ll->viewer, "Type", irl_ll_get(ll, value, member));
}

static void add_list(struct rows *rows, const char *name, const char *class, uint64_t owner,
                     enum irl_ll_member list)
{
    irl_addresses objects = {0};
    const char *trouble = irl_ll_list(&rows->ll, owner, list, &objects);
    bool is_rare = list == LL_ALIASES || list == LL_IFUNCS;
    if (objects.count || trouble || rows->ll.unsettled || !is_rare)
        add(rows, name, objects_of(&rows->ll, class, objects, trouble));
}

static struct irl_value users_of(struct irl_ll *ll, uint64_t value)
{
    irl_addresses users = {0};
    uint64_t back = irl_ll_address(ll, value, LL_USES);
    struct irl_ll_use use;
    irl_ll_need(ll, LL_USE_MEMBERS);
    for (uint64_t at = irl_ll_get(ll, value, LL_USES); at; at = use.next) {
        bool sound = irl_read(ll->stop, at, &use, sizeof use) && use.value == value &&
                     use.back == back && irl_ll_is_value(ll, use.user);
        if (!sound && !users.count)
            irl_ll_doubt(ll, LL_USE_MEMBERS);
        if (!sound || users.count >= USER_LIMIT || irl_interrupted())
            return objects_of(ll, "User", users,
                              irl_invalid(ll->stop, "the list ends after %zu uses", users.count));
        IRL_PUSH(ll->viewer->arena, &users, use.user);
        back = at + offsetof(struct irl_ll_use, next);
    }
    return objects_of(ll, "User", users, NULL);
}

static struct irl_entry operand_element(struct irl_viewer *viewer, struct irl_node *node,
                                        uint64_t index)
{
    const struct irl_node *user = node->data;
    struct irl_ll ll = irl_ll_reader(viewer, user->data);
    return (struct irl_entry){
        .value = irl_ll_pointer(viewer, "Value", irl_ll_operand(&ll, user->identity, index))};
}

static struct irl_value string_value(struct irl_ll *ll, const struct irl_node *string)
{
    return irl_node_value(ll->viewer,
                          string ? *string
                                 : (struct irl_node){.string = irl_string_of(ll->viewer, "", 0)});
}

static struct irl_value name_of(struct irl_ll *ll, uint64_t value)
{
    const struct irl_node *name = irl_ll_name(ll, value);
    if (!name && irl_ll_get(ll, value, LL_HAS_NAME))
        return irl_value_trouble(ll->stop, "<name not found>");
    return string_value(ll, name);
}

static void add_function_rows(struct rows *rows, uint64_t function)
{
    struct irl_ll *ll = &rows->ll;
    irl_addresses arguments = irl_ll_arguments(ll, function);
    if (arguments.count || !irl_ll_parameter_count(ll, function) || ll->unsettled)
        add(rows, "arguments", objects_of(ll, "Argument", arguments, NULL));
    add_list(rows, "blocks", "BasicBlock", function, LL_BLOCKS);
}

static void add_number_row(struct rows *rows, uint64_t constant, enum irl_ll_member member)
{
    struct irl_type *class = irl_ll_class(rows->ll.viewer, member == LL_REAL ? "APFloat" : "APInt");
    add(rows, "value", irl_value_at(class, irl_ll_address(&rows->ll, constant, member)));
}

/** Returns whether it has any. */
static bool add_operands_row(struct rows *rows, struct irl_node *user, bool even_if_none)
{
    static const struct irl_node_ops ops = {.element = operand_element};
    struct irl_node operands = {
        .ops = &ops, .data = user, .count = irl_ll_operand_count(&rows->ll, user->identity)};
    if (operands.count || even_if_none || rows->ll.unsettled)
        add(rows, "operands", irl_node_value(rows->ll.viewer, operands));
    return operands.count;
}

void irl_ll_value_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct rows rows = rows_for(viewer, node, into);
    struct irl_ll *ll = &rows.ll;
    uint64_t value = node->identity;
    const char *kind = irl_ll_kind(ll, value);
    bool is_global = irl_ll_is_global(ll, value), is_instruction = irl_equal(kind, "Instruction");
    bool has_parent = is_global || is_instruction || irl_among(kind, "Argument BasicBlock");
    bool has_operands = false;
    if (has_parent)
        add(&rows, "name", name_of(ll, value));
    add_back(&rows, "type", type_in(ll, value, LL_TYPE));
    if (is_global)
        add_back(&rows, "valueType", type_in(ll, value, LL_VALUE_TYPE));
    if (irl_equal(kind, "Function"))
        add_function_rows(&rows, value);
    else if (irl_equal(kind, "BasicBlock"))
        add_list(&rows, "instructions", "Instruction", value, LL_INSTRUCTIONS);
    else if (irl_among(kind, "ConstantInt ConstantByte ConstantFP"))
        add_number_row(&rows, value, irl_ll_number_member(kind));
    else
        has_operands = add_operands_row(&rows, node, is_instruction);
    // From LLVM 21, a constant with no operands keeps no list of its uses.
    if (has_parent || has_operands || irl_ll_get(ll, value, LL_USES))
        add_back(&rows, "users", users_of(ll, value));
    if (has_parent)
        add_back(&rows, "parent",
                 irl_ll_pointer(viewer, is_global ? "Module" : "Value", irl_ll_parent(ll, value)));
}

static struct irl_value parts_of(struct irl_ll *ll, uint64_t type, uint64_t first)
{
    struct irl_value start = irl_value_at(irl_type_pointer_to(irl_ll_class(ll->viewer, "Type")),
                                          irl_ll_get(ll, type, LL_PARTS) + first * WORD);
    struct irl_node parts = {0};
    irl_node_set_array(ll->viewer, &parts, &start, irl_ll_get(ll, type, LL_PART_COUNT) - first);
    return irl_node_value(ll->viewer, parts);
}

static struct irl_value number_in(struct irl_ll *ll, uint64_t type, enum irl_ll_member member)
{
    return irl_value_int(ll->stop, (int64_t)irl_ll_get(ll, type, member));
}

void irl_ll_type_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct rows rows = rows_for(viewer, node, into);
    struct irl_ll *ll = &rows.ll;
    uint64_t type = node->identity;
    const char *kind = irl_ll_type_kind(ll, type);
    struct irl_value first = irl_ll_pointer(viewer, "Type", irl_ll_type_part(ll, type, 0));
    if (irl_among(kind, "Integer Byte")) {
        add(&rows, "width", number_in(ll, type, LL_TYPE_DATA));
    } else if (irl_equal(kind, "Pointer")) {
        add(&rows, "addressSpace", number_in(ll, type, LL_TYPE_DATA));
    } else if (irl_equal(kind, "Function")) {
        add(&rows, "result", first);
        add(&rows, "parameters", parts_of(ll, type, 1));
        add(&rows, "isVarArg", irl_value_bool(ll->stop, irl_ll_get(ll, type, LL_TYPE_DATA)));
    } else if (irl_among(kind, "Array FixedVector ScalableVector")) {
        add(&rows, "element", first);
        add(&rows, "length",
            number_in(ll, type, irl_equal(kind, "Array") ? LL_ARRAY_LENGTH : LL_VECTOR_LENGTH));
    } else if (irl_equal(kind, "Struct")) {
        add(&rows, "name", string_value(ll, irl_ll_struct_name(ll, type)));
        add(&rows, "elements", parts_of(ll, type, 0));
    } else if (irl_ll_get(ll, type, LL_PART_COUNT)) {
        add(&rows, "parameters", parts_of(ll, type, 0));
    }
}

void irl_ll_module_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    struct rows rows = rows_for(viewer, node, into);
    uint64_t module = node->identity;
    add(&rows, "name", irl_ll_string(&rows.ll, module, LL_MODULE_NAME)->value);
    add(&rows, "triple", irl_ll_string(&rows.ll, module, LL_TRIPLE)->value);
    add_list(&rows, "globals", "GlobalVariable", module, LL_GLOBALS);
    add_list(&rows, "aliases", "GlobalAlias", module, LL_ALIASES);
    add_list(&rows, "ifuncs", "GlobalIFunc", module, LL_IFUNCS);
    add_list(&rows, "functions", "Function", module, LL_FUNCTIONS);
}

enum use { ITSELF, COUNT, AT, NOT_EMPTY };

static struct irl_error *apply(struct irl_view_host *host, const struct irl_call *call,
                               enum use use, struct irl_value *value)
{
    struct irl_stop *stop = host->viewer->stop;
    const struct irl_node *row = irl_open(host->viewer, value);
    struct irl_value whole = *value;
    if (use != ITSELF && row->trouble)
        return irl_fail_on(row->trouble, "%s: the value", call->name);
    if (use == AT)
        return host->host.ops->index(&host->host, &whole, call->arguments, true, value);
    if (use != ITSELF)
        *value = use == COUNT ? irl_value_int(stop, (int64_t)row->count)
                              : irl_value_bool(stop, row->string && row->string->length);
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
    struct irl_ll ll = irl_ll_reader(host->viewer, node->data);
    const char *opcode = irl_ll_opcode(&ll, node->identity);
    if (irl_equal(call->name, "getOpcodeName") && !call->count && opcode && !ll.unsettled) {
        *ret = irl_value_text(ll.stop, irl_ll_mnemonic(host->viewer->arena, opcode));
        return NULL;
    }
    return irl_call_declined(call);
}
