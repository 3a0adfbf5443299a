// Where a skipped call may enter the user's code, so that it can run at full speed until it does.
// Direct calls are read from the code. Computed ones lead to the functions and vtables that the
// call was handed. A library with no debug info may lead anywhere. Too many places do no harm.
#include "internal.h"
#include "irlens/script_frames.h"

#include <elf.h>

enum {
    PLACE_LIMIT = 256,
    FUNCTION_LIMIT = 3000,
    CODE_LIMIT = 1 << 16, // bytes of one function
    FRAME_LIMIT = 64,
    STACK_WORDS = 512,
    OBJECT_WORDS = 16,
    SLOT_LIMIT = 512,
    NEAR_DEPTH = 3,
    FAR_DEPTH = 8,
    OBJECT_LIMIT = 20000,
    REMOTE_OBJECT_LIMIT = 200,
    STUB_BYTES = 16,
};

struct reach {
    struct irl_session *session;
    struct irl_stop *stop;
    struct irl_unit *unit; // that the step is in
    struct irl_table seen;
    IRL_VEC(struct irl_function) functions; // skipped ones; those from `read` on are yet to be read
    size_t read;
    irl_addresses places;
    bool computes, uses_runtime, is_blind; // it calls by pointer; libc; code that cannot be read
};

static void reach_deinit(struct reach *reach)
{
    irl_table_deinit(&reach->seen);
}

static bool is_new(struct reach *reach, uint64_t address)
{
    if (irl_table_get(&reach->seen, address))
        return false;
    irl_table_put(&reach->seen, address, reach);
    return true;
}

static bool has_source(struct irl_module *module)
{
    return !irl_is_runtime(module) && irl_module_has_debug(module);
}

static uint64_t through_slot(struct irl_stop *stop, uint64_t slot, const char **symbol)
{
    struct irl_module *module = irl_modules_at(stop->modules, slot);
    uint64_t address, start = 0;
    if (!irl_read_word(stop, slot, &address) || !module ||
        irl_modules_at(stop->modules, address) != module ||
        (irl_modules_symbol_at(stop->modules, address, &start) && start == address))
        return address;
    *symbol = irl_module_import(module, slot, &address);
    return address;
}

uint64_t irl_reach_callee(struct irl_stop *stop, uint64_t address, const char **symbol)
{
    uint8_t code[STUB_BYTES];
    uint64_t slot =
        irl_arch_stub_slot(code, irl_read_some(stop, address, code, sizeof code), address);
    *symbol = NULL;
    return slot && !irl_modules_symbol_at(stop->modules, address, NULL)
               ? through_slot(stop, slot, symbol)
               : address;
}

static bool is_of_runtime(const struct reach *reach, const char *symbol, const char *name)
{
    if (irl_starts_with(symbol, "_Z"))
        return irl_starts_with(name, "std::") || irl_starts_with(name, "operator ");
    return !IRL_IS_LISTED(reach->session, c_functions, symbol);
}

// Where a function that the loader has not yet bound is, if debug info describes it; otherwise 0.
static uint64_t find_unbound(struct reach *reach, uint64_t stub, const char *symbol)
{
    struct irl_arena *arena = &reach->stop->arena;
    struct irl_code code = {.name = irl_function_name(arena, irl_demangle(arena, symbol)),
                            .looked_up = true};
    if (irl_code_role(reach->session, &code) == IRL_ROLE_PLUMBING)
        return 0;
    reach->uses_runtime = true;
    if (is_of_runtime(reach, symbol, code.name))
        return 0;
    uint64_t address;
    IRL_EACH(module, &reach->stop->modules->loaded)
        if (*module != irl_modules_at(reach->stop->modules, stub) && has_source(*module) &&
            (address = irl_module_function(*module, symbol)))
            return address;
    reach->is_blind = true;
    return 0;
}

