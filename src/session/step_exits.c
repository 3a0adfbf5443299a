// Non-local exits. An exception or a longjmp() does not come back by the return address at which a
// step waits, so a step also stops, unseen, at each throw, catch and longjmp().
#include "internal.h"

enum { HANDLER_MOVE_LIMIT = 64, FRAME_LIMIT = 4096 };

static void add_exit(struct irl_session *session, struct irl_module *module, const char *symbol,
                     enum irl_exit_kind kind)
{
    uint64_t address = irl_module_function(module, symbol);
    if (address)
        IRL_PUSH(&session->arena, &session->steps.exits, {address, kind});
}

// A module that is not linked with a runtime may have a copy of its own. The others' symbols, which
// may be millions, are not read.
static void list_exits(struct irl_session *session)
{
    session->steps.exits.count = 0;
    IRL_EACH(each, &session->target->modules->loaded) {
        struct irl_module *module = *each;
        if (!irl_module_needs(module, "libstdc++.so*") &&
            !irl_module_needs(module, "libc++*.so*")) {
            add_exit(session, module, "_Unwind_RaiseException", IRL_EXIT_THROW);
            add_exit(session, module, "__cxa_begin_catch", IRL_EXIT_CATCH);
        }
        if (irl_module_needs(module, "libc.so*"))
            continue;
        add_exit(session, module, "longjmp", IRL_EXIT_LONGJMP); // also _longjmp() and siglongjmp()
        add_exit(session, module, "__longjmp_chk", IRL_EXIT_LONGJMP);
    }
    session->steps.exits_listed = true;
    session->steps.exits_generation = session->target->modules->generation;
}

void irl_exits_watch(struct irl_session *session)
{
    struct irl_step_memory *steps = &session->steps;
    if (session->target->foreign)
        return;
    if (!steps->exits_listed || steps->exits_generation != session->target->modules->generation) {
        irl_exits_unwatch(session);
        list_exits(session);
    }
    IRL_EACH(exit, &steps->exits)
        if (!exit->site)
            exit->site = irl_site_plant_at(session, exit->address);
}

void irl_exits_unwatch(struct irl_session *session)
{
    IRL_EACH(exit, &session->steps.exits)
        irl_site_remove(session, &exit->site);
}

static struct irl_frame *first_users_frame(struct irl_session *session, struct irl_frame *frame)
{
    for (size_t i = 0; frame && i < FRAME_LIMIT; i++) {
        if (!frame->is_tail_call && irl_session_role(session, frame) == IRL_ROLE_USERS)
            return frame;
        frame = irl_stack_frame(session->stop, frame->thread, frame->index + 1);
    }
    return NULL;
}

// A library's handler mostly cleans up and throws again, or turns the exception into a result. Then
// the step goes on to the user's code.
static void follow_catch(struct irl_session *session, struct irl_frame *top)
{
    struct irl_step *step = &session->step;
    step->exception = 0;
    struct irl_frame *handler = irl_stack_frame(session->stop, top->thread, top->depth + 1);
    if (!handler || irl_step_passes_over(step, handler))
        return;
    bool is_steps_own = handler->cfa == step->cfa && handler->function.addr == step->function;
    struct irl_frame *end = is_steps_own ? handler : first_users_frame(session, handler);
    if (end != handler && step->seeking)
        return;
    end = end ? end : handler;
    irl_step_redirect(session, end->cfa);
    if (end->cfa == handler->cfa && end->source.file)
        step->handler =
            (struct irl_handler_entry){end->cfa, end->depth, end->source.line, end->source.column};
}

static void follow_longjmp(struct irl_session *session, struct irl_frame *top)
{
    const uint64_t *registers = irl_frame_registers(top)->values;
    uint64_t buffer[IRL_JMP_BUF_WORDS], guard, pc, sp;
    if (!irl_read(session->stop, registers[irl_arch.arguments[0]], buffer, sizeof buffer) ||
        !irl_read_word(session->stop,
                       irl_arch_pointer_guard_slot(registers[irl_arch.thread_pointer]), &guard))
        return;
    irl_arch_longjmp_target(buffer, guard, &pc, &sp);
    struct irl_frame *frame = top;
    while (frame && (frame->cfa <= sp || frame->is_tail_call))
        frame = irl_stack_frame(session->stop, top->thread, frame->index + 1);
    if (!frame || !irl_modules_is_code(session->stop->modules, pc))
        return;
    frame = irl_frame_at_depth(frame, 0); // a function that calls setjmp() is never inlined
    if (irl_step_passes_over(&session->step, frame))
        return;
    irl_step_redirect(session, frame->cfa);
    irl_site_remove(session, &session->steps.landing);
    session->steps.landing = irl_site_plant_at(session, pc);
}

void irl_exits_follow(struct irl_session *session, struct irl_frame *top)
{
    if (session->step.how == IRL_RESUME_STEP_INSTRUCTION)
        return;
    irl_exits_watch(session); // a library may have come or gone
    IRL_EACH(exit, &session->steps.exits) {
        if (exit->address != top->pc)
            continue;
        if (exit->kind == IRL_EXIT_THROW)
            session->step.exception = irl_frame_registers(top)->values[irl_arch.arguments[0]];
        else if (exit->kind == IRL_EXIT_CATCH)
            follow_catch(session, top);
        else
            follow_longjmp(session, top);
    }
}

// What follows a call that never returns may be the code that cleans up as an exception passes.
// The unwinder hands that code the exception as if it were a result.
bool irl_exits_is_unwinding(const struct irl_step *step, const struct irl_frame *top)
{
    return step->exception && step->guard && top->pc == step->guard_address &&
           irl_frame_registers(top)->values[irl_arch.result] == step->exception;
}

// The handler has yet to store what it caught, and clang gives that code the line of the `try`
// block's end. A step by line would pass a handler that has only one.
bool irl_exits_enter_handler(struct irl_session *session, struct irl_frame *top,
                             enum irl_resume *how)
{
    struct irl_handler_entry *entry = &session->step.handler;
    if (top->cfa != entry->cfa)
        return false;
    struct irl_frame *frame = irl_frame_at_depth(top, entry->depth);
    bool has_begun = frame->source.line != entry->line || frame->source.column != entry->column;
    if (has_begun || entry->moves++ == HANDLER_MOVE_LIMIT) {
        irl_stack_begin_at(frame);
        return false;
    }
    *how = IRL_RESUME_NEXT_INSTRUCTION;
    return true;
}
