// The symbols of LLVM's pass managers and printers in a stripped library, such as a wheel of TVM or
// Halide. Those need RTTI, which names the vtables of all passes. A function that is not virtual is
// among the callees of one that is, and is known by a message that it prints.
#include "irlens/stripped.h"
#include "passes.h"
#include "stops.h"

#include <elf.h>

enum {
    WORD = 8,
    VTABLE_HEADER = 2 * WORD,
    MODEL_RUN_SLOT = 2, // of a PassModel
    TITLE_SLOT = 2,     // of a legacy pass
    FORWARDER_SIZE = 128,
    LEAST_RELRO_SIZE = 1 << 16, // LLVM's vtables alone take more
};

#define MODEL "N4llvm6detail9PassModelI"

struct recovery {
    struct irl_module *library;
    struct irl_stripped *code;
    struct irl_ll_recovered *into;
};

static void add(struct recovery *recovery, const char *symbol, uint64_t address)
{
    struct irl_module *library = recovery->library;
    if (!address)
        return;
    irl_module_recover_symbol(library, symbol, address);
    IRL_PUSH(&library->owner->arena, &recovery->into->symbols,
             {symbol, address - library->bias, .type = STT_FUNC});
}

// The function within @p depth calls of @p function, or that itself, which prints @p text; or 0.
static uint64_t printer_near(struct irl_stripped *code, uint64_t function, const char *text,
                             unsigned depth)
{
    if (irl_stripped_uses_text(code, function, text))
        return function;
    irl_addresses callees = depth ? irl_stripped_callees(code, function) : (irl_addresses){0};
    IRL_EACH(callee, &callees) {
        uint64_t found = printer_near(code, *callee, text, depth - 1);
        if (found)
            return found;
    }
    return 0;
}

// The first callee of @p function, other than @p except, that has such a function near it; or 0.
static uint64_t callee_near(struct irl_stripped *code, uint64_t function, const char *text,
                            unsigned depth, uint64_t except)
{
    irl_addresses callees = irl_stripped_callees(code, function);
    IRL_EACH(callee, &callees)
        if (*callee != except && printer_near(code, *callee, text, depth))
            return *callee;
    return 0;
}

// ---- The new pass manager ----

// The pass's own run(), to which that of its PassModel only passes the call on; or 0.
static uint64_t run_of(struct irl_stripped *code, const char *model)
{
    uint64_t run = irl_stripped_virtual(code, irl_stripped_vtable(code, model), MODEL_RUN_SLOT);
    irl_addresses callees = irl_stripped_callees(code, run);
    return callees.count && irl_stripped_size(code, run) <= FORWARDER_SIZE ? callees.at[0] : 0;
}

// No model holds the manager of modules. The inliner's wrapper runs one, and that notes each pass
// on the stack with an object of a local class.
static uint64_t find_module_manager(struct irl_stripped *code)
{
    uint64_t entry = irl_stripped_vtable(code, "ZN4llvm11PassManagerINS_6ModuleE*StackTraceEntry");
    irl_addresses callees = irl_stripped_callees(
        code, run_of(code, MODEL "NS_6ModuleENS_24ModuleInlinerWrapperPassE*"));
    IRL_EACH(callee, &callees)
        if (entry && irl_stripped_uses(code, *callee, entry - VTABLE_HEADER, entry))
            return *callee;
    return 0;
}

// False if one that the usual pipelines need is missing. The symbols are cut short.
static bool recover_managers(struct recovery *recovery)
{
    static const struct {
        const char *model, *symbol;
    } managers[] = {
        {MODEL "NS_13LazyCallGraph3SCCENS_11PassManagerI*",
         "_ZN4llvm11PassManagerINS_13LazyCallGraph3SCCEE3runER"},
        {MODEL "NS_8FunctionENS_11PassManagerI*", "_ZN4llvm11PassManagerINS_8FunctionEE3runER"},
        {MODEL "NS_4LoopENS_11PassManagerI*", "_ZN4llvm11PassManagerINS_4LoopEE3runER"},
        {MODEL "*33ModuleToPostOrderCGSCCPassAdaptorE*",
         "_ZN4llvm33ModuleToPostOrderCGSCCPassAdaptor3runE"},
        {MODEL "*21DevirtSCCRepeatedPassE*", "_ZN4llvm21DevirtSCCRepeatedPass3runE"},
        {MODEL "*27ModuleToFunctionPassAdaptorE*", "_ZN4llvm27ModuleToFunctionPassAdaptor3runE"},
        {MODEL "*26CGSCCToFunctionPassAdaptorE*", "_ZN4llvm26CGSCCToFunctionPassAdaptor3runE"},
        {MODEL "*25FunctionToLoopPassAdaptorE*", "_ZN4llvm25FunctionToLoopPassAdaptor3runE"},
    };
    uint64_t run = find_module_manager(recovery->code);
    add(recovery, "_ZN4llvm11PassManagerINS_6ModuleEE3runER", run);
    for (size_t i = 0; run && i < IRL_COUNT(managers); i++) {
        run = run_of(recovery->code, managers[i].model);
        add(recovery, managers[i].symbol, run);
    }
    return run;
}

// ---- The legacy pass manager, and the printers that its passes call ----