static void add_function(struct reach *reach, uint64_t address)
{
    if (!irl_modules_is_code(reach->stop->modules, address) || !is_new(reach, address))
        return;
    struct irl_module *module = irl_modules_at(reach->stop->modules, address);
    struct irl_function function;
    const char *symbol;
    if (irl_is_runtime(module)) {
        reach->uses_runtime = true;
    } else if (!irl_function_at(reach->session, address, &function)) {
        uint64_t callee = irl_reach_callee(reach->stop, address, &symbol);
        add_function(reach, callee || !symbol ? callee : find_unbound(reach, address, symbol));
        reach->is_blind |= callee == address && !irl_module_has_debug(module);
    } else if (function.role == IRL_ROLE_USERS) {
        irl_function_places(reach->session, &function, &reach->stop->arena, &reach->places);
    } else if (function.role != IRL_ROLE_PLUMBING && irl_module_unit_at(module, address)) {
        IRL_PUSH(&reach->stop->arena, &reach->functions, function);
    } else {
        reach->is_blind |= function.role != IRL_ROLE_PLUMBING;
    }
}

// In a large program, reading each function's unit would take too long.
static bool may_inline_users_code(const struct reach *reach, const struct irl_function *function)
{
    const struct irl_code *code = &function->code;
    return irl_module_is_small(code->module) || strstr(function->symbol, "Ul") ||
           strstr(function->symbol, "$_") ||
           irl_module_unit_at(code->module, code->address) == reach->unit;
}

// Each byte is taken for the start of an instruction; only the starts of functions come of it.
static void read_code(struct reach *reach, uint64_t start, size_t size)
{
    size = IRL_MIN(size, CODE_LIMIT);
    const uint8_t *code = (const uint8_t *)irl_read_bytes(reach->stop, start, size);
    for (size_t at = 0; code && at < size; at++) {
        struct irl_arch_use use = irl_arch_use_at(code + at, size - at, start + at);
        const char *symbol = NULL;
        if (use.kind == IRL_USE_SLOT && irl_modules_at(reach->stop->modules, use.address))
            use.address = through_slot(reach->stop, use.address, &symbol);
        if (use.address)
            add_function(reach, use.address);
        reach->computes |= use.kind == IRL_USE_COMPUTED;
    }
}

static void read_functions(struct reach *reach)
{
    while (reach->read < IRL_MIN(reach->functions.count, FUNCTION_LIMIT) && !irl_interrupted()) {
        struct irl_function function = reach->functions.at[reach->read++];
        if (may_inline_users_code(reach, &function))
            irl_function_places(reach->session, &function, &reach->stop->arena, &reach->places);
        read_code(reach, function.code.address, function.size);
    }
    reach->is_blind |= reach->read < reach->functions.count;
}

// ---- What the call was handed ----

// A function that an object merely points to need not be called, so it does not make the call
// blind.
static void add_handed(struct reach *reach, uint64_t address)
{
    bool was_blind = reach->is_blind;
    add_function(reach, address);
    reach->is_blind = was_blind;
}

static void add_vtable(struct reach *reach, struct irl_module *module, uint64_t address)
{
    const struct irl_symbol *symbol;
    if (!irl_module_symbols_at(module, address, &symbol, 1) ||
        !irl_starts_with(symbol->name, "_ZTV"))
        return;
    uint64_t start = symbol->address + module->bias, slot;
    for (size_t i = 0; i < IRL_MIN(symbol->size / sizeof slot, SLOT_LIMIT); i++)
        if (irl_read_word(reach->stop, start + i * sizeof slot, &slot))
            add_handed(reach, slot);
}

static void add_words(struct reach *reach, uint64_t address, size_t count, irl_addresses *into)
{
    uint64_t word;
    for (size_t i = 0; i < count && irl_read_word(reach->stop, address + i * sizeof word, &word);
         i++)
        IRL_PUSH(&reach->stop->arena, into, word);
}

