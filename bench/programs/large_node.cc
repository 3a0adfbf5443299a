#include "large_node.h"

Node::~Node() = default;

std::vector<Node *(*)()> &makers()
{
    static std::vector<Node *(*)()> all;
    return all;
}
