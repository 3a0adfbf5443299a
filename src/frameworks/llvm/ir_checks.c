// What a live object shows of where its members are: a pointer there must lead to the right kind of
// thing.
#include "ir.h"

#include "buckets.h"

enum {
    WORD = 8,
    LINK_FLAGS = 7,    // the low bits of an ilist's link that goes back
    LINKS_REACH = 160, // how far into an object its links are looked for
    ENTRY_KEY = 16,    // in a StringMapEntry of a pointer
    RING_LIMIT = 1 << 22,
    ARGUMENT_LIMIT = 1 << 20,
};

// ---- Lists ----

/** Whether both neighbours of the links at @p link lead back to them. */
static bool is_link(struct irl_ll *ll, uint64_t link)
{
    uint64_t before = irl_ll_word(ll, link) & ~(uint64_t)LINK_FLAGS;
    uint64_t after = irl_ll_word(ll, link + IRL_LL_NEXT);
    return before && after && irl_ll_word(ll, before + IRL_LL_NEXT) == link &&
           (irl_ll_word(ll, after) & ~(uint64_t)LINK_FLAGS) == link;
}

static bool has_type_between(struct irl_ll *ll, uint64_t first, uint64_t end)
{
    for (uint64_t at = first; at < end; at += WORD)
        if (irl_ll_is_type(ll, irl_ll_word(ll, at)))
            return true;
    return false;
}

/** A global has a second type, and what is around that may look like a value too. */
static bool is_global_before(struct irl_ll *ll, uint64_t start, uint64_t link)
{
    return irl_ll_is_global(ll, start) &&
           irl_equal(irl_ll_type_kind(ll, irl_ll_get(ll, start, LL_TYPE)), "Pointer") &&
           has_type_between(ll, irl_ll_address(ll, start, LL_TYPE) + WORD, link);
}

// A value's links come before any list of its own.
uint64_t irl_ll_linked_value(const struct irl_ll *ll, uint64_t link, const char *kind)
{
    static const char locals[] = "Instruction BasicBlock";
    struct irl_ll trying = *ll;
    for (uint64_t start = link - WORD; link - start <= LINKS_REACH; start -= WORD) {
        const char *found = irl_ll_kind(&trying, start);
        if (irl_among(kind, locals) ? irl_among(found, locals)
                                    : is_global_before(&trying, start, link))
            return irl_equal(found, kind) ? start : 0;
        if (is_link(&trying, start))
            break;
    }
    return 0;
}

static bool has_empty_list(struct irl_ll *ll, uint64_t owner)
{
    for (uint64_t at = owner; at < owner + LINKS_REACH; at += WORD)
        if (irl_ll_word(ll, at + IRL_LL_NEXT) == at && is_link(ll, at))
            return true;
    return false;
}

static bool heads_list(const struct irl_ll_trial *it)
{
    uint64_t first = irl_ll_word(it->ll, it->at + IRL_LL_NEXT);
    if (first == it->at || !is_link(it->ll, it->at))
        return false;
    uint64_t element = irl_ll_linked_value(it->ll, first, irl_ll_element_of(it->member));
    if (!element)
        return false;
    // The list may belong to the next object on the heap, and then so does its element.
    uint64_t end = irl_ll_is_global(it->ll, element) ? first : element + LINKS_REACH;
    for (uint64_t at = element; at < end; at += WORD)
        if (irl_ll_word(it->ll, at) == it->object)
            return true;
    return false;
}

static bool is_in_list(const struct irl_ll_trial *it, const char *owner, enum irl_ll_member list)
{
    irl_addresses elements = {0};
    if (!irl_ll_is(it->ll, it->word, owner))
        return false;
    irl_ll_list(it->ll, it->word, list, &elements);
    IRL_EACH(element, &elements)
        if (*element == it->object)
            return true;
    return false;
}

static bool leads_to_own_block(const struct irl_ll_trial *it)
{
    return is_in_list(it, "BasicBlock", LL_INSTRUCTIONS);
}

static bool leads_to_own_function(const struct irl_ll_trial *it)
{
    return is_in_list(it, "Function", LL_BLOCKS);
}

/** The ring that the global is in passes through the module. */
static bool leads_to_own_module(const struct irl_ll_trial *it)
{
    struct irl_ll *ll = it->ll;
    if (!irl_ll_is_module(ll, it->word))
        return false;
    uint64_t own = it->object;
    while (own < it->object + LINKS_REACH && !is_link(ll, own))
        own += WORD;
    uint64_t link = own;
    for (unsigned steps = 0; steps < RING_LIMIT && is_link(ll, link); steps++) {
        link = irl_ll_word(ll, link + IRL_LL_NEXT);
        if (link == own || link - it->word < LINKS_REACH)
            return link != own;
    }
    return false;
}

