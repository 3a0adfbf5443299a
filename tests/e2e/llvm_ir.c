// LLVM IR, with what LLVM itself prints as the oracle.
#include "e2e.h"
#include "outside.h"

#define ADD "%next = add nuw nsw i32 %i, 1"

static const struct expected_row rows[] = {
    {"context", "LLVMContext"},
    {"module", "module \"...llvm_ir.ll\" [@printf, ..., @control]", NULL,
     "name triple globals aliases functions [raw]"},
    {"module/globals/[2]", "@0 = internal constant [3 x i16] [i16 1, i16 -2, i16 3]"},
    {"function", "define i32 @sum(ptr %data, i32 %n)", "llvm::Function",
     "name type valueType arguments blocks users parent [raw]"},
    {"function/blocks", "size=3 [%entry, %loop, %3]"},
    {"declared", "declare i32 @printf(ptr, ...)"},
    {"declared/users/[0]", "%4 = call i32 (ptr, ...) @printf(ptr @format, i32 %2)",
     "llvm::CallInst"},
    {"loop", "loop: 8 instructions", "llvm::BasicBlock"},
    {"argument", "i32 %n", "llvm::Argument"},
    {"phi", "%i = phi i32 [ 0, %entry ], [ %next, %loop ]", "llvm::PHINode"},
    {"add", ADD, "llvm::BinaryOperator", "name type operands users parent [raw]"},
    {"add/name", "\"next\""},
    {"add/type", "i32", "llvm::IntegerType"},
    {"add/operands", "size=2 [%i, i32 1]"},
    {"add/users", "size=2 [%done, %i]"},
    {"branch", "br i1 %done, label %3, label %loop", "llvm::...Br...Inst"},
    {"use", "%i = phi ..."},
    {"constant", "i32 42", "llvm::ConstantInt"},
    {"constant/value", "i32 42"},
    {"global", "@counter = dso_local global i32 7, align 4", "llvm::GlobalVariable"},
    {"record", "%pair = type { i32, ptr }", "llvm::StructType"},
    {"maker", "%pair (i32)", "llvm::FunctionType"},
    {"record/elements", "size=2 [i32, ptr]"},
    {"signature/parameters", "size=2 [ptr, i32]"},
    {"list", "size=4 [%n, %next, i32 42, @sum]"},
    {"numbers", "size=1 {%next: 1}"},
    {"blocks", "size=3 [%entry, %loop, %3]"},
    {"nothing", "<null>"},
    {"wild", "<invalid: no llvm::Value is at 0x?>"},
    {"detached", "%loose = mul i32 %0, %0 <detached>"},
    {"erased", "<invalid: an erased sub instruction>"},
};

static const struct expected_row expressions[] = {
    {"$key(add) == \"add\" && $kind(add) == \"BinaryOperator\"", "true"},
    {"$find(module, \"load\")", "size=2 [%1, %seen]"},
    {"$find(function, \"PHINode\")", "size=2 [%i, %total]"},
    {"add->getOperand(0) == phi && add != phi", "true"},
    {"add->getOperand(1)->getValue() + add->getNumOperands()", "3"},
    {"add->getParent()->getParent()->getName() == \"sum\"", "true"},
    {"function->getArg(1)->getType()", "i32"},
    {"add->getOperand(2)", "error: index 2 is out of range: the size is 2"},
};

static const char *text_of(struct dap *dap, const char *expression)
{
    return dap_evaluate(dap, "repl", expression).value;
}

static const char *string_in(struct dap *dap, const char *expression)
{
    const char *quoted = dap_evaluate(dap, "clipboard", expression).value;
    cr_assert_eq(*quoted, '"', "%s is %s", expression, quoted);
    char *text = irl_arena_strdup(&test_arena, quoted), *to = text;
    for (const char *from = quoted + 1; *from != '"'; to++) {
        *to = *from++;
        if (*to == '\\')
            *to = irl_unescape(&from);
    }
    *to = '\0';
    return text;
}

static const char *without_bundles(const char *text)
{
    return replace_all(text, "\\[ \"deopt\"[^\n]*", "[ … ]");
}

static void expect_printed(struct dap *dap, const char *list, long at_least)
{
    long count = strtol(dap_value(dap, FORMAT("$len(%s)", list)), NULL, 10);
    cr_expect_geq(count, at_least, "%s", list);
    for (long i = 0; i < count; i++)
        expect_text(FORMAT("%s[%ld]", list, i), text_of(dap, FORMAT("$ir(%s[%ld].it)", list, i)),
                    without_bundles(string_in(dap, FORMAT("%s[%ld].text", list, i))));
}

