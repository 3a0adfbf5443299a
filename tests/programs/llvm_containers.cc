// A local of each of LLVM's containers, sound and broken.
#include "llvm_containers.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/PointerUnion.h"
#include "llvm/ADT/ScopedHashTable.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TinyPtrVector.h"
#include "llvm/ADT/ilist.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/LogicalResult.h"

#include <cstring>
#include <unistd.h>

using namespace llvm;

#ifdef PRETENDS_TO_HAVE_ASSERTIONS
// The library has other layouts, so this build keeps to what the headers implement.
int llvm::EnableABIBreakingChecks;
void Error::fatalUncheckedError() const
{
    abort();
}
#endif

struct Point {
    short x;
    long y;
};

struct PointInfo {
    static Point getEmptyKey()
    {
        return {-1, 0};
    }
    static Point getTombstoneKey()
    {
        return {-2, 0};
    }
    static unsigned getHashValue(Point point)
    {
        return point.x;
    }
    static bool isEqual(Point a, Point b)
    {
        return a.x == b.x && a.y == b.y;
    }
};

struct OddInfo {
    static int getEmptyKey()
    {
        return 77;
    }
    static int getTombstoneKey()
    {
        return 88;
    }
    static unsigned getHashValue(int key)
    {
        return key;
    }
    static bool isEqual(int a, int b)
    {
        return a == b;
    }
};

struct Header {
    long serial = 9;
};

struct Item : Header, ilist_node<Item> {
    explicit Item(int id) : id(id)
    {
    }
    int id;
};

struct Shared : RefCountedBase<Shared> {
    int id = 5;
};

struct Path : SmallVector<int, 2> {
    bool closed = true;
};

struct LineError : ErrorInfo<LineError> {
    static char ID;
    int line = 12;
    void log(raw_ostream &) const override
    {
    }
    std::error_code convertToErrorCode() const override
    {
        return {};
    }
};
char LineError::ID;

template <typename T> static T &filled(int byte)
{
    return *static_cast<T *>(memset(malloc(sizeof(T)), byte, sizeof(T)));
}

