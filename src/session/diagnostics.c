// The text of MLIR's diagnostics and of LLVM's fatal errors, which are still in pieces when raised.
#include "irlens/mlir.h"
#include "raised.h"

enum { PIECE_LIMIT = 256, TWINE_DEPTH_LIMIT = 64 };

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
    size = IRL_MIN(size, IRL_MESSAGE_LIMIT);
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

struct twine {
    struct {
        uint64_t word, length;
    } sides[2];
    uint8_t kinds[2];
};

enum twine_kind {
    NESTED = 2,
    C_STRING,
    STD_STRING,
    COUNTED,
    LITERAL,
    FORMATTED,
    CHARACTER,
    UNSIGNED_INT,
    INT,
    UNSIGNED_LONG,
    LONG,
    UNSIGNED_LONG_LONG,
    LONG_LONG,
    HEX
};

static void add_side(struct irl_buf *into, struct irl_stop *stop, enum twine_kind kind,
                     uint64_t word, uint64_t length)
{
    uint64_t pointee;
    // Up to LLVM 20, a long number is held by its address.
    if ((kind == STD_STRING || kind >= UNSIGNED_LONG) && irl_read_word(stop, word, &pointee))
        word = pointee;
    const char *text = NULL;
    if (kind == C_STRING || kind == STD_STRING)
        text = irl_read_string(stop, word, IRL_MESSAGE_LIMIT);
    if (text || kind == FORMATTED)
        irl_buf_puts(into, text ? text : "…");
    else if (kind == COUNTED || kind == LITERAL)
        add_bytes(into, stop, word, length);
    else if (kind == CHARACTER)
        irl_buf_putc(into, (char)word);
    else if (kind == UNSIGNED_INT || kind == INT)
        irl_buf_printf(into, kind == INT ? "%d" : "%u", (unsigned)word);
    else if (kind == LONG || kind == LONG_LONG)
        irl_buf_printf(into, "%" PRId64, word);
    else if (kind >= UNSIGNED_LONG)
        irl_buf_printf(into, kind == HEX ? "%" PRIx64 : "%" PRIu64, word);
}

static void add_twine(struct irl_buf *into, struct irl_stop *stop, uint64_t address, int depth,
                      int *budget)
{
    struct twine twine;
    if (depth > TWINE_DEPTH_LIMIT || --*budget < 0 ||
        !irl_read(stop, address, &twine, sizeof twine))
        return;
    for (size_t i = 0; i < IRL_COUNT(twine.sides); i++)
        if (twine.kinds[i] == NESTED)
            add_twine(into, stop, twine.sides[i].word, depth + 1, budget);
        else
            add_side(into, stop, twine.kinds[i], twine.sides[i].word, twine.sides[i].length);
}

const char *irl_read_twine(struct irl_stop *stop, uint64_t address)
{
    IRL_AUTO_BUF text = {0};
    add_twine(&text, stop, address, 0, &(int){PIECE_LIMIT});
    return irl_arena_strdup(&stop->arena, irl_buf_text(&text));
}
