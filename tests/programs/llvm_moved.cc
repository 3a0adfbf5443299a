// A small imitation of LLVM's IR whose layout is chosen when it starts, as a later commit might
// choose it. `llvm_moved NAME` puts a new member, bit or enumerator before NAME, and with no
// argument it lists the names. Its functions have the symbols of LLVM's, and its debug info only
// declares the classes.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>

namespace llvm
{
class Module;
class Value;

// These two are described: one has a member more than it had, and the other has lost one.
struct StringRef {
    long New = 2;
    const char *Data = "moved";
    size_t Length = 5;
};
template <typename T> struct ArrayRef {
    const T *Data, *End;
};
} // namespace llvm

// ---- The layout ----

// In bits. A member whose class differs from that of the one before it starts a class, which
// follows its base.
// clang-format off
#define MEMBERS(X) \
    X(Type, None, TypeContext, 64) \
    X(Type, None, TypeID, 8) \
    X(Type, None, TypeData, 24) \
    X(Type, None, PartCount, 32) \
    X(Type, None, Parts, 64) \
    X(Sequence, Type, Element, 64) \
    X(Sequence, Type, Length, 64) \
    X(Struct, Type, StructName, 64) \
    X(Use, None, Val, 64) \
    X(Use, None, Next, 64) \
    X(Use, None, Prev, 64) \
    X(Use, None, User, 64) \
    X(Value, None, ID, 8) \
    X(Value, None, HasHandle, 1) \
    X(Value, None, NoUnsignedWrap, 1) \
    X(Value, None, NoSignedWrap, 6) \
    X(Value, None, Volatile, 1) \
    X(Value, None, Alignment, 6) \
    X(Value, None, Ordering, 9) \
    X(Value, None, OperandCount, 28) \
    X(Value, None, HasName, 4) \
    X(Value, None, ValueType, 64) \
    X(Value, None, UseList, 64) \
    X(Argument, Value, ArgumentParent, 64) \
    X(Argument, Value, ArgumentNumber, 64) \
    X(Number, Value, Digits, 64) \
    X(Number, Value, Width, 64) \
    X(Instruction, Value, InstructionLinks, 128) \
    X(Instruction, Value, InstructionParent, 64) \
    X(Instruction, Value, OwnType, 64) \
    X(Instruction, Value, FastMath, 64) \
    X(Block, Value, BlockLinks, 128) \
    X(Block, Value, Instructions, 128) \
    X(Block, Value, BlockParent, 64) \
    X(Global, Value, GlobalType, 64) \
    X(Global, Value, Linkage, 4) \
    X(Global, Value, Visibility, 10) \
    X(Global, Value, DSOLocal, 3) \
    X(Global, Value, GlobalAlignment, 47) \
    X(Global, Value, GlobalParent, 64) \
    X(Global, Value, GlobalLinks, 128) \
    X(Function, Global, Blocks, 128) \
    X(Function, Global, Arguments, 64) \
    X(Variable, Global, IsConstant, 64) \
    X(Module, None, Context, 64) \
    X(Module, None, Globals, 128) \
    X(Module, None, Functions, 128) \
    X(Module, None, Aliases, 128) \
    X(Module, None, IFuncs, 128) \
    X(Module, None, ModuleID, 256) \
    X(Module, None, SourceName, 256) \
    X(Module, None, Triple, 256)
// clang-format on

enum Class {
    None,
    Type,
    Sequence,
    Struct,
    Use,
    Value,
    Argument,
    Number,
    Instruction,
    Block,
    Global,
    Function,
    Variable,
    Module,
    CLASS_COUNT
};
#define ENUMERATOR(owner, base, name, bits) name,
enum Member { MEMBERS(ENUMERATOR) MEMBER_COUNT };
#define DESCRIPTION(owner, base, name, bits) {owner, base, #name, bits},
static struct {
    Class owner, base;
    const char *name;
    unsigned bits, first;
} members[] = {MEMBERS(DESCRIPTION)};
static unsigned sizes[CLASS_COUNT]; // in bytes

static const char *const type_names[] = {"VoidTy",     "LabelTy",   "FloatTy",  "IntegerTy",
                                         "FunctionTy", "PointerTy", "StructTy", "ArrayTy",
                                         "VectorTy",   nullptr};
