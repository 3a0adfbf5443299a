// Variables that are in no object and no frame, as DWARF 4 and 5 each describe them.
#include "e2e.h"
#include "outside.h"

static void statics_are_found(const char *engine, const char *compile)
{
    static const struct expected_row rows[] = {
        {"leaf.made", "3"},
        {"leaf.limit", "7"},
        {"leaf.width", "64"},
        {"pointer->tag", "76 'L'"},
        {"owner->made", "3"},
        {"owner->width", "64"},
        {"Base::limit", "7"},
        {"leaf.wide", "5"},
        {"leaf.rest", "6"},
        {"leaf.absent", "error: Leaf has no member `absent`"},
        {"discarded", "<optimized out>"},
    };
    const char *dir = temp_dir();
    shell(dir, "%s -g -fdata-sections -Wl,--gc-sections \"$SOURCES/statics.cc\" -o statics",
          compile);
    AUTO_DAP *dap = dap_run_to(engine, FORMAT("%s/statics", dir), "statics.cc", "main");
    EXPECT_RESULTS(dap, "hover", rows);
    expect_text("a path that no engine knows", dap_value(dap, "twice(owner.id + owner.made)"), "8");
    // GDB's message for the crash names an operator, as does that for one which is missing.
    expect_match("a crash", dap_value(dap, "add_null(leaf)"), "error: *");
    expect_text("times that it ran", dap_value(dap, "entered"), "1");
}

TestVariant(statics, are_found, gcc_5, "gdb", "g++");
TestVariant(statics, are_found, gcc_4, "gdb", "g++ -gdwarf-4");
TestVariant(statics, are_found, clang_5, "lldb", "clang++-19 -fuse-ld=lld");
