// Real containers of which the debug info has only the names, copied with a word inserted before
// each of their words in turn. The part under -DOWNER has no debug info.
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

enum { PLACES = 11, FILLERS = 3 }; // the last place is after the longest container

template <class T> using Copies = const T *[PLACES][FILLERS];

struct Moved {
    Copies<std::vector<int>> vector;
    Copies<std::deque<int>> deque;
    Copies<std::list<int>> list;
    Copies<std::map<int, int>> map;
    Copies<std::unordered_map<int, int>> unordered_map;
};

const Moved &moved();

#ifdef OWNER
// The nodes that point into the container are left in step with it: it is made where its words
// after the insertion belong, and the words before that are then moved back by one.
template <class T> static void fill(Copies<T> &copies, const T &model)
{
    const size_t fillers[FILLERS] = {0, 1, 0xabababababababab};
    for (size_t place = 0; place < PLACES; place++)
        for (size_t i = 0; i < FILLERS; i++) {
            size_t *words = new size_t[PLACES + 1]{};
            bool is_past = place * sizeof *words >= sizeof(T);
            new (words + !is_past) T(model);
            if (!is_past) {
                std::memmove(words, words + 1, place * sizeof *words);
                words[place] = fillers[i];
            }
            copies[place][i] = reinterpret_cast<T *>(words);
        }
}

const Moved &moved()
{
    static Moved all;
    fill(all.vector, {2, 5});
    fill(all.deque, {2, 5});
    fill(all.list, {2, 5});
    fill(all.map, {{2, 3}, {5, 6}});
    fill(all.unordered_map, {{2, 3}});
    return all;
}
#else
int main()
{
    const Moved &given = moved();
    return given.vector[0][0] == nullptr; // STOP undescribed
}
#endif
