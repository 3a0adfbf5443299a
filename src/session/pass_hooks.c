// Where TVM and MLIR begin and end a pass, and what each calls it.
#include "passes.h"

enum { NAME_LIMIT = 256 };

// ---- TVM. Pass::operator() calls both hooks, with handles of the context, the module and the
// pass's info. A pass lasts as long as that call does. ----

static uint64_t object_of(struct irl_session *session, const struct irl_hooked_call *call,
                          size_t argument)
{
    uint64_t object;
    irl_read_word(session->stop, call->arguments[argument], &object);
    return object;
}

static struct irl_pass read_tvm_pass(struct irl_session *session,
                                     const struct irl_hooked_call *call)
{
    uint64_t info = object_of(session, call, 2);
    const char *text = irl_tvm_pass_name(&session->viewer, info);
    text = text && *text ? text : "(unnamed)";
    struct irl_pass_name *name = irl_pass_name_for(session, irl_hash_text(text));
    if (!name->shown) {
        IRL_AUTO_BUF valid = {0};
        irl_buf_add_escaped(&valid, text, IRL_MIN(strlen(text), NAME_LIMIT));
        name->shown = irl_arena_strdup(&session->arena, irl_buf_text(&valid));
        IRL_PUSH(&session->arena, &name->all, name->shown);
        if (strchr(name->shown, '.')) // the part before it changes from release to release
            IRL_PUSH(&session->arena, &name->all, strrchr(name->shown, '.') + 1);
    }
    return (struct irl_pass){name, .subject = object_of(session, call, 1), .info = info};
}

static struct irl_hooked_call caller_of(struct irl_session *session,
                                        const struct irl_hooked_call *call)
{
    struct irl_hooked_call caller = *call;
    const struct irl_frame *frame;
    for (size_t i = 0; (frame = irl_stack_frame(session->stop, call->thread, i)) &&
                       (frame->cfa <= call->cfa || frame->is_tail_call);)
        i++;
    caller.awaited = false;
    caller.cfa = frame ? frame->cfa : call->cfa;
    irl_read_word(session->stop, irl_arch_return_slot(caller.cfa), &caller.return_address);
    return caller;
}

static void begin_tvm(struct irl_session *session, struct irl_hooked_call *call, uint64_t runs)
{
    if (!(uint8_t)runs)
        return;
    struct irl_hooked_call caller = caller_of(session, call);
    irl_calls_prune(session, &caller);
    struct irl_pass pass = read_tvm_pass(session, call);
    pass.functions = irl_tvm_functions(&session->viewer, pass.subject);
    irl_pass_begin(session, &caller, pass);
}

// Only an instrument can make the hook say that the pass is not to run.
static void enter_tvm(struct irl_session *session, struct irl_hooked_call *call)
{
    if (irl_tvm_is_instrumented(&session->viewer, object_of(session, call, 0)))
        irl_call_await(session, irl_call_keep(session, call));
    else
        begin_tvm(session, call, true);
}

static void end_tvm(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_pass now = read_tvm_pass(session, call);
    uint64_t cfa = caller_of(session, call).cfa;
    IRL_EACH(each, &session->hooks.calls) {
        struct irl_pass *pass = (*each)->data;
        if ((*each)->hook != &irl_tvm_pass_begins || (*each)->thread != call->thread ||
            (*each)->cfa != cfa || !pass || pass->name != now.name)
            continue;
        pass->subject = now.subject;
        irl_pass_end(session, pass);
        return;
    }
    irl_pass_end(session, &now); // it began before the hooks were there
}

const struct irl_hook irl_tvm_pass_begins = {
    (const char *const[]){"_ZNK3tvm9transform11PassContext20InstrumentBeforePassE*", NULL},
    enter_tvm, begin_tvm, irl_pass_forget};
const struct irl_hook irl_tvm_pass_ends = {
    (const char *const[]){"_ZNK3tvm9transform11PassContext19InstrumentAfterPassE*", NULL}, end_tvm};

// ---- MLIR. A pass's names are the results of virtual functions, which may not be called. Each
// only returns a literal, so its code tells which. ----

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
    const struct irl_pass_name *name = mlir_name(session, object_of(session, call, 0));
    struct irl_pass pass = {name, .mlir = true, .subject = call->arguments[1]};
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
