// Whether a variable holds its value yet. Optimised code says where each is valid. Other code gives
// one stack slot for the whole scope, so the order of the lines and of their code must tell.
#include "internal.h"

enum { LONGEST_INSTRUCTION = 15 };

/** The code of a frame's function. Without optimisation, it is in the order of the source. */
struct irl_frame_code {
    uint64_t start;
    irl_lines statements;
    uint64_t
        first_jump; // that leads into the current line; UINT64_MAX if none does, 0 until sought
};

static struct irl_frame_code *code_of(struct irl_frame *frame)
{
    struct irl_declarations *declarations = frame->declarations;
    if (declarations->code)
        return declarations->code;
    struct irl_arena *arena = &frame->stop->arena;
    struct irl_frame_code *code = declarations->code = IRL_NEW(arena, struct irl_frame_code);
    Dwarf_Addr low, high;
    if (dwarf_lowpc(&frame->function, &low) != 0 || dwarf_highpc(&frame->function, &high) != 0)
        return code; // it is in pieces
    code->start = low + frame->module->bias;
    irl_module_statements(frame->module, code->start, high + frame->module->bias, arena,
                          &code->statements);
    return code;
}

// The first code of the lines from @p line up to the current one, or 0. A declaration may take
// several lines, and its first need not have any.
static uint64_t first_code_from(struct irl_frame *frame, int line)
{
    IRL_EACH(statement, &code_of(frame)->statements)
        if (statement->line >= line && statement->line < frame->source.line &&
            irl_equal(statement->file, frame->source.file))
            return statement->start;
    return 0;
}

static struct irl_arch_flow flow_at(struct irl_frame *frame, uint64_t address)
{
    uint8_t bytes[LONGEST_INSTRUCTION];
    return irl_arch_flow_at(bytes, irl_read_some(frame->stop, address, bytes, sizeof bytes),
                            address);
}

static uint64_t first_jump_into_line(struct irl_frame *frame)
{
    struct irl_frame_code *code = code_of(frame);
    if (code->first_jump)
        return code->first_jump;
    code->first_jump = UINT64_MAX;
    // clang's jumps lead to code that has no line, just before the line's own.
    uint64_t here = frame->activation->lookup, line_before = code->start;
    IRL_EACH(statement, &code->statements)
        if (statement->start <= here && statement->line != frame->source.line)
            line_before = statement->start;
    for (uint64_t at = code->start; at < line_before;) {
        struct irl_arch_flow flow = flow_at(frame, at);
        if (!flow.length)
            break;
        if (flow.target > line_before && flow.target <= here)
            return code->first_jump = at;
        at += flow.length;
    }
    return code->first_jump;
}

// g++ gives the line of a function's closing brace to some code within its statements, such as the
// copies in an initialiser list. The line that such code runs on into is the true one; or 0.
static int line_behind_brace(struct irl_frame *frame)
{
    const irl_lines *statements = &code_of(frame)->statements;
    if (!statements->count || statements->at[statements->count - 1].line != frame->source.line)
        return 0;
    for (uint64_t at = frame->pc; at < frame->source.end;) {
        struct irl_arch_flow flow = flow_at(frame, at);
        if (!flow.goes_on)
            return 0;
        at += flow.length;
    }
    IRL_EACH(statement, statements)
        if (statement->start == frame->source.end)
            return statement->line;
    return 0;
}

// The line that declares a variable of which its position can tell, or 0.
static int line_of(struct irl_frame *frame, const struct irl_declaration *declaration)
{
    Dwarf_Die die = declaration->die;
    Dwarf_Attribute location;
    Dwarf_Op *ops;
    size_t count;
    if (declaration->is_argument || !frame->source.file || frame->declarations->optimized ||
        irl_die_flag(&die, DW_AT_artificial) ||
        dwarf_getlocation(dwarf_attr(&die, DW_AT_location, &location), &ops, &count) != 0 || !count)
        return 0;
    bool on_stack =
        ops[0].atom == DW_OP_fbreg || (ops[0].atom >= DW_OP_breg0 && ops[0].atom <= DW_OP_breg31);
    if (!on_stack || ops[count - 1].atom == DW_OP_stack_value)
        return 0;
    int line = (int)irl_die_number(&die, DW_AT_decl_line, 0);
    if (line < (int)irl_die_number(&frame->function, DW_AT_decl_line, 0)) // a capture
        return 0;
    const char *file = irl_die_file(frame->module, &die, DW_AT_decl_file);
    if (file && !irl_equal(irl_basename(file), irl_basename(frame->source.file)))
        return 0;
    return line;
}

