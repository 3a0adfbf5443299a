// An IR with the class and member names, and the shapes, of coco. Its members are public, and it
// has only what it takes to build a module and to dump it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace coco
{

struct Bag;
struct Block;
struct Instr;
struct Module;
struct Object;
struct Op;

template <typename Child, typename Parent> struct DLinkedList {
    struct Head {
        Parent *_parent = nullptr;
        Child *_head = nullptr, *_tail = nullptr;

        void append(Child *child)
        {
            child->_parent = _parent;
            child->_prev = _tail;
            (_tail ? _tail->_next : _head) = child;
            _tail = child;
        }
    };
    struct Node {
        virtual ~Node() = default;
        Parent *_parent = nullptr;
        Child *_prev = nullptr, *_next = nullptr;
    };
};

struct Entity {
    virtual ~Entity() = default;
    Module *_module = nullptr;
};

struct Locatable {
    virtual ~Locatable() = default;
};

struct Index {
    uint32_t _value = 0xffffffff;
};

struct ElemID {
    uint32_t _value;
    bool operator<(const ElemID &other) const
    {
        return _value < other._value;
    }
};

struct Arg {
    virtual ~Arg() = default;
    std::vector<uint32_t> _shape;
    std::string _name;
    Bag *_bag = nullptr;
    std::vector<ElemID> _map;
};
struct Input : Arg {
};
struct Output : Arg {
};

// ---- Bags, objects, and the edges to them ----

struct Dep {
    Bag *_bag;
    Object *_object;
};
struct Read;
struct Update;

struct Bag : Entity {
    struct Reader : Locatable {
    };
    struct Updater : Locatable {
    };
    uint32_t _size = 0;
    std::set<Dep *> _deps;
    std::set<Read *> _reads;
    std::set<Update *> _updates;
    Input *_input = nullptr;
    Output *_output = nullptr;
};

struct Read {
    Bag *_bag;
    Bag::Reader *_reader;
    void set(Bag *bag)
    {
        (_bag = bag)->_reads.insert(this);
    }
};

struct Update {
    Bag *_bag;
    Bag::Updater *_updater;
    void set(Bag *bag)
    {
        (_bag = bag)->_updates.insert(this);
    }
};

struct Def;
struct Use;

struct Object : Entity {
    struct Consumer : Bag::Reader {
    };
    struct Producer : Bag::Updater {
    };
    Dep _dep{nullptr, this};
    Def *_def = nullptr;
    std::set<Use *> _uses;
    void bag(Bag *bag)
    {
        (_dep._bag = bag)->_deps.insert(&_dep);
    }
};

struct Def {
    Object *_value;
    Object::Producer *_producer;
    void set(Object *value)
    {
        (_value = value)->_def = this;
    }
};

struct Use {
    Object *_value;
    Object::Consumer *_consumer;
    void set(Object *value)
    {
        (_value = value)->_uses.insert(this);
    }
};

struct Volume {
    uint32_t _depth, _height, _width;
};
struct FeatureShape : Volume {
    uint32_t _batch;
};
struct KernelShape {
    uint32_t _count, _depth, _height, _width;
};

struct FeatureLayout {
    virtual ~FeatureLayout() = default;
    virtual const FeatureShape &shape() const = 0;
};
struct KernelLayout {
    virtual ~KernelLayout() = default;
    virtual const KernelShape &shape() const = 0;
};

// Their layouts' classes are in the library.
struct FeatureObject : Object {
    std::unique_ptr<FeatureLayout> _layout;
};
struct KernelObject : Object {
    std::unique_ptr<KernelLayout> _layout;
};
std::unique_ptr<FeatureLayout> bchw(const FeatureShape &shape);
std::unique_ptr<KernelLayout> nhwc(const KernelShape &shape);

// ---- Ops ----

struct Part;
struct Step;

struct Op : Entity {
    Step *_step = nullptr;
    Part *_part = nullptr;
};

struct Part {
    Op *_parent, *_child;
    void set(Op *child)
    {
        (_child = child)->_part = this;
    }
};

struct Step {
    Op *_op;
    Instr *_instr;
    void set(Op *op)
    {
        (_op = op)->_step = this;
    }
};

struct Padding2D {
    uint32_t _top, _bottom, _left, _right;
};
struct Window2D {
    uint32_t _vertical, _horizontal;
};

struct Load : Op, Object::Consumer {
    Use _obj{nullptr, this};
};
struct Conv2D : Op, Object::Consumer {
    Use _ker{nullptr, this};
    uint32_t _group = 1;
    Padding2D _pad{};
    Window2D _stride{1, 1};
    Part _arg{this, nullptr};
};
struct UnaryOp : Op {
    Part _arg{this, nullptr};
};
struct BinaryOp : Op {
    Part _left{this, nullptr}, _right{this, nullptr};
};
struct ReLU : UnaryOp {
};
struct MaxPool2D : UnaryOp {
    Window2D _window{}, _stride{1, 1};
    Padding2D _pad{};
};
struct Add : BinaryOp {
};
struct ConcatF : BinaryOp {
    enum class Axis { Unknown, Batch, Depth, Height, Width } _axis{};
};

// ---- Instructions and blocks ----

struct Instr : DLinkedList<Instr, Block>::Node, Entity {
    Index _index;
};
struct Eval : Instr, Object::Producer {
    Def _out{nullptr, this};
    Step _step{nullptr, this};
};
struct Copy : Instr, Object::Producer, Object::Consumer {
    Use _from{nullptr, this};
    Def _into{nullptr, this};
};
struct Shuffle : Instr, Bag::Reader, Bag::Updater {
    Read _from{nullptr, this};
    Update _into{nullptr, this};
    std::map<ElemID, ElemID> _content;
};

struct Block : DLinkedList<Block, Module>::Node, Entity {
    Index _index;
    DLinkedList<Instr, Block>::Head _instr{this};
};

// ---- Owners ----

template <typename T> struct PtrList {
    virtual ~PtrList() = default;
    std::vector<T *> _ptrs;
};

template <typename T> struct PtrManager {
    std::vector<std::unique_ptr<T>> _ptrs;
};

struct EntityBuilder {
    virtual ~EntityBuilder() = default;
    Module *_module = nullptr;
};

template <typename T> struct Manager : PtrManager<T>, EntityBuilder {
    template <typename Made = T> Made *create()
    {
        Made *made = new Made;
        this->_ptrs.emplace_back(made);
        if constexpr (std::is_base_of_v<Entity, Made>)
            made->_module = _module;
        return made;
    }
};

struct EntityManager {
    virtual ~EntityManager() = default;
    virtual Manager<Bag> &bag() = 0;
    virtual Manager<Object> &object() = 0;
    virtual Manager<Op> &op() = 0;
    virtual Manager<Input> &input() = 0;
    virtual Manager<Output> &output() = 0;
    virtual Manager<Block> &block() = 0;
    virtual Manager<Instr> &instr() = 0;
};

struct Module {
    static std::unique_ptr<Module> create();
    virtual ~Module() = default;
    virtual EntityManager &entity() = 0;
    virtual DLinkedList<Block, Module>::Head &block() = 0;
    virtual PtrList<Input> &input() = 0;
    virtual PtrList<Output> &output() = 0;
};

/** Prints a module, as a compiler's own dumper would. */
void dump(Module &module);

} // namespace coco
