// The types and attributes of upstream dialects, whose syntax is code and so has to be known.
#include "text.h"

// The flags beside the size of a struct's key, and beside that of its body.
enum { IDENTIFIED = 1, OPAQUE = 1, PACKED = 2, HAS_BODY = 4, KEY_SHIFT = 2, BODY_SHIFT = 3 };

static uint64_t flags_in(struct irl_mlir *mlir, struct irl_mlir_object type, size_t index)
{
    return irl_mlir_number(mlir, irl_mlir_member(type, index), sizeof(uint32_t));
}

static struct irl_mlir_span struct_key(struct irl_mlir *mlir, struct irl_mlir_object type)
{
    return (struct irl_mlir_span){irl_mlir_word(mlir, irl_mlir_member(type, 0)),
                                  flags_in(mlir, type, 2) >> KEY_SHIFT};
}

struct irl_mlir_span irl_mlir_struct_body(struct irl_mlir *mlir, struct irl_mlir_object type)
{
    if (!(flags_in(mlir, type, 2) & IDENTIFIED))
        return struct_key(mlir, type);
    return (struct irl_mlir_span){irl_mlir_word(mlir, irl_mlir_member(type, 1)),
                                  flags_in(mlir, type, 3) >> BODY_SHIFT};
}

// MLIR 19 and 20 do not escape it.
static void put_struct_name(struct irl_mlir_text *text, struct irl_mlir_span name)
{
    const char *bytes = name.count <= IRL_STRING_LIMIT && irl_mlir_is_before(text->mlir, 21)
                            ? irl_read_bytes(text->mlir->stop, name.start, name.count)
                            : NULL;
    if (bytes)
        IRL_MLIR_PUTF(text, "\"%s\"", bytes);
    else
        irl_mlir_put_string(text, name);
}

static void print_struct(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    struct irl_mlir *mlir = text->mlir;
    bool identified = flags_in(mlir, type, 2) & IDENTIFIED;
    uint64_t flags = flags_in(mlir, type, identified ? 3 : 2);
    irl_mlir_put(text, "struct<");
    if (identified) {
        put_struct_name(text, struct_key(mlir, type));
        if (irl_mlir_is_inside_itself(text))
            return irl_mlir_put(text, ">");
        irl_mlir_put(text, ", ");
        if (flags & OPAQUE || !(flags & HAS_BODY))
            return irl_mlir_put(text, "opaque>");
    }
    irl_mlir_put(text, flags & PACKED ? "packed (" : "(");
    irl_mlir_put_types(text, irl_mlir_struct_body(mlir, type));
    irl_mlir_put(text, ")>");
}

static void print_function(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    bool has_parameters = irl_mlir_span_at(text->mlir, irl_mlir_member(type, 1)).count;
    irl_mlir_put_template(text, type,
                          has_parameters ? "func<$0 ($1{^2, ...})>" : "func<$0 ({^2...})>");
}

static void print_target(struct irl_mlir_text *text, struct irl_mlir_object type, bool terse)
{
    (void)terse;
    text->in_llvm_type = false; // its parameters keep their prefix
    irl_mlir_put_template(text, type, "target<$0{, $1}{, $2}>");
}

#define LLVM(name, class_name) "llvm." name, "mlir::LLVM::" class_name

