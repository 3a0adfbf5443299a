// A program's files: symbols, units, lines and types. Everything is read on first use, lives as
// long as its struct irl_modules, and is for the inspector thread alone.
#pragma once

#include "irlens/base.h"

#include <elfutils/libdw.h>

// ---- Types ----

enum irl_type_kind {
    IRL_TYPE_VOID,
    IRL_TYPE_BOOL,
    IRL_TYPE_INT,
    IRL_TYPE_CHAR,
    IRL_TYPE_ENUM,
    IRL_TYPE_FLOAT,
    IRL_TYPE_COMPLEX,
    IRL_TYPE_POINTER,
    IRL_TYPE_REFERENCE,
    IRL_TYPE_MEMBER_POINTER,
    IRL_TYPE_ARRAY,
    IRL_TYPE_STRUCT, // classes and unions too
    IRL_TYPE_FUNCTION,
    IRL_TYPE_ALIAS, // a typedef or a qualifier
    IRL_TYPE_TEXT,  // a string that exists only in irlens
};

/** The way to a virtual base, whose place only the object's vtable knows. */
struct irl_virtual_hop {
    const struct irl_virtual_hop *before;
    uint64_t offset; // of the class that inherits it, from where `before` ends
    uint64_t slot;   // how far below that class's vtable pointer the distance is stored
};

/** A data member, or a base class. */
struct irl_field {
    const char *name;     // unique among the fields of its class
    const char *declared; // as in the source
    struct irl_type *type, *owner;
    const struct irl_virtual_hop *hop;
    uint64_t offset; // after `hop`
    uint8_t bit_offset, bit_size;
    bool is_public_base; // of `owner`
};

/** A class with its bases and anonymous unions flattened. */
struct irl_layout {
    IRL_VEC(struct irl_field) fields, bases; // bases: direct and indirect, each before its own
    const char *missing_base;                // one that no module defines
    bool polymorphic;
};

struct irl_enumerator {
    const char *name;
    uint64_t value;
};

struct irl_type {
    enum irl_type_kind kind;
    uint64_t size, count;    // count: of an array
    struct irl_type *target; // pointee, element, result, or what an alias stands for
    bool is_signed, is_union, is_vector, declared_only, unbounded;
    struct irl_modules *modules;
    struct irl_module *module; // NULL for a type that irlens made
    Dwarf_Die die, bound;      // bound: the subrange of an array whose length is known at run time

    // Private.
    const char *name, *canonical, *qualifier;
    struct irl_type *definition, *pointer, *qualified[2], *references[2];
    unsigned searched_in; // 1 + the generation of modules that had no definition
    struct irl_layout *layout;
    IRL_VEC(struct irl_enumerator) enumerators;
};

enum irl_builtin {
    IRL_VOID,
    IRL_BOOL,
    IRL_CHAR,
    IRL_I8,
    IRL_U8,
    IRL_I16,
    IRL_U16,
    IRL_I32,
    IRL_U32,
    IRL_I64,
    IRL_U64,
    IRL_F32,
    IRL_F64,
    IRL_SIGNED_CHAR,
    IRL_UNSIGNED_CHAR,
    IRL_WCHAR,
    IRL_CHAR8,
    IRL_CHAR16,
    IRL_CHAR32,
    IRL_LONG_LONG,
    IRL_UNSIGNED_LONG_LONG,
    IRL_I128,
    IRL_U128,
    IRL_F16,
    IRL_BF16,
    IRL_LONG_DOUBLE,
    IRL_F128,
    IRL_NULLPTR,
    IRL_TEXT,
    IRL_REGISTER, // a word that is shown in hex
    IRL_BUILTIN_COUNT
};

struct irl_type *irl_type_builtin(struct irl_modules *modules, enum irl_builtin which);
struct irl_type *irl_type_integer(struct irl_modules *modules, uint64_t size, bool is_signed);
struct irl_type *irl_type_pointer_to(struct irl_type *type);
struct irl_type *irl_type_reference_to(struct irl_type *type, bool to_rvalue);
enum { IRL_CONST = 1, IRL_VOLATILE = 2 };
/** Which of those two it has, through typedefs. An array has its element's. */
unsigned irl_type_qualifiers(struct irl_type *type);
struct irl_type *irl_type_qualified(struct irl_type *type, unsigned qualifiers);
/** An array type that lives in @p arena. */
struct irl_type *irl_type_array_of(struct irl_arena *arena, struct irl_type *element,
                                   uint64_t count);
