// $dump: the custom form of an op, a block, a value, a type or an attribute.
#include "dump.h"
#include "irlens/mlir.h"

enum { SCRATCH_SIZE = 256 }; // several times that of OpPrintingFlags

#define TO_STREAM "5printERN4llvm11raw_ostreamE"

static const struct printer {
    const char *class_name, *symbol;
    bool of_handle; // its `this` is a handle, and not the object
} printers[] = {
    {"Operation", "_ZN4mlir9Operation" TO_STREAM "RKNS_15OpPrintingFlagsE"},
    {"Block", "_ZN4mlir5Block" TO_STREAM},
    {"Value", "_ZNK4mlir5Value" TO_STREAM, true},
    {"Type", "_ZNK4mlir4Type" TO_STREAM, true},
    {"Attribute", "_ZNK4mlir9Attribute" TO_STREAM "b", true},
    {"AffineExpr", "_ZNK4mlir10AffineExpr" TO_STREAM, true},
    {"AffineMap", "_ZNK4mlir9AffineMap" TO_STREAM, true},
    {"IntegerSet", "_ZNK4mlir10IntegerSet" TO_STREAM, true},
};

struct job {
    const struct printer *printer;
    uint64_t address, scratch;
};

// Those of Operation::dump(). The setter gained a parameter after MLIR 19.
static struct irl_error *make_flags(const struct irl_caller *caller, uint64_t flags)
{
    const char *local = "_ZN4mlir15OpPrintingFlags13useLocalScopeEb";
    uint64_t ignored;
    if (!irl_modules_function(caller->session->stop->modules, local))
        local = "_ZN4mlir15OpPrintingFlags13useLocalScopeEv";
    IRL_TRY(irl_dump_call(caller, "_ZN4mlir15OpPrintingFlagsC1Ev", (uint64_t[6]){flags}, &ignored));
    return irl_dump_call(caller, local, (uint64_t[6]){flags, true}, &ignored);
}

static struct irl_error *print(const struct irl_caller *caller, uint64_t stream,
                               const void *subject)
{
    const struct job *job = subject;
    uint64_t arguments[6] = {job->address, stream}, ignored;
    if (job->printer->of_handle) {
        IRL_TRY(irl_write(caller->session->stop, job->scratch, &job->address, sizeof job->address));
        arguments[0] = job->scratch;
    } else if (irl_equal(job->printer->class_name, "Operation")) {
        IRL_TRY(make_flags(caller, job->scratch));
        arguments[2] = job->scratch;
    }
    return irl_dump_call(caller, job->printer->symbol, arguments, &ignored);
}

struct irl_error *irl_dump_mlir(const struct irl_caller *caller, const struct irl_value *subject,
                                const char **ret)
{
    struct irl_viewer *viewer = &caller->session->viewer;
    struct irl_description shown = irl_describe(viewer, subject);
    struct job job = {.address = shown.address};
    for (size_t i = 0; i < IRL_COUNT(printers); i++)
        if (irl_equal(printers[i].class_name, irl_mlir_printed_as(viewer, subject)))
            job.printer = &printers[i];
    if (!job.printer)
        return irl_fail("MLIR has no printer for `%s`; $ir reads it from memory", shown.summary);
    IRL_TRY(irl_dump_call(caller, "malloc", (uint64_t[6]){SCRATCH_SIZE}, &job.scratch));
    struct irl_error *error = irl_dump_stream(caller, print, &job, ret);
    irl_error_destroy(irl_dump_call(caller, "free", (uint64_t[6]){job.scratch}, &job.scratch));
    return irl_error_wrap(error, "calling MLIR's printer");
}
