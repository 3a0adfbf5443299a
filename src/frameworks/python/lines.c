// The service behind breakpoints on Python's lines and steps through them. It sees each module's
// code as that begins to run, keeps the filters up to date, and decides what a trap means.
#include "running.h"

#include <glob.h>
#include <unistd.h>

enum { SOURCE_LIMIT = 64 << 20, PROGRESS_LIMIT = 1 << 20 };

static void deinit(void *state)
{
    struct irl_py_running *running = state;
    irl_py_forget_files(running);
    irl_py_plan_step(running, NULL, NULL, NULL);
    free(running->files.at);
    free(running->filters.written.at);
    irl_table_deinit(&running->progress);
    irl_arena_deinit(&running->progress_arena);
}

static struct irl_py_running *running_of(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct irl_py_running), deinit};
    return irl_hook_state(session, &kind);
}

// Why Python's lines cannot be stopped on, or NULL.
static const char *open_python(struct irl_session *session, struct irl_py *ret)
{
    struct irl_py_running *running = running_of(session);
    const char *problem = irl_py_seek(irl_hook_viewer(session), ret);
    if (problem)
        return problem;
    if (!running->is_studied) {
        running->dispatch = irl_py_study_dispatch(ret);
        running->function_new = irl_py_word(ret, ret->cpython->types[PY_FUNCTION] + PY_TYPE_NEW);
        running->code_setter = irl_py_setter_of(ret, PY_FUNCTION, "__code__");
    }
    running->is_studied = true;
    return running->dispatch.problem ? running->dispatch.problem : running->failure;
}

// ---- Which breakpoints it takes, and their status ----

static bool owns(const char *path)
{
    if (irl_among(strrchr(path, '.'), ".py .pyw .pyi"))
        return true;
    char first_line[256] = "";
    FILE *file = strchr(irl_basename(path), '.') ? NULL : fopen(path, "re");
    if (!file)
        return false;
    bool is_script =
        fgets(first_line, sizeof first_line, file) && irl_matches("#!*python*", first_line);
    fclose(file);
    return is_script;
}

// If Cython has compiled the file, Python imports the extension beside it, whose lines are native.
static bool takes(struct irl_session *session, const char *path)
{
    (void)session;
    if (!irl_ends_with(path, ".py"))
        return owns(path);
    IRL_AUTO_FREE char *pattern =
        irl_format("%.*s.cpython-*.so", (int)(strlen(path) - strlen(".py")), path);
    glob_t found;
    bool is_compiled = glob(pattern, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return !is_compiled;
}

static const char *check(const char *path, int line)
{
    IRL_AUTO_BUF text = {0};
    if (*path == '/' && access(path, F_OK) != 0)
        return "there is no such file";
    if (irl_succeeded(irl_read_file(path, SOURCE_LIMIT, &text)) &&
        !*irl_line_start(irl_buf_text(&text), line))
        return "the file ends before this line";
    return NULL;
}

static const char *locate(struct irl_session *session, const char *path, int *line)
{
    struct irl_py_running *running = running_of(session);
    struct irl_py py;
    if (irl_hook_stop(session)) {
        const char *problem = open_python(session, &py);
        if (problem)
            return problem;
        running->is_stale |= irl_py_follow_files(running, &py, session, &irl_python_lines);
    }
    const struct irl_py_file *file = irl_py_file_named(running, path);
    if (running->failure)
        return running->failure;
    if (!file) // the next stop will tell
        return "pending: irlens is looking for the code of this file";
    if (!file->codes.count)
        return "pending: no code of this file is loaded";
    int found = irl_py_line_to_stop_on(file, *line);
    if (!found && file->has_module)
        return "Python has no code for this line, or for any after it";
    if (!found)
        return "this line is in no function, and the module has run already";
    *line = found;
    return running->has_compiled_code ? irl_py_jit_warning : NULL;
}

// ---- The filters ----

static uint64_t hash_plan(struct irl_session *session)
{
    const struct irl_script_step *step = irl_session_script_step(session);
    uint64_t hash = step ? step->serial : 0;
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_python_lines) {
        const struct irl_breakpoint_spec *spec = irl_breakpoint_spec(breakpoint);
        hash = irl_hash(hash + spec->line, spec->name, strlen(spec->name));
    }
    return hash;
}

static void watch(struct irl_session *session, const struct irl_py *py, irl_addresses *instructions)
{
    struct irl_py_running *running = running_of(session);
    struct irl_error *error = irl_py_watch(&running->filters, py, &running->dispatch, instructions);
    if (!error)
        return;
    running->failure = irl_error_take(&py->stop->modules->arena,
                                      irl_error_wrap(error, "cannot stop on Python's lines"));
    irl_session_say(session, "irlens: %s", running->failure);
}

