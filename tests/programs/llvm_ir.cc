// Reads llvm_ir.ll, and keeps what LLVM prints for each part of it beside that part.
#include "llvm/ADT/SmallString.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

#include <random>

using namespace llvm;

template <typename T> struct Printed {
    T it;
    std::string text;
};

template <typename T> static std::string print(const T &it)
{
    std::string text;
    raw_string_ostream(text) << it;
    return StringRef(text).trim().str();
}

// A Debug build of LLVM describes all of these.
struct {
    Value::ValueTy values;
    Type::TypeID types;
    Instruction::TermOps terminators;
    Instruction::BinaryOps binary;
    Instruction::MemoryOps memory;
    Instruction::OtherOps others;
} enums;

static std::vector<Printed<APFloat>> some_floats()
{
    std::vector<Printed<APFloat>> floats;
    std::mt19937_64 random(1);
    for (int kind = 0; kind <= APFloat::S_MaxSemantics; kind++) {
        const fltSemantics &format = APFloat::EnumToSemantics(APFloat::Semantics(kind));
        unsigned width = APFloat::getSizeInBits(format);
        if (APFloat::semanticsPrecision(format) == 106) // only used inside LLVM, to print a pair
            continue;
        for (int i = 0; i < 24; i++) {
            APFloat number(format, APInt(128, {random(), random()}).zextOrTrunc(width));
            bool lost;
            if (i % 2 || width > 64) {
                number = APFloat(double(random() % 100000 + 1) * std::pow(10, i - 14));
                number.convert(format, APFloat::rmTowardZero, &lost);
            }
            SmallString<64> text;
            number.toString(text);
            floats.push_back({number, text.str().str()});
        }
    }
    return floats;
}

int main(int, char **argv)
{
    LLVMContext context;
    SMDiagnostic problem;
    std::string path = StringRef(__FILE__).drop_back(2).str() + "ll";
    std::unique_ptr<Module> module = parseAssemblyFile(path, problem, context);
    if (!module) {
        problem.print(argv[0], errs());
        return 1;
    }
    std::vector<Printed<Value *>> values;
#if LLVM_VERSION_MAJOR >= 23
    std::unique_ptr<Module> newer =
        parseAssemblyFile(path.insert(path.size() - 3, "_23"), problem, context);
    if (!newer) {
        problem.print(argv[0], errs());
        return 1;
    }
    for (GlobalVariable &global : newer->globals())
        values.push_back({&global, print(global)});
    for (Instruction &instruction : newer->begin()->front())
        values.push_back({&instruction, print(instruction)});
#endif
    std::vector<Printed<Type *>> types;
    for (GlobalValue &global : module->global_values())
        if (!isa<Function>(global))
            values.push_back({&global, print(global)});
    for (Function &each : *module) {
        types.push_back({each.getFunctionType(), print(*each.getFunctionType())});
        for (Argument &argument : each.args())
            if (!each.empty())
                values.push_back({&argument, print(argument)});
        for (BasicBlock &block : each)
            for (Instruction &instruction : block)
                values.push_back({&instruction, print(instruction)});
    }
    std::string module_text = print(*module);
    std::vector<Printed<APFloat>> floats = some_floats();
    for (const Printed<APFloat> &number : floats)
        if (APFloat::getSizeInBits(number.it.getSemantics()) % 16 == 0) {
            Value *constant = ConstantFP::get(context, number.it);
            values.push_back({constant, print(*constant)});
        }

    Function *function = module->getFunction("sum");
    Function &declared = *module->getFunction("printf");
    std::string function_text = print(*function);
    BasicBlock *loop = &*std::next(function->begin());
    Value *argument = function->getArg(1);
    PHINode *phi = cast<PHINode>(&loop->front());
    Value *add = phi->getIncomingValue(1);
    User *branch = loop->getTerminator();
    Use &use = cast<User>(add)->getOperandUse(0);
    Constant *constant = ConstantInt::get(add->getType(), 42);
    GlobalVariable *global = module->getNamedGlobal("counter");
    Type *integer = add->getType(), *record = StructType::getTypeByName(context, "pair");
    FunctionType *signature = function->getFunctionType();
    Type *maker = FunctionType::get(record, {integer}, false);
    SmallVector<Value *> list = {argument, add, constant, function};
    DenseMap<Value *, int> numbers = {{add, 1}};
    auto blocks = make_range(function->begin(), function->end());
    Value *nothing = nullptr, *wild = reinterpret_cast<Value *>(argv[0]);
    Value *other = module->getFunction("arithmetic")->getArg(0);
    Instruction *detached = BinaryOperator::CreateMul(other, other, "loose");
    Instruction *erased = BinaryOperator::CreateSub(other, other);
    erased->deleteValue();
    nothing = nullptr; // STOP locals
    detached->deleteValue();
}
