// A value, or why there is none: LogicalResult, FailureOr, Error, Expected and ErrorOr.
#include "llvm.h"

enum { WORD = 8, ERROR_CODE_SIZE = 16 };

static void set_outcome(const struct irl_box *box, bool succeeded)
{
    if (box->node->trouble)
        return;
    box->node->words = succeeded ? "success" : "failure";
    box->node->number = irl_value_bool(box->stop, succeeded);
}

static bool read_flag(const struct irl_box *box, const char *member, uint64_t offset)
{
    uint64_t flag = irl_box_number(box, member, offset, 1);
    if (flag > 1)
        irl_box_reject(box, "not constructed");
    return flag;
}

static void open_logical(const struct irl_box *box)
{
    set_outcome(box, read_flag(box, "IsSuccess", 0));
}

/** What is at the front of the box; a reference is kept as a pointer. */
static struct irl_value held_value(const struct irl_box *box)
{
    struct irl_value value = irl_value_part(&box->value, irl_box_argument(box, 0), 0);
    if (irl_ends_with(irl_llvm_argument_text(box->viewer, box->value.type, 0), "&"))
        return irl_value_target(box->stop, &value);
    return value;
}

/** Where the flag is that follows a union of the value and @p other_size bytes of an error. */
static uint64_t flag_offset(const struct irl_box *box, const char *member, uint64_t other_size)
{
    uint64_t size = irl_type_size(irl_box_argument(box, 0));
    if (!size && !irl_type_field(box->value.type, member))
        irl_box_reject(box, "no debug info gives the size of its value");
    return other_size ? (IRL_MAX(size, other_size) + WORD - 1) / WORD * WORD : size;
}

/** It is a std::optional, whose flag follows its value in both standard libraries. */
static void open_failure_or(const struct irl_box *box)
{
    struct irl_value value = held_value(box);
    if (read_flag(box, "_M_payload._M_engaged __engaged_", flag_offset(box, "_M_payload", 0)))
        irl_box_forward(box, &value);
    else
        set_outcome(box, false);
}

static void error_fields(struct irl_viewer *viewer, struct irl_node *node, irl_rows *into)
{
    IRL_PUSH(viewer->arena, into, {.name = "error", .value = *(struct irl_value *)node->data});
}

static void print_error(struct irl_printer *printer, struct irl_node *node)
{
    irl_print(printer, "error: ");
    irl_print_value(printer, node->data, (struct irl_style){0});
}

static void set_error(const struct irl_box *box, struct irl_value error)
{
    static const struct irl_node_ops ops = {.print = print_error, .fields = error_fields};
    box->node->ops = &ops;
    box->node->data = irl_arena_copy(box->viewer->arena, &error, sizeof error);
}

/** A std::error_code: a number, and a pointer to its category. */
static struct irl_value error_code_at(const struct irl_box *box, struct irl_value code)
{
    code.type = irl_type_builtin(box->stop->modules, IRL_VOID);
    struct irl_box inner = irl_box_inner(box, code);
    int number = (int)irl_box_bytes(&inner, 0, 4);
    uint64_t vtable = 0;
    irl_read_word(box->stop, irl_box_bytes(&inner, WORD, WORD), &vtable);
    const char *category = irl_class_of_vtable(box->stop, vtable);
    if (!irl_modules_at(box->stop->modules, vtable))
        irl_box_reject(box, "not constructed");
    bool is_errno = irl_matches("*::generic_error_category", category ? category : "") ||
                    irl_matches("*::system_error_category", category ? category : "");
    const char *meaning = category ? category : "of an unknown category";
    if (is_errno)
        meaning = strerror(number);
    return irl_words(box->viewer, irl_arena_format(box->viewer->arena, "%d (%s)", number, meaning));
}

/** The object behind an Error. LLVM's own are in its library, which has no debug info. */
static struct irl_value payload_at(const struct irl_box *box, uint64_t payload)
{
    struct irl_viewer *viewer = box->viewer;
    uint64_t vtable = 0, list[2];
    irl_read_word(box->stop, payload, &vtable);
    const char *name = irl_class_of_vtable(box->stop, vtable);
    if (!irl_modules_at(box->stop->modules, vtable))
        irl_box_reject(box, "it points to no error");
    if (irl_equal(name, "llvm::StringError"))
        return irl_llvm_std_string(viewer, payload + WORD);
    if (irl_equal(name, "llvm::ECError"))
        return error_code_at(box, irl_value_at(box->value.type, payload + WORD));
    if (irl_equal(name, "llvm::ErrorList") &&
        irl_read(box->stop, payload + WORD, list, sizeof list)) {
        struct irl_value first =
            irl_value_at(irl_llvm_stand_in(viewer, "llvm::Error", WORD), *list);
        struct irl_node errors = {0};
        irl_node_set_array(viewer, &errors, &first, (list[1] - list[0]) / WORD);
        return irl_node_value(viewer, errors);
    }
    struct irl_type *type = name ? irl_modules_find_type(box->stop->modules, name, NULL) : NULL;
    if (type)
        return irl_value_at(type, payload);
    return irl_words(viewer, name ? name : "of an unknown class");
}

// With assertions, the lowest bit says that it has not been checked.
static void open_error(const struct irl_box *box)
{
    uint64_t payload = irl_box_number(box, "Payload", 0, 8) & ~UINT64_C(1);
    if (payload)
        set_error(box, payload_at(box, payload));
    else if (!box->node->trouble)
        box->node->words = "success";
}

static bool has_error(const struct irl_box *box, uint64_t error_size)
{
    struct irl_value value = held_value(box);
    if (irl_box_number(box, "HasError", flag_offset(box, "HasError", error_size), 1) & 1)
        return true;
    irl_box_forward(box, &value);
    return false;
}

static void open_expected(const struct irl_box *box)
{
    if (!has_error(box, WORD))
        return;
    uint64_t payload = irl_box_number(box, "ErrorStorage", 0, 8);
    set_error(box, payload ? payload_at(box, payload) : irl_words(box->viewer, "<taken>"));
}

static void open_error_or(const struct irl_box *box)
{
    if (has_error(box, ERROR_CODE_SIZE))
        set_error(box, error_code_at(box, box->value));
}

const struct irl_llvm_view irl_llvm_results[] = {
    {"Error", open_error},
    {"ErrorOr", open_error_or},
    {"Expected", open_expected},
    {"FailureOr", open_failure_or},
    {"LogicalResult", open_logical},
    {"ParseResult", open_logical},
    {NULL},
};
