// The filter for uncaught exceptions. Python hands one to a hook that prints it. By then its frames
// have returned, but its traceback keeps them, with their variables.
#include "irlens/failure.h"
#include "irlens/hooks.h"
#include "stops.h"
#include "value.h"

#include <elf.h>

enum {
    TRACEBACK_NEXT = 16,
    TRACEBACK_FRAME = 24,
    TRACEBACK_OFFSET = 32,
    TRACEBACK_LIMIT = 1 << 16
};
enum { FRAME_OBJECT_BACK = 16, FRAME_OBJECT_FRAME = 24 };

struct uncaught {
    bool is_searched;
    uint64_t main_hook, thread_hook; // the C functions of sys.excepthook and threading.excepthook
    uint64_t last;                   // the exception that was last offered
};

static struct uncaught *uncaught_of(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct uncaught)};
    return irl_hook_state(session, &kind);
}

static bool is_running(const irl_py_runs *runs, uint64_t frame)
{
    IRL_EACH(run, runs)
        if (run->innermost == frame)
            return true;
    return false;
}

// Innermost first, without the frame that has caught it to report it.
static irl_py_calls calls_of_traceback(const struct irl_py *py, uint64_t traceback)
{
    irl_py_runs runs = irl_py_all_runs(py);
    irl_py_calls calls = {0};
    for (int i = 0; i < TRACEBACK_LIMIT && irl_py_is(py, traceback, PY_TRACEBACK);
         i++, traceback = irl_py_word(py, traceback + TRACEBACK_NEXT)) {
        uint64_t frame = irl_py_word(py, traceback + TRACEBACK_FRAME);
        struct irl_py_call call;
        if (py->layout->minor > 10)
            frame = irl_py_word(py, frame + FRAME_OBJECT_FRAME);
        if (is_running(&runs, frame) || !irl_py_read_call(py, frame, &call))
            continue;
        call.unit = irl_py_int32(py, traceback + TRACEBACK_OFFSET) / PY_CODE_UNIT;
        IRL_PUSH(&py->stop->arena, &calls, call);
    }
    for (size_t i = 0; i < calls.count / 2; i++) {
        struct irl_py_call outer = calls.at[i];
        calls.at[i] = calls.at[calls.count - 1 - i];
        calls.at[calls.count - 1 - i] = outer;
    }
    return calls;
}

// As str() gives it, or NULL if the OSError has no file's name.
static const char *message_about_file(const struct irl_py *py, uint64_t exception)
{
    // They follow the traceback, the context, the cause and a flag.
    enum { NUMBER = 4 * PY_WORD, REASON = 5 * PY_WORD, FILE_NAME = 6 * PY_WORD };
    uint64_t traceback = exception + py->layout->exception_traceback;
    if (!irl_py_base_named(py, irl_py_type_of(py, exception), "OSError") ||
        !irl_py_word(py, traceback + FILE_NAME))
        return NULL;
    struct irl_py_value number = irl_py_load(py, irl_py_word(py, traceback + NUMBER)),
                        reason = irl_py_load(py, irl_py_word(py, traceback + REASON)),
                        name = irl_py_load(py, irl_py_word(py, traceback + FILE_NAME));
    if (reason.kind != PY_KIND_STR)
        return NULL;
    struct irl_py_chars chars = irl_py_chars_of(py, &reason, IRL_ERROR_TEXT_LIMIT);
    return IRL_JOIN(&py->stop->arena, "[Errno ", irl_py_repr(py, &number, IRL_SUMMARY_LIMIT, NULL),
                    "] ", irl_py_encode(&py->stop->arena, &chars), ": ",
                    irl_py_repr(py, &name, IRL_SUMMARY_LIMIT, NULL));
}

// As str() of most exceptions gives it.
static const char *message_of(const struct irl_py *py, uint64_t exception)
{
    const char *about_file = message_about_file(py, exception);
    if (about_file)
        return about_file;
    struct irl_py_value arguments =
        irl_py_load(py, irl_py_word(py, exception + PY_EXCEPTION_ARGUMENTS));
    if (arguments.kind != PY_KIND_TUPLE || !arguments.count)
        return "";
    struct irl_py_value only = irl_py_item(py, &(struct irl_py_cursor){arguments}, 0, NULL);
    if (arguments.count > 1 || only.kind != PY_KIND_STR ||
        irl_py_base_named(py, irl_py_type_of(py, exception), "KeyError"))
        return irl_py_repr(py, arguments.count > 1 ? &arguments : &only, IRL_SUMMARY_LIMIT, NULL);
    struct irl_py_chars chars = irl_py_chars_of(py, &only, IRL_ERROR_TEXT_LIMIT);
    return irl_py_encode(&py->stop->arena, &chars);
}

