// Where an iterator is. An iterator of the program and one that `begin()` gave are read alike.
#pragma once

#include "std.h"

// An iterator's form is one of these, or the shape of its nodes.
enum { IRL_STD_ARRAY = IRL_STD_HASH + 1, IRL_STD_BITS, IRL_STD_DEQUE };

struct irl_std_position {
    int form;
    bool libcxx;
    bool reversed; // its element is the one before `at`, and it moves backwards
    struct irl_type *element;
    /**
     * In an array, an address. Among bits, the number of the bit in memory. In a deque, the number
     * that the element would have if the array of blocks began at address 0. Otherwise a node.
     */
    uint64_t at;
    uint64_t block_length;      // in a deque
    struct irl_std_links links; // among nodes

    bool knows_container; // and so the next two
    uint64_t first, end;
};

static inline bool irl_std_is_among_nodes(const struct irl_std_position *position)
{
    return position->form < IRL_STD_ARRAY;
}

/** What is at a position. */
struct irl_std_place {
    struct irl_value element; // at the end, where one would be
    const char *trouble;
    bool is_end, may_be_end;
};

// ---- In iterators.c ----

/**
 * Reads an iterator or a C pointer. Gives the trouble, or NULL. `element` is NULL in @p ret if it
 * is neither, as when it adapts an iterator of the program's own.
 */
const char *irl_std_position_of(struct irl_viewer *viewer, const struct irl_value *iterator,
                                struct irl_std_position *ret);
/** An iterator that exists only in irlens. */
struct irl_value irl_std_iterator_at(struct irl_viewer *viewer,
                                     const struct irl_std_position *position);
bool irl_std_is_made_iterator(struct irl_viewer *viewer, const struct irl_value *value);
/** `*it`. Its trouble is "<end>" if there is no element. */
struct irl_value irl_std_element_at(struct irl_viewer *viewer,
                                    const struct irl_std_position *position);

// ---- In positions.c ----

/** `begin()` of a container or a string. False for any other object, and for one with trouble. */
bool irl_std_first_position(struct irl_viewer *viewer, const struct irl_std_object *container,
                            struct irl_std_position *ret);

/** How far `at` moves for each element, at a position that is not among nodes. */
uint64_t irl_std_stride(const struct irl_std_position *position);

// ---- In ends.c ----

bool irl_std_is_tree_end(struct irl_viewer *viewer, const struct irl_std_position *in,
                         uint64_t node);
/** Sets `is_end` or `may_be_end` for a node of a list. */
void irl_std_judge_list_end(struct irl_viewer *viewer, const struct irl_std_position *in,
                            uint64_t node, struct irl_std_place *place);
/** Whether @p position is past the last element of a vector, a deque or a string in scope. */
bool irl_std_ends_a_variable(struct irl_viewer *viewer, const struct irl_std_position *position);

// ---- In places.c ----

struct irl_std_place irl_std_place_at(struct irl_viewer *viewer,
                                      const struct irl_std_position *position);
