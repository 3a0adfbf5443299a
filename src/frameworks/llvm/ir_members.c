// Where the members of LLVM's IR classes are. Debug info tells, or else the study of the program's
// code, or else the object that is being read (ir_checks.c).
#include "ir.h"

enum { WORD = 8 };

uint64_t irl_ll_word(struct irl_ll *ll, uint64_t address)
{
    uint64_t word;
    return irl_read_word(ll->stop, address, &word) ? word : 0;
}

const char *irl_ll_element_of(enum irl_ll_member list)
{
    static const char *const kinds[LL_MEMBER_COUNT] = {
        [LL_INSTRUCTIONS] = "Instruction", [LL_BLOCKS] = "BasicBlock",
        [LL_FUNCTIONS] = "Function",       [LL_GLOBALS] = "GlobalVariable",
        [LL_ALIASES] = "GlobalAlias",      [LL_IFUNCS] = "GlobalIFunc"};
    return kinds[list];
}

// ---- Settling ----

static bool derive_member(const struct irl_probe *probe, uint64_t *ret);
static bool check_member(const struct irl_probe *probe, uint64_t offset);

#define DESCRIBE(name, class, member_name, bit_count, holds)                                       \
    {.class_name = "llvm::" class,                                                                 \
     .member = (member_name),                                                                      \
     .bits = (bit_count),                                                                          \
     .derive = derive_member,                                                                      \
     .candidates = {0, IRL_LL_REACH, WORD},                                                        \
     .check = check_member},
static const struct irl_fact members[] = {IRL_LL_MEMBERS(DESCRIBE)};

static enum irl_ll_member member_of(const struct irl_fact *fact)
{
    return fact - members;
}

static bool derive_member(const struct irl_probe *probe, uint64_t *ret)
{
    const struct irl_ll *ll = probe->context;
    struct irl_ll_place place = ll->study->members[member_of(probe->fact)];
    *ret = place.bit / 8;
    return place.known;
}

static bool holds_at(const struct irl_probe *probe, uint64_t offset)
{
    struct irl_ll ll = *(struct irl_ll *)probe->context; // most trials are of garbage
    struct irl_ll_trial it = {&ll, member_of(probe->fact), probe->witness, probe->witness + offset};
    ll.unsettled = NULL;
    return irl_read_word(ll.stop, it.at, &it.word) && ll.copy->checks->holds[it.member](&it) &&
           !ll.unsettled;
}

// Only the first place counts, since a later one may be in the next object on the heap.
static bool check_member(const struct irl_probe *probe, uint64_t offset)
{
    const struct irl_ll *ll = probe->context;
    if (!probe->witness || !ll->copy->checks->holds[member_of(probe->fact)] ||
        !holds_at(probe, offset))
        return false;
    for (uint64_t earlier = 0; earlier < offset; earlier += WORD)
        if (holds_at(probe, earlier))
            return false;
    return true;
}

/** NULL if it is not settled. */
static const struct irl_finding *settle(struct irl_ll *ll, uint64_t witness,
                                        enum irl_ll_member member)
{
    struct irl_finding *kept = &ll->copy->members[member];
    if (irl_finding_has_value(kept))
        return kept;
    const struct irl_fact *fact = &members[member];
    struct irl_type *class = irl_ll_described(ll, fact->class_name + strlen("llvm::"));
    struct irl_probe probe = {ll->viewer, ll->stop, fact, witness, ll};
    *kept = irl_fact_settle(ll->copy->findings, &probe, class);
    if (kept->source == IRL_FACT_DERIVED)
        kept->first_bit = ll->study->members[member].bit % 8;
    return irl_finding_has_value(kept) ? kept : NULL;
}

void irl_ll_miss(struct irl_ll *ll, const struct irl_fact *fact)
{
    if (!ll->unsettled)
        ll->unsettled = fact;
}

/**
 * Whether an object that confirms no place for @p member has thereby shown that it is null or
 * empty. Every place was tried, so the answer is the one that another witness would have led to.
 */
static bool is_shown_null(struct irl_ll *ll, uint64_t object, enum irl_ll_member member)
{
    if (ll->copy->members[member].source == IRL_FACT_ABSENT || irl_interrupted())
        return false;
    if (irl_ll_element_of(member))
        return ll->copy->checks->has_empty_list(ll, object) && irl_ll_need(ll, LL_VALUE_IDS);
    return member == LL_USES || member == LL_ARGUMENTS || member == LL_STRUCT_NAME ||
           member == LL_CONTEXT || member == LL_INSTRUCTION_PARENT || member == LL_BLOCK_PARENT ||
           member == LL_GLOBAL_PARENT;
}

