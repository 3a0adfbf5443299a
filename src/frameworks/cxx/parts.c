// The layouts of what the library allocates: nodes, blocks and control blocks.
//
// Each fact comes from debug info where the class that owns the part leads to a description of it.
// Compilers often leave those out. The namespace in the program's symbols then tells: objects pass
// between libraries that were built years apart, so a release that moves a member of one must also
// rename that namespace. Under any other name the layout is unknown.
#include "std.h"

#include <dwarf.h>

enum { NESTING_LIMIT = 10 };

// ---- Finding a part's class ----

static struct irl_type *if_named(struct irl_viewer *viewer, struct irl_type *type,
                                 const char *names)
{
    type = irl_type_strip(type);
    if (type->kind == IRL_TYPE_POINTER)
        type = irl_type_strip(type->target);
    bool fits =
        type->kind == IRL_TYPE_STRUCT && irl_std_is_named(viewer, irl_type_canonical(type), names);
    return fits ? type : NULL;
}

// It is named by a typedef, a pointer or the argument of an allocator. Only the library's own
// members and bases are entered, since a comparator or an element may have containers of its own.
static struct irl_type *search(struct irl_viewer *viewer, struct irl_type *type, const char *names,
                               int depth)
{
    type = irl_type_strip(type);
    if (type->kind != IRL_TYPE_STRUCT || !type->module || depth > NESTING_LIMIT)
        return NULL;
    bool may_enter = irl_std_is_library_name(irl_type_canonical(type));
    IRL_DIE_EACH(child, &type->die) {
        int tag = dwarf_tag(&child);
        bool is_part = may_enter && (tag == DW_TAG_member || tag == DW_TAG_inheritance);
        if (!is_part && tag != DW_TAG_template_type_parameter && tag != DW_TAG_typedef)
            continue;
        struct irl_type *inner = irl_type_of_die(type->module, &child);
        struct irl_type *found = if_named(viewer, inner, names);
        if (!found && is_part)
            found = search(viewer, inner, names, depth + 1);
        if (found)
            return found;
    }
    return NULL;
}

struct irl_type *irl_std_inner_class(struct irl_viewer *viewer, const struct irl_std_class *class,
                                     const char *names)
{
    return search(viewer, irl_type_real(class->type), names, 0);
}

// ---- Settling a fact ----

bool irl_std_from_abi(const struct irl_probe *probe, uint64_t *ret)
{
    const struct irl_std_class *class = probe->context;
    *ret = probe->fact->candidates.first;
    return class->stable_abi;
}

struct irl_finding irl_std_settle(struct irl_viewer *viewer, const struct irl_std_class *class,
                                  const struct irl_fact *fact, struct irl_type *inner)
{
    // A search for a definition may read all of the debug info, which a stable ABI makes needless.
    if (inner && inner->declared_only && class->stable_abi)
        inner = NULL;
    struct irl_findings *findings =
        irl_findings_of(viewer->views, class->libcxx ? "libc++" : "libstdc++", !class->stable_abi);
    struct irl_probe probe = {viewer, viewer->stop, fact, .context = (void *)class};
    return irl_fact_settle(findings, &probe, inner);
}

// ---- Nodes ----

enum { BACK = IRL_STD_BACK, FRONT = IRL_STD_FRONT, PARENT, ELEMENT, NODE_FACTS };

#define AT(class, member, offset)                                                                  \
    {                                                                                              \
        "std::" class, member, .bits = 64, .derive = irl_std_from_abi, .candidates = {             \
            offset,                                                                                \
            offset                                                                                 \
        }                                                                                          \
    }

