// The stack machine that runs a DWARF expression, which libdw only decodes.
#include "operand.h"

enum { STACK_LIMIT = 64, STEP_LIMIT = 10000 };

struct machine {
    const struct irl_location_context *context;
    struct irl_arena *arena;
    struct irl_operand stack[STACK_LIMIT];
    size_t count;
    struct irl_place result; // of the current piece, once `decided`
    bool decided;
};

static void decide(struct machine *machine, struct irl_place place)
{
    if (!machine->decided || !machine->result.trouble)
        machine->result = place;
    machine->decided = true;
}

static void fail(struct machine *machine, const char *trouble)
{
    decide(machine, (struct irl_place){.trouble = trouble});
}

static void push(struct machine *machine, struct irl_operand operand)
{
    if (machine->count == STACK_LIMIT)
        fail(machine, irl_unsupported_location);
    else
        machine->stack[machine->count++] = operand;
}

static struct irl_operand peek(struct machine *machine, uint64_t below)
{
    if (below < machine->count)
        return machine->stack[machine->count - 1 - below];
    fail(machine, irl_unsupported_location);
    return irl_operand_word(0);
}

static struct irl_operand pop(struct machine *machine)
{
    struct irl_operand top = peek(machine, 0);
    machine->count -= machine->count > 0;
    return top;
}

// Pushes what is at `place`, in the type of `like`.
static void load(struct machine *machine, struct irl_place place, struct irl_operand like,
                 size_t size)
{
    __uint128_t bits = 0;
    size = IRL_MIN(size, sizeof bits);
    if (place.trouble || place.pointee)
        fail(machine, place.trouble ? place.trouble : irl_optimized_out);
    else if (place.bytes)
        memcpy(&bits, place.bytes, IRL_MIN(size, place.size));
    else if (!irl_read(machine->context->stop, place.address, &bits, size))
        fail(machine, irl_invalid(machine->context->stop, "cannot read %#" PRIx64, place.address));
    push(machine, irl_operand_like(like, bits));
}

static struct irl_place in_register(const struct machine *machine, uint64_t number)
{
    if (!machine->context->activation)
        return (struct irl_place){.trouble = irl_optimized_out};
    return irl_activation_register(machine->context->activation, number,
                                   number >= irl_arch.unwound_count);
}

static void push_offset(struct machine *machine, struct irl_place base, uint64_t offset)
{
    uint64_t word;
    if (!irl_place_word(&base, &word))
        fail(machine, base.trouble ? base.trouble : irl_optimized_out);
    push(machine, irl_operand_word(word + offset));
}

// Linkers leave 0 or -1 as the address of a variable that they have discarded.
static void push_address(struct machine *machine, uint64_t address)
{
    if (!address || address == UINT64_MAX)
        fail(machine, irl_optimized_out);
    push(machine, irl_operand_word(address + machine->context->module->bias));
}

// A zero of the type that @p op names.
static struct irl_operand type_of(struct machine *machine, const Dwarf_Op *op)
{
    Dwarf_Die die;
    bool is_conversion = op->atom == DW_OP_convert || op->atom == DW_OP_GNU_convert ||
                         op->atom == DW_OP_reinterpret || op->atom == DW_OP_GNU_reinterpret;
    if (is_conversion && !op->number)
        return irl_operand_word(0);
    struct irl_type *type = NULL;
    if (dwarf_getlocation_die(machine->context->attribute, op, &die) == 0)
        type = irl_type_from_die(machine->context->module, &die);
    if (!type || !type->size || type->size > sizeof(__uint128_t)) {
        fail(machine, irl_unsupported_location);
        return irl_operand_word(0);
    }
    struct irl_operand zero = {.size = type->size, .kind = IRL_OPERAND_UNSIGNED};
    if (type->kind == IRL_TYPE_FLOAT)
        zero.kind = IRL_OPERAND_FLOAT;
    else if (type->is_signed)
        zero.kind = IRL_OPERAND_SIGNED;
    return zero;
}

static struct irl_place frame_base(const struct machine *machine)
{
    struct irl_activation *activation = machine->context->activation;
    Dwarf_Attribute storage, *attribute = NULL;
    if (activation && activation->scopes.count)
        attribute = dwarf_attr_integrate(&activation->scopes.at[0], DW_AT_frame_base, &storage);
    return irl_locate_attribute(machine->context, attribute);
}