static const char *without_comments(const char *text)
{
    return replace_all(replace_all(text, "; ModuleID[^\n]*\n", ""), " +; preds[^\n]*", "");
}

static void expect_ir(struct dap *dap)
{
    EXPECT_ROWS(dap, rows);
    EXPECT_RESULTS(dap, "watch", expressions);
    expect_printed(dap, "values", 200);
    expect_printed(dap, "types", 7);
    expect_lines("$ir(module)", text_of(dap, "$ir(module)"),
                 without_bundles(without_comments(string_in(dap, "module_text"))));
}

static void expect_dumps(struct dap *dap)
{
    expect_lines("a module", text_of(dap, "$dump(module)"), string_in(dap, "module_text"));
    expect_text("a value", text_of(dap, "$dump(add)"), ADD);
    expect_text("a type", text_of(dap, "$dump(signature)"), "i32 (ptr, i32)");
}

static void llvm_ir_is_what_llvm_prints(const char *engine, const char *build)
{
    AUTO_DAP *dap = dap_run_to(engine, mlir_program(build), "llvm_ir.cc", "locals");
    expect_ir(dap);
    expect_rows_evaluate(dap, dap_children(dap, dap_row(dap, "function").reference), 2);
    expect_dumps(dap);
    dap_resume(dap, "continue");
    expect_int("the exit code", dap_exited(dap), 0);
}

TestVariant(llvm_ir, is_what_llvm_prints, gcc, "gdb", "llvm_ir_gcc");
TestVariant(llvm_ir, is_what_llvm_prints, clang, "lldb", "llvm_ir_clang");
TestVariant(llvm_ir, is_what_llvm_prints, linked_statically, "gdb", "llvm_ir_static");

Test(llvm_ir, in_a_core)
{
    const char *program = mlir_program("llvm_ir_static");
    AUTO_DAP *dap = dap_open();
    dap_attach(dap, NULL, program, "{'coreFile': %s}",
               json_quote(core_from_gcore(program, "llvm_ir.cc", "locals")));
    dap_configured(dap);
    dap_stopped(dap);
    expect_ir(dap);
    expect_printed(dap, "floats", 300);
    expect_match("$dump", text_of(dap, "$dump(add)"), "error: *runs code*");
}

// With no symbol for a Value's constructor, the program is not known to have LLVM in it.
Test(llvm_ir, is_read_by_debug_info_alone)
{
    static const struct expected_row described[] = {
        {"add/type", "i32"},
        {"add/name", "<unknown layout: the names of llvm::Value>"},
        {"constant", "i32 42"},
        {"maker/parameters", "size=1 [i32]"},
    };
    AUTO_DAP *dap = dap_run_to("gdb", mlir_program("llvm_ir_unknown_gcc"), "llvm_ir.cc", "locals");
    EXPECT_ROWS(dap, described);
    expect_text("the opcode", dap_value(dap, "add->getOpcodeName()"), "\"add\"");
}

Test(llvm_ir, with_neither_code_nor_debug_info_is_an_unknown_layout)
{
    static const struct expected_row plain[] = {
        {"add", "<unknown layout: the offset of llvm::Value::VTy>"},
        {"list", "size=4 [<unknown layout: ..."},
        {"add/[note]", "these are the raw members..."},
    };
    AUTO_DAP *dap =
        dap_run_to("gdb", mlir_program("llvm_ir_unknown_clang"), "llvm_ir.cc", "locals");
    EXPECT_ROWS(dap, plain);
}

// Each of these is the first thing that its session is asked.
Test(llvm_ir, gives_the_same_answer_first_as_later)
{
    static const char *const paths[] = {"wild", "detached", "erased", "declared", "blocks"};
    for (size_t i = 0; i < IRL_COUNT(paths); i++) {
        AUTO_DAP *dap = dap_run_to("gdb", mlir_program("llvm_ir_static"), "llvm_ir.cc", "locals");
        const char *first = dap_value(dap, paths[i]);
        text_of(dap, "$ir(module)");
        dap_step(dap, "next");
        expect_text(paths[i], dap_value(dap, paths[i]), first);
    }
}
