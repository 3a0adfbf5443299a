// The study of a copy of LLVM: where its own code puts the members that no pointer gives away.
#include "specimens.h"

enum {
    WORD = 8,
    HEADER_BITS = 64, // of a Value: its id, flags, data, number of operands and last bits
    FLAGS_BIT = 9,
    DATA_BIT = 16,
    COUNT_BIT = 32,
    LAST_BYTE_BIT = 56,
    ALL_FAST = 0x7f,
};

/** An object's bytes at one time. */
struct image {
    uint8_t bytes[IRL_SPECIMEN_SIZE + WORD];
};

static struct image image_of(struct irl_specimens *lab, uint64_t object)
{
    struct image image = {0};
    // What was allocated last may end before that many bytes.
    for (size_t at = 0; object && at < IRL_SPECIMEN_SIZE; at += WORD)
        irl_emulator_read(lab->emulator, object + at, image.bytes + at, WORD);
    return image;
}

static uint64_t bits_at(const struct image *image, unsigned bit, unsigned count)
{
    uint64_t word;
    memcpy(&word, image->bytes + bit / 8, sizeof word);
    word >>= bit % 8;
    return count < 64 ? word & ((UINT64_C(1) << count) - 1) : word;
}

static struct irl_ll_place place_at(unsigned bit)
{
    return (struct irl_ll_place){true, bit};
}

/** The first byte of @p object at which @p count bits hold @p value. */
static struct irl_ll_place find(struct irl_specimens *lab, uint64_t object, uint64_t value,
                                unsigned count)
{
    struct image image = image_of(lab, object);
    for (unsigned bit = 0; object && value && bit < 8 * IRL_SPECIMEN_SIZE; bit += 8)
        if (bits_at(&image, bit, count) == value)
            return place_at(bit);
    return (struct irl_ll_place){0};
}

/** The first place where one object has a bit that is clear in another; pointers are passed over.
 */
static struct irl_ll_place first_gain(struct irl_specimens *lab, uint64_t before, uint64_t after)
{
    struct image old = image_of(lab, before), new = image_of(lab, after);
    for (unsigned bit = 0; before && after && bit < 8 * IRL_SPECIMEN_SIZE; bit += 64) {
        uint64_t was = bits_at(&old, bit, 64), is = bits_at(&new, bit, 64), ignored;
        bool is_pointer = irl_emulator_read(lab->emulator, was, &ignored, 1) &&
                          irl_emulator_read(lab->emulator, is, &ignored, 1);
        if (is & ~was && !is_pointer)
            return place_at(bit + __builtin_ctzll(is & ~was));
    }
    return (struct irl_ll_place){0};
}

static void set_bits(struct irl_specimens *lab, uint64_t object, unsigned bit, uint64_t bits)
{
    uint64_t word = irl_emulator_word(lab->emulator, object + bit / 8) | bits << bit % 8;
    irl_emulator_write(lab->emulator, object + bit / 8, &word, sizeof word);
}

// ---- Value ----

/** A Value that was constructed in memory that had every bit set. */
static uint64_t bare_value(struct irl_specimens *lab, uint64_t type, uint64_t id)
{
    struct image filled;
    memset(&filled, UINT8_MAX, sizeof filled);
    struct irl_emulated_call call = {irl_specimens_function(lab, "5ValueC2EPNS_4TypeEj"),
                                     {irl_specimen_blank(lab), type, id}};
    irl_emulator_write(lab->emulator, call.arguments[0], &filled, sizeof filled);
    irl_emulator_call(lab->emulator, &call); // an assertion may fail, once the members are set
    return call.arguments[0];
}

/** The one bit without which a value has no name to look up. */
static struct irl_ll_place find_name_bit(struct irl_specimens *lab, unsigned header)
{
    uint64_t function = lab->study->get_name ? lab->study->get_name : lab->study->get_name_entry;
    uint64_t results[IRL_CPU_RESULTS];
    if (!irl_specimens_call(lab, function, irl_specimen_blank(lab), 0, results))
        return (struct irl_ll_place){0};
    for (unsigned bit = header + LAST_BYTE_BIT; bit < header + 2 * HEADER_BITS; bit++) {
        uint64_t value = irl_specimen_blank(lab);
        set_bits(lab, value, bit, 1);
        if (!irl_specimens_call(lab, function, value, 0, results))
            return place_at(bit);
    }
    return (struct irl_ll_place){0};
}

