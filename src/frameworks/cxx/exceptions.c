// What is being thrown or caught, from the arguments of the C++ runtime's functions, and the
// assertions that fail.
#include "stops.h"

// In the Itanium ABI's exception header, from its _Unwind_Exception.
enum { TYPE_BEFORE = 80, OBJECT_AFTER = 32 };
enum { BASE_IN_TYPE_INFO = 16, BASE_LIMIT = 16 };
enum { MESSAGE_IN_ERROR = 8 }; // after the vtable pointer

const char *irl_error_text_through(struct irl_stop *stop, uint64_t address)
{
    uint64_t text;
    if (!irl_read_word(stop, address, &text))
        return NULL;
    return irl_read_string(stop, text, IRL_ERROR_TEXT_LIMIT);
}

// what() is code, but in these families it only returns a member.
void irl_cxx_read_exception(struct irl_stop *stop, const char *class_name, uint64_t object,
                            struct irl_thrown *into)
{
    if (irl_among(class_name, "std::runtime_error std::logic_error"))
        into->message = irl_error_text_through(stop, object + MESSAGE_IN_ERROR);
}

struct irl_thrown irl_read_thrown(struct irl_session *session, uint64_t object, uint64_t type_info)
{
    struct irl_stop *stop = irl_hook_stop(session);
    const struct irl_frameworks *frameworks = irl_session_frameworks(session);
    struct irl_thrown thrown = {.type = irl_class_of_type_info(stop, type_info)};
    for (int depth = 0; depth < BASE_LIMIT && !thrown.message && !thrown.identity; depth++) {
        const char *name = irl_class_of_type_info(stop, type_info);
        if (!name)
            break;
        IRL_EACH_FRAMEWORK(framework, frameworks)
            if (framework->read_exception)
                framework->read_exception(stop, name, object, &thrown);
        irl_read_word(stop, type_info + BASE_IN_TYPE_INFO, &type_info);
    }
    return thrown;
}

static void describe(struct irl_session *session, struct irl_thrown thrown, const char *event)
{
    struct irl_arena *arena = &irl_hook_stop(session)->arena;
    const char *type = thrown.type ? thrown.type : "C++ exception";
    const char *description = IRL_JOIN(arena, type, " ", event);
    if (thrown.message)
        description = IRL_JOIN(arena, description, ": ", thrown.message);
    irl_halt_at_exception(session, type, description);
}

static uint64_t argument(const struct irl_frame *top, size_t index)
{
    return irl_frame_registers(top)->values[irl_arch.arguments[index]];
}

static void describe_throw(struct irl_session *session, struct irl_frame *top)
{
    describe(session, irl_read_thrown(session, argument(top, 0), argument(top, 1)), "thrown");
}

static void describe_catch(struct irl_session *session, struct irl_frame *top)
{
    uint64_t header = argument(top, 0), type_info;
    irl_read_word(top->stop, header - TYPE_BEFORE, &type_info);
    describe(session, irl_read_thrown(session, header + OBJECT_AFTER, type_info), "caught");
}

// ---- Assertions ----

static const struct irl_service assert_service;

static const char *text_at(struct irl_stop *stop, uint64_t address)
{
    const char *text = irl_read_string(stop, address, IRL_ERROR_TEXT_LIMIT);
    return text ? text : "";
}

static void stop_for_assertion(struct irl_session *session, uint64_t condition, uint64_t file,
                               uint64_t line)
{
    struct irl_stop *stop = irl_hook_stop(session);
    const char *message =
        irl_arena_format(&stop->arena, "%s:%u: Assertion `%s' failed", text_at(stop, file),
                         (unsigned)line, text_at(stop, condition));
    irl_filter_hit(session, &assert_service, "Assertion failed", message);
}

static void on_assert(struct irl_session *session, struct irl_hooked_call *call)
{
    stop_for_assertion(session, call->arguments[0], call->arguments[1], call->arguments[2]);
}

static void on_library_assert(struct irl_session *session, struct irl_hooked_call *call)
{
    stop_for_assertion(session, call->arguments[3], call->arguments[0], call->arguments[1]);
}

static const struct irl_hook assert_hook = {IRL_PATTERNS("__assert_fail"), on_assert};
static const struct irl_hook library_assert_hook = {IRL_PATTERNS("_ZSt21__glibcxx_assert_fail*"),
                                                    on_library_assert};
static const struct irl_service assert_service = {
    .hooks = IRL_HOOKS(&assert_hook, &library_assert_hook)};

const struct irl_exception_filter irl_cxx_filters[] = {
    {"cpp_throw", "C++: on throw", .symbol = "__cxa_throw", .describe = describe_throw},
    {"cpp_catch", "C++: on catch", .symbol = "__cxa_begin_catch", .describe = describe_catch},
    {"assert", "Failed assertions", &assert_service},
    {0}};
