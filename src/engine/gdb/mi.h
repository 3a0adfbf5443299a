// GDB's machine interface as text: parsing records, and quoting for commands.
#pragma once

#include "irlens/base.h"

/** A string, or a tuple or list of further values. */
struct irl_mi_value {
    const char *name; // NULL in a list of bare values
    const char *text; // NULL for a tuple or list
    struct irl_mi_value *first, *next;
};

struct irl_mi_record {
    unsigned token;
    char kind;                   // one of ^*+=~@&
    const char *name;            // "done", "stopped"; NULL for a stream
    struct irl_mi_value results; // of a stream: its text
};

/** False if @p line is no record: a prompt, or something that a command printed by itself. */
bool irl_mi_parse(struct irl_arena *arena, const char *line, struct irl_mi_record *ret);
/** These take NULL for @p tuple. */
const struct irl_mi_value *irl_mi_get(const struct irl_mi_value *tuple, const char *name);
const char *irl_mi_text(const struct irl_mi_value *tuple, const char *name);
/** Decimal, or hex after 0x. 0 if absent. */
uint64_t irl_mi_number(const struct irl_mi_value *tuple, const char *name);
const struct irl_mi_value *irl_mi_first(const struct irl_mi_value *list);
#define IRL_MI_EACH(item, list)                                                                    \
    for (const struct irl_mi_value *item = irl_mi_first(list); item; (item) = (item)->next)
/** @p text as one argument of a command, whatever it holds. */
const char *irl_mi_quote(struct irl_arena *arena, const char *text);