static void push_entry_value(struct machine *machine, Dwarf_Attribute *block)
{
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_getlocation(block, &ops, &count) != 0 || count != 1) {
        fail(machine, irl_unsupported_location);
        return;
    }
    bool typed = ops->atom == DW_OP_regval_type || ops->atom == DW_OP_GNU_regval_type;
    int number = typed || ops->atom == DW_OP_regx ? (int)ops->number : ops->atom - DW_OP_reg0;
    struct irl_operand like = typed ? type_of(machine, ops) : irl_operand_word(0);
    load(machine, irl_entry_value(machine->context, number, NULL), like, like.size);
}

static void decide_pointer(struct machine *machine, Dwarf_Die *target, uint64_t offset)
{
    struct irl_place pointee = irl_locate_die(machine->context, target);
    if (pointee.bytes)
        offset = IRL_MIN(offset, pointee.size);
    pointee.address += offset;
    pointee.thread = 0;
    if (pointee.bytes) {
        pointee.bytes += offset;
        if (pointee.absent)
            pointee.absent += offset;
        pointee.size -= offset;
        pointee.address = 0;
    }
    decide(machine,
           (struct irl_place){.pointee = irl_arena_copy(machine->arena, &pointee, sizeof pointee)});
}

// The operations whose operand is in another part of the debug info.
static bool run_indirect(struct machine *machine, const Dwarf_Op *op)
{
    const struct irl_location_context *context = machine->context;
    Dwarf_Attribute operand = {0};
    Dwarf_Die die;
    uint64_t word;
    if (op->atom == DW_OP_GNU_parameter_ref &&
        dwarf_getlocation_die(context->attribute, op, &die) == 0) {
        load(machine, irl_entry_value(context, -1, &die), irl_operand_word(0), sizeof word);
        return true;
    }
    bool is_pointer = op->atom == DW_OP_implicit_pointer || op->atom == DW_OP_GNU_implicit_pointer;
    if (is_pointer && dwarf_getlocation_die(context->attribute, op, &die) == 0) {
        decide_pointer(machine, &die, op->number2);
        return true;
    }
    if (dwarf_getlocation_attr(context->attribute, op, &operand) != 0)
        return false;
    switch (op->atom) {
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        if (dwarf_formaddr(&operand, &word) != 0)
            return false;
        push_address(machine, word);
        return true;
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        if (dwarf_formudata(&operand, &word) != 0)
            return false;
        push(machine, irl_operand_word(word));
        return true;
    case DW_OP_implicit_value:
        decide(machine, irl_place_of_block(&operand));
        return true;
    case DW_OP_const_type:
    case DW_OP_GNU_const_type:
        load(machine, irl_place_of_block(&operand), type_of(machine, op), sizeof(__uint128_t));
        return true;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        push_entry_value(machine, &operand);
        return true;
    default:
        return false;
    }
}

static bool run_stack_op(struct machine *machine, const Dwarf_Op *op)
{
    struct irl_operand a, b, c;
    switch (op->atom) {
    case DW_OP_dup:
        push(machine, peek(machine, 0));
        return true;
    case DW_OP_over:
        push(machine, peek(machine, 1));
        return true;
    case DW_OP_pick:
        push(machine, peek(machine, op->number));
        return true;
    case DW_OP_drop:
        pop(machine);
        return true;
    case DW_OP_swap:
        a = pop(machine), b = pop(machine);
        push(machine, a), push(machine, b);
        return true;
    case DW_OP_rot:
        a = pop(machine), b = pop(machine), c = pop(machine);
        push(machine, a), push(machine, c), push(machine, b);
        return true;
    case DW_OP_plus_uconst:
        a = pop(machine);
        push(machine, irl_operand_like(a, a.bits + op->number));
        return true;
    case DW_OP_convert:
    case DW_OP_GNU_convert:
        push(machine, irl_operand_convert(pop(machine), type_of(machine, op)));
        return true;
    case DW_OP_reinterpret:
    case DW_OP_GNU_reinterpret:
        push(machine, irl_operand_like(type_of(machine, op), pop(machine).bits));
        return true;
    default:
        break;
    }
    if (op->atom < DW_OP_abs || op->atom > DW_OP_ne)
        return false;
    a = pop(machine);
    if (!irl_operand_unary(op->atom, &a)) {
        b = a, a = pop(machine);
        if (!irl_operand_binary(op->atom, &a, b))
            fail(machine, irl_unsupported_location);
    }
    push(machine, a);
    return true;
}

