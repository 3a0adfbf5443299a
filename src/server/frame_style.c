#include "frame_style.h"

enum { LABEL_LIMIT = 100, DEEPEST_KEPT = 4 };

static const char *const ffi_functions[] = {"tvm::ffi::*",
                                            "TVMFFI*",
                                            "TVMFuncCall",
                                            "tvm::runtime::PackedFunc*",
                                            "tvm::runtime::TypedPackedFunc<*",
                                            "tvm::runtime::detail::*",
                                            NULL};
static const char *const ffi_files[] = {"*/libtvm_ffi.so", "*/tvm_ffi/core.*.so", "*/tvm_ffi/*.py",
                                        "*/tvm/_ffi/*", NULL};

static bool matches_any(const char *const *patterns, const char *text)
{
    while (*patterns && !irl_matches(*patterns, text))
        patterns++;
    return *patterns != NULL;
}

// The length of the token at `text`. The brackets of `operator<<` and `->` pair with nothing.
static size_t token_length(const char *text)
{
    size_t length = 0;
    while (irl_is_word_char(text[length]))
        length++;
    if (length == strlen("operator") && irl_starts_with(text, "operator"))
        return length + (irl_starts_with(text + length, "()") ? 2 : strspn(text + length, "<>=-"));
    if (irl_starts_with(text, "(anonymous namespace)"))
        return strlen("(anonymous namespace)");
    return length ? length : irl_starts_with(text, "->") ? 2 : 1;
}

// Adds `name`, with an ellipsis for whatever is inside more than `kept` brackets.
static void add_outer_part(struct irl_buf *into, const char *name, int kept)
{
    int depth = 0;
    for (size_t length; *name; name += length) {
        length = token_length(name);
        bool opens = length == 1 && strchr("<(", *name), closes = strchr(">)", *name) != NULL;
        depth -= closes && depth > 0;
        if (depth <= kept)
            irl_buf_add(into, name, length);
        if (opens && depth++ == kept && !strchr(">)", name[1]))
            irl_buf_puts(into, "…");
    }
}

const char *irl_frame_label(struct irl_arena *arena, struct irl_frame *frame)
{
    const char *name = irl_frame_name(frame), *label = name;
    for (int kept = DEEPEST_KEPT; kept >= 0 && strlen(label) > LABEL_LIMIT; kept--) {
        IRL_AUTO_BUF shorter = {0};
        add_outer_part(&shorter, name, kept);
        label = irl_arena_strdup(arena, irl_buf_text(&shorter));
    }
    return label;
}

bool irl_frame_is_dim(struct irl_frame *frame)
{
    const char *name = irl_frame_name(frame);
    if (matches_any(ffi_functions, name) ||
        (frame->module && matches_any(ffi_files, frame->module->path)))
        return true;
    // A released TVM has no lines, and its named functions are the landmarks of a stack.
    return (!frame->source.file || frame->source.line <= 0) && !irl_starts_with(name, "tvm::");
}

bool irl_python_call_is_dim(const struct irl_python_call *call)
{
    return matches_any(ffi_files, call->source.file) ||
           irl_starts_with(call->source.file, "<frozen ");
}
