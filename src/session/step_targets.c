// The calls that are still to come on a frame's line.
#include "internal.h"

#include <ctype.h>
#include <dwarf.h>

enum { SOURCE_LIMIT = 16 << 20, LABEL_LIMIT = 80, NESTING_LIMIT = 64 };

static const char *line_text(struct irl_session *session, const struct irl_line *line)
{
    IRL_AUTO_BUF file = {0};
    if (!irl_succeeded(irl_read_file(irl_session_source(session, line->file), SOURCE_LIMIT, &file)))
        return "";
    const char *text = irl_line_start(irl_buf_text(&file), line->line);
    return irl_arena_strndup(&session->stop->arena, text, strcspn(text, "\r\n"));
}

// The call as it is written. Its column is that of either bracket (g++) or of the name (clang).
static const char *written_call(struct irl_arena *arena, const char *text, int column)
{
    if (column < 1 || (size_t)column > strlen(text))
        return NULL;
    const char *start = text + column - 1;
    for (int depth = 0; start > text && (depth += (*start == ')') - (*start == '(')) > 0;)
        start--;
    const char *end = start;
    while (irl_is_word_char(*end))
        end++;
    while (start > text && irl_is_word_char(start[-1]))
        start--;
    if (start == end || *end != '(')
        return NULL;
    for (int depth = 0; *end && (depth += (*end == '(') - (*end == ')'));)
        end++;
    size_t length = end - start + (*end != '\0');
    return irl_arena_strndup(arena, start, irl_utf8_whole(start, IRL_MIN(length, LABEL_LIMIT)));
}

static const char *brief(struct irl_arena *arena, const char *name)
{
    IRL_AUTO_BUF outer = {0};
    irl_add_outer_name(&outer, name, 0);
    return irl_arena_strdup(arena, irl_buf_text(&outer));
}

// NULL for a call that cannot come to the user's code.
static const char *label_of(struct irl_session *session, struct irl_frame *frame, uint64_t address,
                            struct irl_arch_use use)
{
    struct irl_stop *stop = session->stop;
    struct irl_line line;
    if (use.kind == IRL_USE_SLOT)
        irl_read_word(stop, use.address, &use.address);
    if (use.kind == IRL_USE_COMPUTED) {
        const char *written =
            irl_module_line_at(frame->module, address, 0, &line)
                ? written_call(&stop->arena, line_text(session, &line), line.column)
                : NULL;
        return written ? written : "a virtual or indirect call";
    }
    const char *symbol;
    uint64_t callee = irl_reach_callee(stop, use.address, &symbol);
    symbol = callee ? irl_modules_symbol_at(stop->modules, callee, NULL) : symbol;
    if (!symbol || !irl_reach_is_possible(session, frame, use.address))
        return NULL;
    const char *name =
        brief(&stop->arena, irl_function_name(&stop->arena, irl_demangle(&stop->arena, symbol)));
    struct irl_function function;
    bool is_users = irl_function_at(session, callee, &function) && function.role == IRL_ROLE_USERS;
    return is_users || !irl_is_special_member(&stop->arena, name) ? name : NULL;
}

static struct irl_arch_use use_of(struct irl_stop *stop, uint64_t address)
{
    uint8_t code[IRL_VECTOR_SIZE];
    return irl_arch_call_at(code, irl_read_some(stop, address, code, sizeof code), address);
}

bool irl_call_is_computed(struct irl_stop *stop, uint64_t address)
{
    return use_of(stop, address).kind == IRL_USE_COMPUTED;
}

static void add_calls(struct irl_stop *stop, uint64_t start, uint64_t end, bool only_computed,
                      irl_addresses *into)
{
    for (uint64_t at = start; at < end;) {
        uint8_t code[IRL_VECTOR_SIZE];
        size_t size = irl_read_some(stop, at, code, sizeof code);
        struct irl_arch_use use = irl_arch_call_at(code, size, at);
        if (only_computed ? use.kind == IRL_USE_COMPUTED : use.kind != IRL_USE_NONE)
            IRL_PUSH(&stop->arena, into, at);
        at += irl_arch_disassemble(code, size, at, NULL).size;
    }
}

static void find_calls(struct irl_session *session, struct irl_frame *frame, bool only_computed,
                       irl_addresses *into)
{
    const struct irl_symbol *symbol;
    if (!frame->has_debug || !irl_module_symbols_at(frame->module, frame->pc, &symbol, 1))
        return;
    uint64_t end = symbol->address + frame->module->bias + symbol->size;
    struct irl_line line;
    for (uint64_t at = frame->pc;
         at < end && irl_module_line_at(frame->module, at, 0, &line) && line.end > at;
         at = line.end)
        if (line.line == frame->source.line && irl_equal(line.file, frame->source.file))
            add_calls(session->stop, at, IRL_MIN(line.end, end), only_computed, into);
}

irl_addresses irl_computed_calls(struct irl_session *session, struct irl_frame *frame)
{
    irl_addresses calls = {0};
    find_calls(session, frame, true, &calls);
    return calls;
}

static void add_inlined_calls(struct irl_session *session, struct irl_frame *frame,
                              Dwarf_Die *scope, int depth, irl_step_targets *into)
{
    struct irl_arena *arena = &session->stop->arena;
    IRL_DIE_EACH(child, scope) {
        if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < NESTING_LIMIT)
            add_inlined_calls(session, frame, &child, depth + 1, into);
        if (dwarf_tag(&child) != DW_TAG_inlined_subroutine ||
            (int)irl_die_number(&child, DW_AT_call_line, 0) != frame->source.line)
            continue;
        struct irl_code code = irl_inlined_code(frame->module, &child);
        if (code.address >= frame->pc && (irl_ends_with(code.name, "operator()") ||
                                          irl_code_role(session, &code) == IRL_ROLE_USERS))
            IRL_PUSH(arena, into, {code.address, brief(arena, code.name)});
    }
}

// What follows a call that unwinds is also given to the line, at the function's end.
static bool is_cleanup(const struct irl_step_target *target)
{
    return strstr(target->label, "::~") || irl_starts_with(target->label, "_Unwind_") ||
           irl_starts_with(target->label, "__") || irl_starts_with(target->label, "operator ");
}

struct irl_error *irl_session_step_targets(struct irl_session *session, struct irl_frame *frame,
                                           irl_step_targets *into)
{
    if (session->launch.engine.core)
        return irl_fail("a core file cannot run");
    if (frame->index || !frame->has_debug || !frame->source.file)
        return NULL;
    irl_addresses calls = {0};
    find_calls(session, frame, false, &calls);
    IRL_EACH(call, &calls) {
        const char *label = label_of(session, frame, *call, use_of(session->stop, *call));
        if (label)
            IRL_PUSH(&session->stop->arena, into, {*call, label});
    }
    add_inlined_calls(session, frame, &frame->function, 0, into);
    for (size_t i = into->count; i-- > 0;)
        if (is_cleanup(&into->at[i]))
            IRL_REMOVE(into, i);
    return NULL;
}
