// Python's JIT, from 3.13. The machine code that it makes of a loop, and of the functions which the
// loop calls, goes through no filter. So it gets nothing to compile while a line is watched.
#include "running.h"

// In a code object, `co_weakreflist` and then `co_executors` follow the table of lines.
enum { FIRST_MINOR_WITH_JIT = 13, EXECUTORS_AFTER_LINES = 2 * PY_WORD };

const char irl_py_jit_warning[] =
    "Python's JIT has already compiled some code, which runs past breakpoints and steps. Set a "
    "breakpoint before the launch, or set PYTHON_JIT=0";

bool irl_py_is_compiled(const struct irl_py *py, const struct irl_py_code *code)
{
    return py->layout->minor >= FIRST_MINOR_WITH_JIT &&
           irl_py_word(py, code->address + py->layout->code_lines + EXECUTORS_AFTER_LINES);
}

static struct irl_error *return_zero(struct irl_stop *stop, const struct irl_hooked_call *call)
{
    struct irl_engine *engine = stop->target->engine;
    irl_stop_forget(stop);
    IRL_TRY(engine->ops->set_register(engine, call->thread, irl_arch.result, 0));
    IRL_TRY(engine->ops->set_register(engine, call->thread, irl_arch.sp, call->cfa));
    return engine->ops->set_register(engine, call->thread, irl_arch.pc, call->return_address);
}

// 0 is the optimizer's answer for code that it cannot compile. Python asks again after a while.
static void on_optimize(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_error *error = return_zero(irl_hook_stop(session), call);
    if (error)
        irl_session_say(session, "irlens: cannot keep Python's JIT off: %s", error->message);
    irl_error_destroy(error);
}

const struct irl_hook irl_py_jit_hook = {IRL_PATTERNS("_PyOptimizer_Optimize"), on_optimize};