// Follows pointers breadth first. Vtables count up to `vtable_depth`, or one more if none gave any.
static void follow_words(struct reach *reach, irl_addresses words, int depth, int vtable_depth)
{
    IRL_AUTO_TABLE visited = {0};
    size_t budget = reach->stop->target->direct ? OBJECT_LIMIT : REMOTE_OBJECT_LIMIT,
           known = reach->places.count;
    for (int level = 0; level <= depth && reach->places.count < PLACE_LIMIT; level++) {
        bool with_vtables = level <= vtable_depth + (reach->places.count == known);
        irl_addresses next = {0};
        IRL_EACH(word, &words) {
            if (*word < IRL_PAGE_SIZE || irl_table_get(&visited, *word) || irl_interrupted())
                continue;
            irl_table_put(&visited, *word, reach);
            struct irl_module *module = irl_modules_at(reach->stop->modules, *word);
            const struct irl_segment *segment =
                module ? irl_module_segment_at(module, *word) : NULL;
            if (segment && has_source(module) && (segment->flags & PF_X))
                add_handed(reach, *word);
            else if (segment && has_source(module) && with_vtables)
                add_vtable(reach, module, *word);
            bool is_data = *word % sizeof *word == 0 && (!segment || (segment->flags & PF_W));
            const char *symbol = is_data && segment && !irl_is_runtime(module)
                                     ? irl_modules_symbol_at(reach->stop->modules, *word, NULL)
                                     : NULL;
            if (is_data && level < depth && budget && !irl_starts_with(symbol, "_ZT")) {
                budget--;
                add_words(reach, *word, OBJECT_WORDS, &next);
            }
        }
        read_functions(reach);
        words = next;
    }
}

// The arguments, and what the skipped frames have stored.
static irl_addresses words_of_call(struct reach *reach, const struct irl_frame *home)
{
    const struct irl_registers *registers =
        irl_frame_registers(irl_stack_frame(reach->stop, home->thread, 0));
    irl_addresses words = {0};
    for (size_t i = 0; i < IRL_COUNT(irl_arch.arguments); i++)
        IRL_PUSH(&reach->stop->arena, &words, registers->values[irl_arch.arguments[i]]);
    for (unsigned i = 0; home->index > 1 && i < irl_arch.unwound_count; i++)
        if (irl_arch.callee_saved >> i & 1)
            IRL_PUSH(&reach->stop->arena, &words, registers->values[i]);
    uint64_t low = registers->values[irl_arch.sp],
             high = irl_frame_registers(home)->values[irl_arch.sp];
    add_words(reach, low, IRL_MIN((high - low) / sizeof low, STACK_WORDS), &words);
    return words;
}

// ---- Everything ----

static void add_all(struct reach *reach, irl_addresses places)
{
    IRL_EACH(place, &places)
        IRL_PUSH(&reach->stop->arena, &reach->places, *place);
}

// All of the user's functions if they are few. Otherwise those that pointers lead to come first.
static void add_far_places(struct reach *reach, const struct irl_frame *home, irl_addresses words)
{
    size_t near = reach->places.count;
    bool complete = true;
    IRL_EACH(module, &reach->stop->modules->loaded)
        if (has_source(*module) && irl_module_is_small(*module))
            add_all(reach, irl_listed_places(reach->session, *module, NULL));
        else
            complete &= !has_source(*module);
    if (complete && reach->places.count <= PLACE_LIMIT)
        return;
    reach->places.count = near;
    follow_words(reach, words, FAR_DEPTH, FAR_DEPTH);
    if (reach->unit)
        add_all(reach, irl_listed_places(reach->session, home->module, reach->unit));
}

static void add_frames(struct reach *reach, const struct irl_frame *home)
{
    for (size_t i = 0; i < IRL_MIN(home->index, FRAME_LIMIT); i++) {
        const struct irl_frame *frame = irl_stack_frame(reach->stop, home->thread, i);
        if (frame->cfa == home->cfa)
            break;
        uint64_t start = frame->pc;
        if (frame->module && !irl_is_runtime(frame->module))
            irl_modules_symbol_at(reach->stop->modules, frame->pc - (i > 0), &start);
        add_function(reach, start);
        reach->is_blind |= !frame->module; // generated code
    }
}

// The skipped code is part of a function of the user's.
static void add_inlined_call(struct reach *reach, const struct irl_frame *home)
{
    struct irl_frame *call = irl_stack_frame(reach->stop, home->thread, home->index - 1);
    irl_inlined_places(reach->session, call->module, &call->function, 0, &reach->stop->arena,
                       &reach->places);
    Dwarf_Addr base, low, high;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&call->function, at, &base, &low, &high)) > 0;)
        read_code(reach, low + call->module->bias, high - low);
}

