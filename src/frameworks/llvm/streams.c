#include "streams.h"

#include "irlens/emulator.h"

#include <math.h>
#include <sys/mman.h>

static char *trim(char *text)
{
    for (size_t end = strlen(text); end && strchr(" \n", text[end - 1]);)
        text[--end] = '\0';
    return text + strspn(text, " \n");
}

// ---- One print, to a file in memory ----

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
    uint64_t stream = caller->scratch + IRL_STREAM_IN_SCRATCH;
    IRL_TRY(irl_dump_call(caller, "_ZN4llvm14raw_fd_ostreamC1EibbNS_11raw_ostream11OStreamKindE",
                          (uint64_t[6]){stream, file}, NULL));
    IRL_TRY(print(caller, stream, subject));
    return irl_dump_call(caller, "_ZN4llvm14raw_fd_ostreamD1Ev", (uint64_t[6]){stream}, NULL);
}

static struct irl_error *print_once(struct irl_caller *caller, irl_print_fn *print,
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

// ---- Print after print, each with one call: a raw_svector_ostream that stays in the program ----

// Only the pages that are written to count, and the vector starts afresh when it has a few.
#define ROOM (UINT64_C(1) << 32)
enum { RESTART_LENGTH = 1 << 16 };

/** The start of a mapping, whose rest is the vector's room. */
struct kept_stream {
    uint64_t stream[16]; // zeros are an unbuffered raw_ostream
    struct {
        uint64_t data, size, capacity;
    } vector;
};

// The stream's constructor is inline, so the place of its one member is found by trial: where the
// vector's address has to be for current_pos() to give its size.
static bool place_vector(struct irl_stop *stop, uint64_t position, struct kept_stream *kept,
                         uint64_t address)
{
    enum { TRIAL_SIZE = 12345 };
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    struct irl_emulated_call call = {position, {irl_emulator_allocate(emulator, sizeof *kept)}};
    for (size_t word = 1; word < IRL_COUNT(kept->stream); word++) {
        struct kept_stream trial = *kept;
        trial.stream[word] = call.arguments[0] + offsetof(struct kept_stream, vector);
        trial.vector.size = TRIAL_SIZE;
        irl_emulator_write(emulator, call.arguments[0], &trial, sizeof trial);
        if (!irl_emulator_call(emulator, &call) && call.results[0] == TRIAL_SIZE) {
            kept->stream[word] = address + offsetof(struct kept_stream, vector);
            return true;
        }
    }
    return false;
}

// The bytes of a stream that starts @p room bytes at @p address. @param module May be NULL.
static bool lay_out_stream(struct irl_stop *stop, struct irl_module *module, uint64_t address,
                           uint64_t room, struct kept_stream *ret)
{
    enum { VTABLE_HEADER = 16 };
    static const char symbol[] = "_ZTVN4llvm19raw_svector_ostreamE";
    enum { FIRST_SLOT = 6, LAST_SLOT = 12 }; // of which one is current_pos()
    uint64_t vtable = module ? irl_module_object(module, symbol) : 0;
    if (!vtable)
        vtable = irl_modules_object(stop->modules, symbol);
    *ret = (struct kept_stream){{vtable + VTABLE_HEADER},
                                {address + sizeof *ret, 0, room - sizeof *ret}};
    uint64_t position;
    for (uint64_t slot = LAST_SLOT; vtable && slot >= FIRST_SLOT; slot--)
        if (irl_read_word(stop, ret->stream[0] + slot * sizeof position, &position) &&
            place_vector(stop, position, ret, address))
            return true;
    return false;
}

static struct irl_error *make_kept_stream(struct irl_caller *caller)
{
    uint64_t address = 0;
    uint64_t arguments[6] = {0, ROOM, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX};
    IRL_TRY(irl_dump_call(caller, "mmap", arguments, &address));
    struct kept_stream kept;
    if (address == UINT64_MAX ||
        !lay_out_stream(caller->stop, caller->module, address, ROOM, &kept))
        return irl_fail("no stream can be kept in the program");
    caller->stream = address;
    return irl_dump_write(caller, address, &kept, sizeof kept);
}

static struct irl_error *print_again(struct irl_caller *caller, irl_print_fn *print,
                                     const struct irl_printable *subject, char **ret)
{
    if (!caller->stream)
        IRL_TRY(make_kept_stream(caller));
    uint64_t size_at = caller->stream + offsetof(struct kept_stream, vector.size);
    if (caller->stream_length > RESTART_LENGTH) {
        caller->stream_length = 0;
        IRL_TRY(irl_dump_write(caller, size_at, &caller->stream_length, sizeof(uint64_t)));
    }
    uint64_t start = caller->stream_length;
    IRL_TRY(print(caller, caller->stream, subject));
    IRL_TRY(irl_dump_read(caller, size_at, &caller->stream_length, sizeof(uint64_t)));
    IRL_TRY(irl_dump_read_text(caller, caller->stream + sizeof(struct kept_stream) + start,
                               caller->stream_length - start, ret));
    *ret = trim(*ret);
    return NULL;
}

struct irl_error *irl_dump_stream(struct irl_caller *caller, irl_print_fn *print,
                                  const struct irl_printable *subject, char **ret)
{
    if (caller->is_resident)
        return print_again(caller, print, subject, ret);
    return print_once(caller, print, subject, ret);
}

// ---- The same stream, in the interpreter ----

enum { FORMAT_LIMIT = 128, OUTPUT_LIMIT = 512 };

struct printing {
    struct irl_emulated_call call;
    struct irl_emulator *emulator;
    struct irl_stop *stop;
};

// Whether each conversion takes a number, and the arguments that an import tells are enough.
static bool formats_numbers(const char *format, size_t integers)
{
    size_t reals = 1;
    while ((format = strchr(format, '%'))) {
        format += 1 + strspn(format + 1, "0123456789.-+# lz");
        if (!*format || !strchr("%diuxXefg", *format))
            return false;
        size_t *left = strchr("efg", *format) ? &reals : &integers;
        if (*format++ != '%' && !(*left)--)
            return false;
    }
    return true;
}

// llvm::format() calls snprintf(), as for the probabilities of a machine block's successors.
// @param first The argument that is the format.
static bool format_numbers(struct printing *printing, struct irl_import *import, size_t first)
{
    const char *format = irl_read_string(printing->stop, import->arguments[first], FORMAT_LIMIT);
    if (!format || !formats_numbers(format, IRL_CPU_ARGUMENTS - first - 1))
        return false;
    IRL_AUTO_BUF text = {0};
    const uint64_t *next = &import->arguments[first + 1];
    while (*format) {
        size_t length = *format == '%' ? 2 + strspn(format + 1, "0123456789.-+# lz") : 1;
        char conversion[FORMAT_LIMIT + 1] = "", part[OUTPUT_LIMIT];
        memcpy(conversion, format, length);
        format += length;
        if (length == 1 || format[-1] == '%')
            snprintf(part, sizeof part, "%c", format[-1]);
        else if (strchr("efg", format[-1]))
            snprintf(part, sizeof part, conversion, import->real);
        else
            snprintf(part, sizeof part, conversion, *next++);
        irl_buf_puts(&text, part);
    }
    import->result = text.length;
    uint64_t room = import->arguments[1];
    if (!room)
        return true;
    irl_buf_truncate(&text, IRL_MIN(text.length, room - 1));
    return irl_emulator_write(printing->emulator, import->arguments[0], irl_buf_text(&text),
                              text.length + 1);
}

static enum irl_import_answer on_import(struct irl_emulated_call *call, struct irl_import *import)
{
    enum { PLAIN_FORMAT = 2, CHECKED_FORMAT = 4 };
    bool is_plain = irl_equal(import->symbol, "snprintf");
    if (irl_equal(import->symbol, "rint"))
        import->real = rint(import->real);
    else if (!is_plain && !irl_equal(import->symbol, "__snprintf_chk"))
        return IRL_IMPORT_DECLINED;
    else if (!format_numbers(IRL_CONTAINER(call, struct printing, call), import,
                             is_plain ? PLAIN_FORMAT : CHECKED_FORMAT))
        return IRL_IMPORT_FAILED;
    return IRL_IMPORT_ANSWERED;
}

const char *irl_interpret_stream(struct irl_stop *stop, uint64_t printer, uint64_t object,
                                 const char **ret)
{
    return irl_interpret_print(stop, &(struct irl_stream_print){printer, object}, ret);
}

const char *irl_interpret_print(struct irl_stop *stop, const struct irl_stream_print *print,
                                const char **ret)
{
    enum { STEP_LIMIT = 1000000000 };
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t stream = irl_emulator_allocate(emulator, IRL_DOCUMENT_LIMIT);
    struct kept_stream kept;
    if (!lay_out_stream(stop, irl_modules_at(stop->modules, print->printer), stream,
                        IRL_DOCUMENT_LIMIT, &kept))
        return "the program has no llvm::raw_svector_ostream";
    irl_emulator_write(emulator, stream, &kept, sizeof kept);
    struct printing printing = {
        {print->printer, {print->object, stream}, .on_import = on_import, .step_limit = STEP_LIMIT},
        emulator,
        stop};
    uint64_t *arguments = printing.call.arguments;
    if (print->is_handle)
        arguments[0] = irl_emulator_place_word(emulator, print->object);
    if (print->wrapper_vtable) {
        uint64_t wrapper[] = {print->wrapper_vtable, stream};
        arguments[1] = irl_emulator_allocate(emulator, sizeof wrapper);
        irl_emulator_write(emulator, arguments[1], wrapper, sizeof wrapper);
    }
    const char *failure = irl_emulator_call(emulator, &printing.call);
    if (failure)
        return failure;
    irl_emulator_read(emulator, stream, &kept, sizeof kept);
    if (kept.vector.size > IRL_DOCUMENT_LIMIT)
        return "the text is too long";
    char *text = irl_arena_alloc(&stop->arena, kept.vector.size + 1);
    irl_emulator_read(emulator, kept.vector.data, text, kept.vector.size);
    *ret = trim(text);
    return NULL;
}
