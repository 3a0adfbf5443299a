// What passes are called in a pipeline. Only a PassBuilder knows, and few programs ask it. So one
// is made in the interpreter.
#include "passes.h"

enum { WORD = 8, NAME_LIMIT = 256 };

// Gives the PassInstrumentationCallbacks of a new PassBuilder, or 0.
static uint64_t make_registry(struct irl_emulator *emulator, struct irl_module *library)
{
    enum { ROOM = 1 << 14 };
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

/** Pipeline names, by the hash of a class's name. Its seed is the function that looks one up. */
struct arguments {
    struct irl_table by_class;
    struct irl_set asked; // those functions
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

const char *irl_ll_pipeline_name(struct irl_session *session, struct irl_module *library,
                                 const char *class_name)
{
    static const struct irl_hook_state type = {sizeof(struct arguments), deinit_arguments};
    struct arguments *arguments = irl_hook_state(session, &type);
    uint64_t look_up = irl_ll_function(
        irl_hook_stop(session), library,
        "_ZN4llvm28PassInstrumentationCallbacks23getPassNameForClassNameENS_9StringRefE");
    if (!look_up || !class_name)
        return NULL;
    if (irl_set_add(&arguments->asked, look_up))
        read_registry(session, look_up, &arguments->by_class);
    return irl_table_get(&arguments->by_class, irl_hash(look_up, class_name, strlen(class_name)));
}