/** A class with no debug info behind it, to be filled by irl_type_add_field(). */
struct irl_type *irl_type_make_struct(struct irl_modules *modules, const char *name, uint64_t size);
void irl_type_add_field(struct irl_type *type, const char *name, struct irl_type *of,
                        uint64_t offset);
struct irl_type *irl_type_from_die(struct irl_module *module, Dwarf_Die *die);
/** The type that @p die has (DW_AT_type); void if none. */
struct irl_type *irl_type_of_die(struct irl_module *module, Dwarf_Die *die);

/** Without typedefs and qualifiers. */
struct irl_type *irl_type_strip(struct irl_type *type);
/** Stripped and, if only declared, replaced by its definition from any module. May search long. */
struct irl_type *irl_type_real(struct irl_type *type);
uint64_t irl_type_size(struct irl_type *type);
uint64_t irl_type_alignment(struct irl_type *type);
/** False for a packed class whose layout suits several alignments: g++ does not state it. */
bool irl_type_alignment_is_known(struct irl_type *type);
const char *irl_type_name(struct irl_type *type);
/** The stripped type's name, in the spelling of irl_canonical_name(). */
const char *irl_type_canonical(struct irl_type *type);
/** Never NULL: what is not a defined class has an empty layout. */
const struct irl_layout *irl_type_layout(struct irl_type *type);
/** The same, but a base whose definition takes a long search is left missing. */
const struct irl_layout *irl_type_quick_layout(struct irl_type *type);
const struct irl_field *irl_type_field(struct irl_type *type, const char *name);
/** The class itself (at offset 0) or its first base whose canonical name fits @p pattern. */
bool irl_type_base(struct irl_type *type, const char *pattern, struct irl_field *ret);
/** The type that is template argument @p index, with packs expanded, or NULL. */
struct irl_type *irl_type_argument(struct irl_type *type, size_t index);
const struct irl_enumerator *irl_type_enumerators(struct irl_type *type, size_t *count);
bool irl_type_is_closure(struct irl_type *type);

// ---- Names ----

/** Adds the one spelling that compilers, the demangler and engines agree on after this. */
void irl_canonical_name(struct irl_buf *into, const char *name);
/** The last component of a qualified name, without template arguments or parameters. */
const char *irl_simple_name(struct irl_arena *arena, const char *name);
/** The C++ name of a symbol; the symbol itself if it has none. */
const char *irl_demangle(struct irl_arena *arena, const char *symbol);
/** @p signature without its result type, parameters and trailing qualifiers. */
const char *irl_function_name(struct irl_arena *arena, const char *signature);
/** Adds @p name, with an ellipsis for whatever is inside more than @p kept brackets. */
void irl_add_outer_name(struct irl_buf *into, const char *name, int kept);
/** @p name, which may be NULL, without an anonymous namespace at its start. */
const char *irl_without_anonymous(const char *name);
/** The end of the template argument that starts at @p text. */
const char *irl_argument_end(const char *text);

// ---- Modules ----

struct irl_symbol {
    const char *name;
    uint64_t address; // in the file; for a thread-local, in its block
    uint32_t size;
    uint8_t type; // STT_*
};

struct irl_segment {
    uint64_t address, size, offset, file_size, alignment; // as in the file
    uint32_t type, flags;                                 // PT_*, PF_*
};

struct irl_module {
    struct irl_modules *owner;
    const char *path, *name; // as the program knows it, and its last part
    const char *file;        // the local file; NULL for an image read from memory
    const char *directory;   // in which a relative `path` was found, in a local process; or NULL
    const char *problem;     // why there is no usable file, or NULL
    const char *change;      // which of its files was overwritten after it was opened, or NULL
    uint64_t bias, low, high, link_map;
    uint64_t entry; // in the file
    unsigned machine;
    IRL_VEC(struct irl_segment) segments;
    const uint8_t *build_id;
    size_t build_id_size;
    uint64_t build_id_address; // in the file
    bool reported;             // its problem has been shown to the user

