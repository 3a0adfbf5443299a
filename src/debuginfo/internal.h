// What the files of the debug info layer share.
#pragma once

#include "skim.h"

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

struct irl_line_row {
    uint64_t address; // in the file
    uint32_t file, line, column;
    bool statement, prologue_end;
    bool end; // of a sequence: the first address after it
};

typedef IRL_VEC(struct irl_line_row) irl_line_rows;

struct irl_line_file {
    const char *name, *directory; // as the table spells them; directory: "" for the compiler's own
    const char *path;
};

typedef IRL_VEC(struct irl_line_file) irl_line_files;

struct irl_unit {
    struct irl_module *module;
    Dwarf_Die skeleton; // has the ranges and the lines
    Dwarf_Die root;     // has the rest: the same DIE unless the unit is split
    struct irl_outline outline;
    irl_code_ranges ranges, functions; // ranges: read on first use
    struct irl_skimmer skimmer;        // open once it is walked
    irl_line_rows lines;
    irl_line_files files;            // of the line table; `path` is set on first use
    IRL_VEC(uint32_t) inlined_names; // hashes, of the functions that have copies inlined in it
    bool walked;                     // for its containers and functions
    bool outlined;                   // for its names too
    bool functions_opened, lines_read, inlined_names_read;
    bool has_location_lists, location_lists_sought;
};

typedef IRL_VEC(struct irl_unit *) irl_units;

struct irl_sections {
    Dwarf *dwarf;
    struct irl_bytes units[2]; // .debug_info and .debug_types
    struct irl_unit_bytes common;
};

struct irl_debug {
    Dwfl *dwfl; // owns `dwarf`; NULL if that was read from the module's own Elf
    Dwfl_Callbacks callbacks;
    Dwarf *dwarf, *retired;
    const char *problem;
    bool listed, download_ended;
    bool lacks_shared; // the file to which dwz has moved names and types: only lines can be read
    Dwarf *last_split; // whose type units have been listed: a .dwp file serves every unit
    irl_units units;
    struct irl_table units_by_bucket; // of addresses: those that have code in it
    struct irl_table unit_by_cu, unit_by_offset;
    struct irl_sections sections; // of the file that was last read
    struct irl_bytes line_section, line_strings;
    struct irl_table names, seen_names;
    size_t walked_size; // of the units that have been walked since their pages were last released
    size_t indexed_count, indexed_size; // the units before this one are in `names`; their bytes
};

/** Opens the module's debug info. `dwarf` is NULL if there is none. */
struct irl_debug *irl_debug_open(struct irl_module *module);
void irl_debug_close(struct irl_module *module);
/** Leaves the module with no debug info, and frees nothing that a DIE or a type points to. */
void irl_debug_retire(struct irl_module *module);
/** Has irl_modules_check_files() look at the file of @p elf, which may be NULL. */
void irl_module_watch(struct irl_module *module, Elf *elf, bool is_own);
void irl_module_unwatch(struct irl_module *module);
/** Also lists the units. */
struct irl_debug *irl_debug_units(struct irl_module *module);
struct irl_unit *irl_unit_of(struct irl_module *module, Dwarf_Die *die);
/** The unit's top DIE, or NULL if it is in a file that cannot be read. */
Dwarf_Die *irl_unit_root(struct irl_unit *unit);
/** Whether a range of addresses in the file is of code that the linker has kept. */
bool irl_range_is_code(struct irl_module *module, uint64_t low, uint64_t high);
void irl_ranges_add(irl_code_ranges *ranges, struct irl_module *module, Dwarf_Die *die,
                    void *owner);
void irl_ranges_sort(irl_code_ranges *ranges);
void *irl_ranges_find(const irl_code_ranges *ranges, uint64_t address);

struct irl_bytes irl_section_bytes(Elf *elf, const char *name);
/** `.debug_STEM`, under any of its names. */
struct irl_bytes irl_debug_section(Dwarf *dwarf, const char *stem);
/** Gives the pages that a long scan has touched back to the system. They stay readable. */
void irl_release_pages(Elf *elf, struct irl_bytes bytes);
/** Likewise those that a walk over the DIEs of many units touches. */
void irl_release_unit_pages(struct irl_debug *debug);