// The prefix `!llvm.` is left to the caller, since a type inside another goes without.
const struct irl_mlir_form irl_mlir_dialect_types[] = {
    {LLVM("void", "LLVMVoidType"), "void"},
    {LLVM("token", "LLVMTokenType"), "token"},
    {LLVM("label", "LLVMLabelType"), "label"},
    {LLVM("metadata", "LLVMMetadataType"), "metadata"},
    {LLVM("ppc_fp128", "LLVMPPCFP128Type"), "ppc_fp128"},
    {LLVM("x86_amx", "LLVMX86AMXType"), "x86_amx"},
    {LLVM("x86_mmx", "LLVMX86MMXType"), "x86_mmx"},
    {LLVM("ptr", "LLVMPointerType"), "ptr{<$0>}", {{"addressSpace", SHAPE_U32, 8}}},
    {LLVM("array", "LLVMArrayType"),
     "array<$1 x $0>",
     {{"elementType", SHAPE_TYPE, 8}, {"numElements", SHAPE_I64, 16}}},
    {LLVM("fixed_vec", "LLVMFixedVectorType"),
     "vec<$1 x $0>",
     {{"elementType", SHAPE_TYPE, 8}, {"numElements", SHAPE_U32, 16}}},
    {LLVM("scalable_vec", "LLVMScalableVectorType"),
     "vec<? x $1 x  $0>",
     {{"elementType", SHAPE_TYPE, 8}, {"minNumElements", SHAPE_U32, 16}}},
    {LLVM("target", "LLVMTargetExtType"),
     NULL,
     {{"extTypeName", SHAPE_STRING, 8},
      {"typeParams", SHAPE_TYPES, 24},
      {"intParams", SHAPE_U32S, 40}},
     print_target},
    {LLVM("func", "LLVMFunctionType"),
     NULL,
     {{"returnType", SHAPE_TYPE, 8}, {"params", SHAPE_TYPES, 16}, {"varArg", SHAPE_BOOL, 32}},
     print_function},
    {LLVM("struct", "LLVMStructType"),
     NULL,
     {{"keyPtr", SHAPE_OWN, 8},
      {"identifiedBodyArray", SHAPE_OWN, 16},
      {"keySizeAndFlags", SHAPE_OWN, 24},
      {"identifiedBodySizeAndFlags", SHAPE_OWN, 28}},
     print_struct},
    {NULL},
};

// An enum that reads `#dialect.name<case>`, and one that reads `#dialect<name case>`.
#define ANGLED(dialect, name, class_name, member, shape, ...)                                      \
    {                                                                                              \
        dialect "." name, "mlir::" class_name, "#" dialect "." name "<$0>",                        \
        {                                                                                          \
            {                                                                                      \
                member, shape, 8, __VA_ARGS__                                                      \
            }                                                                                      \
        }                                                                                          \
    }
#define SPACED(dialect, name, class_name, cases)                                                   \
    {                                                                                              \
        dialect "." name, "mlir::" class_name, "#" dialect "<" name " $0>",                        \
        {                                                                                          \
            {                                                                                      \
                "value", SHAPE_ENUM, 8, cases                                                      \
            }                                                                                      \
        }                                                                                          \
    }

static const char conventions[] =
    "ccc fastcc=8 coldcc cc_10 cc_11 anyregcc=13 preserve_mostcc preserve_allcc swiftcc "
    "cxx_fast_tlscc tailcc cfguard_checkcc swifttailcc x86_stdcallcc=64 x86_fastcallcc arm_apcscc "
    "arm_aapcscc arm_aapcs_vfpcc msp430_intrcc x86_thiscallcc ptx_kernelcc ptx_devicecc "
    "spir_funccc=75 spir_kernelcc intel_ocl_bicc x86_64_sysvcc win64cc x86_vectorcallcc hhvmcc "
    "hhvm_ccc x86_intrcc avr_intrcc avr_builtincc=86 amdgpu_vscc amdgpu_gscc amdgpu_cscc=90 "
    "amdgpu_kernelcc x86_regcallcc amdgpu_hscc msp430_builtincc amdgpu_lscc amdgpu_escc "
    "aarch64_vectorcallcc aarch64_sve_vectorcallcc wasm_emscripten_invokecc amdgpu_gfxcc "
    "m68k_intrcc";
static const char mappings[] =
    "x y z linear_dim_0 linear_dim_1 linear_dim_2 linear_dim_3 linear_dim_4 "
    "linear_dim_5 linear_dim_6 linear_dim_7 linear_dim_8 linear_dim_9";
#define COMBINING "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf"
#define UNARY "exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf"
#define BINARY "add sub mul div div_unsigned max_signed min_signed max_unsigned min_unsigned powf"

