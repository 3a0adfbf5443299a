// What namespaces and classes declare, by name. All of it lives as long as the modules.
#pragma once

#include "irlens/debuginfo.h"

#include <dwarf.h>

/** One of the declarations that a scope has for a name. */
struct irl_declared {
    const struct irl_declared *next;
    Dwarf_Die die;
};

/** All the pieces of a namespace that one unit has. */
struct irl_namespace {
    const char *name;   // its own; NULL for the global and the anonymous ones
    const char *prefix; // of its members' names: "geo::", or ""
    struct irl_namespace *parent;
    struct irl_module *module;
    struct irl_unit *unit;
    IRL_VEC(struct irl_namespace *) inlined; // the inline and anonymous ones inside it
    IRL_VEC(Dwarf_Die) directives;           // `using namespace`
    bool is_inline;
};

/** The name under which a class has all its conversion functions. */
#define IRL_CONVERSIONS "operator T"

/** The length of a DIE's own name without its template arguments. */
size_t irl_bare_name_length(const char *name);
/** Anonymous namespaces count. */
bool irl_namespace_is_inline(Dwarf_Die *die);
/** Walks the unit's namespaces on first use. */
struct irl_namespace *irl_global_namespace(struct irl_unit *unit);
/** The namespace that @p die, which may be of any unit of @p module, is or is inside. */
struct irl_namespace *irl_namespace_around(struct irl_namespace *global, struct irl_module *module,
                                           Dwarf_Die *die);
/** With the enumerators of its plain enums, and its using-declarations. */
const struct irl_declared *irl_namespace_declares(struct irl_namespace *space, const char *name);
/** The same for a class or an enum, without its bases and its template parameters. */
const struct irl_declared *irl_type_declares(struct irl_type *type, const char *name);
/** The name that @p die declares; for a using-declaration, that of its target. May be NULL. */
const char *irl_declared_name(struct irl_module *module, Dwarf_Die *die);
/** The unit that has @p die. */
struct irl_unit *irl_die_unit(struct irl_module *module, Dwarf_Die *die);
/** Where the code of a declared function starts in the declaration's own unit, or 0. */
uint64_t irl_function_in_unit(struct irl_module *module, Dwarf_Die *declaration);

// ---- What debug info leaves out, from the source file if that can be read ----

enum irl_answer { IRL_NO, IRL_YES, IRL_CANNOT_TELL };

/** Whether the file that declares @p die is no newer than its module. */
bool irl_source_is_current(struct irl_module *module, Dwarf_Die *die);
/** What follows the `=` in the definition of a variable, or NULL. */
const char *irl_initialiser_of(struct irl_arena *arena, struct irl_module *module,
                               Dwarf_Die *variable);
/** Whether a header, or its own file before @p line, declares a function as its definition does. */
bool irl_has_prototype(struct irl_module *module, Dwarf_Die *function, int line);
/** Whether a class is known to be defined under a `#pragma pack`. */
bool irl_is_written_packed(struct irl_type *class);
/** Whether an enum states its underlying type, as in `enum Flags : unsigned`. */
enum irl_answer irl_enum_is_fixed(struct irl_type *type);
/** Whether the block that declares @p die is known to end before @p line of the same file. */
bool irl_block_ends_before(struct irl_module *module, Dwarf_Die *die, int line);

/** A statement that gives a name to what is defined elsewhere. */
struct irl_using {
    enum {
        IRL_USING_DECLARATION, // using path;
        IRL_USING_DIRECTIVE,   // using namespace path;
        IRL_USING_ENUM,        // using enum path;
        IRL_USING_ALIAS,       // using name = path; or a typedef
        IRL_USING_EXTERN,      // extern int name;
    } kind;
    const char *path, *name; // as they are written; the name is otherwise the end of the path
    int line;
    bool is_in_scope;
};

typedef IRL_VEC(struct irl_using) irl_usings;

/**
 * Those of @p function, as seen from @p line. g++ gives each the line on which its block ends, and
 * leaves out the declarations in a template.
 */
const irl_usings *irl_function_usings(struct irl_module *module, Dwarf_Die *function, int line);

/** The definition of a class or a function, as it is written. */
struct irl_definition {
    const char *file, *start, *name, *body; // in the text of the file; `body` is at its brace
    irl_strings parameters;                 // the names in all its `template <...>`; "" for none
    size_t own_parameters;                  // where those of the last `template` start
    bool is_template, is_friend;
};

/** NULL if the source is missing, or does not have it at that line. */
const struct irl_definition *irl_definition_of(struct irl_module *module, Dwarf_Die *die);
/** The arguments that the head of a definition writes after the class template @p name. */
bool irl_written_arguments(struct irl_arena *arena, const struct irl_definition *definition,
                           const char *name, irl_strings *ret);
/** The items of the list that starts with the `<` at @p open. Returns its `>`, or NULL. */
const char *irl_split_arguments(struct irl_arena *arena, const char *open, irl_strings *ret);
/** Whether the direct base number @p index of @p count depends on a template parameter. */
enum irl_answer irl_base_is_dependent(struct irl_type *class, struct irl_type *base, size_t index,
                                      size_t count);
/** The name of the class that a friend is defined in, and the brace that opens its body. */
const char *irl_class_around(struct irl_arena *arena, const struct irl_definition *definition,
                             const char **body);

/** A static, a type or an enumerator in a class. */
struct irl_written_member {
    const char *name;
    const char *type, *initialiser; // of a constant; either may be NULL
};

/** What a class or a namespace declares that compilers may leave out. */
struct irl_scope_text {
    irl_usings usings; // declarations, and `using enum`
    IRL_VEC(struct irl_written_member) members;
};

const struct irl_scope_text *irl_class_text(struct irl_type *class);
/** What the braces of a named namespace that are around a definition declare before it. */
const struct irl_scope_text *irl_namespace_text(struct irl_namespace *space,
                                                const struct irl_definition *inside);
