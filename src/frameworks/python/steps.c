// Where a step ends among Python's lines: on another line of the call that it began in, back in one
// of that call's callers or, for a step in, on the first line of any of the user's code.
#include "running.h"

enum { FRAME_LIMIT = 1 << 16 };
// After a call, the interpreter skips the call's cache, and perhaps an instruction or two.
enum { UNITS_AFTER_CALL = 14 };

static void add_unit(struct irl_py_running *running, const struct irl_py_code *code, uint64_t unit)
{
    if (unit < code->units)
        IRL_PUSH(&running->step.arena, &running->step.instructions,
                 code->start + unit * PY_CODE_UNIT);
}

// A file that has a breakpoint, or that the step began in, counts as the user's.
static bool is_users(struct irl_py_running *running, const struct irl_py *py,
                     struct irl_session *session, const struct irl_py_code *code)
{
    const char *name = irl_py_text(py, code->file);
    if (!name)
        return false;
    bool *known = irl_table_get(&running->step.is_users, irl_hash_text(name));
    if (known)
        return *known;
    known = IRL_NEW(&running->step.arena, bool);
    *known = irl_session_script_role(session, name) == IRL_ROLE_USERS ||
             (*name != '<' && irl_py_file_named(running, irl_session_source(session, name)));
    irl_table_put(&running->step.is_users, irl_hash_text(name), known);
    return *known;
}

// A generator may be resumed anywhere. Other code can be entered only at its first line.
void irl_py_plan_entries(struct irl_py_running *running, const struct irl_py *py,
                         struct irl_session *session, const irl_addresses *codes)
{
    IRL_EACH(address, codes) {
        struct irl_py_code code;
        if (!irl_py_read_code(py, *address, &code))
            continue;
        running->has_compiled_code |= irl_py_is_compiled(py, &code);
        if (!is_users(running, py, session, &code))
            continue;
        irl_py_line_starts starts = irl_py_line_starts_of(py, &code, &py->stop->arena);
        IRL_EACH(start, &starts) {
            if (start->is_echo)
                continue;
            add_unit(running, &code, start->unit);
            running->is_stale = true;
            if (!code.is_generator && code.is_function)
                break;
        }
    }
}

// The thread's calls, innermost first. @param[out] is_on_top Whether its top frame runs the first.
static irl_py_calls calls_of_thread(const struct irl_py *py, int thread, bool *is_on_top)
{
    struct irl_script_reader reader = {py->viewer, &py->stop->arena};
    irl_py_calls calls = {0};
    struct irl_frame *frame;
    *is_on_top = false;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(py->stop, thread, i)); i++) {
        irl_script_frames frames = irl_script_frames_in(&reader, frame);
        *is_on_top |= !i && frames.count;
        IRL_EACH(each, &frames)
            IRL_PUSH(&py->stop->arena, &calls, *(const struct irl_py_call *)each->own);
    }
    return calls;
}

static void add_lines(struct irl_py_running *running, const struct irl_py *py,
                      const struct irl_py_code *code, int except)
{
    irl_py_line_starts starts = irl_py_line_starts_of(py, code, &py->stop->arena);
    IRL_EACH(start, &starts)
        if (start->line != except)
            add_unit(running, code, start->unit);
}

static void add_callers(struct irl_py_running *running, const struct irl_py *py,
                        struct irl_session *session, const irl_py_calls *calls, size_t first)
{
    IRL_CLEANUP(irl_set_deinit) struct irl_set codes = {0};
    for (size_t i = first; calls->at && i < calls->count; i++) {
        const struct irl_py_call *call = &calls->at[i];
        if (!is_users(running, py, session, &call->code))
            continue;
        IRL_PUSH(&running->step.arena, &running->step.callers, {call->frame, call->code.address});
        if (irl_set_add(&codes, call->code.address))
            add_lines(running, py, &call->code, 0);
        // A coroutine that is suspended leaves through those that await it, and will be back.
        if (i && calls->at[i - 1].code.is_coroutine && call->code.is_coroutine)
            continue;
        irl_py_pieces pieces = irl_py_pieces_of(py, &call->code);
        for (int64_t unit = call->unit + 1; unit <= call->unit + UNITS_AFTER_CALL; unit++) {
            const struct irl_py_piece *piece = irl_py_piece_at(&pieces, unit);
            if (piece && piece->line) // or it may be on the way to an `except`
                add_unit(running, &call->code, unit);
        }
    }
}

void irl_py_plan_step(struct irl_py_running *running, const struct irl_py *py,
                      struct irl_session *session, const struct irl_script_step *step)
{
    irl_arena_deinit(&running->step.arena);
    irl_table_deinit(&running->step.is_users);
    memset(&running->step, 0, sizeof running->step);
    if (!step)
        return;
    running->step.serial = step->serial;
    bool is_on_top;
    irl_py_calls calls = calls_of_thread(py, step->thread, &is_on_top);
    const char *file = calls.at && is_on_top ? irl_py_text(py, calls.at[0].code.file) : NULL;
    if (file && *file != '<')
        irl_table_put(&running->step.is_users, irl_hash_text(file),
                      irl_arena_copy(&running->step.arena, &(bool){true}, sizeof(bool)));
    bool stays = calls.at && !step->returns &&
                 (is_on_top || is_users(running, py, session, &calls.at[0].code));
    if (stays) {
        const struct irl_py_call *own = &calls.at[0];
        running->step.own = (struct irl_py_step_frame){own->frame, own->code.address};
        running->step.line = irl_py_call_line(py, own);
        add_lines(running, py, &own->code, running->step.line);
        running->has_compiled_code |= irl_py_is_compiled(py, &own->code);
    }
    add_callers(running, py, session, &calls, stays || is_on_top);
    if (step->enters) {
        irl_addresses codes = irl_py_all_code(py);
        irl_py_plan_entries(running, py, session, &codes);
    }
    if (running->has_compiled_code)
        irl_session_say(session, "irlens: %s", irl_py_jit_warning);
}

static bool is_in(const struct irl_py_call *call, const struct irl_py_step_frame *frame)
{
    return call->frame == frame->frame && call->code.address == frame->code;
}

bool irl_py_step_ends(struct irl_py_running *running, const struct irl_py *py,
                      struct irl_session *session, const struct irl_py_call *call,
                      const struct irl_py_line_start *begun)
{
    const struct irl_script_step *step = irl_session_script_step(session);
    if (!step || step->serial != running->step.serial || step->thread != py->stop->thread)
        return false;
    if (is_in(call, &running->step.own) && !step->enters)
        return begun && begun->line != running->step.line;
    IRL_EACH(caller, &running->step.callers)
        if (is_in(call, caller))
            return true;
    if (!begun || !step->enters)
        return false;
    if (!is_in(call, &running->step.own))
        return !begun->is_echo && is_users(running, py, session, &call->code);
    // The same line begins in the same frame in a loop, and when a callback is called again.
    return begun->line != running->step.line || call->unit < call->code.first_traceable ||
           py->layout->minor == 10;
}
