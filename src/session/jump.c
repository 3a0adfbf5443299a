// Jump to cursor: moves a thread to another line of its function, and runs nothing on the way.
#include "internal.h"

#include <dwarf.h>

// Whether the code at two addresses finds its frame in the same way.
static bool have_same_frame(struct irl_module *module, uint64_t one, uint64_t other)
{
    Dwarf_Frame *a = irl_module_frame_rules(module, one);
    Dwarf_Frame *b = irl_module_frame_rules(module, other);
    Dwarf_Op *a_ops, *b_ops;
    size_t a_count, b_count;
    if (!a || !b || dwarf_frame_cfa(a, &a_ops, &a_count) != 0 ||
        dwarf_frame_cfa(b, &b_ops, &b_count) != 0 || a_count != b_count)
        return false;
    for (size_t i = 0; i < a_count; i++)
        if (a_ops[i].atom != b_ops[i].atom || a_ops[i].number != b_ops[i].number ||
            a_ops[i].number2 != b_ops[i].number2)
            return false;
    return true;
}

// The first statement of the frame's own on the first line, from @p line on, that has one.
static bool find_statement(struct irl_session *session, struct irl_frame *frame, uint64_t body,
                           const char *path, int line, struct irl_line *ret)
{
    irl_lines statements = {0};
    Dwarf_Addr base, low, high;
    uint64_t bias = frame->module->bias;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&frame->function, at, &base, &low, &high)) > 0;)
        irl_module_statements(frame->module, IRL_MAX(low + bias, body), high + bias,
                              &session->stop->arena, &statements);
    *ret = (struct irl_line){0};
    IRL_EACH(each, &statements)
        if (each->line >= line && (!ret->file || each->line < ret->line) &&
            irl_source_is(session, each->file, path) &&
            irl_module_nesting_at(frame->module, each->start, 0).call == frame->function.addr)
            *ret = *each;
    return ret->file != NULL;
}

struct irl_error *irl_session_jump_target(struct irl_session *session, int thread, const char *path,
                                          int line, struct irl_line *ret)
{
    if (session->launch.engine.core)
        return irl_fail("a core file cannot run");
    struct irl_frame *frame = irl_stack_frame(session->stop, thread, 0);
    if (!frame)
        return irl_stack_failure(session->stop, thread);
    const char *name = irl_frame_name(frame);
    if (!frame->has_debug || !frame->source.file)
        return irl_fail("cannot jump: the thread is in %s, which has no lines", name);
    if (irl_frame_declarations(frame)->optimized ||
        !irl_module_function_has_frame(frame->module, frame->pc))
        return irl_fail(
            "cannot jump: %s is optimised, so each of its lines relies on what the code "
            "before it has left in registers",
            name);
    uint64_t body = irl_module_function_body(frame->module, frame->pc);
    if (line < (int)irl_die_number(&frame->function, DW_AT_decl_line, 0) ||
        !find_statement(session, frame, body, path, line, ret))
        return irl_fail("cannot jump to %s:%d: it is outside %s, where the thread is",
                        irl_basename(path), line, name);
    if (frame->pc < body || !have_same_frame(frame->module, frame->pc, ret->start))
        return irl_fail("cannot jump: %s is still making its frame, or has given it up", name);
    return NULL;
}

struct irl_error *irl_session_jump(struct irl_session *session, int thread, const char *path,
                                   int line)
{
    struct irl_line target = {0};
    IRL_TRY(irl_session_jump_target(session, thread, path, line, &target));
    IRL_TRY(session->engine->ops->set_register(session->engine, thread, irl_arch.pc, target.start));
    IRL_TRY(irl_session_open_stop(session, thread));
    session->stop->line = target.line;
    session->steps.jumped_thread = thread;
    return NULL;
}
