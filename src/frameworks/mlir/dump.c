// The custom form of an op, a block, a value, a type or an attribute.
#include "../llvm/streams.h"
#include "stops.h"

// In the scratch block. Each OpPrintingFlags has several times the room that it needs.
enum {
    FLAGS_SIZE = 128,
    HANDLE_AT = 0,
    FLAGS_AT = 16,
    LOCAL_FLAGS_AT = FLAGS_AT + FLAGS_SIZE,
    WHOLE_FLAGS_AT = LOCAL_FLAGS_AT + FLAGS_SIZE,
};
_Static_assert(WHOLE_FLAGS_AT + FLAGS_SIZE <= IRL_STREAM_IN_SCRATCH, "the stream comes after");

#define TO_STREAM "5printERN4llvm11raw_ostreamE"
#define WITH_FLAGS "RKNS_15OpPrintingFlagsE"

// Of those for one class, the first that the linker has kept is used.
static const struct printer {
    const char *class_name, *symbol;
    bool of_handle; // its `this` is a handle, and not the object
} printers[] = {
    {"Operation", "_ZN4mlir9Operation" TO_STREAM WITH_FLAGS},
    {"Block", "_ZN4mlir5Block" TO_STREAM},
    {"Value", "_ZNK4mlir5Value" TO_STREAM, true},
    {"Value", "_ZNK4mlir5Value" TO_STREAM WITH_FLAGS, true},
    {"Type", "_ZNK4mlir4Type" TO_STREAM, true},
    {"Attribute", "_ZNK4mlir9Attribute" TO_STREAM "b", true},
    {"AffineExpr", "_ZNK4mlir10AffineExpr" TO_STREAM, true},
    {"AffineMap", "_ZNK4mlir9AffineMap" TO_STREAM, true},
    {"IntegerSet", "_ZNK4mlir10IntegerSet" TO_STREAM, true},
};

static bool takes(const char *class_name)
{
    for (size_t i = 0; i < IRL_COUNT(printers); i++)
        if (irl_equal(printers[i].class_name, class_name))
            return true;
    return false;
}

static const struct printer *printer_for(const struct irl_caller *caller, const char *class_name)
{
    for (size_t i = 0; i < IRL_COUNT(printers); i++)
        if (irl_equal(printers[i].class_name, class_name) &&
            irl_dump_function(caller, printers[i].symbol))
            return &printers[i];
    return NULL;
}

// The constructor heeds the compiler's own options, such as --mlir-print-op-generic.
static struct irl_error *make_flags(struct irl_caller *caller, uint64_t flags)
{
    return irl_dump_call(caller, "_ZN4mlir15OpPrintingFlagsC1Ev", (uint64_t[6]){flags}, NULL);
}

// The setter gained a parameter after MLIR 19.
static struct irl_error *use_local_scope(struct irl_caller *caller, uint64_t flags)
{
    const char *setter = "_ZN4mlir15OpPrintingFlags13useLocalScopeEb";
    if (!irl_dump_function(caller, setter))
        setter = "_ZN4mlir15OpPrintingFlags13useLocalScopeEv";
    return irl_dump_call(caller, setter, (uint64_t[6]){flags, true}, NULL);
}

static struct irl_error *prepare_flags(struct irl_caller *caller)
{
    if (caller->is_prepared)
        return NULL;
    caller->is_prepared = true;
    IRL_TRY(make_flags(caller, caller->scratch + FLAGS_AT));
    IRL_TRY(make_flags(caller, caller->scratch + LOCAL_FLAGS_AT));
    return use_local_scope(caller, caller->scratch + LOCAL_FLAGS_AT);
}

// OpPrintingFlags begins with optional limits past which data is elided, and ends with bit fields.
// The linker drops the setters that a program does not call, so the members are written directly.
enum { OPTIONAL_SIZE = 16, DEBUG_INFO_BIT = 1 << 0, GENERIC_FORM_BIT = 1 << 2 };

