// A stand-in for a libc++ that has changed. Its templates have the real members' names, and the
// element's type says before which of them, if any, a word has been inserted.
//
// -DABI names its inner namespace, which is `__1` only in the stable ABI. With -DHIDDEN_NODES,
// the containers point only to the links of their nodes, and nothing leads to the nodes' classes.
// Every container holds 2 and 5.
using size_t = decltype(sizeof 0);

template <int Moved> struct Item {
    static constexpr int moved = Moved;
    int n;
};

template <int Place, bool Present> struct Gap {
};
template <int Place> struct Gap<Place, true> {
    size_t word = 1;
};

#define GAP(place) [[no_unique_address]] Gap<place, T::moved == place> gap##place
#ifdef HIDDEN_NODES
#define NAMES_NODE(node)
#else
#define NAMES_NODE(node) [[no_unique_address]] allocator<node> __node_alloc_
#endif

namespace std
{
inline namespace ABI
{

template <class T> struct allocator {
};
template <class T> struct less {
};

// The two layouts that release 23 offers.
template <class T> struct __vector_layout {
    GAP(1);
    T *__begin_;
    GAP(2);
#ifdef BY_SIZES
    size_t __size_ = 2;
    GAP(3);
    size_t __capacity_ = 3;
#else
    T *__end_ = __begin_ + 2;
    GAP(3);
    T *__capacity_ = __begin_ + 3;
#endif
};
template <class T, class A = allocator<T>> struct vector {
    GAP(4);
    __vector_layout<T> __layout_{.__begin_ = new T[3]{{2}, {5}}};
};

template <class T> struct __list_node_base {
    GAP(1);
    __list_node_base *__prev_;
    GAP(2);
    __list_node_base *__next_;
};
template <class T> struct __list_node : __list_node_base<T> {
    GAP(3);
    T __value_;
};
template <class T, class A = allocator<T>> struct list {
    GAP(4);
    __list_node_base<T> __end_;
    GAP(5);
    size_t __size_ = 2;
    NAMES_NODE(__list_node<T>);

    list()
    {
        auto *a = new __list_node<T>, *b = new __list_node<T>;
        a->__value_ = {2}, b->__value_ = {5};
        __end_.__next_ = b->__prev_ = a;
        __end_.__prev_ = a->__next_ = b;
        a->__prev_ = b->__next_ = &__end_;
    }
};

template <class T> struct __link {
    GAP(1);
    __link *__next_ = nullptr;
};
template <class T> struct __forward_list_node : __link<T> {
    GAP(2);
    T __value_;
};
template <class T> struct __hash_node : __link<T> {
    GAP(2);
    size_t __hash_ = 0;
    GAP(3);
    T __value_;
};
template <class Node> Node *two_nodes()
{
    auto *a = new Node, *b = new Node;
    a->__value_ = {2}, b->__value_ = {5};
    a->__next_ = b;
    return a;
}
template <class T, class A = allocator<T>> struct forward_list {
    GAP(3);
    __link<T> __before_begin_{.__next_ = two_nodes<__forward_list_node<T>>()};
    NAMES_NODE(__forward_list_node<T>);
};
template <class T> struct __hash_table {
    GAP(4);
    void **__bucket_list_ = new void *[2]{};
    GAP(5);
    __link<T> __first_node_{.__next_ = two_nodes<__hash_node<T>>()};
    GAP(6);
    size_t __size_ = 2;
    NAMES_NODE(__hash_node<T>);
};
template <class T> struct unordered_set {
    __hash_table<T> __table_;
};

template <class T> struct __tree_end_node {
    GAP(1);
    __tree_end_node *__left_ = nullptr;
};
template <class T> struct __tree_node : __tree_end_node<T> {
    GAP(2);
    __tree_node *__right_ = nullptr;
    GAP(3);
    __tree_end_node<T> *__parent_;
    bool __is_black_ = true;
    GAP(4);
    T __value_;
};
template <class T> struct __tree {
    GAP(5);
    __tree_end_node<T> *__begin_node_;
    GAP(6);
    __tree_end_node<T> __end_node_;
    GAP(7);
    size_t __size_ = 2;
    NAMES_NODE(__tree_node<T>);

    __tree()
    {
        auto *a = new __tree_node<T>, *b = new __tree_node<T>;
        a->__value_ = {2}, b->__value_ = {5};
        __begin_node_ = __end_node_.__left_ = b->__parent_ = a;
        a->__parent_ = &__end_node_;
        a->__right_ = b;
    }
};
template <class T, class C = less<T>> struct set {
    __tree<T> __tree_;
};

// The one insertion that is no member's shrinks the blocks.
template <class T, class P, class R, class M, class D, D BlockLength> struct __deque_iterator {
};
template <class T> struct __split_buffer {
    GAP(1);
    T **__front_cap_;
    GAP(2);
    T **__begin_ = __front_cap_;
    GAP(3);
    T **__end_ = __begin_ + 2;
    GAP(4);
    T **__back_cap_ = __end_;
};
template <class T, class A = allocator<T>> struct deque {
    static constexpr long length = T::moved == 7 ? 4 : 4096 / sizeof(T);
    __split_buffer<T> __map_{.__front_cap_ = new T *[2]{new T[length]{}, new T[length]{{5}}}};
    GAP(5);
    size_t __start_ = length - 1;
    GAP(6);
    size_t __size_ = 2;
#ifndef HIDDEN_NODES
    using iterator = __deque_iterator<T, T *, T &, T **, long, length>;
    iterator begin();
#endif

    deque()
    {
        __map_.__begin_[0][__start_] = {2};
    }
};

template <class T> struct __shared_weak_count {
    virtual ~__shared_weak_count() = default;
    GAP(1);
    long __shared_owners_ = 2;
    long __shared_weak_owners_ = 0;
};
struct Deleter {
    size_t state = 7;
};
// As in release 23, the deleter comes first.
template <class P, class D, class T> struct __shared_ptr_pointer : __shared_weak_count<T> {
    GAP(2);
    D __deleter_;
    GAP(3);
    P __ptr_;
};
template <class Declared, class T> struct shared_ptr {
    GAP(4);
    Declared *__ptr_ = new T{2};
    GAP(5);
#ifdef HIDDEN_NODES
    void *__cntrl_;
#else
    __shared_weak_count<T> *__cntrl_;
#endif

    shared_ptr()
    {
        auto *block = new __shared_ptr_pointer<T *, Deleter, T>;
        block->__ptr_ = static_cast<T *>(__ptr_);
        __cntrl_ = block;
    }
};

// A release that irlens does not know has renamed this one's member.
template <class T> struct optional {
    T __val_{2};
    bool __has_value_ = true;
};

} // namespace ABI
} // namespace std

template <int Moved> struct All {
    using T = Item<Moved>;
    std::vector<T> vector;
    std::list<T> list;
    std::forward_list<T> forward_list;
    std::unordered_set<T> unordered_set;
    std::set<T> set;
    std::deque<T> deque;
    std::shared_ptr<T, T> shared;
    std::shared_ptr<void, T> erased;
};

int main()
{
    std::optional<Item<0>> renamed;
    All<0> moved0;
    All<1> moved1;
    All<2> moved2;
    All<3> moved3;
    All<4> moved4;
    All<5> moved5;
    All<6> moved6;
    All<7> moved7;
    return 0; // STOP moved
}