static const char *const value_names[] = {"FunctionVal", "VariableVal",    "UndefVal",
                                          "PoisonVal",   "IntVal",         "ArgumentVal",
                                          "BlockVal",    "InstructionVal", nullptr};
static const char *const opcode_names[] = {"<Invalid>", "ret",   "add",  "fadd",      "alloca",
                                           "load",      "store", "icmp", "atomicrmw", nullptr};
static const char *const predicate_names[] = {"eq", "slt", nullptr};
static const char *const operation_names[] = {"xchg", "nand", "umax", nullptr};

static const char *moved = "";

struct Numbering {
    const char *names[16];

    void fill(const char *const *usual)
    {
        for (const char **to = names; *usual; *to++ = *usual++)
            if (!strcmp(*usual, moved))
                *to++ = "new";
    }
    unsigned operator[](const char *name) const
    {
        unsigned number = 0;
        while (strcmp(names[number], name) != 0)
            number++;
        return number;
    }
    const char *name(unsigned number) const
    {
        return number < 16 && names[number] ? names[number] : "<invalid>";
    }
};
static Numbering types, values, opcodes, predicates, operations;

static unsigned round_up(unsigned bits, unsigned to)
{
    return (bits + to - 1) / to * to;
}

static void lay_out()
{
    unsigned next = 0;
    for (int i = 0; i < MEMBER_COUNT; i++) {
        auto &member = members[i];
        if (!i || member.owner != members[i - 1].owner)
            next = 8 * sizes[member.base];
        bool is_word = member.bits >= 64 || i == ID || i == Linkage;
        unsigned unit = is_word ? 64 : member.bits % 8 ? 1 : 8;
        if (!strcmp(member.name, moved))
            next += unit;
        member.first = round_up(next, unit);
        next = member.first + member.bits;
        sizes[member.owner] = round_up(next, 64) / 8;
    }
    types.fill(type_names);
    values.fill(value_names);
    opcodes.fill(opcode_names);
    predicates.fill(predicate_names);
    operations.fill(operation_names);
}

// ---- Objects ----

using Object = char *;

static Object at(Object object, Member member)
{
    return object + members[member].first / 8;
}

static Object &pointer(Object object, Member member)
{
    return *reinterpret_cast<Object *>(at(object, member));
}

static void set(Object object, Member member, uint64_t number)
{
    for (unsigned i = 0; i < members[member].bits && i < 64; i++) {
        unsigned bit = members[member].first + i;
        object[bit / 8] = (object[bit / 8] & ~(1 << bit % 8)) | (number >> i & 1) << bit % 8;
    }
}

static bool is_set(Object object, Member member)
{
    return *at(object, member) >> members[member].first % 8 & 1;
}

static Object allocate(Class of)
{
    return static_cast<Object>(calloc(1, sizes[of] + 8));
}

static void start_list(Object head)
{
    auto *links = reinterpret_cast<Object *>(head);
    links[0] = links[1] = head;
}

static void append(Object head, Object link)
{
    auto *ends = reinterpret_cast<Object *>(head), *links = reinterpret_cast<Object *>(link);
    links[0] = ends[0];
    links[1] = head;
    reinterpret_cast<Object *>(ends[0])[1] = link;
    ends[0] = link;
}

struct Entry {
    size_t length;
    Object value;
    char key[16];
};

struct ContextImpl {
    Entry names[16];
    char common[3][64]; // void, label and i32
};

static ContextImpl *impl_of(Object context)
{
    return *reinterpret_cast<ContextImpl **>(context);
}

static Object make_type(Object type, Object context, const char *kind, uint64_t data)
{
    pointer(type, TypeContext) = context;
    set(type, TypeID, types[kind]);
    set(type, TypeData, data);
    return type;
}

static Object with_parts(Object type, Object first, const Object *rest, size_t count)
{
    auto *parts = static_cast<Object *>(calloc(count + 1, sizeof(Object)));
    parts[0] = first;
    memcpy(parts + (first != nullptr), rest, count * sizeof(Object));
    pointer(type, Parts) = reinterpret_cast<Object>(parts);
    set(type, PartCount, count + (first != nullptr));
    return type;
}

static Object sequence(const char *kind, Object element, uint64_t length)
{
    Object type = make_type(allocate(Sequence), pointer(element, TypeContext), kind, 0);
    pointer(type, Element) = element;
    set(type, Length, length);
    return with_parts(type, nullptr, &element, 1);
}

