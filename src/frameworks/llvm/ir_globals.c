// .ll text: globals, blocks, functions and modules.
#include "ir.h"

enum { EXTERNAL = 0, INTERNAL = 7, PRIVATE = 8 };

static void write_linkage(struct irl_ll_writer *out, uint64_t global)
{
    static const char *const linkages[16] = {"",           "available_externally ",
                                             "linkonce ",  "linkonce_odr ",
                                             "weak ",      "weak_odr ",
                                             "appending ", "internal ",
                                             "private ",   "extern_weak ",
                                             "common "};
    static const char *const visibilities[4] = {"", "hidden ", "protected ", ""};
    struct irl_ll *ll = out->ll;
    uint64_t linkage = irl_ll_get(ll, global, LL_LINKAGE) % 16;
    uint64_t visibility = irl_ll_get(ll, global, LL_VISIBILITY) % 4;
    bool implied = linkage == INTERNAL || linkage == PRIVATE || visibility;
    irl_ll_write(out, "%s%s%s", linkages[linkage] ? linkages[linkage] : "",
                 irl_ll_get(ll, global, LL_DSO_LOCAL) && !implied ? "dso_local " : "",
                 visibilities[visibility]);
}

static const char *address_word(struct irl_ll *ll, uint64_t global)
{
    static const char *const words[4] = {NULL, "local_unnamed_addr", "unnamed_addr"};
    return words[irl_ll_get(ll, global, LL_UNNAMED_ADDRESS) % 4];
}

static bool has_body(struct irl_ll *ll, uint64_t function)
{
    return !irl_ll_is_empty(ll, function, LL_BLOCKS);
}

static void write_signature(struct irl_ll_writer *out, uint64_t function)
{
    struct irl_ll *ll = out->ll;
    uint64_t type = irl_ll_get(ll, function, LL_VALUE_TYPE);
    uint64_t count = irl_ll_get(ll, type, LL_PART_COUNT);
    bool defined = has_body(ll, function);
    irl_addresses arguments = irl_ll_arguments(ll, function);
    irl_ll_write(out, defined ? "define " : "declare ");
    write_linkage(out, function);
    irl_ll_write(out, "%T %V(", irl_ll_type_part(ll, type, 0), function);
    for (uint64_t i = 0; i + 1 < count && irl_ll_has_room(out); i++) {
        uint64_t part = irl_ll_type_part(ll, type, i + 1);
        irl_ll_write(out, "%s%T", i ? ", " : "", part);
        if (!irl_ll_type_kind(ll, part)) // so the count is garbage too
            break;
        if (defined)
            irl_ll_write(out, i < arguments.count ? " %V" : " %%%u",
                         i < arguments.count ? arguments.at[i] : i);
    }
    if (irl_ll_get(ll, type, LL_TYPE_DATA)) // it takes any further arguments
        irl_ll_write(out, count > 1 ? ", ..." : "...");
    irl_ll_write(out, ")");
    irl_ll_write(out, address_word(ll, function) ? " %s" : "", address_word(ll, function));
    // A function with a prefix or a prologue, but no personality, has a null in its place.
    uint64_t personality = irl_ll_operand(ll, function, 0);
    if (personality && !irl_ll_is(ll, personality, "ConstantPointerNull"))
        irl_ll_write(out, " personality %A", personality);
}

void irl_ll_write_global(struct irl_ll_writer *out, uint64_t global)
{
    struct irl_ll *ll = out->ll;
    const char *kind = irl_ll_kind(ll, global);
    if (irl_equal(kind, "Function")) {
        write_signature(out, global);
        return;
    }
    uint64_t value = irl_ll_operand(ll, global, 0), type = irl_ll_get(ll, global, LL_VALUE_TYPE);
    bool external = !value && irl_ll_get(ll, global, LL_LINKAGE) == EXTERNAL;
    irl_ll_write(out, "%V = %s", global, external ? "external " : "");
    write_linkage(out, global);
    irl_ll_write(out, irl_ll_get(ll, global, LL_THREAD_LOCAL) ? "thread_local " : "");
    irl_ll_write(out, address_word(ll, global) ? "%s " : "", address_word(ll, global));
    if (!irl_equal(kind, "GlobalVariable")) {
        irl_ll_write(out, irl_equal(kind, "GlobalAlias") ? "alias %T, %A" : "ifunc %T, %A", type,
                     value);
        return;
    }
    uint64_t space = irl_ll_get(ll, irl_ll_get(ll, global, LL_TYPE), LL_TYPE_DATA);
    uint64_t alignment = irl_ll_get(ll, global, LL_GLOBAL_DATA) & 63; // 1 + its logarithm
    irl_ll_write(out, space ? "addrspace(%u) " : "", space);
    irl_ll_write(out, value ? "%s %T %V" : "%s %T",
                 irl_ll_get(ll, global, LL_IS_CONSTANT) ? "constant" : "global", type, value);
    irl_ll_write(out, alignment ? ", align %u" : "", UINT64_C(1) << alignment >> 1);
}

