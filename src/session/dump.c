// Calling a printer in the program, and getting its text.
#include "dump.h"

#include <sys/mman.h>

enum { STREAM_SIZE = 512 }; // several times that of a raw_fd_ostream

struct irl_error *irl_dump_call(const struct irl_caller *caller, const char *symbol,
                                const uint64_t arguments[static 6], uint64_t *ret)
{
    struct irl_stop *stop = caller->session->stop;
    uint64_t address = irl_modules_function(stop->modules, symbol);
    if (!address)
        return irl_fail("the program has no function %s", irl_demangle(&stop->arena, symbol));
    IRL_AUTO_BUF text = {0};
    irl_buf_printf(&text, "((long(*)(long,long,long,long,long,long))%#" PRIx64 ")", address);
    for (size_t i = 0; i < 6; i++)
        irl_buf_printf(&text, "%c%" PRIu64 "L", i ? ',' : '(', arguments[i]);
    irl_buf_putc(&text, ')');
    struct irl_value result;
    IRL_TRY(irl_session_ask_engine(caller->session, caller->frame, text.data, &result));
    return irl_expr_integer(irl_viewer_host(&caller->session->viewer, caller->frame), &result, ret);
}

static struct irl_error *read_back(const struct irl_caller *caller, uint64_t file, const char **ret)
{
    uint64_t size = 0, address = 0;
    IRL_TRY(irl_dump_call(caller, "lseek", (uint64_t[6]){file, 0, SEEK_END}, &size));
    if (!size || size > IRL_DOCUMENT_LIMIT)
        return size ? irl_fail("the text is longer than %d MB", IRL_DOCUMENT_LIMIT >> 20)
                    : irl_fail("it printed nothing");
    IRL_TRY(irl_dump_call(caller, "mmap", (uint64_t[6]){0, size, PROT_READ, MAP_PRIVATE, file},
                          &address));
    char *text = (char *)irl_read_bytes(caller->session->stop, address, size);
    if (!text)
        return irl_fail("its text cannot be read");
    for (size_t end = size; end && strchr(" \n", text[end - 1]);)
        text[--end] = '\0';
    *ret = text + strspn(text, " \n");
    return irl_dump_call(caller, "munmap", (uint64_t[6]){address, size}, &size);
}

// LLVM's own constructor makes the stream, over a file in memory, so no layout need be known.
static struct irl_error *print_in(const struct irl_caller *caller, uint64_t stream,
                                  irl_print_fn *print, const void *subject, const char **ret)
{
    uint64_t file = 0, ignored;
    IRL_TRY(irl_write(caller->session->stop, stream, "irlens", sizeof "irlens"));
    IRL_TRY(irl_dump_call(caller, "memfd_create", (uint64_t[6]){stream, MFD_CLOEXEC}, &file));
    if ((int)file < 0)
        return irl_fail("the program cannot open a file in memory");
    file = (uint32_t)file;
    struct irl_error *error =
        irl_dump_call(caller, "_ZN4llvm14raw_fd_ostreamC1EibbNS_11raw_ostream11OStreamKindE",
                      (uint64_t[6]){stream, file}, &ignored);
    if (!error)
        error = print(caller, stream, subject);
    if (!error)
        error =
            irl_dump_call(caller, "_ZN4llvm14raw_fd_ostreamD1Ev", (uint64_t[6]){stream}, &ignored);
    if (!error)
        error = read_back(caller, file, ret);
    irl_error_destroy(irl_dump_call(caller, "close", (uint64_t[6]){file}, &ignored));
    return error;
}

struct irl_error *irl_dump_stream(const struct irl_caller *caller, irl_print_fn *print,
                                  const void *subject, const char **ret)
{
    uint64_t stream = 0;
    IRL_TRY(irl_dump_call(caller, "malloc", (uint64_t[6]){STREAM_SIZE}, &stream));
    struct irl_error *error = print_in(caller, stream, print, subject, ret);
    irl_error_destroy(irl_dump_call(caller, "free", (uint64_t[6]){stream}, &stream));
    return error;
}

struct irl_error *irl_session_dump(struct irl_session *session, struct irl_frame *frame,
                                   const struct irl_value *subject, struct irl_value *ret)
{
    struct irl_caller caller = {session, frame};
    struct irl_description shown = irl_describe(&session->viewer, subject);
    const char *text = "";
    if (irl_equal(shown.language, "ll"))
        IRL_TRY(irl_dump_llvm(&caller, &shown, &text));
    else if (shown.language)
        IRL_TRY(irl_dump_mlir(&caller, subject, &text));
    else
        IRL_TRY(irl_dump_tvm(&caller, shown.address, &text));
    *ret = irl_value_text(session->stop, text);
    return NULL;
}
