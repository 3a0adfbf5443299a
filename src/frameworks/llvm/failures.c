// LLVM's part in the report of a failure: the pass that a stack is in, the instructions that are
// suspects, and the command for one pass.
#include "passes.h"
#include "stops.h"

enum { WORD = 8 };

// ---- The pass. For its own message at a crash, a pass manager keeps an entry in its frame. ----

struct entry {
    uint64_t vtable, next, instrumentation, unit, pass;
};

struct legacy_entry {
    uint64_t vtable, next, pass, value, module;
};

// A spilt copy of a vtable's address has no entry after it.
static bool is_unit(struct irl_session *session, uint64_t address)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_ll ll = irl_ll_reader_for(viewer, address, irl_ll_is_value);
    if (irl_among(irl_ll_kind(&ll, address), "Function BasicBlock"))
        return true;
    ll = irl_ll_reader_for(viewer, address, irl_ll_is_module);
    return irl_ll_is_module(&ll, address);
}

static bool was_seen(struct irl_session *session, const struct irl_frame *frame, uint64_t pass)
{
    const struct irl_pass *current = irl_session_halt(session)->pass;
    if (current && current->thread == frame->thread && current->object == pass)
        return true;
    const struct irl_frame *top = irl_stack_frame(frame->stop, frame->thread, 0);
    for (const struct irl_hooked_call *call = NULL;
         (call = irl_call_around(session, top, NULL, call));)
        if (call->pass && call->pass->object == pass)
            return true;
    return false;
}

static enum irl_frame_pass read_entry(struct irl_session *session, struct irl_frame *frame,
                                      uint64_t at, const char *vtable, struct irl_pass *into)
{
    struct entry entry;
    if (!irl_read(frame->stop, at, &entry, sizeof entry) || !entry.pass ||
        !is_unit(session, entry.unit) || was_seen(session, frame, entry.pass))
        return IRL_FRAME_RUNS_NO_PASS;
    bool is_on_module = irl_starts_with(vtable, "_ZTVZN4llvm11PassManagerINS_6ModuleE");
    return irl_ll_read_pass(session, entry.pass, is_on_module ? LL_MODULE_UNIT : LL_FUNCTION_UNIT,
                            entry.unit, into);
}

static enum irl_frame_pass read_legacy_entry(struct irl_session *session, struct irl_frame *frame,
                                             uint64_t at, struct irl_pass *into)
{
    struct legacy_entry entry;
    if (!irl_read(frame->stop, at, &entry, sizeof entry))
        return IRL_FRAME_RUNS_NO_PASS;
    uint64_t unit = entry.value ? entry.value : entry.module;
    if (!is_unit(session, unit) || was_seen(session, frame, entry.pass))
        return IRL_FRAME_RUNS_NO_PASS;
    return irl_ll_read_legacy_pass(session, entry.pass, unit, into);
}

// The managers of loops and SCCs keep none, so there the entry that is found is an adaptor's.
// An entry's destructor takes its vtable away, so none is left over from an earlier call.
enum irl_frame_pass irl_ll_pass_in_frame(struct irl_session *session, struct irl_frame *frame,
                                         struct irl_pass *into)
{
    struct irl_modules *modules = frame->stop->modules;
    const char *function = irl_modules_symbol_at(modules, frame->pc - 1, NULL);
    if (!function || !irl_matches("_ZN4llvm*PassManager*run*", function))
        return IRL_FRAME_RUNS_NO_PASS;
    irl_frame_words words = irl_frame_words_of(frame);
    IRL_EACH(word, &words) {
        uint64_t start = 0;
        const char *vtable =
            word->slot ? irl_modules_symbol_at(modules, word->value, &start) : NULL;
        if (!vtable || word->value != start + UINT64_C(2) * WORD)
            continue;
        enum irl_frame_pass found = IRL_FRAME_RUNS_NO_PASS;
        if (irl_matches("_ZTVZN4llvm11PassManagerI*StackTraceEntry", vtable))
            found = read_entry(session, frame, word->slot, vtable, into);
        else if (irl_equal(vtable, "_ZTVN4llvm27PassManagerPrettyStackEntryE"))
            found = read_legacy_entry(session, frame, word->slot, into);
        if (found != IRL_FRAME_RUNS_NO_PASS)
            return found;
    }
    return IRL_FRAME_RUNS_NO_PASS;
}

// ---- The instruction ----

static uint64_t function_of(struct irl_viewer *viewer, uint64_t object)
{
    struct irl_ll ll = irl_ll_reader_for(viewer, object, irl_ll_is_value);
    if (irl_ll_is(&ll, object, "Instruction"))
        object = irl_ll_parent(&ll, irl_ll_parent(&ll, object));
    return irl_ll_is(&ll, object, "Function") ? object : 0;
}

// Only one that is in its block counts, since anything may look like one that is not.
static enum irl_suspicion judge(struct irl_viewer *viewer, const struct irl_pass *pass,
                                uint64_t address)
{
    if (!pass)
        return IRL_NO_OBJECT;
    struct irl_ll ll = irl_ll_reader_for(viewer, address, irl_ll_is_value);
    if (!irl_ll_is(&ll, address, "Instruction"))
        return IRL_NO_OBJECT;
    irl_addresses siblings = {0};
    irl_ll_list(&ll, irl_ll_parent(&ll, address), LL_INSTRUCTIONS, &siblings);
    IRL_EACH(sibling, &siblings)
        if (*sibling == address)
            return IRL_SUSPECT;
    return IRL_NO_OBJECT;
}

// ---- Running one pass alone ----

static void add_plugins(struct irl_arena *arena, const irl_strings *given, irl_strings *into)
{
    bool is_value = false;
    IRL_EACH(word, given) {
        bool is_option = irl_matches("-*load-pass-plugin*", *word);
        if (is_value || is_option)
            IRL_PUSH(arena, into, *word);
        else if (irl_starts_with(*word, "-fpass-plugin="))
            IRL_PUSH(arena, into, IRL_JOIN(arena, "-load-pass-plugin", strchr(*word, '=')));
        is_value = is_option && !strchr(*word, '=');
    }
}

static void rerun(struct irl_session *session, const struct irl_pass *pass, struct irl_rerun *into)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    const struct irl_module *program = viewer->stop->target->executable;
    if (!pass->name->argument) {
        into->caveat = "the pass has no name in a pipeline";
        return;
    }
    bool is_opt = irl_equal(program->name, "opt") || irl_starts_with(program->name, "opt-");
    IRL_PUSH(viewer->arena, &into->command, is_opt ? program->path : "opt");
    add_plugins(viewer->arena, &irl_session_launch(session)->args, &into->command);
    IRL_PUSH(viewer->arena, &into->command,
             IRL_JOIN(viewer->arena, "-passes=", pass->name->argument));
    IRL_PUSH(viewer->arena, &into->command, "-disable-output");
    IRL_PUSH(viewer->arena, &into->command, into->input);
    into->caveat = "it runs on the whole module";
    if (!strchr(pass->name->argument, '<'))
        into->caveat = "it runs on the whole module, and without the pass's options";
}

const struct irl_failure_reader irl_llvm_failures = {
    .read = irl_llvm_read_error,
    .ir = &irl_ll_ir,
    .judge = judge,
    .function_of = function_of,
    .rerun = rerun,
};
