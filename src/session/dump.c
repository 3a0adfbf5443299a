// Calling a printer in a fork of the program, and getting its text.
#include "dump.h"

#include <sys/mman.h>

enum { STREAM_SIZE = 512 }; // several times that of a raw_fd_ostream

uint64_t irl_dump_function(const struct irl_caller *caller, const char *symbol)
{
    return irl_modules_function(caller->session->stop->modules, symbol);
}

struct irl_error *irl_dump_call(struct irl_caller *caller, const char *symbol,
                                const uint64_t arguments[static 6], uint64_t *ret)
{
    struct irl_session *session = caller->session;
    uint64_t function = irl_dump_function(caller, symbol), result = 0;
    if (!function)
        return irl_fail("the program has no function %s",
                        irl_demangle(&session->stop->arena, symbol));
    if (caller->failed)
        return irl_fail("an earlier call has failed");
    struct irl_error *error;
    if (caller->fork) {
        error = irl_fork_call(caller->fork, function, arguments, &result);
    } else {
        error = irl_engine_call(session->engine, caller->place, function, arguments, &result);
        irl_stop_forget(session->stop);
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
                             : irl_read(caller->session->stop, address, into, size);
    return read ? NULL : irl_fail("cannot read %#" PRIx64, address);
}

struct irl_error *irl_dump_write(struct irl_caller *caller, uint64_t address, const void *bytes,
                                 size_t size)
{
    if (!caller->fork)
        return irl_write(caller->session->stop, address, bytes, size);
    if (!irl_fork_write(caller->fork, address, bytes, size))
        return irl_fail("cannot write to %#" PRIx64, address);
    return NULL;
}

struct irl_error *irl_dump_read_text(struct irl_caller *caller, uint64_t address, uint64_t size,
                                     char **ret)
{
    if (size > IRL_DOCUMENT_LIMIT)
        return irl_fail("the text is longer than %d MB", IRL_DOCUMENT_LIMIT >> 20);
    *ret = irl_arena_alloc(&caller->session->stop->arena, size + 1);
    return irl_dump_read(caller, address, *ret, size);
}

// ---- LLVM's streams ----

static char *trim(char *text)
{
    for (size_t end = strlen(text); end && strchr(" \n", text[end - 1]);)
        text[--end] = '\0';
    return text + strspn(text, " \n");
}

static struct irl_error *read_back(struct irl_caller *caller, uint64_t file, char **ret)
{
    uint64_t size = 0, address = 0;
    IRL_TRY(irl_dump_call(caller, "lseek", (uint64_t[6]){file, 0, SEEK_END}, &size));
    if (!size)
        return irl_fail("it printed nothing");
    IRL_TRY(irl_dump_call(caller, "mmap", (uint64_t[6]){0, size, PROT_READ, MAP_PRIVATE, file},
                          &address));
    struct irl_error *error = irl_dump_read_text(caller, address, size, ret);
    if (!error)
        *ret = trim(*ret);
    irl_error_destroy(irl_dump_call(caller, "munmap", (uint64_t[6]){address, size}, NULL));
    return error;
}

// LLVM's own constructor makes the stream, so no layout need be known.
static struct irl_error *print_to(struct irl_caller *caller, uint64_t file, irl_print_fn *print,
                                  const struct irl_printable *subject)
{
    uint64_t stream = caller->scratch + IRL_SCRATCH_SIZE;
    IRL_TRY(irl_dump_call(caller, "_ZN4llvm14raw_fd_ostreamC1EibbNS_11raw_ostream11OStreamKindE",
                          (uint64_t[6]){stream, file}, NULL));
    IRL_TRY(print(caller, stream, subject));
    return irl_dump_call(caller, "_ZN4llvm14raw_fd_ostreamD1Ev", (uint64_t[6]){stream}, NULL);
}

struct irl_error *irl_dump_stream(struct irl_caller *caller, irl_print_fn *print,
                                  const struct irl_printable *subject, char **ret)
{
    uint64_t file = 0;
    IRL_TRY(irl_dump_write(caller, caller->scratch, "irlens", sizeof "irlens"));
    IRL_TRY(
        irl_dump_call(caller, "memfd_create", (uint64_t[6]){caller->scratch, MFD_CLOEXEC}, &file));
    if ((int)file < 0)
        return irl_fail("the program cannot open a file in memory");
    file = (uint32_t)file;
    struct irl_error *error = print_to(caller, file, print, subject);
    if (!error)
        error = read_back(caller, file, ret);
    irl_error_destroy(irl_dump_call(caller, "close", (uint64_t[6]){file}, NULL));
    return error;
}

// ---- One print ----

static struct irl_error *make_fork(struct irl_caller *caller, int thread)
{
    const struct irl_frame *top = irl_stack_frame(caller->session->stop, thread, 0);
    if (!top || !top->activation)
        return NULL;
    // A sanitiser replaces `clone`, but not its other name.
    struct irl_fork_spec spec = {.place = caller->place,
                                 .stack = irl_frame_registers(top)->values[irl_arch.sp],
                                 .clone = irl_dump_function(caller, "__clone"),
                                 .sleep = irl_dump_function(caller, "sleep"),
                                 .syscall = irl_dump_function(caller, "syscall")};
    return irl_fork_create(caller->session->engine, &spec, &caller->fork);
}

static struct irl_error *run_dumper(struct irl_caller *caller, const struct irl_dumper *dumper,
                                    const struct irl_printable *subject, char **ret)
{
    IRL_TRY(irl_dump_call(caller, "malloc", (uint64_t[6]){IRL_SCRATCH_SIZE + STREAM_SIZE},
                          &caller->scratch));
    struct irl_error *error = dumper->dump(caller, subject, ret);
    irl_error_destroy(irl_dump_call(caller, "free", (uint64_t[6]){caller->scratch}, NULL));
    return error;
}

static const struct irl_dumper *dumper_for(const struct irl_framework *framework)
{
    if (irl_equal(framework->name, "TVM"))
        return &irl_tvm_dumper;
    return irl_equal(framework->name, "LLVM") ? &irl_llvm_dumper : &irl_mlir_dumper;
}

struct irl_error *irl_session_dump(struct irl_session *session, struct irl_frame *frame,
                                   const struct irl_value *value, struct irl_value *ret)
{
    struct irl_printable subject;
    IRL_TRY(irl_printable(&session->viewer, value, &subject));
    const struct irl_dumper *dumper = dumper_for(subject.framework);
    if (dumper->takes && !dumper->takes(subject.class_name))
        return irl_fail("%s has no printer for `%s`; $ir reads it from memory", dumper->name,
                        irl_describe(&session->viewer, value).summary);
    struct irl_caller caller = {.session = session, .place = {.thread = frame->thread}};
    IRL_TRY(irl_error_wrap(make_fork(&caller, frame->thread), "forking the program"));
    char *text = NULL;
    struct irl_error *error = run_dumper(&caller, dumper, &subject, &text);
    bool forked = caller.fork != NULL;
    irl_fork_destroy(caller.fork);
    if (error)
        return irl_error_wrap(error, "calling %s's printer%s", dumper->name,
                              forked ? " in a fork, which leaves the program as it was" : "");
    *ret = irl_value_text(session->stop, text);
    return NULL;
}
