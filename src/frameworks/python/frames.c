// Python's calls in a stack, with their variables and expressions.
#include "stops.h"
#include "syntax.h"

// A frame with debug info is named without its module's symbols, which may be many.
static struct irl_module *module_to_try(const struct irl_frame *frame)
{
    Dwarf_Die function = frame->function;
    if (frame->has_debug && !irl_equal(dwarf_diename(&function), IRL_PY_EVALUATOR))
        return NULL;
    return frame->module;
}

static irl_py_calls calls_in(const struct irl_py *py, void **cache, const struct irl_frame *frame)
{
    const struct irl_py_state *state = irl_py_state_of(py->viewer);
    if (state->stop_serial == py->stop->serial && state->traceback.count && !frame->index &&
        frame->thread == state->thread)
        return state->traceback;
    if (frame->module != py->cpython->module || frame->depth || frame->is_tail_call)
        return (irl_py_calls){0};
    if (!*cache) {
        irl_py_runs runs = irl_py_all_runs(py);
        *cache = irl_arena_copy(&py->stop->arena, &runs, sizeof runs);
    }
    uint64_t sp = irl_frame_registers(frame)->values[irl_arch.sp];
    IRL_EACH(run, (const irl_py_runs *)*cache)
        if (run->anchor >= sp && run->anchor < frame->cfa)
            return irl_py_calls_of(py, run);
    return (irl_py_calls){0};
}

static void add_frames(struct irl_viewer *viewer, void **cache, const struct irl_frame *frame,
                       irl_script_frames *into)
{
    struct irl_py py;
    if (irl_py_open(viewer, module_to_try(frame), &py))
        return;
    const struct irl_py_state *state = irl_py_state_of(viewer);
    irl_py_calls calls = calls_in(&py, cache, frame);
    IRL_EACH(call, &calls) {
        if (state->stop_serial == py.stop->serial && call->frame == state->trapped.frame)
            call->unit = state->trapped.unit;
        struct irl_script_frame shown = {
            &irl_python_interpreter, call, irl_py_text(&py, call->code.name),
            (struct irl_line){irl_py_text(&py, call->code.file), irl_py_call_line(&py, call)}};
        if (!shown.name || !shown.source.file) {
            into->count = 0;
            return;
        }
        IRL_PUSH(viewer->arena, into, shown);
    }
}

static const char *problem(struct irl_viewer *viewer, const struct irl_frame *frame)
{
    struct irl_py py;
    const char *why = irl_py_open(viewer, module_to_try(frame), &py);
    return frame->module && frame->module == py.cpython->module && !py.cpython->is_starting ? why
                                                                                            : NULL;
}

static uint64_t entry(struct irl_viewer *viewer)
{
    struct irl_py py;
    IRL_EACH(module, &viewer->stop->modules->loaded)
        if (!irl_py_open(viewer, strstr((*module)->name, "python") ? *module : NULL, &py))
            return irl_module_function(py.cpython->module, IRL_PY_EVALUATOR);
    return 0;
}

static irl_addresses native_functions(struct irl_viewer *viewer)
{
    struct irl_py py;
    return irl_py_open(viewer, NULL, &py) ? (irl_addresses){0} : irl_py_all_c_functions(&py);
}

// A module has a dozen names such as `__spec__`, which Locals leaves to Globals.
static void add_dict(const struct irl_py *py, uint64_t dict, enum irl_scope scope, irl_rows *into)
{
    irl_py_entries entries = {0};
    if (irl_py_extends(py, dict, PY_DICT))
        irl_py_read_entries(py, dict, UINT64_MAX, &entries);
    size_t fast_count = into->count;
    IRL_EACH(entry, &entries) {
        const char *name = irl_py_text(py, entry->key);
        bool is_hidden = !name || (scope == IRL_SCOPE_LOCALS && irl_matches("__*__", name));
        for (size_t i = 0; i < fast_count; i++)
            is_hidden |= irl_equal(into->at[i].name, name);
        if (is_hidden)
            continue;
        struct irl_py_value value = irl_py_load(py, entry->value);
        // A local may hide a global, so that has a path through its scope.
        bool is_plain = scope == IRL_SCOPE_LOCALS && irl_py_is_name(name);
        IRL_PUSH(&py->stop->arena, into, {name, is_plain ? name : NULL, irl_py_show(py, &value)});
    }
}

static void list_variables(struct irl_viewer *viewer, const struct irl_script_frame *frame,
                           enum irl_scope scope, irl_rows *into)
{
    const struct irl_py_call *call = frame->own;
    struct irl_py py;
    if (irl_py_open(viewer, NULL, &py))
        return;
    if (scope == IRL_SCOPE_GLOBALS) {
        add_dict(&py, irl_py_word(&py, call->frame + py.layout->frame_globals), scope, into);
        return;
    }
    irl_py_variables variables = irl_py_variables_of(&py, call);
    IRL_EACH(variable, &variables) {
        if (!variable->object || !irl_py_is_name(variable->name)) // such as a comprehension's `.0`
            continue;
        struct irl_py_value value = irl_py_load(&py, variable->object);
        IRL_PUSH(viewer->arena, into, {variable->name, variable->name, irl_py_show(&py, &value)});
    }
    if (!call->code.is_function)
        add_dict(&py, irl_py_word(&py, call->frame + py.layout->frame_locals), scope, into);
}

static struct irl_error *evaluate(struct irl_viewer *viewer, struct irl_expr_host *host,
                                  const struct irl_script_frame *frame, const char *text,
                                  bool as_condition, struct irl_value *ret)
{
    struct irl_py py;
    const char *why = irl_py_open(viewer, NULL, &py);
    if (why)
        return irl_fail("%s", why);
    struct irl_py_value value;
    bool truth = false;
    IRL_TRY(irl_py_evaluate(&py, frame->own, host, text, &value));
    if (as_condition)
        IRL_TRY(irl_py_truth(&py, &value, &truth));
    *ret = as_condition ? irl_value_bool(viewer->stop, truth) : irl_py_show(&py, &value);
    return NULL;
}

const struct irl_interpreter irl_python_interpreter = {
    .program = "python*",
    .command = "python3",
    .script_suffix = ".py",
    .add_frames = add_frames,
    .problem = problem,
    .entry = entry,
    .native_functions = native_functions,
    .list_variables = list_variables,
    .evaluate = evaluate,
};
