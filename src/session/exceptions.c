// What is being thrown or caught, from the arguments of the C++ runtime's functions.
#include "internal.h"

// In the Itanium ABI's exception header, from its _Unwind_Exception.
enum {
    TYPE_BEFORE = 80,
    OBJECT_AFTER = 32,
    BASE_IN_TYPE_INFO = 16,
    MESSAGE_IN_ERROR = 8,
    BASE_LIMIT = 16,
    MESSAGE_LIMIT = 4096
};

// what() is code, but in these two families it only returns a member.
static const char *message_of(struct irl_stop *stop, uint64_t object, uint64_t type_info)
{
    uint64_t text;
    const char *name;
    for (int i = 0; i < BASE_LIMIT && (name = irl_class_of_type_info(stop, type_info)); i++) {
        if (irl_equal(name, "std::runtime_error") || irl_equal(name, "std::logic_error"))
            return irl_read_word(stop, object + MESSAGE_IN_ERROR, &text)
                       ? irl_read_string(stop, text, MESSAGE_LIMIT)
                       : NULL;
        irl_read_word(stop, type_info + BASE_IN_TYPE_INFO, &type_info);
    }
    return NULL;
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
    const char *name = irl_class_of_type_info(stop, type_info),
               *message = message_of(stop, object, type_info);
    session->halt.exception = name ? name : "C++ exception";
    session->halt.description =
        irl_arena_format(&stop->arena, "%s %s%s%s", session->halt.exception,
                         caught ? "caught" : "thrown", message ? ": " : "", message ? message : "");
}
