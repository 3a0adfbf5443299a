// What a stripped module still tells of its functions. RTTI names its vtables, the unwinder's index
// says where each function starts, and code leads to the functions and the texts that it uses.
// All is read from the file, since the loader may not have relocated the module yet. Addresses are
// those at run time.
#pragma once

#include "irlens/debuginfo.h"

struct irl_stripped;

/** A class that has RTTI. */
struct irl_vtable {
    const char *mangled; // its name, as in `_ZTS...`; it lasts as long as the module
    uint64_t address;    // of its first function's slot
};

typedef IRL_VEC(struct irl_vtable) irl_vtables;

/** NULL if the module lacks what is needed. Results last until it is destroyed. */
struct irl_stripped *irl_stripped_create(struct irl_module *module);
void irl_stripped_destroy(struct irl_stripped *stripped);

static inline void irl_stripped_destroy_at(struct irl_stripped **stripped)
{
    irl_stripped_destroy(*stripped);
}
#define IRL_AUTO_STRIPPED IRL_CLEANUP(irl_stripped_destroy_at) struct irl_stripped

const irl_vtables *irl_stripped_vtables(struct irl_stripped *stripped);
/** The first whose mangled name fits @p pattern, or 0. */
uint64_t irl_stripped_vtable(struct irl_stripped *stripped, const char *pattern);
/** The function in a slot of a vtable; 0 if there is none. */
uint64_t irl_stripped_virtual(struct irl_stripped *stripped, uint64_t vtable, size_t slot);

/** The bytes from the start of @p function to that of the next; 0 if none starts there. */
uint64_t irl_stripped_size(const struct irl_stripped *stripped, uint64_t function);
/** The functions that @p function calls, jumps to or takes the address of, in its order. */
irl_addresses irl_stripped_callees(struct irl_stripped *stripped, uint64_t function);
/** Whether its code has an address from @p first to @p last. */
bool irl_stripped_uses(struct irl_stripped *stripped, uint64_t function, uint64_t first,
                       uint64_t last);
/** Whether its code has the address of a constant that reads @p text. */
bool irl_stripped_uses_text(struct irl_stripped *stripped, uint64_t function, const char *text);
/** All functions for which that holds. It reads all of the module's code. */
irl_addresses irl_stripped_users_of_text(struct irl_stripped *stripped, const char *text);

/**
 * Makes irl_module_function() or irl_module_object() give what has been found in such a way.
 * Searches by address, and lists of the module's symbols, do not have it.
 */
void irl_module_recover_symbol(struct irl_module *module, const char *symbol, uint64_t address);
/** The address that was given for @p symbol, or 0. */
uint64_t irl_module_recovered(const struct irl_module *module, const char *symbol);
