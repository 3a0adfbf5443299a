// What is being thrown or caught, from the arguments of the C++ runtime's functions.
#include "raised.h"

// In the Itanium ABI's exception header, from its _Unwind_Exception.
enum { TYPE_BEFORE = 80, OBJECT_AFTER = 32, BASE_IN_TYPE_INFO = 16, BASE_LIMIT = 16 };
// Each of these follows a vtable pointer.
enum { MESSAGE_IN_ERROR = 8, OBJECT_IN_FFI_ERROR = 8, FILE_IN_INTERNAL_ERROR = 16 };
enum { WORD = 8, STRING_SIZE = 32, FFI_ERROR_INDEX = 67 };

const struct irl_exception_filter irl_exception_filters[6] = {
    {"cpp_throw", "C++: on throw", "__cxa_throw"},
    {"cpp_catch", "C++: on catch", "__cxa_begin_catch"},
    {"tvm_error", "TVM: failed checks"},
    {"mlir_error", "MLIR: error diagnostics"},
    {"assert", "Failed assertions"},
    {"llvm_fatal", "LLVM: fatal errors"},
};

static const char *text_through(struct irl_stop *stop, uint64_t address)
{
    uint64_t text;
    return irl_read_word(stop, address, &text) ? irl_read_string(stop, text, IRL_RAISED_TEXT_LIMIT)
                                               : NULL;
}

// An ErrorObj is a header, of two words in TVM 0.21 and then of three, the kind and the message.
static void read_ffi_error(struct irl_stop *stop, uint64_t object, struct irl_thrown *into)
{
    uint32_t index = 0;
    irl_read_word(stop, object + OBJECT_IN_FFI_ERROR, &into->identity);
    irl_read(stop, into->identity + WORD, &index, sizeof index);
    uint64_t cell = into->identity + (index == FFI_ERROR_INDEX ? 3 * WORD : 2 * WORD);
    const char *kind = text_through(stop, cell);
    into->kind = kind ? kind : into->type;
    into->message = text_through(stop, cell + 2 * (uint64_t)WORD);
}

// The file, the line and the message. A string is one word in libstdc++'s old ABI.
static void read_classic_error(struct irl_stop *stop, uint64_t object, struct irl_thrown *into)
{
    uint64_t file = object + FILE_IN_INTERNAL_ERROR, length;
    const char *message = text_through(stop, file + STRING_SIZE + WORD);
    bool is_new_abi = message && irl_read_word(stop, file + STRING_SIZE + WORD + WORD, &length) &&
                      IRL_MIN(length, IRL_RAISED_TEXT_LIMIT) == strlen(message);
    into->kind = "InternalError";
    into->message = is_new_abi ? message : text_through(stop, file + WORD + WORD);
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

// what() is code, but in these families it only returns a member.
struct irl_thrown irl_read_thrown(struct irl_stop *stop, uint64_t object, uint64_t type_info)
{
    struct irl_thrown thrown = {.type = irl_class_of_type_info(stop, type_info)};
    const char *name;
    for (int i = 0; i < BASE_LIMIT && !thrown.message && !thrown.identity &&
                    (name = irl_class_of_type_info(stop, type_info));
         i++) {
        if (irl_equal(name, "tvm::ffi::Error"))
            read_ffi_error(stop, object, &thrown);
        else if (irl_equal(name, "tvm::runtime::InternalError"))
            read_classic_error(stop, object, &thrown);
        else if (irl_equal(name, "dmlc::Error"))
            thrown.kind = thrown.type;
        else if (irl_equal(name, "std::runtime_error") || irl_equal(name, "std::logic_error"))
            thrown.message = text_through(stop, object + MESSAGE_IN_ERROR);
        irl_read_word(stop, type_info + BASE_IN_TYPE_INFO, &type_info);
    }
    return thrown;
}

void irl_describe_exception(struct irl_session *session, struct irl_frame *frame, bool caught)
{
    struct irl_stop *stop = session->stop;
    const uint64_t *registers = irl_frame_registers(frame)->values;
    uint64_t object = registers[irl_arch.arguments[0]],
             type_info = registers[irl_arch.arguments[1]];
    if (caught) {
        irl_read_word(stop, object - TYPE_BEFORE, &type_info);
        object += OBJECT_AFTER;
    }
    struct irl_thrown thrown = irl_read_thrown(stop, object, type_info);
    session->halt.exception = thrown.type ? thrown.type : "C++ exception";
    session->halt.description = irl_arena_format(
        &stop->arena, "%s %s%s%s", session->halt.exception, caught ? "caught" : "thrown",
        thrown.message ? ": " : "", thrown.message ? thrown.message : "");
}
