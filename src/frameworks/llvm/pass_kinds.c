// What LLVM's two pass managers share: the classes of passes, their names, and their runs.
#include "passes.h"

/** A pass that a pipeline's text has made. One class may answer to several names. */
struct parsed_pass {
    const struct irl_ll_pass_kind *kind;
    const char *text;
    struct irl_pass_name *name; // once it has begun
};

struct kinds {
    struct irl_table by_key;
    struct irl_table parsed; // by the addresses of the passes
    struct irl_arena arena;
};

static void deinit(void *state)
{
    struct kinds *kinds = state;
    irl_table_deinit(&kinds->by_key);
    irl_table_deinit(&kinds->parsed);
    irl_arena_deinit(&kinds->arena);
}

static struct kinds *kinds_of(struct irl_session *session)
{
    static const struct irl_hook_state type = {sizeof(struct kinds), deinit};
    return irl_hook_state(session, &type);
}

struct irl_ll_pass_kind *irl_ll_pass_kind(struct irl_session *session, uint64_t key)
{
    struct kinds *kinds = kinds_of(session);
    struct irl_ll_pass_kind *kind = irl_table_get(&kinds->by_key, key);
    if (!kind) {
        kind = IRL_NEW(&kinds->arena, struct irl_ll_pass_kind);
        irl_table_put(&kinds->by_key, key, kind);
    }
    return kind;
}

void irl_ll_note_parsed(struct irl_session *session, struct irl_ll_pass_kind *kind, uint64_t object,
                        const char *text, bool only_if_new)
{
    struct kinds *kinds = kinds_of(session);
    struct parsed_pass *parsed = irl_table_get(&kinds->parsed, object);
    if (parsed && parsed->kind == kind && only_if_new)
        return;
    if (!parsed)
        irl_table_put(&kinds->parsed, object, parsed = IRL_NEW(&kinds->arena, struct parsed_pass));
    *parsed = (struct parsed_pass){kind, irl_history_keep_text(irl_session_history(session), text)};
    if (!kind->parsed_as)
        kind->parsed_as = parsed->text;
    else if (!irl_equal(kind->parsed_as, text))
        kind->parsed_as = "";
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
// @param parsed The text in a pipeline that has made the pass, or NULL.
static struct irl_pass_name *name_of(struct irl_session *session,
                                     const struct irl_ll_pass_kind *kind, const char *parsed)
{
    struct irl_history *history = irl_session_history(session);
    struct irl_arena *arena = &irl_hook_stop(session)->arena;
    const char *argument = kind->argument;
    const char *text = parsed;
    if (!text && !argument && !irl_equal(kind->parsed_as, ""))
        text = kind->parsed_as; // a plug-in may also add its pass to a default pipeline
    if (text && !argument)
        argument = irl_arena_strndup(arena, text, strcspn(text, "<"));
    if (!text)
        text = argument;
    const char *texts[] = {text, kind->class_name, kind->title};
    uint64_t key = irl_hash_text(IRL_LL_PASS_PREFIX);
    for (size_t i = 0; i < IRL_COUNT(texts); i++)
        key = texts[i] ? irl_hash(key, texts[i], strlen(texts[i])) : key;
    struct irl_pass_name *name = irl_history_name(history, key);
    if (name->shown)
        return name;
    name->argument = text;
    name->class_name = kind->class_name;
    name->prefix = IRL_LL_PASS_PREFIX;
    name->needs_prefix = irl_has_front_passes(session);
    irl_history_spell(history, name, argument);
    if (!irl_equal(text, argument))
        irl_history_spell(history, name, text);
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
    struct parsed_pass *parsed = irl_table_get(&kinds_of(session)->parsed, object);
    if (parsed && parsed->kind != kind) // another pass has had its address
        parsed = NULL;
    struct irl_pass_name **name = parsed ? &parsed->name : &kind->name;
    if (!*name)
        *name = name_of(session, kind, parsed ? parsed->text : NULL);
    into->ir = unit->kind == LL_MACHINE_UNIT ? &irl_ll_machine_ir : &irl_ll_ir;
    into->name = *name;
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
