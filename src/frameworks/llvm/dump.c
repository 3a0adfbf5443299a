// $dump: the .ll text of a module, a value or a type.
#include "stops.h"
#include "streams.h"

#define WITH_WRITER "5printERNS_11raw_ostreamEPNS_24AssemblyAnnotationWriterEbb"

const char *irl_llvm_printer_of(const char *class_name)
{
    static const struct {
        const char *class_name, *symbol;
    } printers[] = {
        {"Module", "_ZNK4llvm6Module" WITH_WRITER},
        {"Function", "_ZNK4llvm8Function" WITH_WRITER}, // Value's reads the whole module first
        {"MachineFunction",
         "_ZNK4llvm15MachineFunction5printERNS_11raw_ostreamEPKNS_11SlotIndexesE"},
        {"Type", "_ZNK4llvm4Type5printERNS_11raw_ostreamEbb"},
    };
    for (size_t i = 0; i < IRL_COUNT(printers); i++)
        if (irl_equal(class_name, printers[i].class_name))
            return printers[i].symbol;
    return "_ZNK4llvm5Value5printERNS_11raw_ostreamEb";
}

static struct irl_error *print(struct irl_caller *caller, uint64_t stream,
                               const struct irl_printable *subject)
{
    return irl_dump_call(caller, irl_llvm_printer_of(subject->class_name),
                         (uint64_t[6]){subject->address, stream}, NULL);
}

static struct irl_error *dump(struct irl_caller *caller, const struct irl_printable *subject,
                              char **ret)
{
    return irl_dump_stream(caller, print, subject, ret);
}

const struct irl_dumper irl_llvm_dumper = {.dump = dump, .is_harmless = true};