static void push_thread_local(struct machine *machine)
{
    const struct irl_location_context *context = machine->context;
    uint64_t address =
        irl_tls_address(context->stop, context->thread, context->module, pop(machine).bits);
    if (!address)
        fail(machine, irl_not_initialised);
    push(machine, irl_operand_word(address));
}

static void run(struct machine *machine, const Dwarf_Op *op)
{
    const struct irl_location_context *context = machine->context;
    struct irl_operand operand = irl_operand_word(0);
    switch (op->atom) {
    case DW_OP_addr:
        return push_address(machine, op->number);
    case DW_OP_const1u ... DW_OP_consts:
        return push(machine, irl_operand_word(op->number));
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(machine, irl_operand_word(op->atom - DW_OP_lit0));
    case DW_OP_reg0 ... DW_OP_reg31:
        return decide(machine, in_register(machine, op->atom - DW_OP_reg0));
    case DW_OP_regx:
        return decide(machine, in_register(machine, op->number));
    case DW_OP_breg0 ... DW_OP_breg31:
        return push_offset(machine, in_register(machine, op->atom - DW_OP_breg0), op->number);
    case DW_OP_bregx:
        return push_offset(machine, in_register(machine, op->number), op->number2);
    case DW_OP_fbreg:
        return push_offset(machine, frame_base(machine), op->number);
    case DW_OP_call_frame_cfa:
        if (!context->activation || !context->activation->cfa)
            return fail(machine, irl_unsupported_location);
        return push(machine, irl_operand_word(context->activation->cfa));
    case DW_OP_regval_type:
    case DW_OP_GNU_regval_type:
        operand = type_of(machine, op);
        return load(machine, in_register(machine, op->number), operand, operand.size);
    case DW_OP_deref_type:
    case DW_OP_GNU_deref_type:
        operand = type_of(machine, op);
        __attribute__((fallthrough));
    case DW_OP_deref:
    case DW_OP_deref_size:
        return load(machine, (struct irl_place){.address = pop(machine).bits}, operand,
                    op->atom == DW_OP_deref ? operand.size : op->number);
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
        return push_thread_local(machine);
    case DW_OP_stack_value:
        operand = pop(machine);
        return decide(machine, irl_place_holding(machine->arena, &operand.bits, operand.size));
    case DW_OP_nop:
    case DW_OP_GNU_uninit:
        return;
    default:
        if (!run_stack_op(machine, op) && !run_indirect(machine, op))
            fail(machine, irl_unsupported_location);
    }
}

static size_t jump_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *jump)
{
    enum { JUMP_SIZE = 3 }; // the distance is from its end
    uint64_t offset = jump->offset + JUMP_SIZE + (int16_t)jump->number;
    size_t index = 0;
    while (index < count && ops[index].offset != offset)
        index++;
    return index;
}

struct irl_place irl_locate_piece(const struct irl_location_context *context, const Dwarf_Op *ops,
                                  size_t count)
{
    struct machine machine = {.context = context, .arena = &context->stop->arena};
    for (size_t next = 0, steps = 0;
         next < count && !(machine.decided && machine.result.trouble);) {
        const Dwarf_Op *op = &ops[next++];
        if (++steps > STEP_LIMIT)
            fail(&machine, irl_unsupported_location);
        else if (op->atom != DW_OP_skip && op->atom != DW_OP_bra)
            run(&machine, op);
        else if (op->atom == DW_OP_skip || pop(&machine).bits)
            next = jump_target(ops, count, op);
    }
    if (machine.decided)
        return machine.result;
    if (!machine.count)
        return (struct irl_place){.trouble = irl_optimized_out};
    struct irl_operand top = pop(&machine);
    if (context->wants_value)
        return irl_place_holding(machine.arena, &top.bits, top.size);
    return (struct irl_place){.address = top.bits};
}
