// Stops with a few everyday locals. With an argument it crashes there, for a core file.
#include "large_node.h"

#include <map>

int main(int argc, char ** /*argv*/)
{
    std::vector<Node *> nodes;
    for (auto make : makers())
        nodes.push_back(make());
    Node *first = nodes.front();
    std::map<std::string, int> counts = {{"nodes", int(nodes.size())}, {"passes", 3}};
    std::string title = "the large program";
    if (argc > 1) // STOP locals
        *static_cast<volatile int *>(nullptr) = first->line;
    return 0;
}
