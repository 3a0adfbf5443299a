// Where MLIR begins and ends a pass, and what it calls it.
#include "passes.h"

#include "irlens/emulator.h"

enum { NAME_LIMIT = 256, SLOT_LIMIT = 16, ALIAS_LIMIT = 8 };

// A pass's names are the results of virtual functions. Most return a literal, but a pass that was
// made in Python or with the C API keeps its names in members.
static const struct getter {
    const char *symbol_end;
    size_t usual_slot;
} get_name = {"7getNameEv", 2}, get_argument = {"11getArgumentEv", 4};

static bool has_symbol(struct irl_stop *stop, uint64_t function, const char *end)
{
    struct irl_module *module = irl_modules_at(stop->modules, function);
    const struct irl_symbol *symbols[ALIAS_LIMIT];
    size_t count = module ? irl_module_symbols_at(module, function, symbols, ALIAS_LIMIT) : 0;
    for (size_t i = 0; i < count; i++)
        if (irl_ends_with(symbols[i]->name, end))
            return true;
    return false;
}

static uint64_t function_in(struct irl_stop *stop, uint64_t vtable, size_t slot)
{
    uint64_t function;
    irl_read_word(stop, vtable + slot * sizeof function, &function);
    return function;
}

static uint64_t find_getter(struct irl_stop *stop, uint64_t vtable, const struct getter *getter)
{
    uint64_t usual = function_in(stop, vtable, getter->usual_slot);
    if (has_symbol(stop, usual, getter->symbol_end))
        return usual;
    for (size_t slot = 0; slot < SLOT_LIMIT; slot++) {
        uint64_t function = function_in(stop, vtable, slot);
        if (!irl_modules_is_code(stop->modules, function)) // the next vtable begins
            break;
        if (has_symbol(stop, function, getter->symbol_end))
            return function;
    }
    return usual;
}

// In the stop's arena; NULL if it is empty or no name.
static const char *name_from(struct irl_stop *stop, uint64_t pass, uint64_t vtable,
                             const struct getter *getter)
{
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    struct irl_emulated_call call = {find_getter(stop, vtable, getter), {pass}};
    char bytes[NAME_LIMIT];
    if (irl_emulator_call(emulator, &call))
        return NULL;
    size_t length = IRL_MIN(call.results[1], sizeof bytes);
    if (!length || !irl_emulator_read(emulator, call.results[0], bytes, length) ||
        memchr(bytes, '\0', length))
        return NULL;
    IRL_AUTO_BUF valid = {0};
    irl_buf_add_escaped(&valid, bytes, length);
    return irl_arena_strdup(&stop->arena, irl_buf_text(&valid));
}

static void add_spelling(struct irl_session *session, struct irl_pass_name *name, const char *text)
{
    if (text)
        IRL_PUSH(&session->arena, &name->all, irl_arena_strdup(&session->arena, text));
}

// An adaptor only runs other passes on the ops inside its own. It gets no `shown` name.
static const struct irl_pass_name *mlir_name(struct irl_session *session, uint64_t pass)
{
    struct irl_stop *stop = session->stop;
    uint64_t vtable;
    irl_read_word(stop, pass, &vtable);
    const char *argument = name_from(stop, pass, vtable, &get_argument);
    const char *own = name_from(stop, pass, vtable, &get_name);
    const char *both = IRL_JOIN(&stop->arena, argument ? argument : "", "\n", own ? own : "");
    struct irl_pass_name *name = irl_pass_name_for(session, irl_hash(vtable, both, strlen(both)));
    if (name->shown || name->class_name)
        return name;
    const char *class = irl_class_of_vtable(stop, vtable);
    bool is_external = own && irl_equal(class, "mlir::ExternalPass");
    name->class_name = irl_arena_strdup(&session->arena, class && !is_external ? class : own);
    if (irl_equal(name->class_name, "mlir::detail::OpToOpPassAdaptor"))
        return name;
    name->argument = irl_arena_strdup(&session->arena, argument);
    add_spelling(session, name, argument);
    if (own && !is_external && strstr(own, "::")) // PassWrapper gives the name of the class
        add_spelling(session, name, irl_simple_name(&stop->arena, own));
    add_spelling(session, name, own);
    add_spelling(session, name, class ? irl_simple_name(&stop->arena, class) : NULL);
    add_spelling(session, name, irl_without_anonymous(class));
    add_spelling(session, name, class);
    if (!name->all.count)
        add_spelling(session, name, "(unnamed)");
    name->shown = name->all.at[0];
    return name;
}

// Its arguments begin with the pass and the op.
static void enter_mlir(struct irl_session *session, struct irl_hooked_call *call)
{
    const struct irl_pass_name *name = mlir_name(session, call->arguments[0]);
    struct irl_pass pass = {name, .mlir = true, .ends_on_return = true,
                            .subject = call->arguments[1]};
    struct irl_hooked_call *kept =
        name->shown ? irl_pass_begin(session, call, pass) : irl_call_keep(session, call);
    if (name->shown && irl_pass_end_is_wanted(session, name))
        irl_call_await(session, kept);
}

static void leave_mlir(struct irl_session *session, struct irl_hooked_call *call,
                       uint64_t succeeded)
{
    struct irl_pass *pass = call->data;
    pass->failed = !(uint8_t)succeeded;
    irl_pass_end(session, pass);
}

const struct irl_hook irl_mlir_pass_runs = {
    (const char *const[]){"_ZN4mlir6detail17OpToOpPassAdaptor3runE*", NULL}, enter_mlir, leave_mlir,
    irl_pass_forget};