/** Writes each object of a list after @p before. */
static void write_list(struct irl_ll_writer *out, uint64_t owner, enum irl_ll_member list,
                       const char *before, void (*write)(struct irl_ll_writer *, uint64_t))
{
    irl_addresses objects = {0};
    const char *trouble = irl_ll_list(out->ll, owner, list, &objects);
    for (size_t i = 0; i < objects.count && irl_ll_has_room(out); i++) {
        irl_ll_write(out, before);
        irl_ll_write_or_mark(out, objects.at[i], write);
    }
    irl_ll_write(out, trouble ? "\n%s" : "", trouble);
}

void irl_ll_write_label(struct irl_ll_writer *out, uint64_t block)
{
    const struct irl_node *name = irl_ll_name(out->ll, block);
    int64_t slot = name ? -1 : irl_ll_slot(out->ll, block);
    if (name)
        irl_ll_write(out, "%N:", name);
    else
        irl_ll_write(out, slot < 0 ? "<badref>:" : "%u:", (uint64_t)slot);
}

void irl_ll_write_block(struct irl_ll_writer *out, uint64_t block)
{
    irl_ll_write_label(out, block);
    write_list(out, block, LL_INSTRUCTIONS, "\n  ", irl_ll_write_instruction);
}

void irl_ll_write_function(struct irl_ll_writer *out, uint64_t function)
{
    irl_ll_write_or_mark(out, function, write_signature);
    irl_addresses blocks = {0};
    const char *trouble = irl_ll_list(out->ll, function, LL_BLOCKS, &blocks);
    if (!blocks.count && !trouble)
        return;
    irl_ll_write(out, " {");
    for (size_t i = 0; i < blocks.count && irl_ll_has_room(out); i++) {
        // The first block has no label unless it has a name, and no empty line before it.
        if (i || irl_ll_get(out->ll, blocks.at[i], LL_HAS_NAME)) {
            irl_ll_write(out, i ? "\n\n" : "\n");
            irl_ll_write_or_mark(out, blocks.at[i], irl_ll_write_label);
        }
        write_list(out, blocks.at[i], LL_INSTRUCTIONS, "\n  ", irl_ll_write_instruction);
    }
    irl_ll_write(out, trouble ? "\n%s\n}" : "\n}", trouble);
}

static void write_header(struct irl_ll_writer *out, uint64_t module)
{
    const struct irl_node *triple = irl_ll_string(out->ll, module, LL_TRIPLE);
    irl_ll_write(out, "source_filename = %Q", irl_ll_string(out->ll, module, LL_SOURCE_NAME));
    if (triple->string && triple->string->length)
        irl_ll_write(out, "\ntarget triple = %Q", triple);
}

static void write_struct_definition(struct irl_ll_writer *out, uint64_t type)
{
    irl_ll_write(out, "%T = type ", type);
    irl_ll_write_struct_body(out, type);
}

static void write_paragraph(struct irl_ll_writer *out, uint64_t module, enum irl_ll_member list)
{
    size_t start = out->text.length;
    irl_ll_write(out, "\n");
    write_list(out, module, list, "\n", irl_ll_write_global);
    if (out->text.length == start + 1)
        irl_buf_truncate(&out->text, start);
}

// The named structs come first, but only the rest tells which there are.
void irl_ll_write_module(struct irl_ll_writer *out, uint64_t module)
{
    write_paragraph(out, module, LL_GLOBALS);
    write_paragraph(out, module, LL_ALIASES);
    write_paragraph(out, module, LL_IFUNCS);
    write_list(out, module, LL_FUNCTIONS, "\n\n", irl_ll_write_function);
    IRL_AUTO_BUF rest = out->text;
    out->text = (struct irl_buf){0};
    irl_ll_write_or_mark(out, module, write_header);
    for (size_t i = 0; i < out->structs.count && irl_ll_has_room(out); i++) {
        irl_ll_write(out, i ? "\n" : "\n\n");
        irl_ll_write_or_mark(out, out->structs.at[i], write_struct_definition);
    }
    irl_buf_add(&out->text, irl_buf_text(&rest), rest.length);
}
