// What the two halves of the program share.
#pragma once

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

void borrow(const llvm::SmallVectorImpl<int> &vector, const llvm::SmallString<8> &text,
            const llvm::SmallVectorImpl<llvm::APInt> &integers,
            const llvm::DenseMap<int, llvm::StringRef> &map,
            const llvm::SmallDenseMap<char, long, 4> &small, const llvm::DenseSet<unsigned> &set,
            const llvm::StringMap<int> &names, const llvm::SetVector<int> &ordered,
            const llvm::MapVector<int, double> &listed,
            const llvm::SmallPtrSetImpl<const char *> &few, const llvm::APSInt &integer,
            const llvm::APFloat &real, const llvm::BitVector &bits, const llvm::Twine &twine,
            const llvm::Expected<int> &expected, const llvm::Error &error);
