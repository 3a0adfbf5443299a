// The text of MLIR's diagnostics, which are still in pieces when they are raised.
#include "failures.h"
#include "text.h"

enum { PIECE_LIMIT = 256 };
enum { SEVERITY_ERROR = 2, SEVERITY_REMARK = 3 };

/** The start of an mlir::Diagnostic. All that follows may be zero. */
struct diagnostic {
    uint64_t location;
    uint32_t severity, padding;
    uint64_t pieces;
    uint32_t piece_count, piece_capacity;
};

enum { DIAGNOSTIC_ROOM = 512 }; // over twice its size

/** An mlir::DiagnosticArgument. */
struct piece {
    enum { ATTRIBUTE, DOUBLE, INTEGER, STRING, TYPE, UNSIGNED } kind;
    union {
        uint64_t word;
        double number;
    };
    uint64_t length;
};

static void add_string(struct irl_buf *into, struct irl_emulator *memory, struct piece piece)
{
    char bytes[IRL_ERROR_TEXT_LIMIT];
    size_t size = IRL_MIN(piece.length, sizeof bytes);
    if (irl_emulator_read(memory, piece.word, bytes, size))
        irl_buf_add_valid(into, bytes, size);
    else
        irl_buf_putc(into, '?');
}

static void add_piece(struct irl_buf *into, struct irl_viewer *viewer, struct irl_emulator *memory,
                      struct piece piece)
{
    struct irl_value value;
    switch (piece.kind) {
    case ATTRIBUTE:
        value = irl_mlir_attribute(viewer, piece.word);
        return irl_buf_puts(into, irl_describe(viewer, &value).summary);
    case TYPE:
        value = irl_mlir_type(viewer, piece.word);
        return irl_buf_printf(into, "'%s'", irl_describe(viewer, &value).summary);
    case DOUBLE:
        return irl_buf_printf(into, "%e", piece.number);
    case STRING:
        return add_string(into, memory, piece);
    case INTEGER:
        return irl_buf_printf(into, "%" PRId64, (int64_t)piece.word);
    default:
        return irl_buf_printf(into, "%" PRIu64, piece.word);
    }
}

// NULL if its pieces are not such.
static const char *text_of(struct irl_viewer *viewer, struct irl_emulator *memory,
                           const struct diagnostic *diagnostic)
{
    IRL_AUTO_BUF text = {0};
    for (size_t i = 0; i < IRL_MIN(diagnostic->piece_count, PIECE_LIMIT); i++) {
        struct piece piece;
        if (!irl_emulator_read(memory, diagnostic->pieces + i * sizeof piece, &piece,
                               sizeof piece) ||
            piece.kind > UNSIGNED)
            return NULL;
        add_piece(&text, viewer, memory, piece);
    }
    return irl_arena_strdup(viewer->arena, irl_buf_text(&text));
}

bool irl_mlir_is_location_at(struct irl_viewer *viewer, uint64_t storage)
{
    return irl_is_readable(viewer->stop, storage) &&
           irl_mlir_is_location(irl_mlir_object_at(irl_mlir_of(viewer), storage, false));
}

bool irl_mlir_read_error(struct irl_viewer *viewer, uint64_t address, struct irl_mlir_error *ret)
{
    struct diagnostic diagnostic;
    if (!irl_read(viewer->stop, address, &diagnostic, sizeof diagnostic) ||
        diagnostic.severity != SEVERITY_ERROR ||
        diagnostic.piece_count > diagnostic.piece_capacity ||
        !irl_is_readable(viewer->stop, diagnostic.location))
        return false;
    IRL_AUTO_EMULATOR *memory = irl_emulator_create(viewer->stop);
    *ret = (struct irl_mlir_error){diagnostic.location, text_of(viewer, memory, &diagnostic)};
    return ret->message;
}

// A release build never calls the callback, so irlens interprets it on a diagnostic of its own.
const char *irl_mlir_reason_of(struct irl_viewer *viewer, uint64_t callback, uint64_t callable)
{
    IRL_AUTO_EMULATOR *memory = irl_emulator_create(viewer->stop);
    uint64_t address = irl_emulator_allocate(memory, DIAGNOSTIC_ROOM);
    struct diagnostic diagnostic = {
        .severity = SEVERITY_REMARK,
        .pieces = irl_emulator_allocate(memory, PIECE_LIMIT * sizeof(struct piece)),
        .piece_capacity = PIECE_LIMIT};
    irl_emulator_write(memory, address, &diagnostic, sizeof diagnostic);
    struct irl_emulated_call call = {callback, {callable, address}};
    if (irl_emulator_call(memory, &call) ||
        !irl_emulator_read(memory, address, &diagnostic, sizeof diagnostic))
        return NULL;
    return text_of(viewer, memory, &diagnostic);
}
