// Finding the values in an IR's text, without a parser for it.
//
// A value begins where its name is first mentioned, and its scope ends where the indentation does.
// That holds for any dialect's own syntax. A wrong guess only makes a diff longer.
#include "diff_text.h"

#include <ctype.h>

struct scope {
    uint32_t depth; // lines that are less deep end it
    struct irl_diff_value *value;
};

struct reader {
    const struct irl_diff_syntax *syntax;
    const struct irl_set *numbered_stems; // with no sigils: the identifiers that are names
    struct irl_diff_text *text;
    struct irl_table visible; // by the hash of a name
    IRL_VEC(struct scope) scopes;
    uint32_t function;
    bool may_start[UINT8_MAX + 1]; // a name or a string
};

// A name in a line.
struct token {
    const char *start, *end;
    const char *name, *stem_end; // from after the sigil: the part that the printer did not make up
    char sigil;                  // or 0
};

static struct irl_diff_value ended; // stands in `visible` for a name that is free again

static bool is_one_of(char c, const char *set)
{
    return c && set && strchr(set, c);
}

static const char *skip_word(const char *at, const char *end, const char *also)
{
    while (at < end && (irl_is_word_char(*at) || is_one_of(*at, also)))
        at++;
    return at;
}

// A quote that its line does not close starts no string.
static const char *skip_string(const char *quote, const char *end)
{
    for (const char *at = quote + 1; at < end; at += *at == '\\' ? 2 : 1)
        if (*at == '"')
            return at + 1;
    return quote + 1;
}

static const char *before_digits(const char *start, const char *end)
{
    while (end > start && isdigit((unsigned char)end[-1]))
        end--;
    return end;
}

// `cst_3` gives `cst`. The digits of `c3` are no counter: they tell what the constant is.
static const char *before_suffix(const char *start, const char *end)
{
    const char *digits = before_digits(start, end);
    return digits < end && digits - start > 1 && digits[-1] == '_' ? digits - 1 : end;
}

static bool spells(const char *start, const char *end, const char *word)
{
    return (size_t)(end - start) == strlen(word) && memcmp(start, word, end - start) == 0;
}

// ---- Tokens. Each reader sets `end`, and says whether what it passed is a name. ----

static bool read_identifier(const struct reader *reader, const struct irl_diff_line *line,
                            struct token *token)
{
    token->name = token->start;
    token->end = skip_word(token->start, line->text + line->length, NULL);
    token->stem_end = before_suffix(token->name, token->end);
    bool is_member = token->start > line->text && token->start[-1] == '.';
    return !is_member && irl_set_has(reader->numbered_stems,
                                     irl_hash(0, token->name, token->stem_end - token->name));
}

static bool read_sigilled(const struct reader *reader, const struct irl_diff_line *line,
                          struct token *token)
{
    const char *line_end = line->text + line->length;
    token->sigil = *token->start;
    token->name = token->start + 1;
    token->end = skip_word(token->name, line_end, "$.-");
    token->stem_end = before_digits(token->name, token->end);
    bool is_number = token->stem_end == token->name;
    if (token->end == token->name || (reader->syntax->only_numbers && !is_number))
        return false;
    if (is_one_of(token->sigil, reader->syntax->global_sigils)) {
        // `%0#1` is a result, and `#gpu.dim` and `#gpu<x>` are a dialect's.
        bool follows_word = token->start > line->text && irl_is_word_char(token->start[-1]);
        return !follows_word && !memchr(token->name, '.', token->end - token->name) &&
               (token->end == line_end || *token->end != '<');
    }
    if (is_number || spells(token->name, token->stem_end, "arg") ||
        spells(token->name, token->stem_end, "bb"))
        token->stem_end = token->name;
    else
        token->stem_end = before_suffix(token->name, token->end);
    return true;
}

static bool is_bare_label(const struct reader *reader, const struct irl_diff_line *line)
{
    const char *end = line->text + line->length, *word_end = skip_word(line->text, end, "$.-");
    return reader->syntax->bare_labels && word_end > line->text && word_end < end &&
           *word_end == ':';
}

// ---- Scopes ----

// A label stands to the left of its block, but is in it.
static uint32_t depth_of(const struct reader *reader, uint32_t index)
{
    const struct irl_diff_text *text = reader->text;
    while (index < text->lines.count &&
           text->lines.at[index].indent == text->lines.at[index].length)
        index++; // a blank line ends nothing
    if (index == text->lines.count)
        return 0;
    const struct irl_diff_line *line = &text->lines.at[index];
    bool is_label = line->text[line->indent] == '^' || is_bare_label(reader, line);
    if (is_label && index + 1 < text->lines.count)
        return IRL_MAX(line->indent, line[1].indent);
    return line->indent;
}

static void end_scopes(struct reader *reader, uint32_t depth, uint32_t line)
{
    while (reader->scopes.count && reader->scopes.at[reader->scopes.count - 1].depth > depth) {
        struct irl_diff_value *value = reader->scopes.at[--reader->scopes.count].value;
        value->last_line = line - 1;
        irl_table_put(&reader->visible, value->hash, &ended);
    }
}

static struct irl_diff_value *begin_value(struct reader *reader, const struct token *token,
                                          uint32_t line, uint32_t depth)
{
    struct irl_diff_text *text = reader->text;
    struct irl_diff_value *value = IRL_NEW(text->arena, struct irl_diff_value);
    *value = (struct irl_diff_value){token->start, token->end - token->start, .first_line = line,
                                     .last_line = UINT32_MAX, .function = IRL_UNALIGNED};
    if (token->sigil && token->name == token->start)
        value->sigil_and_name = irl_arena_format(text->arena, "%c%.*s", token->sigil,
                                                 (int)value->length++, token->name);
    IRL_PUSH(text->arena, &text->values, value);
    if (is_one_of(token->sigil, reader->syntax->global_sigils))
        return value;
    if (!reader->scopes.count)
        reader->function = line;
    value->function = reader->function;
    IRL_PUSH(text->arena, &reader->scopes, {depth, value});
    return value;
}