/** Walks the unit once, for its containers, its functions and all its names. */
void irl_unit_outline(struct irl_unit *unit);
/** Adds the paths in the line table of @p unit. */
void irl_unit_files(struct irl_unit *unit, struct irl_arena *arena, irl_strings *into);
void irl_unit_deinit(struct irl_unit *unit);
/** The unit's line table, by address. Empty for NULL. */
const irl_line_rows *irl_unit_rows(struct irl_unit *unit);
/** Whether g++ or gcc compiled it. */
bool irl_unit_is_from_gcc(struct irl_unit *unit);

/** Adds each inlined copy of the functions with this irl_simple_name(). It reads on every core. */
void irl_module_inlined_calls(struct irl_module *module, const char *simple_name,
                              struct irl_arena *arena, irl_dies *into);
/** How many inlined calls there are around @p address, down to and with @p call. */
size_t irl_inlined_call_depth(struct irl_module *module, Dwarf_Die *call, uint64_t address);

// ---- The name index ----

/** Hashes of the scopes around a DIE; 0 where they are not known. */
struct irl_scope_hash {
    uint64_t plain; // without template arguments: narrows a search
    uint64_t exact; // with them: finds the copies that other units hold
    bool in_template;
};

struct irl_index_entry {
    struct irl_index_entry *next; // with the same kind and simple name
    void *die;
    struct irl_unit *unit;
    uint64_t plain_scope;
};

/** The names that one thread has found, until the inspector thread puts them in the index. */
struct irl_name_collector {
    struct irl_unit *unit; // that is being walked
    bool thorough;         // with the typedefs and constants of each instance of a template
    IRL_VEC(struct irl_collected_name) names;
};

#define IRL_ANONYMOUS "(anonymous namespace)"
#define IRL_ROOT_SCOPE ((struct irl_scope_hash){1, 1})

/** Adds the names of the unit that @p skimmer has open. Any thread may, while the index is not
 * being added to. */
void irl_collect_unit_names(struct irl_name_collector *collector,
                            const struct irl_skimmer *skimmer);
/** Adds @p die if it defines a name. @return the scope of its children. */
struct irl_scope_hash irl_collect_name(struct irl_name_collector *collector,
                                       const struct irl_skimmer *skimmer,
                                       const struct irl_skimmed *die, struct irl_scope_hash scope);
/** Moves the names into the index, and frees the collector's list. */
void irl_index_names(struct irl_name_collector *collector);
/** Indexes some more units, on every core. False if none was left. */
bool irl_index_more(struct irl_module *module);

/** Adds, on the heap, the units in which .debug_names or .gdb_index puts a name. A hint only. */
void irl_accelerator_units(struct irl_module *module, const char *qualified, const char *own,
                           irl_units *into);
/** Likewise those that have a constructor or destructor of a class. */
void irl_home_units(struct irl_module *module, const char *qualified, irl_units *into);

Elf_Scn *irl_elf_section(Elf *elf, const char *name);
void irl_symbols_destroy(struct irl_symbols *symbols);
/** Whether a symbol is in this outermost scope, spelled as it is mangled: "3geo". */
bool irl_symbols_have_scope(struct irl_module *module, const char *scope);
void irl_builtins_init(struct irl_modules *modules);
/** Adds @p name, with `long` for g++'s `long int` and so on, as clang and the demangler write. */
void irl_add_usual_name(struct irl_buf *into, const char *name);
/** Adds the parts of a function's name that `::` joins. */
void irl_name_components(struct irl_arena *arena, const char *name, irl_strings *into);
/** What follows the function's name in @p signature: its parameters and qualifiers, or "". */
const char *irl_function_parameters(const char *signature);
bool irl_tag_is_class(int tag);
bool irl_tag_is_template_parameter(int tag);

bool irl_die_is_closure(Dwarf_Die *die);