    // Private.
    Elf *elf, *retired_elf;
    IRL_VEC(struct irl_watched_file *) watched;
    uint64_t device, inode; // of the file that `elf` has mapped
    Dwarf_CFI *cfi;
    struct irl_module *unindexed; // a copy of its .eh_frame, once the index has failed; or NULL
    struct irl_table frame_rules, scopes; // by the addresses in the file that were asked about
    struct irl_symbols *symbols;
    struct irl_debug *debug;
    struct irl_table homes;
    bool homes_read;
};

struct irl_modules {
    struct irl_arena arena;
    IRL_VEC(struct irl_module *) loaded, all; // loaded: in the loader's order, the executable first
    unsigned generation;                      // changes with `loaded`
    IRL_VEC(struct irl_module *) generated;   // by a JIT: those that this stop has come across
    char *debug_path;
    struct irl_type builtins[IRL_BUILTIN_COUNT];
    struct irl_table types, die_names;
    struct irl_table lookups; // what was worked out about scopes, under hashes of the questions
    uint64_t next_check;      // the time from which the files are looked at again
    unsigned faults;          // irl_mapping_faults() when they last were
    struct irl_table vtables; // for the layers above: what each was found to be for
};

/** The key in `lookups` for the answer to @p question about @p subject, such as a type or a DIE. */
static inline uint64_t irl_lookup_key(const void *subject, const char *question)
{
    return irl_hash((uintptr_t)subject, question, strlen(question));
}

/** @param debug_dirs Searched for separate debug files before the system's places. */
struct irl_modules *irl_modules_create(const irl_strings *debug_dirs);
void irl_modules_destroy(struct irl_modules *modules);
/**
 * Stops using each file that has been overwritten in place, and sets its module's `change`. What
 * has been worked out from it is void, and its names read as "". @return whether there was any.
 */
bool irl_modules_check_files(struct irl_modules *modules);
/** The `change` of the module that @p type is from. */
const char *irl_type_change(struct irl_type *type);
struct irl_module *irl_modules_at(const struct irl_modules *modules, uint64_t address);

/** Opens @p file. A failure is left in `problem`. The caller adds the module to `loaded`. */
struct irl_module *irl_module_open(struct irl_modules *modules, const char *path, const char *file);
/** The same for an image that has no file. @p image must outlive the module. */
struct irl_module *irl_module_open_image(struct irl_modules *modules, const char *path, char *image,
                                         size_t size);
/** The name of every module that describes generated code. */
#define IRL_GENERATED "generated code"
/** For the object file with which a JIT describes its code. The image is copied. */
struct irl_module *irl_module_open_generated(struct irl_modules *modules, const char *image,
                                             size_t size);
/** One that has nothing but unwinding rules: a copy of the .eh_frame that is at @p address. */
struct irl_module *irl_module_open_unwind_table(struct irl_modules *modules, const char *table,
                                                size_t size, uint64_t address);
void irl_module_place(struct irl_module *module, uint64_t bias);
/** Stops using the module's file, for the given reason. */
void irl_module_reject(struct irl_module *module, const char *problem);
const struct irl_segment *irl_module_segment(const struct irl_module *module, uint32_t type);
const struct irl_segment *irl_module_segment_at(const struct irl_module *module, uint64_t address);
/** Copies the page around @p address from the file, if the program cannot have changed it. */
bool irl_module_read_constant(const struct irl_module *module, uint64_t address, uint8_t *page,
                              size_t page_size);
/** The bytes of its .rodata, or NULL. */
const char *irl_module_constants(const struct irl_module *module, size_t *size);
bool irl_modules_is_code(const struct irl_modules *modules, uint64_t address);
/** The unwinding rules at a run-time address, which the module keeps; NULL if there are none. */
Dwarf_Frame *irl_module_frame_rules(struct irl_module *module, uint64_t address);

