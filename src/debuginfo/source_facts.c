// What an expression's meaning depends on, and DWARF does not record, from the source.
#include "internal.h"
#include "irlens/declarations.h"

#include <ctype.h>
#include <sys/stat.h>

enum { SOURCE_LIMIT = 64 << 20, HEAD_LINES = 3 };

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        *from = *from == '\n' ? '\n' : ' ';
}

static char *past(char *text, const char *end)
{
    char *found = strstr(text, end);
    return found ? found + strlen(end) : text + strlen(text);
}

static char *past_quoted(char *text, const char *start)
{
    char quote = *text;
    if (quote == '"' && text > start && text[-1] == 'R') {
        IRL_AUTO_FREE char *end = irl_format(")%.*s\"", (int)strcspn(text + 1, "(\n"), text + 1);
        return past(text, end);
    }
    for (text++; *text && *text != quote && *text != '\n'; text++)
        text += *text == '\\' && text[1];
    return text + (*text == quote);
}

// Leaves only what can be punctuation or a name.
static void blank_comments_and_literals(char *start)
{
    for (char *at = start, *end; *at; at = end) {
        bool separates_digits =
            at > start && isxdigit((unsigned char)at[-1]) && at[1] && at[2] != '\'';
        if (irl_starts_with(at, "//"))
            end = past(at, "\n");
        else if (irl_starts_with(at, "/*"))
            end = past(at + 2, "*/");
        else if (*at == '"' || (*at == '\'' && !separates_digits))
            end = past_quoted(at, start);
        else
            end = ++at;
        blank(at, end);
    }
}

// The file that declares @p die; "" if it cannot be read.
static const char *source_of(struct irl_module *module, Dwarf_Die *die)
{
    struct irl_modules *modules = module->owner;
    const char *path = irl_die_file(module, die, DW_AT_decl_file);
    if (!path)
        return "";
    char *text = irl_table_get(&modules->lookups, irl_hash_text(path));
    if (!text) {
        IRL_AUTO_BUF contents = {0};
        struct stat status;
        bool read = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                    irl_succeeded(irl_read_file(path, SOURCE_LIMIT, &contents));
        text = irl_arena_strdup(&modules->arena, read ? irl_buf_text(&contents) : "");
        blank_comments_and_literals(text);
        irl_table_put(&modules->lookups, irl_hash_text(path), text);
    }
    return text;
}

static const char *find_word(const char *from, const char *to, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = from; (at = memmem(at, to - at, word, length)); at++)
        if ((at == from || !irl_is_word_char(at[-1])) && !irl_is_word_char(at[length]))
            return at;
    return NULL;
}

// Reads the head of the enum, which is known by its first enumerator: the file may have changed,
// and a line may declare several.
static enum irl_answer read_enum_head(struct irl_type *type, const char *first)
{
    const char *source = source_of(type->module, &type->die);
    int line = (int)irl_die_number(&type->die, DW_AT_decl_line, 0);
    const char *at = irl_line_start(source, IRL_MAX(line - HEAD_LINES, 1));
    const char *end = irl_line_start(source, line + 1), *name = dwarf_diename(&type->die);
    for (; (at = find_word(at, end, "enum")); at++) {
        const char *brace = at + strcspn(at, "{;");
        bool is_it = name ? find_word(at, brace, name) != NULL
                          : find_word(brace, brace + strcspn(brace, "}"), first) != NULL;
        if (!is_it)
            continue;
        for (const char *c = at; c < brace; c++)
            if (*c == ':' && c[1] != ':' && c[-1] != ':')
                return IRL_YES;
        return IRL_NO;
    }
    return IRL_CANNOT_TELL;
}

