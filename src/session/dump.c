// Calling a printer in the program or in a fork of it, and getting its text.
#include "irlens/dump.h"

#include "internal.h"

uint64_t irl_dump_function(const struct irl_caller *caller, const char *symbol)
{
    uint64_t address = caller->module ? irl_module_function(caller->module, symbol) : 0;
    return address ? address : irl_modules_function(caller->stop->modules, symbol);
}

struct irl_error *irl_dump_call(struct irl_caller *caller, const char *symbol,
                                const uint64_t arguments[static 6], uint64_t *ret)
{
    struct irl_stop *stop = caller->stop;
    uint64_t function = irl_dump_function(caller, symbol), result = 0;
    if (!function)
        return irl_fail("the program has no function %s", irl_demangle(&stop->arena, symbol));
    if (caller->failed)
        return irl_fail("an earlier call has failed");
    struct irl_error *error;
    if (caller->fork) {
        error = irl_fork_call(caller->fork, function, arguments, &result);
    } else {
        error = irl_engine_call(stop->target->engine, caller->place, function, arguments, &result);
        irl_stop_forget(stop);
    }
    caller->failed = error != NULL;
    if (ret)
        *ret = result;
    return error;
}

struct irl_error *irl_dump_read(struct irl_caller *caller, uint64_t address, void *into,
                                size_t size)
{
    bool read = caller->fork ? irl_fork_read(caller->fork, address, into, size)
                             : irl_read(caller->stop, address, into, size);
    return read ? NULL : irl_fail("cannot read %#" PRIx64, address);
}

struct irl_error *irl_dump_write(struct irl_caller *caller, uint64_t address, const void *bytes,
                                 size_t size)
{
    if (!caller->fork)
        return irl_write(caller->stop, address, bytes, size);
    if (!irl_fork_write(caller->fork, address, bytes, size))
        return irl_fail("cannot write to %#" PRIx64, address);
    return NULL;
}

struct irl_error *irl_dump_read_text(struct irl_caller *caller, uint64_t address, uint64_t size,
                                     char **ret)
{
    enum { FILE_LIMIT = 1 << 30 };
    int limit = caller->form == IRL_PRINT_TO_LOAD ? FILE_LIMIT : IRL_DOCUMENT_LIMIT;
    if (size > (uint64_t)limit)
        return irl_fail("the text is longer than %d MB", limit >> 20);
    *ret = irl_arena_alloc(&caller->stop->arena, size + 1);
    return irl_dump_read(caller, address, *ret, size);
}

// ---- One print ----

static struct irl_error *make_fork(struct irl_caller *caller, int thread)
{
    const struct irl_frame *top = irl_stack_frame(caller->stop, thread, 0);
    if (!top || !top->activation)
        return NULL;
    // A sanitiser replaces `clone`, but not its other name.
    struct irl_fork_spec spec = {.place = caller->place,
                                 .stack = irl_frame_registers(top)->values[irl_arch.sp],
                                 .clone = irl_dump_function(caller, "__clone"),
                                 .sleep = irl_dump_function(caller, "sleep"),
                                 .syscall = irl_dump_function(caller, "syscall")};
    return irl_fork_create(caller->stop->target->engine, &spec, &caller->fork);
}

static struct irl_error *print_once(struct irl_caller *caller, const struct irl_printable *subject,
                                    char **ret)
{
    IRL_TRY(irl_dump_call(caller, "malloc", (uint64_t[6]){IRL_SCRATCH_SIZE}, &caller->scratch));
    struct irl_error *error = subject->framework->dumper->dump(caller, subject, ret);
    if (!caller->fork)
        irl_error_destroy(irl_dump_call(caller, "free", (uint64_t[6]){caller->scratch}, NULL));
    return error;
}

static struct irl_error *print_in_fork(struct irl_caller *caller,
                                       const struct irl_printable *subject, char **ret)
{
    IRL_TRY(irl_error_wrap(make_fork(caller, caller->place.thread), "forking the program"));
    struct irl_error *error = print_once(caller, subject, ret);
    bool forked = caller->fork != NULL;
    irl_fork_destroy(caller->fork);
    return irl_error_wrap(error, "calling %s's printer%s", subject->framework->name,
                          forked ? " in a fork, which leaves the program as it was" : "");
}

// ---- A fork takes milliseconds, and a compiler may run a hundred passes in that time. ----

struct resident {
    const struct irl_dumper *dumper;
    struct irl_caller caller;
};

typedef IRL_VEC(struct resident) resident_list;

static void free_residents(void *state)
{
    free(((resident_list *)state)->at);
}

static struct irl_caller *resident_for(struct irl_session *session, const struct irl_dumper *dumper,
                                       struct irl_module *module)
{
    static const struct irl_hook_state kind = {sizeof(resident_list), free_residents};
    resident_list *residents = irl_hook_state(session, &kind);
    IRL_EACH(resident, residents)
        if (resident->dumper == dumper && resident->caller.module == module)
            return &resident->caller;
    IRL_PUSH(NULL, residents, {dumper, {.module = module, .is_resident = true}});
    return &residents->at[residents->count - 1].caller;
}

// Only where the compiler's own option would print: at the boundary of a pass that has not failed,
// with nobody stepping, and with no thread stopped that the printer might wait for.
static bool may_be_resident(const struct irl_session *session, const struct irl_dumper *dumper)
{
    const struct irl_pass *pass = session->halt.pass;
    return dumper->is_harmless && pass && !pass->failed && session->launch.engine.unattended &&
           session->state == IRL_SESSION_RUNNING && session->engine->ops->call;
}