static bool recover_legacy_manager(struct recovery *recovery, size_t run_slot)
{
    struct irl_stripped *code = recovery->code;
    uint64_t manager = irl_stripped_vtable(code, "N4llvm13FPPassManagerE");
    uint64_t run = irl_stripped_virtual(code, manager, run_slot);
    uint64_t announce = printer_near(code, run, "Executing Pass '", 2);
    if (!announce || announce == run)
        return false;
    irl_module_recover_symbol(recovery->library, "_ZTVN4llvm13FPPassManagerE",
                              manager - VTABLE_HEADER);
    add(recovery, "_ZN4llvm13FPPassManager11runOnModuleERNS_6ModuleE", run);
    add(recovery, "_ZN4llvm13PMDataManager12dumpPassInfoE", announce);
    const irl_vtables *vtables = irl_stripped_vtables(code);
    IRL_EACH(vtable, vtables) {
        uint64_t title = irl_stripped_virtual(code, vtable->address, TITLE_SLOT);
        if (irl_ends_with(vtable->mangled, "WrapperPassE") &&
            irl_stripped_uses_text(code, title, "Unnamed pass: implement Pass::getPassName()")) {
            add(recovery, "_ZNK4llvm4Pass11getPassNameEv", title);
            break;
        }
    }
    return true;
}

static bool recover_printers(struct recovery *recovery, size_t run_slot, uint64_t on_functions)
{
    struct irl_stripped *code = recovery->code;
    uint64_t on_modules = irl_stripped_vtable(code, "*22PrintModulePassWrapperE");
    uint64_t on_machine_code = irl_stripped_vtable(code, "*26MachineFunctionPrinterPassE");
    uint64_t stream = irl_stripped_vtable(code, "N4llvm19raw_svector_ostreamE");
    uint64_t print_module =
        callee_near(code, irl_stripped_virtual(code, on_modules, run_slot), "; ModuleID = '", 1, 0);
    // This is Value::print(), which takes the same arguments.
    uint64_t run = irl_stripped_virtual(code, on_functions, run_slot);
    uint64_t print_function = callee_near(code, run, "; Materializable\n", 2, print_module);
    if (!stream || !print_module || !print_function)
        return false;
    irl_module_recover_symbol(recovery->library, "_ZTVN4llvm19raw_svector_ostreamE",
                              stream - VTABLE_HEADER);
    add(recovery, irl_llvm_printer_of("Module"), print_module);
    add(recovery, irl_llvm_printer_of("Function"), print_function);
    add(recovery, "_ZN4llvm19MachineFunctionPass13runOnFunctionERNS_8FunctionE",
        irl_stripped_virtual(code, on_machine_code, run_slot));
    add(recovery, irl_llvm_printer_of("MachineFunction"),
        callee_near(code, irl_stripped_virtual(code, on_machine_code, run_slot + 1),
                    "# Machine code for function ", 0, 0));
    irl_addresses callees = irl_stripped_callees(code, run);
    IRL_EACH(callee, &callees)
        if (*callee != print_module && *callee != print_function)
            IRL_PUSH(&recovery->library->owner->arena, &recovery->into->name_getters,
                     *callee - recovery->library->bias);
    return true;
}

// @return what is missing, or NULL.
static const char *recover_all(struct recovery *recovery)
{
    struct irl_stripped *code = recovery->code;
    uint64_t printer = code ? irl_stripped_vtable(code, "*24PrintFunctionPassWrapperE") : 0;
    if (!printer)
        return "RTTI";
    size_t run_slot = 0; // the last of a pass that adds no virtual function
    while (irl_stripped_virtual(code, printer, run_slot + 1))
        run_slot++;
    if (!recover_printers(recovery, run_slot, printer))
        return "printers that irlens can find";
    if (!recover_managers(recovery) || !recover_legacy_manager(recovery, run_slot))
        return "pass managers that irlens can find";
    return NULL;
}

// ---- A library ----

static bool has_stripped_passes(struct irl_module *library)
{
    static const char mark[] = "Executing Pass '";
    const struct irl_segment *relro = irl_module_segment(library, PT_GNU_RELRO);
    if (!relro || relro->size < LEAST_RELRO_SIZE || irl_module_needs(library, "libLLVM*") ||
        irl_module_function(library, "_ZN4llvm13FPPassManager11runOnModuleERNS_6ModuleE"))
        return false;
    size_t size;
    const char *constants = irl_module_constants(library, &size);
    return constants && memmem(constants, size, mark, sizeof mark);
}

static uint64_t key_of(const struct irl_module *library)
{
    return irl_lookup_key(library, "what is recovered of LLVM");
}

struct irl_ll_recovered *irl_ll_recovered(const struct irl_module *library)
{
    struct irl_ll_recovered *recovered =
        library ? irl_table_get(&library->owner->lookups, key_of(library)) : NULL;
    return recovered && recovered->symbols.count ? recovered : NULL;
}

const struct irl_symbol *irl_ll_recover_symbols(struct irl_session *session,
                                                struct irl_module *library, size_t *count)
{
    struct irl_ll_recovered *recovered = irl_table_get(&library->owner->lookups, key_of(library));
    bool is_new = !recovered;
    if (is_new) {
        recovered = IRL_NEW(&library->owner->arena, struct irl_ll_recovered);
        irl_table_put(&library->owner->lookups, key_of(library), recovered);
    }
    if (is_new && has_stripped_passes(library)) {
        IRL_AUTO_STRIPPED *code = irl_stripped_create(library);
        const char *missing = recover_all(&(struct recovery){library, code, recovered});
        if (missing) // a list that leaves some passes out must not pass for whole
            recovered->symbols.count = 0;
        if (missing && session) {
            irl_session_warn(session,
                             "LLVM's passes in %s are not seen: it is stripped, and has no %s",
                             library->name, missing);
        }
    }
    *count = recovered->symbols.count;
    return recovered->symbols.at;
}
