// The options that a pass has been given, as a pipeline spells them.
#include "stops.h"
#include "text.h"

// A Pass has a vector that points to its options, which are members of the derived class.
enum { WORD = 8, PASS_WORDS = 56, PASS_SIZE_LIMIT = 1 << 16, OPTION_LIMIT = 256 };

/** mlir::detail::PassOptions::OptionBase. */
struct option {
    uint64_t vtable;
    uint8_t has_value;
};

enum { ANCHOR_SLOT = 2, PRINT_SLOT = 3 }; // after the two destructors

struct vector {
    uint64_t begin, end, capacity;
};

static bool may_be_options(struct vector vector)
{
    return vector.begin < vector.end && vector.end <= vector.capacity &&
           vector.capacity - vector.begin <= (uint64_t)OPTION_LIMIT * WORD &&
           (vector.begin | vector.end) % WORD == 0;
}

// The print() of the option at @p address; 0 if there is no option there, or it has its default.
static uint64_t printer_of(struct irl_mlir *mlir, uint64_t address)
{
    struct option option;
    uint64_t slots[PRINT_SLOT + 1];
    if (!irl_read(mlir->stop, address, &option, sizeof option) || option.has_value != 1 ||
        !irl_read(mlir->stop, option.vtable, slots, sizeof slots))
        return 0;
    // No subclass overrides that function, so it tells an option from anything else.
    struct irl_module *module = irl_modules_at(mlir->stop->modules, slots[ANCHOR_SLOT]);
    if (!module ||
        slots[ANCHOR_SLOT] !=
            irl_module_function(module, "_ZN4mlir6detail11PassOptions10OptionBase6anchorEv"))
        return 0;
    return slots[PRINT_SLOT];
}

static void add_options(struct irl_mlir *mlir, uint64_t pass, struct vector vector,
                        struct irl_buf *into)
{
    uint64_t option;
    for (uint64_t at = vector.begin; at < vector.end; at += WORD) {
        if (!irl_read_word(mlir->stop, at, &option) || option - pass >= PASS_SIZE_LIMIT)
            return;
        uint64_t print = printer_of(mlir, option);
        if (!print)
            continue;
        const char *text = irl_mlir_written_by(mlir, print, option);
        if (!text)
            text = "<" IRL_ELLIPSIS ">";
        if (*text)
            irl_buf_printf(into, "%s%s", into->length ? " " : "", text);
    }
}

const char *irl_mlir_pass_options(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    uint64_t words[PASS_WORDS];
    size_t count = irl_read_some(viewer->stop, pass->object, words, sizeof words) / WORD;
    IRL_AUTO_BUF text = {0};
    for (size_t i = 0; i + 2 < count && !text.length; i++) {
        struct vector vector = {words[i], words[i + 1], words[i + 2]};
        if (may_be_options(vector))
            add_options(irl_mlir_of(viewer), pass->object, vector, &text);
    }
    return irl_arena_strdup(viewer->arena, text.data);
}
