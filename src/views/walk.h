// A walk over a whole value, in bounded work and memory.
//
// An opened value takes a kilobyte or two, and what is in a stop's arena stays until the program
// resumes. So a long walk opens values in a *scratch*: a viewer with a stop of its own, which is
// thrown away when it has grown. What the walk has still to do is *held* meanwhile. Most values are
// only a type and a word, and any viewer can open those again. Any other *pins* the scratch that
// made it, and is worked on there. So no node is ever used with a viewer other than its own.
//
// Garbage can pass for any number of plain values, so those get a budget of about half a second of
// work. IR has passed its view's checks, and each node of it renews the budget, unless invalid
// values plainly outnumber the nodes.
#pragma once

#include "internal.h"

struct irl_scratch;

/** A value, or other data, that waits for its turn. It is packed, since there may be millions. */
struct __attribute__((packed, aligned(4))) irl_held {
    union {
        struct irl_type *type;
        struct irl_scratch *scratch; // that it pins
    };
    union {
        uint64_t word; // the value's address, or its bytes
        void *data;    // in the scratch
    };
    uint8_t bit_offset, bit_size;
    bool is_pinned : 1, is_address : 1, raw : 1;
};

struct irl_walk {
    struct irl_viewer *viewer; // for the step in progress, and no longer
    size_t own_size;           // the bytes that the walker itself keeps, if it says

    // Private.
    struct irl_viewer *home;
    IRL_VEC(struct irl_scratch *) scratches;
    struct irl_scratch *newest, *active;
    struct irl_stop *pages;
    uint64_t step_began, earlier_longest_step; // in effort
    size_t inactive_size;                      // of all scratches but the active one
    int64_t effort_left;                       // as of `step_began`
    uint64_t sound, invalid;
};

/** The first steps use @p viewer itself, so a short walk finds what that has opened already. */
void irl_walk_init(struct irl_walk *walk, struct irl_viewer *viewer);
/** Frees the scratches, pinned or not. */
void irl_walk_deinit(struct irl_walk *walk);

// ---- Holding. What is held must come from the step in progress, and is taken once. ----

struct irl_held irl_walk_hold(struct irl_walk *walk, const struct irl_value *value);
/** Begins a step, which ends the one before. The value is for `walk->viewer`. */
struct irl_value irl_walk_take(struct irl_walk *walk, const struct irl_held *held);
/** Holds a copy of @p data, which may point to nodes. */
struct irl_held irl_walk_pin(struct irl_walk *walk, const void *data, size_t size);
/** Begins a step in the scratch that has the data. */
void *irl_walk_unpin(struct irl_walk *walk, const struct irl_held *held);
/**
 * For a list whose elements are nodes, which would pile up where @p held pins it. Begins a step in
 * the newest scratch if @p list can be opened again there, and otherwise where it is.
 * @return the list for that step. The data of @p held may be gone.
 */
struct irl_node *irl_walk_unpin_list(struct irl_walk *walk, const struct irl_held *held,
                                     struct irl_node *list);
/** A value that is not pinned, for any viewer and as often as needed. */
struct irl_value irl_held_value(struct irl_viewer *viewer, const struct irl_held *held);
/** How many of a container's @p count elements to hold at a time. */
uint64_t irl_walk_batch(uint64_t count);

/** Moves a walk's result from the heap to @p arena, and frees it, without ever holding it twice. */
void *irl_walk_keep(struct irl_arena *arena, void *block, size_t size);

// ---- The budget ----

/** Counts a value that the walk has just dealt with. */
void irl_walk_count(struct irl_walk *walk, const struct irl_node *node);
/** Why the walk must give up, or NULL. */
const char *irl_walk_obstacle(const struct irl_walk *walk);
/** Whether there is no obstacle, and the work is still wanted. */
bool irl_walk_may_go_on(const struct irl_walk *walk);
