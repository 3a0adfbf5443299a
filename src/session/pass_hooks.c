// Where MLIR begins and ends a pass, and what it calls it.
#include "passes.h"

enum { NAME_LIMIT = 256 };

// A pass's names are the results of virtual functions, which may not be called. Each only returns a
// literal, so its code tells which.

enum { GET_NAME_SLOT = 2, GET_ARGUMENT_SLOT = 4, BARE_CODE_SIZE = 24, CODE_LIMIT = 160 };

static const char *literal_at(struct irl_stop *stop, uint64_t address)
{
    const struct irl_module *module = irl_modules_at(stop->modules, address);
    const struct irl_segment *segment = module ? irl_module_segment_at(module, address) : NULL;
    const char *text =
        segment && !(segment->flags & PF_W) ? irl_read_string(stop, address, NAME_LIMIT) : NULL;
    for (const char *c = text; c && *c; c++)
        if (!(irl_is_word_char(*c) || strchr("-.:", *c)) || *c & 0x80)
            return NULL;
    return text;
}

static size_t code_size(struct irl_stop *stop, uint64_t function)
{
    struct irl_module *module = irl_modules_at(stop->modules, function);
    const struct irl_symbol *symbol;
    return module && irl_module_symbols_at(module, function, &symbol, 1)
               ? IRL_MIN(symbol->size, CODE_LIMIT)
               : BARE_CODE_SIZE;
}

static const char *literal_of(struct irl_session *session, uint64_t vtable, size_t slot)
{
    struct irl_stop *stop = session->stop;
    uint64_t function, address;
    uint8_t code[CODE_LIMIT];
    irl_read_word(stop, vtable + slot * sizeof function, &function);
    size_t size = irl_read_some(stop, function, code, code_size(stop, function));
    for (size_t at = 0; at < size; at++) {
        if (!irl_arch_address_operand(code + at, size - at, function + at, &address))
            continue;
        const char *text = literal_at(stop, address);
        if (!text && irl_read_word(stop, address, &address)) // a constant StringRef
            text = literal_at(stop, address);
        if (text)
            return *text ? irl_arena_strdup(&session->arena, text) : NULL;
    }
    return NULL;
}

// An adaptor only runs other passes on the ops inside its own. It gets no `shown` name.
static const struct irl_pass_name *mlir_name(struct irl_session *session, uint64_t vtable)
{
    struct irl_arena *arena = &session->arena;
    struct irl_pass_name *name = irl_pass_name_for(session, vtable);
    if (name->shown || name->class_name)
        return name;
    const char *class = irl_arena_strdup(arena, irl_class_of_vtable(session->stop, vtable));
    name->class_name = class;
    if (irl_equal(class, "mlir::detail::OpToOpPassAdaptor"))
        return name;
    name->argument = literal_of(session, vtable, GET_ARGUMENT_SLOT);
    const char *own = literal_of(session, vtable, GET_NAME_SLOT);
    const char *all[] = {name->argument, own, class ? irl_simple_name(arena, class) : NULL,
                         irl_without_anonymous(class), class};
    for (size_t i = 0; i < IRL_COUNT(all); i++)
        if (all[i])
            IRL_PUSH(arena, &name->all, all[i]);
    if (!name->all.count)
        IRL_PUSH(arena, &name->all, "(unnamed)");
    name->shown = name->all.at[0];
    name->class_name = class ? class : own;
    return name;
}

// Its arguments begin with the pass and the op.
static void enter_mlir(struct irl_session *session, struct irl_hooked_call *call)
{
    uint64_t vtable;
    irl_read_word(session->stop, call->arguments[0], &vtable);
    const struct irl_pass_name *name = mlir_name(session, vtable);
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
