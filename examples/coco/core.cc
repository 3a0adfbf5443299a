// The shared library: the classes that no header names, and the dumper that views make unnecessary.
#include "coco.h"

#include <cstdio>
#include <cxxabi.h>

using namespace coco;

namespace
{

template <typename Layout, typename Shape> struct Shaped : Layout {
    Shape _shape{};
    const Shape &shape() const override
    {
        return _shape;
    }
};
struct BCHW : Shaped<FeatureLayout, FeatureShape> {
};
struct NHWC : Shaped<KernelLayout, KernelShape> {
};

template <typename T> std::unique_ptr<Manager<T>> manager_of(Module *module)
{
    auto manager = std::make_unique<Manager<T>>();
    manager->_module = module;
    return manager;
}

struct EntityManagerImpl : EntityManager {
    explicit EntityManagerImpl(Module *module)
        : _bag(manager_of<Bag>(module)), _object(manager_of<Object>(module)),
          _op(manager_of<Op>(module)), _input(manager_of<Input>(module)),
          _output(manager_of<Output>(module)), _block(manager_of<Block>(module)),
          _instr(manager_of<Instr>(module))
    {
    }
    Manager<Bag> &bag() override
    {
        return *_bag;
    }
    Manager<Object> &object() override
    {
        return *_object;
    }
    Manager<Op> &op() override
    {
        return *_op;
    }
    Manager<Input> &input() override
    {
        return *_input;
    }
    Manager<Output> &output() override
    {
        return *_output;
    }
    Manager<Block> &block() override
    {
        return *_block;
    }
    Manager<Instr> &instr() override
    {
        return *_instr;
    }

    std::unique_ptr<Manager<Bag>> _bag;
    std::unique_ptr<Manager<Object>> _object;
    std::unique_ptr<Manager<Op>> _op;
    std::unique_ptr<Manager<Input>> _input;
    std::unique_ptr<Manager<Output>> _output;
    std::unique_ptr<Manager<Block>> _block;
    std::unique_ptr<Manager<Instr>> _instr;
};

using BlockList = DLinkedList<Block, Module>::Head;

struct ModuleImpl : Module {
    EntityManager &entity() override
    {
        return *_entity;
    }
    BlockList &block() override
    {
        return *_block;
    }
    PtrList<Input> &input() override
    {
        return *_input;
    }
    PtrList<Output> &output() override
    {
        return *_output;
    }

