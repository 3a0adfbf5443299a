// A stopped program: its memory, modules, stacks and variables. From the engine it takes only
// memory and each thread's registers.
#pragma once

#include "irlens/debuginfo.h"
#include "irlens/engine.h"

/** One run of one executable. */
struct irl_target {
    struct irl_engine *engine; // borrowed
    struct irl_modules *modules;
    struct irl_module *executable;
    bool foreign;        // of another processor: only the engine can read it
    bool loader_watched; // its owner lists the modules when they change, so a new stop need not
    bool loader_adding;  // an engine knows nothing yet of the latest modules
    irl_strings notes;   // for the user; whoever shows them empties the list

    // Private.
    const char *sysroot, *downloads, *identity;
    struct irl_image image;
    bool remote;
    bool direct; // memory is read with no engine between
    unsigned libraries, executables, stops;
    struct irl_table generated;    // the modules for what JITs have made, by hashes of their bytes
    struct irl_decoded_code *code; // that the emulator has met
    struct irl_prefetch *prefetch; // or NULL
    struct irl_table destructions; // whether a local is destroyed at a place, by a hash of both
};

/** Sets @p ret only on success. */
struct irl_error *irl_target_create(struct irl_engine *engine,
                                    const struct irl_engine_config *config,
                                    struct irl_target **ret);
void irl_target_destroy(struct irl_target *target);
/** Whether the process has gone on to run another executable. */
bool irl_target_is_stale(const struct irl_target *target);

/** Everything that has been read at one stop. */
struct irl_stop {
    struct irl_arena arena;
    struct irl_target *target;
    struct irl_modules *modules;
    int thread;        // that stopped
    int line;          // of the breakpoint that it hit, or 0
    int done_column;   // up to which the statements of that line are behind it, or 0
    bool at_statement; // it has stopped for a breakpoint or a step, and not wherever it was
    unsigned serial;   // counts the target's stops, from 1
    unsigned changes;  // counts irl_stop_forget()
    uint64_t effort;   // what irl_stop_effort() counts beside the arena

    // Private.
    struct irl_table pages, stacks;
    uint64_t last_page_start; // of the page that was asked for last, if `last_page` is set
    const uint8_t *last_page;
    struct irl_prefetch *prefetch; // the target's, if this stop uses that; or NULL
    struct irl_set invalid;        // the addresses of the troubles that irl_invalid() has made
    struct irl_stop *pages_from;   // the stop that keeps this one's pages, or NULL
    struct irl_module *last_unwind_table; // that was found beside generated code, or NULL
    bool listed;
};

/** The trouble of memory that does not hold what its type says. It reads "<invalid: ...>". */
const char *irl_invalid(struct irl_stop *stop, const char *format, ...) IRL_PRINTF(2);
/** Whether irl_invalid() made @p trouble, which may be NULL, at this stop. Its text does not count.
 */
bool irl_is_invalid(const struct irl_stop *stop, const char *trouble);

struct irl_stop *irl_stop_create(struct irl_target *target, int thread);
/**
 * Another reading of the same stopped program, with an arena and a serial of its own, so that it
 * can be destroyed sooner. @param pages_from A stop that keeps the pages for it, or NULL.
 */
struct irl_stop *irl_stop_duplicate(const struct irl_stop *stop, struct irl_stop *pages_from);
void irl_stop_destroy(struct irl_stop *stop);
/**
 * Says that the stop is likely to read what the last one of that @p kind has read. Any other that
 * this was said of must have been destroyed.
 */
void irl_stop_is_like(struct irl_stop *stop, uint64_t kind);
/** Drops what was read, after the program has been changed. Earlier results stay allocated. */
void irl_stop_forget(struct irl_stop *stop);
/** The same, after other threads have run. The stacks that have been read stay. */
void irl_stop_forget_memory(struct irl_stop *stop);
/** Reads the loader's list, once in a stop. Over a slow link that otherwise waits for a reason. */
void irl_stop_list_modules(struct irl_stop *stop);

// ---- Effort: a measure of work that no clock, load or slow link sways, in rough nanoseconds ----

static inline uint64_t irl_stop_effort(const struct irl_stop *stop)
{
    enum { EFFORT_OF_BYTE = 2 };
    return stop->effort + stop->arena.total * EFFORT_OF_BYTE;
}

/** Nothing is freed before a stop ends, so past this size each request is allowed less. */
static inline bool irl_stop_is_full(const struct irl_stop *stop)
{
    return stop->arena.total > 1 << 30;
}

/** The effort that one request may spend on what could be garbage. */
static inline uint64_t irl_stop_allowance(const struct irl_stop *stop)
{
    return irl_stop_is_full(stop) ? 10000000 : 400000000;
}

// ---- Memory, through a cache of pages ----

/** @return how many bytes from the start could be read. */
size_t irl_read_some(struct irl_stop *stop, uint64_t address, void *into, size_t size);
bool irl_read(struct irl_stop *stop, uint64_t address, void *into, size_t size);
bool irl_read_word(struct irl_stop *stop, uint64_t address, uint64_t *ret);
/** A hash of @p size bytes. It keeps no pages of a large block. False if they cannot be read. */
bool irl_hash_memory(struct irl_stop *stop, uint64_t address, uint64_t size, uint64_t *ret);

struct irl_range {
    uint64_t start, end;
};

/**
 * A hash of ranges that are in order, apart and not empty. It is meant to save time, so it is false
 * unless memory is read directly, as well as if a part cannot be read.
 */
