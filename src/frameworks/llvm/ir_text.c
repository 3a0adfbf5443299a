// .ll text: names, strings and types.
#include "escape.h"
#include "ir.h"

#include <ctype.h>

enum { DEPTH_LIMIT = 64, HAS_BODY = 1, PACKED = 2, LITERAL = 4, ENTRY_SIZE = 16 };

static void write_quoted(struct irl_ll_writer *out, const struct irl_node *string)
{
    if (string->trouble) {
        irl_buf_puts(&out->text, string->trouble);
        return;
    }
    irl_buf_putc(&out->text, '"');
    if (string->string)
        irl_llvm_escape(&out->text, string->string->text, string->string->length);
    bool is_cut = string->string && string->string->length_beyond;
    irl_buf_puts(&out->text, is_cut ? IRL_ELLIPSIS "\"" : "\"");
}

static void write_name(struct irl_ll_writer *out, const struct irl_node *name)
{
    const char *text = irl_node_text(name);
    bool plain = !name->trouble && !isdigit((unsigned char)text[0]);
    for (uint64_t i = 0; plain && i < name->string->length; i++)
        plain = isalnum((unsigned char)text[i]) || (text[i] && strchr("-._", text[i]));
    if (plain)
        irl_buf_puts(&out->text, text);
    else
        write_quoted(out, name);
}

static void write_nested(struct irl_ll_writer *out, char conversion, uint64_t object)
{
    if (out->depth >= DEPTH_LIMIT || !irl_ll_has_room(out)) {
        irl_buf_puts(&out->text, IRL_ELLIPSIS);
        return;
    }
    out->depth++;
    if (conversion == 'A' && irl_ll_kind(out->ll, object))
        irl_ll_write(out, "%T ", irl_ll_get(out->ll, object, LL_TYPE));
    if (conversion == 'T')
        irl_ll_write_type(out, object);
    else
        out->write_operand(out, object);
    out->depth--;
}

void irl_ll_write(struct irl_ll_writer *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    for (const char *at = format; *at; at++) {
        bool converts = *at == '%';
        at += converts;
        if (!converts || *at == '%')
            irl_buf_putc(&out->text, *at);
        else if (*at == 's')
            irl_buf_puts(&out->text, va_arg(args, const char *));
        else if (*at == 'u')
            irl_buf_printf(&out->text, "%" PRIu64, va_arg(args, uint64_t));
        else if (*at == 'N' || *at == 'Q')
            (*at == 'N' ? write_name : write_quoted)(out, va_arg(args, const struct irl_node *));
        else
            write_nested(out, *at, va_arg(args, uint64_t));
    }
    va_end(args);
}

void irl_ll_write_or_mark(struct irl_ll_writer *out, uint64_t object,
                          void (*write)(struct irl_ll_writer *, uint64_t))
{
    const struct irl_fact *outer = out->ll->unsettled;
    size_t start = out->text.length;
    out->ll->unsettled = NULL;
    write(out, object);
    const char *mark = irl_ll_take_doubt(out->ll);
    if (mark) {
        irl_buf_truncate(&out->text, start);
        irl_buf_puts(&out->text, mark);
    }
    out->ll->unsettled = outer;
}

static void write_parts(struct irl_ll_writer *out, uint64_t type, uint64_t first)
{
    uint64_t count = irl_ll_get(out->ll, type, LL_PART_COUNT);
    for (uint64_t i = first; i < count && irl_ll_has_room(out); i++) {
        uint64_t part = irl_ll_type_part(out->ll, type, i);
        irl_ll_write(out, "%s%T", i > first ? ", " : "", part);
        if (!irl_ll_type_kind(out->ll, part)) // so the count is garbage too
            break;
    }
}

void irl_ll_write_struct_body(struct irl_ll_writer *out, uint64_t type)
{
    uint64_t data = irl_ll_get(out->ll, type, LL_TYPE_DATA);
    const char *space = irl_ll_get(out->ll, type, LL_PART_COUNT) ? " " : "";
    if (!(data & HAS_BODY)) {
        irl_ll_write(out, "opaque");
        return;
    }
    irl_ll_write(out, "%s{%s", data & PACKED ? "<" : "", space);
    write_parts(out, type, 0);
    irl_ll_write(out, "%s}%s", space, data & PACKED ? ">" : "");
}