static void study_values(struct irl_specimens *lab)
{
    enum { SOME_ID = 0xa5 };
    struct irl_ll_place *members = lab->study->members;
    uint64_t type = irl_specimen_blank(lab), value = bare_value(lab, type, SOME_ID);
    members[LL_TYPE] = find(lab, value, type, 64);
    if (!members[LL_TYPE].known)
        return;
    members[LL_ID] = first_gain(lab, bare_value(lab, type, 0), bare_value(lab, type, 1));

    struct image image = image_of(lab, value);
    unsigned nulls = 0;
    for (unsigned bit = 0; bit < 8 * IRL_SPECIMEN_SIZE; bit += 64)
        if (!bits_at(&image, bit, 64))
            members[LL_USES] = (struct irl_ll_place){++nulls == 1, bit};

    // The other fields lie between the id and the bit for a name, if that is in the same word.
    unsigned header = members[LL_ID].bit;
    members[LL_HAS_NAME] = find_name_bit(lab, header);
    if (!members[LL_HAS_NAME].known || members[LL_HAS_NAME].bit >= header + HEADER_BITS - 2)
        return;
    members[LL_FLAGS] = place_at(header + FLAGS_BIT);
    members[LL_DATA] = place_at(header + DATA_BIT);
    members[LL_OPERAND_COUNT] = place_at(header + COUNT_BIT);
    members[LL_HAS_BUNDLES] = place_at(header + HEADER_BITS - 1);
}

/** A User's `operator new` makes room for its operands before it. */
static bool has_usual_uses(struct irl_specimens *lab)
{
    enum { FEW = 2, MANY = 6 };
    static const uint64_t counts[] = {FEW, FEW, MANY};
    uint64_t function = irl_specimens_function(lab, "4UsernwEmNS0_28IntrusiveOperandsAllocMarkerE");
    if (!function)
        function = irl_specimens_function(lab, "4UsernwEmj");
    uint64_t users[IRL_COUNT(counts)], results[IRL_CPU_RESULTS];
    for (size_t i = 0; i < IRL_COUNT(counts); i++) {
        if (!irl_specimens_call(lab, function, IRL_SPECIMEN_SIZE, counts[i], results))
            return true; // each is still checked when it is read
        users[i] = results[0];
    }
    // The emulator's blocks follow one another.
    return (users[2] - users[1]) - (users[1] - users[0]) ==
           (MANY - FEW) * sizeof(struct irl_ll_use);
}

// ---- Type ----

static void study_type_parts(struct irl_specimens *lab, uint64_t i32)
{
    struct irl_ll_place *members = lab->study->members;
    uint64_t function = irl_specimen_with(lab, "FunctionTy", IRL_SPECIMEN_PARAMETERS);
    struct image image = image_of(lab, function);
    members[LL_PART_COUNT] = find(lab, function, IRL_SPECIMEN_PARAMETERS + 1, 32);
    for (unsigned bit = 0; bit < 8 * IRL_SPECIMEN_SIZE && !members[LL_PARTS].known; bit += 64)
        if (irl_emulator_word(lab->emulator, bits_at(&image, bit, 64)) == i32)
            members[LL_PARTS] = place_at(bit);
}

static void study_target_types(struct irl_specimens *lab)
{
    struct irl_ll_place *members = lab->study->members;
    struct image image = image_of(lab, irl_specimen(lab, "TargetExtTy"));
    for (unsigned bit = 0; bit < 8 * IRL_SPECIMEN_SIZE / 2; bit += 64) {
        char name[5] = {0};
        irl_emulator_read(lab->emulator, bits_at(&image, bit, 64), name, sizeof name);
        if (memcmp(name, "speci", sizeof name) != 0 || bits_at(&image, bit + 64, 64) != sizeof name)
            continue;
        members[LL_TARGET_NAME] = place_at(bit);
        // With no types for parameters, the numbers start where those do.
        uint64_t parts = bits_at(&image, members[LL_PARTS].bit, 64);
        for (unsigned next = bit + 2 * 64; next < 8 * IRL_SPECIMEN_SIZE / 2; next += 64)
            if (parts && bits_at(&image, next, 64) == parts && !members[LL_TARGET_NUMBERS].known)
                members[LL_TARGET_NUMBERS] = place_at(next);
        return;
    }
}

