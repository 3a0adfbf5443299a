// What an expression's meaning depends on, and DWARF does not record, from the source.
#include "internal.h"
#include "source_text.h"

enum { HEAD_LINES = 3 };

// Reads the head of the enum, which is known by its first enumerator: the file may have changed,
// and a line may declare several.
static enum irl_answer read_enum_head(struct irl_type *type, const char *first)
{
    const char *source = irl_source_of(type->module, &type->die);
    int line = (int)irl_die_number(&type->die, DW_AT_decl_line, 0);
    const char *at = irl_line_start(source, IRL_MAX(line - HEAD_LINES, 1));
    const char *end = irl_line_start(source, line + 1), *name = dwarf_diename(&type->die);
    for (; (at = irl_find_word(at, end, "enum")); at++) {
        const char *brace = at + strcspn(at, "{;");
        if (name && !irl_find_word(at, brace, name))
            continue;
        if (!name && !irl_find_word(brace, brace + strcspn(brace, "}"), first))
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
        if (type->is_signed)
            needs_64_bits |= (int64_t)all[i].value != (int32_t)all[i].value;
        else
            needs_64_bits |= all[i].value > UINT32_MAX;
    }
    if (!count || irl_die_flag(&type->die, DW_AT_enum_class) ||
        type->target->kind == IRL_TYPE_ALIAS || type->is_signed != negative ||
        (type->size > sizeof(uint32_t) && !needs_64_bits) ||
        strstr(irl_type_name(type->target), "long long"))
        return IRL_YES;
    uint64_t key = irl_lookup_key(type, "fixed");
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
    const char *start = irl_line_start(irl_source_of(module, die), first);
    const char *name = irl_declared_name(module, die), *end = start + strcspn(start, "\n");
    const char *at = irl_find_word(start, end, name ? name : "enum");
    end = irl_line_start(start, line - first + 1);
    for (int depth = 0; at && at < end; at++) {
        depth += (*at == '{') - (*at == '}');
        if (depth < 0)
            return true;
    }
    return false;
}

static const char *after_keyword(const char *text, const char *keyword)
{
    size_t length = strlen(keyword);
    bool is_there = irl_starts_with(text, keyword) && !irl_is_word_char(text[length]);
    return is_there ? irl_skip_blanks(text + length) : NULL;
}

static bool read_using(struct irl_arena *arena, const char *text, struct irl_using *ret)
{
    const char *end = text + strcspn(text, ";={");
    const char *space = after_keyword(text, "namespace"), *of_enum = after_keyword(text, "enum");
    if (*end == '=') {
        ret->kind = IRL_USING_ALIAS;
        ret->name = irl_last_word(arena, text, end);
        ret->path = irl_compact_text(arena, end + 1, strchrnul(end, ';'));
        return true;
    }
    ret->kind = IRL_USING_DECLARATION;
    if (space) {
        ret->kind = IRL_USING_DIRECTIVE;
        text = space;
    } else if (of_enum) {
        ret->kind = IRL_USING_ENUM;
        text = of_enum;
    }
    ret->path = irl_compact_text(arena, text, end);
    const char *colon = strrchr(ret->path, ':');
    ret->name = colon ? colon + 1 : ret->path;
    return *end == ';' && !after_keyword(text, "typename");
}

bool irl_read_using(struct irl_arena *arena, const char *text, struct irl_using *ret)
{
    if (irl_is_word_char(text[-1]))
        return false;
    const char *rest = after_keyword(text, "using");
    if (rest)
        return read_using(arena, rest, ret);
    const char *type = after_keyword(text, "typedef");
    if (!type && !after_keyword(text, "extern"))
        return false;
    const char *end = text + strcspn(text, ";([{"); // so only the simplest are read
    ret->kind = type ? IRL_USING_ALIAS : IRL_USING_EXTERN;
    ret->name = irl_last_word(arena, text, end);
    ret->path = "";
    if (type && *end == ';')
        ret->path = irl_compact_text(arena, type, irl_find_word(text, end, ret->name));
    return *end == ';' || *end == '[';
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
        struct irl_using using = {.line = line, .is_in_scope = line <= stop};
        if (blocks.count && irl_read_using(arena, at, &using))
            IRL_PUSH(arena, into, using);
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
    const char *start = irl_line_start(irl_source_of(module, function), first);
    const char *at = memmem(start, strcspn(start, "\n"), name, strcspn(name, "<[ "));
    if (at)
        read_usings(&modules->arena, at, first, line, usings);
    return usings;
}

