// Many rows, each of which takes a long walk to describe.
#include <cstring>
#include <forward_list>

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
    return 0; // STOP copied
}
