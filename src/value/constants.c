// Constants whose value the debug info lacks. Where the source gives it in terms of literals and of
// the class's own constants, that becomes an expression that means the same anywhere.
#include "scopes.h"

#include <ctype.h>

enum { DEPTH_LIMIT = 8 };

static bool is_arithmetic(struct irl_type *type)
{
    return type && irl_kind_is_number(irl_type_strip(type)->kind) &&
           irl_type_fundamental(type) != IRL_BUILTIN_COUNT;
}

static const char *builtin_name(struct irl_type *type)
{
    return irl_type_name(irl_type_builtin(type->modules, irl_type_fundamental(type)));
}

static const char *member_text(const struct irl_search *search, struct irl_type *class, int depth);

// What a word in an initialiser is replaced by, or NULL. @p class may be NULL.
static const char *word_text(const struct irl_search *outer, struct irl_type *class,
                             const char *word, int depth)
{
    struct irl_stop *stop = outer->stop;
    if (isdigit((unsigned char)*word) ||
        irl_among(word, "true false sizeof bool char short int long signed unsigned float double"))
        return word;
    if (!class || depth > DEPTH_LIMIT)
        return NULL;
    struct irl_search search = irl_search_for(stop, outer->frame, word, IRL_WANT_ANY);
    struct irl_meaning meaning = irl_search_class_parameters(&search, class, &(irl_definitions){0});
    const struct irl_declared *member = irl_type_declares(class, word);
    if (!meaning.kind && !member)
        return member_text(&search, class, depth + 1);
    if (!meaning.kind)
        irl_search_add(&search, class->module, member->die, &meaning);
    if (meaning.kind == IRL_MEANS_TYPE)
        return is_arithmetic(meaning.type) ? builtin_name(meaning.type) : NULL;
    uint64_t bits;
    if (meaning.kind != IRL_MEANS_STATIC || !irl_die_constant(&meaning.found.die, &bits))
        return NULL;
    struct irl_type *type = irl_type_of_die(meaning.found.module, &meaning.found.die);
    if (!is_arithmetic(type) || irl_type_strip(type)->kind == IRL_TYPE_FLOAT ||
        irl_type_size(type) > sizeof bits)
        return NULL;
    return irl_arena_format(&stop->arena, "((%s)%" PRIu64 "ul)", builtin_name(type), bits);
}

static const char *constant_text(const struct irl_search *search, struct irl_type *class,
                                 struct irl_type *type, const char *initialiser, int depth)
{
    struct irl_arena *arena = &search->stop->arena;
    if (!initialiser || !is_arithmetic(type) || strpbrk(initialiser, "\"'"))
        return NULL;
    IRL_AUTO_BUF text = {0};
    for (const char *at = initialiser; *at;) {
        const char *start = at;
        while (irl_is_word_char(*at) ||
               (at > start && *at == '.' && isdigit((unsigned char)*start)))
            at++;
        if (at == start) {
            irl_buf_putc(&text, *at++);
            continue;
        }
        const char *word = irl_arena_strndup(arena, start, at - start);
        word = word_text(search, class, word, depth);
        if (!word)
            return NULL;
        irl_buf_puts(&text, word);
    }
    return irl_arena_format(arena, "((%s)(%s))", builtin_name(type), irl_buf_text(&text));
}

static bool is_written(const struct irl_scope_text *scope, const char *name)
{
    IRL_EACH(member, &scope->members)
        if (irl_equal(member->name, name))
            return true;
    return false;
}

static const char *written_text(const struct irl_search *search, const struct irl_scope_text *scope,
                                struct irl_type *class, int depth)
{
    const struct irl_written_member *found = NULL;
    IRL_EACH(member, &scope->members) {
        if (!irl_equal(member->name, search->bare))
            continue;
        if (found) // only the preprocessor knew which
            return NULL;
        found = member;
    }
    if (!found || !found->type)
        return NULL;
    struct irl_type *type = irl_type_predefined(search->stop->modules, found->type);
    return constant_text(search, class, type, found->initialiser, depth);
}

static const char *member_text(const struct irl_search *search, struct irl_type *class, int depth)
{
    if (!irl_source_is_current(class->module, &class->die))
        return NULL;
    return written_text(search, irl_class_text(class), class, depth);
}

// @p text is the value of the member of @p scope, or NULL.
static struct irl_meaning omitted_meaning(const struct irl_search *search, const char *scope,
                                          const char *text)
{
    if (text && search->wanted == IRL_WANT_SCOPE)
        return (struct irl_meaning){0};
    if (text)
        return (struct irl_meaning){IRL_MEANS_CONSTANT, .text = text};
    return irl_unknown_meaning(
        irl_arena_format(&search->stop->arena,
                         "`%s` is a member of %s that the compiler left out of the debug info; "
                         "for another, write its class or namespace, as in `::%s`",
                         search->bare, scope, search->bare));
}

struct irl_meaning irl_search_omitted_member(const struct irl_search *search,
                                             struct irl_type *class)
{
    if (!is_written(irl_class_text(class), search->bare) || irl_type_declares(class, search->bare))
        return (struct irl_meaning){0};
    struct irl_meaning meaning =
        omitted_meaning(search, irl_type_name(class), member_text(search, class, 0));
    meaning.named_in = class;
    return meaning;
}

struct irl_meaning irl_search_omitted_in(const struct irl_search *search,
                                         struct irl_namespace *space)
{
    struct irl_frame *frame = search->frame;
    if (!frame || !space->name)
        return (struct irl_meaning){0};
    const struct irl_definition *function = irl_definition_of(frame->module, &frame->function);
    if (!function)
        return (struct irl_meaning){0};
    const struct irl_scope_text *scope = irl_namespace_text(space, function);
    IRL_EACH(using, &scope->usings) {
        struct irl_meaning used = {0};
        if (using->kind == IRL_USING_ENUM)
            used = irl_search_used_enum(search, using->path);
        if (used.kind)
            return used;
    }
    if (!is_written(scope, search->bare) || irl_namespace_declares(space, search->bare))
        return (struct irl_meaning){0};
    const char *text = NULL;
    if (irl_source_is_current(frame->module, &frame->function))
        text = written_text(search, scope, NULL, 0);
    return omitted_meaning(search, space->name, text);
}

struct irl_meaning irl_uncaptured_meaning(const struct irl_search *search, Dwarf_Die *variable)
{
    struct irl_module *module = search->frame->module;
    struct irl_type *type = irl_type_of_die(module, variable);
    const char *text = NULL;
    if (irl_type_qualifiers(type) == IRL_CONST && irl_source_is_current(module, variable))
        text = constant_text(search, NULL, type,
                             irl_initialiser_of(&search->stop->arena, module, variable), 0);
    return (struct irl_meaning){text ? IRL_MEANS_CONSTANT : IRL_MEANS_UNREACHABLE, .text = text};
}
