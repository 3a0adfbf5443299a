// Passes that each change one thing in a module, at random, and some that change what its ops only
// refer to. After each, it writes whether MLIR's generic form of the module is another.
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

#include <random>

using namespace mlir;

namespace
{
const char source[] = R"(
llvm.func @f(%a: i32, %b: i32, %go: i1, %p: !llvm.ptr) -> i32 attributes {size = SIZE} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %sum = llvm.add %a, %one overflow<nsw> : i32
  %product = llvm.mul %sum, %b : i32
  %less = llvm.icmp "slt" %sum, %product : i32
  llvm.store %sum, %p {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.cond_br %go, ^left(%sum : i32), ^right(%product : i32)
^left(%x: i32):
  %pair:2 = "my.pair"(%x, %a) <{how = 3 : i8}> ({
  ^bb0(%inner: f32):
    "my.use"(%inner, %x) {weights = [dense_resource<weights> : tensor<2xi32>]} : (f32, i32) -> ()
  }, {}) : (i32, i32) -> (i32, tuple<!llvm.struct<"never", opaque>>)
  llvm.br ^right(%pair#0 : i32)
^right(%y: i32):
  llvm.return %y : i32
}
{-# dialect_resources: {builtin: {weights: "0x040000000100000002000000"}} #-})";

using Edit = std::function<void(ModuleOp)>;

struct EditPass : PassWrapper<EditPass, OperationPass<ModuleOp>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(EditPass)
    StringRef argument;
    Edit edit;

    EditPass(StringRef argument, Edit edit) : argument(argument), edit(std::move(edit))
    {
    }
    StringRef getArgument() const override
    {
        return argument;
    }
    void runOnOperation() override
    {
        edit(getOperation());
    }
};

std::string genericForm(ModuleOp module)
{
    std::string text;
    llvm::raw_string_ostream stream(text);
    module->print(stream, OpPrintingFlags().printGenericOpForm());
    return text;
}

void run(ModuleOp module, StringRef name, const Edit &edit)
{
    PassManager passes(module.getContext());
    passes.enableVerifier(false);
    passes.addPass(std::make_unique<EditPass>(name, edit));
    std::string before = genericForm(module);
    (void)passes.run(module);
    llvm::errs() << "verdict " << name << (before == genericForm(module) ? " un" : " ")
                 << "changed\n";
}

std::mt19937 generator(1);

template <typename T> T anyOf(const SmallVector<T> &all)
{
    return all[generator() % all.size()];
}

Operation *anyOp(ModuleOp module, const std::function<bool(Operation *)> &fits)
{
    SmallVector<Operation *> ops;
    module->walk([&](Operation *op) {
        if (op != module && op->getParentOp() != module && fits(op))
            ops.push_back(op);
    });
    return anyOf(ops);
}

Operation *anyOp(ModuleOp module)
{
    return anyOp(module, [](Operation *) { return true; });
}

Value anyValue(ModuleOp module)
{
    SmallVector<Value> values;
    module->walk([&](Block *block) {
        values.append(block->args_begin(), block->args_end());
        for (Operation &op : *block)
            values.append(op.result_begin(), op.result_end());
    });
    return anyOf(values);
}

void editOperand(ModuleOp module)
{
    Operation *op = anyOp(module, [](Operation *each) { return each->getNumOperands() > 0; });
    Value value = anyValue(module);
    if (value.getParentRegion()->isAncestor(op->getParentRegion()))
        op->setOperand(generator() % op->getNumOperands(), value);
}

void editSuccessor(ModuleOp module)
{
    Operation *op = anyOp(module, [](Operation *each) { return each->getNumSuccessors() > 0; });
    op->setSuccessor(
        anyOp(module,
              [&](Operation *each) { return each->getParentRegion() == op->getParentRegion(); })
            ->getBlock(),
        generator() % op->getNumSuccessors());
}

void editProperty(ModuleOp module)
{
    Builder builder(module.getContext());
    Operation *op = anyOp(module, [](Operation *each) {
        return each->getInherentAttr("alignment") || each->getInherentAttr("predicate");
    });
    op->setAttr(op->getNumResults() ? "predicate" : "alignment",
                builder.getI64IntegerAttr(1 + generator() % 3));
}

// Its overflow flags are no attribute, and are the first of its properties.
void editNativeProperty(ModuleOp module)
{
    Operation *op =
        anyOp(module, [](Operation *each) { return each->getName().getStringRef() == "llvm.add"; });
    *op->getPropertiesStorage().as<uint32_t *>() = generator() % 4;
}

void replaceByClone(ModuleOp module)
{
    Operation *op = anyOp(module), *clone = OpBuilder(op).clone(*op);
    op->replaceAllUsesWith(clone);
    op->erase();
}

DenseResourceElementsHandle weightsOf(ModuleOp module)
{
    Operation *op = anyOp(module, [](Operation *each) { return each->hasAttr("weights"); });
    return cast<DenseResourceElementsAttr>(op->getAttrOfType<ArrayAttr>("weights")[0])
        .getRawHandle();
}

const std::pair<const char *, Edit> edits[] = {
    {"operand", editOperand},
    {"successor", editSuccessor},
    {"property", editProperty},
    {"native-property", editNativeProperty},
    {"clone", replaceByClone},
    {"type",
     [](ModuleOp module) {
         anyValue(module).setType(IntegerType::get(module.getContext(), 31 + generator() % 2));
     }},
    {"attribute",
     [](ModuleOp module) {
         anyOp(module)->setAttr("mark", BoolAttr::get(module.getContext(), generator() % 2));
     }},
    {"order",
     [](ModuleOp module) {
         Operation *op = anyOp(module);
         if (op->getPrevNode())
             op->moveBefore(op->getPrevNode());
     }},
    {"argument",
     [](ModuleOp module) {
         anyOp(module)->getBlock()->addArgument(NoneType::get(module.getContext()),
                                                module.getLoc());
     }},
    {"location",
     [](ModuleOp module) {
         anyOp(module)->setLoc(FileLineColLoc::get(module.getContext(), "a", generator() % 999, 1));
     }},
    {"blob", [](ModuleOp module) { weightsOf(module).getBlob()->getMutableData()[4]++; }},
    {"same-blob",
     [](ModuleOp module) {
         DenseResourceElementsHandle weights = weightsOf(module);
         weights.getResource()->setBlob(
             HeapAsmResourceBlob::allocateAndCopyWithAlign(weights.getBlob()->getData(), 4));
     }},
};

// The struct is inside two other types, and comes to be inside itself.
void setBody(ModuleOp module)
{
    MLIRContext *context = module.getContext();
    auto later = LLVM::LLVMStructType::getIdentified(context, "fresh");
    (void)later.setBody({IntegerType::get(context, 8), later}, false);
}

// Each context is likely to have its objects where the last had others.
void runInNewContext(int size, int rounds)
{
    MLIRContext context(MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    context.loadDialect<LLVM::LLVMDialect>();
    std::string text = source;
    text.replace(text.find("SIZE"), 4, std::to_string(size));
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
    run(*module, "resize", [](ModuleOp each) {
        each.getBody()->front().setAttr("size", UnitAttr::get(each.getContext()));
    });
    run(*module, "hold-struct", [](ModuleOp each) {
        Type fresh = LLVM::LLVMStructType::getIdentified(each.getContext(), "fresh");
        each->setAttr("my.type", TypeAttr::get(TupleType::get(
                                     each.getContext(), {LLVM::LLVMArrayType::get(fresh, 2)})));
    });
    run(*module, "set-body", setBody);
    run(*module, "same-body", setBody);
    for (int i = 0; i < rounds; i++) {
        const auto &edit = edits[i % std::size(edits)];
        run(*module, edit.first, edit.second);
    }
}
} // namespace

int main()
{
    for (int size = 101; size < 104; size++)
        runInNewContext(size, 0);
    runInNewContext(104, 240);
}