int main()
{
    StringRef ref = StringRef("hello world").take_front(5), no_ref;
    StringLiteral literal = "fixed";
    SmallString<8> text("longer than eight");
    std::string standard = "std";
    const unsigned long big_number = 1UL << 40;
    const uint64_t hex_number = 255;
    Twine head(ref, "-"), tail(standard), number(big_number), hex = Twine::utohexstr(hex_number);
    Twine left = head + tail, right = number + hex, twine = left + right, negative(-3);

    SmallVector<int, 4> vector = {2, 5, 7};
    SmallVector<char, 2> bytes = {'a', 'b', 'c'};
    SmallVector<uint8_t> octets = {1, 2};
    SmallVector<SmallVector<StringRef, 1>, 1> nested = {{"a"}, {}, {"b", "c"}};
    SmallVector<long> huge(1000000, 3);
    SmallVector<int, 1> source = {1, 2, 3}, target = std::move(source);
    ArrayRef<int> array = vector, no_array;
    MutableArrayRef<int> slice = MutableArrayRef<int>(vector).drop_front();
    iterator_range<int *> range = make_range(vector.begin(), vector.end() - 1);
    Path path;
    path.push_back(4);

    DenseMap<int, StringRef> map = {{1, "one"}, {2, "two"}, {3, "three"}}, no_map;
    map.erase(2);
    Point origin = {0, 1}, corner = {3, 4};
    DenseMap<Point *, int> by_pointer = {{&origin, 1}, {&corner, 2}};
    by_pointer.erase(&origin);
    DenseMap<StringRef, int> by_name = {{"", 1}, {"gone", 2}};
    by_name.erase("gone");
    DenseMap<std::pair<unsigned, unsigned>, int> by_pair = {{{~0U, 1}, 1}, {{2, 2}, 2}};
    by_pair.erase({2, 2});
    DenseMap<Point, int, PointInfo> by_point = {{origin, 1}, {corner, 2}};
    by_point.erase(origin);
    DenseMap<int, int, OddInfo> odd = {{1, 10}, {2, 20}, {3, 30}, {4, 40}}, unsure = odd;
    odd.erase(1);
    odd.erase(3);
    unsure.erase(4);
    SmallDenseMap<char, long, 4> small = {{'a', 1}}, grown;
    for (char key = 'a'; key < 'k'; key++)
        grown[key] = key;
    DenseSet<unsigned> set = {7, 8}, many;
    set.erase(8);
    for (unsigned i = 0; i < 100000; i++)
        many.insert(i);
    unsigned last_of_many = 0;
    for (unsigned each : many)
        last_of_many = each;
    SmallDenseSet<long, 4> small_set = {-5};
    StringMap<int> names = {{"x", 1}, {"y", 2}};
    names.erase("y");
    StringSet<> words = {"only"};
    SetVector<int> ordered;
    SmallSetVector<int, 2> small_ordered;
    MapVector<int, double> listed;
    SmallSet<int, 2> tiny_set, spilled_set;
    for (int each : {9, 3, 9, 4}) {
        ordered.insert(each);
        small_ordered.insert(each);
        listed[each] = each / 2.0;
        spilled_set.insert(each);
    }
    tiny_set.insert(6);
    const char *letters = "abcdefgh";
    SmallPtrSet<const char *, 4> few = {letters + 6, letters + 7};
#ifdef PRETENDS_TO_HAVE_ASSERTIONS
    SmallPtrSet<const char *, 8> more; // only the library could grow it
#else
    SmallPtrSet<const char *, 4> more;
#endif
    for (int i = 0; i < 8; i++)
        more.insert(letters + i);
    for (int i = 0; i < 7; i++)
        more.erase(letters + i);
    ScopedHashTable<StringRef, int> symbols;
    ScopedHashTableScope<StringRef, int> outer(symbols);
    symbols.insert("a", 1);
    ScopedHashTableScope<StringRef, int> inner(symbols);
    symbols.insert("a", 2);

    ilist<Item> list, no_list;
    list.push_back(new Item(1));
    list.push_back(new Item(2));
    auto list_range = make_range(std::next(list.begin()), list.end());
    Item lone(3), looped(4);
    simple_ilist<Item> simple, cyclic;
    simple.push_back(lone);
    cyclic.push_back(looped);
    void **links = reinterpret_cast<void **>(static_cast<ilist_node<Item> *>(&looped));
    links[1] = links;

    APInt integer(32, 42), minus(8, 255), wide = APInt::getSignedMinValue(128), flag(1, 1);
    SmallVector<APInt, 2> integers = {integer, minus};
    APSInt is_unsigned(minus, true), is_signed(minus, false);
    APFloat real(1.5), single(0.1f), not_finite = APFloat::getInf(APFloat::IEEEhalf(), true);
    BitVector bits(70);
    bits.set(1).set(69);
    SmallBitVector small_bits(5), long_bits(100);
    small_bits.set(4);
    long_bits.set(99);

    int counter = 6;
    PointerIntPair<Point *, 2, unsigned> tagged(&corner, 3);
    PointerIntPair<int *, 1, bool> flagged(nullptr, true);
    PointerUnion<int *, Point *> either = &corner, other = &counter, neither;
#if LLVM_VERSION_MAJOR < 23
    PointerUnion<int *, float *, Point *> narrow = &counter, broad = &corner;
#else // a short leaves one bit, so the tags vary in width
    PointerUnion<short *, int *, double *, Point *> narrow = &counter, broad = &corner;
#endif
    TinyPtrVector<Point *> no_points, one_point(&origin), two_points({&origin, &corner});
    IntrusiveRefCntPtr<Shared> shared(new Shared);
    auto add = [counter](int to) { return to + counter; };
    function_ref<int(int)> callback = add, no_callback;

    LogicalResult good = success(), bad = failure();
    FailureOr<int> found = 4, missing = failure();
    Expected<int> expected = 7;
    Expected<Point &> expected_reference = corner;
    Expected<std::string> unexpected = make_error<LineError>();
    Error fine = Error::success();
    Error error = make_error<StringError>("no such luck", std::error_code());
    ErrorOr<int> result = 3, no_file = std::make_error_code(std::errc::no_such_file_or_directory);

    auto &junk_vector = filled<SmallVector<int, 4>>(0x5a);
    auto &junk_ref = filled<StringRef>(0x5a);
    auto &junk_map = filled<DenseMap<int, int>>(0x5a);
    auto &junk_names = filled<StringMap<int>>(0x5a);
    auto &junk_pointers = filled<SmallPtrSet<int *, 4>>(0x5a);
    auto &junk_list = filled<simple_ilist<Item>>(0);
    auto &junk_integer = filled<APInt>(0x5a);
    auto &junk_real = filled<APFloat>(0x5a);
    auto &junk_twine = filled<Twine>(0x5a);
    auto &junk_error = filled<Error>(0x5a);
    auto &junk_result = filled<FailureOr<int>>(0x5a);
    auto &zeroed_vector = filled<SmallVector<int, 4>>(0);
    DenseMap<int, int> miscounted = {{1, 1}, {2, 2}};
    const bool has_markers = LLVM_VERSION_MAJOR < 23;
#if LLVM_VERSION_MAJOR < 23
    miscounted.find(2)->first = DenseMapInfo<int>::getEmptyKey();
#else
    // The Used bits follow the buckets. This clears the lowest that is set.
    auto *buckets = static_cast<const char *>(miscounted.getPointerIntoBucketsArray());
    auto *used = (uint32_t *)(buckets + miscounted.getMemorySize()) - 1;
    used -= !*used;
    *used &= *used - 1;
#endif

    counter++; // STOP locals
    borrow(vector, text, integers, map, small, set, names, ordered, listed, few, is_signed, real,
           bits, twine, expected, error);
    _exit(0);
}
