#include "streams.h"

#include <sys/mman.h>

static char *trim(char *text)
{
    for (size_t end = strlen(text); end && strchr(" \n", text[end - 1]);)
        text[--end] = '\0';
    return text + strspn(text, " \n");
}

static struct irl_error *read_back(struct irl_caller *caller, uint64_t file, char **ret)
{
    uint64_t size = 0, address = 0;
    IRL_TRY(irl_dump_call(caller, "lseek", (uint64_t[6]){file, 0, SEEK_END}, &size));
    if (!size)
        return irl_fail("it printed nothing");
    IRL_TRY(irl_dump_call(caller, "mmap", (uint64_t[6]){0, size, PROT_READ, MAP_PRIVATE, file},
                          &address));
    struct irl_error *error = irl_dump_read_text(caller, address, size, ret);
    if (!error)
        *ret = trim(*ret);
    irl_error_destroy(irl_dump_call(caller, "munmap", (uint64_t[6]){address, size}, NULL));
    return error;
}

// LLVM's own constructor makes the stream, so no layout need be known.
static struct irl_error *print_to(struct irl_caller *caller, uint64_t file, irl_print_fn *print,
                                  const struct irl_printable *subject)
{
    uint64_t stream = caller->scratch + IRL_STREAM_IN_SCRATCH;
    IRL_TRY(irl_dump_call(caller, "_ZN4llvm14raw_fd_ostreamC1EibbNS_11raw_ostream11OStreamKindE",
                          (uint64_t[6]){stream, file}, NULL));
    IRL_TRY(print(caller, stream, subject));
    return irl_dump_call(caller, "_ZN4llvm14raw_fd_ostreamD1Ev", (uint64_t[6]){stream}, NULL);
}

struct irl_error *irl_dump_stream(struct irl_caller *caller, irl_print_fn *print,
                                  const struct irl_printable *subject, char **ret)
{
    uint64_t file = 0;
    IRL_TRY(irl_dump_write(caller, caller->scratch, "irlens", sizeof "irlens"));
    IRL_TRY(
        irl_dump_call(caller, "memfd_create", (uint64_t[6]){caller->scratch, MFD_CLOEXEC}, &file));
    if ((int)file < 0)
        return irl_fail("the program cannot open a file in memory");
    file = (uint32_t)file;
    struct irl_error *error = print_to(caller, file, print, subject);
    if (!error)
        error = read_back(caller, file, ret);
    irl_error_destroy(irl_dump_call(caller, "close", (uint64_t[6]){file}, NULL));
    return error;
}
