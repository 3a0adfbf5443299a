// The rows of the commonest types and attributes of upstream dialects. Their text is the program's
// own, since their syntax and the numbers of their enums change from one commit to the next.
#include "text.h"

struct irl_mlir_span irl_mlir_struct_body(struct irl_mlir *mlir, struct irl_mlir_object type)
{
    struct irl_mlir_span body;
    irl_mlir_asked(mlir, type, 0, &body);
    return body;
}

#define LLVM(name, class_name) "llvm." name, "mlir::LLVM::" class_name, NULL

const struct irl_mlir_form irl_mlir_dialect_types[] = {
    {LLVM("ptr", "LLVMPointerType"), {{"addressSpace", SHAPE_U32, 8}}},
    {LLVM("array", "LLVMArrayType"),
     {{"elementType", SHAPE_TYPE, 8}, {"numElements", SHAPE_I64, 16}}},
    {LLVM("fixed_vec", "LLVMFixedVectorType"),
     {{"elementType", SHAPE_TYPE, 8}, {"numElements", SHAPE_U32, 16}}},
    {LLVM("scalable_vec", "LLVMScalableVectorType"),
     {{"elementType", SHAPE_TYPE, 8}, {"minNumElements", SHAPE_U32, 16}}},
    {LLVM("target", "LLVMTargetExtType"),
     {{"extTypeName", SHAPE_STRING, 8},
      {"typeParams", SHAPE_TYPES, 24},
      {"intParams", SHAPE_U32S, 40}}},
    {LLVM("func", "LLVMFunctionType"),
     {{"returnType", SHAPE_TYPE, 8}, {"params", SHAPE_TYPES, 16}, {"varArg", SHAPE_BOOL, 32}}},
    {LLVM("struct", "LLVMStructType"), {{"body", SHAPE_ASKED}}},
    {NULL},
};

#define ENUM(name, class_name, member)                                                             \
    {                                                                                              \
        name, "mlir::" class_name, NULL,                                                           \
        {{member, SHAPE_ENUM, 8}}                                                                  \
    }

const struct irl_mlir_form irl_mlir_dialect_attributes[] = {
    ENUM("arith.fastmath", "arith::FastMathFlagsAttr", "value"),
    ENUM("arith.overflow", "arith::IntegerOverflowFlagsAttr", "value"),
    ENUM("llvm.fastmath", "LLVM::FastmathFlagsAttr", "value"),
    ENUM("llvm.overflow", "LLVM::IntegerOverflowFlagsAttr", "value"),
    ENUM("llvm.cconv", "LLVM::CConvAttr", "CallingConv"),
    ENUM("llvm.linkage", "LLVM::LinkageAttr", "linkage"),
    ENUM("llvm.framePointerKind", "LLVM::FramePointerKindAttr", "framePointerKind"),
    ENUM("llvm.tailcallkind", "LLVM::TailCallKindAttr", "tailCallKind"),
    ENUM("llvm.uwtableKind", "LLVM::UWTableKindAttr", "uwtableKind"),
    ENUM("index.cmp_predicate", "index::IndexCmpPredicateAttr", "value"),
    ENUM("vector.kind", "vector::CombiningKindAttr", "value"),
    ENUM("vector.iterator_type", "vector::IteratorTypeAttr", "value"),
    ENUM("vector.punctuation", "vector::PrintPunctuationAttr", "value"),
    ENUM("linalg.iterator_type", "linalg::IteratorTypeAttr", "value"),
    ENUM("linalg.type_fn", "linalg::TypeFnAttr", "value"),
    ENUM("linalg.unary_fn", "linalg::UnaryFnAttr", "value"),
    ENUM("linalg.binary_fn", "linalg::BinaryFnAttr", "value"),
    ENUM("linalg.elementwise_kind", "linalg::ElementwiseKindAttr", "value"),
    ENUM("gpu.address_space", "gpu::AddressSpaceAttr", "value"),
    ENUM("gpu.block", "gpu::GPUBlockMappingAttr", "block"),
    ENUM("gpu.thread", "gpu::GPUThreadMappingAttr", "thread"),
    ENUM("gpu.warp", "gpu::GPUWarpMappingAttr", "warp"),
    ENUM("gpu.dim", "gpu::DimensionAttr", "value"),
    ENUM("gpu.all_reduce_op", "gpu::AllReduceOperationAttr", "value"),
    ENUM("gpu.shuffle_mode", "gpu::ShuffleModeAttr", "value"),
    {LLVM("access_group", "AccessGroupAttr"), {{"id", SHAPE_ATTRIBUTE, 8}}},
    {LLVM("alias_scope_domain", "AliasScopeDomainAttr"),
     {{"id", SHAPE_ATTRIBUTE, 8}, {"description", SHAPE_ATTRIBUTE, 16}}},
    {LLVM("target_features", "TargetFeaturesAttr"), {{"features", SHAPE_ATTRIBUTES, 8}}},
    {NULL},
};
