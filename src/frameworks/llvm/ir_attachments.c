// The attributes and the metadata of values. irlens knows them only by their addresses.
#include "ir.h"

#include "irlens/emulator.h"

enum {
    WORD = 8,
    ATTRIBUTES_AFTER_ARGUMENTS = 3 * WORD, // Function::AttributeSets, from Function::Arguments
    ATTRIBUTES_BEFORE_TYPE = WORD,         // CallBase::Attrs, from CallBase::FTy
    METADATA_AFTER_IFUNCS = 2 * WORD,      // Module::NamedMDList, from Module::IFuncList
    PAIR_SIZE = 2 * WORD,                  // of a kind and a node
    LOCATION_KIND = 0,                     // `!dbg`
    PAIR_LIMIT = 256,
    BLOCK_SIZE = 72,       // with its links and its list
    INSTRUCTION_SIZE = 72, // with its location and its debug records
};

#define TO_PAIRS "ERNS_15SmallVectorImplISt4pairIjPNS_6MDNodeEEEE"

struct walk {
    struct irl_ll *ll;
    irl_ll_attachment_list *into;
    struct irl_emulator *emulator; // NULL if metadata is not wanted
    uint64_t vector, of_instruction, of_global;
    uint32_t position;
    uint64_t owner;
    const char *trouble;
    irl_ll_ranges *ranges; // or NULL
    struct irl_emulated_call call;
};

static void add_range(struct walk *walk, uint64_t start, uint64_t end)
{
    if (walk->ranges && start < end)
        IRL_PUSH(walk->ll->viewer->arena, walk->ranges, {start, end});
}

static void on_read(struct irl_emulated_call *call, uint64_t address, size_t size)
{
    struct walk *walk = IRL_CONTAINER(call, struct walk, call);
    bool is_in_value = address - call->arguments[0] <= INSTRUCTION_SIZE - size;
    if (!is_in_value && !irl_emulator_owns(walk->emulator, address) &&
        !irl_modules_at(walk->ll->stop->modules, address))
        add_range(walk, address, address + size);
}

static void add(struct walk *walk, enum irl_ll_attachment_sort sort, uint64_t address)
{
    if (address)
        IRL_PUSH(walk->ll->viewer->arena, walk->into, {walk->position, sort, address, walk->owner});
}

// Metadata is in a table of the context, which no header shows.
static void add_metadata(struct walk *walk, uint64_t getter, uint64_t value)
{
    if (!walk->emulator)
        return;
    struct {
        uint64_t data;
        uint32_t count, capacity;
    } pairs = {walk->vector + sizeof pairs, 0, PAIR_LIMIT};
    walk->call = (struct irl_emulated_call){
        getter, {value, walk->vector}, .on_read = walk->ranges ? on_read : NULL};
    irl_emulator_write(walk->emulator, walk->vector, &pairs, sizeof pairs);
    if (irl_emulator_call(walk->emulator, &walk->call)) {
        walk->trouble = "<unknown layout: metadata>";
        return;
    }
    irl_emulator_read(walk->emulator, walk->vector, &pairs, sizeof pairs);
    for (uint64_t i = 0; i < IRL_MIN(pairs.count, PAIR_LIMIT); i++) {
        uint64_t pair = pairs.data + i * PAIR_SIZE;
        uint32_t kind = irl_emulator_word(walk->emulator, pair);
        add(walk, kind == LOCATION_KIND ? LL_LOCATION : LL_METADATA,
            irl_emulator_word(walk->emulator, pair + WORD));
    }
}

static void add_instruction(struct walk *walk, uint64_t instruction)
{
    walk->position++;
    walk->owner = instruction;
    const char *opcode = irl_ll_opcode(walk->ll, instruction);
    if (irl_starts_with(opcode, "Call") || irl_equal(opcode, "Invoke")) {
        uint64_t type_at = irl_ll_address(walk->ll, instruction, LL_CALLED_TYPE);
        add(walk, LL_ATTRIBUTES, irl_ll_word(walk->ll, type_at - ATTRIBUTES_BEFORE_TYPE));
        add_range(walk, instruction, type_at + WORD);
    }
    if (walk->ranges) {
        uint64_t operands = irl_ll_get(walk->ll, instruction, LL_OPERAND_COUNT);
        uint64_t first = operands ? irl_ll_use(walk->ll, instruction, 0) : 0;
        add_range(walk, first, first + operands * sizeof(struct irl_ll_use));
        add_range(walk, instruction, instruction + INSTRUCTION_SIZE);
    }
    add_metadata(walk, walk->of_instruction, instruction);
}

