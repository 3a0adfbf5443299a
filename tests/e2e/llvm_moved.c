// Each fact about LLVM's IR is moved in turn. What is shown must be right, or an unknown layout.
#include "e2e.h"

static const char module_text[] = "source_filename = \"a source with a long name\"\n"
                                  "target triple = \"triple\"\n"
                                  "\n"
                                  "%record = type { [3 x i32], <4 x i32> }\n"
                                  "\n"
                                  "@nine = internal constant i32 9, align 16\n"
                                  "\n"
                                  "define hidden i32 @f(i32 %0, i32 %b) {\n"
                                  "entry:\n"
                                  "  %1 = alloca %record, align 8\n"
                                  "  %sum = add nsw i32 %0, 5\n"
                                  "  store volatile i32 %sum, ptr %1, align 4\n"
                                  "  %2 = load atomic i32, ptr %1 acquire, align 4\n"
                                  "  %3 = fadd nnan float undef, poison\n"
                                  "  %4 = icmp slt i32 %2, %b\n"
                                  "  %5 = atomicrmw umax ptr %1, i32 %sum monotonic, align 4\n"
                                  "  ret i32 %2\n"
                                  "}";

// These leave no evidence of where they went, or shift what an accessor is held against.
static const char may_be_unknown[] =
    "Val Next Prev User HasHandle NoUnsignedWrap NoSignedWrap Volatile Alignment Ordering "
    "OperandCount Visibility DSOLocal SourceName Triple";

static bool is_unknown(const char *text)
{
    return strstr(text, "<unknown layout: the ");
}

static void expect_right_or_unknown(const char *moved, const char *got, const char *want)
{
    if (!irl_among(moved, may_be_unknown)) {
        expect_lines(moved, got, want);
        return;
    }
    const char *whole = FORMAT("\n%s\n", want);
    for (char *rest = irl_arena_strdup(&test_arena, got), *line; (line = strsep(&rest, "\n"));)
        cr_expect(is_unknown(line) || strstr(whole, FORMAT("\n%s\n", line)), "%s: %s", moved, line);
    cr_expect(is_unknown(got) || irl_equal(got, want), "%s: lines are missing from %s", moved, got);
}

static struct dap *run_with(const char *moved)
{
    struct dap *dap = dap_open();
    dap_launch(dap, "gdb", "llvm_moved", "{'args': [%s]}", json_quote(moved));
    dap_break_at(dap, "llvm_moved.cc", "built");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

/** Takes every fourth name, from @p first. */
static void llvm_moved_is_right_or_unknown(size_t first)
{
    char *names = irl_arena_strdup(&test_arena, RUN(program_path("llvm_moved")).out);
    size_t count = 0;
    for (const char *moved; *(moved = strsep(&names, "\n")); count++) {
        if (count % 4 != first)
            continue;
        AUTO_DAP *dap = run_with(moved);
        expect_right_or_unknown(moved, dap_value(dap, "argument.users"), "size=1 [%4]");
        expect_right_or_unknown(moved, dap_evaluate(dap, "repl", "$ir(module)").value, module_text);
    }
    cr_expect_geq(count, 80);
}

TestVariant(llvm_moved, is_right_or_unknown, part_1, 0);
TestVariant(llvm_moved, is_right_or_unknown, part_2, 1);
TestVariant(llvm_moved, is_right_or_unknown, part_3, 2);
TestVariant(llvm_moved, is_right_or_unknown, part_4, 3);

Test(llvm_moved, a_described_class_is_read_by_its_members_only)
{
    static const struct expected_row rows[] = {
        {"grown", "\"moved\""},
        {"changed", "<unknown layout: the offset of llvm::ArrayRef::Length>", NULL,
         "Data End [note]"},
    };
    AUTO_DAP *dap = run_with("nothing");
    EXPECT_ROWS(dap, rows);
}
