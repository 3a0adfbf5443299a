// What LLVM's two pass managers share: the classes of passes, their names, and their runs.
#include "passes.h"

struct kinds {
    struct irl_table by_key;
    struct irl_arena arena;
};

static void deinit(void *state)
{
    struct kinds *kinds = state;
    irl_table_deinit(&kinds->by_key);
    irl_arena_deinit(&kinds->arena);
}

struct irl_ll_pass_kind *irl_ll_pass_kind(struct irl_session *session, uint64_t key)
{
    static const struct irl_hook_state type = {sizeof(struct kinds), deinit};
    struct kinds *kinds = irl_hook_state(session, &type);
    struct irl_ll_pass_kind *kind = irl_table_get(&kinds->by_key, key);
    if (!kind) {
        kind = IRL_NEW(&kinds->arena, struct irl_ll_pass_kind);
        irl_table_put(&kinds->by_key, key, kind);
    }
    return kind;
}

bool irl_ll_passes_are_wanted(struct irl_session *session)
{
    return irl_back_end_is_asked_for(session,
                                     &(struct irl_pass_manager){.prefix = IRL_LL_PASS_PREFIX});
}

bool irl_ll_passes_are_still_wanted(struct irl_session *session)
{
    if (irl_ll_passes_are_wanted(session))
        return true;
    irl_hooks_sync(session);
    return false;
}

static void spell_class(struct irl_history *history, struct irl_arena *arena,
                        struct irl_pass_name *name, const char *class_name)
{
    irl_history_spell(history, name, irl_simple_name(arena, class_name));
    irl_history_spell(history, name, irl_without_anonymous(class_name));
    irl_history_spell(history, name, class_name);
    if (!irl_starts_with(class_name, "llvm::")) // which a pass leaves out of its own name
        irl_history_spell(history, name, IRL_JOIN(arena, "llvm::", class_name));
}

// A class may be in several libraries, and run on several kinds of unit. It has one name.
static struct irl_pass_name *name_of(struct irl_session *session,
                                     const struct irl_ll_pass_kind *kind)
{
    struct irl_history *history = irl_session_history(session);
    struct irl_arena *arena = &irl_hook_stop(session)->arena;
    const char *argument = kind->argument;
    if (!argument && !irl_equal(kind->parsed_as, ""))
        argument = kind->parsed_as;
    const char *texts[] = {argument, kind->class_name, kind->title};
    uint64_t key = irl_hash_text(IRL_LL_PASS_PREFIX);
    for (size_t i = 0; i < IRL_COUNT(texts); i++)
        key = texts[i] ? irl_hash(key, texts[i], strlen(texts[i])) : key;
    struct irl_pass_name *name = irl_history_name(history, key);
    if (name->shown)
        return name;
    name->argument = argument;
    name->class_name = kind->class_name;
    name->prefix = IRL_LL_PASS_PREFIX;
    name->needs_prefix = irl_has_front_passes(session);
    irl_history_spell(history, name, argument);
    if (kind->class_name)
        spell_class(history, arena, name, kind->class_name);
    irl_history_spell(history, name, kind->title);
    if (!name->shown)
        irl_history_spell(history, name, "(unnamed)");
    return name;
}

void irl_ll_describe_pass(struct irl_session *session, struct irl_ll_pass_kind *kind,
                          uint64_t object, const struct irl_ll_unit *unit, struct irl_pass *into)
{
    if (!kind->name)
        kind->name = name_of(session, kind);
    into->ir = unit->kind == LL_MACHINE_UNIT ? &irl_ll_machine_ir : &irl_ll_ir;
    into->name = kind->name;
    into->subject = unit->address;
    into->object = object;
}

void irl_ll_begin_pass(struct irl_session *session, const struct irl_hooked_call *call,
                       struct irl_ll_pass_kind *kind, uint64_t object,
                       const struct irl_ll_unit *unit)
{
    struct irl_pass pass = {.ends_on_return = true};
    irl_ll_describe_pass(session, kind, object, unit, &pass);
    irl_ll_take_over_ir(session, call, unit, &pass);
    irl_pass_begin(session, call, &pass);
    // An adaptor, which is not hooked, may be called next from the same place. The stack would then
    // look as if this pass were still running.
    struct irl_hooked_call *kept = irl_call_at(session, call->hook, call->cfa);
    if (kept && !kept->awaited)
        irl_call_await(session, kept);
}

void irl_ll_end_pass(struct irl_session *session, struct irl_hooked_call *call, uint64_t result)
{
    (void)result;
    struct irl_pass *pass = call->pass;
    bool is_machine = pass->ir == &irl_ll_machine_ir;
    struct irl_ll_unit *unit = irl_ll_unit(irl_hook_viewer(session), pass->subject, is_machine);
    unit->has_run = true;
    irl_pass_end(session, pass);
    irl_ll_note_ended_pass(session, call, unit);
}