static void add_mention(struct reader *reader, const struct token *token, uint32_t index,
                        uint32_t depth)
{
    struct irl_diff_text *text = reader->text;
    uint64_t hash = irl_hash(token->sigil, token->name, token->end - token->name);
    struct irl_diff_value *value = irl_table_get(&reader->visible, hash);

    if (!value || value == &ended) {
        value = begin_value(reader, token, index, depth);
        value->hash = hash;
        irl_table_put(&reader->visible, hash, value);
    }
    value->mention_count++;
    IRL_PUSH(text->arena, &text->mentions,
             {value, token->start - text->lines.at[index].text, token->end - token->start});
}

// ---- Lines ----

// Printers pad after a label, by as much as its name leaves.
static uint64_t hash_trimmed(uint64_t seed, const char *start, const char *end)
{
    if (end - start > 1 && start[0] == ':' && start[1] == ' ')
        for (start++; start < end && *start == ' ';)
            start++;
    return irl_hash(seed, start, end - start);
}

// What a line names before anything else are its results, which outlast what is nested in it.
static bool only_separates(const char *start, const char *end)
{
    while (start < end && (is_one_of(*start, ",: ") || isdigit((unsigned char)*start)))
        start++;
    return start == end;
}

static bool read_token(const struct reader *reader, const struct irl_diff_line *line,
                       struct token *token)
{
    const char *end = line->text + line->length;
    if (token->start == line->text && is_bare_label(reader, line)) {
        token->sigil = *reader->syntax->local_sigils;
        token->name = token->stem_end = token->start;
        token->end = skip_word(token->start, end, "$.-");
        return before_digits(token->start, token->end) == token->start;
    }
    while (token->start < end && !reader->may_start[(uint8_t)*token->start])
        token->start++;
    token->end = token->start;
    if (token->start == end)
        return false;
    if (*token->start == '"') {
        token->end = skip_string(token->start, end);
        return false;
    }
    return reader->syntax->has_no_braces ? read_identifier(reader, line, token)
                                         : read_sigilled(reader, line, token);
}

static void read_line(struct reader *reader, uint32_t index, uint32_t depth, uint32_t next_depth)
{
    struct irl_diff_line *line = &reader->text->lines.at[index];
    const char *hashed = line->text + line->indent, *end = line->text + line->length;
    bool among_results = true;
    line->first_mention = reader->text->mentions.count;
    for (const char *at = hashed; at < end;) {
        struct token token = {at};
        bool is_name = read_token(reader, line, &token);
        at = token.end;
        if (!is_name)
            continue;
        among_results = among_results && only_separates(hashed, token.start);
        add_mention(reader, &token, index, among_results ? depth : IRL_MAX(depth, next_depth));
        line->shape = hash_trimmed(line->shape, hashed, token.start);
        line->shape = irl_hash(line->shape + token.sigil, token.name, token.stem_end - token.name);
        hashed = token.end;
    }
    line->shape = hash_trimmed(line->shape, hashed, end);
    line->mention_count = reader->text->mentions.count - line->first_mention;
}

static void read_text(struct reader reader, struct irl_diff_text *text)
{
    struct open_line {
        uint32_t index, depth;
    };
    IRL_VEC(struct open_line) around = {0};
    reader.text = text;
    uint32_t next_depth = depth_of(&reader, 0);
    for (uint32_t i = 0; i < text->lines.count; i++) {
        uint32_t depth = next_depth;
        if (text->lines.at[i].indent < text->lines.at[i].length)
            next_depth = depth_of(&reader, i + 1);
        end_scopes(&reader, depth, i);
        while (around.count && around.at[around.count - 1].depth >= depth)
            around.count--;
        text->lines.at[i].parent = around.count ? around.at[around.count - 1].index : IRL_UNALIGNED;
        IRL_PUSH(text->arena, &around, {i, depth});
        read_line(&reader, i, depth, next_depth);
    }
    irl_table_deinit(&reader.visible);
}

// A printer with no sigils tells variables apart as `i`, `i_1`. Other identifiers are what they
// are.
static void find_numbered_stems(const struct irl_diff_text *text, struct irl_set *into)
{
    IRL_EACH(line, &text->lines)
        for (const char *at = line->text, *end = at + line->length; at < end; at++) {
            const char *word = at;
            at = skip_word(word, end, NULL);
            const char *stem_end = before_suffix(word, at);
            if (stem_end != at)
                irl_set_add(into, irl_hash(0, word, stem_end - word));
        }
}

void irl_diff_read_names(const struct irl_diff_syntax *syntax, struct irl_diff_text *old,
                         struct irl_diff_text *new)
{
    struct irl_set stems = {0};
    struct reader reader = {syntax, &stems};
    reader.may_start['"'] = true;
    for (const char *sigil = syntax->local_sigils; sigil && *sigil; sigil++)
        reader.may_start[(uint8_t)*sigil] = true;
    for (const char *sigil = syntax->global_sigils; sigil && *sigil; sigil++)
        reader.may_start[(uint8_t)*sigil] = true;
    if (syntax->has_no_braces) {
        for (char c = 1; c < INT8_MAX; c++)
            reader.may_start[(uint8_t)c] |= irl_is_word_char(c);
        find_numbered_stems(old, &stems);
        find_numbered_stems(new, &stems);
    }
    read_text(reader, old);
    read_text(reader, new);
    irl_set_deinit(&stems);
}
