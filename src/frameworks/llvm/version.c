// What a file's constants tell of the copy of LLVM, or of MLIR, that it holds.
#include "stops.h"

enum { NAME_LENGTH = 4 }; // of "LLVM" and "MLIR"

static bool is_name_and_version(const char *text)
{
    return irl_is_version(text + NAME_LENGTH);
}

// The writers of bitcode and of bytecode name their producer so. MLIR has the version of LLVM.
const char *irl_llvm_version(const struct irl_module *module)
{
    const char *producer = irl_module_find_text(module, "MLIR", is_name_and_version);
    if (!producer)
        producer = irl_module_find_text(module, "LLVM", is_name_and_version);
    if (producer)
        return producer + NAME_LENGTH;
    static const char banner[] = "LLVM version ";
    const char *said = irl_module_find_text(module, banner, NULL);
    return said && irl_is_version(said + strlen(banner)) ? said + strlen(banner) : NULL;
}

// The symbol that tells of assertions may have been dropped by the linker. Their texts have not.
const char *irl_llvm_assertions(const struct irl_module *module)
{
    return irl_module_find_text(module, "isa<> used on a null pointer", NULL) ? "on" : "off";
}
