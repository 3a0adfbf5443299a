// A Twine: a tree of pointers to strings and numbers, shown as the text that it would give.
#include "llvm.h"

enum { NODE_LIMIT = 1000, CHILD_SIZE = 16, KINDS_AT = 32, TWINE_SIZE = 40, BY_VALUE_SINCE = 22 };

enum kind {
    NULL_TWINE,
    EMPTY,
    TWINE,
    C_STRING,
    STD_STRING,
    POINTER_AND_LENGTH,
    LITERAL,
    FORMATV,
    CHARACTER,
    UNSIGNED_INT,
    SIGNED_INT,
    UNSIGNED_LONG,
    SIGNED_LONG,
    UNSIGNED_LONG_LONG,
    SIGNED_LONG_LONG,
    HEX,
};

struct rope {
    const struct irl_box *box;
    struct irl_buf text;
    int nodes;
    enum { BY_ADDRESS, BY_VALUE, EITHER_WAY } longs;
};

static bool add_twine(struct rope *rope, const struct irl_value *twine);

static bool add_string(struct rope *rope, struct irl_value string)
{
    const struct irl_node *node = irl_open(rope->box->viewer, &string);
    if (node->trouble || !node->string)
        return false;
    irl_buf_add(&rope->text, node->string, node->length);
    return true;
}

static bool is_held_by_address(const struct rope *rope, uint64_t word)
{
    return rope->longs == EITHER_WAY ? irl_is_readable(rope->box->stop, word)
                                     : rope->longs == BY_ADDRESS;
}

static bool add_number(struct rope *rope, enum kind kind, uint64_t word)
{
    if (kind == UNSIGNED_INT || kind == SIGNED_INT)
        word = kind == SIGNED_INT ? (uint64_t)(int32_t)word : (uint32_t)word;
    else if (is_held_by_address(rope, word) && !irl_read_word(rope->box->stop, word, &word))
        return false;
    bool is_signed = kind == SIGNED_INT || kind == SIGNED_LONG || kind == SIGNED_LONG_LONG;
    irl_buf_printf(&rope->text,
                   kind == HEX ? "%" PRIx64
                   : is_signed ? "%" PRId64
                               : "%" PRIu64,
                   word);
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
    case LITERAL:
        return add_string(rope, irl_string_at(box->viewer, child[0], child[1]));
    case FORMATV:
        irl_buf_puts(&rope->text, "<formatv>");
        return true;
    case CHARACTER:
        irl_buf_putc(&rope->text, (char)child[0]);
        return true;
    default:
        return kind <= HEX && add_number(rope, kind, child[0]);
    }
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
        size_t size = kind == POINTER_AND_LENGTH || kind == LITERAL ? 16 : kind > EMPTY ? 8 : 0;
        if ((size && irl_value_read(box.stop, &part, child, size)) || !add_child(rope, kind, child))
            return false;
    }
    return true;
}

void irl_box_open_twine(const struct irl_box *box)
{
    struct irl_value member;
    int version = irl_llvm_build(box->viewer)->version;
    struct rope rope = {.box = box, .longs = EITHER_WAY};
    if (irl_value_member(box->stop, &box->value, "LHS.decUL", &member))
        rope.longs = irl_value_kind(&member) == IRL_TYPE_POINTER ? BY_ADDRESS : BY_VALUE;
    else if (version)
        rope.longs = version < BY_VALUE_SINCE ? BY_ADDRESS : BY_VALUE;
    if (!add_twine(&rope, &box->value))
        irl_box_reject(box, "not constructed, or a temporary that it refers to is gone");
    box->node->length = rope.text.length;
    box->node->string =
        irl_arena_strndup(box->viewer->arena, irl_buf_text(&rope.text), rope.text.length);
    irl_buf_deinit(&rope.text);
}

const char *irl_twine_text(struct irl_viewer *viewer, uint64_t address)
{
    struct irl_node node = {0};
    struct irl_type *type = irl_llvm_stand_in(viewer, "llvm::Twine", TWINE_SIZE);
    irl_box_open_twine(&(struct irl_box){viewer, viewer->stop, &node, irl_value_at(type, address)});
    return node.trouble ? node.trouble : node.string;
}
