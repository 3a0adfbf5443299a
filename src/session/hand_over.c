// When the native engine hands over to a debugger. That can take many seconds, and makes each later
// stop slower, so a name that no debugger could know is no reason.
#include "internal.h"

#include <dwarf.h>
#include <elf.h>

// ---- Macros ----

struct macro_search {
    const char *text;
    Dwarf *dwarf;
    bool found;
};

static bool has_word(const char *text, const char *word, size_t length)
{
    for (const char *at = text; (at = memmem(at, strlen(at), word, length)); at++)
        if ((at == text || !irl_is_word_char(at[-1])) && !irl_is_word_char(at[length]))
            return true;
    return false;
}

static int look_at_macro(Dwarf_Macro *macro, void *arg)
{
    struct macro_search *search = arg;
    unsigned opcode = 0;
    size_t count = 0;
    Dwarf_Attribute text;
    Dwarf_Word table;
    dwarf_macro_opcode(macro, &opcode);
    dwarf_macro_getparamcnt(macro, &count);
    const char *definition =
        count == 2 && dwarf_macro_param(macro, 1, &text) == 0 ? dwarf_formstring(&text) : NULL;
    if (opcode == DW_MACRO_import && dwarf_macro_param1(macro, &table) == 0)
        dwarf_getmacros_off(search->dwarf, table, look_at_macro, search, DWARF_GETMACROS_START);
    else if (definition && *definition)
        search->found = has_word(search->text, definition, strcspn(definition, " ("));
    return search->found ? DWARF_CB_ABORT : DWARF_CB_OK;
}

// Macros that libdw cannot read may have any name.
bool irl_text_has_macro(struct irl_frame *frame, const char *text)
{
    Dwarf_Die unit;
    if (!dwarf_diecu(&frame->function, &unit, NULL, NULL))
        return false;
    struct macro_search search = {text, dwarf_cu_getdwarf(unit.cu)};
    return dwarf_getmacros(&unit, look_at_macro, &search, DWARF_GETMACROS_START) < 0 ||
           search.found;
}

// ---- Symbols ----

// A watch on a local that is out of scope must not be taken for a member or a function elsewhere.
static bool has_symbol(struct irl_session *session, const char *name, bool is_function)
{
    struct irl_arena *arena = &session->stop->arena;
    const char *last = irl_simple_name(arena, name);
    bool may_be_mangled = is_function || strstr(name, "::");
    const char *mangled = irl_arena_format(arena, "%zu%s", strlen(last), last);
    IRL_EACH(module, &session->target->modules->loaded) {
        size_t count;
        const struct irl_symbol *symbols = irl_module_symbols(*module, &count);
        for (const struct irl_symbol *each = symbols; each < symbols + count; each++) {
            bool is_data = each->type == STT_OBJECT || each->type == STT_TLS;
            if (is_data != is_function &&
                (irl_equal(each->name, last) || (may_be_mangled && strstr(each->name, mangled))))
                return true;
        }
    }
    return false;
}

bool irl_debugger_may_know(struct irl_session *session, const char *name, bool is_function)
{
    if (!session->engine->ops->hand_over)
        return true;
    if (name[0] == '$')
        return name[1] == '_' || irl_arch_is_register(name + 1);
    return strstr(name, "operator") || strchr(name, '~') || has_symbol(session, name, is_function);
}

// ---- Debug info ----

// Only what is in the file itself, since a separate one may have to be downloaded.
static void open_debug_info_of_stop(struct irl_session *session)
{
    struct irl_registers registers;
    if (!irl_succeeded(
            session->engine->ops->registers(session->engine, session->halt.thread, &registers)))
        return;
    struct irl_module *module =
        irl_modules_at(session->target->modules, registers.values[irl_arch.pc]);
    if (module && irl_module_embeds_debug(module))
        irl_stack_frame(session->stop, session->halt.thread, 0);
}

void irl_session_hand_over_if_unreadable(struct irl_session *session)
{
    struct irl_engine *engine = session->engine;
    if (!engine->ops->hand_over || session->has_asked_for_debugger ||
        session->launch.engine.unattended)
        return;
    if (session->state == IRL_SESSION_STOPPED)
        open_debug_info_of_stop(session);
    const char *need = session->target->foreign ? "a program for another processor" : NULL;
    IRL_EACH(module, &session->target->modules->loaded)
        if (!need && irl_module_debug_problem(*module) && !(*module)->change)
            need = IRL_JOIN(&session->arena, "the debug info of ", (*module)->name);
    if (!need || !irl_succeeded(irl_session_hold(session)))
        return;
    session->has_asked_for_debugger = true;
    struct irl_error *error = irl_engine_need_debugger(engine, need);
    if (error)
        irl_session_say(session, "irlens: %s", error->message);
    else if (session->stop)
        irl_stop_forget(session->stop);
    irl_error_destroy(error);
}
