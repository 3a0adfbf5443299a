// The constants of the standard library that g++ leaves out of debug info.
#include "std.h"

static bool find_member(struct irl_viewer *viewer, struct irl_type *class, const char *name,
                        struct irl_value *ret)
{
    struct irl_stop *stop = viewer->stop;
    if (!irl_equal(name, "npos") ||
        !irl_std_is_named(viewer, irl_type_canonical(class), "basic_string basic_string_view"))
        return false;
    *ret = irl_value_from_bits(stop, irl_type_builtin(stop->modules, IRL_U64), UINT64_MAX);
    return true;
}

bool irl_std_constant(struct irl_viewer *viewer, struct irl_frame *frame, struct irl_type *class,
                      const char *name, struct irl_value *ret)
{
    struct irl_stop *stop = viewer->stop;
    if (class)
        return find_member(viewer, class, name, ret);
    if (irl_among(name, "nullopt std::nullopt")) {
        struct irl_type *type = irl_type_named(stop, frame, "std::nullopt_t");
        if (type)
            *ret = irl_value_from_bits(stop, type, 0);
        return type != NULL;
    }
    if (!irl_ends_with(name, "::npos"))
        return false;
    class = irl_type_named(stop, frame,
                           irl_arena_strndup(viewer->arena, name, strlen(name) - strlen("::npos")));
    return class && find_member(viewer, class, "npos", ret);
}
