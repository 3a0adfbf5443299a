// When two values show one object, and rows that lead back to one above them.
#include "node.h"

uint64_t irl_node_identity(const struct irl_node *node)
{
    if (!node->identity || node->key)
        return node->identity;
    // A class and its first member share an address. Each unit has its own copy of a class, so
    // only the name tells.
    const char *name = irl_type_canonical(node->real.type ? node->real.type : node->value.type);
    return irl_hash(node->identity, name, strlen(name));
}

struct irl_node *irl_node_object(struct irl_node *node)
{
    while (node->pointee)
        node = node->pointee;
    return node;
}