static void update_filters(struct irl_session *session)
{
    struct irl_py_running *running = running_of(session);
    const struct irl_script_step *step = irl_session_script_step(session);
    uint64_t plan = hash_plan(session);
    struct irl_py py;
    if (plan == running->plan && !running->is_stale)
        return;
    const char *problem = open_python(session, &py);
    if (problem && (!py.cpython->module || py.cpython->is_starting))
        return;
    running->plan = plan;
    if (problem) {
        if (step)
            irl_session_say(session, "irlens: the step cannot end on a line of Python: %s",
                            problem);
        irl_breakpoints_locate(session);
        running->is_stale = false;
        return;
    }
    irl_py_follow_files(running, &py, session, &irl_python_lines);
    if (running->step.serial != (step ? step->serial : 0))
        irl_py_plan_step(running, &py, session, step);
    irl_addresses instructions = {0};
    IRL_EACH(each, &running->step.instructions)
        IRL_PUSH(&py.stop->arena, &instructions, *each);
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_python_lines) {
        const struct irl_breakpoint_spec *spec = irl_breakpoint_spec(breakpoint);
        const struct irl_py_file *file = irl_py_file_named(running, spec->name);
        irl_py_add_line(file, irl_py_line_to_stop_on(file, spec->line), &py.stop->arena,
                        &instructions);
    }
    watch(session, &py, &instructions);
    running->is_stale = false;
    irl_breakpoints_locate(session);
}

// A pause may catch a thread in a filter, which has no unwinding information.
static void before_show(struct irl_session *session)
{
    struct irl_py_running *running = running_of(session);
    struct irl_py py;
    irl_threads threads = {0};
    if (!running->filters.watched || open_python(session, &py) ||
        irl_py_state_of(py.viewer)->stop_serial == py.stop->serial) // this thread has the lock
        return;
    struct irl_engine *engine = py.stop->target->engine;
    irl_error_destroy(engine->ops->threads(engine, &py.stop->arena, &threads));
    IRL_EACH(thread, &threads)
        irl_error_destroy(
            irl_py_leave_filter(&running->filters, &py, &running->dispatch, thread->id));
}

static bool has_filters(struct irl_session *session)
{
    return running_of(session)->filters.watched != 0;
}

static void take_out(struct irl_session *session)
{
    struct irl_py py;
    if (!open_python(session, &py))
        watch(session, &py, &(irl_addresses){0});
}

// ---- The hooks ----

// @p code may run from here on, and may be new.
static void meet_code(struct irl_session *session, uint64_t code)
{
    struct irl_py_running *running = running_of(session);
    const struct irl_script_step *step = irl_session_script_step(session);
    struct irl_py py;
    if (open_python(session, &py))
        return;
    irl_addresses codes = {&code, 1, 1};
    bool is_new = irl_py_learn_codes(running, &py, session, &codes);
    bool enters = step && step->enters && step->serial == running->step.serial;
    if (!is_new && !enters)
        return;
    IRL_CLEANUP(irl_set_deinit) struct irl_set seen = {0};
    codes = (irl_addresses){0};
    irl_py_add_nested_code(&py, code, &seen, &codes);
    running->is_stale |= irl_py_learn_codes(running, &py, session, &codes);
    if (enters)
        irl_py_plan_entries(running, &py, session, &codes);
}

static void on_module(struct irl_session *session, struct irl_hooked_call *call)
{
    meet_code(session, call->arguments[0]);
}

// Code that is no part of a module, such as a copy from `code.replace()` or `cloudpickle`, comes to
// run by `types.FunctionType(code, ...)` or by an assignment to a function's `__code__`.
static void on_function_new(struct irl_session *session, struct irl_hooked_call *call)
{
    irl_call_await(session, irl_call_keep(session, call));
}

static void after_function_new(struct irl_session *session, struct irl_hooked_call *call,
                               uint64_t function)
{
    (void)call;
    uint64_t code;
    if (function && irl_read_word(irl_hook_stop(session), function + PY_FUNCTION_CODE, &code))
        meet_code(session, code);
}

static void on_code_set(struct irl_session *session, struct irl_hooked_call *call)
{
    meet_code(session, call->arguments[1]);
}

// The call whose C frame has the stack pointer @p sp: its record is the nearest above that.
static bool find_running_call(const struct irl_py *py, uint64_t sp, struct irl_py_call *ret)
{
    irl_py_runs runs = irl_py_all_runs(py);
    const struct irl_py_run *nearest = NULL;
    IRL_EACH(run, &runs)
        if (run->anchor >= sp && (!nearest || run->anchor < nearest->anchor))
            nearest = run;
    return nearest && irl_py_read_call(py, nearest->innermost, ret);
}

