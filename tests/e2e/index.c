// The quick reader of DIEs against libdw, and the ways from a name to its unit.
#include "../../src/debuginfo/internal.h"
#include "e2e.h"
#include "outside.h"

static struct irl_module *build(const char *compiler, const char *flags)
{
    const char *dir = temp_dir(), *path = FORMAT("%s/program", dir);
    shell(dir, "%s -g %s \"$SOURCES\"/declared_user.cc \"$SOURCES\"/declared_owner.cc -o program",
          compiler, flags);
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_module *module = irl_module_open(modules, path, path);
    irl_module_place(module, 0);
    IRL_PUSH(&modules->arena, &modules->loaded, module);
    return module;
}

static size_t compare_children(const struct irl_skimmer *skimmer, Dwarf_Die *parent)
{
    size_t count = 0;
    IRL_DIE_EACH(child, parent) {
        struct irl_skimmed die;
        Dwarf_Attribute attribute;
        Dwarf_Die next = {0};
        const char *name = dwarf_formstring(dwarf_attr(&child, DW_AT_name, &attribute));
        cr_assert(irl_skim(skimmer, child.addr, &die));
        cr_assert((int)die.tag == dwarf_tag(&child) && irl_skimmed_name(skimmer, &die) == name,
                  "the tag or name of %s", name);
        cr_assert(!(die.traits & IRL_SKIM_DECLARATION) ==
                  !dwarf_hasattr(&child, DW_AT_declaration));
        cr_assert(dwarf_siblingof(&child, &next) >= 0 && irl_skim_past(skimmer, &die) == next.addr,
                  "the end of %s", name);
        count += 1 + compare_children(skimmer, &child);
    }
    return count;
}

static void index_skims_as_libdw_reads(const char *compiler)
{
    static const char *const builds[] = {"",
                                         "-gdwarf-2",
                                         "-gdwarf-4 -fdebug-types-section",
                                         "-gdwarf64 -O2",
                                         "-gsplit-dwarf",
                                         "-gsplit-dwarf -gdwarf-4",
                                         "-gz=zlib -fdebug-types-section"};
    for (size_t i = 0; i < IRL_COUNT(builds); i++) {
        struct irl_module *module = build(compiler, builds[i]);
        struct irl_skimmer skimmer = {0};
        size_t count = 0;
        cr_expect(irl_modules_find_type(module->owner, "Secret", NULL), "with %s", builds[i]);
        cr_expect(!irl_modules_find_type(module->owner, "Absent", NULL), "with %s", builds[i]);
        IRL_EACH(unit, &module->debug->units) {
            struct irl_unit_bytes bytes;
            cr_assert(irl_unit_bytes(*unit, &bytes));
            irl_skimmer_open(&skimmer, &bytes);
            count += compare_children(&skimmer, irl_unit_root(*unit));
        }
        cr_expect(count > 20, "%zu DIEs with %s", count, builds[i]);
        irl_skimmer_deinit(&skimmer);
        irl_modules_destroy(module->owner);
    }
}
TestVariant(index, skims_as_libdw_reads, gcc, "g++");
TestVariant(index, skims_as_libdw_reads, clang, "clang++-19");

// Frees @p units.
static const char *first_source(irl_units *units)
{
    const char *name =
        units->count ? irl_basename(dwarf_diename(irl_unit_root(*units->at))) : "none";
    free(units->at);
    *units = (irl_units){0};
    return name;
}

static void index_names_the_unit(const char *compiler, const char *flags)
{
    struct irl_module *module = build(compiler, flags);
    irl_units units = {0};
    irl_accelerator_units(module, "Secret", "Secret", &units);
    expect_text("listed", first_source(&units), "declared_owner.cc");
    irl_accelerator_units(module, "Absent", "Absent", &units);
    expect_text("not listed", first_source(&units), "none");
    irl_home_units(module, "Private", &units);
    expect_text("home", first_source(&units), "declared_owner.cc");
    irl_home_units(module, "other::Private", &units);
    expect_text("no home", first_source(&units), "none");
    irl_modules_destroy(module->owner);
}
TestVariant(index, names_the_unit, gold, "g++", "-ggnu-pubnames -fuse-ld=gold -Wl,--gdb-index");
TestVariant(index, names_the_unit, lld, "clang++-19",
            "-gsplit-dwarf -ggnu-pubnames -fuse-ld=lld -Wl,--gdb-index");
