// A TVM object's text, or its JSON, from TVM's own functions. They are called through its C
// interface, and may call Python's.
#include "stops.h"

enum { NAME_LIMIT = 256 };

/** TVMFFIByteArray. */
struct bytes {
    uint64_t data, size;
};

/** TVMFFIAny. Classic TVM takes a value and its type code apart, so they go in one too. */
struct any {
    uint32_t type, small_size;
    uint64_t value;
};

// What the calls read and write.
struct scratch {
    char name[NAME_LIMIT];
    struct bytes name_bytes;
    uint64_t found;
    struct any argument, metadata, result; // the metadata is None
};

_Static_assert(sizeof(struct scratch) <= IRL_SCRATCH_SIZE, "it must fit");
#define AT(member) (caller->scratch + offsetof(struct scratch, member))

/** A global function. Of each list, the first that is registered is used. */
struct printer {
    const char *name;
    uint64_t argument_count;
};

static const struct printer text_printers[] = {{"node.AsRepr", 1}, {"ffi.ReprPrint", 1}, {0}};
static const struct printer json_printers[] = {
    {"node.SaveJSON", 1}, {"ffi.ToJSONGraphString", 2}, {0}};

static struct irl_error *raised(void)
{
    return irl_fail("it raised an error");
}

// Calls a function that looks up a name. @param name_argument The name, or its TVMFFIByteArray.
static struct irl_error *look_up(struct irl_caller *caller, const char *symbol,
                                 uint64_t name_argument, const char *name, uint64_t *ret)
{
    struct scratch scratch = {.name_bytes = {AT(name), strnlen(name, NAME_LIMIT - 1)}};
    memcpy(scratch.name, name, scratch.name_bytes.size);
    IRL_TRY(irl_dump_write(caller, caller->scratch, &scratch, sizeof scratch));
    IRL_TRY(irl_dump_call(caller, symbol, (uint64_t[6]){name_argument, AT(found)}, NULL));
    return irl_dump_read(caller, AT(found), ret, sizeof *ret);
}

static struct irl_error *find_printer(struct irl_caller *caller, const char *symbol,
                                      uint64_t name_argument, uint64_t *ret,
                                      uint64_t *argument_count)
{
    *ret = 0;
    const struct printer *printer =
        caller->form == IRL_PRINT_TO_LOAD ? json_printers : text_printers;
    for (; printer->name && !*ret; printer++) {
        IRL_TRY(look_up(caller, symbol, name_argument, printer->name, ret));
        *argument_count = printer->argument_count;
    }
    return *ret ? NULL : irl_fail("this TVM registers no printer");
}

// A string's bytes follow its header, which has two words or three. Read a word too early, the size
// would be an address.
static struct irl_error *read_string_object(struct irl_caller *caller, uint64_t object, char **ret)
{
    enum { SHORT_HEADER = 16, LONG_HEADER = 24 };
    struct bytes text;
    IRL_TRY(irl_dump_read(caller, object + SHORT_HEADER, &text, sizeof text));
    if (irl_modules_at(caller->stop->modules, text.data)) // that is the deleter
        IRL_TRY(irl_dump_read(caller, object + LONG_HEADER, &text, sizeof text));
    return irl_dump_read_text(caller, text.data, text.size, ret);
}

static struct irl_error *print_ffi(struct irl_caller *caller, const struct irl_printable *subject,
                                   char **ret)
{
    enum { SMALL_STRING = 11, FIRST_OBJECT = 64 };
    uint64_t printer = 0, count = 0, type = 0, status = 0;
    IRL_TRY(find_printer(caller, "TVMFFIFunctionGetGlobal", AT(name_bytes), &printer, &count));
    IRL_TRY(look_up(caller, "TVMFFITypeKeyToIndex", AT(name_bytes), subject->class_name, &type));
    if (type < FIRST_OBJECT)
        return irl_fail("this TVM does not know the type %s", subject->class_name);
    struct any argument = {.type = type, .value = subject->address}, result;
    IRL_TRY(irl_dump_write(caller, AT(argument), &argument, sizeof argument));
    IRL_TRY(irl_dump_call(caller, "TVMFFIFunctionCall",
                          (uint64_t[6]){printer, AT(argument), count, AT(result)}, &status));
    IRL_TRY(irl_dump_read(caller, AT(result), &result, sizeof result));
    if ((int)status)
        return raised();
    if (result.type == SMALL_STRING) {
        *ret = irl_arena_strndup(&caller->stop->arena, (char *)&result.value,
                                 IRL_MIN(result.small_size, sizeof result.value));
        return NULL;
    }
    if (result.type < FIRST_OBJECT)
        return irl_fail("it gave no string");
    IRL_TRY(read_string_object(caller, result.value, ret));
    const char *release =
        irl_dump_function(caller, "TVMFFIObjectDecRef") ? "TVMFFIObjectDecRef" : "TVMFFIObjectFree";
    return irl_dump_call(caller, release, (uint64_t[6]){result.value}, NULL);
}

static struct irl_error *read_c_string(struct irl_caller *caller, uint64_t address, char **ret)
{
    uint64_t size = 0;
    while (size <= IRL_DOCUMENT_LIMIT) {
        char page[IRL_PAGE_SIZE];
        size_t part = sizeof page - (address + size) % sizeof page;
        IRL_TRY(irl_dump_read(caller, address + size, page, part));
        size += strnlen(page, part);
        if (memchr(page, '\0', part))
            break;
    }
    return irl_dump_read_text(caller, address, size, ret);
}

static struct irl_error *print_classic(struct irl_caller *caller,
                                       const struct irl_printable *subject, char **ret)
{
    enum { OBJECT_HANDLE = 8, STRING = 11 };
    uint64_t printer = 0, count = 0, status = 0;
    IRL_TRY(find_printer(caller, "TVMFuncGetGlobal", AT(name), &printer, &count));
    struct any argument = {.type = OBJECT_HANDLE, .value = subject->address}, result;
    IRL_TRY(irl_dump_write(caller, AT(argument), &argument, sizeof argument));
    IRL_TRY(irl_dump_call(caller, "TVMFuncCall",
                          (uint64_t[6]){printer, AT(argument.value), AT(argument.type), count,
                                        AT(result.value), AT(result.type)},
                          &status));
    IRL_TRY(irl_dump_read(caller, AT(result), &result, sizeof result));
    if ((int)status || result.type != STRING)
        return raised();
    return read_c_string(caller, result.value, ret);
}

static struct irl_error *dump(struct irl_caller *caller, const struct irl_printable *subject,
                              char **ret)
{
    if (irl_dump_function(caller, "TVMFFIFunctionCall"))
        return print_ffi(caller, subject, ret);
    return print_classic(caller, subject, ret);
}

const struct irl_dumper irl_tvm_dumper = {.dump = dump};