// False if it has failed, now or before. The forks then take over.
static bool print_as_resident(struct irl_session *session, const struct irl_caller *wanted,
                              const struct irl_printable *subject, char **ret)
{
    const struct irl_dumper *dumper = subject->framework->dumper;
    struct irl_caller *caller = resident_for(session, dumper, wanted->module);
    if (caller->failed)
        return false;
    caller->stop = wanted->stop;
    caller->viewer = wanted->viewer;
    caller->form = wanted->form;
    caller->place = wanted->place;
    struct irl_error *error = NULL;
    if (!caller->scratch)
        error = irl_dump_call(caller, "malloc", (uint64_t[6]){IRL_SCRATCH_SIZE}, &caller->scratch);
    if (!error)
        error = dumper->dump(caller, subject, ret);
    caller->failed = !irl_succeeded(error);
    return !caller->failed;
}

// ---- Choosing ----

static struct irl_error *print(struct irl_session *session, int thread,
                               const struct irl_value *value, enum irl_print_form form,
                               const char **ret)
{
    if (session->launch.engine.core)
        return irl_fail("a core file cannot run");
    struct irl_printable subject;
    IRL_TRY(irl_printable(&session->viewer, value, &subject));
    const struct irl_dumper *dumper = subject.framework->dumper;
    if (!dumper || (dumper->takes && !dumper->takes(subject.class_name)))
        return irl_fail("%s has no printer for `%s`; $ir reads it from memory",
                        subject.framework->name, irl_describe(&session->viewer, value).summary);
    struct irl_caller caller = {.stop = session->stop,
                                .viewer = &session->viewer,
                                .form = form,
                                .place = {.thread = thread}};
    if (session->halt.pass)
        caller.module = session->halt.pass->module;
    char *text = NULL;
    if (!may_be_resident(session, dumper) || !print_as_resident(session, &caller, &subject, &text))
        IRL_TRY(print_in_fork(&caller, &subject, &text));
    *ret = text;
    return NULL;
}

/** What has gone wrong with the printers, so that the user hears of it once. */
struct failures {
    struct irl_set told;     // hashes of the messages
    struct irl_table counts; // by framework: an unsigned, of those in a row
    struct irl_arena arena;
};

static void deinit_failures(void *state)
{
    struct failures *failures = state;
    irl_set_deinit(&failures->told);
    irl_table_deinit(&failures->counts);
    irl_arena_deinit(&failures->arena);
}

const char *irl_session_printed(void *arg, const struct irl_value *value, bool is_subject)
{
    // A failure may take a fork, or seconds, so a printer that never works is given up.
    enum { FAILURE_LIMIT = 8 };
    static const struct irl_hook_state kind = {sizeof(struct failures), deinit_failures};
    struct irl_session *session = arg;
    struct irl_printable subject;
    if (!irl_succeeded(irl_printable(&session->viewer, value, &subject)))
        return NULL;
    struct failures *failures = irl_hook_state(session, &kind);
    unsigned *count = irl_table_get(&failures->counts, (uintptr_t)subject.framework);
    if (!count) {
        count = IRL_NEW(&failures->arena, unsigned);
        irl_table_put(&failures->counts, (uintptr_t)subject.framework, count);
    }
    if (is_subject && *count >= FAILURE_LIMIT)
        return NULL;
    const char *text = NULL;
    struct irl_error *error = print(session, session->stop->thread, value,
                                    is_subject ? IRL_PRINT_AT_PASS : IRL_PRINT_ALONE, &text);
    *count = error ? *count + 1 : 0;
    if (error && !irl_interrupted() && !irl_session_loss(session) &&
        irl_set_add(&failures->told, irl_hash_text(error->message) | 1))
        irl_session_warn(session, "the text of the IR comes from memory: %s", error->message);
    irl_error_destroy(error);
    return text;
}

static uint64_t module_identity(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    struct irl_value module = pass->ir->module(viewer, pass, pass->subject);
    return irl_identity(viewer, &module);
}

struct irl_error *irl_session_print_module(struct irl_session *session, const struct irl_pass *pass,
                                           const char **ret)
{
    // A pass that is yet to begin waits at its hook until this stop is over.
    struct irl_viewer *viewer = &session->viewer;
    IRL_EACH(call, &session->hooks.calls) {
        const struct irl_pass *other = (*call)->pass;
        if (other && other->thread != pass->thread && other->ir == pass->ir &&
            other->ir->in_place && other->phase != IRL_PASS_AFTER &&
            module_identity(viewer, other) == module_identity(viewer, pass))
            return irl_fail(
                "another thread is changing the module; run the compiler with one thread");
    }
    struct irl_value module = pass->ir->module(viewer, pass, pass->subject);
    return print(session, pass->thread, &module, IRL_PRINT_TO_LOAD, ret);
}

struct irl_error *irl_session_dump(struct irl_session *session, struct irl_frame *frame,
                                   const struct irl_value *value, struct irl_value *ret)
{
    const char *text = NULL;
    irl_session_stop_others(session);
    IRL_TRY(print(session, frame->thread, value, IRL_PRINT_ALONE, &text));
    *ret = irl_value_text(session->stop, text);
    return NULL;
}
