// Stands for a version of MLIR whose classes are laid out otherwise, and which has debug info.
#include <cstdint>
#include <cstring>

struct StringRef {
    StringRef(const char *text) : data(text), length(strlen(text))
    {
    }
    const char *data;
    size_t length;
};

namespace mlir
{
struct Dialect {
    virtual ~Dialect() = default;
    long added = 1;
    StringRef name = "builtin";
};

struct AbstractAttribute {
    StringRef name;
    const Dialect *dialect;
    const void *typeID;
};

struct AbstractType {
    const void *typeID;
    StringRef name;
    const Dialect *dialect;
};

struct OperationName {
    struct Impl {
        long added[3];
        const void *name;
    } *impl;
};

struct Operation {
    OperationName name;
    void *Prev, *Next, *attrs, *block;
    const void *location;
    unsigned hasOperandStorage : 1, numRegions : 15, propertiesStorageSize : 16;
    unsigned short numSuccs, numResults;
};
} // namespace mlir

int main()
{
    mlir::Dialect builtin;
    mlir::AbstractAttribute string = {"builtin.string", &builtin};
    mlir::AbstractAttribute unknown = {"builtin.unknown_loc", &builtin};
    mlir::AbstractType index = {nullptr, "builtin.index", &builtin};
    const void *location = &unknown, *type = &index;
    struct {
        const void *abstract, *type;
        StringRef value;
    } text = {&string, nullptr, "later.op"};
    mlir::OperationName::Impl name = {{}, &text};
    struct {
        const void *firstUse, *type;
        mlir::Operation op;
    } allocation = {nullptr, &type, {{&name}}};
    mlir::Operation *op = &allocation.op;
    op->location = &location;
    op->numResults = 1;
    return op->numSuccs; // STOP locals
}