const char *irl_read_initialiser(struct irl_arena *arena, const char *text)
{
    const char *end = irl_next_of(text, ",;{\n");
    if (*text != '=' || (*end != ',' && *end != ';') || memchr(text, '\n', end - text))
        return NULL;
    return irl_arena_strndup(arena, text + 1, end - text - 1);
}

const char *irl_initialiser_of(struct irl_arena *arena, struct irl_module *module,
                               Dwarf_Die *variable)
{
    int line = (int)irl_die_number(variable, DW_AT_decl_line, 0);
    const char *name = dwarf_diename(variable), *found = NULL;
    const char *at = irl_line_start(irl_source_of(module, variable), line);
    for (const char *end = strchrnul(at, '\n'); name && (at = irl_find_word(at, end, name)); at++) {
        const char *next = irl_skip_blanks(at + strlen(name));
        if (*next != '=' || next[1] == '=')
            continue;
        if (found)
            return NULL;
        found = next;
    }
    return found ? irl_read_initialiser(arena, found) : NULL;
}

// With its parameters, and with no spaces.
static const char *signature_at(struct irl_arena *arena, const char *name, const char **end)
{
    *end = irl_past_group(strchrnul(name, '('));
    return irl_compact_text(arena, name, *end);
}

static bool declares(struct irl_arena *arena, const char *at, const char *end, const char *name,
                     const char *signature)
{
    for (const char *past; (at = irl_find_word(at, end, name)); at++)
        if (*irl_skip_blanks(at + strlen(name)) == '(' &&
            irl_equal(signature_at(arena, at, &past), signature) && *irl_next_of(past, ";{") == ';')
            return true;
    return false;
}

bool irl_has_prototype(struct irl_module *module, Dwarf_Die *function, int line)
{
    struct irl_arena *arena = &module->owner->arena;
    const struct irl_definition *definition = irl_definition_of(module, function);
    if (!definition)
        return false;
    const char *end, *signature = signature_at(arena, definition->name, &end);
    const char *name = irl_arena_strndup(arena, signature, strcspn(signature, "("));
    if (declares(arena, definition->file, irl_line_start(definition->file, line), name, signature))
        return true;
    // A header that has only prototypes is not among the unit's files.
    const char *own = irl_die_file(module, function, DW_AT_decl_file), *dot = strrchr(own, '.');
    irl_strings paths = {0};
    IRL_PUSH(arena, &paths, irl_arena_format(arena, "%.*s.h", dot ? (int)(dot - own) : 0, own));
    irl_unit_files(irl_unit_of(module, function), arena, &paths);
    IRL_EACH(path, &paths) {
        const char *text = irl_source_text(module->owner, *path);
        if (!irl_equal(irl_basename(*path), irl_basename(own)) &&
            declares(arena, text, text + strlen(text), name, signature))
            return true;
    }
    return false;
}

bool irl_is_written_packed(struct irl_type *class)
{
    const struct irl_definition *definition =
        class->module ? irl_definition_of(class->module, &class->die) : NULL;
    if (!definition)
        return false;
    bool is_packed = false;
    for (const char *at = definition->file; (at = irl_find_word(at, definition->name, "pragma"));
         at++) {
        const char *list = after_keyword(irl_skip_blanks(at + strlen("pragma")), "pack");
        // One with a number packs. `pack()` and `pack(pop)` end that.
        if (list && !irl_starts_with(list, "(push)"))
            is_packed = strcspn(list, "123456789") < strcspn(list, ")");
    }
    return is_packed;
}
