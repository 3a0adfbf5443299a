// What the files of the target layer share.
#pragma once

#include "irlens/target.h"

#include <dwarf.h>

/** A physical frame, or a tail call between two. */
struct irl_activation {
    struct irl_stop *stop;
    int thread;
    struct irl_registers registers;
    uint64_t saved_at[IRL_REGISTER_COUNT]; // where a callee keeps each; 0 while it is still live
    uint32_t live;                         // those that the thread's own registers still hold
    uint64_t pc, lookup;                   // lookup: within the call, for all but interrupted code
    uint64_t cfa;
    struct irl_module *module;
    // Around `lookup`, from the function inwards; empty without debug info.
    IRL_VEC(Dwarf_Die) scopes;
    bool innermost, is_tail_call, is_signal;
    bool is_generated; // only the unwind table of a JIT knows its code
    bool is_outermost; // it has no caller, as opposed to one that cannot be found
    bool interrupted;  // it stands at `pc`, and not in a call that returns there
    struct irl_activation *caller, *next_physical;
};

/** What a location expression may refer to. */
struct irl_location_context {
    struct irl_stop *stop;
    int thread;
    struct irl_module *module;
    struct irl_activation *activation; // or NULL
    Dwarf_Attribute *attribute;        // that the operations came from, or NULL
    bool wants_value;                  // the result is the value itself, and not its address
    int depth;
};

struct irl_place irl_locate_ops(const struct irl_location_context *context, const Dwarf_Op *ops,
                                size_t count);
/** The same for one piece, or a whole expression that has none. */
struct irl_place irl_locate_piece(const struct irl_location_context *context, const Dwarf_Op *ops,
                                  size_t count);
/** @param attribute An expression or a list of them; NULL if there is none. */
struct irl_place irl_locate_attribute(const struct irl_location_context *context,
                                      Dwarf_Attribute *attribute);
/** Where the location or constant of @p die puts it. */
struct irl_place irl_locate_die(const struct irl_location_context *context, Dwarf_Die *die);
/** The word that an attribute's expression computes. */
bool irl_compute(const struct irl_location_context *context, Dwarf_Attribute *attribute,
                 uint64_t *ret);
/** The same for a place: its address, or else its first word. */
bool irl_place_word(const struct irl_place *place, uint64_t *ret);
/** A value that is a copy of @p bytes, or the bytes of a block. */
struct irl_place irl_place_holding(struct irl_arena *arena, const void *bytes, size_t size);
struct irl_place irl_place_of_block(Dwarf_Attribute *attribute);
struct irl_location_context irl_context_of(struct irl_activation *activation, int depth);

struct irl_activation *irl_activation_first(struct irl_stop *stop, int thread,
                                            const struct irl_registers *registers);
/** NULL at the end of the stack. */
struct irl_activation *irl_activation_caller(struct irl_activation *activation);
/** The caller that is @p kept from the end of the stack. Those between take no memory. */
struct irl_activation *irl_activation_skip(struct irl_activation *activation, size_t kept,
                                           size_t *skipped);
struct irl_place irl_activation_register(const struct irl_activation *activation, unsigned number,
                                         bool vector);
void irl_activation_find_scopes(struct irl_activation *activation);
/**
 * The line of the innermost scope; its `file` is NULL if there is none. May change the scopes to
 * those of the statement that the program has stopped at.
 * @param[out] is_chosen Whether it has.
 */
struct irl_line irl_activation_line(struct irl_activation *activation, bool *is_chosen);

static inline bool irl_scope_is_call(Dwarf_Die *scope)
{
    return dwarf_tag(scope) == DW_TAG_inlined_subroutine || dwarf_tag(scope) == DW_TAG_subprogram;
}

/** Links @p callee to @p caller, through the tail calls that must lie between them. */
void irl_link_caller(struct irl_activation *callee, struct irl_activation *caller);
/** What a register held on entry, or @p parameter did (with @p number -1), as the caller tells. */
struct irl_place irl_entry_value(const struct irl_location_context *context, int number,
                                 Dwarf_Die *parameter);

/** Reads from the program itself: no cache, and never a module's file. */
bool irl_read_live(struct irl_target *target, uint64_t address, void *into, size_t size);
bool irl_can_read_directly(pid_t pid, uint64_t address);
/** The address of a thread-local at @p offset in the module's block, or 0 if there is none yet. */
uint64_t irl_tls_address(struct irl_stop *stop, int thread, struct irl_module *module,
                         uint64_t offset);
/** The module at a code address, looking for new ones if there is none. */
struct irl_module *irl_stop_module_at(struct irl_stop *stop, uint64_t address);
/** The object file with which a JIT has described its code at @p address, or NULL. */
struct irl_module *irl_generated_module_at(struct irl_stop *stop, uint64_t address);
/** The unwinding rules that a JIT has left near its code at @p address, or NULL. */
Dwarf_Frame *irl_generated_frame_rules(struct irl_stop *stop, uint64_t address);
/** Opens and places a module that the program has loaded, checking that the file is the same.
 * @param dynamic The address of its dynamic section, or of anything else in it. */
struct irl_module *irl_target_load(struct irl_target *target, const char *path, uint64_t bias,
                                   uint64_t dynamic);
void irl_decoded_code_destroy(struct irl_decoded_code *code);

/** Whether the frame has yet to come to the code that gives the variable its first value. */
bool irl_is_before_declaration(struct irl_frame *frame, const struct irl_declaration *declaration);
/** The address of the local whose destructor is the next call of the line at @p address; or 0. */
uint64_t irl_frame_local_destroyed_at(struct irl_frame *frame, uint64_t address);
/** Whether the destructor of a local has run on each way to the frame's place that has used it.
 * @param declared Before this address of code, its place may be another variable's. */
bool irl_frame_code_has_destroyed(struct irl_frame *frame, uint64_t declared, uint64_t object,
                                  uint64_t size);

// ---- prefetch.c ----

/** The page at @p start, if the last stop of this kind has read it too; or NULL. */
uint8_t *irl_prefetched_page(struct irl_stop *stop, uint64_t start);
/** Notes that this stop has needed that page. */
void irl_prefetch_note(struct irl_stop *stop, uint64_t start);
/** Drops what it has fetched. What the stop reads from here on counts as a stop of its own. */
void irl_prefetch_again(struct irl_stop *stop);
void irl_prefetch_destroy(struct irl_prefetch *prefetch);