TestVariant(index, names_the_unit, a_table_each, "clang++-19", "-gpubnames");
TestVariant(index, names_the_unit, compressed, "clang++-19", "-gpubnames -gz=zlib");
TestVariant(index, names_the_unit, one_table, "clang++-19",
            "-gpubnames -fuse-ld=lld -Wl,--debug-names");

Test(index, an_empty_one_from_the_linker_hides_nothing)
{
    struct irl_module *module = build("clang++-19", "-fuse-ld=lld -Wl,--gdb-index");
    cr_expect(irl_modules_find_type(module->owner, "Secret", NULL));
    irl_modules_destroy(module->owner);
}

Test(index, a_rebuild_does_not_change_what_was_loaded)
{
    struct irl_module *module = build("g++", "-gz=zlib");
    shell("/", "echo 'struct Newer {} n; int main() {}' | g++ -g -x c++ - -o '%s'", module->file);
    cr_expect(irl_modules_find_type(module->owner, "Secret", NULL));
    cr_expect(!irl_modules_find_type(module->owner, "Newer", NULL));
    irl_modules_destroy(module->owner);
}

// A function that was read all the same would have variables with no name or type.
static void index_says_what_is_lost(const char *script, const char *problem, bool has_lines)
{
    const char *dir = temp_dir(), *path = FORMAT("%s/a", dir);
    shell(dir, "cp \"$SOURCES/flow.c\" .; %s", script);
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_module *module = irl_module_open(modules, path, path);
    irl_module_place(module, 0);
    uint64_t address = irl_module_function(module, "square");
    Dwarf_Die function;
    struct irl_line line;
    cr_expect(!irl_module_function_at(module, address, &function));
    if (has_lines)
        cr_expect(irl_module_line_at(module, address, 0, &line) &&
                  line.line == marker_line("flow.c", "square") - 1);
    cr_assert(irl_module_debug_problem(module));
    expect_match("problem", irl_module_debug_problem(module), problem);
    irl_modules_destroy(modules);
}
#define TWINS "gcc -g flow.c -o a; cp a b;"
TestVariant(index, says_what_is_lost, no_dwz_file, TWINS "dwz -m $PWD/common a b; rm common",
            "*/common is missing or from another build", true);
TestVariant(index, says_what_is_lost, another_dwz_file,
            TWINS "dwz -m $PWD/common a b; gcc -g \"$SOURCES/echo.c\" -o b; cp b c;"
                  "dwz -m $PWD/common b c",
            "*/common is missing or from another build", true);
TestVariant(index, says_what_is_lost, no_supplement, TWINS "dwz -5 -m $PWD/common a b; rm common",
            "*.debug_sup*", true);
TestVariant(index, says_what_is_lost, inlining_in_a_skeleton,
            "clang-19 -gdwarf-4 -gsplit-dwarf -fsplit-dwarf-inlining -c flow.c; gcc flow.o -o a",
            "*-fsplit-dwarf-inlining*", false);

// gcc moves a constant that several variables have into their abbreviation.
Test(index, a_shared_constant_keeps_its_sign)
{
    const char *dir = temp_dir();
    write_file(
        FORMAT("%s/a.c", dir),
        "int main(void) { const __int128 a = -5, b = -5, c = -5;\nreturn a + b - 2 * c; }\n");
    shell(dir, "gcc -g -O1 a.c -o a; readelf --debug-dump=abbrev a | grep -q 'implicit_const: -5'");
    expect_text(
        "b", RUN(irlens_path(), "show", "--at", "main", "-e", "b", "--", FORMAT("%s/a", dir)).out,
        "b = -5\n");
}
