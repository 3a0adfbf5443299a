// The evaluator, on real programs. An input chooses a program, and then the productions of a
// grammar whose names are that program's, so nearly every input gets past the parser.
#include "fuzz.h"

enum { DEPTH = 3 };

struct writer {
    const uint8_t *at, *end;
    struct look *look;
    struct irl_buf text;
};

static size_t choose(struct writer *writer, size_t count)
{
    return writer->at < writer->end ? *writer->at++ % count : 0;
}

#define CHOOSE(writer, words) (words)[choose(writer, IRL_COUNT(words))]

static const char *const accessors[] = {
    "begin()",   "end()",   "size()",        "empty()",    "front()",    "back()",      "data()",
    "get()",     "value()", "has_value()",   "rbegin()",   "c_str()",    "use_count()", "index()",
    "at(0)",     "at(1)",   "count(1)",      "find(1)",    "lock()",     "top()",       "load()",
    "getName()", "first",   "getOperand(0)", "as<Node>()", "same_as(0)", "second"};
static const char *const literals[] = {
    "0",       "1",    "-1",  "2.5", "'a'", "\"text\"", "nullptr", "true", "0x8000000000000000",
    "1e4000L", "this", "$rsp"};
static const char *const types[] = {"bool",         "int",          "unsigned __int128",
                                    "_Float16",     "long double",  "void",
                                    "void *",       "const char *", "int &",
                                    "const long &", "int (*)[2]",   "std::string",
                                    "Base *",       "Derived &",    "Counted",
                                    "Flags"};
static const char *const operators[] = {"+",  "-",  "*",  "/",  "%",  "<<", "&", "|",  "<", "==",
                                        "!=", ">=", "&&", "||", "??", ",",  "=", "+=", ".*"};
static const char *const prefixes[] = {"*",      "&",    "!",    "-",    "~",   "++",
                                       "sizeof", "$raw", "$len", "pick", "swap"};
static const char *const casts[] = {"static_cast", "dynamic_cast", "reinterpret_cast",
                                    "const_cast"};

// In a production, E is an expression, L a local, and each other capital a word from a table above.
static const char *const productions[] = {"L.A",
                                          "L.A",
                                          "L->A",
                                          "(E).A",
                                          "(E)->A",
                                          "P(E)",
                                          "P(E)",
                                          "(E) O (E)",
                                          "(E) O (E)",
                                          "L O L",
                                          "(E)[E]",
                                          "(E)[#E]",
                                          "(E)[0..E]",
                                          "(T)(E)",
                                          "C<T>(E)",
                                          "(E) ? (E) : (E)",
                                          "sizeof((E) O (E))",
                                          "(decltype(E))(E)",
                                          "sizeof((E)(E, E))",
                                          "R",
                                          "R",
                                          "L",
                                          "N"};

// The path of a local or, with @p of_child, of one of its rows.
static const char *choose_path(struct writer *writer, bool of_child)
{
    struct look *look = writer->look;
    const struct irl_row *local = &look->locals.at[choose(writer, look->locals.count)];
    irl_rows rows = {0};
    if (of_child) {
        irl_element_rows(&look->viewer, local, 0, 2, &rows);
        irl_named_rows(&look->viewer, local, &rows);
    }
    return rows.count ? rows.at[choose(writer, rows.count)].path : local->path;
}

static const char *choose_word(struct writer *writer, char symbol)
{
    switch (symbol) {
    case 'A':
        return CHOOSE(writer, accessors);
    case 'C':
        return CHOOSE(writer, casts);
    case 'N':
        return CHOOSE(writer, literals);
    case 'O':
        return CHOOSE(writer, operators);
    case 'P':
        return CHOOSE(writer, prefixes);
    case 'T':
        return CHOOSE(writer, types);
    default:
        return choose_path(writer, symbol == 'R');
    }
}

static void write_expression(struct writer *writer, int depth)
{
    static const char *const leaves[] = {"L", "N", "R", "L.A"};
    for (const char *c = depth ? CHOOSE(writer, productions) : CHOOSE(writer, leaves); *c; c++) {
        if (*c == 'E')
            write_expression(writer, depth - 1);
        else if (*c >= 'A' && *c <= 'Z')
            irl_buf_puts(&writer->text, choose_word(writer, *c));
        else
            irl_buf_putc(&writer->text, *c);
    }
}

static struct subject *choose_subject(struct writer *writer)
{
    static struct subject all[] = {
        {"untouched_gcc", "untouched.cc", "locals"},
        {"untouched_clang", "untouched.cc", "locals"},
        {"meanings_gcc", "meanings.cc", "main"},
        {"meanings_clang", "meanings.cc", "method"},
        {"std_gcc", "std_values.cc", "iterators"},
        {"std_libcxx", "std_values.cc", "containers"},
        {"tvm_current_gcc", "tvm_locals.cc", "locals"},
        {"mlir_locals_gcc", "mlir_locals.cc", "locals"},
    };
    for (struct subject *each = all; each < all + IRL_COUNT(all) && !each->core; each++) {
        if (strstr(each->program, "mlir"))
            each->program = mlir_program(each->program);
        subject_core(each);
    }
    return &CHOOSE(writer, all);
}

// Each input makes expressions until its bytes are used up.
void fuzz_evaluator(const uint8_t *data, size_t size)
{
    struct look look;
    struct writer writer = {data, data + size, &look};
    look_begin(&look, choose_subject(&writer));
    while (writer.at < writer.end) {
        irl_buf_truncate(&writer.text, 0);
        write_expression(&writer, DEPTH);
        look_at_expression(&look, writer.text.data);
    }
    irl_buf_deinit(&writer.text);
    look_end(&look);
}
