// Settling facts about layouts, and showing a value whose layout is unknown.
#include "irlens/facts.h"

#include "internal.h"

static const char mark_start[] = "<unknown layout: ";

struct irl_findings *irl_findings_of(struct irl_views *views, const char *framework, uint64_t copy)
{
    IRL_EACH(each, &views->findings)
        if ((*each)->copy == copy && irl_equal((*each)->framework, framework))
            return *each;
    struct irl_findings *findings = IRL_NEW(&views->arena, struct irl_findings);
    findings->framework = framework;
    findings->copy = copy;
    IRL_PUSH(&views->arena, &views->findings, findings);
    return findings;
}

const irl_findings_list *irl_all_findings(const struct irl_views *views)
{
    return &views->findings;
}

// A member of a base that is hard to find is probed for instead: no unit may define that base.
static const struct irl_field *find_member(struct irl_type *class, const char *names)
{
    IRL_EACH(field, &irl_type_quick_layout(class)->fields)
        if (irl_among(field->name, names))
            return field;
    return NULL;
}

static uint8_t bits_of(const struct irl_fact *fact, const struct irl_field *field)
{
    if (field->bit_size)
        return field->bit_size;
    // Of a member that is a class, such as a handle, the fact tells how much is read.
    if (irl_type_strip(field->type)->kind == IRL_TYPE_STRUCT)
        return fact->bits;
    return 8 * IRL_MIN(irl_type_size(field->type), sizeof(uint64_t));
}

struct irl_finding irl_fact_described(const struct irl_fact *fact, struct irl_type *class)
{
    struct irl_finding finding = {fact};
    // A class that irlens made up has no module.
    if (!class || fact->topic || irl_type_real(class)->declared_only ||
        !irl_type_real(class)->module)
        return finding;
    if (!fact->member)
        return (struct irl_finding){fact, IRL_FACT_DESCRIBED, irl_type_size(class)};
    const struct irl_field *field = find_member(class, fact->member);
    if (field)
        return (struct irl_finding){fact, IRL_FACT_DESCRIBED, field->offset, field->bit_offset,
                                    bits_of(fact, field)};
    if (!irl_type_quick_layout(class)->missing_base)
        finding.source = IRL_FACT_ABSENT;
    return finding;
}

static bool only_confirmed_candidate(const struct irl_probe *probe, uint64_t *ret)
{
    struct irl_candidates range = probe->fact->candidates;
    unsigned confirmed = 0;
    for (uint64_t each = range.first; each <= range.last && confirmed < 2;
         each += IRL_MAX(range.step, 1))
        if (probe->fact->check(probe, each)) {
            *ret = each;
            confirmed++;
        }
    return confirmed == 1;
}

static struct irl_finding without_debug_info(const struct irl_probe *probe)
{
    const struct irl_fact *fact = probe->fact;
    uint64_t value = 0;
    enum irl_fact_source source = IRL_FACT_UNSETTLED;
    if (fact->derive && fact->derive(probe, &value))
        source = IRL_FACT_DERIVED;
    else if (fact->check && only_confirmed_candidate(probe, &value))
        source = IRL_FACT_CHECKED;
    // A search that was cut short may have missed a second candidate.
    if (!source || irl_interrupted())
        return (struct irl_finding){fact};
    return (struct irl_finding){fact, source, value, fact->first_bit, fact->bits};
}

struct irl_finding irl_fact_settle(struct irl_findings *findings, const struct irl_probe *probe,
                                   struct irl_type *class)
{
    const struct irl_fact *fact = probe->fact;
    struct irl_finding described = irl_fact_described(fact, class);
    if (described.source && strchr(irl_type_canonical(class), '<'))
        return described;
    struct irl_finding *kept = irl_table_get(&findings->by_fact, (uintptr_t)fact);
    if (!kept) {
        struct irl_arena *arena = &probe->viewer->views->arena;
        kept = irl_arena_copy(arena, &(struct irl_finding){fact}, sizeof *kept);
        irl_table_put(&findings->by_fact, (uintptr_t)fact, kept);
        IRL_PUSH(arena, &findings->all, kept);
    }
    if (described.source)
        *kept = described;
    else if (!kept->source)
        *kept = without_debug_info(probe);
    return *kept;
}

bool irl_read_bits(struct irl_stop *stop, uint64_t address, unsigned first_bit, unsigned bits,
                   uint64_t *ret)
{
    __uint128_t bytes = 0;
    if (!irl_read(stop, address, &bytes, (first_bit + bits + 7U) / 8))
        return false;
    *ret = bytes >> first_bit & (((__uint128_t)1 << bits) - 1);
    return true;
}

bool irl_finding_read(struct irl_stop *stop, const struct irl_finding *finding, uint64_t object,
                      uint64_t *ret)
{
    return irl_finding_has_value(finding) &&
           irl_read_bits(stop, object + finding->value, finding->first_bit, finding->bits, ret);
}

const char *irl_fact_name(struct irl_arena *arena, const struct irl_fact *fact)
{
    if (fact->member)
        return irl_arena_format(arena, "the offset of %s::%.*s", fact->class_name,
                                (int)strcspn(fact->member, " "), fact->member);
    return IRL_JOIN(arena, fact->topic ? fact->topic : "the size", " of ", fact->class_name);
}

const char *irl_unknown_layout(struct irl_stop *stop, const struct irl_fact *fact)
{
    return IRL_JOIN(&stop->arena, mark_start, irl_fact_name(&stop->arena, fact), ">");
}

bool irl_is_unknown_layout(const char *trouble)
{
    return irl_starts_with(trouble, mark_start);
}

bool irl_mentions_unknown_layout(const char *text)
{
    return text && strstr(text, mark_start);
}

void irl_open_unknown_layout(struct irl_viewer *viewer, struct irl_node *node, const char *mark)
{
    irl_node_reset(node);
    irl_open_plain(viewer, node);
    node->trouble = NULL; // that its class is only declared
    node->words = mark;
    node->note = "these are the raw members: either the value was never set, or neither debug "
                 "info nor the program itself tells how this build lays the class out";
}
