// Objects that stand for a C++ one. This finds what the binding library keeps in such an object,
// and the other frameworks tell whether that is theirs.
#include "irlens/framework.h"
#include "irlens/node.h"
#include "value.h"

enum { NANOBIND_OFFSET = 16, NANOBIND_FLAGS = 20, NANOBIND_STATE = 3, NANOBIND_READY = 2 };
enum { NANOBIND_DIRECT = 4 };
enum { PYBIND_FLAGS = 48, PYBIND_SIMPLE = 2, CTYPES_BUFFER = 16 };

// The C++ object is inside the instance, or a pointer to it is.
static uint64_t held_by_nanobind(const struct irl_py *py, uint64_t object)
{
    uint8_t flags = irl_py_byte(py, object + NANOBIND_FLAGS);
    uint64_t place = object + irl_py_int32(py, object + NANOBIND_OFFSET);
    if ((flags & NANOBIND_STATE) != NANOBIND_READY)
        return 0;
    return flags & NANOBIND_DIRECT ? place : irl_py_word(py, place);
}

// With several C++ bases, the instance points to an array of pointers.
static uint64_t held_by_pybind11(const struct irl_py *py, uint64_t object)
{
    uint64_t first = irl_py_word(py, object + PY_OBJECT_BODY);
    return irl_py_byte(py, object + PYBIND_FLAGS) & PYBIND_SIMPLE ? first : irl_py_word(py, first);
}

// A class that is written in Python keeps a `c_void_p`, by convention in a slot called `handle`.
static uint64_t held_by_ctypes(const struct irl_py *py, uint64_t object, const irl_addresses *mro)
{
    struct irl_py_member member;
    IRL_EACH(class, mro)
        for (size_t i = 0; irl_py_member_at(py, *class, i, &member); i++) {
            uint64_t handle =
                irl_equal(member.name, "handle") ? irl_py_word(py, object + member.offset) : 0;
            if (irl_py_base_named(py, irl_py_type_of(py, handle), "c_void_p"))
                return irl_py_word(py, handle + CTYPES_BUFFER);
        }
    return 0;
}

static uint64_t payload_of(const struct irl_py *py, uint64_t object, const irl_addresses *mro)
{
    IRL_EACH(class, mro) {
        const char *name = irl_py_type_name(py, irl_py_type_of(py, *class));
        if (irl_starts_with(name, "nb_type"))
            return held_by_nanobind(py, object);
        if (irl_equal(name, "pybind11_type"))
            return held_by_pybind11(py, object);
    }
    uint64_t pointer = held_by_ctypes(py, object, mro);
    return pointer ? pointer : object + PY_OBJECT_BODY; // as in a class of Cython's
}

bool irl_py_unwrap(const struct irl_py *py, uint64_t object, struct irl_value *ret)
{
    irl_addresses mro = irl_py_mro(py, irl_py_type_of(py, object));
    if (irl_py_extends(py, object, PY_TYPE))
        return false;
    struct irl_binding binding = {.object = object, .payload = payload_of(py, object, &mro)};
    IRL_EACH(class, &mro)
        IRL_PUSH(&py->stop->arena, &binding.classes, irl_py_type_full_name(py, *class));
    IRL_EACH_FRAMEWORK(framework, py->viewer->views->frameworks)
        if (binding.payload && framework->unwrap && framework->unwrap(py->viewer, &binding, ret))
            return true;
    return false;
}
