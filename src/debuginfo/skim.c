// Each abbreviation becomes a few steps, in which attributes of fixed size are passed at once.
#include "skim.h"

#include <dwarf.h>

enum { CODE_LIMIT = 1 << 20, VARIES = -1 };

struct irl_skim_abbreviation {
    uint32_t first_step; // 0 if the code is not in use
    uint16_t tag, traits;
};

struct irl_skim_step {
    uint32_t skip;            // bytes before it
    uint16_t form, attribute; // form: 0 in the last step
};

static inline int size_of(const struct irl_unit_bytes *unit, unsigned form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return unit->address_size;
    case DW_FORM_ref_addr:
        return unit->reference_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return unit->offset_size;
    default:
        return VARIES;
    }
}

static unsigned trait_of(uint64_t attribute)
{
    switch (attribute) {
    case DW_AT_declaration:
        return IRL_SKIM_DECLARATION;
    case DW_AT_signature:
        return IRL_SKIM_SIGNATURE;
    case DW_AT_location:
        return IRL_SKIM_LOCATION;
    case DW_AT_const_value:
        return IRL_SKIM_CONSTANT;
    case DW_AT_low_pc:
    case DW_AT_ranges:
        return IRL_SKIM_CODE;
    case DW_AT_specification:
    case DW_AT_abstract_origin:
        return IRL_SKIM_ELSEWHERE;
    default:
        return 0;
    }
}

// Before DWARF 4, an offset into another section had the form of a constant.
static bool is_list_form(uint64_t form)
{
    return form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4 ||
           form == DW_FORM_data8;
}

static bool is_origin(uint64_t attribute)
{
    return attribute == DW_AT_specification || attribute == DW_AT_abstract_origin;
}

static struct irl_skim_abbreviation read_abbreviation(struct irl_skimmer *skimmer,
                                                      unsigned char **at)
{
    const unsigned char *end = skimmer->unit.abbreviations.end;
    struct irl_skim_abbreviation result = {skimmer->steps.count, irl_read_leb(at, end)};
    result.traits = irl_read_fixed(at, end, 1) ? IRL_SKIM_CHILDREN : 0;
    for (uint32_t skip = 0;;) {
        uint64_t attribute = irl_read_leb(at, end), form = irl_read_leb(at, end);
        if (form == DW_FORM_implicit_const)
            irl_read_leb(at, end);
        result.traits |= trait_of(attribute);
        if (attribute == DW_AT_location && is_list_form(form))
            result.traits |= IRL_SKIM_LOCATION_LIST;
        int size = size_of(&skimmer->unit, form);
        bool is_read =
            attribute == DW_AT_name || attribute == DW_AT_sibling || is_origin(attribute);
        if (size != VARIES && !is_read) {
            skip += size;
            continue;
        }
        IRL_PUSH(NULL, &skimmer->steps, {skip, form, attribute});
        skip = 0;
        if (!form)
            return result;
    }
}

void irl_skimmer_open(struct irl_skimmer *skimmer, const struct irl_unit_bytes *unit)
{
    const struct irl_unit_bytes *last = &skimmer->unit;
    bool same = last->abbreviations.start == unit->abbreviations.start && // as type units have
                last->offset_size == unit->offset_size &&
                last->reference_size == unit->reference_size;
    skimmer->unit = *unit;
    if (same)
        return;
    skimmer->abbreviations.count = skimmer->steps.count = 0;
    IRL_PUSH(NULL, &skimmer->steps, {0});
    unsigned char *at = unit->abbreviations.start;
    for (uint64_t code; (code = irl_read_leb(&at, unit->abbreviations.end)) && code < CODE_LIMIT;) {
        while (skimmer->abbreviations.count <= code)
            IRL_PUSH(NULL, &skimmer->abbreviations, {0});
        skimmer->abbreviations.at[code] = read_abbreviation(skimmer, &at);
    }
}

void irl_skimmer_deinit(struct irl_skimmer *skimmer)
{
    free(skimmer->abbreviations.at);
    free(skimmer->steps.at);
    *skimmer = (struct irl_skimmer){0};
}

bool irl_skimmer_may_have(const struct irl_skimmer *skimmer, unsigned tag, unsigned traits)
{
    IRL_EACH(each, &skimmer->abbreviations)
        if ((!tag || each->tag == tag) && (each->traits & traits) == traits)
            return true;
    return false;
}