// ---- LLVM's functions ----

#define DEFINE(result, name, symbol, ...)                                                          \
    result name(__VA_ARGS__) asm(symbol);                                                          \
    result name(__VA_ARGS__)

DEFINE(void, construct_context, "_ZN4llvm11LLVMContextC2Ev", Object context)
{
    auto *impl = static_cast<ContextImpl *>(calloc(1, sizeof(ContextImpl)));
    *reinterpret_cast<ContextImpl **>(context) = impl;
    make_type(impl->common[0], context, "VoidTy", 0);
    make_type(impl->common[1], context, "LabelTy", 0);
    make_type(impl->common[2], context, "IntegerTy", 32);
}

DEFINE(Object, void_type, "_ZN4llvm4Type9getVoidTyERNS_11LLVMContextE", Object context)
{
    return impl_of(context)->common[0];
}

DEFINE(Object, label_type, "_ZN4llvm4Type10getLabelTyERNS_11LLVMContextE", Object context)
{
    return impl_of(context)->common[1];
}

DEFINE(Object, float_type, "_ZN4llvm4Type10getFloatTyERNS_11LLVMContextE", Object context)
{
    return make_type(allocate(Type), context, "FloatTy", 0);
}

DEFINE(Object, integer_type, "_ZN4llvm11IntegerType3getERNS_11LLVMContextEj", Object context,
       unsigned width)
{
    return width == 32 ? impl_of(context)->common[2]
                       : make_type(allocate(Type), context, "IntegerTy", width);
}

DEFINE(Object, pointer_type, "_ZN4llvm11PointerType3getERNS_11LLVMContextEj", Object context)
{
    return make_type(allocate(Type), context, "PointerTy", 0);
}

DEFINE(Object, function_type, "_ZN4llvm12FunctionType3getEPNS_4TypeENS_8ArrayRefIS2_EEb",
       Object result, const Object *parameters, size_t count)
{
    Object type = make_type(allocate(Type), pointer(result, TypeContext), "FunctionTy", 0);
    return with_parts(type, result, parameters, count);
}

DEFINE(Object, struct_type, "_ZN4llvm10StructType3getERNS_11LLVMContextENS_8ArrayRefIPNS_4TypeEEEb",
       Object context, const Object *elements, size_t count, bool packed)
{
    Object type = make_type(allocate(Struct), context, "StructTy", packed ? 7 : 5);
    return with_parts(type, nullptr, elements, count);
}

DEFINE(Object, array_type, "_ZN4llvm9ArrayType3getEPNS_4TypeEm", Object element, uint64_t length)
{
    return sequence("ArrayTy", element, length);
}

DEFINE(Object, vector_type, "_ZN4llvm15FixedVectorType3getEPNS_4TypeEj", Object element,
       unsigned length)
{
    return sequence("VectorTy", element, length);
}

DEFINE(Object, construct_value, "_ZN4llvm5ValueC2EPNS_4TypeEj", Object value, Object type,
       unsigned id)
{
    memset(value, 0, sizes[Value]);
    set(value, ID, id);
    pointer(value, ValueType) = type;
    return value;
}

DEFINE(Object, allocate_user, "_ZN4llvm4UsernwEmj", size_t size, unsigned operands)
{
    Object user =
        static_cast<Object>(calloc(1, operands * sizes[Use] + size)) + operands * sizes[Use];
    for (; operands; operands--)
        pointer(user - operands * sizes[Use], User) = user;
    return user;
}

DEFINE(Entry *, name_of, "_ZNK4llvm5Value12getValueNameEv", Object value)
{
    if (!is_set(value, HasName))
        return nullptr;
    Entry *entry = impl_of(pointer(pointer(value, ValueType), TypeContext))->names;
    while (entry->value != value)
        entry++;
    return entry;
}

DEFINE(Object, undefined, "_ZN4llvm10UndefValue3getEPNS_4TypeE", Object type)
{
    return construct_value(allocate(Value), type, values["UndefVal"]);
}

DEFINE(Object, poison, "_ZN4llvm11PoisonValue3getEPNS_4TypeE", Object type)
{
    return construct_value(allocate(Value), type, values["PoisonVal"]);
}