const struct irl_node *irl_ll_struct_name(struct irl_ll *ll, uint64_t type)
{
    uint64_t entry = irl_ll_get(ll, type, LL_STRUCT_NAME), length;
    if (!entry || !irl_read_word(ll->stop, entry, &length))
        return NULL;
    return irl_string_at(ll->viewer, entry + ENTRY_SIZE, length).node;
}

static void write_struct(struct irl_ll_writer *out, uint64_t type)
{
    irl_ll_need(out->ll, LL_STRUCT_BITS);
    if (irl_ll_get(out->ll, type, LL_TYPE_DATA) & LITERAL) {
        irl_ll_write_struct_body(out, type);
        return;
    }
    const struct irl_node *name = irl_ll_struct_name(out->ll, type);
    if (name)
        irl_ll_write(out, "%%%N", name);
    else
        irl_buf_printf(&out->text, "%%\"type 0x%" PRIx64 "\"", type);
    if (!irl_table_get(&out->seen, type))
        IRL_PUSH(out->ll->viewer->arena, &out->structs, type);
    irl_table_put(&out->seen, type, out);
}

static void write_target(struct irl_ll_writer *out, uint64_t type)
{
    struct irl_ll *ll = out->ll;
    uint64_t name[2] = {0};
    uint64_t numbers =
        irl_ll_get(ll, type, LL_TYPE_DATA) ? irl_ll_get(ll, type, LL_TARGET_NUMBERS) : 0;
    irl_read(ll->stop, irl_ll_address(ll, type, LL_TARGET_NAME), name, sizeof name);
    irl_ll_write(out, "target(%Q%s", irl_string_at(ll->viewer, name[0], name[1]).node,
                 irl_ll_get(ll, type, LL_PART_COUNT) ? ", " : "");
    write_parts(out, type, 0);
    uint32_t number;
    for (uint64_t i = 0; i < irl_ll_get(ll, type, LL_TYPE_DATA) && irl_ll_has_room(out) &&
                         irl_read(ll->stop, numbers + i * sizeof number, &number, sizeof number);
         i++)
        irl_ll_write(out, ", %u", (uint64_t)number);
    irl_ll_write(out, ")");
}

void irl_ll_write_type(struct irl_ll_writer *out, uint64_t type)
{
    struct irl_ll *ll = out->ll;
    const char *kind = irl_ll_type_kind(ll, type);
    uint64_t data = irl_ll_get(ll, type, LL_TYPE_DATA), first = irl_ll_type_part(ll, type, 0);
    if (!kind) {
        irl_ll_write(out, type ? "<invalid: no type>" : irl_null);
    } else if (irl_equal(kind, "Integer")) {
        irl_ll_write(out, "i%u", data);
    } else if (irl_equal(kind, "Byte")) {
        irl_ll_write(out, "b%u", data);
    } else if (irl_equal(kind, "Pointer") && first) {
        irl_ll_write(out, data ? "%T addrspace(%u)*" : "%T*", first, data);
    } else if (irl_equal(kind, "Pointer")) {
        irl_ll_write(out, data ? "ptr addrspace(%u)" : "ptr", data);
    } else if (irl_equal(kind, "Struct")) {
        write_struct(out, type);
    } else if (irl_equal(kind, "Array")) {
        irl_ll_write(out, "[%u x %T]", irl_ll_get(ll, type, LL_ARRAY_LENGTH), first);
    } else if (irl_ends_with(kind, "Vector")) {
        irl_ll_write(out, "<%s%u x %T>", irl_starts_with(kind, "Scalable") ? "vscale x " : "",
                     irl_ll_get(ll, type, LL_VECTOR_LENGTH), first);
    } else if (irl_equal(kind, "Function")) {
        irl_ll_write(out, "%T (", first);
        write_parts(out, type, 1);
        if (data) // it takes any further arguments
            irl_ll_write(out, irl_ll_type_part(ll, type, 1) ? ", ..." : "...");
        irl_ll_write(out, ")");
    } else if (irl_equal(kind, "TargetExt")) {
        write_target(out, type);
    } else if (irl_equal(kind, "TypedPointer")) {
        irl_ll_write(out, "typedptr(%T, %u)", first, data);
    } else if (data || first) { // a kind that debug info names, and that irlens does not know
        irl_ll_write(out, "%s<" IRL_ELLIPSIS ">", kind);
    } else {
        irl_ll_write(out, "%s", irl_ll_mnemonic(ll->viewer->arena, kind));
    }
}
