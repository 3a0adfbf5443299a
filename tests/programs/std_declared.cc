// Containers that are constructed in code with no debug info (-DOWNER), so clang only declares
// them.
#include <deque>
#include <list>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

struct Options {
    std::vector<std::string> names;
    std::map<std::string, std::vector<int>> sizes;
    std::set<int> axes;
    std::unordered_map<int, int> remap;
    std::list<int> order;
    std::deque<int> work;
    std::string pair[2];
};

const Options &options();

#ifdef OWNER
const Options &options()
{
    static const Options made{{"a", "b"}, {{"k", {1, 2}}}, {3, 4},    {{5, 6}},
                              {7},        {8, 9},          {"x", "y"}};
    return made;
}
#else
int main()
{
    const Options &given = options();
    return given.names.empty(); // STOP declared
}
#endif
