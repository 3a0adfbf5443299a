// A small MLIR dialect and its compiler: `geo FILE.mlir` prints LLVM IR.
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/DialectConversion.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

using namespace mlir;

namespace geo
{

// ---- The type: !geo.struct<f64, f64> ----

struct StructStorage : TypeStorage {
    using KeyTy = ArrayRef<Type>;

    explicit StructStorage(KeyTy fields) : fields(fields)
    {
    }
    bool operator==(const KeyTy &key) const
    {
        return key == fields;
    }

    static StructStorage *construct(TypeStorageAllocator &allocator, const KeyTy &key)
    {
        return new (allocator.allocate<StructStorage>()) StructStorage(allocator.copyInto(key));
    }

    ArrayRef<Type> fields;
};

struct StructType : Type::TypeBase<StructType, Type, StructStorage> {
    using Base::Base;
    static constexpr StringLiteral name = "geo.struct";

    ArrayRef<Type> getFields() const
    {
        return getImpl()->fields;
    }
};

// ---- The ops ----

// %point = geo.pack %x, %y : !geo.struct<f64, f64>
struct PackOp : Op<PackOp, OpTrait::OneResult, OpTrait::VariadicOperands> {
    using Op::Op;
    static StringRef getOperationName()
    {
        return "geo.pack";
    }
    static ArrayRef<StringRef> getAttributeNames()
    {
        return {};
    }

    static ParseResult parse(OpAsmParser &parser, OperationState &state)
    {
        SmallVector<OpAsmParser::UnresolvedOperand> operands;
        StructType type;
        if (parser.parseOperandList(operands) || parser.parseColonType(type))
            return failure();
        state.addTypes(type);
        return parser.resolveOperands(operands, type.getFields(), parser.getNameLoc(),
                                      state.operands);
    }

    void print(OpAsmPrinter &printer)
    {
        printer << ' ' << getOperands() << " : " << (*this)->getResult(0).getType();
    }
};

// %y = geo.field %point[1] : !geo.struct<f64, f64>
struct FieldOp : Op<FieldOp, OpTrait::OneResult, OpTrait::OneOperand> {
    using Op::Op;
    static StringRef getOperationName()
    {
        return "geo.field";
    }
    static ArrayRef<StringRef> getAttributeNames()
    {
        static StringRef names[] = {"index"};
        return names;
    }

    int64_t getIndex()
    {
        return (*this)->getAttrOfType<IntegerAttr>("index").getInt();
    }

    static ParseResult parse(OpAsmParser &parser, OperationState &state)
    {
        OpAsmParser::UnresolvedOperand operand;
        unsigned index = 0;
        StructType type;
        if (parser.parseOperand(operand) || parser.parseLSquare() || parser.parseInteger(index) ||
            parser.parseRSquare() || parser.parseColonType(type))
            return failure();
        if (index >= type.getFields().size())
            return parser.emitError(parser.getNameLoc()) << type << " has no field " << index;
        state.addAttribute("index", parser.getBuilder().getI64IntegerAttr(index));
        state.addTypes(type.getFields()[index]);
        return parser.resolveOperand(operand, type, state.operands);
    }

    void print(OpAsmPrinter &printer)
    {
        printer << ' ' << getOperand() << '[' << getIndex() << "] : " << getOperand().getType();
    }
};

// ---- The dialect ----

struct GeoDialect : Dialect {
    static StringRef getDialectNamespace()
    {
        return "geo";
    }

    explicit GeoDialect(MLIRContext *context)
        : Dialect(getDialectNamespace(), context, TypeID::get<GeoDialect>())
    {
        addTypes<StructType>();
        addOperations<PackOp, FieldOp>();
    }

    Type parseType(DialectAsmParser &parser) const override
    {
        SmallVector<Type> fields;
        if (parser.parseKeyword("struct") || parser.parseLess() || parser.parseTypeList(fields) ||
            parser.parseGreater())
            return {};
        StructType type = StructType::get(getContext(), fields);
        return type; // STOP parsed_type
    }

    void printType(Type type, DialectAsmPrinter &printer) const override
    {
        printer << "struct<";
        llvm::interleaveComma(cast<StructType>(type).getFields(), printer);
        printer << '>';
    }
};

// ---- Lowering to the LLVM dialect ----

struct LowerPack : ConversionPattern {
    LowerPack(const TypeConverter &types, MLIRContext *context)
        : ConversionPattern(types, PackOp::getOperationName(), 1, context)
    {
    }

    LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                                  ConversionPatternRewriter &rewriter) const override
    {
        Location location = op->getLoc();
        Type lowered = getTypeConverter()->convertType(op->getResult(0).getType());
        Value packed = rewriter.create<LLVM::UndefOp>(location, lowered);
        for (int64_t i = 0; i < static_cast<int64_t>(operands.size()); i++)
            packed = rewriter.create<LLVM::InsertValueOp>(location, packed, operands[i], i);
        rewriter.replaceOp(op, packed); // STOP packed
        return success();
    }
};

struct LowerField : ConversionPattern {
    LowerField(const TypeConverter &types, MLIRContext *context)
        : ConversionPattern(types, FieldOp::getOperationName(), 1, context)
    {
    }

    LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                                  ConversionPatternRewriter &rewriter) const override
    {
        FieldOp field = cast<FieldOp>(op);
        rewriter.replaceOpWithNewOp<LLVM::ExtractValueOp>(op, operands[0], field.getIndex());
        return success();
    }
};

struct LowerToLLVM : PassWrapper<LowerToLLVM, OperationPass<ModuleOp>> {
    StringRef getArgument() const override
    {
        return "geo-to-llvm";
    }

    void runOnOperation() override
    {
        MLIRContext *context = &getContext();
        LLVMTypeConverter types(context);
        types.addConversion([&](StructType type) -> Type {
            SmallVector<Type> fields;
            if (failed(types.convertTypes(type.getFields(), fields)))
                return {};
            return LLVM::LLVMStructType::getLiteral(context, fields);
        });
        RewritePatternSet patterns(context);
        patterns.add<LowerPack, LowerField>(types, context);
        arith::populateArithToLLVMConversionPatterns(types, patterns);
        populateFuncToLLVMConversionPatterns(types, patterns);
        ConversionTarget target(*context);
        target.addLegalDialect<LLVM::LLVMDialect>();
        target.addLegalOp<ModuleOp>();
        if (failed(applyFullConversion(getOperation(), target, std::move(patterns))))
            signalPassFailure();
    }
};

} // namespace geo

int main(int argc, char **argv)
{
    if (argc != 2) {
        llvm::errs() << "usage: geo FILE.mlir\n";
        return 2;
    }
    MLIRContext context(MLIRContext::Threading::DISABLED);
    context
        .loadDialect<geo::GeoDialect, arith::ArithDialect, func::FuncDialect, LLVM::LLVMDialect>();
    registerBuiltinDialectTranslation(context);
    registerLLVMDialectTranslation(context);

    OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
    if (!module) // STOP parsed
        return 1;

    PassManager passes(&context);
    passes.addPass(std::make_unique<geo::LowerToLLVM>());
    if (failed(passes.run(*module)))
        return 1;

    llvm::LLVMContext llvmContext;
    std::unique_ptr<llvm::Module> exported = translateModuleToLLVMIR(*module, llvmContext, "geo");
    if (!exported) // STOP exported
        return 1;
    llvm::outs() << *exported;
}