DEFINE(Object, integer, "_ZN4llvm11ConstantInt3getEPNS_11IntegerTypeEmb", Object type,
       uint64_t number)
{
    Object value = construct_value(allocate(Number), type, values["IntVal"]);
    set(value, Digits, number);
    set(value, Width, 32);
    return value;
}

DEFINE(Object, construct_argument, "_ZN4llvm8ArgumentC2EPNS_4TypeE", Object argument, Object type)
{
    return construct_value(argument, type, values["ArgumentVal"]);
}

DEFINE(Object, construct_block, "_ZN4llvm10BasicBlockC2ERNS_11LLVMContextE", Object block,
       Object context)
{
    start_list(at(block, Instructions));
    return construct_value(block, label_type(context), values["BlockVal"]);
}

DEFINE(Object, construct_instruction, "_ZN4llvm11InstructionC2EPNS_4TypeEj", Object instruction,
       Object type, unsigned opcode)
{
    return construct_value(instruction, type, values["InstructionVal"] + opcode);
}

static Object construct_global(Object global, const char *kind, Object type, unsigned linkage)
{
    pointer(global, GlobalType) = type;
    set(global, Linkage, linkage);
    set(global, DSOLocal, linkage == 7);
    return construct_value(global, pointer_type(pointer(type, TypeContext)), values[kind]);
}

DEFINE(Object, construct_function, "_ZN4llvm8FunctionC2EPNS_12FunctionTypeE", Object function,
       Object type, unsigned linkage)
{
    start_list(at(function, Blocks));
    return construct_global(function, "FunctionVal", type, linkage);
}

DEFINE(Object, construct_variable, "_ZN4llvm14GlobalVariableC2EPNS_4TypeEb", Object variable,
       Object type, bool is_constant, unsigned linkage)
{
    set(variable, IsConstant, is_constant);
    return construct_global(variable, "VariableVal", type, linkage);
}

DEFINE(void, align, "_ZN4llvm12GlobalObject12setAlignmentENS_5AlignE", Object global,
       uint8_t logarithm)
{
    set(global, GlobalAlignment, logarithm + 1);
}

DEFINE(void, set_no_signed_wrap, "_ZN4llvm11Instruction18setHasNoSignedWrapEb", Object instruction)
{
    set(instruction, NoSignedWrap, 1);
}

DEFINE(void, set_fast_math, "_ZN4llvm11Instruction16setFastMathFlagsENS_13FastMathFlagsE",
       Object instruction, unsigned flags)
{
    set(instruction, FastMath, flags);
}

DEFINE(bool, is_atomic, "_ZNK4llvm11Instruction8isAtomicEv", Object instruction)
{
    return is_set(instruction, Ordering);
}

DEFINE(const char *, opcode_name, "_ZN4llvm11Instruction13getOpcodeNameEj", unsigned opcode)
{
    return opcodes.name(opcode);
}

struct Text {
    const char *data;
    size_t length;
};

DEFINE(Text, predicate_name, "_ZN4llvm7CmpInst16getPredicateNameENS0_9PredicateE", unsigned number)
{
    return {predicates.name(number), strlen(predicates.name(number))};
}

DEFINE(Text, operation_name, "_ZN4llvm13AtomicRMWInst16getOperationNameENS0_5BinOpE",
       unsigned number)
{
    return {operations.name(number), strlen(operations.name(number))};
}

// ---- A module ----

static Entry *enter(Object context, Object object, const char *name)
{
    Entry *entry = impl_of(context)->names;
    while (entry->value)
        entry++;
    *entry = {strlen(name), object};
    strcpy(entry->key, name);
    return entry;
}

static Object named(Object value, const char *name)
{
    enter(pointer(pointer(value, ValueType), TypeContext), value, name);
    set(value, HasName, 1);
    return value;
}

static void set_operands(Object user, std::initializer_list<Object> operands)
{
    Object use = user - operands.size() * sizes[Use];
    set(user, OperandCount, operands.size());
    for (Object value : operands) {
        Object next = pointer(value, UseList);
        pointer(use, Val) = value;
        pointer(use, Next) = next;
        pointer(use, Prev) = at(value, UseList);
        if (next)
            pointer(next, Prev) = at(use, Next);
        pointer(value, UseList) = use;
        use += sizes[Use];
    }
}