static void offer(struct irl_session *session, const struct irl_py *py, uint64_t exception)
{
    uint64_t type = irl_py_type_of(py, exception);
    if (!irl_py_base_named(py, type, "BaseException") || irl_py_base_named(py, type, "SystemExit"))
        return;
    struct irl_py_state *state = irl_py_state_of(py->viewer);
    *state = (struct irl_py_state){
        state->cpython, py->stop->serial, py->stop->thread,
        .traceback =
            calls_of_traceback(py, irl_py_word(py, exception + py->layout->exception_traceback))};
    const char *kind = irl_py_type_name(py, type), *message = message_of(py, exception);
    message = IRL_JOIN(&py->stop->arena, kind, *message ? ": " : "", message);
    irl_halt_at_failure(session, &(struct irl_failure){message, .is_uncaught = true});
    irl_filter_hit(session, &irl_python_uncaught, kind, message);
}

// sys.excepthook(type, value, traceback), whose arguments are in an array.
static void on_main_hook(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_py py;
    if (irl_py_seek(irl_hook_viewer(session), &py) || call->arguments[2] < 2)
        return;
    uncaught_of(session)->last = irl_py_word(&py, call->arguments[1] + PY_WORD);
    offer(session, &py, uncaught_of(session)->last);
}

// threading.excepthook(arguments), which are a tuple that starts with the type and the value.
static void on_thread_hook(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_py py;
    uint64_t first, count;
    if (!irl_py_seek(irl_hook_viewer(session), &py) &&
        irl_py_items(&py, call->arguments[1], &first, &count) && count > 1)
        offer(session, &py, irl_py_word(&py, first + PY_WORD));
}

// A test runner also sets sys.last_value, to an exception that did not come as far as the top.
static bool has_left_every_frame(const struct irl_py *py, uint64_t exception)
{
    uint64_t traceback = irl_py_word(py, exception + py->layout->exception_traceback);
    unsigned back = py->layout->minor > 10 ? FRAME_OBJECT_BACK : py->layout->frame_previous;
    return irl_py_is(py, traceback, PY_TRACEBACK) &&
           !irl_py_word(py, irl_py_word(py, traceback + TRACEBACK_FRAME) + back);
}

// A program that has its own sys.excepthook need not call Python's.
static void on_finalize(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_py py;
    (void)call;
    if (irl_py_seek(irl_hook_viewer(session), &py))
        return;
    irl_addresses dicts = irl_py_interpreter_objects(&py, PY_DICT);
    IRL_EACH(dict, &dicts) {
        uint64_t exception = irl_py_dict_get(&py, *dict, "last_value");
        if (exception && exception != uncaught_of(session)->last &&
            has_left_every_frame(&py, exception))
            offer(session, &py, uncaught_of(session)->last = exception);
    }
}

// Neither function has a symbol in a stripped build, but a module's table of methods has the name
// of each before its address.
static void find_hooks(const struct irl_py *py, struct uncaught *uncaught)
{
    static const char name[] = "_excepthook";
    const struct irl_module *module = py->cpython->module;
    IRL_EACH(segment, &module->segments) {
        if (segment->type != PT_LOAD || !(segment->flags & PF_W))
            continue;
        uint64_t start = (segment->address + module->bias + PY_WORD - 1) / PY_WORD * PY_WORD;
        for (uint64_t at = start; at + PY_WORD < start + segment->file_size; at += PY_WORD) {
            uint64_t function = irl_py_word(py, at + PY_WORD);
            const struct irl_segment *code = irl_module_segment_at(module, function);
            char text[sizeof name];
            if (!code || !(code->flags & PF_X) ||
                !irl_read(py->stop, irl_py_word(py, at), text, sizeof text))
                continue;
            if (memcmp(text, name, sizeof name) == 0)
                uncaught->thread_hook = function;
            else if (memcmp(text, name + 1, sizeof name - 1) == 0)
                uncaught->main_hook = function;
        }
    }
}

static const struct irl_hook finalize_hook = {IRL_PATTERNS("Py_FinalizeEx"), on_finalize};
static const struct irl_hook main_hook = {.enter = on_main_hook};
static const struct irl_hook thread_hook = {.enter = on_thread_hook};

static void before_resume(struct irl_session *session)
{
    struct irl_py py;
    if (!irl_service_next(session, &irl_python_uncaught, &(size_t){0}) ||
        !irl_service_is_placed(session, &irl_python_uncaught) ||
        irl_py_seek(irl_hook_viewer(session), &py))
        return;
    struct uncaught *uncaught = uncaught_of(session);
    if (!uncaught->is_searched)
        find_hooks(&py, uncaught);
    uncaught->is_searched = true;
    irl_hooks_place(session, &main_hook, uncaught->main_hook);
    irl_hooks_place(session, &thread_hook, uncaught->thread_hook);
}

const struct irl_service irl_python_uncaught = {
    .hooks = IRL_HOOKS(&finalize_hook, &main_hook, &thread_hook),
    .before_resume = before_resume,
};
