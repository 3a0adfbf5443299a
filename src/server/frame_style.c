#include "frame_style.h"

#include <unistd.h>

enum { LABEL_LIMIT = 100, DEEPEST_KEPT = 4 };

const char *irl_frame_label(struct irl_arena *arena, struct irl_frame *frame)
{
    const char *name = irl_frame_name(frame), *label = name;
    for (int kept = DEEPEST_KEPT; kept >= 0 && strlen(label) > LABEL_LIMIT; kept--) {
        IRL_AUTO_BUF shorter = {0};
        irl_add_outer_name(&shorter, name, kept);
        label = irl_arena_strdup(arena, irl_buf_text(&shorter));
    }
    return label;
}

bool irl_frame_is_dim(struct irl_frame *frame, enum irl_role role)
{
    // A released TVM has no lines, and its named functions are the landmarks of a stack.
    return role == IRL_ROLE_UNSEEN ? !irl_starts_with(irl_frame_name(frame), "tvm::")
                                   : role != IRL_ROLE_USERS;
}

bool irl_python_call_is_dim(const struct irl_python_call *call)
{
    const char *file = call->source.file;
    return irl_matches("*/tvm_ffi/*.py", file) || irl_matches("*/tvm/_ffi/*", file) ||
           irl_starts_with(file, "<frozen ");
}

bool irl_python_call_is_users(const struct irl_python_call *call)
{
    const char *file = call->source.file;
    if (*file == '<' || irl_python_call_is_dim(call) || irl_matches("*/lib/python3*", file))
        return false;
    // A script may be anywhere in a checkout, which has the package's name too.
    for (const char *at = file; (at = strstr(at, "/tvm/")); at++) {
        IRL_AUTO_FREE char *mark = irl_format("%.*s/tvm/__init__.py", (int)(at - file), file);
        if (access(mark, F_OK) == 0)
            return false;
    }
    return true;
}
