// A user's plug-in. The work of its passes does not show in the text of a function.
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"

using namespace llvm;

namespace
{

struct Reweigh : PassInfoMixin<Reweigh> {
    PreservedAnalyses run(Function &function, FunctionAnalysisManager &)
    {
        MDNode *weights = MDBuilder(function.getContext()).createBranchWeights(7, 9);
        for (Instruction &each : instructions(function))
            if (each.hasMetadata(LLVMContext::MD_prof))
                each.setMetadata(LLVMContext::MD_prof, weights);
        return PreservedAnalyses::all();
    }
};

struct ChillCalls : PassInfoMixin<ChillCalls> {
    PreservedAnalyses run(Function &function, FunctionAnalysisManager &)
    {
        for (Instruction &each : instructions(function))
            if (auto *call = dyn_cast<CallInst>(&each))
                call->addFnAttr(Attribute::Cold);
        return PreservedAnalyses::all();
    }
};

struct Tag : PassInfoMixin<Tag> {
    PreservedAnalyses run(Function &function, FunctionAnalysisManager &)
    {
        function.addFnAttr("tag", "new");
        return PreservedAnalyses::all();
    }
};

struct GiveUp : PassInfoMixin<GiveUp> {
    PreservedAnalyses run(Function &, FunctionAnalysisManager &)
    {
        report_fatal_error("no such luck");
    }
};

// One class with several names. It may do what no pass should, and change other functions.
struct Meddle : PassInfoMixin<Meddle> {
    bool is_active;

    PreservedAnalyses run(Function &function, FunctionAnalysisManager &)
    {
        for (Function &other : *function.getParent())
            for (Instruction &each : instructions(other))
                if (is_active && &other != &function && each.getOpcode() == Instruction::Mul)
                    each.setHasNoUnsignedWrap(true);
        return PreservedAnalyses::all();
    }
};

bool parse(StringRef name, FunctionPassManager &passes, ArrayRef<PassBuilder::PipelineElement>)
{
    if (name == "reweigh")
        passes.addPass(Reweigh());
    else if (name == "chill-calls")
        passes.addPass(ChillCalls());
    else if (name == "tag")
        passes.addPass(Tag());
    else if (name == "give-up")
        passes.addPass(GiveUp());
    else if (name == "meddle" || name == "idle" || name == "meddle<not>")
        passes.addPass(Meddle{{}, name == "meddle"});
    else
        return false;
    return true;
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "mine", "1",
            [](PassBuilder &builder) { builder.registerPipelineParsingCallback(parse); }};
}
