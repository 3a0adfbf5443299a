// Modules, values and types as nodes: their real classes, and their text.
#include "ir.h"

enum { LINE_LIMIT = 1000, PREVIOUS_USE = 16, CHECKED_OPERANDS = 64 };

static const char type_classes[] = "Type IntegerType FunctionType PointerType StructType ArrayType "
                                   "VectorType FixedVectorType ScalableVectorType TargetExtType "
                                   "TypedPointerType";

static const char value_classes[] =
    "Value User Argument BasicBlock Function GlobalValue GlobalObject GlobalVariable GlobalAlias "
    "GlobalIFunc Constant ConstantData ConstantInt ConstantFP ConstantAggregate ConstantArray "
    "ConstantStruct ConstantVector ConstantDataSequential ConstantDataArray ConstantDataVector "
    "ConstantAggregateZero ConstantPointerNull ConstantTokenNone ConstantTargetNone ConstantExpr "
    "ConstantPtrAuth UndefValue PoisonValue BlockAddress DSOLocalEquivalent NoCFIValue InlineAsm "
    "MetadataAsValue Instruction UnaryInstruction CallBase PHINode Operator BinaryOperator "
    "UnaryOperator GEPOperator FPMathOperator OverflowingBinaryOperator PossiblyExactOperator "
    "IntrinsicInst MemIntrinsic MemCpyInst MemMoveInst MemSetInst MemTransferInst CastInst CmpInst "
    "AllocaInst LoadInst StoreInst GetElementPtrInst FenceInst AtomicCmpXchgInst AtomicRMWInst "
    "ICmpInst FCmpInst CallInst InvokeInst CallBrInst SelectInst VAArgInst ExtractElementInst "
    "InsertElementInst ShuffleVectorInst ExtractValueInst InsertValueInst LandingPadInst "
    "FreezeInst ReturnInst BranchInst SwitchInst IndirectBrInst ResumeInst UnreachableInst "
    "FuncletPadInst CleanupPadInst CatchPadInst CleanupReturnInst CatchReturnInst CatchSwitchInst "
    "TruncInst ZExtInst SExtInst FPTruncInst FPExtInst UIToFPInst SIToFPInst FPToUIInst FPToSIInst "
    "PtrToIntInst PtrToAddrInst IntToPtrInst BitCastInst AddrSpaceCastInst";

bool irl_ll_is_class(const char *name)
{
    name += strlen("llvm::");
    return irl_equal(name, "Module") || irl_among(name, type_classes) ||
           irl_among(name, value_classes);
}

struct irl_value irl_ll_pointer(struct irl_viewer *viewer, const char *class, uint64_t address)
{
    return irl_value_from_bits(viewer->stop, irl_type_pointer_to(irl_ll_class(viewer, class)),
                               address);
}

static struct irl_ll_writer writer_for(struct irl_printer *printer)
{
    return (struct irl_ll_writer){.viewer = irl_printer_viewer(printer),
                                  .limit = irl_printer_style(printer)->whole ? IRL_DOCUMENT_LIMIT
                                                                             : LINE_LIMIT};
}

/** Prints the text, as one line unless it is a document, and frees it. */
static void finish(struct irl_printer *printer, struct irl_ll_writer *out)
{
    bool whole = irl_printer_style(printer)->whole;
    if (!irl_ll_has_room(out))
        irl_ll_write(out, whole ? "\n<the rest is left out>" : IRL_ELLIPSIS);
    char *text = irl_arena_strdup(out->viewer->arena, irl_buf_text(&out->text)), *to = text;
    for (const char *from = text; !whole && (*to = *from); to++)
        if (*from++ == '\n') {
            *to = ' ';
            from += strspn(from, " ");
        }
    irl_print(printer, text);
    irl_buf_deinit(&out->text);
    irl_table_deinit(&out->seen);
}