// A variable of a loop's header, or of a one-line function, is in use on the line that declares it.
static bool is_in_use_on_its_line(struct irl_frame *frame, Dwarf_Die *scope)
{
    Dwarf_Addr base, low, high;
    struct irl_line last;
    uint64_t bias = frame->module->bias;
    if (dwarf_tag(scope) != DW_TAG_lexical_block)
        return (int)irl_die_number(scope, DW_AT_decl_line, 0) == frame->source.line && frame->index;
    return dwarf_ranges(scope, 0, &base, &low, &high) > 0 && frame->pc != low + bias &&
           irl_module_line_at(frame->module, high - 1 + bias, 0, &last) &&
           last.line <= frame->source.line;
}

// Whether the frame is at the start of a line, with no way back through the source just behind it.
// That is the usual stop, and a condition there must not pay for decoding the function.
static bool has_just_moved_down(struct irl_frame *frame)
{
    int furthest = 0, previous = 0;
    IRL_EACH(statement, &code_of(frame)->statements) {
        if (statement->start >= frame->pc)
            return !frame->index && statement->start == frame->pc && previous == furthest &&
                   frame->source.line > furthest;
        previous = statement->line;
        furthest = IRL_MAX(furthest, previous);
    }
    return false;
}

bool irl_frame_has_destroyed(struct irl_frame *frame, const struct irl_declaration *declaration,
                             uint64_t address, uint64_t size)
{
    int line = line_of(frame, declaration);
    if (!line || has_just_moved_down(frame))
        return false;
    IRL_EACH(statement, &code_of(frame)->statements)
        if (statement->line >= line && irl_equal(statement->file, frame->source.file))
            return irl_frame_code_has_destroyed(frame, statement->start, address, size);
    return false;
}

// g++ gives the call of some destructors the line that declares their object.
static bool is_back_for_destructor(struct irl_frame *frame, int line, uint64_t code)
{
    IRL_EACH(each, &frame->declarations->all) {
        if (line_of(frame, each) != line)
            continue;
        struct irl_location_context context = irl_context_of(frame->activation, 0);
        uint64_t address = irl_locate_die(&context, &each->die).address;
        if (address && (address == irl_frame_local_destroyed_at(frame, code) ||
                        irl_frame_has_destroyed(frame, each, address, 1)))
            return true;
    }
    return false;
}

bool irl_is_before_declaration(struct irl_frame *frame, const struct irl_declaration *declaration)
{
    Dwarf_Die die = declaration->die, scope = declaration->scope;
    int line = line_of(frame, declaration);
    if (!line || (frame->source.line <= line &&
                  is_back_for_destructor(frame, frame->source.line, frame->activation->lookup)))
        return false;
    if (frame->source.line < line)
        return true;
    if (frame->source.line > line)
        return frame->activation->lookup < first_code_from(frame, line) ||
               (line_behind_brace(frame) == line &&
                !is_back_for_destructor(frame, line, frame->source.end));
    bool is_at_breakpoint = !frame->index && frame->thread == frame->stop->thread;
    int done_column = is_at_breakpoint ? frame->stop->done_column : 0;
    if (done_column && (int)irl_die_number(&die, DW_AT_decl_column, 0) <= done_column)
        return false;
    return !is_in_use_on_its_line(frame, &scope);
}

bool irl_frame_may_have_skipped(struct irl_frame *frame, const struct irl_declaration *declaration)
{
    int line = line_of(frame, declaration);
    uint64_t declared = line ? first_code_from(frame, line) : 0;
    return declared && declared < frame->source.start && first_jump_into_line(frame) < declared;
}
