// From a line of source, or a function's name as users write it, to the addresses in one module at
// which a breakpoint stops. They are those that GDB chooses. No process is needed.
#pragma once

#include "irlens/debuginfo.h"

struct irl_code_location {
    uint64_t address; // at run time; past the prologue if the spec names a function's start
    const char *file; // as irl_line has it; NULL without debug info
    int line;         // to show: the line of the code at `address`; 0 without debug info
    size_t depth;     // of inlined calls that the stop is in: 0 for the function itself
    bool is_resolver; // `address` is the first instruction of an ifunc's resolver
    bool has_abi_tag; // the function that was asked for by name has one
};

typedef IRL_VEC(struct irl_code_location) irl_code_locations;

// Both add to @p into, which grows in @p arena, by address and with no address twice. They give up
// when irl_interrupted(). They read a separate debug file too, but do not download that of a system
// library unless its symbols have the function.

/**
 * One location for each function, inlined copy and block that has code for the line, or for the
 * next line that has code. @p file is a whole path or its last parts, as the compiler spelled it.
 * @return that line, or 0. Of several modules, GDB keeps those that give the lowest.
 */
int irl_linespec_line(struct irl_module *module, const char *file, int line,
                      struct irl_arena *arena, irl_code_locations *into);

/**
 * One location for each overload, template instance and inlined copy that @p name fits: `f`,
 * `ns::C::f`, `::f`, `f(int) const`, `f<int>`, `C::~C`, `operator<<`, `file.cc:f`, or a symbol.
 */
void irl_linespec_function(struct irl_module *module, const char *name, struct irl_arena *arena,
                           irl_code_locations *into);

/**
 * Where a step into the function at @p address stops: past its prologue if it is unoptimised, else
 * at its start. @p address itself if no function is known there.
 */
uint64_t irl_module_function_body(struct irl_module *module, uint64_t address);
/** Whether the function at @p address sets up a frame pointer, as all unoptimised ones do. */
bool irl_module_function_has_frame(struct irl_module *module, uint64_t address);
