// Modules, values and types as nodes: their real classes, and their text.
#include "ir.h"

#include <ctype.h>

enum { LINE_LIMIT = 1000, CHECKED_OPERANDS = 64 };

static const char type_classes[] =
    "Type IntegerType ByteType FunctionType PointerType StructType ArrayType "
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
    "PtrToIntInst PtrToAddrInst IntToPtrInst BitCastInst AddrSpaceCastInst "
    "CondBrInst UncondBrInst FPBinaryOperator FPUnaryOperator ConstantByte";

bool irl_ll_is_class(const char *name)
{
    name += strlen("llvm::");
    return irl_equal(name, "Module") || irl_among(name, type_classes) ||
           irl_among(name, value_classes);
}

// A document must not pass for whole if it is not.
static void mark_omissions(struct irl_ll_writer *out, const struct irl_node *node)
{
    if (irl_ends_with(node->key, "Type") || !irl_ll_has_room(out))
        return;
    irl_ll_attachment_list attachments = {0};
    irl_ll_attachments(out->ll, node->identity, true, &attachments);
    if (attachments.count)
        irl_ll_write(out, "\n; attributes and metadata are left out");
}

/** Prints what @p write gives, as one line unless it is a document. */
static void print_with(struct irl_printer *printer, struct irl_node *node,
                       void (*write)(struct irl_ll_writer *, uint64_t))
{
    bool whole = irl_printer_style(printer)->whole;
    struct irl_ll ll = irl_ll_reader(irl_printer_viewer(printer), node->data);
    struct irl_ll_writer out = {.ll = &ll,
                                .limit = whole ? IRL_DOCUMENT_LIMIT : LINE_LIMIT,
                                .write_operand = irl_ll_write_operand};
    irl_ll_write_or_mark(&out, node->identity, write);
    if (whole)
        mark_omissions(&out, node);
    if (!irl_ll_has_room(&out))
        irl_ll_write(&out, whole ? "\n<the rest is left out>" : IRL_ELLIPSIS);
    char *text = irl_arena_strdup(ll.viewer->arena, irl_buf_text(&out.text)), *to = text;
    for (const char *from = text; !whole && (*to = *from); to++)
        if (*from++ == '\n') {
            *to = ' ';
            from += strspn(from, " ");
        }
    irl_print(printer, text);
    irl_buf_deinit(&out.text);
    irl_table_deinit(&out.seen);
}

static void write_block_line(struct irl_ll_writer *out, uint64_t block)
{
    irl_addresses instructions = {0};
    const char *trouble = irl_ll_list(out->ll, block, LL_INSTRUCTIONS, &instructions);
    irl_ll_write_label(out, block);
    if (trouble)
        irl_ll_write(out, " %s", trouble);
    else
        irl_ll_write(out, " %u instruction%s", (uint64_t)instructions.count,
                     instructions.count == 1 ? "" : "s");
}

static void write_instruction_line(struct irl_ll_writer *out, uint64_t instruction)
{
    irl_ll_write_instruction(out, instruction);
    if (!irl_ll_parent(out->ll, instruction))
        irl_ll_write(out, " <detached>");
}

static void write_with_type(struct irl_ll_writer *out, uint64_t value)
{
    irl_ll_write(out, "%A", value);
}

// Inside another's text, a value is its name if it has one.
static void print_value(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_style *style = irl_printer_style(printer);
    struct irl_ll ll = irl_ll_reader(irl_printer_viewer(printer), node->data);
    uint64_t value = node->identity;
    const char *kind = irl_ll_kind(&ll, value);
    bool is_instruction = irl_equal(kind, "Instruction"), is_global = irl_ll_is_global(&ll, value);
    bool named;
    if (is_instruction)
        named = !irl_ll_is_void(&ll, value);
    else
        named = is_global || irl_among(kind, "Argument BasicBlock");
    if (named && !style->own_row && !style->whole)
        print_with(printer, node, irl_ll_write_operand);
    else if (is_instruction)
        print_with(printer, node,
                   style->own_row ? write_instruction_line : irl_ll_write_instruction);
    else if (irl_equal(kind, "BasicBlock"))
        print_with(printer, node, style->whole ? irl_ll_write_block : write_block_line);
    else if (irl_equal(kind, "Function") && style->whole)
        print_with(printer, node, irl_ll_write_function);
    else if (is_global)
        print_with(printer, node, irl_ll_write_global);
    else
        print_with(printer, node, write_with_type);
}

static void write_type_with_body(struct irl_ll_writer *out, uint64_t type)
{
    irl_ll_write_type(out, type);
    if (irl_buf_text(&out->text)[0] == '%' &&
        irl_equal(irl_ll_type_kind(out->ll, type), "Struct")) {
        irl_ll_write(out, " = type ");
        irl_ll_write_struct_body(out, type);
    }
}

static void print_type(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_style *style = irl_printer_style(printer);
    print_with(printer, node,
               style->own_row || style->whole ? write_type_with_body : irl_ll_write_type);
}

static void write_module_line(struct irl_ll_writer *out, uint64_t module)
{
    irl_ll_write(out, "module %Q", irl_ll_string(out->ll, module, LL_MODULE_NAME));
}

static void print_module(struct irl_printer *printer, struct irl_node *node)
{
    const struct irl_style *style = irl_printer_style(printer);
    struct irl_value functions;
    print_with(printer, node, style->whole ? irl_ll_write_module : write_module_line);
    if (style->own_row &&
        irl_node_member(irl_printer_viewer(printer), node, "functions", &functions)) {
        irl_print(printer, " ");
        irl_print_value(printer, &functions, (struct irl_style){0});
    }
}

