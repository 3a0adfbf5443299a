// Stands for a version of MLIR that irlens does not know, whose debug info leaves Operation out.
namespace mlir
{
class Operation;
struct OpState {
    Operation *state;
};
struct ModuleOp : OpState {
};
struct Type {
    long *impl;
};
} // namespace mlir

int main()
{
    long words[32] = {1, 2, 3};
    mlir::ModuleOp module = {{reinterpret_cast<mlir::Operation *>(words + 8)}};
    mlir::Type type = {words};
    mlir::Type nothing = {};
    return module.state && type.impl && nothing.impl; // STOP locals
}
