// Static members, which expressions may name although they are no rows.
#include "statics.h"

#include <dwarf.h>

// DWARF 4 declares one as a member, and DWARF 5 as a variable.
static bool find_declaration(struct irl_type *type, const char *name, Dwarf_Die *ret)
{
    IRL_DIE_EACH(child, &type->die)
        if ((dwarf_tag(&child) == DW_TAG_member || dwarf_tag(&child) == DW_TAG_variable) &&
            dwarf_hasattr(&child, DW_AT_declaration) && irl_equal(dwarf_diename(&child), name)) {
            *ret = child;
            return true;
        }
    return false;
}

static bool find_own(struct irl_stop *stop, struct irl_type *type, const char *name,
                     struct irl_value *ret)
{
    struct irl_found found = {type->module};
    if (type->kind != IRL_TYPE_STRUCT || !type->module || !find_declaration(type, name, &found.die))
        return false;
    struct irl_name_query query = {.kind = IRL_NAME_VALUE,
                                   .name = irl_die_name(found.module, &found.die)};
    struct irl_found definition;
    if (!dwarf_hasattr(&found.die, DW_AT_const_value) &&
        irl_modules_find(stop->modules, &query, &definition))
        found = definition;
    struct irl_variable variable =
        irl_global_variable(stop, stop->thread, found.module, &found.die);
    *ret = (struct irl_value){.type = variable.type, .place = variable.place};
    return true;
}

static bool find_in_class(struct irl_stop *stop, struct irl_type *type, const char *name,
                          struct irl_value *ret)
{
    if (!type)
        return false;
    if (find_own(stop, irl_type_real(type), name, ret))
        return true;
    IRL_EACH(base, &irl_type_layout(type)->bases)
        if (find_own(stop, base->type, name, ret))
            return true;
    return false;
}

bool irl_static_member(struct irl_viewer *viewer, struct irl_node *node, const char *name,
                       struct irl_value *ret)
{
    const struct irl_node *target = irl_node_object(node);
    return find_in_class(viewer->stop, target->object.type, name, ret) ||
           find_in_class(viewer->stop, target->real.type, name, ret) ||
           find_in_class(viewer->stop, node->value.type, name, ret);
}