static void write_block_line(struct irl_ll_writer *out, uint64_t block)
{
    irl_addresses instructions = {0};
    const char *trouble = irl_ll_list(out->viewer, block, LL_INSTRUCTIONS, &instructions);
    irl_ll_write_label(out, block);
    if (trouble)
        irl_ll_write(out, " %s", trouble);
    else
        irl_ll_write(out, " %u instruction%s", (uint64_t)instructions.count,
                     instructions.count == 1 ? "" : "s");
}

// Inside another's text, a value is its name if it has one.
static void print_value(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_style *style = irl_printer_style(printer);
    struct irl_ll_writer out = writer_for(printer);
    struct irl_viewer *viewer = out.viewer;
    uint64_t value = node->identity;
    const char *kind = irl_ll_kind(viewer, value);
    bool is_instruction = irl_equal(kind, "Instruction"),
         is_global = irl_ll_is_global(viewer, value);
    bool named = is_instruction ? !irl_ll_is_void(viewer, value)
                                : is_global || irl_among(kind, "Argument BasicBlock");
    if (named && !style->own_row && !style->whole)
        irl_ll_write_operand(&out, value);
    else if (is_instruction)
        irl_ll_write_instruction(&out, value);
    else if (irl_equal(kind, "BasicBlock"))
        (style->whole ? irl_ll_write_block : write_block_line)(&out, value);
    else if (irl_equal(kind, "Function") && style->whole)
        irl_ll_write_function(&out, value);
    else if (is_global)
        irl_ll_write_global(&out, value);
    else
        irl_ll_write(&out, "%A", value);
    if (is_instruction && style->own_row && !irl_ll_parent(viewer, value))
        irl_ll_write(&out, " <detached>");
    finish(printer, &out);
}

static void print_type(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_style *style = irl_printer_style(printer);
    struct irl_ll_writer out = writer_for(printer);
    irl_ll_write_type(&out, node->identity);
    if ((style->own_row || style->whole) && out.text.data[0] == '%' &&
        irl_equal(irl_ll_type_kind(out.viewer, node->identity), "Struct")) {
        irl_ll_write(&out, " = type ");
        irl_ll_write_struct_body(&out, node->identity);
    }
    finish(printer, &out);
}

static void print_module(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_style *style = irl_printer_style(printer);
    struct irl_ll_writer out = writer_for(printer);
    struct irl_value functions;
    if (style->whole)
        irl_ll_write_module(&out, node->identity);
    else
        irl_ll_write(&out, "module %Q", irl_ll_string(out.viewer, node->identity, LL_MODULE_NAME));
    finish(printer, &out);
    if (style->own_row && irl_node_member(out.viewer, node, "functions", &functions)) {
        irl_print(printer, " ");
        irl_print_value(printer, &functions, (struct irl_style){0});
    }
}

const char *irl_ll_instruction_class(struct irl_arena *arena, const char *opcode)
{
    static const char *const classes[][2] = {
        {"Ret", "ReturnInst"},      {"Br", "BranchInst"},      {"CleanupRet", "CleanupReturnInst"},
        {"PHI", "PHINode"},         {"FNeg", "UnaryOperator"}, {"CatchRet", "CatchReturnInst"},
        {"UserOp1", "Instruction"}, {"UserOp2", "Instruction"}};
    for (size_t i = 0; i < IRL_COUNT(classes); i++)
        if (irl_equal(classes[i][0], opcode))
            return classes[i][1];
    return irl_ll_is_binary(opcode) ? "BinaryOperator"
           : opcode[0] == '<'       ? "Instruction"
                                    : irl_arena_format(arena, "%sInst", opcode);
}

