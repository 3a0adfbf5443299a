// Hash tables that grow and shrink, seen from a function that has only their declarations.
// With FILLS this is the half that makes them.
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

using Map = DenseMap<int, int>;
using Small = SmallDenseMap<long, long, 4>;
using SmallInts = SmallDenseSet<unsigned, 8>;
using Pairs = SmallDenseMap<unsigned, unsigned, 4>;

void look(const Map &map, const Small &small, const SmallInts &small_set, const Pairs &pairs,
          const SetVector<int> &ordered, const SmallSetVector<int, 2> &small_ordered,
          const MapVector<int, int> &listed, const char *const *contents)
#ifndef FILLS
{
    return; // STOP look
}
#else
    ;

#include <random>
#include <string>

template <typename T> static std::string text_of(const T &number)
{
    return std::to_string(number);
}

template <typename K, typename V> static std::string text_of(const std::pair<K, V> &entry)
{
    return text_of(entry.first) + ":" + text_of(entry.second);
}

template <typename K, typename V>
static std::string text_of(const detail::DenseMapPair<K, V> &entry)
{
    return text_of(entry.first) + ":" + text_of(entry.second);
}

/** In the order of LLVM's own iterators. */
template <typename T> static const char *contents_of(const T &table)
{
    std::string text;
    for (const auto &entry : table)
        text += text_of(entry) + ",";
    return strdup(text.c_str());
}

int main()
{
    std::mt19937 random(1);
    for (int round = 1;; round++) {
        Map map;
        Small small;
        SmallInts small_set;
        Pairs pairs;
        SetVector<int> ordered;
        SmallSetVector<int, 2> small_ordered;
        MapVector<int, int> listed;
        for (int step = 0; step < 5 * round; step++) {
            // A copy starts again with an epoch of 0.
            const Map copied = map;
            const char *contents[] = {contents_of(copied),    contents_of(small),
                                      contents_of(small_set), contents_of(pairs),
                                      contents_of(ordered),   contents_of(small_ordered),
                                      contents_of(listed)};
            if (step % 2)
                contents[0] = contents_of(map);
            look(step % 2 ? map : copied, small, small_set, pairs, ordered, small_ordered, listed,
                 contents);
            int key = random() % (2 * round + 1);
            if (random() % 3) {
                map[key] = small[key] = pairs[key] = listed[key] = step;
                small_set.insert(key);
                ordered.insert(key);
                small_ordered.insert(key);
            } else {
                map.erase(key);
                small.erase(key);
                small_set.erase(key);
                pairs.erase(key);
                ordered.remove(key);
                small_ordered.remove(key);
                listed.erase(key);
            }
        }
    }
}
#endif
