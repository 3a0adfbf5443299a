// $dump: the .ll text of a module, a value or a type.
#include "dump.h"

static struct irl_error *print(const struct irl_caller *caller, uint64_t stream,
                               const void *subject)
{
    const struct irl_description *shown = subject;
    const char *symbol =
        irl_equal(shown->type, "llvm::Module")
            ? "_ZNK4llvm6Module5printERNS_11raw_ostreamEPNS_24AssemblyAnnotationWriterEbb"
        : irl_ends_with(shown->type, "Type") ? "_ZNK4llvm4Type5printERNS_11raw_ostreamEbb"
                                             : "_ZNK4llvm5Value5printERNS_11raw_ostreamEb";
    uint64_t ignored;
    return irl_dump_call(caller, symbol, (uint64_t[6]){shown->address, stream}, &ignored);
}

struct irl_error *irl_dump_llvm(const struct irl_caller *caller,
                                const struct irl_description *subject, const char **ret)
{
    return irl_error_wrap(irl_dump_stream(caller, print, subject, ret), "calling LLVM's printer");
}