/** Whether it needs no library but the C and C++ runtimes, and can neither load one nor exec. */
bool irl_module_stands_alone(const struct irl_module *module);
/** Whether it is linked with a library whose name fits @p pattern. */
bool irl_module_needs(const struct irl_module *module, const char *pattern);
/** Whether any of a small sample of its symbols fits one of the NULL-terminated @p patterns. */
bool irl_module_sample_has_symbol(const struct irl_module *module, const char *const *patterns);

/**
 * The first place among the file's constants that starts with @p text and that @p accept, if it is
 * not NULL, agrees to; or NULL. What is found is terminated, and has a character before it.
 */
const char *irl_module_find_text(const struct irl_module *module, const char *text,
                                 bool (*accept)(const char *found));

/** Whether the file itself has debug info. Cheap: it opens none. */
bool irl_module_embeds_debug(const struct irl_module *module);
/** Whether debug info can be read, from the file or a separate one. */
bool irl_module_has_debug(struct irl_module *module);
/** Why debug info that exists could not be read so far, or NULL. */
const char *irl_module_debug_problem(const struct irl_module *module);

// ---- Symbols ----

const struct irl_symbol *irl_module_symbols(struct irl_module *module, size_t *count);
/** The next one whose name fits @p pattern, or NULL. @param cursor 0 for the first call. */
const struct irl_symbol *irl_module_next_symbol(struct irl_module *module, const char *pattern,
                                                size_t *cursor);
/** All, with those of a separate debug file. Later searches see these too. */
const struct irl_symbol *irl_module_all_symbols(struct irl_module *module, size_t *count);
/** Up to @p limit symbols that cover a run-time address; folded functions have several. */
size_t irl_module_symbols_at(struct irl_module *module, uint64_t address,
                             const struct irl_symbol **ret, size_t limit);
/** The symbol that covers @p address, and where it starts; NULL if none. */
const char *irl_modules_symbol_at(struct irl_modules *modules, uint64_t address, uint64_t *start);
/** The run-time address of a data object or a function, or 0. */
uint64_t irl_module_object(struct irl_module *module, const char *symbol);
uint64_t irl_module_function(struct irl_module *module, const char *symbol);
/** The same in the first module that defines it, which is the one that the loader binds. */
uint64_t irl_modules_object(struct irl_modules *modules, const char *symbol);
uint64_t irl_modules_function(struct irl_modules *modules, const char *symbol);

/** The symbol whose address the loader puts in @p slot, or NULL.
 * @param[out] own The module's own definition of it, or 0. */
const char *irl_module_import(struct irl_module *module, uint64_t slot, uint64_t *own);

// ---- Units, lines and DIEs ----

struct irl_unit;

struct irl_line {
    const char *file; // as the compiler spelled it, joined to its directory
    int line, column;
    uint64_t start, end; // run-time addresses of the code around that has this line
    bool is_statement;   // in lists: the compiler recommends it as a place to stop
};

typedef IRL_VEC(struct irl_line) irl_lines;

struct irl_line_query {
    const char *file; // a whole path, or its last parts
    int line;
    bool with_neighbours; // also the nearest line with a statement on each side
};

struct irl_unit *irl_module_unit_at(struct irl_module *module, uint64_t address);
/** The concrete function at a run-time address. */
bool irl_module_function_at(struct irl_module *module, uint64_t address, Dwarf_Die *ret);

typedef IRL_VEC(Dwarf_Die) irl_dies;

/** That function, and then its blocks and inlined calls around the address. The module keeps them.
 */
const irl_dies *irl_module_scopes_at(struct irl_module *module, uint64_t address);
/** Of several lines at an address, the last that starts a statement, or @p prefer if not 0. */
bool irl_module_line_at(struct irl_module *module, uint64_t address, int prefer,
                        struct irl_line *ret);
/** The line that the instruction was made from. It is in the innermost inlined call there. */
bool irl_module_instruction_line(struct irl_module *module, uint64_t address, struct irl_line *ret);
/** Adds the starts of statements in [start, end), by address. Their `end` is not set. */
void irl_module_statements(struct irl_module *module, uint64_t start, uint64_t end,
                           struct irl_arena *arena, irl_lines *into);
