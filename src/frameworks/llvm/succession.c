// The IR that one pass has left serves as the IR that the next is given, which halves the prints.
//
// That holds only where a pass manager goes from one of its passes straight to the next, on the
// same unit. Even there the new manager calls its instrumentation in between, and some of that
// changes the IR, as `-debugify-each` does. So the memory of the functions must be the same too.
#include "passes.h"

enum {
    FUNCTION_SIZE = 128, // up to its attributes
    BLOCK_SIZE = 64,
    INSTRUCTION_SIZE = 72, // with its location and its debug records
    CALL_SIZE = 80,        // with its attributes
};

/** The pass that has ended last on a thread. */
struct ended_pass {
    int thread;
    struct irl_pass *pass; // NULL if no pass may take over its IR
    uint64_t cfa, return_address, fingerprint;
};

typedef IRL_VEC(struct ended_pass) ended_passes;

static void deinit(void *state)
{
    ended_passes *all = state;
    IRL_EACH(ended, all)
        irl_pass_unref(ended->pass);
    free(all->at);
}

static struct ended_pass *ended_on(struct irl_session *session, int thread)
{
    static const struct irl_hook_state type = {sizeof(ended_passes), deinit};
    ended_passes *all = irl_hook_state(session, &type);
    IRL_EACH(ended, all)
        if (ended->thread == thread)
            return ended;
    IRL_PUSH(NULL, all, {thread});
    return &all->at[all->count - 1];
}

// ---- A hash of the memory of some functions ----

static bool add_bytes(struct irl_stop *stop, uint64_t address, size_t size, uint64_t *hash)
{
    for (uint8_t bytes[IRL_PAGE_SIZE]; size;) {
        size_t part = IRL_MIN(size, sizeof bytes);
        if (!irl_read(stop, address, bytes, part))
            return false;
        *hash = irl_hash(*hash, bytes, part);
        address += part;
        size -= part;
    }
    return true;
}

static bool add_instruction(struct irl_ll *ll, uint64_t instruction, uint64_t *hash)
{
    const struct irl_ll_study *study = ll->study;
    uint64_t opcode = irl_ll_get(ll, instruction, LL_ID) - study->first_instruction;
    const char *name = study->opcodes[opcode % IRL_LL_ID_LIMIT];
    bool is_call = irl_starts_with(name, "Call") || irl_equal(name, "Invoke");
    uint64_t operands = irl_ll_get(ll, instruction, LL_OPERAND_COUNT);
    return add_bytes(ll->stop, instruction, is_call ? CALL_SIZE : INSTRUCTION_SIZE, hash) &&
           add_bytes(ll->stop, irl_ll_use(ll, instruction, 0), operands * sizeof(struct irl_ll_use),
                     hash);
}

static bool add_function(struct irl_viewer *viewer, uint64_t function, uint64_t *hash)
{
    struct irl_ll ll = irl_ll_reader_for(viewer, function, irl_ll_is_value);
    irl_addresses blocks = {0}, instructions = {0};
    if (irl_ll_list(&ll, function, LL_BLOCKS, &blocks) ||
        !add_bytes(ll.stop, function, FUNCTION_SIZE, hash))
        return false;
    IRL_EACH(block, &blocks)
        if (irl_ll_list(&ll, *block, LL_INSTRUCTIONS, &instructions) ||
            !add_bytes(ll.stop, *block, BLOCK_SIZE, hash))
            return false;
    IRL_EACH(instruction, &instructions)
        if (!add_instruction(&ll, *instruction, hash))
            return false;
    return !ll.unsettled;
}

// Machine code cannot be walked, so it needs a manager with no instrumentation.
static bool take_fingerprint(struct irl_viewer *viewer, const struct irl_ll_unit *unit,
                             uint64_t *ret)
{
    *ret = 0;
    if (unit->kind == LL_MODULE_UNIT) // to walk it takes as long as to print it
        return false;
    if (unit->kind == LL_MACHINE_UNIT)
        return !unit->machine_function; // which only the new manager gives
    irl_addresses functions = irl_ll_unit_functions(viewer, unit);
    IRL_EACH(function, &functions)
        if (!add_function(viewer, *function, ret))
            return false;
    return true;
}

// ---- From one pass to the next ----

void irl_ll_forget_ended_pass(struct irl_session *session, int thread)
{
    struct ended_pass *ended = ended_on(session, thread);
    irl_pass_unref(ended->pass);
    ended->pass = NULL;
}

uint64_t irl_ll_ended_pass(struct irl_session *session, int thread)
{
    const struct irl_pass *pass = ended_on(session, thread)->pass;
    return pass ? pass->object : 0;
}

void irl_ll_note_ended_pass(struct irl_session *session, const struct irl_hooked_call *call,
                            const struct irl_ll_unit *unit)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    uint64_t fingerprint;
    irl_ll_forget_ended_pass(session, call->thread);
    // At a stop, a user could change the IR in any way.
    if (irl_session_launch(session)->engine.unattended && irl_pass_was_read(viewer, call->pass) &&
        take_fingerprint(viewer, unit, &fingerprint))
        *ended_on(session, call->thread) = (struct ended_pass){
            call->thread, irl_pass_ref(call->pass), call->cfa, call->return_address, fingerprint};
}

void irl_ll_take_over_ir(struct irl_session *session, const struct irl_hooked_call *call,
                         const struct irl_ll_unit *unit, struct irl_pass *pass)
{
    const struct ended_pass *ended = ended_on(session, call->thread);
    uint64_t fingerprint;
    if (ended->pass && ended->pass->ir == pass->ir && ended->pass->subject == pass->subject &&
        ended->cfa == call->cfa && ended->return_address == call->return_address &&
        take_fingerprint(irl_hook_viewer(session), unit, &fingerprint) &&
        fingerprint == ended->fingerprint)
        irl_pass_take_over_ir(pass, ended->pass);
    irl_ll_forget_ended_pass(session, call->thread);
}
