// The text of MLIR's diagnostics, which are still in pieces when raised.
#include "irlens/mlir.h"
#include "raised.h"

enum { PIECE_LIMIT = 256 };

struct diagnostic {
    uint64_t location;
    uint32_t severity, padding;
    uint64_t arguments;
    uint32_t argument_count;
};

enum { SEVERITY_ERROR = 2 };

struct argument {
    enum { ATTRIBUTE, DOUBLE, INTEGER, STRING, TYPE, UNSIGNED } kind;
    union {
        uint64_t word;
        double number;
    };
    uint64_t length;
};

static void add_bytes(struct irl_buf *into, struct irl_stop *stop, uint64_t address, uint64_t size)
{
    size = IRL_MIN(size, IRL_RAISED_TEXT_LIMIT);
    const char *bytes = irl_read_bytes(stop, address, size);
    irl_buf_add(into, bytes ? bytes : "?", bytes ? size : 1);
}

static void add_argument(struct irl_buf *into, struct irl_viewer *viewer, struct argument argument)
{
    struct irl_value value;
    switch (argument.kind) {
    case ATTRIBUTE:
        value = irl_mlir_attribute(viewer, argument.word);
        return irl_buf_puts(into, irl_describe(viewer, &value).summary);
    case TYPE:
        value = irl_mlir_type(viewer, argument.word);
        return irl_buf_printf(into, "'%s'", irl_describe(viewer, &value).summary);
    case DOUBLE:
        return irl_buf_printf(into, "%e", argument.number);
    case STRING:
        return add_bytes(into, viewer->stop, argument.word, argument.length);
    default:
        return irl_buf_printf(into, argument.kind == INTEGER ? "%" PRId64 : "%" PRIu64,
                              argument.word);
    }
}

const char *irl_read_diagnostic(struct irl_viewer *viewer, uint64_t address)
{
    struct diagnostic diagnostic;
    if (!irl_read(viewer->stop, address, &diagnostic, sizeof diagnostic) ||
        diagnostic.severity != SEVERITY_ERROR)
        return NULL;
    IRL_AUTO_BUF text = {0};
    irl_mlir_places places = irl_mlir_location_places(viewer, diagnostic.location);
    if (places.count)
        irl_buf_printf(&text, "%s:%u:%u: ", places.at->file, places.at->line, places.at->column);
    irl_buf_puts(&text, "error: ");
    struct argument argument;
    for (size_t i = 0; i < IRL_MIN(diagnostic.argument_count, PIECE_LIMIT) &&
                       irl_read(viewer->stop, diagnostic.arguments + i * sizeof argument, &argument,
                                sizeof argument);
         i++)
        add_argument(&text, viewer, argument);
    return irl_arena_strdup(viewer->arena, text.data);
}