/** Likewise the places to stop at on a line. It reads the list of files of every unit. */
void irl_module_find_line(struct irl_module *module, const struct irl_line_query *query,
                          struct irl_arena *arena, irl_lines *into);
size_t irl_module_unit_count(struct irl_module *module);
/** Adds the main source file of each unit. */
void irl_module_sources(struct irl_module *module, struct irl_arena *arena, irl_strings *into);
/** Calls @p visit for each variable that the unit defines outside functions. */
void irl_unit_variables(struct irl_unit *unit, void (*visit)(Dwarf_Die *die, void *arg), void *arg);

/** With namespaces, classes and template arguments. */
const char *irl_die_name(struct irl_module *module, Dwarf_Die *die);
/** The DIE that @p die completes or instantiates, in its place among namespaces and classes. */
Dwarf_Die irl_die_declaration(Dwarf_Die *die);
/** The namespace, class or function in which @p die is declared. */
bool irl_die_parent(struct irl_module *module, Dwarf_Die *die, Dwarf_Die *ret);
/** The file that an attribute such as DW_AT_call_file names, or NULL. */
const char *irl_die_file(struct irl_module *module, Dwarf_Die *die, unsigned attribute);
/** The run-time address at which an inlined call begins, or 0 if it has no code. */
uint64_t irl_inlined_call_entry(struct irl_module *module, Dwarf_Die *call);

/** Where a run-time address is in its function. DIEs are known by their `addr`. */
struct irl_nesting {
    const void *call;  // the innermost inlined call, or else the function; NULL without debug info
    const void *block; // the innermost block in that which declares something, or else `call`
    size_t depth;      // how many inlined calls there are around it
};

/** @param line If not 0, a call that is made on this line is not entered. */
struct irl_nesting irl_module_nesting_at(struct irl_module *module, uint64_t address, int line);
// These five follow DW_AT_abstract_origin and DW_AT_specification.
uint64_t irl_die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
bool irl_die_flag(Dwarf_Die *die, unsigned attribute);
bool irl_die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *ret);
/** NULL if it has none. */
const char *irl_die_string(Dwarf_Die *die, unsigned attribute);
/** The symbol of a function or a variable: its linkage name, or else its own. May be NULL. */
const char *irl_die_symbol(Dwarf_Die *die);
/** The operations of an attribute that is one DWARF expression, and no list. @return their count.
 */
size_t irl_die_expression(Dwarf_Die *die, unsigned attribute, Dwarf_Op **ret);
/** Whether a function or a block gives the addresses of its code. */
bool irl_die_has_code(Dwarf_Die *die);
/** Whether a member or a base of @p owner is public. */
bool irl_die_is_public(Dwarf_Die *die, struct irl_type *owner);
/** Whether the form of a constant has a sign. */
bool irl_attribute_is_signed(Dwarf_Attribute *attribute);
/** DW_AT_const_value as 64 bits. */
bool irl_die_constant(Dwarf_Die *die, uint64_t *ret);
#define IRL_DIE_EACH(child, parent)                                                                \
    for (Dwarf_Die child, *more_ = dwarf_child(parent, &(child)) ? NULL : &(child); more_;         \
         more_ = dwarf_siblingof(&(child), &(child)) ? NULL : more_)

// ---- Search by name ----

enum irl_name_kind { IRL_NAME_TYPE, IRL_NAME_VALUE }; // values: variables and enumerators

struct irl_name_query {
    enum irl_name_kind kind;
    const char *name;
    bool any_scope;        // the name may lack leading qualifiers
    bool indexed_only;     // do not index further units for it
    bool is_quick;         // look only where that is cheap, and not through whole modules
    struct irl_unit *near; // searched first, then the rest of its module; may be NULL
};

struct irl_found {
    struct irl_module *module;
    Dwarf_Die die;
};

/** Indexes units until the name is found. Gives up when irl_interrupted(). */
bool irl_modules_find(struct irl_modules *modules, const struct irl_name_query *query,
                      struct irl_found *ret);
/** The definition of a type by its whole name, or NULL. */
struct irl_type *irl_modules_find_type(struct irl_modules *modules, const char *name,
                                       struct irl_unit *near);
