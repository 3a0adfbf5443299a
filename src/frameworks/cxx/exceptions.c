// What is being thrown or caught, from the arguments of the C++ runtime's functions, and the
// assertions that fail.
#include "irlens/emulator.h"
#include "stops.h"

// In the Itanium ABI's exception header, from its _Unwind_Exception.
enum { TYPE_BEFORE = 80, OBJECT_AFTER = 32 };
// The class in an _Unwind_Exception reads "GNUCC++" or "CLNGC++". Its lowest byte is 1 if it comes
// of std::rethrow_exception(). Then the header has no object of its own, and points to the first
// one.
enum { CLASS_OF_CXX = 0x432b2b00, CLASS_IS_DEPENDENT = 1, VENDOR_IS_LIBCXX = 0x434c4e47 };
enum { PRIMARY_BEFORE = 80, LIBCXX_PRIMARY_BEFORE = 88, LIBCXX_HEADER_SIZE = 96 };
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

// False if there is no C++ exception's _Unwind_Exception at @p unwind.
static bool find_object(struct irl_stop *stop, uint64_t unwind, uint64_t *ret)
{
    uint32_t class[2]; // the language, and then the vendor
    if (!irl_read(stop, unwind, class, sizeof class) ||
        (class[0] & ~CLASS_IS_DEPENDENT) != CLASS_OF_CXX)
        return false;
    *ret = unwind + OBJECT_AFTER;
    uint64_t primary =
        unwind - (class[1] == VENDOR_IS_LIBCXX ? LIBCXX_PRIMARY_BEFORE : PRIMARY_BEFORE);
    return !(class[0] & CLASS_IS_DEPENDENT) || irl_read_word(stop, primary, ret);
}

static uint64_t type_info_of(struct irl_stop *stop, uint64_t object)
{
    uint64_t type_info = 0;
    irl_read_word(stop, object - OBJECT_AFTER - TYPE_BEFORE, &type_info);
    return type_info;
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
    struct irl_thrown thrown = {0};
    uint64_t object;
    if (find_object(top->stop, argument(top, 0), &object))
        thrown = irl_read_thrown(session, object, type_info_of(top->stop, object));
    describe(session, thrown, "caught");
}

// ---- Assertions ----

static const struct irl_service assert_service;

static const char *text_at(struct irl_stop *stop, uint64_t address)
{
    const char *text = irl_read_string(stop, address, IRL_ERROR_TEXT_LIMIT);
    return text ? text : "";
}

static struct irl_failure assertion(struct irl_stop *stop, uint64_t condition, uint64_t file,
                                    uint64_t line)
{
    return (struct irl_failure){
        IRL_JOIN(&stop->arena, "Assertion `", text_at(stop, condition), "' failed"),
        {text_at(stop, file), (int)line}};
}

static void stop_for_assertion(struct irl_session *session, struct irl_failure failure)
{
    irl_halt_at_failure(session, &failure);
    irl_filter_hit(session, &assert_service, "Assertion failed",
                   irl_arena_format(&irl_hook_stop(session)->arena, "%s:%d: %s",
                                    failure.source.file, failure.source.line, failure.message));
}

static void on_assert(struct irl_session *session, struct irl_hooked_call *call)
{
    const uint64_t *given = call->arguments;
    stop_for_assertion(session, assertion(irl_hook_stop(session), given[0], given[1], given[2]));
}

static void on_library_assert(struct irl_session *session, struct irl_hooked_call *call)
{
    const uint64_t *given = call->arguments;
    stop_for_assertion(session, assertion(irl_hook_stop(session), given[3], given[0], given[1]));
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

// ---- The same from a stack ----

// glibc keeps its last words for debuggers. An assertion's read "PROGRAM: FILE:LINE: FUNCTION:
// Assertion `CONDITION' failed."
static bool read_last_words(struct irl_stop *stop, struct irl_failure *into)
{
    uint64_t record;
    if (!irl_read_word(stop, irl_modules_object(stop->modules, "__abort_msg"), &record) || !record)
        return false;
    const char *text = text_at(stop, record + sizeof(uint32_t)); // which follows its size
    const char *words = strstr(text, ": Assertion `"), *file = strstr(text, ": ");
    into->message = text;
    if (!words)
        return *text;
    words += strlen(": ");
    into->message = irl_arena_strndup(&stop->arena, words, strlen(words) - strlen(".\n"));
    file += strlen(": ");
    for (const char *colon = file; (colon = strchr(colon, ':')) && colon < words; colon++) {
        char *end;
        long line = strtol(colon + 1, &end, 10);
        if (line > 0 && *end == ':') {
            into->source =
                (struct irl_line){irl_arena_strndup(&stop->arena, file, colon - file), (int)line};
            break;
        }
    }
    return true;
}

static void take_thrown(struct irl_session *session, uint64_t object, uint64_t type_info,
                        struct irl_failure *into)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_thrown thrown = irl_read_thrown(session, object, type_info);
    into->exception = object;
    into->is_thrown = true;
    into->source = thrown.source;
    into->message = thrown.kind ? thrown.kind : thrown.type;
    if (into->message && thrown.message)
        into->message = IRL_JOIN(&stop->arena, into->message, ": ", thrown.message);
}

// The runtime begins to catch an exception before it terminates the program for it.
static bool read_uncaught(struct irl_session *session, struct irl_failure *into)
{
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_emulated_call call = {irl_modules_function(stop->modules, "__cxa_get_globals")};
    uint64_t header, object;
    if (irl_emulate(stop, &call) || !irl_read_word(stop, call.results[0], &header) || !header)
        return false;
    if (!find_object(stop, header + TYPE_BEFORE, &object) &&
        !find_object(stop, header + LIBCXX_HEADER_SIZE, &object))
        return false;
    take_thrown(session, object, type_info_of(stop, object), into);
    return into->message;
}

static bool read_frame(struct irl_session *session, struct irl_frame *frame,
                       struct irl_failure *into)
{
    const char *name = irl_frame_name(frame);
    uint64_t given[IRL_COUNT(irl_arch.arguments)];
    if (irl_ends_with(name, "__assert_fail") && irl_frame_entry_arguments(frame, given)) {
        *into = assertion(frame->stop, given[0], given[1], given[2]);
        return true;
    }
    if (irl_ends_with(name, "__cxa_throw") && irl_frame_entry_arguments(frame, given)) {
        take_thrown(session, given[0], given[1], into);
        return true;
    }
    if (irl_among(name, "abort __GI_abort"))
        return read_last_words(frame->stop, into);
    return irl_among(name, "std::terminate __cxxabiv1::__terminate __cxa_call_terminate "
                           "__gxx_personality_v0") &&
           read_uncaught(session, into);
}

const struct irl_failure_reader irl_cxx_failures = {.read = read_frame};