static Object add(Object block, const char *opcode, Object type,
                  std::initializer_list<Object> operands)
{
    Object instruction = construct_instruction(allocate_user(sizes[Instruction], operands.size()),
                                               type, opcodes[opcode]);
    set_operands(instruction, operands);
    pointer(instruction, InstructionParent) = block;
    append(at(block, Instructions), at(instruction, InstructionLinks));
    return instruction;
}

/** Sets all of an instruction's data, of which only a load's and a store's has members here. */
static void set_data(Object instruction, unsigned data)
{
    set(instruction, Volatile, data);
    set(instruction, Alignment, data >> 1);
    set(instruction, Ordering, data >> 7);
}

static void fill_block(Object block, Object context, Object first, Object second, Object record)
{
    Object i32 = integer_type(context, 32), real = float_type(context);
    Object slot = add(block, "alloca", pointer_type(context), {integer(i32, 1)});
    pointer(slot, OwnType) = record;
    set_data(slot, 3);
    Object sum = named(add(block, "add", i32, {first, integer(i32, 5)}), "sum");
    set_no_signed_wrap(sum);
    set_data(add(block, "store", void_type(context), {sum, slot}), 1 | 2 << 1);
    Object loaded = add(block, "load", i32, {slot});
    set_data(loaded, 2 << 1 | 4 << 7);
    set_fast_math(add(block, "fadd", real, {undefined(real), poison(real)}), 2);
    set_data(add(block, "icmp", integer_type(context, 1), {loaded, second}), predicates["slt"]);
    set_data(add(block, "atomicrmw", i32, {slot, sum}), 2 << 1 | operations["umax"] << 4 | 2 << 6);
    add(block, "ret", void_type(context), {loaded});
}

static void add_global(Object module, Member list, Object global, const char *name)
{
    pointer(named(global, name), GlobalParent) = module;
    append(at(module, list), at(global, GlobalLinks));
}

static Object make_module(Object context, Object *argument)
{
    Object module = allocate(Module), i32 = integer_type(context, 32), pair[] = {i32, i32};
    pointer(module, Context) = context;
    for (Member list : {Globals, Functions, Aliases, IFuncs})
        start_list(at(module, list));
    new (at(module, ModuleID)) std::string("name");
    new (at(module, SourceName)) std::string("a source with a long name");
    new (at(module, Triple)) std::string("triple");

    Object parts[] = {array_type(i32, 3), vector_type(i32, 4)};
    Object record = struct_type(context, parts, 2, false);
    set(record, TypeData, 1);
    pointer(record, StructName) = reinterpret_cast<Object>(enter(context, record, "record"));
    Object variable = construct_variable(allocate_user(sizes[Variable], 1), i32, true, 7);
    set_operands(variable, {integer(i32, 9)});
    align(variable, 4);
    add_global(module, Globals, variable, "nine");

    Object function = construct_function(allocate(Function), function_type(i32, pair, 2), 0);
    set(function, Visibility, 1);
    add_global(module, Functions, function, "f");
    Object first = allocate(Module), second = first + sizes[Argument];
    pointer(function, Arguments) = first;
    for (Object each : {first, second})
        pointer(construct_argument(each, i32), ArgumentParent) = function;
    Object block = named(construct_block(allocate(Block), context), "entry");
    pointer(block, BlockParent) = function;
    append(at(function, Blocks), at(block, BlockLinks));
    fill_block(block, context, first, named(second, "b"), record);
    *argument = second;
    return module;
}

static void list_names()
{
    for (const auto &member : members)
        if (member.owner != Number || !strcmp(member.name, "Digits")) // the rest is an APInt's own
            puts(member.name);
    for (auto *names :
         {type_names, value_names, opcode_names + 1, predicate_names, operation_names})
        while (*names)
            puts(*names++);
}

__attribute__((optimize(0))) int main(int argc, char **argv)
{
    if (argc < 2) {
        list_names();
        return 0;
    }
    moved = argv[1];
    lay_out();
    Object context = allocate(None), second;
    construct_context(context);
    auto *module = reinterpret_cast<llvm::Module *>(make_module(context, &second));
    auto *argument = reinterpret_cast<llvm::Value *>(second);
    llvm::StringRef grown;
    llvm::ArrayRef<char> changed = {moved, moved + 1};
    return 0; // STOP built
}
