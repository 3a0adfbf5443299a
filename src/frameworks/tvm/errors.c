// TVM's errors, and the exception filter `tvm_error`.
#include "../cxx/stops.h"
#include "irlens/script_frames.h"
#include "stops.h"

#include <limits.h>

// Each of these follows a vtable pointer.
enum { OBJECT_IN_FFI_ERROR = 8, FILE_IN_INTERNAL_ERROR = 16 };
enum { WORD = 8, STRING_SIZE = 32, FFI_ERROR_INDEX = 67, IMPORTER_LIMIT = 128 };

// A schedule's error has all of the IR between its first words and its reason.
static const char *message_through(struct irl_stop *stop, uint64_t address)
{
    enum { WHOLE_LIMIT = 16 << 20, HEAD = IRL_ERROR_TEXT_LIMIT / 4, TAIL = 3 * HEAD - WORD };
    uint64_t start;
    const char *text =
        irl_read_word(stop, address, &start) ? irl_read_string(stop, start, WHOLE_LIMIT) : NULL;
    size_t length = text ? strlen(text) : 0;
    if (length <= IRL_ERROR_TEXT_LIMIT)
        return text;
    return irl_arena_format(&stop->arena, "%.*s\n" IRL_ELLIPSIS "\n%s", HEAD, text,
                            text + length - TAIL);
}

// The lines of a backtrace read `File "PATH", line N, in FUNCTION`.
static struct irl_line thrower_in(struct irl_stop *stop, const char *backtrace, bool is_first)
{
    static const char before_path[] = "File \"", before_line[] = "\", line ";
    const char *path = backtrace ? strstr(backtrace, before_path) : NULL, *next;
    while (path && !is_first && (next = strstr(path + 1, before_path)))
        path = next;
    const char *end = path ? strstr(path, before_line) : NULL;
    if (!end)
        return (struct irl_line){0};
    path += strlen(before_path);
    return (struct irl_line){irl_arena_strndup(&stop->arena, path, end - path),
                             (int)strtol(end + strlen(before_line), NULL, 10)};
}

// An ErrorObj is a header, and then a pointer and a size for each of its kind, its message and its
// backtrace. TVM 0.21 has a header of two words, and the latest call last; later ones have three.
static void read_ffi_error(struct irl_stop *stop, uint64_t object, struct irl_thrown *into)
{
    enum { MESSAGE_IN_CELL = 2 * WORD, BACKTRACE_IN_CELL = 4 * WORD, BACKTRACE_LIMIT = 1 << 20 };
    uint32_t index = 0;
    irl_read_word(stop, object + OBJECT_IN_FFI_ERROR, &into->identity);
    irl_read(stop, into->identity + WORD, &index, sizeof index);
    bool is_later = index == FFI_ERROR_INDEX;
    uint64_t cell = into->identity + (is_later ? 3 * WORD : 2 * WORD), backtrace;
    const char *kind = irl_error_text_through(stop, cell);
    into->kind = kind ? kind : into->type;
    into->message = message_through(stop, cell + MESSAGE_IN_CELL);
    if (kind && irl_starts_with(into->message, IRL_JOIN(&stop->arena, kind, ": ")))
        into->message += strlen(kind) + strlen(": ");
    if (irl_read_word(stop, cell + BACKTRACE_IN_CELL, &backtrace))
        into->source =
            thrower_in(stop, irl_read_string(stop, backtrace, BACKTRACE_LIMIT), is_later);
}

// A message of classic TVM may start with its kind.
static void split_kind(struct irl_stop *stop, struct irl_thrown *into)
{
    const char *end = into->message;
    while (end && irl_is_word_char(*end))
        end++;
    if (!irl_starts_with(end, ": "))
        return;
    const char *word = irl_arena_strndup(&stop->arena, into->message, end - into->message);
    if (irl_ends_with(word, "Error")) {
        into->kind = word;
        into->message = end + strlen(": ");
    }
}

// The file, the line and the message. A string is one word in libstdc++'s old ABI.
static void read_classic_error(struct irl_stop *stop, uint64_t object, struct irl_thrown *into)
{
    uint64_t file = object + FILE_IN_INTERNAL_ERROR, length;
    const char *message = irl_error_text_through(stop, file + STRING_SIZE + WORD);
    bool is_new_abi = message && irl_read_word(stop, file + STRING_SIZE + WORD + WORD, &length) &&
                      IRL_MIN(length, IRL_ERROR_TEXT_LIMIT) == strlen(message);
    into->kind = "InternalError";
    into->message = is_new_abi ? message : irl_error_text_through(stop, file + WORD + WORD);
    into->source.file = irl_error_text_through(stop, file);
    irl_read(stop, file + (is_new_abi ? STRING_SIZE : WORD), &into->source.line, sizeof(int));
    split_kind(stop, into);
}

