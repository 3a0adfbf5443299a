// Values that take long to walk.
#include <cstring>
#include <forward_list>
#include <vector>

int main()
{
    std::forward_list<int> list(1000000, 7);
    union Copies {
        Copies()
        {
        }
        ~Copies()
        {
        }
        std::forward_list<int> lists[100];
    } copies;
    for (auto &copy : copies.lists)
        std::memcpy(static_cast<void *>(&copy), &list, sizeof list);
    std::vector<int> numbers(20000000, 7);
    std::vector<const char *> wild(5000000, reinterpret_cast<const char *>(8));
    return 0; // STOP copied
}