static bool has_code(const struct irl_py_file *file, const struct irl_py_code *code)
{
    IRL_EACH(known, &file->codes)
        if (known->code.address == code->address)
            return true;
    return false;
}

static void offer_line(struct irl_session *session, const struct irl_py_call *call, int line)
{
    IRL_EACH_BREAKPOINT(breakpoint, session, &irl_python_lines) {
        const struct irl_breakpoint_spec *spec = irl_breakpoint_spec(breakpoint);
        const struct irl_py_file *file = irl_py_file_named(running_of(session), spec->name);
        if (file && has_code(file, &call->code) && irl_py_line_to_stop_on(file, spec->line) == line)
            irl_breakpoint_hit(session, breakpoint);
    }
}

// The line that begins as @p call goes on at @p unit, or NULL.
static const struct irl_py_line_start *line_beginning(struct irl_py_running *running,
                                                      const struct irl_py *py,
                                                      const struct irl_py_call *call, uint64_t unit)
{
    if (running->progress.count > PROGRESS_LIMIT) {
        irl_table_deinit(&running->progress);
        irl_arena_deinit(&running->progress_arena);
    }
    irl_py_line_starts starts = irl_py_line_starts_of(py, &call->code, &py->stop->arena);
    IRL_EACH(start, &starts)
        if (start->unit == unit)
            return irl_py_line_begins(running, py, call, start) ? start : NULL;
    return NULL;
}

// In a build with debug info, a handler may start with an inlined call, which has not begun.
static void hide_inlined_calls(struct irl_stop *stop, int thread)
{
    const struct irl_frame *top = irl_stack_frame(stop, thread, 0);
    if (top && top->depth)
        irl_stack_begin_at(irl_stack_frame(stop, thread, top->depth));
}

static void on_trap(struct irl_session *session, struct irl_hooked_call *hooked)
{
    struct irl_py_running *running = running_of(session);
    struct irl_py py;
    struct irl_py_call call;
    if (open_python(session, &py))
        return;
    struct irl_registers registers =
        *irl_frame_registers(irl_stack_frame(py.stop, hooked->thread, 0));
    uint64_t instruction =
        irl_py_trapped_at(&running->filters, &py, &running->dispatch, &registers);
    if (!instruction ||
        !irl_succeeded(
            irl_py_leave_filter(&running->filters, &py, &running->dispatch, hooked->thread)) ||
        !find_running_call(&py, hooked->cfa, &call))
        return;
    irl_py_forget_freed(running, instruction, &call.code);
    int64_t unit = (int64_t)((instruction - call.code.start) / PY_CODE_UNIT);
    // From 3.11, an instruction is dispatched again after it has been specialised or traced.
    if (unit < 0 || unit >= call.code.units || (py.layout->minor > 10 && unit == call.unit))
        return;
    const struct irl_py_line_start *begun = line_beginning(running, &py, &call, unit);
    struct irl_py_state *state = irl_py_state_of(py.viewer);
    *state = (struct irl_py_state){state->cpython, py.stop->serial, hooked->thread, call};
    state->trapped.unit = unit;
    hide_inlined_calls(py.stop, hooked->thread);
    if (begun && !begun->is_echo)
        offer_line(session, &call, begun->line);
    if (irl_py_step_ends(running, &py, session, &call, begun))
        irl_script_step_arrive(session);
}

static bool wanted(struct irl_session *session)
{
    return irl_session_script_step(session) != NULL;
}

static const struct irl_hook trap_hook = {IRL_PATTERNS(IRL_PY_TRAP), on_trap};
static const struct irl_hook module_hook = {IRL_PATTERNS("PyEval_EvalCode"), on_module};
static const struct irl_hook function_hook = {NULL, on_function_new, after_function_new};
static const struct irl_hook setter_hook = {NULL, on_code_set};

static void before_resume(struct irl_session *session)
{
    update_filters(session);
    const struct irl_py_running *running = running_of(session);
    if (running->plan && running->is_studied) {
        irl_hooks_place(session, &function_hook, running->function_new);
        irl_hooks_place(session, &setter_hook, running->code_setter);
    }
}

const struct irl_service irl_python_lines = {
    .lines = &(const struct irl_line_service){takes, owns, check, locate},
    .wanted = wanted,
    .hooks = IRL_HOOKS(&trap_hook, &module_hook, &function_hook, &setter_hook, &irl_py_jit_hook),
    .pending = "pending: no Python interpreter is loaded",
    .before_resume = before_resume,
    .before_show = before_show,
    .has_changed_program = has_filters,
    .restore_program = take_out,
};