static const struct irl_finding *require(struct irl_ll *ll, uint64_t object,
                                         enum irl_ll_member member)
{
    const struct irl_finding *finding = settle(ll, object, member);
    if (!finding && object && !is_shown_null(ll, object, member))
        irl_ll_miss(ll, &members[member]);
    return finding;
}

uint64_t irl_ll_address(struct irl_ll *ll, uint64_t object, enum irl_ll_member member)
{
    const struct irl_finding *finding = require(ll, object, member);
    return finding ? object + finding->value : 0;
}

uint64_t irl_ll_get(struct irl_ll *ll, uint64_t object, enum irl_ll_member member)
{
    const struct irl_finding *finding = require(ll, object, member);
    uint64_t value;
    return object && finding && irl_finding_read(ll->stop, finding, object, &value) ? value : 0;
}

bool irl_ll_is_empty(struct irl_ll *ll, uint64_t owner, enum irl_ll_member list)
{
    uint64_t head = irl_ll_address(ll, owner, list);
    return !head || irl_ll_word(ll, head + IRL_LL_NEXT) == head;
}

// ---- The facts that are no member's offset ----

static bool derive_topic(const struct irl_probe *probe, uint64_t *ret);

#define TOPIC(class, text) {.class_name = "llvm::" class, .topic = (text), .derive = derive_topic}
static const struct irl_fact topics[LL_TOPIC_COUNT] = {
    [LL_VALUE_IDS] = TOPIC("Value", "the numbering of the subclasses"),
    [LL_OPCODES] = TOPIC("Instruction", "the numbering of the opcodes"),
    [LL_TYPE_IDS] = TOPIC("Type", "the numbering of the subclasses"),
    [LL_OPERATIONS] = TOPIC("AtomicRMWInst", "the numbering of the operations"),
    [LL_PREDICATES] = TOPIC("CmpInst", "the numbering of the predicates"),
    [LL_PACKED_BITS] = TOPIC("Instruction", "the flags"),
    [LL_STRUCT_BITS] = TOPIC("StructType", "the flags"),
    [LL_FAST_MATH] = TOPIC("Instruction", "the fast-math flags"),
    [LL_SUCCESSORS] = TOPIC("CondBrInst", "the order of the successors"),
    [LL_NAMES] = TOPIC("Value", "the names"),
    [LL_USE_MEMBERS] = TOPIC("Use", "the members"),
    [LL_EXPRESSION_MEMBERS] = TOPIC("ConstantExpr", "the members"),
    [LL_WHICH_COPY] = TOPIC("LLVMContext", "the library, among several copies of LLVM,"),
};

static bool derive_topic(const struct irl_probe *probe, uint64_t *ret)
{
    const struct irl_ll *ll = probe->context;
    *ret = 1;
    return ll->study->settled[probe->fact - topics];
}

void irl_ll_doubt(struct irl_ll *ll, enum irl_ll_topic topic)
{
    irl_ll_miss(ll, &topics[topic]);
}

bool irl_ll_need(struct irl_ll *ll, enum irl_ll_topic topic)
{
    if (!ll->study->settled[topic])
        irl_ll_doubt(ll, topic);
    return ll->study->settled[topic];
}

const char *irl_ll_take_doubt(struct irl_ll *ll)
{
    const struct irl_fact *fact = ll->unsettled;
    ll->unsettled = NULL;
    return fact ? irl_unknown_layout(ll->stop, fact) : NULL;
}

void irl_ll_settle_study(struct irl_ll *ll)
{
    for (enum irl_ll_topic topic = 0; topic <= LL_USE_MEMBERS; topic++) {
        struct irl_probe probe = {ll->viewer, ll->stop, &topics[topic], .context = ll};
        irl_fact_settle(ll->copy->findings, &probe, NULL);
    }
    // A program that links no code for a class has no object of it either.
    for (enum irl_ll_member member = 0; member < LL_MEMBER_COUNT; member++)
        if (!ll->copy->checks->holds[member] &&
            irl_among(members[member].class_name, "llvm::Value llvm::Type"))
            settle(ll, 0, member);
}
