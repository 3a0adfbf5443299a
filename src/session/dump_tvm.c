// $dump: a TVM object's text from TVM's own printer, which is called through its C interface.
#include "dump.h"

enum { NAME_LIMIT = 64 };

// What the calls read and write, in a block of the program's heap.
struct scratch {
    char name[NAME_LIMIT];
    uint64_t name_view[2], function, argument[2], result[2];
};

#define AT(member) (block + offsetof(struct scratch, member))

// Leaves the function called `name` in the block, and gives it; or gives 0.
static struct irl_error *look_up(const struct irl_caller *caller, uint64_t block, bool ffi,
                                 const char *name, uint64_t *ret)
{
    struct scratch scratch = {.name_view = {AT(name), strlen(name)}};
    snprintf(scratch.name, sizeof scratch.name, "%s", name);
    IRL_TRY(irl_write(caller->session->stop, block, &scratch, sizeof scratch));
    IRL_TRY(irl_dump_call(caller, ffi ? "TVMFFIFunctionGetGlobal" : "TVMFuncGetGlobal",
                          (uint64_t[6]){ffi ? AT(name_view) : AT(name), AT(function)}, ret));
    irl_read_word(caller->session->stop, AT(function), ret);
    return NULL;
}

static struct irl_error *print_ffi(const struct irl_caller *caller, uint64_t block,
                                   uint64_t function, uint64_t object, const char **ret)
{
    enum { SMALL_STRING = 11, INDEX_AT = 8, HEADER_SIZE = 24 };
    struct irl_stop *stop = caller->session->stop;
    uint64_t argument[2] = {0, object}, result[2] = {0}, text[2] = {0}, status = 0;
    irl_read(stop, object + INDEX_AT, argument, sizeof(uint32_t));
    IRL_TRY(irl_write(stop, AT(argument), argument, sizeof argument));
    IRL_TRY(irl_dump_call(caller, "TVMFFIFunctionCall",
                          (uint64_t[6]){function, AT(argument), 1, AT(result)}, &status));
    if ((int)status || !irl_read(stop, AT(result), result, sizeof result))
        return NULL;
    if ((uint32_t)result[0] == SMALL_STRING) {
        *ret = irl_arena_strndup(&stop->arena, (char *)&result[1],
                                 IRL_MIN(result[0] >> 32, sizeof *result));
        return NULL;
    }
    *ret = irl_read(stop, result[1] + HEADER_SIZE, text, sizeof text)
               ? irl_read_bytes(stop, text[0], IRL_MIN(text[1], IRL_DOCUMENT_LIMIT))
               : NULL;
    return irl_dump_call(caller, "TVMFFIObjectDecRef", (uint64_t[6]){result[1]}, &status);
}

static struct irl_error *print_classic(const struct irl_caller *caller, uint64_t block,
                                       uint64_t function, uint64_t object, const char **ret)
{
    enum { OBJECT_HANDLE = 8, STRING = 11 };
    struct irl_stop *stop = caller->session->stop;
    uint64_t argument[2] = {object, OBJECT_HANDLE}, result[2], status = 0;
    IRL_TRY(irl_write(stop, AT(argument), argument, sizeof argument));
    IRL_TRY(irl_dump_call(
        caller, "TVMFuncCall",
        (uint64_t[6]){function, AT(argument), AT(argument[1]), 1, AT(result), AT(result[1])},
        &status));
    if (!(int)status && irl_read(stop, AT(result), result, sizeof result) &&
        (uint32_t)result[1] == STRING)
        *ret = irl_read_string(stop, result[0], IRL_DOCUMENT_LIMIT);
    return NULL;
}

static struct irl_error *print_with(const struct irl_caller *caller, uint64_t block,
                                    uint64_t object, const char **ret)
{
    static const char *const printers[] = {"node.AsRepr", "ffi.ReprPrint"};
    bool ffi = irl_modules_function(caller->session->stop->modules, "TVMFFIFunctionCall") != 0;
    uint64_t function = 0;
    for (size_t i = 0; i < IRL_COUNT(printers) && !function; i++)
        IRL_TRY(look_up(caller, block, ffi, printers[i], &function));
    if (!function)
        return irl_fail("this TVM registers no printer");
    IRL_TRY((ffi ? print_ffi : print_classic)(caller, block, function, object, ret));
    return *ret ? NULL : irl_fail("TVM's printer raised an error");
}

struct irl_error *irl_dump_tvm(const struct irl_caller *caller, uint64_t object, const char **ret)
{
    uint64_t block = 0;
    *ret = NULL;
    IRL_TRY(irl_dump_call(caller, "malloc", (uint64_t[6]){sizeof(struct scratch)}, &block));
    struct irl_error *error = print_with(caller, block, object, ret);
    irl_error_destroy(irl_dump_call(caller, "free", (uint64_t[6]){block}, &block));
    return irl_error_wrap(error, "calling TVM's printer");
}
