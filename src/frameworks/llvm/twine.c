// A Twine: a tree of pointers to strings and numbers, shown as the text that it would give.
#include "llvm.h"

#include "irlens/emulator.h"

enum { NODE_LIMIT = 1000, CHILD_SIZE = 16, KINDS_AT = 32, TWINE_SIZE = 40, TEXT_LIMIT = 1 << 16 };

// The numbers of the other kinds, and whether a long is held by its address, vary between commits.
enum kind { NULL_TWINE, EMPTY, TWINE, C_STRING, STD_STRING, POINTER_AND_LENGTH, KIND_LIMIT = 32 };

struct rope {
    const struct irl_box *box;
    struct irl_buf text;
    int nodes;
};

static bool add_twine(struct rope *rope, const struct irl_value *twine);

static bool add_string(struct rope *rope, struct irl_value string)
{
    const struct irl_node *node = irl_open(rope->box->viewer, &string);
    if (node->trouble || !node->string)
        return false;
    irl_buf_add(&rope->text, node->string->text, node->string->length);
    return true;
}

static const char *kind_name(const struct irl_box *box, enum kind kind)
{
    const struct irl_field *field = irl_type_field(box->value.type, "LHSKind");
    size_t count = 0;
    const struct irl_enumerator *all = field ? irl_type_enumerators(field->type, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (all[i].value == kind)
            return all[i].name;
    return NULL;
}

/** @param name Of the kind, in debug info. */
static bool add_described(struct rope *rope, const char *name, const uint64_t child[static 2])
{
    const struct irl_box *box = rope->box;
    struct irl_value member;
    uint64_t word = child[0];
    bool by_address = irl_value_member(box->stop, &box->value, "LHS.decUL", &member) &&
                      irl_value_kind(&member) == IRL_TYPE_POINTER;
    if (irl_equal(name, "StringLiteralKind"))
        return add_string(rope, irl_string_at(box->viewer, child[0], child[1]));
    if (irl_equal(name, "CharKind"))
        irl_buf_putc(&rope->text, (char)word);
    else if (irl_equal(name, "DecUIKind"))
        irl_buf_printf(&rope->text, "%" PRIu32, (uint32_t)word);
    else if (irl_equal(name, "DecIKind"))
        irl_buf_printf(&rope->text, "%" PRId32, (int32_t)word);
    else if (by_address && !irl_read_word(box->stop, word, &word))
        return false;
    else if (irl_among(name, "DecULKind DecULLKind"))
        irl_buf_printf(&rope->text, "%" PRIu64, word);
    else if (irl_among(name, "DecLKind DecLLKind"))
        irl_buf_printf(&rope->text, "%" PRId64, (int64_t)word);
    else if (irl_equal(name, "UHexKind"))
        irl_buf_printf(&rope->text, "%" PRIx64, word);
    else
        irl_buf_puts(&rope->text,
                     irl_equal(name, "FormatvObjectKind") ? "<formatv>" : "<" IRL_ELLIPSIS ">");
    return true;
}

/** Interprets LLVM's own code on a Twine of this one child. */
static bool add_rendered(struct rope *rope, enum kind kind, const uint64_t child[static 2])
{
    struct irl_stop *stop = rope->box->stop;
    IRL_AUTO_EMULATOR *emulator = irl_emulator_create(stop);
    uint64_t twine = irl_emulator_allocate(emulator, TWINE_SIZE);
    irl_emulator_write(emulator, twine, child, CHILD_SIZE);
    irl_emulator_write(emulator, twine + KINDS_AT, (uint8_t[]){kind, EMPTY}, 2);
    // A SmallVectorImpl<char>, or a std::string of libstdc++'s.
    uint64_t text[] = {irl_emulator_allocate(emulator, TEXT_LIMIT), 0, TEXT_LIMIT, 0};
    uint64_t result = irl_emulator_allocate(emulator, sizeof text);
    irl_emulator_write(emulator, result, text, sizeof text);
    struct irl_emulated_call call = {
        irl_modules_function(stop->modules, "_ZNK4llvm5Twine8toVectorERNS_15SmallVectorImplIcEE"),
        {twine, result}};
    if (!call.function)
        call = (struct irl_emulated_call){
            irl_modules_function(stop->modules, "_ZNK4llvm5Twine3strB5cxx11Ev"), {result, twine}};
    if (!call.function)
        irl_box_unknown(rope->box, (struct irl_fact){.topic = "the numbering of the kinds"});
    if (irl_emulator_call(emulator, &call) ||
        !irl_emulator_read(emulator, result, text, sizeof text) || text[1] > TEXT_LIMIT)
        return false;
    char *bytes = irl_arena_alloc(&stop->arena, text[1] + 1);
    irl_emulator_read(emulator, text[0], bytes, text[1]);
    irl_buf_add(&rope->text, bytes, text[1]);
    return true;
}

static bool add_child(struct rope *rope, enum kind kind, const uint64_t child[static 2])
{
    const struct irl_box *box = rope->box;
    struct irl_type *character = irl_type_builtin(box->stop->modules, IRL_CHAR);
    struct irl_value inner = irl_value_at(box->value.type, child[0]);
    switch (kind) {
    case NULL_TWINE:
    case EMPTY:
        return true;
    case TWINE:
        return add_twine(rope, &inner);
    case C_STRING:
        return add_string(rope,
                          irl_value_from_bits(box->stop, irl_type_pointer_to(character), child[0]));
    case STD_STRING:
        return add_string(rope, irl_llvm_std_string(box->viewer, child[0]));
    case POINTER_AND_LENGTH:
        return add_string(rope, irl_string_at(box->viewer, child[0], child[1]));
    default:
        break;
    }
    if (irl_type_field(box->value.type, "LHSKind"))
        return kind_name(box, kind) && add_described(rope, kind_name(box, kind), child);
    return kind < KIND_LIMIT && add_rendered(rope, kind, child);
}

static bool add_twine(struct rope *rope, const struct irl_value *twine)
{
    struct irl_box box = irl_box_inner(rope->box, *twine);
    enum kind left = irl_box_number(&box, "LHSKind", KINDS_AT, 1);
    enum kind right = irl_box_number(&box, "RHSKind", KINDS_AT + 1, 1);
    if (++rope->nodes > NODE_LIMIT || right == NULL_TWINE || (left <= EMPTY && right != EMPTY))
        return false;
    for (uint64_t side = 0; side < 2; side++) {
        uint64_t child[2] = {0};
        enum kind kind = side ? right : left;
        struct irl_value part = irl_value_part(twine, twine->type, side * CHILD_SIZE);
        // In registers, the half of a child that its kind does not use may be optimised out.
        if (kind > EMPTY && irl_value_read(box.stop, &part, child, sizeof child)) {
            child[1] = UINT64_MAX;
            if (irl_value_read(box.stop, &part, child, sizeof *child))
                return false;
        }
        if (!add_child(rope, kind, child))
            return false;
    }
    return true;
}

void irl_box_open_twine(const struct irl_box *box)
{
    struct rope rope = {.box = box};
    if (!add_twine(&rope, &box->value))
        irl_box_reject(box, "not constructed, or a temporary that it refers to is gone");
    const char *text =
        irl_arena_strndup(box->viewer->arena, irl_buf_text(&rope.text), rope.text.length);
    box->node->string = irl_string_of(box->viewer, text, rope.text.length);
    irl_buf_deinit(&rope.text);
}

const char *irl_llvm_twine_text(struct irl_viewer *viewer, uint64_t address)
{
    struct irl_node node = {0};
    struct irl_type *type = irl_llvm_stand_in(viewer, "llvm::Twine", TWINE_SIZE);
    irl_box_open_twine(&(struct irl_box){viewer, viewer->stop, &node, irl_value_at(type, address)});
    return node.trouble ? node.trouble : irl_node_text(&node);
}
