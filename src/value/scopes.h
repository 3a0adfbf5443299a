// What the files of name lookup share.
#pragma once

#include "irlens/lookup.h"

/** One name that is being looked up. */
struct irl_search {
    struct irl_stop *stop;
    struct irl_frame *frame; // may be NULL
    const char *name;        // with any template arguments
    const char *bare;        // without them
    enum irl_wanted wanted;
    const irl_strings *mentioned; // if set, a function of another unit must name one of these
};

static inline struct irl_meaning irl_unknown_meaning(const char *why)
{
    return (struct irl_meaning){IRL_MEANS_UNKNOWN, .text = why};
}

struct irl_search irl_search_for(struct irl_stop *stop, struct irl_frame *frame, const char *name,
                                 enum irl_wanted wanted);
/** Adds one declaration to those that the same scope has given so far. */
void irl_search_add(const struct irl_search *search, struct irl_module *module, Dwarf_Die die,
                    struct irl_meaning *into);
/** Whether @p die is declared further down in the file than the frame stands. */
bool irl_is_declared_later(const struct irl_frame *frame, struct irl_module *module,
                           Dwarf_Die *die);

typedef IRL_VEC(struct irl_namespace *) irl_namespaces;

/** Adds what a namespace and those inline in it declare, in any unit. */
void irl_search_namespace(const struct irl_search *search, struct irl_namespace *space,
                          struct irl_meaning *into);
/** As after `space::`. */
struct irl_meaning irl_search_qualified(const struct irl_search *search,
                                        struct irl_namespace *space);
/** From @p space outwards. @p used has those that the blocks on the way there nominate. */
struct irl_meaning irl_search_outwards(const struct irl_search *search, struct irl_namespace *space,
                                       irl_namespaces used);
/** The namespace that a using-directive or an alias leads to, or NULL. */
struct irl_namespace *irl_namespace_named_by(struct irl_namespace *global,
                                             struct irl_module *module, Dwarf_Die die);
/** Adds the functions and variables of a namespace that symbols show other units to have. */
void irl_search_symbols(const struct irl_search *search, struct irl_namespace *space,
                        struct irl_meaning *into);
/**
 * As irl_lookup_member(), but for the bases that depend on template parameters.
 * @param[out] in_doubt The result is from a base that may be one of those.
 */
struct irl_meaning irl_search_own_class(const struct irl_search *search, struct irl_type *class,
                                        bool *in_doubt);
/** A constant or a type that only the source of @p class has. It still hides others. */
struct irl_meaning irl_search_omitted_member(const struct irl_search *search,
                                             struct irl_type *class);
/** The same in a namespace whose braces are around the frame's function. */
struct irl_meaning irl_search_omitted_in(const struct irl_search *search,
                                         struct irl_namespace *space);
/** A variable of the function around the frame's. Only a constant needs no capture. */
struct irl_meaning irl_uncaptured_meaning(const struct irl_search *search, Dwarf_Die *variable);
/** The enumerator that a `using enum` brings in. */
struct irl_meaning irl_search_used_enum(const struct irl_search *search, const char *path);

typedef IRL_VEC(const struct irl_definition *) irl_definitions;

/** The children of a function, a block or a class that may declare something. */
irl_dies *irl_declarations_in(struct irl_modules *modules, Dwarf_Die *scope);
/** The template parameters of a function, by the names that its definition gives them. */
struct irl_meaning irl_search_function_parameters(const struct irl_search *search,
                                                  Dwarf_Die *function);
/** Those of a class, by the names that they have within the definitions @p inner. */
struct irl_meaning irl_search_class_parameters(const struct irl_search *search,
                                               struct irl_type *class,
                                               const irl_definitions *inner);
/** A name with no `::`, from the frame. @p past_classes leaves out members, as operators do. */
struct irl_meaning irl_search_unqualified(const struct irl_search *search, bool past_classes);