bool irl_hash_ranges(struct irl_stop *stop, const struct irl_range *ranges, size_t count,
                     uint64_t *ret);
/** Whether memory comes through the engine, which is slow for large blocks. */
bool irl_reads_slowly(const struct irl_stop *stop);
bool irl_is_readable(struct irl_stop *stop, uint64_t address);
/** Why memory that the program had cannot be read, or NULL. It lasts until the next read. */
const char *irl_why_unreadable(struct irl_stop *stop, uint64_t address);
/** @p size bytes and a terminator, in the stop's arena; NULL if they cannot all be read. */
const char *irl_read_bytes(struct irl_stop *stop, uint64_t address, size_t size);
/** A C string, cut at @p limit bytes or at the end of readable memory; NULL if it starts past that.
 */
const char *irl_read_string(struct irl_stop *stop, uint64_t address, size_t limit);
struct irl_error *irl_write(struct irl_stop *stop, uint64_t address, const void *bytes,
                            size_t size);

// ---- GDB's JIT interface ----

/** The function that a JIT calls after each change of its list of object files. */
#define IRL_JIT_HOOK "__jit_debug_register_code"
/** The addresses of the entries in the list that @p owner keeps, if it has one. */
irl_addresses irl_jit_entries(struct irl_stop *stop, struct irl_module *owner);
/** The module for an entry's object file, or NULL. */
struct irl_module *irl_jit_entry_open(struct irl_stop *stop, uint64_t address);

// ---- Stacks ----

struct irl_activation;

/** A function's call: physical, inlined, or a tail call that left no frame behind. */
struct irl_frame {
    struct irl_stop *stop;
    int thread;
    size_t index;
    uint64_t pc;
    uint64_t cfa;              // names the physical frame; larger further out; 0 if unknown
    size_t depth;              // of inlining, within the physical frame
    struct irl_module *module; // or NULL
    bool has_debug;            // `function` is known, and so are the variables
    bool is_tail_call;
    size_t call;    // of the script's calls that it is interpreting, the one that it stands for
    size_t skipped; // physical frames that are left out between the frame before and this one
    Dwarf_Die function;
    struct irl_line source; // `file` is NULL if there is none

    // Private.
    struct irl_activation *activation;
    const char *name;
    size_t first_scope, end_scope;
    struct irl_declarations *declarations;
};

/** Unwinds as far as @p index. NULL past the end, or when the thread's registers cannot be had. */
struct irl_frame *irl_stack_frame(struct irl_stop *stop, int thread, size_t index);
/** Once its last frame has been reached: why the stack ends before its thread's first call, or
 * NULL. */
const char *irl_stack_cut(struct irl_stop *stop, int thread);
/** Shows @p frame as the innermost: the inlined calls inside it have not yet begun. */
void irl_stack_begin_at(struct irl_frame *frame);
/** Why a thread has no frames. */
struct irl_error *irl_stack_failure(struct irl_stop *stop, int thread);
const char *irl_frame_name(struct irl_frame *frame);
const struct irl_registers *irl_frame_registers(const struct irl_frame *frame);
struct irl_unit *irl_frame_unit(const struct irl_frame *frame);
/** The same frame as the engine numbers it. */
struct irl_error *irl_frame_engine_place(struct irl_frame *frame, struct irl_engine_place *ret);

// ---- Variables ----

/** Where a value is: in memory at `address`, unless one of the pointers is set. */
struct irl_place {
    uint64_t address;
    const char *trouble;             // such as "<optimized out>"
    const uint8_t *bytes;            // its contents, `size` of them
    const uint8_t *absent;           // with `bytes`: the bits that were optimised out
    const struct irl_place *pointee; // of a pointer that was optimised out while its target was not
    uint64_t size;
    // With `bytes` from a register: it is still `number` of `thread`, or was saved at `address`.
    int thread;
    unsigned number;
};

extern const char irl_optimized_out[], irl_not_initialised[], irl_unsupported_location[];

struct irl_variable {
    struct irl_type *type;
    struct irl_place place;
};

struct irl_declaration {
    const char *name; // unique in its frame
    Dwarf_Die die, scope;
    bool is_argument;
};

struct irl_declarations {
    IRL_VEC(struct irl_declaration) all; // arguments first
    bool optimized;              // then the order of lines says nothing about the order of events
    struct irl_frame_code *code; // private
    struct irl_frame_instructions *instructions; // see destructors.c
};

const struct irl_declarations *irl_frame_declarations(struct irl_frame *frame);
/** The function and the blocks around the frame's place, from the outermost inwards. */
Dwarf_Die *irl_frame_scopes(const struct irl_frame *frame, size_t *count);
struct irl_variable irl_frame_variable(struct irl_frame *frame,
                                       const struct irl_declaration *declaration);
/** Whether a jump from before the declaration leads here, as an early `return` does to a brace. */
bool irl_frame_may_have_skipped(struct irl_frame *frame, const struct irl_declaration *declaration);
/** Whether the destructor of a local, which has @p size bytes at @p address, has returned. */
bool irl_frame_has_destroyed(struct irl_frame *frame, const struct irl_declaration *declaration,
                             uint64_t address, uint64_t size);
/** A variable outside any function. @p thread selects among thread-locals. */
struct irl_variable irl_global_variable(struct irl_stop *stop, int thread,
                                        struct irl_module *module, Dwarf_Die *die);
/** A register by DWARF's number, or by irl_arch's for those that DWARF does not number. */
struct irl_place irl_frame_register(struct irl_frame *frame, unsigned number, bool vector);