// It is a std::runtime_error.
static void read_plain_error(struct irl_stop *stop, uint64_t object, struct irl_thrown *into)
{
    into->kind = into->type;
    into->message = message_through(stop, object + WORD);
    split_kind(stop, into);
}

void irl_tvm_read_exception(struct irl_stop *stop, const char *class_name, uint64_t object,
                            struct irl_thrown *into)
{
    if (irl_equal(class_name, "tvm::ffi::Error"))
        read_ffi_error(stop, object, into);
    // With tvm-ffi, a class of this name derives from the one above.
    else if (irl_equal(class_name, "tvm::runtime::InternalError") &&
             !irl_modules_function(stop->modules, "TVMFFIFunctionCall"))
        read_classic_error(stop, object, into);
    else if (irl_equal(class_name, "dmlc::Error"))
        read_plain_error(stop, object, into);
}

// ---- The filter. Each FFI boundary throws an error again, but only a new one has a backtrace.
// ----

static const struct irl_service error_service;

struct last_error {
    uint64_t key;        // a hash of the one that was last stopped at
    char file[PATH_MAX]; // and the line, that the latest backtrace was asked for with; or ""
    int line;
};

static struct last_error *last_error(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(struct last_error)};
    return irl_hook_state(session, &kind);
}

static void on_backtrace(struct irl_session *session, struct irl_hooked_call *call)
{
    if (!call->arguments[0]) // a backtrace with no file is Python's, for an old error
        return;
    struct last_error *last = last_error(session);
    *last = (struct last_error){0};
    if (!irl_equal(call->symbol, "TVMFFITraceback")) // which may leave that place out of its text
        return;
    const char *file = irl_read_string(irl_hook_stop(session), call->arguments[0], PATH_MAX);
    snprintf(last->file, sizeof last->file, "%s", file ? file : "");
    last->line = (int)call->arguments[1];
}

// The package asks for hundreds of things that may not exist, and catches the errors. In a Python
// whose calls cannot be read, only the interpreter's own frames tell of an import.
static bool is_importing_tvm(struct irl_viewer *viewer)
{
    struct irl_stop *stop = viewer->stop;
    struct irl_script_reader scripts = {viewer, viewer->arena};
    struct irl_frame *frame;
    for (size_t i = 0; i < IMPORTER_LIMIT && (frame = irl_stack_frame(stop, stop->thread, i));
         i++) {
        irl_script_frames calls = irl_script_frames_in(&scripts, frame);
        IRL_EACH(call, &calls) {
            if (irl_starts_with(call->source.file, "<frozen importlib"))
                return true;
            if (!strstr(call->source.file, "/tvm/") && !strstr(call->source.file, "/tvm_ffi/"))
                return false;
        }
        if (irl_starts_with(irl_frame_name(frame), "PyImport_ImportModuleLevel"))
            return true;
    }
    return false;
}

// A schedule throws an error of its own class with no text, catches it, and throws it in words.
static bool is_yet_to_be_worded(const struct irl_thrown *thrown)
{
    bool is_of_schedule =
        irl_equal(thrown->kind, "ScheduleError") ||
        !irl_among(thrown->type, "tvm::ffi::Error tvm::runtime::InternalError dmlc::Error");
    return is_of_schedule && (!thrown->message || !*thrown->message);
}

static void on_throw(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_thrown thrown = irl_read_thrown(session, call->arguments[0], call->arguments[1]);
    const char *message = thrown.message ? thrown.message : "";
    struct last_error *last = last_error(session);
    uint64_t key = irl_hash(thrown.identity, message, strlen(message));
    if (!thrown.kind || key == last->key || is_yet_to_be_worded(&thrown) ||
        is_importing_tvm(viewer))
        return;
    if (*last->file)
        thrown.source = (struct irl_line){irl_arena_strdup(viewer->arena, last->file), last->line};
    *last = (struct last_error){key};
    message = IRL_JOIN(viewer->arena, thrown.kind, ": ", message);
    irl_halt_at_failure(session, &(struct irl_failure){message, thrown.source, .is_thrown = true});
    irl_filter_hit(session, &error_service, thrown.kind, message);
}

static const struct irl_hook backtrace_hook = {IRL_PATTERNS("TVMFFIBacktrace", "TVMFFIErrorCreate",
                                                            "TVMFFITraceback",
                                                            "_ZN3tvm7runtime9Backtrace*"),
                                               on_backtrace};
static const struct irl_hook throw_hook = {IRL_PATTERNS("__cxa_throw"), on_throw};
static const struct irl_service error_service = {.hooks = IRL_HOOKS(&backtrace_hook, &throw_hook)};

const struct irl_exception_filter irl_tvm_filters[] = {
    {"tvm_error", "TVM: failed checks", &error_service}, {0}};
