// Calling a printer in a fork of the program, and getting its text.
#include "irlens/dump.h"

#include "internal.h"

uint64_t irl_dump_function(const struct irl_caller *caller, const char *symbol)
{
    return irl_modules_function(caller->stop->modules, symbol);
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
    if (size > IRL_DOCUMENT_LIMIT)
        return irl_fail("the text is longer than %d MB", IRL_DOCUMENT_LIMIT >> 20);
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

static struct irl_error *run_dumper(struct irl_caller *caller, const struct irl_dumper *dumper,
                                    const struct irl_printable *subject, char **ret)
{
    IRL_TRY(irl_dump_call(caller, "malloc", (uint64_t[6]){IRL_SCRATCH_SIZE}, &caller->scratch));
    struct irl_error *error = dumper->dump(caller, subject, ret);
    irl_error_destroy(irl_dump_call(caller, "free", (uint64_t[6]){caller->scratch}, NULL));
    return error;
}

struct irl_error *irl_session_dump(struct irl_session *session, struct irl_frame *frame,
                                   const struct irl_value *value, struct irl_value *ret)
{
    struct irl_printable subject;
    irl_session_stop_others(session);
    IRL_TRY(irl_printable(&session->viewer, value, &subject));
    const struct irl_dumper *dumper = subject.framework->dumper;
    if (!dumper || (dumper->takes && !dumper->takes(subject.class_name)))
        return irl_fail("%s has no printer for `%s`; $ir reads it from memory",
                        subject.framework->name, irl_describe(&session->viewer, value).summary);
    struct irl_caller caller = {.stop = session->stop, .place = {.thread = frame->thread}};
    IRL_TRY(irl_error_wrap(make_fork(&caller, frame->thread), "forking the program"));
    char *text = NULL;
    struct irl_error *error = run_dumper(&caller, dumper, &subject, &text);
    bool forked = caller.fork != NULL;
    irl_fork_destroy(caller.fork);
    if (error)
        return irl_error_wrap(error, "calling %s's printer%s", subject.framework->name,
                              forked ? " in a fork, which leaves the program as it was" : "");
    *ret = irl_value_text(session->stop, text);
    return NULL;
}