    std::unique_ptr<BlockList> _block{new BlockList{this}};
    std::unique_ptr<PtrList<Input>> _input{new PtrList<Input>};
    std::unique_ptr<PtrList<Output>> _output{new PtrList<Output>};
    std::unique_ptr<EntityManager> _entity{new EntityManagerImpl(this)};
};

using std::string;
using std::to_string;

template <typename T> string place(const char *stem, Manager<T> &manager, const T *entity)
{
    size_t at = 0;
    while (manager._ptrs[at].get() != entity)
        at++;
    return stem + to_string(at);
}

string text(const Bag *bag)
{
    return place("bag#", bag->_module->entity().bag(), bag);
}

string text(const Object *object)
{
    return place("obj#", object->_module->entity().object(), object);
}

string text(const Op *op)
{
    int status = 0;
    char *name = abi::__cxa_demangle(typeid(*op).name(), nullptr, nullptr, &status);
    string kind = string(name).substr(sizeof "coco:");
    free(name);
    if (const auto *load = dynamic_cast<const Load *>(op))
        return "Load " + text(load->_obj._value);
    if (const auto *conv = dynamic_cast<const Conv2D *>(op))
        return "Conv2D(" + text(conv->_arg._child) + ", " + text(conv->_ker._value) + ")";
    if (const auto *unary = dynamic_cast<const UnaryOp *>(op))
        return kind + "(" + text(unary->_arg._child) + ")";
    const auto &binary = dynamic_cast<const BinaryOp &>(*op);
    return kind + "(" + text(binary._left._child) + ", " + text(binary._right._child) + ")";
}

string text(const Instr *instr)
{
    if (const auto *eval = dynamic_cast<const Eval *>(instr))
        return text(eval->_out._value) + " = " + text(eval->_step._op);
    if (const auto *copy = dynamic_cast<const Copy *>(instr))
        return text(copy->_into._value) + " = Copy(" + text(copy->_from._value) + ")";
    const auto &shuffle = dynamic_cast<const Shuffle &>(*instr);
    return text(shuffle._into._bag) + " = Shuffle(" + text(shuffle._from._bag) + ", " +
           to_string(shuffle._content.size()) + " elements)";
}

string text(const Locatable *role)
{
    const auto *op = dynamic_cast<const Op *>(role);
    return op ? text(op) : text(dynamic_cast<const Instr *>(role));
}

// Each line is where a thing is in the module, and what it is.
void say(const string &path, const string &what)
{
    printf("%s\t%s\n", path.c_str(), what.c_str());
}

string at(const string &path, size_t index)
{
    return path + "[" + to_string(index) + "]";
}

void say(const string &path, const std::vector<string> &list)
{
    say("$len(" + path + ")", to_string(list.size()));
    for (size_t i = 0; i < list.size(); i++)
        say(at(path, i), list[i]);
}

void dump(const string &path, const Bag &bag)
{
    std::vector<string> objects, readers, updaters;
    for (const Dep *dep : bag._deps) {
        objects.push_back(text(dep->_object));
        for (const Use *use : dep->_object->_uses)
            readers.push_back(text(use->_consumer));
        if (dep->_object->_def)
            updaters.push_back(text(dep->_object->_def->_producer));
    }
    for (const Read *read : bag._reads)
        readers.push_back(text(read->_reader));
    for (const Update *update : bag._updates)
        updaters.push_back(text(update->_updater));
    say(path + ".size", to_string(bag._size));
    say(path + ".objects", objects);
    say(path + ".readers", readers);
    say(path + ".updaters", updaters);
}

string times(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return to_string(a) + "x" + to_string(b) + "x" + to_string(c) + "x" + to_string(d);
}

void dump(const string &path, const Object &object)
{
    const auto *feature = dynamic_cast<const FeatureObject *>(&object);
    say(path + ".kind", feature ? "Feature" : "Kernel");
    if (feature && feature->_layout) {
        const FeatureShape &shape = feature->_layout->shape();
        say(path + ".shape", times(shape._batch, shape._depth, shape._height, shape._width));
    } else if (!feature) {
        const KernelShape &shape = dynamic_cast<const KernelObject &>(object)._layout->shape();
        say(path + ".shape", times(shape._count, shape._depth, shape._height, shape._width));
    }
    say(path + ".bag", object._dep._bag ? text(object._dep._bag) : "<null>");
    say(path + ".producer", object._def ? text(object._def->_producer) : "<null>");
    std::vector<string> consumers;
    for (const Use *use : object._uses)
        consumers.push_back(text(use->_consumer));
    say(path + ".consumers", consumers);
}

template <typename T> void dump(const string &path, const PtrList<T> &list)
{
    std::vector<string> lines;
    for (const Arg *arg : list._ptrs)
        lines.push_back('"' + arg->_name + "\" in " + text(arg->_bag));
    say(path, lines);
}

} // namespace

std::unique_ptr<Module> Module::create()
{
    return std::make_unique<ModuleImpl>();
}

std::unique_ptr<FeatureLayout> coco::bchw(const FeatureShape &shape)
{
    auto layout = std::make_unique<BCHW>();
    layout->_shape = shape;
    return layout;
}

std::unique_ptr<KernelLayout> coco::nhwc(const KernelShape &shape)
{
    auto layout = std::make_unique<NHWC>();
    layout->_shape = shape;
    return layout;
}

void coco::dump(Module &module)
{
    size_t count = 0;
    for (const Block *block = module.block()._head; block; block = block->_next) {
        std::vector<string> instrs;
        for (const Instr *instr = block->_instr._head; instr; instr = instr->_next)
            instrs.push_back(text(instr));
        say(at("m.blocks", count++) + ".instrs", instrs);
    }
    say("$len(m.blocks)", to_string(count));
    ::dump("m.inputs", module.input());
    ::dump("m.outputs", module.output());
    count = 0;
    for (const auto &bag : module.entity().bag()._ptrs)
        ::dump(at("m.bags", count++), *bag);
    count = 0;
    for (const auto &object : module.entity().object()._ptrs)
        ::dump(at("m.objects", count++), *object);
}