// For each shape, in libstdc++ and then in libc++. The ABI puts an element after the links, at the
// first offset that suits its alignment.
static const struct irl_fact node_facts[][2][NODE_FACTS] = {
    [IRL_STD_LIST] = {{[BACK] = AT("_List_node", "_M_prev", 8),
                       [FRONT] = AT("_List_node", "_M_next", 0),
                       [ELEMENT] = AT("_List_node", "_M_storage _M_data", 16)},
                      {[BACK] = AT("__list_node", "__prev_", 0),
                       [FRONT] = AT("__list_node", "__next_", 8),
                       [ELEMENT] = AT("__list_node", "__value_", 16)}},
    [IRL_STD_FORWARD_LIST] = {{[FRONT] = AT("_Fwd_list_node", "_M_next", 0),
                               [ELEMENT] = AT("_Fwd_list_node", "_M_storage", 8)},
                              {[FRONT] = AT("__forward_list_node", "__next_", 0),
                               [ELEMENT] = AT("__forward_list_node", "__value_", 8)}},
    // libc++'s element may start in the padding after the colour.
    [IRL_STD_TREE] = {{[BACK] = AT("_Rb_tree_node", "_M_left", 16),
                       [FRONT] = AT("_Rb_tree_node", "_M_right", 24),
                       [PARENT] = AT("_Rb_tree_node", "_M_parent", 8),
                       [ELEMENT] = AT("_Rb_tree_node", "_M_storage _M_value_field", 32)},
                      {[BACK] = AT("__tree_node", "__left_", 0),
                       [FRONT] = AT("__tree_node", "__right_", 8),
                       [PARENT] = AT("__tree_node", "__parent_", 16),
                       [ELEMENT] = AT("__tree_node", "__value_", 25)}},
    [IRL_STD_HASH] =
        {{[FRONT] = AT("_Hash_node", "_M_nxt", 0), [ELEMENT] = AT("_Hash_node", "_M_storage", 8)},
         {[FRONT] = AT("__hash_node", "__next_", 0),
          [ELEMENT] = AT("__hash_node", "__value_", 16)}},
};

const char *irl_std_links(struct irl_viewer *viewer, const struct irl_std_class *class,
                          enum irl_std_shape shape, struct irl_std_links *ret)
{
    const struct irl_fact *facts = node_facts[shape][class->libcxx];
    struct irl_type *node =
        irl_std_inner_class(viewer, class, facts[ELEMENT].class_name + strlen("std::"));
    struct irl_finding found[NODE_FACTS] = {0};
    for (size_t i = 0; i < NODE_FACTS; i++) {
        if (!facts[i].class_name)
            continue;
        found[i] = irl_std_settle(viewer, class, &facts[i], node);
        if (!irl_finding_has_value(&found[i]))
            return irl_unknown_layout(viewer->stop, &facts[i]);
    }
    *ret = (struct irl_std_links){
        .links = {[BACK] = found[BACK].value, [FRONT] = found[FRONT].value},
        .parent = found[PARENT].value,
        .element = found[ELEMENT].value,
        .element_is_aligned = found[ELEMENT].source == IRL_FACT_DESCRIBED,
    };
    return NULL;
}

// ---- The blocks of libc++'s deque ----

static const struct irl_fact block_bytes = {"std::deque", .topic = "the size of a block",
                                            .derive = irl_std_from_abi, .candidates = {4096, 4096}};

// The last argument of the iterator's template; 0 in an ABI that leaves it out.
static uint64_t stated_block_length(struct irl_viewer *viewer, const struct irl_std_class *class)
{
    enum { BLOCK_LENGTH_ARGUMENT = 5 };
    struct irl_type *iterator;
    if (irl_equal(class->name, "__deque_iterator"))
        iterator = class->type;
    else
        iterator = irl_std_inner_class(viewer, class, "__deque_iterator");
    const char *open = iterator ? strchr(irl_type_canonical(iterator), '<') : NULL;
    const char *text = open ? irl_std_argument_text(viewer, open + 1, BLOCK_LENGTH_ARGUMENT) : NULL;
    return text ? strtoull(text, NULL, 10) : 0;
}

const char *irl_std_block_length(struct irl_viewer *viewer, const struct irl_std_class *class,
                                 uint64_t element_size, uint64_t *ret)
{
    enum { FEWEST_ELEMENTS = 16 };
    *ret = stated_block_length(viewer, class);
    if (*ret)
        return NULL;
    struct irl_finding bytes = irl_std_settle(viewer, class, &block_bytes, NULL);
    if (!irl_finding_has_value(&bytes))
        return irl_unknown_layout(viewer->stop, &block_bytes);
    *ret = IRL_MAX(bytes.value / element_size, FEWEST_ELEMENTS);
    return NULL;
}
