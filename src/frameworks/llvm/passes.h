// LLVM's passes, from the bottom up.
#pragma once

#include "ir.h"
#include "irlens/emulator.h"
#include "irlens/history.h"
#include "irlens/hooks.h"

#define IRL_LL_PASS_PREFIX "llvm:"

/** The word at @p address; 0 if it cannot be read. */
static inline uint64_t irl_ll_peek(struct irl_stop *stop, uint64_t address)
{
    uint64_t word;
    return irl_read_word(stop, address, &word) ? word : 0;
}

// ---- recovery.c ----

/** What has been found in a stripped library. Its addresses are those in the file. */
struct irl_ll_recovered {
    IRL_VEC(struct irl_symbol) symbols;
    irl_addresses name_getters; // one of which is Value::getName()
};

/** The `recover` of a hook. It warns if @p library has passes that cannot be found. */
const struct irl_symbol *irl_ll_recover_symbols(struct irl_session *session,
                                                struct irl_module *library, size_t *count);
/** NULL unless that has found the passes of @p library, whose IR is then bare. */
struct irl_ll_recovered *irl_ll_recovered(const struct irl_module *library);

// ---- printer.c ----

/** The llvm::StringRef that an interpreted call has returned; NULL if it is empty or no name. */
const char *irl_ll_returned_name(struct irl_stop *stop, struct irl_emulator *emulator,
                                 const struct irl_emulated_call *call);
/**
 * LLVM's own text of a "Module", a "Function" or a "MachineFunction". The printer is called where
 * the user has allowed that, and otherwise interpreted. @return why there is no text, or NULL.
 */
const char *irl_ll_print(struct irl_viewer *viewer, struct irl_module *module,
                         const char *class_name, uint64_t object, const char **ret);
/** The same, but it never runs code. */
const char *irl_ll_interpret_printer(struct irl_viewer *viewer, struct irl_module *module,
                                     const char *class_name, uint64_t object, const char **ret);

// ---- bare_ir.c. Each gives 0, NULL or false if the object is not what it is said to be. ----

uint64_t irl_ll_bare_module_of(struct irl_stop *stop, uint64_t function);
uint64_t irl_ll_bare_function_of(struct irl_stop *stop, uint64_t block);
bool irl_ll_bare_functions(struct irl_viewer *viewer, uint64_t module, irl_addresses *into);
const char *irl_ll_bare_name(struct irl_viewer *viewer, struct irl_module *library, uint64_t value);
/** Of a function or a block. It is never NULL. */
const char *irl_ll_bare_operand_text(struct irl_viewer *viewer, struct irl_module *library,
                                     uint64_t value);
/** @param class_name "Module" or "Function". */
struct irl_value irl_ll_bare_value(struct irl_viewer *viewer, struct irl_module *library,
                                   const char *class_name, uint64_t object);

// ---- units.c ----

enum irl_ll_unit_kind {
    LL_MODULE_UNIT,
    LL_SCC_UNIT,
    LL_FUNCTION_UNIT,
    LL_LOOP_UNIT,
    LL_LOOP_NEST_UNIT,
    LL_MACHINE_UNIT,
};

/** What a pass runs on. A loop and a machine function go by the address of their function. */
struct irl_ll_unit {
    enum irl_ll_unit_kind kind;
    uint64_t address;
    struct irl_module *library; // that has the pass manager
    irl_addresses nodes;        // of an SCC as the pass began, since it may be split
    char *header;               // of a loop, likewise
    uint64_t machine_function;  // if it was given; otherwise it is looked up in
    uint64_t machine_module;    // this llvm::MachineModuleInfo, or 0
    uint64_t machine_pass;      // or, in bare IR, is what this legacy pass would be given
    uint64_t machine_slot;      // through this slot of its vtable
    bool has_run;               // so its machine function has been made
};

