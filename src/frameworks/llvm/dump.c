// $dump: the .ll text of a module, a value or a type.
#include "stops.h"
#include "streams.h"

static struct irl_error *print(struct irl_caller *caller, uint64_t stream,
                               const struct irl_printable *subject)
{
    const char *symbol = "_ZNK4llvm5Value5printERNS_11raw_ostreamEb";
    if (irl_equal(subject->class_name, "Module"))
        symbol = "_ZNK4llvm6Module5printERNS_11raw_ostreamEPNS_24AssemblyAnnotationWriterEbb";
    else if (irl_equal(subject->class_name, "Type"))
        symbol = "_ZNK4llvm4Type5printERNS_11raw_ostreamEbb";
    return irl_dump_call(caller, symbol, (uint64_t[6]){subject->address, stream}, NULL);
}

static struct irl_error *dump(struct irl_caller *caller, const struct irl_printable *subject,
                              char **ret)
{
    return irl_dump_stream(caller, print, subject, ret);
}

const struct irl_dumper irl_llvm_dumper = {.dump = dump, .is_harmless = true};
