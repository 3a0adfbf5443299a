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
    irl_llvm_escape(&out->text, string->string, string->length);
    irl_buf_puts(&out->text, string->length_beyond ? IRL_ELLIPSIS "\"" : "\"");
}

static void write_name(struct irl_ll_writer *out, const struct irl_node *name)
{
    bool plain = !name->trouble && !isdigit((unsigned char)name->string[0]);
    for (uint64_t i = 0; plain && i < name->length; i++)
        plain = isalnum((unsigned char)name->string[i]) ||
                (name->string[i] && strchr("-._", name->string[i]));
    if (plain)
        irl_buf_puts(&out->text, name->string);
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
    if (conversion == 'A' && irl_ll_kind(out->viewer, object))
        irl_ll_write(out, "%T ", irl_ll_get(out->viewer, object, LL_TYPE));
    (conversion == 'T' ? irl_ll_write_type : irl_ll_write_operand)(out, object);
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

static void write_parts(struct irl_ll_writer *out, uint64_t type, uint64_t first)
{
    uint64_t count = irl_ll_get(out->viewer, type, LL_PART_COUNT);
    for (uint64_t i = first; i < count && irl_ll_has_room(out); i++) {
        uint64_t part = irl_ll_type_part(out->viewer, type, i);
        irl_ll_write(out, "%s%T", i > first ? ", " : "", part);
        if (!irl_ll_type_kind(out->viewer, part)) // so the count is garbage too
            break;
    }
}

void irl_ll_write_struct_body(struct irl_ll_writer *out, uint64_t type)
{
    uint64_t data = irl_ll_get(out->viewer, type, LL_TYPE_DATA);
    const char *space = irl_ll_get(out->viewer, type, LL_PART_COUNT) ? " " : "";
    if (!(data & HAS_BODY)) {
        irl_ll_write(out, "opaque");
        return;
    }
    irl_ll_write(out, "%s{%s", data & PACKED ? "<" : "", space);
    write_parts(out, type, 0);
    irl_ll_write(out, "%s}%s", space, data & PACKED ? ">" : "");
}

const struct irl_node *irl_ll_struct_name(struct irl_viewer *viewer, uint64_t type)
{
    uint64_t entry = irl_ll_get(viewer, type, LL_STRUCT_NAME), length;
    return entry && irl_read_word(viewer->stop, entry, &length)
               ? irl_string_at(viewer, entry + ENTRY_SIZE, length).node
               : NULL;
}

static void write_struct(struct irl_ll_writer *out, uint64_t type)
{
    if (irl_ll_get(out->viewer, type, LL_TYPE_DATA) & LITERAL) {
        irl_ll_write_struct_body(out, type);
        return;
    }
    const struct irl_node *name = irl_ll_struct_name(out->viewer, type);
    if (name)
        irl_ll_write(out, "%%%N", name);
    else
        irl_buf_printf(&out->text, "%%\"type 0x%" PRIx64 "\"", type);
    if (!irl_table_get(&out->seen, type))
        IRL_PUSH(out->viewer->arena, &out->structs, type);
    irl_table_put(&out->seen, type, out);
}

static void write_target(struct irl_ll_writer *out, uint64_t type)
{
    struct irl_viewer *viewer = out->viewer;
    uint64_t name[2] = {0}, numbers = irl_ll_get(viewer, type, LL_TARGET_NUMBERS);
    irl_read(viewer->stop, type + irl_ll_offset(viewer, LL_TARGET_NAME), name, sizeof name);
    irl_ll_write(out, "target(%Q%s", irl_string_at(viewer, name[0], name[1]).node,
                 irl_ll_get(viewer, type, LL_PART_COUNT) ? ", " : "");
    write_parts(out, type, 0);
    uint32_t number;
    for (uint64_t i = 0;
         i < irl_ll_get(viewer, type, LL_TYPE_DATA) && irl_ll_has_room(out) &&
         irl_read(viewer->stop, numbers + i * sizeof number, &number, sizeof number);
         i++)
        irl_ll_write(out, ", %u", (uint64_t)number);
    irl_ll_write(out, ")");
}

void irl_ll_write_type(struct irl_ll_writer *out, uint64_t type)
{
    struct irl_viewer *viewer = out->viewer;
    const char *kind = irl_ll_type_kind(viewer, type);
    uint64_t data = irl_ll_get(viewer, type, LL_TYPE_DATA),
             first = irl_ll_type_part(viewer, type, 0);
    if (!kind) {
        irl_ll_write(out, type ? "<invalid: no type>" : irl_null);
    } else if (irl_equal(kind, "Integer")) {
        irl_ll_write(out, "i%u", data);
    } else if (irl_equal(kind, "Pointer")) {
        irl_ll_write(out, data ? "ptr addrspace(%u)" : "ptr", data);
    } else if (irl_equal(kind, "Struct")) {
        write_struct(out, type);
    } else if (irl_equal(kind, "Array")) {
        irl_ll_write(out, "[%u x %T]", irl_ll_get(viewer, type, LL_ARRAY_LENGTH), first);
    } else if (irl_ends_with(kind, "Vector")) {
        irl_ll_write(out, "<%s%u x %T>", irl_starts_with(kind, "Scalable") ? "vscale x " : "",
                     irl_ll_get(viewer, type, LL_VECTOR_LENGTH), first);
    } else if (irl_equal(kind, "Function")) {
        irl_ll_write(out, "%T (", first);
        write_parts(out, type, 1);
        irl_ll_write(out, !data ? ")" : irl_ll_type_part(viewer, type, 1) ? ", ...)" : "...)");
    } else if (irl_equal(kind, "TargetExt")) {
        write_target(out, type);
    } else if (irl_equal(kind, "TypedPointer")) {
        irl_ll_write(out, "typedptr(%T, %u)", first, data);
    } else {
        irl_ll_write(out, "%s", irl_ll_mnemonic(viewer->arena, kind));
    }
}