irl_addresses irl_reach_from_stack(struct irl_session *session, const struct irl_frame *home)
{
    IRL_CLEANUP(reach_deinit) struct reach reach = {session, session->stop, irl_frame_unit(home)};
    if (irl_stack_frame(reach.stop, home->thread, 0)->cfa == home->cfa)
        add_inlined_call(&reach, home);
    else
        add_frames(&reach, home);
    read_functions(&reach);
    if (reach.computes || reach.uses_runtime || reach.is_blind) {
        irl_stop_list_modules(reach.stop);
        irl_addresses words = words_of_call(&reach, home);
        // An engine reads the whole unit of each place, and a large program has many.
        follow_words(&reach, words, NEAR_DEPTH,
                     home->module && irl_module_is_small(home->module) ? NEAR_DEPTH : 1);
        if (reach.is_blind)
            add_far_places(&reach, home, words);
    }
    reach.places.count = IRL_MIN(reach.places.count, PLACE_LIMIT);
    return reach.places;
}

static void add_gateways(struct reach *reach, struct irl_module *module)
{
    size_t count;
    const struct irl_symbol *symbols = irl_module_symbols(module, &count);
    for (const struct irl_symbol *each = symbols; each < symbols + count; each++)
        if (each->type == STT_FUNC && IRL_IS_LISTED(reach->session, gateways, each->name) &&
            !strchr(each->name, '.'))
            IRL_PUSH(&reach->stop->arena, &reach->places, each->address + module->bias);
}

// A binding library's function is a gateway. One of the user's is an end.
static void add_callable(struct reach *reach, uint64_t address)
{
    struct irl_module *module = irl_modules_at(reach->stop->modules, address);
    struct irl_function function;
    if (!module || !is_new(reach, address) ||
        IRL_IS_LISTED(reach->session, libraries, module->path) || !has_source(module) ||
        !irl_function_at(reach->session, address, &function))
        return;
    if (function.role == IRL_ROLE_USERS)
        irl_function_places(reach->session, &function, &reach->stop->arena, &reach->places);
    else
        IRL_PUSH(&reach->stop->arena, &reach->places, address);
}

irl_addresses irl_reach_from_script(struct irl_session *session)
{
    IRL_CLEANUP(reach_deinit) struct reach reach = {session, session->stop};
    bool complete = true;
    irl_stop_list_modules(reach.stop);
    IRL_EACH(module, &reach.stop->modules->loaded) {
        if (IRL_IS_LISTED(session, libraries, (*module)->path) || !has_source(*module))
            continue;
        irl_addresses places = {0};
        if (irl_module_is_small(*module))
            places = irl_listed_places(session, *module, NULL);
        bool fits =
            irl_module_is_small(*module) && reach.places.count + places.count <= PLACE_LIMIT;
        if (fits)
            add_all(&reach, places);
        complete &= fits;
    }
    if (complete)
        return reach.places;
    IRL_EACH(module, &reach.stop->modules->loaded)
        add_gateways(&reach, *module);
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks) {
        irl_addresses callable = {0};
        if (framework->interpreter)
            callable = framework->interpreter->native_functions(&session->viewer);
        IRL_EACH(address, &callable)
            add_callable(&reach, *address);
    }
    return reach.places;
}

irl_addresses irl_reach_from_line(struct irl_session *session, const struct irl_frame *frame)
{
    IRL_CLEANUP(reach_deinit) struct reach reach = {session, session->stop};
    if (frame->source.end > frame->pc)
        read_code(&reach, frame->pc, frame->source.end - frame->pc);
    return reach.places;
}

bool irl_reach_is_possible(struct irl_session *session, const struct irl_frame *home,
                           uint64_t address)
{
    IRL_CLEANUP(reach_deinit) struct reach reach = {session, session->stop, irl_frame_unit(home)};
    add_function(&reach, address);
    read_functions(&reach);
    return reach.places.count || reach.computes || reach.is_blind ||
           (reach.uses_runtime && !reach.functions.count);
}
