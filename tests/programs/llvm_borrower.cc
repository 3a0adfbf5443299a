// Constructs nothing, so clang only declares most of these classes.
#include "llvm_containers.h"

void borrow(const llvm::SmallVectorImpl<int> &vector, const llvm::SmallString<8> &text,
            const llvm::SmallVectorImpl<llvm::APInt> &integers,
            const llvm::DenseMap<int, llvm::StringRef> &map,
            const llvm::SmallDenseMap<char, long, 4> &small, const llvm::DenseSet<unsigned> &set,
            const llvm::StringMap<int> &names, const llvm::SetVector<int> &ordered,
            const llvm::MapVector<int, double> &listed,
            const llvm::SmallPtrSetImpl<const char *> &few, const llvm::APSInt &integer,
            const llvm::APFloat &real, const llvm::BitVector &bits, const llvm::Twine &twine,
            const llvm::Expected<int> &expected, const llvm::Error &error)
{
    return; // STOP borrowed
}
