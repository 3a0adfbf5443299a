// Halide's own text. Its syntax changes from release to release, so irlens interprets the program's
// own operator<<, on a std::ostream that it stands in for. Nothing runs in the program.
#include "halide.h"

#include "irlens/emulator.h"

#include <math.h>

enum { STEPS_PER_BYTE = 100, LEAST_STEPS = 2000000 };

// What the inline methods of libstdc++'s streams touch. The pointer to the vtable leads to the
// offset of the virtual base, which has the formats.
struct stream {
    uint64_t vtable_pointer;
    struct {
        uint64_t vtable_pointer;
        int64_t precision, width;
        uint32_t flags;
        uint8_t rest[256];
    } ios;
    struct {
        uint64_t offset_of_ios, offset_to_top, type_info;
    } vtable;
};

enum { DECIMAL = 1 << 1, FIXED = 1 << 2, SCIENTIFIC = 1 << 8, DEFAULT_PRECISION = 6 };

struct printing {
    struct irl_emulated_call call;
    struct irl_emulator *emulator;
    uint64_t stream;
    struct irl_buf text;
    size_t limit;
};

// A @p count of SIZE_MAX goes as far as a NUL.
static bool add_characters(struct printing *printing, uint64_t address, uint64_t count)
{
    for (uint64_t i = 0; i < count && printing->text.length <= printing->limit; i++) {
        char character;
        if (!irl_emulator_read(printing->emulator, address + i, &character, 1))
            return false;
        if (!character && count == SIZE_MAX)
            break;
        irl_buf_putc(&printing->text, character);
    }
    return true;
}

static bool add_real(struct printing *printing, double real)
{
    struct stream stream;
    if (!irl_emulator_read(printing->emulator, printing->stream, &stream, sizeof stream))
        return false;
    int precision = (int)stream.ios.precision;
    if (stream.ios.flags & SCIENTIFIC)
        irl_buf_printf(&printing->text, "%.*e", precision, real);
    else if (stream.ios.flags & FIXED)
        irl_buf_printf(&printing->text, "%.*f", precision, real);
    else
        irl_buf_printf(&printing->text, "%.*g", precision, real);
    return true;
}

// Does what a function of the standard library would do with our stream. False for any other.
static bool insert(struct printing *printing, const struct irl_import *import)
{
    const char *symbol = import->symbol;
    uint64_t operand = import->arguments[1];
    if (irl_starts_with(symbol, "_ZSt16__ostream_insertIc") ||
        irl_equal(symbol, "_ZNSo5writeEPKcl"))
        return add_characters(printing, operand, import->arguments[2]);
    if (irl_matches("_ZStlsI*_PKc", symbol))
        return add_characters(printing, operand, SIZE_MAX);
    if (irl_equal(symbol, "_ZNSo9_M_insertIdEERSoT_"))
        return add_real(printing, import->real);
    if (irl_equal(symbol, "_ZNSo3putEc") || irl_matches("_ZStlsI*_c", symbol))
        irl_buf_putc(&printing->text, (char)operand);
    else if (irl_equal(symbol, "_ZNSolsEi"))
        irl_buf_printf(&printing->text, "%d", (int)operand);
    else if (irl_among(symbol, "_ZNSolsEl _ZNSo9_M_insertIlEERSoT_ _ZNSo9_M_insertIxEERSoT_"))
        irl_buf_printf(&printing->text, "%" PRId64, (int64_t)operand);
    else if (irl_among(symbol, "_ZNSo9_M_insertImEERSoT_ _ZNSo9_M_insertIyEERSoT_"))
        irl_buf_printf(&printing->text, "%" PRIu64, operand);
    else
        return false;
    return true;
}

static enum irl_import_answer on_import(struct irl_emulated_call *call, struct irl_import *import)
{
    struct printing *printing = IRL_CONTAINER(call, struct printing, call);
    if (irl_equal(import->symbol, "log10")) { // which chooses the notation of a float
        import->real = log10(import->real);
        return IRL_IMPORT_ANSWERED;
    }
    bool is_standard =
        irl_starts_with(import->symbol, "_ZSt") || irl_starts_with(import->symbol, "_ZNSo");
    if (import->arguments[0] != printing->stream || !is_standard)
        return IRL_IMPORT_DECLINED;
    if (!insert(printing, import) || printing->text.length > printing->limit)
        return IRL_IMPORT_FAILED;
    import->result = printing->stream;
    return IRL_IMPORT_ANSWERED;
}

static uint64_t make_stream(struct irl_emulator *emulator)
{
    uint64_t address = irl_emulator_allocate(emulator, sizeof(struct stream));
    struct stream stream = {
        .vtable_pointer = address + sizeof stream,
        .ios = {.precision = DEFAULT_PRECISION, .flags = DECIMAL},
        .vtable.offset_of_ios = offsetof(struct stream, ios),
    };
    irl_emulator_write(emulator, address, &stream, sizeof stream);
    return address;
}

const char *irl_halide_text(struct irl_viewer *viewer, enum irl_halide_sort sort,
                            const void *object, size_t limit, const char **ret)
{
    const struct irl_halide_sort_traits *traits = &irl_halide_sorts[sort];
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(viewer->stop);
    uint64_t stream = make_stream(emulator), copy = irl_emulator_allocate(emulator, traits->size);
    irl_emulator_write(emulator, copy, object, traits->size);
    struct printing printing = {
        .call = {.function = irl_halide_function(viewer, traits->printer),
                 .arguments = {stream, copy},
                 .on_import = on_import,
                 .step_limit = LEAST_STEPS + (uint64_t)limit * STEPS_PER_BYTE},
        .emulator = emulator,
        .stream = stream,
        .limit = limit,
    };
    const char *failure = irl_emulator_call(emulator, &printing.call);
    bool is_full = printing.text.length > limit;
    *ret = irl_arena_strdup(viewer->arena, irl_buf_text(&printing.text));
    irl_buf_deinit(&printing.text);
    return is_full ? NULL : failure;
}

void irl_halide_print_lines(struct irl_printer *printer, const char *text)
{
    struct irl_arena *arena = irl_printer_viewer(printer)->arena;
    bool is_document = irl_printer_is_document(printer);
    const char *previous = NULL;
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *line = irl_arena_strndup(arena, text, length);
        text += length + (text[length] == '\n');
        if (!is_document)
            line += strspn(line, " ");
        if (previous)
            irl_print_break(printer, irl_ends_with(previous, "{") || *line == '}' ? " " : "; ");
        irl_print(printer, line);
        previous = line;
    }
}
