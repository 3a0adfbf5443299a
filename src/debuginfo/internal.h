// What the files of the debug info layer share.
#pragma once

#include "irlens/debuginfo.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <gelf.h>

/** A DIE that can enclose a declaration. DIEs are known by their address in the mapped file. */
struct irl_container {
    unsigned char *start, *end;
    int parent;                // index, or -1
    bool closed;               // a function whose inside has not been walked
    struct irl_outline *inner; // the walk of that inside
};

struct irl_outline {
    IRL_VEC(struct irl_container) containers; // by start
};

struct irl_code_range {
    uint64_t low, high;
    void *owner; // a unit, or the address of a function's DIE
};

typedef IRL_VEC(struct irl_code_range) irl_code_ranges;

struct irl_unit {
    struct irl_module *module;
    Dwarf_Die skeleton; // has the ranges and the lines
    Dwarf_Die root;     // has the rest: the same DIE unless the unit is split
    struct irl_outline outline;
    irl_code_ranges functions;
    bool outlined, indexed, functions_opened;
};

struct irl_debug {
    Dwfl *dwfl;
    Dwfl_Callbacks callbacks;
    Dwarf *dwarf;
    const char *problem;
    bool listed;
    IRL_VEC(struct irl_unit *) units;
    irl_code_ranges ranges;
    struct irl_table unit_by_cu;
    struct irl_table names, seen_names;
    size_t indexed_count; // the units before this one are in `names`
};

/** Opens the module's debug info. `dwarf` is NULL if there is none. */
struct irl_debug *irl_debug_open(struct irl_module *module);
void irl_debug_close(struct irl_module *module);
/** Also lists the units. */
struct irl_debug *irl_debug_units(struct irl_module *module);
struct irl_unit *irl_unit_of(struct irl_module *module, Dwarf_Die *die);
/** The unit's top DIE, or NULL if it is in a file that cannot be read. */
Dwarf_Die *irl_unit_root(struct irl_unit *unit);
void irl_ranges_add(irl_code_ranges *ranges, struct irl_module *module, Dwarf_Die *die,
                    void *owner);
void irl_ranges_sort(irl_code_ranges *ranges);
void *irl_ranges_find(const irl_code_ranges *ranges, uint64_t address);

/** Walks the unit once, for its names and, with @p outline, for its containers and functions. */
void irl_unit_scan(struct irl_unit *unit, bool outline);
void irl_unit_deinit(struct irl_unit *unit);

/** Hashes of the scopes around a DIE; 0 where they are not known. */
struct irl_scope_hash {
    uint64_t plain; // without template arguments: narrows a search
    uint64_t exact; // with them: finds the copies that other units hold
};

struct irl_scope_hash irl_scope_root(void);
/** Enters @p die into the index if it defines a name. @return the scope of its children. */
struct irl_scope_hash irl_index_add(struct irl_unit *unit, Dwarf_Die *die,
                                    struct irl_scope_hash scope);

Elf_Scn *irl_elf_section(Elf *elf, const char *name);
void irl_symbols_destroy(struct irl_symbols *symbols);
void irl_builtins_init(struct irl_modules *modules);
/** Adds @p name, with `long` for g++'s `long int` and so on, as clang and the demangler write. */
void irl_add_usual_name(struct irl_buf *into, const char *name);
bool irl_tag_is_class(int tag);
/** Whether the DIE's name leaves out template arguments (-gsimple-template-names). */
bool irl_die_lacks_arguments(Dwarf_Die *die, const char *name);
/** The DIE that @p die completes or instantiates, in its place among namespaces and classes. */
Dwarf_Die irl_die_declaration(Dwarf_Die *die);
bool irl_die_is_closure(Dwarf_Die *die);