/** Freeing an instruction leaves most of it in place, but takes it off its operands' lists. */
static bool is_erased(struct irl_viewer *viewer, uint64_t instruction)
{
    uint64_t count = irl_ll_get(viewer, instruction, LL_OPERAND_COUNT);
    if (irl_ll_parent(viewer, instruction))
        return false;
    for (uint64_t i = 0; i < IRL_MIN(count, CHECKED_OPERANDS); i++) {
        uint64_t use = irl_ll_use(viewer, instruction, i), link = 0, linked = 0;
        uint64_t operand = irl_ll_operand(viewer, instruction, i);
        irl_read_word(viewer->stop, use + PREVIOUS_USE, &link);
        irl_read_word(viewer->stop, link, &linked);
        if (operand && (!irl_ll_kind(viewer, operand) || (link && linked != use)))
            return true;
    }
    return false;
}

static void open_value(const struct irl_box *box, uint64_t value)
{
    static const struct irl_node_ops ops = {
        .print = print_value, .fields = irl_ll_value_fields, .method = irl_ll_method};
    struct irl_viewer *viewer = box->viewer;
    struct irl_node *node = box->node;
    node->ops = &ops;
    node->key = node->kind = irl_ll_kind(viewer, value);
    if (!node->kind) {
        irl_box_reject(box, "no llvm::Value is at 0x%" PRIx64, value);
    } else if (irl_equal(node->kind, "Instruction")) {
        const char *opcode = irl_ll_opcode(viewer, value);
        node->kind = irl_ll_instruction_class(viewer->arena, opcode);
        node->key = irl_ll_mnemonic(viewer->arena, opcode);
        node->searched = "";
        if (is_erased(viewer, value))
            irl_box_reject(box, "an erased %s instruction", node->key);
    } else if (irl_ll_is_global(viewer, value) && !irl_equal(node->kind, "Function")) {
        node->searched = "";
    }
}

static void open_type(const struct irl_box *box, uint64_t type)
{
    static const struct irl_node_ops ops = {
        .print = print_type, .fields = irl_ll_type_fields, .method = irl_ll_method};
    const char *kind = irl_ll_type_kind(box->viewer, type);
    if (!kind) {
        irl_box_reject(box, "no llvm::Type is at 0x%" PRIx64, type);
        return;
    }
    const char *class = irl_arena_format(box->viewer->arena, "%sType", kind);
    box->node->ops = &ops;
    box->node->key = class;
    box->node->kind = irl_among(class, type_classes) ? class : "Type";
}

static void open_module(const struct irl_box *box, uint64_t module)
{
    static const struct irl_node_ops ops = {
        .print = print_module, .fields = irl_ll_module_fields, .method = irl_ll_method};
    irl_addresses aliases = {0};
    box->node->ops = &ops;
    box->node->key = box->node->kind = "Module";
    if (!irl_is_readable(box->stop, irl_ll_get(box->viewer, module, LL_CONTEXT)) ||
        irl_ll_list(box->viewer, module, LL_ALIASES, &aliases) ||
        irl_ll_string(box->viewer, module, LL_MODULE_NAME)->trouble)
        irl_box_reject(box, "no llvm::Module is at 0x%" PRIx64, module);
}

void irl_box_open_ir(const struct irl_box *box)
{
    struct irl_node *node = box->node;
    const char *declared = irl_type_canonical(box->value.type) + strlen("llvm::");
    uint64_t address = irl_box_address(box);
    if (!irl_ll_layout(box->viewer)->usable) {
        irl_open_plain(box->viewer, node);
        node->note = "this version of LLVM is not known, and no debug info describes its IR";
        return;
    }
    if (node->trouble)
        return;
    if (irl_equal(declared, "Module"))
        open_module(box, address);
    else if (irl_among(declared, type_classes))
        open_type(box, address);
    else
        open_value(box, address);
    if (node->trouble) {
        node->key = node->kind = NULL;
        return;
    }
    struct irl_type *class = irl_ll_class(box->viewer, node->kind);
    node->real = irl_value_at(class, address);
    node->object = class->declared_only ? box->value : node->real;
    node->type_name = irl_type_name(class);
    node->identity = address;
    node->language = "ll";
    node->is_ir_object = node->has_fields = true;
}