/**
 * Freeing an instruction leaves most of it in place, but takes it off its operands' lists. It also
 * gives the allocator the start of its block, where the first operand is.
 */
static bool is_erased(struct irl_ll *ll, uint64_t instruction)
{
    struct irl_ll trying = *ll; // what cannot be read is no evidence
    if (irl_ll_parent(&trying, instruction))
        return false;
    // Some commits' destructors leave the start of the block in the word before the object.
    uint64_t operands =
        irl_ll_get(&trying, instruction, LL_OPERAND_COUNT) * sizeof(struct irl_ll_use);
    if (operands && irl_ll_word(ll, instruction - sizeof(uint64_t)) == instruction - operands)
        return !trying.unsettled;
    uint64_t count = irl_ll_operand_count(&trying, instruction);
    for (uint64_t i = 0; i < IRL_MIN(count, CHECKED_OPERANDS); i++) {
        struct irl_ll_use use;
        uint64_t at = irl_ll_use(&trying, instruction, i);
        if (!irl_read(ll->stop, at, &use, sizeof use) || !use.value)
            continue;
        if (!irl_ll_is_value(&trying, use.value) || (use.back && irl_ll_word(ll, use.back) != at))
            return !trying.unsettled;
    }
    return false;
}

static void open_value(const struct irl_box *box, struct irl_ll *ll, uint64_t value)
{
    static const struct irl_node_ops ops = {.print = print_value,
                                            .fields = irl_ll_value_fields,
                                            .method = irl_ll_method,
                                            .has_fields = true};
    // The operands of an instruction or a variable lead all over the module.
    static const struct irl_node_ops leaf_ops = {.print = print_value,
                                                 .fields = irl_ll_value_fields,
                                                 .method = irl_ll_method,
                                                 .searched_field = irl_no_searched_field,
                                                 .has_fields = true};
    struct irl_node *node = box->node;
    node->ops = &ops;
    node->key = node->kind = irl_ll_kind(ll, value);
    if (!node->kind) {
        irl_box_reject(box, "no llvm::Value is at 0x%" PRIx64, value);
    } else if (irl_equal(node->kind, "Instruction")) {
        const char *opcode = irl_ll_opcode(ll, value);
        node->kind = irl_ll_instruction_class(box->viewer->arena, opcode);
        node->key = irl_ll_mnemonic(box->viewer->arena, opcode);
        node->ops = &leaf_ops;
        if (is_erased(ll, value))
            irl_box_reject(box, "an erased %s instruction", node->key);
    } else if (irl_ll_is_global(ll, value) && !irl_equal(node->kind, "Function")) {
        node->ops = &leaf_ops;
    }
}

static void open_type(const struct irl_box *box, struct irl_ll *ll, uint64_t type)
{
    static const struct irl_node_ops ops = {.print = print_type,
                                            .fields = irl_ll_type_fields,
                                            .method = irl_ll_method,
                                            .has_fields = true};
    const char *kind = irl_ll_type_kind(ll, type);
    if (!kind) {
        irl_box_reject(box, "no llvm::Type is at 0x%" PRIx64, type);
        return;
    }
    const char *class = irl_arena_format(box->viewer->arena, "%sType", kind);
    box->node->ops = &ops;
    box->node->key = class;
    box->node->kind = irl_among(class, type_classes) ? class : "Type";
}

static void open_module(const struct irl_box *box, struct irl_ll *ll, uint64_t module)
{
    static const struct irl_node_ops ops = {.print = print_module,
                                            .fields = irl_ll_module_fields,
                                            .method = irl_ll_method,
                                            .has_fields = true};
    box->node->ops = &ops;
    box->node->key = box->node->kind = "Module";
    irl_ll_need(ll, LL_VALUE_IDS);
    if (!irl_ll_is_module(ll, module))
        irl_box_reject(box, "no llvm::Module is at 0x%" PRIx64, module);
}

void irl_box_open_ir(const struct irl_box *box)
{
    struct irl_node *node = box->node;
    const char *declared = irl_type_canonical(box->value.type) + strlen("llvm::");
    uint64_t address = irl_box_address(box);
    if (node->trouble)
        return;
    struct irl_ll ll;
    if (irl_equal(declared, "Module")) {
        ll = irl_ll_reader_for(box->viewer, address, irl_ll_is_module);
        open_module(box, &ll, address);
    } else if (irl_among(declared, type_classes)) {
        ll = irl_ll_reader_for(box->viewer, address, irl_ll_is_type);
        open_type(box, &ll, address);
    } else {
        ll = irl_ll_reader_for(box->viewer, address, irl_ll_is_value);
        open_value(box, &ll, address);
    }
    if (ll.unsettled) // and so nothing can be said against the object
        node->trouble = irl_ll_take_doubt(&ll);
    if (node->trouble) {
        node->key = node->kind = NULL;
        return;
    }
    struct irl_type *class = irl_ll_class(box->viewer, node->kind);
    node->data = ll.copy;
    node->real = irl_value_at(class, address);
    node->object = class->declared_only ? box->value : node->real;
    node->type_name = irl_type_name(class);
    node->identity = address;
    node->is_ir_object = true;
}

const char *irl_llvm_printed_as(struct irl_viewer *viewer, const struct irl_node *node)
{
    if (irl_equal(node->key, "Module") || !node->kind) // as irl_ll_print() names its subject
        return node->key;
    if (irl_ends_with(node->key, "Type"))
        return "Type";
    struct irl_ll ll = irl_ll_reader_for(viewer, node->identity, irl_ll_is_value);
    const char *kind = irl_ll_kind(&ll, node->identity);
    return irl_equal(kind, node->kind) || irl_equal(kind, "Instruction") ? "Value" : NULL;
}