static void study_types(struct irl_specimens *lab)
{
    enum { LITERAL_WITH_BODY = 5, PACKED = 2 };
    struct irl_ll_study *study = lab->study;
    struct irl_ll_place *members = study->members;
    uint64_t context = irl_specimen(lab, "Context"), i32 = irl_specimen(lab, "IntegerTy");
    study->settled[LL_STRUCT_BITS] = true; // unless a specimen has others
    if (!i32)
        return;
    members[LL_TYPE_CONTEXT] = find(lab, i32, context, 64);
    members[LL_TYPE_DATA] =
        find(lab, irl_specimen_with(lab, "WideTy", IRL_SPECIMEN_WIDTH), IRL_SPECIMEN_WIDTH, 24);
    struct image one = image_of(lab, irl_specimen(lab, "VoidTy"));
    struct image other = image_of(lab, irl_specimen(lab, "LabelTy"));
    for (unsigned at = 0; at < IRL_SPECIMEN_SIZE && !members[LL_TYPE_ID].known; at++)
        if (one.bytes[at] != other.bytes[at] && irl_specimen(lab, "VoidTy") &&
            irl_specimen(lab, "LabelTy"))
            members[LL_TYPE_ID] = place_at(8 * at);
    study->i32_at = i32 - irl_emulator_word(lab->emulator, context);
    study->i32_id = irl_specimen_get(lab, i32, LL_TYPE_ID, 8);
    study_type_parts(lab, i32);
    study_target_types(lab);

    members[LL_ARRAY_LENGTH] = find(lab, irl_specimen_with(lab, "LongArrayTy", IRL_SPECIMEN_LENGTH),
                                    IRL_SPECIMEN_LENGTH, 64);
    members[LL_VECTOR_LENGTH] = find(
        lab, irl_specimen_with(lab, "LongVectorTy", IRL_SPECIMEN_LENGTH), IRL_SPECIMEN_LENGTH, 32);
    uint64_t packed = irl_specimen_with(lab, "StructTy", true);
    study->settled[LL_STRUCT_BITS] =
        !packed || (irl_specimen_get(lab, irl_specimen(lab, "StructTy"), LL_TYPE_DATA, 3) ==
                        LITERAL_WITH_BODY &&
                    irl_specimen_get(lab, packed, LL_TYPE_DATA, 3) == (LITERAL_WITH_BODY | PACKED));
}

// ---- GlobalValue ----

/** Internal linkage makes a global dso_local too, which shows both ends of the run of bit fields.
 */
static void study_linkage(struct irl_specimens *lab, const char *kind)
{
    enum { INTERNAL = 7, VISIBILITY = 4, UNNAMED_ADDRESS = 6, THREAD_LOCAL = 10, DSO_LOCAL = 14 };
    struct irl_ll_place *members = lab->study->members;
    uint64_t external = irl_specimen_with(lab, kind, 0);
    uint64_t internal = irl_specimen_with(lab, kind, INTERNAL);
    struct irl_ll_place first = first_gain(lab, external, internal);
    struct image image = image_of(lab, internal);
    if (!first.known || bits_at(&image, first.bit, DSO_LOCAL + 1) != (INTERNAL | 1 << DSO_LOCAL))
        return;
    members[LL_LINKAGE] = first;
    members[LL_VISIBILITY] = place_at(first.bit + VISIBILITY);
    members[LL_UNNAMED_ADDRESS] = place_at(first.bit + UNNAMED_ADDRESS);
    members[LL_THREAD_LOCAL] = place_at(first.bit + THREAD_LOCAL);
    members[LL_DSO_LOCAL] = place_at(first.bit + DSO_LOCAL);
}

