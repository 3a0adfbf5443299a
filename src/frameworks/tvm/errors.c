// TVM's errors, and the exception filter `tvm_error`.
#include "../cxx/stops.h"
#include "irlens/script_frames.h"
#include "stops.h"

// Each of these follows a vtable pointer.
enum { OBJECT_IN_FFI_ERROR = 8, FILE_IN_INTERNAL_ERROR = 16 };
enum { WORD = 8, STRING_SIZE = 32, FFI_ERROR_INDEX = 67, IMPORTER_LIMIT = 128 };

// An ErrorObj is a header, of two words in TVM 0.21 and then of three, the kind and the message.
static void read_ffi_error(struct irl_stop *stop, uint64_t object, struct irl_thrown *into)
{
    uint32_t index = 0;
    irl_read_word(stop, object + OBJECT_IN_FFI_ERROR, &into->identity);
    irl_read(stop, into->identity + WORD, &index, sizeof index);
    uint64_t cell = into->identity + (index == FFI_ERROR_INDEX ? 3 * WORD : 2 * WORD);
    const char *kind = irl_error_text_through(stop, cell);
    into->kind = kind ? kind : into->type;
    into->message = irl_error_text_through(stop, cell + 2 * (uint64_t)WORD);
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
    const char *end = into->message; // which may start with its kind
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

void irl_tvm_read_exception(struct irl_stop *stop, const char *class_name, uint64_t object,
                            struct irl_thrown *into)
{
    if (irl_equal(class_name, "tvm::ffi::Error"))
        read_ffi_error(stop, object, into);
    else if (irl_equal(class_name, "tvm::runtime::InternalError"))
        read_classic_error(stop, object, into);
    else if (irl_equal(class_name, "dmlc::Error"))
        into->kind = into->type;
}

// ---- The filter. Each FFI boundary throws an error again, but only a new one has a backtrace.
// ----

static const struct irl_service error_service;

// A hash of the error that was last stopped at.
static uint64_t *last_error(struct irl_session *session)
{
    static const struct irl_hook_state kind = {sizeof(uint64_t)};
    return irl_hook_state(session, &kind);
}

static void on_backtrace(struct irl_session *session, struct irl_hooked_call *call)
{
    if (call->arguments[0]) // a backtrace with no file is Python's, for an old error
        *last_error(session) = 0;
}

// The package asks for hundreds of things that may not exist, and catches the errors.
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
    }
    return false;
}

static void on_throw(struct irl_session *session, struct irl_hooked_call *call)
{
    struct irl_viewer *viewer = irl_hook_viewer(session);
    struct irl_thrown thrown = irl_read_thrown(session, call->arguments[0], call->arguments[1]);
    const char *message = thrown.message ? thrown.message : "";
    uint64_t key = irl_hash(thrown.identity, message, strlen(message));
    if (!thrown.kind || key == *last_error(session) || is_importing_tvm(viewer))
        return;
    *last_error(session) = key;
    irl_filter_hit(session, &error_service, thrown.kind,
                   IRL_JOIN(viewer->arena, thrown.kind, ": ", message));
}

static const struct irl_hook backtrace_hook = {IRL_PATTERNS("TVMFFIBacktrace", "TVMFFIErrorCreate",
                                                            "TVMFFITraceback",
                                                            "_ZN3tvm7runtime9Backtrace*"),
                                               on_backtrace};
static const struct irl_hook throw_hook = {IRL_PATTERNS("__cxa_throw"), on_throw};
static const struct irl_service error_service = {.hooks = IRL_HOOKS(&backtrace_hook, &throw_hook)};

const struct irl_exception_filter irl_tvm_filters[] = {
    {"tvm_error", "TVM: failed checks", &error_service}, {0}};
