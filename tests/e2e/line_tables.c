// irlens's own reading of line programs, against libdw's. No function is dropped in these builds.
#include "e2e.h"
#include "outside.h"

#include "irlens/debuginfo.h"

#include <fcntl.h>
#include <unistd.h>

// Of the rows at one address, the last describes the instruction.
static size_t compare_unit(struct irl_module *module, Dwarf_Die *unit, const char *build)
{
    Dwarf_Lines *lines;
    size_t count = 0, compared = 0;
    cr_assert_eq(dwarf_getsrclines(unit, &lines, &count), 0);
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(lines, i);
        Dwarf_Addr address, next;
        int line, column;
        bool end;
        dwarf_lineaddr(row, &address);
        dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &next);
        dwarf_lineno(row, &line);
        dwarf_linecol(row, &column);
        dwarf_lineendsequence(row, &end);
        if (end || !line || next == address || dwarf_haspc(unit, address) <= 0)
            continue;
        struct irl_line ours;
        cr_assert(irl_module_instruction_line(module, address, &ours), "%s: row %zu", build, i);
        cr_assert(ours.line == line && ours.column == column &&
                      irl_ends_with(ours.file, dwarf_linesrc(row, NULL, NULL)),
                  "%s: row %zu is %d:%d, not %d:%d", build, i, ours.line, ours.column, line,
                  column);
        compared++;
    }
    return compared;
}

static void compare_program(const char *path, const char *source, const char *marker,
                            const char *build)
{
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_module *module = irl_module_open(modules, path, path);
    irl_module_place(module, 0);
    int fd = open(path, O_RDONLY);
    Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
    Dwarf_Die unit;
    size_t compared = 0;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;)
        compared += compare_unit(module, &unit, build);
    cr_expect_geq(compared, 30, "%s", build);
    irl_lines places = {0};
    irl_module_find_line(module, &(struct irl_line_query){source, marker_line(source, marker)},
                         &test_arena, &places);
    cr_expect(places.count && irl_same_file(places.at[0].file, source_path(source)), "%s", build);
    dwarf_end(dwarf);
    close(fd);
    irl_modules_destroy(modules);
}

Test(line_tables, agree_with_libdw)
{
    static const char *const builds[] = {"gcc -gdwarf-2",
                                         "gcc -gdwarf-4 -O2",
                                         "gcc -gdwarf-5 -gdwarf64 -gno-as-loc-support -O2",
                                         "gcc -gsplit-dwarf -gz -O2",
                                         "clang-19 -gdwarf-3",
                                         "clang-19 -gdwarf-5 -gdwarf64 -gembed-source -O2"};
    const char *dir = temp_dir();
    for (size_t i = 0; i < IRL_COUNT(builds); i++) {
        shell(dir, "%s -g \"$SOURCES/optimized.c\" -o program", builds[i]);
        compare_program(FORMAT("%s/program", dir), "optimized.c", "last", builds[i]);
    }
    compare_program(program_path("callbacks_optimized"), "callbacks.cc", "compare", "g++");
    compare_program(program_path("callbacks_clang"), "callbacks.cc", "compare", "clang++");
}