static void study_globals(struct irl_specimens *lab)
{
    enum { ALIGNED_TO_ONE = 0x100, USUAL_DATA_BIT = 17 }; // as an Align, or an optional one
    struct irl_ll_place *members = lab->study->members;
    study_linkage(lab, irl_specimen(lab, "Function") ? "Function" : "GlobalVariable");
    members[LL_IS_CONSTANT] = first_gain(lab, irl_specimen_with(lab, "ConstantVariable", false),
                                         irl_specimen_with(lab, "ConstantVariable", true));
    members[LL_ASM_EFFECTS] = first_gain(lab, irl_specimen_with(lab, "InlineAsm", false),
                                         irl_specimen_with(lab, "InlineAsm", true));

    uint64_t setter = irl_specimens_function(lab, "12GlobalObject12setAlignmentE*");
    uint64_t aligned = irl_specimen_blank(lab), results[IRL_CPU_RESULTS];
    if (irl_specimens_call(lab, setter, aligned, ALIGNED_TO_ONE, results))
        members[LL_GLOBAL_DATA] = first_gain(lab, irl_specimen_blank(lab), aligned);
    else if (!setter && members[LL_LINKAGE].known) // then nothing sets these bits
        members[LL_GLOBAL_DATA] = place_at(members[LL_LINKAGE].bit + USUAL_DATA_BIT);
}

// ---- Instruction ----

/** Only an id and a type. 0 if this copy has no such opcode. */
static uint64_t bare_instruction(struct irl_specimens *lab, const char *opcode)
{
    const struct irl_ll_study *study = lab->study;
    int number = irl_ll_number_of(study->opcodes, opcode);
    if (number < 0)
        return 0;
    uint64_t instruction = irl_specimen_blank(lab), type = irl_specimen(lab, "FloatTy");
    set_bits(lab, instruction, study->members[LL_ID].bit, study->first_instruction + number);
    set_bits(lab, instruction, study->members[LL_TYPE].bit, type ? type : irl_specimen_blank(lab));
    return instruction;
}

/** The first bit that @p setter sets, given @p argument. */
static struct irl_ll_place bit_set_by(struct irl_specimens *lab, uint64_t setter,
                                      const char *opcode, uint64_t argument)
{
    uint64_t instruction = bare_instruction(lab, opcode), results[IRL_CPU_RESULTS];
    uint64_t unchanged = irl_specimen_blank(lab);
    struct image image = image_of(lab, instruction);
    irl_emulator_write(lab->emulator, unchanged, &image, sizeof image);
    if (!instruction || !irl_specimens_call(lab, setter, instruction, argument, results))
        return (struct irl_ll_place){0};
    return first_gain(lab, unchanged, instruction);
}

/** The first bit of the header that makes @p getter return true. */
static struct irl_ll_place bit_read_by(struct irl_specimens *lab, uint64_t getter,
                                       const char *opcode)
{
    unsigned header = lab->study->members[LL_ID].bit;
    for (unsigned bit = header + FLAGS_BIT; bit < header + COUNT_BIT; bit++) {
        uint64_t instruction = bare_instruction(lab, opcode), results[IRL_CPU_RESULTS];
        set_bits(lab, instruction, bit, 1);
        if (irl_specimens_call(lab, getter, instruction, 0, results) && (uint8_t)results[0])
            return place_at(bit);
    }
    return (struct irl_ll_place){0};
}

/** Holds the bits that ir_instructions.c reads against those accessors that are linked. */
static bool packs_bits_as_usual(struct irl_specimens *lab)
{
    static const struct {
        const char *function, *opcode;
        bool is_setter;
        unsigned bit;
    } accessors[] = {
        {"11Instruction20setHasNoUnsignedWrapEb", "Add", true, FLAGS_BIT},
        {"11Instruction18setHasNoSignedWrapEb", "Add", true, FLAGS_BIT + 1},
        {"11Instruction10setIsExactEb", "SDiv", true, FLAGS_BIT},
        {"11Instruction9setNonNegEb", "ZExt", true, FLAGS_BIT},
        {"11Instruction10isVolatileEv", "Load", false, DATA_BIT},
        {"11Instruction10isVolatileEv", "AtomicRMW", false, DATA_BIT},
        {"11Instruction10isVolatileEv", "AtomicCmpXchg", false, DATA_BIT},
        {"11Instruction8isAtomicEv", "Load", false, DATA_BIT + IRL_LL_ACCESS_ORDERING},
        {"11Instruction8isAtomicEv", "Store", false, DATA_BIT + IRL_LL_ACCESS_ORDERING},
    };
    for (size_t i = 0; i < IRL_COUNT(accessors); i++) {
        uint64_t function = irl_specimens_function(lab, accessors[i].function);
        if (!function)
            continue;
        struct irl_ll_place place;
        if (accessors[i].is_setter)
            place = bit_set_by(lab, function, accessors[i].opcode, true);
        else
            place = bit_read_by(lab, function, accessors[i].opcode);
        if (!place.known || place.bit != lab->study->members[LL_ID].bit + accessors[i].bit)
            return false;
    }
    return true;
}

