// The addresses that irlens finds for a line or a function, against GDB's own answers.
#include "e2e.h"
#include "outside.h"

#include "irlens/linespec.h"

static const char *const builds[] = {"g++ -O0",
                                     "g++ -O2",
                                     "clang++-19 -O0",
                                     "clang++-19 -O2",
                                     "g++ -O0 -gdwarf-4 -fcf-protection -fstack-protector-all",
                                     "g++ -O2 -fno-omit-frame-pointer"};

struct program {
    const char *directory;
    struct irl_module *module;
};

static struct program build_and(const char *compiler, const char *then)
{
    const char *directory = temp_dir(), *path = FORMAT("%s/program", directory);
    shell(directory,
          "%s \"$SOURCES\"/linespecs.cc \"$SOURCES\"/linespecs_other.cc -o program && %s", compiler,
          then);
    struct irl_modules *modules = irl_modules_create(&(irl_strings){0});
    struct irl_module *module = irl_module_open(modules, path, path);
    irl_module_place(module, 0);
    IRL_PUSH(&modules->arena, &modules->loaded, module);
    return (struct program){directory, module};
}

static struct program build(const char *compiler)
{
    return build_and(compiler, "true");
}

static int compare_addresses(const void *left, const void *right)
{
    return IRL_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static const char *list(irl_addresses addresses)
{
    const char *text = "";
    IRL_SORT(&addresses, compare_addresses);
    IRL_EACH(address, &addresses)
        text = FORMAT("%s %" PRIx64, text, *address);
    return text;
}

// GDB stops in a thunk too, and so twice for one call.
static bool is_in_thunk(struct program program, uint64_t address)
{
    return irl_starts_with(irl_modules_symbol_at(program.module->owner, address, NULL), "_ZT");
}

// For each of the arguments of -break-insert, the list of its addresses.
static irl_strings ask_gdb(struct program program, irl_strings questions)
{
    IRL_AUTO_BUF commands = {0};
    IRL_EACH(question, &questions)
        irl_buf_printf(&commands, "-break-insert %s\n", *question);
    write_file(FORMAT("%s/commands", program.directory), commands.data);
    shell(program.directory, "'%s' -nx -q -i=mi program <commands >answers", gdb_path());
    irl_strings lines = split(read_file(FORMAT("%s/answers", program.directory)), '\n');
    irl_strings answers = {0};
    IRL_EACH(line, &lines) {
        if (**line != '^')
            continue;
        irl_addresses addresses = {0};
        for (const char *at = *line; (at = strstr(at, "addr=\"0x")); at++) {
            uint64_t address = strtoull(at + strlen("addr=\""), NULL, 16);
            if (!is_in_thunk(program, address))
                IRL_PUSH(&test_arena, &addresses, address);
        }
        IRL_PUSH(&test_arena, &answers, list(addresses));
    }
    cr_assert_geq(answers.count, questions.count);
    return answers;
}

static const char *addresses_of(const irl_code_locations *locations)
{
    irl_addresses addresses = {0};
    IRL_EACH(location, locations)
        IRL_PUSH(&test_arena, &addresses, location->address);
    return list(addresses);
}

static const char *find_function(struct program program, const char *name)
{
    irl_code_locations locations = {0};
    irl_linespec_function(program.module, name, &test_arena, &locations);
    return addresses_of(&locations);
}

static void compare_functions(struct program program, const char *compiler, bool has_debug)
{
    // Those that need no debug info come first.
    static const char *const names[] = {"main",
                                        "twin",
                                        "over",
                                        "over(int)",
                                        "over()",
                                        "over(void)",
                                        "geo::over",
                                        "over (char const *, unsigned long)",
                                        "deep::over",
                                        "geo::deep::over",
                                        "eep::over",
                                        "over(const geo::Shape &, Box<int> *)",
                                        "over(float)",
                                        "hidden",
                                        "(anonymous namespace)::hidden",
                                        "Shape::Shape",
                                        "geo::Shape::Shape(int)",
                                        "Base::~Base",
                                        "~Shape",
                                        "size",
                                        "Shape::size()",
                                        "Shape::size() const",
                                        "operator<",
                                        "operator<<",
                                        "Shape::operator <<(int) const",
                                        "Shape::operator()",
                                        "Shape::operator()(int) const",
                                        "operator[]",
                                        "Shape::operator bool",
                                        "tagged",
                                        "tagged(int)",
                                        "tagged[abi:v2]",
                                        "plain_c",
                                        "_Z4overi",
                                        "nowhere",
                                        "ove",
                                        NULL,
                                        "twice",
                                        "twice<int>",
                                        "twice<double>(double)",
                                        "over(const char *, Size)",
                                        "shared",
                                        "each_has_one",
                                        "forced",
                                        "Box<int>::get",
                                        "Box::get",
                                        "get",
                                        "as",
                                        "Box<int>::as<char>"};
    irl_strings asked = {0}, questions = {0};
    for (size_t i = 0; i < IRL_COUNT(names) && (names[i] || has_debug); i++)
        if (names[i]) {
            IRL_PUSH(&test_arena, &asked, names[i]);
            IRL_PUSH(&test_arena, &questions, FORMAT("--function %s", json_quote(names[i])));
        }
    irl_strings answers = ask_gdb(program, questions);
    size_t found = 0;
    for (size_t i = 0; i < asked.count; i++) {
        const char *ours = find_function(program, asked.at[i]);
        // Before version 16, GDB takes the lowest address of an inlined call for its entry.
        if (irl_equal(asked.at[i], "forced") && irl_starts_with(compiler, "g++ -O2")) {
            cr_expect_eq(split(ours, ' ').count, split(answers.at[i], ' ').count, "%s", compiler);
            continue;
        }
        cr_expect_str_eq(ours, answers.at[i], "%s: %s is at%s, not%s", compiler, asked.at[i], ours,
                         answers.at[i]);
        found += *ours != '\0';
    }
    cr_expect_geq(found, 30, "%s", compiler);
}

static void compare_lines(struct program program, const char *compiler, const char *file)
{
    irl_strings questions = {0};
    irl_strings lines = split(read_file(source_path(file)), '\n');
    int count = (int)lines.count;
    for (int line = 1; line <= count; line++)
        IRL_PUSH(&test_arena, &questions, FORMAT("--source %s --line %d", file, line));
    irl_strings answers = ask_gdb(program, questions);
    for (int line = 1; line <= count; line++) {
        irl_code_locations locations = {0};
        int used = irl_linespec_line(program.module, file, line, &test_arena, &locations);
        const char *ours = addresses_of(&locations), *theirs = answers.at[line - 1];
        // GDB forgets a line that starts with a call inlined from another file, and goes past it.
        if (strstr(lines.at[line - 1], "// inlines") && irl_starts_with(compiler, "g++ -O2")) {
            cr_expect(used == line && locations.count == 1, "%s: %s:%d", compiler, file, line);
            continue;
        }
        cr_expect_str_eq(ours, theirs, "%s: %s:%d is at%s, not%s", compiler, file, line, ours,
                         theirs);
    }
}

Test(linespecs, agree_with_gdb)
{
    for (size_t i = 0; i < IRL_COUNT(builds); i++) {
        struct program program = build(FORMAT("%s -g", builds[i]));
        compare_functions(program, builds[i], true);
        compare_lines(program, builds[i], "linespecs.cc");
        compare_lines(program, builds[i], "linespecs.h");
        irl_modules_destroy(program.module->owner);
    }
    struct program bare = build("g++");
    compare_functions(bare, "no debug info", false);
    irl_modules_destroy(bare.module->owner);
}

// GDB refuses these, or finds more than was asked for.
Test(linespecs, other_spellings)
{
    static const char *const same[][2] = {{"each_has_one(const Size *)", "each_has_one"},
                                          {"forced(int)", "forced"},
                                          {"only_const(int)", "only_const(int) const"},
                                          {"::over(int)", "over(int)"},
                                          {"::over(double)", "nowhere"},
                                          {"::hidden", "hidden"},
                                          {" 'geo :: over' ", "geo::over"},
                                          {"int twice<int>(int)", "twice<int>"},
                                          {"", "nowhere"},
                                          {"::", "nowhere"},
                                          {"-t over", "nowhere"},
                                          {"operator", "nowhere"},
                                          {"over(", "nowhere"}};
    struct program program = build("g++ -g -O2");
    for (size_t i = 0; i < IRL_COUNT(same); i++) {
        const char *ours = find_function(program, same[i][0]);
        cr_expect_str_eq(ours, find_function(program, same[i][1]), "%s is at%s", same[i][0], ours);
        cr_expect_eq(*ours == '\0', irl_equal(same[i][1], "nowhere"), "%s", same[i][0]);
    }
    cr_expect_str_eq(find_function(program, "twin"),
                     FORMAT("%s%s", find_function(program, "linespecs.cc:twin"),
                            find_function(program, "programs/linespecs_other.cc:twin")));
    irl_code_locations chosen = {0};
    irl_linespec_function(program.module, "chosen", &test_arena, &chosen);
    cr_assert(chosen.count == 1 && chosen.at[0].is_resolver);
    cr_expect_eq(chosen.at[0].address, irl_module_function(program.module, "choose"));
    irl_modules_destroy(program.module->owner);
}

// The symbols, lines and inlined calls are then in other files or other units.
Test(linespecs, in_other_layouts)
{
    static const char *const layouts[][2] = {
        {"-gsplit-dwarf", "true"},
        {"-gz -gdwarf-4 -fdebug-types-section", "true"},
        {"-flto", "true"},
        {"", "objcopy --only-keep-debug program debug && "
             "objcopy --strip-all --add-gnu-debuglink=debug program"}};
    for (size_t i = 0; i < IRL_COUNT(layouts); i++) {
        struct program program = build_and(FORMAT("g++ -g -O2 %s", layouts[i][0]), layouts[i][1]);
        irl_code_locations copies = {0}, lines = {0}, twins = {0};
        irl_linespec_function(program.module, "forced(int)", &test_arena, &copies);
        irl_linespec_function(program.module, "twin", &test_arena, &twins);
        irl_linespec_line(program.module, source_path("linespecs.cc"),
                          marker_line("linespecs.cc", "forced"), &test_arena, &lines);
        cr_expect(copies.count == 2 && copies.at[0].depth == 1 && twins.count == 2 &&
                      lines.count == 2 && lines.at[0].depth == 1,
                  "layout %zu: %zu copies, %zu twins, %zu lines", i, copies.count, twins.count,
                  lines.count);
        irl_modules_destroy(program.module->owner);
    }
}
