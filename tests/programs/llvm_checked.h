// Takes the place of llvm/Config/abi-breaking.h, as a build with assertions generates it.
#define LLVM_ABI_BREAKING_CHECKS_H
#define LLVM_ENABLE_ABI_BREAKING_CHECKS 1
#define PRETENDS_TO_HAVE_ASSERTIONS
#define LLVM_ENABLE_REVERSE_ITERATION 0

namespace llvm
{
extern int EnableABIBreakingChecks;
}