static struct irl_ll_place find_fast_math(struct irl_specimens *lab, const char *opcode)
{
    uint64_t setter = irl_specimens_function(lab, "11Instruction16setFastMathFlagsE*");
    uint64_t getter = irl_specimens_function(lab, "14FPMathOperator20getFastMathFlagsImplEv");
    uint64_t instruction = bare_instruction(lab, opcode), results[IRL_CPU_RESULTS];
    if (setter)
        return bit_set_by(lab, setter, opcode, ALL_FAST);
    if (!getter) // then the flags have no member of their own, or nothing uses it
        return lab->study->members[LL_FLAGS];
    if (irl_specimens_call(lab, getter, instruction, 0, results) &&
        results[0] - instruction < IRL_SPECIMEN_SIZE)
        return place_at(8 * (results[0] - instruction));
    return (struct irl_ll_place){0};
}

static void study_fast_math(struct irl_specimens *lab)
{
    struct irl_ll_study *study = lab->study;
    struct irl_ll_place place = find_fast_math(lab, "FAdd");
    study->settled[LL_FAST_MATH] = place.known;
    study->fast_math_apart = place.known && place.bit != study->members[LL_FLAGS].bit;
    for (size_t i = 0; study->fast_math_apart && i < IRL_LL_ID_LIMIT; i++)
        if (irl_ll_has_fast_math(study->opcodes[i]))
            study->fast_math[i] = find_fast_math(lab, study->opcodes[i]);
}

static void study_successors(struct irl_specimens *lab)
{
    struct irl_ll_study *study = lab->study;
    uint64_t if_true = irl_specimen(lab, "BasicBlock");
    uint64_t if_false = irl_specimen_with(lab, "BasicBlock", 0);
    uint64_t branch = irl_specimen_with(lab, "CondBr", if_false);
    uint64_t last = irl_emulator_word(lab->emulator, branch - sizeof(struct irl_ll_use));
    study->successors_in_order = last == if_false;
    study->settled[LL_SUCCESSORS] = (branch && (last == if_false || last == if_true)) ||
                                    irl_ll_number_of(study->opcodes, "CondBr") < 0;
}

/** Either spelling means the same. These symbols came and went with the printer's changes. */
static void study_printer(struct irl_specimens *lab)
{
    struct irl_ll_study *study = lab->study;
    study->writes_splats = !irl_specimens_function(lab, "4UsernwEmj");
    study->writes_float_words =
        irl_specimens_function(lab, "6detail9IEEEFloat13getNaNPayloadEv") ||
        (study->fast_math_apart && // with LLVM in many libraries, it is in another
         irl_modules_function(lab->ll->stop->modules,
                              "_ZNK4llvm6detail9IEEEFloat13getNaNPayloadEv"));
}

void irl_ll_study(struct irl_ll *ll, struct irl_ll_study *into)
{
    IRL_CLEANUP(irl_specimens_deinit) struct irl_specimens lab;
    irl_specimens_init(&lab, ll, into);
    into->get_name = irl_specimens_function(&lab, "5Value7getNameEv");
    into->get_name_entry = irl_specimens_function(&lab, "5Value12getValueNameEv");
    into->settled[LL_NAMES] = into->get_name || into->get_name_entry;
    into->wrapping_constants =
        !irl_specimens_function(&lab, "12ConstantExpr16getGetElementPtrE*ValueEEEb*");
    study_values(&lab);
    into->settled[LL_USE_MEMBERS] = has_usual_uses(&lab);
    study_types(&lab);
    irl_ll_derive_numberings(&lab);
    study_globals(&lab);
    into->settled[LL_PACKED_BITS] = packs_bits_as_usual(&lab);
    study_fast_math(&lab);
    study_successors(&lab);
    study_printer(&lab);
}