// ---- Pointers ----

static bool leads_to_use(const struct irl_ll_trial *it)
{
    struct irl_ll_use use;
    return irl_read(it->ll->stop, it->word, &use, sizeof use) && use.value == it->object &&
           use.back == it->at;
}

static bool leads_to_function(const struct irl_ll_trial *it)
{
    return irl_ll_is(it->ll, it->word, "Function");
}

static bool leads_to_block(const struct irl_ll_trial *it)
{
    return irl_ll_is(it->ll, it->word, "BasicBlock");
}

static bool leads_to_own_argument(const struct irl_ll_trial *it)
{
    return irl_ll_is(it->ll, it->word, "Argument") && irl_ll_parent(it->ll, it->word) == it->object;
}

static bool leads_to_second_type(const struct irl_ll_trial *it)
{
    if (it->at <= irl_ll_address(it->ll, it->object, LL_TYPE) || !irl_ll_is_type(it->ll, it->word))
        return false;
    return it->member != LL_CALLED_TYPE ||
           irl_equal(irl_ll_type_kind(it->ll, it->word), "Function");
}

bool irl_ll_has_module_lists(struct irl_ll *ll, uint64_t module)
{
    unsigned lists = 0;
    for (uint64_t at = module; at < module + LINKS_REACH; at += WORD)
        lists += is_link(ll, at);
    return lists >= 4;
}

static bool leads_to_context(const struct irl_ll_trial *it)
{
    return it->at - it->object < LINKS_REACH && irl_ll_is_context(it->ll, it->word) &&
           irl_ll_has_module_lists(it->ll, it->object);
}

static bool leads_to_mask(const struct irl_ll_trial *it)
{
    struct irl_ll *ll = it->ll;
    if (!irl_ll_is_value(ll, it->word))
        return false;
    uint64_t mask = irl_ll_get(ll, it->word, LL_TYPE), result = irl_ll_get(ll, it->object, LL_TYPE);
    return irl_ends_with(irl_ll_type_kind(ll, mask), "Vector") &&
           irl_ll_get(ll, mask, LL_VECTOR_LENGTH) == irl_ll_get(ll, result, LL_VECTOR_LENGTH);
}

static bool leads_to_own_entry(const struct irl_ll_trial *it)
{
    return irl_ll_word(it->ll, it->word + WORD) == it->object &&
           irl_llvm_is_string_entry(it->ll->stop, it->word, ENTRY_KEY);
}

/** The bytes are the key of an entry, in the table that makes such constants unique. */
static bool leads_to_own_data(const struct irl_ll_trial *it)
{
    struct irl_ll *ll = it->ll;
    uint64_t type = irl_ll_get(ll, it->object, LL_TYPE), entry = it->word - ENTRY_KEY;
    bool is_array = irl_equal(irl_ll_type_kind(ll, type), "Array");
    uint64_t count = irl_ll_get(ll, type, is_array ? LL_ARRAY_LENGTH : LL_VECTOR_LENGTH);
    uint64_t size = irl_ll_word(ll, entry);
    return count && size && size % count == 0 && size / count <= WORD &&
           irl_ll_is_value(ll, irl_ll_word(ll, entry + WORD));
}

// ---- Members that are classes ----

static bool is_own_integer(const struct irl_ll_trial *it)
{
    struct irl_ll *ll = it->ll;
    struct irl_apint number;
    uint64_t type = irl_ll_scalar_type(ll, irl_ll_get(ll, it->object, LL_TYPE));
    return it->at > irl_ll_address(ll, it->object, LL_USES) &&
           (uint32_t)irl_ll_word(ll, it->at + WORD) == irl_ll_get(ll, type, LL_TYPE_DATA) &&
           !irl_apint_read(ll->stop, it->at, &number);
}

static bool is_float(const struct irl_ll_trial *it)
{
    struct irl_apfloat number;
    return !irl_apfloat_read_padded(it->ll->stop, it->at, NULL, &number);
}

/** A SmallVector of four in itself, or one that has outgrown that. */
static bool is_index_vector(const struct irl_ll_trial *it)
{
    enum { HEAD = 16, INLINE = 4, INDEX_LIMIT = 1024 };
    uint64_t counts = irl_ll_word(it->ll, it->at + WORD);
    uint32_t size = (uint32_t)counts, capacity = counts >> 32;
    if (!size || size > capacity || capacity > INDEX_LIMIT)
        return false;
    return it->word == it->at + HEAD || (size > INLINE && irl_is_readable(it->ll->stop, it->word));
}

