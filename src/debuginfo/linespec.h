// What the searches for a line and for a function share.
#pragma once

#include "internal.h"
#include "irlens/linespec.h"

/** Whether a breakpoint is reason enough to open the module's debug info. */
bool irl_debug_is_searched(struct irl_module *module);
/** g++ moves the unlikely paths of a function to a part of their own, which has no prologue. */
bool irl_symbol_is_cold_part(const char *symbol);
/** Whether @p address is in a thunk that only adjusts `this` and jumps: a stop there is one too
 * many. */
bool irl_is_bare_thunk(struct irl_module *module, uint64_t address);
/** Sorts @p found, and adds it to @p into with no address twice. */
void irl_locations_merge(irl_code_locations *found, struct irl_arena *arena,
                         irl_code_locations *into);
/** A location that has the line of the code at @p address. */
struct irl_code_location irl_location_at(struct irl_module *module, uint64_t address);

/** A function's name, in the spelling of irl_canonical_name(). */
struct irl_function_name {
    irl_strings components; // the scopes from the outermost, and then its own name
    const char *parameters; // with the qualifiers after them; "" if they are left out
    bool is_rooted;         // it starts with `::`
};

/** From what the demangler or a user wrote. */
struct irl_function_name irl_function_name_parse(struct irl_arena *arena, const char *text);
/** The name of a function that has a DIE, or of an inlined call, as the demangler would write it.
 */
const char *irl_die_signature(struct irl_module *module, Dwarf_Die *function,
                              struct irl_arena *arena);

enum irl_name_fit {
    IRL_FIT_NONE,
    IRL_FIT_OTHER_OVERLOAD,   // but for its parameters
    IRL_FIT_OTHER_QUALIFIERS, // but for a `const` or the like, which the user has left out
    IRL_FIT_EXACT,
};

/** @p wanted may leave out leading scopes, template arguments and parameters. */
enum irl_name_fit irl_function_name_fit(const struct irl_function_name *wanted,
                                        const struct irl_function_name *actual);
/** @p text, with what they stand for in place of the typedefs that @p unit knows. */
const char *irl_expand_typedefs(struct irl_unit *unit, const char *text, struct irl_arena *arena);
