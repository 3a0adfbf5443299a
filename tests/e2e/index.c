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
    irl_listed_units(module, "Secret", "Secret", &units);
    expect_text("listed", first_source(&units), "declared_owner.cc");
    irl_listed_units(module, "Absent", "Absent", &units);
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
TestVariant(index, names_the_unit, one_table, "clang++-19",
            "-gpubnames -fuse-ld=lld -Wl,--debug-names");

Test(index, an_empty_one_from_the_linker_hides_nothing)
{
    struct irl_module *module = build("clang++-19", "-fuse-ld=lld -Wl,--gdb-index");
    cr_expect(irl_modules_find_type(module->owner, "Secret", NULL));
    irl_modules_destroy(module->owner);
}
