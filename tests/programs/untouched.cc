// Containers that are made and never used, so debug info lacks their iterators and most methods.
#include <array>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

struct Opaque;

int main()
{
    std::map<int, int> map{{1, 10}, {2, 20}};
    std::multimap<long, char> multimap{{1, 'a'}, {1, 'b'}};
    std::set<short> set{3, 4};
    std::unordered_map<int, double> hashed{{5, 0.5}};
    std::list<unsigned> list{6};
    std::deque<float> deque(2);
    std::vector<bool> bits(3);
    std::array<int, 2> array{7, 8};
    std::string text = "text";
    std::optional<int> none;
    std::unique_ptr<int> owner;
    Opaque *opaque = reinterpret_cast<Opaque *>(&array);
    return opaque == nullptr; // STOP locals
}
