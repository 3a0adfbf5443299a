// Instructions around an address. They cannot be decoded backwards, so those before it come from
// the starts of functions.
#include "internal.h"

enum { PADDING_LIMIT = 64, FUNCTION_LIMIT = 1 << 18, USUAL_LENGTH = 5 };

// As GDB does: ` <main+12>`, or ` <puts@plt>`.
static void add_symbol(struct irl_stop *stop, uint64_t address, struct irl_buf *into)
{
    uint64_t start = address;
    const char *suffix = "", *symbol = irl_modules_symbol_at(stop->modules, address, &start);
    struct irl_module *module = irl_modules_at(stop->modules, address);
    if (!symbol && module) {
        uint8_t code[IRL_VECTOR_SIZE];
        uint64_t slot =
            irl_arch_stub_slot(code, irl_read_some(stop, address, code, sizeof code), address);
        symbol = slot ? irl_module_import(module, slot, &(uint64_t){0}) : NULL;
        suffix = "@plt";
    }
    if (!symbol)
        return;
    irl_buf_printf(into, " <%s%s", irl_demangle(&stop->arena, symbol), suffix);
    if (address != start)
        irl_buf_printf(into, "+%" PRIu64, address - start);
    irl_buf_putc(into, '>');
}

// @return its size.
static size_t add_instruction(struct irl_stop *stop, uint64_t address, irl_instructions *into)
{
    uint8_t code[IRL_VECTOR_SIZE];
    IRL_AUTO_BUF text = {0};
    IRL_AUTO_BUF bytes = {0};
    struct irl_arch_decoded decoded =
        irl_arch_disassemble(code, irl_read_some(stop, address, code, sizeof code), address, &text);
    if (decoded.address) {
        IRL_AUTO_FREE char *number = irl_format("%#" PRIx64, decoded.address);
        if (!irl_ends_with(text.data, number))
            irl_buf_printf(&text, "  # %s", number);
        add_symbol(stop, decoded.address, &text);
    }
    for (size_t i = 0; i < decoded.size; i++)
        irl_buf_printf(&bytes, "%s%02x", i ? " " : "", code[i]);
    IRL_PUSH(&stop->arena, into,
             {address, irl_arena_strdup(&stop->arena, text.data),
              irl_arena_strdup(&stop->arena, bytes.data)});
    return decoded.size;
}

static struct irl_error *ask_engine(struct irl_session *session, uint64_t start, uint64_t end,
                                    size_t count, irl_instructions *into)
{
    struct irl_engine *engine = session->engine;
    for (size_t wanted = into->count + count;
         into->count < wanted && start < end && irl_is_readable(session->stop, start);) {
        uint64_t limit = IRL_MIN(end, start + (wanted - into->count) * USUAL_LENGTH +
                                          irl_arch.longest_instruction);
        while (!irl_is_readable(session->stop, limit + irl_arch.longest_instruction) &&
               limit > start + 1)
            limit--;
        size_t before = into->count;
        IRL_TRY(engine->ops->disassemble(engine, &session->stop->arena, start, limit,
                                         IRL_MIN(wanted - before, limit - start), into));
        if (into->count == before)
            break;
        const struct irl_instruction *last = &into->at[into->count - 1];
        start = last->address + (last->bytes ? IRL_MAX((strlen(last->bytes) + 1) / 3, 1) : 1);
    }
    return NULL;
}

// Adds instructions from `start` until `end`, `count` of them, or unreadable memory.
static struct irl_error *decode(struct irl_session *session, uint64_t start, uint64_t end,
                                size_t count, irl_instructions *into)
{
    if (session->engine->ops->disassemble)
        return ask_engine(session, start, end, count, into);
    for (; count && start < end && irl_is_readable(session->stop, start); count--)
        start += add_instruction(session->stop, start, into);
    return NULL;
}

// Gives up to `count` instructions before `address`, the nearest first.
static struct irl_error *decode_before(struct irl_session *session, uint64_t address, size_t count,
                                       irl_instructions *into)
{
    while (into->count < count) {
        uint64_t start = 0;
        for (uint64_t back = 1;
             back <= PADDING_LIMIT &&
             !irl_modules_symbol_at(session->stop->modules, address - back, &start);)
            back++;
        irl_instructions function = {0};
        if (!start || address - start > FUNCTION_LIMIT)
            break;
        IRL_TRY(decode(session, start, address, address - start, &function));
        while (function.count && into->count < count)
            IRL_PUSH(&session->stop->arena, into, function.at[--function.count]);
        address = start;
    }
    return NULL;
}

struct irl_error *irl_session_disassemble(struct irl_session *session, uint64_t address,
                                          int64_t skip, size_t count, irl_instructions *into)
{
    if (!session->engine->ops->disassemble && session->target->foreign)
        return irl_fail("%s cannot disassemble: set engine to gdb or lldb",
                        session->engine->ops->name);
    irl_instructions before = {0}, after = {0};
    int64_t end = skip + (int64_t)count;
    IRL_TRY(decode_before(session, address, skip < 0 ? -skip : 0, &before));
    IRL_TRY(decode(session, address, UINT64_MAX, end > 0 ? end : 0, &after));
    uint64_t lowest = before.count ? before.at[before.count - 1].address : address;
    uint64_t highest = after.count ? after.at[after.count - 1].address : address - 1;
    for (int64_t i = skip; i < end; i++) {
        size_t index = i < 0 ? -i - 1 : i;
        const irl_instructions *side = i < 0 ? &before : &after;
        struct irl_instruction filler = {i < 0 ? lowest - (index - side->count + 1)
                                               : highest + (index - side->count + 1)};
        IRL_PUSH(&session->stop->arena, into, index < side->count ? side->at[index] : filler);
    }
    return NULL;
}
