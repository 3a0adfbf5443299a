// Builds a small network: a convolution and a pool, then a residual sum, a copy and a shuffle.
#include "coco.h"

using namespace coco;

static Bag *add_bag(Module &m, uint32_t size)
{
    Bag *bag = m.entity().bag().create();
    bag->_size = size;
    return bag;
}

static Object *add_feature(Module &m, uint32_t depth, uint32_t side, Bag *bag = nullptr)
{
    auto *feature = m.entity().object().create<FeatureObject>();
    feature->_layout = bchw({{depth, side, side}, 1});
    feature->bag(bag ? bag : add_bag(m, depth * side * side));
    return feature;
}

static Op *load(Module &m, Object *object)
{
    auto *op = m.entity().op().create<Load>();
    op->_obj.set(object);
    return op;
}

template <typename Unary> static Unary *unary(Module &m, Op *arg)
{
    auto *op = m.entity().op().create<Unary>();
    op->_arg.set(arg);
    return op;
}

template <typename Binary> static Binary *binary(Module &m, Op *left, Op *right)
{
    auto *op = m.entity().op().create<Binary>();
    op->_left.set(left);
    op->_right.set(right);
    return op;
}

template <typename Made> static Made *append(Module &m, Block *block)
{
    auto *instr = m.entity().instr().create<Made>();
    block->_instr.append(instr);
    return instr;
}

static Object *eval(Module &m, Block *block, Object *out, Op *op)
{
    auto *instr = append<Eval>(m, block);
    instr->_out.set(out);
    instr->_step.set(op);
    return out;
}

static void connect(Module &m, Bag *from, Bag *into)
{
    from->_input = m.entity().input().create();
    from->_input->_name = "image";
    from->_input->_shape = {1, 3, 224, 224};
    from->_input->_bag = from;
    m.input()._ptrs.push_back(from->_input);
    into->_output = m.entity().output().create();
    into->_output->_name = "scores";
    into->_output->_bag = into;
    m.output()._ptrs.push_back(into->_output);
}

static void finish(Module *m, Conv2D *conv, Copy *copy)
{
    [[maybe_unused]] Object::Consumer *as_consumer = copy;
    [[maybe_unused]] Object::Producer *as_producer = copy;
    [[maybe_unused]] Entity *as_entity = copy;
    [[maybe_unused]] Bag::Reader *as_reader = conv;
    dump(*m); // STOP built
}

int main()
{
    std::unique_ptr<Module> owner = Module::create();
    Module &m = *owner;
    Block *first = m.entity().block().create(), *second = m.entity().block().create();
    m.block().append(first);
    m.block().append(second);
    first->_index._value = 0;

    Object *image = add_feature(m, 3, 224);
    auto *kernel = m.entity().object().create<KernelObject>();
    kernel->_layout = nhwc({8, 3, 5, 5});
    kernel->bag(add_bag(m, 600));
    auto *conv = unary<Conv2D>(m, load(m, image));
    conv->_ker.set(kernel);
    conv->_pad = {2, 2, 2, 2};
    Object *edges = eval(m, first, add_feature(m, 8, 224), unary<ReLU>(m, conv));
    auto *pool = unary<MaxPool2D>(m, load(m, edges));
    pool->_window = pool->_stride = {2, 2};
    Object *small = eval(m, first, add_feature(m, 8, 112), pool);

    Object *alias = add_feature(m, 8, 112, small->_dep._bag);
    auto *both = binary<ConcatF>(m, binary<Add>(m, load(m, small), load(m, alias)), load(m, small));
    both->_axis = ConcatF::Axis::Depth;
    Object *sum = eval(m, second, add_feature(m, 16, 112), both);
    auto *copy = append<Copy>(m, second);
    copy->_from.set(sum);
    copy->_into.set(add_feature(m, 16, 112));
    auto *shuffle = append<Shuffle>(m, second);
    shuffle->_from.set(copy->_into._value->_dep._bag);
    shuffle->_into.set(add_bag(m, 2));
    shuffle->_content = {{{0}, {7}}, {{1}, {9}}};
    m.entity().object().create<FeatureObject>(); // with no layout and no bag yet

    connect(m, image->_dep._bag, shuffle->_into._bag);
    finish(&m, conv, copy);
}