/** The latest that was noted at this address. It is zeroed if there is none. */
struct irl_ll_unit *irl_ll_unit(struct irl_viewer *viewer, uint64_t address, bool is_machine);
/** Notes that a pass is given @p object, such as an llvm::Loop. Its address is 0 on failure. */
struct irl_ll_unit *irl_ll_note_unit(struct irl_viewer *viewer, struct irl_module *library,
                                     enum irl_ll_unit_kind kind, uint64_t object);
/** The same for the loop or the region that starts with @p block. */
struct irl_ll_unit *irl_ll_note_loop(struct irl_viewer *viewer, struct irl_module *library,
                                     uint64_t block);
/** The same for the machine code of @p function, which may be yet to be made. */
struct irl_ll_unit *irl_ll_note_machine_code(struct irl_viewer *viewer, struct irl_module *library,
                                             uint64_t function);
/** Those of a module or an SCC, or else the one that it is or is in. */
irl_addresses irl_ll_unit_functions(struct irl_viewer *viewer, const struct irl_ll_unit *unit);
/** Finds the llvm::MachineFunction of @p function, or 0. @return why it cannot, or NULL. */
const char *irl_ll_machine_function(struct irl_viewer *viewer, const struct irl_ll_unit *unit,
                                    uint64_t function, uint64_t *ret);

// These read the IR of @p library, whether or not it is bare.
/** A function or a block as an operand: `@main`, `%3`. */
const char *irl_ll_operand_text(struct irl_viewer *viewer, struct irl_module *library,
                                uint64_t value);
bool irl_ll_has_function_at(struct irl_viewer *viewer, struct irl_module *library, uint64_t object);
bool irl_ll_has_module_at(struct irl_viewer *viewer, struct irl_module *library, uint64_t object);
/** 0 unless a block is there. */
uint64_t irl_ll_function_of_block(struct irl_viewer *viewer, struct irl_module *library,
                                  uint64_t block);

// ---- footprints.c ----

/** As irl_ll_attachments(), for a function. @param ret Lasts until the next call. */
const char *irl_ll_function_attachments(struct irl_viewer *viewer, uint64_t function,
                                        bool with_metadata, irl_ll_attachment_list *ret);
/** A hash of the function's memory at the last such call; 0 if there is none. */
uint64_t irl_ll_last_footprint(struct irl_viewer *viewer, uint64_t function);
/** Whether that memory is still the same. */
bool irl_ll_footprint_holds(struct irl_viewer *viewer, uint64_t function);

// ---- definitions.c: what `#3` and `!7` stand for in the text of a function ----

/** The `data` of a snapshot: an entry for each function whose text has such numbers. */
typedef IRL_VEC(struct irl_ll_numbered {
    size_t start;                       // of the function, in the snapshot's text
    irl_ll_attachment_list attachments; // in the snapshot's arena
    const char *definitions;            // in their place for bare IR: the end of the module's text
}) irl_ll_numbered_list;

/** The `explain` of LLVM's snapshots. */
struct irl_diff irl_ll_diff_definitions(struct irl_viewer *viewer, const struct irl_snapshot *old,
                                        const struct irl_snapshot *new);

// ---- snapshot.c ----

extern const struct irl_snapshot_format irl_ll_snapshots, irl_ll_machine_snapshots;
const char *irl_ll_snapshot_text(struct irl_viewer *viewer, const struct irl_snapshot *snapshot);

// ---- objects.c: the members of `struct irl_ir` for the history of each object ----

/** At the start of an instruction's constructor, so that its kind is known for this stop. */
void irl_ll_note_newborn(struct irl_viewer *viewer, uint64_t address, uint64_t type,
                         unsigned opcode);
const char *irl_ll_object_kind(struct irl_viewer *viewer, uint64_t object);
irl_lines irl_ll_object_places(struct irl_viewer *viewer, uint64_t object);
uint64_t irl_ll_object_parent(struct irl_viewer *viewer, uint64_t object);
bool irl_ll_walk_objects(struct irl_viewer *viewer, uint64_t root, irl_object_visitor *visit,
                         void *arg);

// ---- subjects.c ----

extern const struct irl_ir irl_ll_ir, irl_ll_machine_ir;

// ---- pipeline_names.c ----

