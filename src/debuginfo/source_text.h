// The text of source files, for the few facts that are read from it.
#pragma once

#include "irlens/declarations.h"

/**
 * The file at @p path, or "" if it cannot be read. Comments and directives other than `#pragma` are
 * blank, and of a character or string literal only the opening quote is left.
 */
const char *irl_source_text(struct irl_modules *modules, const char *path);
/** The same for the file that declares @p die. */
const char *irl_source_of(struct irl_module *module, Dwarf_Die *die);
/** @p word between @p from and @p to, unless it is part of a longer one. */
const char *irl_find_word(const char *from, const char *to, const char *word);
const char *irl_skip_blanks(const char *text);
/** Past the bracket that pairs with the `(`, `[` or `{` at @p open. */
const char *irl_past_group(const char *open);
/** The first of @p stops outside parentheses and square brackets, or the end of the text. */
const char *irl_next_of(const char *text, const char *stops);
/** The last word between @p from and @p to that is not a number; "" if there is none. */
const char *irl_last_word(struct irl_arena *arena, const char *from, const char *to);
/** The text between @p from and @p to, with no space but between two words. */
const char *irl_compact_text(struct irl_arena *arena, const char *from, const char *to);
/** The initialiser that starts with the `=` at @p text, if it is all on that line; or NULL. */
const char *irl_read_initialiser(struct irl_arena *arena, const char *text);
/** Reads the statement at @p text, if it is one of those that struct irl_using describes. */
bool irl_read_using(struct irl_arena *arena, const char *text, struct irl_using *ret);
