// Stands in for `opt -O2 FILE` where a release of LLVM has only libraries. It takes their options.
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

static cl::opt<std::string> input(cl::Positional, cl::Required);

int main(int count, char **words)
{
    cl::ParseCommandLineOptions(count, words);
    LLVMContext context;
    SMDiagnostic error;
    std::unique_ptr<Module> module = parseIRFile(input, error, context);
    if (!module) {
        error.print(words[0], errs());
        return 1;
    }
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager sccs;
    ModuleAnalysisManager modules;
    PassInstrumentationCallbacks callbacks;
    StandardInstrumentations instrumentations(context, false);
    instrumentations.registerCallbacks(callbacks, &modules);
    PassBuilder builder(nullptr, PipelineTuningOptions(), std::nullopt, &callbacks);
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(sccs);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, sccs, modules);
    builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(*module, modules);
    return 0;
}