/** Of a pass that the copy of LLVM in @p library has registered, by its own name(); or NULL. */
const char *irl_ll_pipeline_name(struct irl_session *session, struct irl_module *library,
                                 const char *class_name);

// ---- succession.c ----

/** As the pass of @p call has ended. */
void irl_ll_note_ended_pass(struct irl_session *session, const struct irl_hooked_call *call,
                            const struct irl_ll_unit *unit);
/** The compiler's object for the pass that was noted last, or 0. */
uint64_t irl_ll_ended_pass(struct irl_session *session, int thread);
/** Call it unless the pass that begins next follows that one in the same run of a manager. */
void irl_ll_forget_ended_pass(struct irl_session *session, int thread);
/** As @p pass begins: gives it the IR that the last one has left, if that is still as it was. */
void irl_ll_take_over_ir(struct irl_session *session, const struct irl_hooked_call *call,
                         const struct irl_ll_unit *unit, struct irl_pass *pass);

// ---- pass_kinds.c ----

/** A class of passes. Any text may be NULL. */
struct irl_ll_pass_kind {
    uint64_t run; // its function that is given the IR; 0 while the rest is not filled in
    enum irl_ll_unit_kind unit;
    struct irl_module *library;
    uint64_t run_slot; // of a legacy pass: where its vtable has `run`
    const char *argument, *class_name, *title;
    const char *parsed_as;      // in a pipeline's text; "" if that has several texts for it
    bool only_runs_others;      // as a pass manager or an adaptor does
    struct irl_pass_name *name; // once one has begun
};

/** The kind that has @p key, such as its vtable. It is zeroed if it is new. */
struct irl_ll_pass_kind *irl_ll_pass_kind(struct irl_session *session, uint64_t key);
/**
 * Notes that a pipeline's @p text, such as `licm<allowspeculation>`, has made the pass @p object.
 * @param only_if_new It may be a mere bracket around the text that has made the pass.
 */
void irl_ll_note_parsed(struct irl_session *session, struct irl_ll_pass_kind *kind, uint64_t object,
                        const char *text, bool only_if_new);
bool irl_ll_passes_are_wanted(struct irl_session *session);
/** The same, and if they are not it removes the hooks: a name has turned out to be another's. */
bool irl_ll_passes_are_still_wanted(struct irl_session *session);
/** Fills in what a framework tells of a pass. */
void irl_ll_describe_pass(struct irl_session *session, struct irl_ll_pass_kind *kind,
                          uint64_t object, const struct irl_ll_unit *unit, struct irl_pass *into);
/** Tells the session that a pass of this kind lasts as long as @p call. */
void irl_ll_begin_pass(struct irl_session *session, const struct irl_hooked_call *call,
                       struct irl_ll_pass_kind *kind, uint64_t object,
                       const struct irl_ll_unit *unit);
/** The `leave` of a hook that calls that. */
void irl_ll_end_pass(struct irl_session *session, struct irl_hooked_call *call, uint64_t result);

// ---- new_passes.c, legacy_passes.c. The first of each places the second as it finds passes. ----

extern const struct irl_hook irl_ll_manager_hook, irl_ll_pass_hook, irl_ll_parser_hook;
extern const struct irl_hook irl_ll_legacy_manager_hook, irl_ll_legacy_pass_hook;
/** Reads a pass that runs on @p unit, and that no hook has seen begin. */
enum irl_frame_pass irl_ll_read_pass(struct irl_session *session, uint64_t pass,
                                     enum irl_ll_unit_kind kind, uint64_t unit,
                                     struct irl_pass *into);
/** The same for the legacy pass manager. @param unit A module, a function or a loop's header. */
enum irl_frame_pass irl_ll_read_legacy_pass(struct irl_session *session, uint64_t pass,
                                            uint64_t unit, struct irl_pass *into);

// ---- origin_hooks.c ----

extern const struct irl_service irl_ll_origin_service;

// ---- failures.c ----

enum irl_frame_pass irl_ll_pass_in_frame(struct irl_session *session, struct irl_frame *frame,
                                         struct irl_pass *into);
