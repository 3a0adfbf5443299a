// A quick reader of DIEs, for walks over whole units. It gives only tags, names and which
// attributes there are, at several times libdw's speed, and on any thread.
#pragma once

#include "irlens/debuginfo.h"

struct irl_bytes {
    unsigned char *start, *end;
};

// Past the end these read 0, and move on all the same, so one check after several will do.

static inline uint64_t irl_read_leb(unsigned char **at, const unsigned char *end)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        unsigned byte = *at < end ? **at : 0;
        ++*at;
        number |= (uint64_t)(byte & 0x7f) << (shift % 64);
        if (byte < 0x80)
            return number;
    }
}

static inline uint64_t irl_read_fixed(unsigned char **at, const unsigned char *end, size_t size)
{
    uint32_t narrow = 0;
    uint64_t number = 0;
    if (*at + size <= end && size == sizeof narrow)
        memcpy(&narrow, *at, sizeof narrow);
    else if (*at + size <= end)
        memcpy(&number, *at, size);
    *at += size;
    return number | narrow;
}

/** All that is needed to read one unit. It points into memory that libdw has mapped. */
struct irl_unit_bytes {
    unsigned char *header, *root, *end;
    struct irl_bytes abbreviations, strings, string_offsets, line_strings, shared_strings;
    uint8_t address_size, offset_size, reference_size;
};

enum {
    IRL_SKIM_CHILDREN = 1,
    IRL_SKIM_DECLARATION = 2,
    IRL_SKIM_SIGNATURE = 4,
    IRL_SKIM_LOCATION = 8,
    IRL_SKIM_CONSTANT = 16,
    IRL_SKIM_CODE = 32,
    IRL_SKIM_ELSEWHERE = 64,      // another DIE declares it, and has its name
    IRL_SKIM_LOCATION_LIST = 128, // as only the variables of optimised code have
};

struct irl_skimmed {
    unsigned char *start, *after; // after its attributes
    unsigned char *name, *sibling;
    unsigned char *origin; // the DIE that declares it, if IRL_SKIM_ELSEWHERE is in this unit
    unsigned tag, traits, name_form;
};

/** A zeroed one can be opened. */
struct irl_skimmer {
    struct irl_unit_bytes unit;
    IRL_VEC(struct irl_skim_abbreviation) abbreviations; // by code
    IRL_VEC(struct irl_skim_step) steps;
};

/** For the inspector thread alone. False if the unit cannot be read. */
bool irl_unit_bytes(struct irl_unit *unit, struct irl_unit_bytes *ret);
void irl_skimmer_open(struct irl_skimmer *skimmer, const struct irl_unit_bytes *unit);
void irl_skimmer_deinit(struct irl_skimmer *skimmer);
/** Whether the unit has an abbreviation for DIEs with @p tag, or for any tag if that is 0, and with
 * all @p traits. */
bool irl_skimmer_may_have(const struct irl_skimmer *skimmer, unsigned tag, unsigned traits);
/** Reads the DIE at @p at. The zero that ends a list has tag 0. False if the unit is damaged. */
bool irl_skim(const struct irl_skimmer *skimmer, unsigned char *at, struct irl_skimmed *ret);
/** Where the DIE's children end; NULL if the unit is damaged. */
unsigned char *irl_skim_past(const struct irl_skimmer *skimmer, const struct irl_skimmed *die);
/** Moves past a value, and gives it if it is a number. */
uint64_t irl_skim_form(const struct irl_unit_bytes *unit, unsigned form, unsigned char **at);
/** NULL if the DIE has no name of its own. */
const char *irl_skimmed_name(const struct irl_skimmer *skimmer, const struct irl_skimmed *die);