enum irl_answer irl_enum_is_fixed(struct irl_type *type)
{
    static enum irl_answer answers[] = {IRL_NO, IRL_YES, IRL_CANNOT_TELL};
    type = irl_type_real(type);
    size_t count;
    const struct irl_enumerator *all = irl_type_enumerators(type, &count);
    if (!type->module || type->target->kind == IRL_TYPE_VOID)
        return IRL_NO;
    // The compiler's own choice is never a typedef, and is signed only if an enumerator is
    // negative.
    bool negative = false, needs_64_bits = false;
    for (size_t i = 0; i < count; i++) {
        negative |= type->is_signed && (int64_t)all[i].value < 0;
        needs_64_bits |= type->is_signed ? (int64_t)all[i].value != (int32_t)all[i].value
                                         : all[i].value > UINT32_MAX;
    }
    if (!count || irl_die_flag(&type->die, DW_AT_enum_class) ||
        type->target->kind == IRL_TYPE_ALIAS || type->is_signed != negative ||
        (type->size > sizeof(uint32_t) && !needs_64_bits) ||
        strstr(irl_type_name(type->target), "long long"))
        return IRL_YES;
    uint64_t key = irl_hash((uintptr_t)type, "fixed", strlen("fixed"));
    enum irl_answer *known = irl_table_get(&type->modules->lookups, key);
    if (!known) {
        known = &answers[read_enum_head(type, all[0].name)];
        irl_table_put(&type->modules->lookups, key, known);
    }
    return *known;
}

// Compilers move local types, and clang moves statics too, from their block out to the function.
bool irl_block_ends_before(struct irl_module *module, Dwarf_Die *die, int line)
{
    int first = (int)irl_die_number(die, DW_AT_decl_line, 0);
    if (first < 1 || first >= line)
        return false;
    const char *start = irl_line_start(source_of(module, die), first);
    const char *name = irl_declared_name(module, die), *end = start + strcspn(start, "\n");
    const char *at = find_word(start, end, name ? name : "enum");
    end = irl_line_start(start, line - first + 1);
    for (int depth = 0; at && at < end; at++) {
        depth += (*at == '{') - (*at == '}');
        if (depth < 0)
            return true;
    }
    return false;
}

static void add_using(struct irl_arena *arena, const char *text, int line, irl_usings *into)
{
    const char *end = text + strcspn(text, ";={"), *directive = find_word(text, end, "namespace");
    if (*end != ';' || find_word(text, end, "enum") || find_word(text, end, "typename"))
        return;
    IRL_AUTO_BUF path = {0};
    for (text = directive ? directive + strlen("namespace") : text; text < end; text++)
        if (!isspace((unsigned char)*text))
            irl_buf_putc(&path, *text);
    IRL_PUSH(arena, into, {irl_arena_strdup(arena, irl_buf_text(&path)), line, directive != NULL});
}

// From the function's name to the brace that ends its body, which is the first to close past @p
// stop.
static void read_usings(struct irl_arena *arena, const char *at, int line, int stop,
                        irl_usings *into)
{
    IRL_VEC(size_t) blocks = {0}; // for each that is open, how many statements came before it
    for (; *at; at++) {
        line += *at == '\n';
        if (*at == '{')
            IRL_PUSH(NULL, &blocks, into->count);
        if (*at == '}' && blocks.count) {
            for (size_t i = blocks.at[--blocks.count]; line < stop && i < into->count; i++)
                into->at[i].is_in_scope = false;
            if (!blocks.count && line >= stop)
                break;
        }
        size_t before = into->count;
        if (blocks.count && irl_starts_with(at, "using") && !irl_is_word_char(at[-1]) &&
            !irl_is_word_char(at[strlen("using")]))
            add_using(arena, at + strlen("using"), line, into);
        if (into->count > before)
            into->at[before].is_in_scope = line <= stop;
    }
    free(blocks.at);
}

const irl_usings *irl_function_usings(struct irl_module *module, Dwarf_Die *function, int line)
{
    struct irl_modules *modules = module->owner;
    uint64_t key = irl_hash((uintptr_t)function->addr, &line, sizeof line);
    irl_usings *usings = irl_table_get(&modules->lookups, key);
    if (usings)
        return usings;
    usings = IRL_NEW(&modules->arena, irl_usings);
    irl_table_put(&modules->lookups, key, usings);
    int first = (int)irl_die_number(function, DW_AT_decl_line, 0);
    const char *name = dwarf_diename(function);
    if (!name || first < 1 || first > line)
        return usings;
    const char *start = irl_line_start(source_of(module, function), first);
    const char *at = memmem(start, strcspn(start, "\n"), name, strcspn(name, "<[ "));
    if (at)
        read_usings(&modules->arena, at, first, line, usings);
    return usings;
}