const struct irl_mlir_form irl_mlir_dialect_attributes[] = {
    ANGLED("arith", "fastmath", "arith::FastMathFlagsAttr", "value", SHAPE_TIGHT_FLAGS,
           "none reassoc nnan ninf nsz arcp contract afn fast=127"),
    ANGLED("arith", "overflow", "arith::IntegerOverflowFlagsAttr", "value", SHAPE_FLAGS,
           "none nsw nuw"),
    ANGLED("llvm", "fastmath", "LLVM::FastmathFlagsAttr", "value", SHAPE_FLAGS,
           "none nnan ninf nsz arcp contract afn reassoc fast=127"),
    ANGLED("llvm", "overflow", "LLVM::IntegerOverflowFlagsAttr", "value", SHAPE_FLAGS,
           "none nsw nuw"),
    ANGLED("llvm", "cconv", "LLVM::CConvAttr", "CallingConv", SHAPE_ENUM, conventions),
    ANGLED("llvm", "linkage", "LLVM::LinkageAttr", "linkage", SHAPE_ENUM,
           "external available_externally linkonce linkonce_odr weak weak_odr appending internal "
           "private extern_weak common",
           "private internal available_externally linkonce weak common appending extern_weak "
           "linkonce_odr weak_odr external"),
    ANGLED("llvm", "framePointerKind", "LLVM::FramePointerKindAttr", "framePointerKind", SHAPE_ENUM,
           "none \"non-leaf\" all reserved \"non-leaf-no-reserve\""),
    ANGLED("llvm", "tailcallkind", "LLVM::TailCallKindAttr", "tailCallKind", SHAPE_ENUM,
           "none tail musttail notail"),
    ANGLED("llvm", "uwtableKind", "LLVM::UWTableKindAttr", "uwtableKind", SHAPE_ENUM,
           "none sync async"),
    {LLVM("access_group", "AccessGroupAttr"),
     "#llvm.access_group<id = $0>",
     {{"id", SHAPE_ATTRIBUTE, 8}}},
    {LLVM("alias_scope_domain", "AliasScopeDomainAttr"),
     "#llvm.alias_scope_domain<id = $0{, description = $1}>",
     {{"id", SHAPE_ATTRIBUTE, 8}, {"description", SHAPE_ATTRIBUTE, 16}}},
    {LLVM("target_features", "TargetFeaturesAttr"),
     "#llvm.target_features<[$0]>",
     {{"features", SHAPE_ATTRIBUTES, 8}}},
    {LLVM("undef", "UndefAttr"), "#llvm.undef"},
    {LLVM("zero", "ZeroAttr"), "#llvm.zero"},
    {LLVM("poison", "PoisonAttr"), "#llvm.poison"},
    {"ub.poison", "mlir::ub::PoisonAttr", "#ub.poison"},
    SPACED("index", "cmp_predicate", "index::IndexCmpPredicateAttr",
           "eq ne slt sle sgt sge ult ule ugt uge"),
    ANGLED("vector", "kind", "vector::CombiningKindAttr", "value", SHAPE_ENUM, COMBINING,
           "add=1 mul minui=4 minsi=8 minnumf=16 maxui=32 maxsi=64 maxnumf=128 and=256 or=512 "
           "xor=1024 minimumf=2048 maximumf=4096"),
    ANGLED("vector", "iterator_type", "vector::IteratorTypeAttr", "value", SHAPE_ENUM,
           "parallel reduction"),
    ANGLED("vector", "punctuation", "vector::PrintPunctuationAttr", "value", SHAPE_ENUM,
           "no_punctuation newline comma open close"),
    ANGLED("linalg", "iterator_type", "linalg::IteratorTypeAttr", "value", SHAPE_ENUM,
           "parallel reduction"),
    ANGLED("linalg", "type_fn", "linalg::TypeFnAttr", "value", SHAPE_ENUM,
           "cast_signed cast_unsigned"),
    ANGLED("linalg", "unary_fn", "linalg::UnaryFnAttr", "value", SHAPE_ENUM, UNARY),
    ANGLED("linalg", "binary_fn", "linalg::BinaryFnAttr", "value", SHAPE_ENUM, BINARY),
    ANGLED("linalg", "elementwise_kind", "linalg::ElementwiseKindAttr", "value", SHAPE_ENUM,
           UNARY " " BINARY " select"),
    ANGLED("gpu", "address_space", "gpu::AddressSpaceAttr", "value", SHAPE_ENUM,
           "global=1 workgroup private"),
    ANGLED("gpu", "block", "gpu::GPUBlockMappingAttr", "block", SHAPE_ENUM, mappings),
    ANGLED("gpu", "thread", "gpu::GPUThreadMappingAttr", "thread", SHAPE_ENUM, mappings),
    ANGLED("gpu", "warp", "gpu::GPUWarpMappingAttr", "warp", SHAPE_ENUM, mappings),
    SPACED("gpu", "dim", "gpu::DimensionAttr", "x y z"),
    SPACED("gpu", "all_reduce_op", "gpu::AllReduceOperationAttr", COMBINING),
    SPACED("gpu", "shuffle_mode", "gpu::ShuffleModeAttr", "xor down up idx"),
    {NULL},
};
