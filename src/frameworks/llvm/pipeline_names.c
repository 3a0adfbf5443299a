// What passes are called in a pipeline. Only a PassBuilder knows, and few programs ask it. So one
// is made in the interpreter.
#include "irlens/stripped.h"
#include "passes.h"

enum { WORD = 8, NAME_LIMIT = 256, ROOM = 1 << 14 };

// Gives the PassInstrumentationCallbacks of a new PassBuilder, or 0.
static uint64_t make_registry(struct irl_emulator *emulator, struct irl_module *library)
{
    size_t count;
    const struct irl_symbol *symbol = irl_module_symbols(library, &count), *end = symbol + count;
    while (symbol < end && !irl_starts_with(symbol->name, "_ZN4llvm11PassBuilderC2E"))
        symbol++;
    if (symbol == end)
        return 0;
    // Zeros are empty options. The target machine is null, and the callbacks come two after it.
    struct irl_emulated_call call = {library->bias + symbol->address};
    uint64_t context = irl_emulator_place_word(emulator, irl_emulator_allocate(emulator, ROOM));
    for (size_t i = 0; i < IRL_CPU_ARGUMENTS; i++)
        call.arguments[i] = irl_emulator_allocate(emulator, ROOM);
    size_t machine = strstr(symbol->name, "C2ERNS_11LLVMContextE") ? 2 : 1;
    call.arguments[1] = context;
    call.arguments[machine] = 0;
    return irl_emulator_call(emulator, &call) ? 0 : call.arguments[machine + 2];
}

/** Pipeline names, by the hash of a class's name. Its seed is an address in their library. */
struct arguments {
    struct irl_table by_class;
    struct irl_set asked; // those seeds
};

static void deinit_arguments(void *state)
{
    struct arguments *arguments = state;
    irl_table_deinit(&arguments->by_class);
    irl_set_deinit(&arguments->asked);
}

// The registry lasts only for this stop. So all that looks like a StringRef in it is looked up.
static void read_registry(struct irl_session *session, uint64_t look_up, struct irl_table *into)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_module *library = irl_modules_at(stop->modules, look_up);
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t registry = make_registry(emulator, library);
    if (!registry)
        return;
    irl_emulator_call(emulator, &(struct irl_emulated_call){look_up, {registry}}); // fills it in
    struct irl_set seen = {0};
    for (uint64_t at = registry, end = irl_emulator_allocate(emulator, 0); at < end; at += WORD) {
        uint64_t text = irl_emulator_word(emulator, at);
        if (text < library->low || text >= library->high)
            continue;
        uint64_t length = irl_emulator_word(emulator, at + WORD);
        char class_name[NAME_LIMIT];
        struct irl_emulated_call call = {look_up, {registry, text, length}};
        if (length > sizeof class_name || !irl_set_add(&seen, text) ||
            !irl_read(stop, text, class_name, length) || irl_emulator_call(emulator, &call))
            continue;
        const char *argument = irl_ll_returned_name(stop, emulator, &call);
        if (argument)
            irl_table_put(into, irl_hash(look_up, class_name, length),
                          (void *)irl_history_keep_text(irl_session_history(session), argument));
    }
    irl_set_deinit(&seen);
}

// ---- In a stripped library ----

// The constructor leaves the work to a lambda, whose captures are the builder and the registry.
// Zeros do for both. That is then a map from a StringRef to a std::string. @return its size.
static size_t read_lambda(struct irl_session *session, struct irl_module *library, uint64_t lambda,
                          struct irl_table *into)
{
    struct irl_stop *stop = irl_hook_stop(session);
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t registry = irl_emulator_allocate(emulator, ROOM), captures[] = {registry, registry};
    struct irl_emulated_call call = {lambda, {irl_emulator_allocate(emulator, sizeof captures)}};
    irl_emulator_write(emulator, call.arguments[0], captures, sizeof captures);
    if (irl_emulator_call(emulator, &call))
        return 0;
    size_t count = 0;
    for (uint64_t at = registry, end = irl_emulator_allocate(emulator, 0); at < end; at += WORD) {
        struct {
            uint64_t text, length;
        } pair[2];
        char class_name[NAME_LIMIT];
        if (!irl_emulator_read(emulator, at, pair, sizeof pair) || pair[0].text < library->low ||
            pair[0].text >= library->high || pair[0].length > sizeof class_name ||
            pair[1].text - registry >= end - registry ||
            !irl_read(stop, pair[0].text, class_name, pair[0].length))
            continue;
        struct irl_emulated_call name = {.results = {pair[1].text, pair[1].length}};
        const char *argument = irl_ll_returned_name(stop, emulator, &name);
        if (!argument)
            continue;
        irl_table_put(into, irl_hash(library->low, class_name, pair[0].length),
                      (void *)irl_history_keep_text(irl_session_history(session), argument));
        count++;
    }
    return count;
}

// The lambda is one of the few functions that have the name of every pass.
static void read_stripped(struct irl_session *session, struct irl_module *library,
                          struct irl_table *into)
{
    IRL_AUTO_STRIPPED *code = irl_stripped_create(library);
    irl_addresses users =
        code ? irl_stripped_users_of_text(code, "no-op-cgscc") : (irl_addresses){0};
    IRL_EACH(user, &users)
        if (read_lambda(session, library, *user, into))
            return;
    irl_session_warn(session, "LLVM's passes in %s answer only to the names of their classes",
                     library->name);
}

// ---- Either ----

const char *irl_ll_pipeline_name(struct irl_session *session, struct irl_module *library,
                                 const char *class_name)
{
    static const struct irl_hook_state type = {sizeof(struct arguments), deinit_arguments};
    struct arguments *arguments = irl_hook_state(session, &type);
    uint64_t look_up = irl_ll_function(
        irl_hook_stop(session), library,
        "_ZN4llvm28PassInstrumentationCallbacks23getPassNameForClassNameENS_9StringRefE");
    bool is_stripped = irl_ll_recovered(library);
    uint64_t seed = is_stripped ? library->low : look_up;
    if (!seed || !class_name)
        return NULL;
    if (irl_set_add(&arguments->asked, seed)) {
        if (is_stripped)
            read_stripped(session, library, &arguments->by_class);
        else
            read_registry(session, look_up, &arguments->by_class);
    }
    return irl_table_get(&arguments->by_class, irl_hash(seed, class_name, strlen(class_name)));
}
