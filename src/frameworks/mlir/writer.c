// Writing MLIR's text: strings and lists, and how a text is shortened to a line.
#include "../llvm/escape.h"
#include "text.h"

#include <ctype.h>

enum { NESTING_LIMIT = 4, CHUNK = 256 };

bool irl_mlir_is_full(const struct irl_mlir_text *text)
{
    return text->buf.length > text->room || irl_interrupted();
}

bool irl_mlir_item(struct irl_mlir_text *text, uint64_t index, uint64_t count)
{
    if (index >= count || irl_mlir_is_full(text))
        return false;
    irl_mlir_put(text, index ? ", " : "");
    irl_mlir_put(text, index < text->list_limit ? "" : IRL_ELLIPSIS);
    return index < text->list_limit;
}

bool irl_mlir_enter(struct irl_mlir_text *text, uint64_t address)
{
    if (text->depth >= text->depth_limit || irl_mlir_is_full(text)) {
        irl_mlir_put(text, IRL_ELLIPSIS);
        return false;
    }
    text->open[text->depth++] = address;
    return true;
}

bool irl_mlir_check_span(struct irl_mlir_text *text, struct irl_mlir_span span, uint64_t stride)
{
    bool readable = irl_mlir_span_is_readable(text->mlir, span, stride);
    if (!readable)
        IRL_MLIR_PUTF(text, "<invalid: %" PRIu64 " elements at 0x%" PRIx64 ">", span.count,
                      span.start);
    return readable;
}

static const char *written(struct irl_mlir_text *text, irl_mlir_writer *write, uint64_t address,
                           const void *data)
{
    text->mlir->nesting++;
    write(text, address, data);
    text->mlir->nesting--;
    if (text->whole && text->buf.length > text->room)
        IRL_MLIR_PUTF(text, "\n<the rest is left out, at the limit of %d MB>",
                      IRL_DOCUMENT_LIMIT >> 20);
    const char *result = irl_arena_strdup(text->mlir->arena, irl_buf_text(&text->buf));
    irl_buf_deinit(&text->buf);
    irl_table_deinit(&text->distinct);
    irl_mlir_printer_deinit(&text->printer);
    irl_mlir_printer_deinit(&text->numbering);
    return result;
}

static const char *fitted(struct irl_mlir *mlir, irl_mlir_writer *write, uint64_t address,
                          const void *data, bool own_row)
{
    static const struct {
        int depth;
        uint64_t items;
    } limits[] = {{IRL_MLIR_DEPTH_LIMIT, UINT64_MAX},
                  {6, 16},
                  {5, 8},
                  {4, 6},
                  {3, 4},
                  {2, 3},
                  {1, 3},
                  {1, 1}};
    // A dialect's storage may lead back here through other views.
    const char *line = IRL_ELLIPSIS;
    for (size_t i = 0; i < IRL_COUNT(limits) && mlir->nesting < NESTING_LIMIT; i++) {
        struct irl_mlir_text text = {.mlir = mlir,
                                     .room = 2 * (size_t)IRL_SUMMARY_LIMIT,
                                     .depth_limit = limits[i].depth,
                                     .list_limit = limits[i].items,
                                     .own_row = own_row};
        line = written(&text, write, address, data);
        if (irl_utf8_count(line, strlen(line)) <= IRL_SUMMARY_LIMIT)
            break;
    }
    return line;
}

const char *irl_mlir_line(struct irl_mlir *mlir, irl_mlir_writer *write, uint64_t address,
                          const void *data)
{
    return fitted(mlir, write, address, data, false);
}

const char *irl_mlir_document(struct irl_mlir *mlir, irl_mlir_writer *write, uint64_t address,
                              const void *data)
{
    struct irl_mlir_text text = {.mlir = mlir,
                                 .room = IRL_DOCUMENT_LIMIT,
                                 .depth_limit = IRL_MLIR_DEPTH_LIMIT,
                                 .list_limit = UINT64_MAX,
                                 .whole = true,
                                 .own_row = true};
    return written(&text, write, address, data);
}

void irl_mlir_print(struct irl_printer *printer, irl_mlir_writer *write, uint64_t address,
                    const void *data)
{
    struct irl_mlir *mlir = irl_mlir_of(irl_printer_viewer(printer));
    const struct irl_style *style = irl_printer_style(printer);
    irl_print(printer, style->whole ? irl_mlir_document(mlir, write, address, data)
                                    : fitted(mlir, write, address, data, style->own_row));
}

void irl_mlir_put_string(struct irl_mlir_text *text, struct irl_mlir_span bytes)
{
    if (!irl_mlir_check_span(text, bytes, 1))
        return;
    uint64_t count;
    if (bytes.count / IRL_MLIR_BYTES_PER_ITEM > text->list_limit)
        count = text->list_limit * IRL_MLIR_BYTES_PER_ITEM;
    else
        count = bytes.count;
    irl_mlir_put(text, "\"");
    for (uint64_t done = 0; done < count && !irl_mlir_is_full(text); done += CHUNK) {
        char chunk[CHUNK];
        irl_llvm_escape(&text->buf, chunk,
                        irl_read_some(text->mlir->stop, bytes.start + done, chunk,
                                      IRL_MIN(count - done, sizeof chunk)));
    }
    irl_mlir_put(text, count < bytes.count ? IRL_ELLIPSIS "\"" : "\"");
}

void irl_mlir_put_quoted(struct irl_mlir_text *text, const char *name)
{
    irl_mlir_put(text, "\"");
    irl_llvm_escape(&text->buf, name, strlen(name));
    irl_mlir_put(text, "\"");
}

void irl_mlir_put_keyword(struct irl_mlir_text *text, const char *name)
{
    if (!name)
        return irl_mlir_put(text, "<invalid: a name that cannot be read>");
    bool bare = isalpha((unsigned char)*name) || *name == '_';
    for (const char *c = name; bare && *c; c++)
        bare = isalnum((unsigned char)*c) || strchr("_$.", *c);
    (bare ? irl_mlir_put : irl_mlir_put_quoted)(text, name);
}