static uint64_t string_size(struct irl_ll *ll)
{
    return irl_type_size(irl_llvm_std_string(ll->viewer, 0).type);
}

static bool is_string(struct irl_ll *ll, uint64_t address)
{
    struct irl_value value = irl_llvm_std_string(ll->viewer, address);
    const struct irl_node *string = irl_open(ll->viewer, &value);
    if (string->trouble || !string->string ||
        strlen(string->string->text) != string->string->length)
        return false;
    // One that does not hold its characters itself has been longer than that would allow.
    uint64_t data = irl_ll_word(ll, address), room = irl_ll_word(ll, address + 2 * WORD);
    bool is_inline = string->string->units_at - address < string_size(ll);
    uint8_t end = 1;
    irl_read(ll->stop, string->string->units_at + string->string->units, &end, 1);
    return !end && (is_inline || data != string->string->units_at ||
                    (room >= string->string->units && room < INT32_MAX));
}

/** Whether the member is number @p index of exactly @p count strings in a row. */
static bool is_among_strings(const struct irl_ll_trial *it, uint64_t index, uint64_t count)
{
    uint64_t size = string_size(it->ll), first = it->at - index * size;
    for (uint64_t i = 0; i < count; i++)
        if (first < it->object || !is_string(it->ll, first + i * size))
            return false;
    return !is_string(it->ll, first - size) && !is_string(it->ll, first + count * size);
}

static bool is_module_string(const struct irl_ll_trial *it)
{
    return is_among_strings(it, it->member - LL_MODULE_NAME, 3);
}

static bool is_assembly_member(const struct irl_ll_trial *it)
{
    return is_among_strings(it, it->member - LL_ASM_TEXT, 2);
}

bool irl_ll_is_module(struct irl_ll *ll, uint64_t module)
{
    return module % WORD == 0 && irl_ll_is_context(ll, irl_ll_get(ll, module, LL_CONTEXT)) &&
           irl_ll_has_module_lists(ll, module);
}

#define CHECK(name, class, member, bits, holds) holds,
const struct irl_ll_checks irl_ll_checks = {{IRL_LL_MEMBERS(CHECK)}, has_empty_list};

// ---- Lists, whose links and strides are settled by the elements at hand ----

const char *irl_ll_list(struct irl_ll *ll, uint64_t owner, enum irl_ll_member list,
                        irl_addresses *into)
{
    if (irl_ll_is_empty(ll, owner, list))
        return NULL;
    uint64_t head = irl_ll_address(ll, owner, list), first = irl_ll_word(ll, head + IRL_LL_NEXT),
             link_at;
    struct irl_type *class = irl_ll_described(ll, irl_ll_element_of(list));
    if (!class || !irl_llvm_described_links(class, NULL, &link_at)) {
        uint64_t element = irl_ll_linked_value(ll, first, irl_ll_element_of(list));
        if (!element)
            return irl_invalid(ll->stop, "the list is broken after 0 elements");
        link_at = first - element;
    }
    return irl_llvm_walk(ll->stop, first, head, link_at, into);
}

static bool is_next_argument(const struct irl_probe *probe, uint64_t size)
{
    struct irl_ll ll = *(struct irl_ll *)probe->context;
    for (uint64_t at = WORD; at <= size; at += WORD)
        if (irl_ll_is(&ll, probe->witness + at, "Argument"))
            return at == size &&
                   irl_ll_parent(&ll, probe->witness + at) == irl_ll_parent(&ll, probe->witness);
    return false;
}

uint64_t irl_ll_argument_size(struct irl_ll *ll, uint64_t argument)
{
    static const struct irl_fact size = {.class_name = "llvm::Argument",
                                         .candidates = {WORD, LINKS_REACH, WORD},
                                         .check = is_next_argument};
    struct irl_probe probe = {ll->viewer, ll->stop, &size, argument, ll};
    struct irl_finding finding =
        irl_fact_settle(ll->copy->findings, &probe, irl_ll_described(ll, "Argument"));
    if (!irl_finding_has_value(&finding))
        irl_ll_miss(ll, &size);
    return finding.value;
}

// A function makes its arguments when they are first asked for.
irl_addresses irl_ll_arguments(struct irl_ll *ll, uint64_t function)
{
    irl_addresses arguments = {0};
    uint64_t count = IRL_MIN(irl_ll_parameter_count(ll, function), ARGUMENT_LIMIT);
    uint64_t first = count ? irl_ll_get(ll, function, LL_ARGUMENTS) : 0;
    uint64_t size = first && count > 1 ? irl_ll_argument_size(ll, first) : 0;
    for (uint64_t i = 0; first && i < count; i++)
        IRL_PUSH(ll->viewer->arena, &arguments, first + i * size);
    return arguments;
}