static inline uint64_t read_form(const struct irl_unit_bytes *unit, unsigned form,
                                 unsigned char **at)
{
    int size = size_of(unit, form);
    uint64_t length = 0;
    if (size != VARIES && size <= (int)sizeof length)
        return irl_read_fixed(at, unit->end, size);
    if (size != VARIES)
        length = size;
    else if (form == DW_FORM_exprloc || form == DW_FORM_block)
        length = irl_read_leb(at, unit->end);
    else if (form == DW_FORM_block1)
        length = irl_read_fixed(at, unit->end, 1);
    else if (form == DW_FORM_block2)
        length = irl_read_fixed(at, unit->end, 2);
    else if (form == DW_FORM_block4)
        length = irl_read_fixed(at, unit->end, 4);
    else if (form == DW_FORM_string)
        length = *at < unit->end ? strnlen((char *)*at, unit->end - *at) + 1 : 1;
    else
        return irl_read_leb(at, unit->end);
    *at += IRL_MIN(length, (uint64_t)(unit->end - unit->header));
    return 0;
}

uint64_t irl_skim_form(const struct irl_unit_bytes *unit, unsigned form, unsigned char **at)
{
    return read_form(unit, form, at);
}

static inline __attribute__((always_inline)) bool
read_die(const struct irl_skimmer *skimmer, unsigned char *at, struct irl_skimmed *ret)
{
    const struct irl_unit_bytes *unit = &skimmer->unit;
    *ret = (struct irl_skimmed){.start = at};
    uint64_t code = irl_read_leb(&at, unit->end);
    if (code &&
        (code >= skimmer->abbreviations.count || !skimmer->abbreviations.at[code].first_step))
        return false;
    if (code) {
        const struct irl_skim_abbreviation *abbreviation = &skimmer->abbreviations.at[code];
        ret->tag = abbreviation->tag;
        ret->traits = abbreviation->traits;
        for (const struct irl_skim_step *step = &skimmer->steps.at[abbreviation->first_step];
             at += step->skip, step->form; step++) {
            unsigned form =
                step->form == DW_FORM_indirect ? irl_read_leb(&at, unit->end) : step->form;
            if (step->attribute == DW_AT_name) {
                ret->name = at;
                ret->name_form = form;
            }
            uint64_t value = read_form(unit, form, &at);
            bool refers_within = form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata &&
                                 value < (uint64_t)(unit->end - unit->header);
            if (refers_within && step->attribute == DW_AT_sibling && unit->header + value >= at)
                ret->sibling = unit->header + value;
            else if (refers_within && is_origin(step->attribute))
                ret->origin = unit->header + value;
        }
    }
    ret->after = at;
    return at <= unit->end;
}

bool irl_skim(const struct irl_skimmer *skimmer, unsigned char *at, struct irl_skimmed *ret)
{
    return read_die(skimmer, at, ret);
}

unsigned char *irl_skim_past(const struct irl_skimmer *skimmer, const struct irl_skimmed *die)
{
    struct irl_skimmed now = *die;
    for (size_t depth = 0;;) {
        unsigned char *at = now.sibling ? now.sibling : now.after;
        if (!now.tag)
            depth--;
        else if (!now.sibling && now.traits & IRL_SKIM_CHILDREN)
            depth++;
        if (!depth)
            return at;
        if (!read_die(skimmer, at, &now))
            return NULL;
    }
}

static const char *string_at(struct irl_bytes strings, uint64_t offset)
{
    return offset < (uint64_t)(strings.end - strings.start) ? (char *)strings.start + offset : NULL;
}

const char *irl_skimmed_name(const struct irl_skimmer *skimmer, const struct irl_skimmed *die)
{
    const struct irl_unit_bytes *unit = &skimmer->unit;
    unsigned char *at = die->name;
    if (!at || die->name_form == DW_FORM_string)
        return (char *)at;
    uint64_t value = read_form(unit, die->name_form, &at);
    if (die->name_form == DW_FORM_strp)
        return string_at(unit->strings, value);
    if (die->name_form == DW_FORM_line_strp)
        return string_at(unit->line_strings, value);
    if (die->name_form == DW_FORM_strp_sup || die->name_form == DW_FORM_GNU_strp_alt)
        return string_at(unit->shared_strings, value);
    struct irl_bytes offsets = unit->string_offsets;
    if (value >= (uint64_t)(offsets.end - offsets.start) / unit->offset_size)
        return NULL;
    at = offsets.start + value * unit->offset_size;
    return string_at(unit->strings, irl_read_fixed(&at, offsets.end, unit->offset_size));
}