static void add_each(struct walk *walk, uint64_t owner, enum irl_ll_member list,
                     void (*add_one)(struct walk *, uint64_t))
{
    irl_addresses values = {0};
    const char *trouble = irl_ll_list(walk->ll, owner, list, &values);
    for (size_t i = 0; i < values.count && !walk->trouble; i++)
        add_one(walk, values.at[i]);
    if (trouble)
        walk->trouble = trouble;
}

static void add_block(struct walk *walk, uint64_t block)
{
    add_range(walk, block, block + BLOCK_SIZE);
    add_each(walk, block, LL_INSTRUCTIONS, add_instruction);
}

static void add_global(struct walk *walk, uint64_t global)
{
    walk->owner = global;
    add_metadata(walk, walk->of_global, global);
    if (!irl_ll_is(walk->ll, global, "Function"))
        return;
    uint64_t arguments_at = irl_ll_address(walk->ll, global, LL_ARGUMENTS);
    add(walk, LL_ATTRIBUTES, irl_ll_word(walk->ll, arguments_at + ATTRIBUTES_AFTER_ARGUMENTS));
    add_range(walk, global, arguments_at + ATTRIBUTES_AFTER_ARGUMENTS + WORD);
    add_each(walk, global, LL_BLOCKS, add_block);
}

static void add_module(struct walk *walk, uint64_t module)
{
    uint64_t list = irl_ll_address(walk->ll, module, LL_IFUNCS) + METADATA_AFTER_IFUNCS;
    uint64_t first = irl_ll_word(walk->ll, list + IRL_LL_NEXT);
    add(walk, LL_METADATA, first == list ? 0 : first);
    add_each(walk, module, LL_GLOBALS, add_global);
    add_each(walk, module, LL_FUNCTIONS, add_global);
}

const char *irl_ll_attachments(struct irl_ll *ll, uint64_t object, bool with_metadata,
                               irl_ll_attachment_list *into)
{
    return irl_ll_attachments_and_ranges(ll, object, with_metadata, into, NULL);
}

const char *irl_ll_attachments_and_ranges(struct irl_ll *ll, uint64_t object, bool with_metadata,
                                          irl_ll_attachment_list *into, irl_ll_ranges *ranges)
{
    IRL_AUTO_EMULATOR *emulator = with_metadata ? irl_emulator_create(ll->stop) : NULL;
    struct walk walk = {ll, into, emulator, .ranges = ranges};
    if (emulator) {
        struct irl_module *library = ll->copy->module;
        walk.vector = irl_emulator_allocate(emulator, (UINT64_C(1) + PAIR_LIMIT) * PAIR_SIZE);
        walk.of_instruction = irl_ll_function(
            ll->stop, library, "_ZNK4llvm11Instruction18getAllMetadataImpl" TO_PAIRS);
        walk.of_global =
            irl_ll_function(ll->stop, library, "_ZNK4llvm5Value14getAllMetadata" TO_PAIRS);
    }
    struct irl_ll trying = *ll; // a module is no value, which is no doubt about the layout
    const char *kind = irl_ll_kind(&trying, object);
    if (irl_equal(kind, "Instruction"))
        add_instruction(&walk, object);
    else if (irl_equal(kind, "BasicBlock"))
        add_block(&walk, object);
    else if (irl_among(kind, "Function GlobalVariable"))
        add_global(&walk, object);
    else if (!kind && irl_ll_is_module(ll, object))
        add_module(&walk, object);
    else if (!kind)
        walk.trouble = "<invalid: no llvm::Value>";
    return ll->unsettled ? irl_ll_take_doubt(ll) : walk.trouble;
}