// Their number varies with the release, so a setter has to show where the bit fields are.
static struct irl_error *find_bit_fields(struct irl_caller *caller, uint64_t flags, size_t *ret)
{
    uint8_t bytes[FLAGS_SIZE] = {0};
    IRL_TRY(irl_dump_write(caller, flags, bytes, sizeof bytes));
    IRL_TRY(use_local_scope(caller, flags));
    IRL_TRY(irl_dump_read(caller, flags, bytes, sizeof bytes));
    for (*ret = OPTIONAL_SIZE; *ret < sizeof bytes; *ret += sizeof(uint64_t))
        if (bytes[*ret])
            return NULL;
    return irl_fail("mlir::OpPrintingFlags has an unknown layout, so data might be left out");
}

// Of the compiler's options, it keeps those with which the text is whole and can be parsed.
static struct irl_error *make_whole_flags(struct irl_caller *caller, uint64_t flags)
{
    size_t bit_fields = 0;
    uint8_t bytes[FLAGS_SIZE];
    IRL_TRY(find_bit_fields(caller, flags, &bit_fields));
    IRL_TRY(make_flags(caller, flags));
    IRL_TRY(irl_dump_read(caller, flags, bytes, sizeof bytes));
    memset(bytes, 0, bit_fields - bit_fields % OPTIONAL_SIZE);
    bytes[bit_fields] &= DEBUG_INFO_BIT | GENERIC_FORM_BIT;
    return irl_dump_write(caller, flags, bytes, sizeof bytes);
}

// Without local scope, the printer reads the whole module, and defines aliases and resources.
static bool has_local_scope(const struct irl_caller *caller, const struct irl_printable *subject)
{
    if (!irl_equal(subject->class_name, "Operation"))
        return false;
    return caller->form == IRL_PRINT_ALONE || irl_mlir_op_parent(caller->viewer, subject->address);
}

static struct irl_error *print(struct irl_caller *caller, uint64_t stream,
                               const struct irl_printable *subject)
{
    const struct printer *printer = printer_for(caller, subject->class_name);
    if (!printer)
        return irl_fail("the program has no function mlir::%s::print", subject->class_name);
    uint64_t self = subject->address, flags = 0;
    if (printer->of_handle) {
        self = caller->scratch + HANDLE_AT;
        IRL_TRY(irl_dump_write(caller, self, &subject->address, sizeof subject->address));
    }
    if (caller->form == IRL_PRINT_TO_LOAD) {
        flags = caller->scratch + WHOLE_FLAGS_AT;
        IRL_TRY(make_whole_flags(caller, flags));
    } else if (irl_ends_with(printer->symbol, WITH_FLAGS)) {
        flags = caller->scratch + (has_local_scope(caller, subject) ? LOCAL_FLAGS_AT : FLAGS_AT);
        IRL_TRY(prepare_flags(caller));
    }
    return irl_dump_call(caller, printer->symbol, (uint64_t[6]){self, stream, flags}, NULL);
}

// The printer verifies an op first, and hands the functions of a module to a pool of threads that
// do not run. It does that work by itself if it is told that the context has no threads.
static struct irl_error *dump(struct irl_caller *caller, const struct irl_printable *subject,
                              char **ret)
{
    uint64_t has_threads = irl_dump_function(caller, IRL_MLIR_HAS_THREADS);
    if (!has_threads || caller->is_resident)
        return irl_dump_stream(caller, print, subject, ret);
    uint8_t code[sizeof irl_arch.return_zero];
    IRL_TRY(irl_dump_read(caller, has_threads, code, sizeof code));
    IRL_TRY(irl_dump_write(caller, has_threads, irl_arch.return_zero, sizeof code));
    struct irl_error *error = irl_dump_stream(caller, print, subject, ret);
    irl_error_destroy(irl_dump_write(caller, has_threads, code, sizeof code));
    return error;
}

const struct irl_dumper irl_mlir_dumper = {.takes = takes, .dump = dump, .is_harmless = true};
