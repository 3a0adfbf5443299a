// What irlens knows of a library's layout, and how it knows it.
//
// A *fact* is one number: where a member is, how large a class is, or which of several tag schemes
// or numberings is in use. Compilers pin any commit of their libraries, so changes arrive one at a
// time, and each fact is settled on its own. The first of these that answers settles it:
//
// 1. debug info, if it describes the class;
// 2. the fact's `derive` function, which reads the program's symbols and small accessors;
// 3. the fact's `check` function, if a live object (the *witness*) confirms exactly one candidate.
//
// A fact that none of them settles is never guessed. Whatever needs it reads as an unknown layout.
#pragma once

#include "irlens/views.h"

struct irl_fact;

/** What a fact's functions are given. */
struct irl_probe {
    struct irl_viewer *viewer;
    struct irl_stop *stop;
    const struct irl_fact *fact;
    uint64_t witness; // the address of an object, of whatever kind the fact's `check` expects
    void *context;    // the framework's own
};

/** The numbers from `first` to `last`, both included. */
struct irl_candidates {
    uint32_t first, last, step;
};

/** Each is a constant, and its address names it. */
struct irl_fact {
    const char *class_name; // whole, as in "ir::Block"; a template is named without arguments
    // At most one of the next two is set. With neither, the fact is the size of the class.
    const char *member; // the fact is its offset. Spaces separate the names that it has had
    const char *topic;  // anything else, as it reads before "of CLASS": "the numbering of opcodes"
    uint8_t first_bit, bits; // of the member, when debug info does not tell

    /** Works the number out from what does not change during a run. False if that does not tell. */
    bool (*derive)(const struct irl_probe *probe, uint64_t *ret);

    struct irl_candidates candidates;
    /**
     * Whether the witness confirms @p candidate. The answer is kept for the whole run, so a stale
     * or garbage witness must confirm nothing: ask for a back pointer, a name or a vtable, and not
     * merely for a readable address. A check looks for its evidence by itself, in all that the
     * witness leads to, so that an answer does not depend on what was asked before.
     */
    bool (*check)(const struct irl_probe *probe, uint64_t candidate);
};

enum irl_fact_source {
    IRL_FACT_UNSETTLED,
    IRL_FACT_ABSENT, // debug info describes the class, and it has no such member
    IRL_FACT_DESCRIBED,
    IRL_FACT_DERIVED,
    IRL_FACT_CHECKED,
};

/** What has been found out about a fact. */
struct irl_finding {
    const struct irl_fact *fact;
    enum irl_fact_source source;
    uint64_t value;
    uint8_t first_bit, bits;
};

static inline bool irl_finding_has_value(const struct irl_finding *finding)
{
    return finding->source >= IRL_FACT_DESCRIBED;
}

/** The findings about one copy of a library. They last as long as the views. */
struct irl_findings {
    const char *framework; // its name
    uint64_t copy;
    IRL_VEC(struct irl_finding *) all; // in the order in which they were first asked for

    // Private.
    struct irl_table by_fact;
};

typedef IRL_VEC(struct irl_findings *) irl_findings_list;

/** @param copy Tells apart the copies of a library in one process, such as by an address; or 0. */
struct irl_findings *irl_findings_of(struct irl_views *views, const char *framework, uint64_t copy);
/** Every framework's, for a report. */
const irl_findings_list *irl_all_findings(const struct irl_views *views);

/** What @p class says of @p fact. Unsettled if it is NULL or only declared, or lacks a base. */
struct irl_finding irl_fact_described(const struct irl_fact *fact, struct irl_type *class);

/**
 * Settles `probe->fact` if it can be. A settled fact costs one lookup. One that is not is tried
 * again at the next call, which may bring a better witness.
 * @param class The class as debug info has it, or NULL. Each instance of a template has its own
 *     offsets, so what debug info says of one is returned and not kept.
 */
struct irl_finding irl_fact_settle(struct irl_findings *findings, const struct irl_probe *probe,
                                   struct irl_type *class);

/** Reads a bit field of up to 64 bits. False if it cannot be read. */
bool irl_read_bits(struct irl_stop *stop, uint64_t address, unsigned first_bit, unsigned bits,
                   uint64_t *ret);
/** Reads the member of @p object that @p finding places. False if it cannot be read. */
bool irl_finding_read(struct irl_stop *stop, const struct irl_finding *finding, uint64_t object,
                      uint64_t *ret);

/** "the offset of ir::Block::operations" */
const char *irl_fact_name(struct irl_arena *arena, const struct irl_fact *fact);
/** "<unknown layout: the offset of ir::Block::operations>", as a trouble or inside a text. */
const char *irl_unknown_layout(struct irl_stop *stop, const struct irl_fact *fact);
/** Whether @p trouble, which may be NULL, is such a mark. */
bool irl_is_unknown_layout(const char *trouble);
/** Whether @p text, which may be NULL, has such a mark anywhere in it. */
bool irl_mentions_unknown_layout(const char *text);
/**
 * Opens `node->value` anew with no view: its text is @p mark, from irl_unknown_layout(), and its
 * rows are its raw members and a note.
 */
void irl_open_unknown_layout(struct irl_viewer *viewer, struct irl_node *node, const char *mark);
