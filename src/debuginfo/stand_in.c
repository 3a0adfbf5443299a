// Classes of the standard library whose sizes the ABI fixes. clang only declares a class that is
// constructed elsewhere, and with no size there could be no array or container of it.
#include "stand_in.h"

static const struct stand_in {
    const char *pattern;
    uint64_t size;
} stand_ins[] = {
    {"std::__cxx11::basic_string<*,std::allocator<*>>", 32},
    {"std::basic_string<*,std::allocator<*>>", 8},
    {"std::__1::basic_string<*,std::__1::allocator<*>>", 24},
    {"std::basic_string_view<*>", 16},
    {"std::__1::basic_string_view<*>", 16},
    {"std::vector<bool,std::allocator<bool>>", 40},
    {"std::vector<*,std::allocator<*>>", 24},
    {"std::__1::vector<*,std::__1::allocator<*>>", 24},
    {"std::deque<*,std::allocator<*>>", 80},
    {"std::__1::deque<*,std::__1::allocator<*>>", 48},
    {"std::__cxx11::list<*,std::allocator<*>>", 24},
    {"std::__1::list<*,std::__1::allocator<*>>", 24},
    {"std::map<*,std::less<*>,std::allocator<*>>", 48},
    {"std::set<*,std::less<*>,std::allocator<*>>", 48},
    {"std::__1::map<*,std::__1::less<*>,std::__1::allocator<*>>", 24},
    {"std::__1::set<*,std::__1::less<*>,std::__1::allocator<*>>", 24},
    {"std::unordered_*,std::hash<*>,std::equal_to<*>,std::allocator<*>>", 56},
    {"std::__1::unordered_*,std::__1::hash<*>,std::__1::equal_to<*>,std::__1::allocator<*>>", 40},
    {"std::unique_ptr<*,std::default_delete<*>>", 8},
    {"std::__1::unique_ptr<*,std::__1::default_delete<*>>", 8},
    {"std::shared_ptr<*>", 16},
    {"std::__1::shared_ptr<*>", 16},
    {"std::function<*>", 32},
};

// The rows for strings come first.
enum { STRING_ROWS = 3 };

struct irl_type *irl_type_stand_in(struct irl_type *type, bool strings_only)
{
    const char *name = irl_type_canonical(type), *end = strchr(name, '<');
    if (!irl_starts_with(name, "std::") || !end)
        return NULL;
    while (*end == '<' || *end == ',')
        end = irl_argument_end(end + 1);
    if (*end && end[1]) // a class inside the template
        return NULL;
    for (size_t i = 0; i < (strings_only ? STRING_ROWS : IRL_COUNT(stand_ins)); i++) {
        if (!irl_matches(stand_ins[i].pattern, name))
            continue;
        struct irl_modules *modules = type->modules;
        uint64_t size = stand_ins[i].size;
        struct irl_type *made = irl_type_make_struct(modules, irl_type_name(type), size);
        irl_type_add_field(made, "words",
                           irl_type_array_of(&modules->arena,
                                             irl_type_builtin(modules, IRL_REGISTER),
                                             size / sizeof(uint64_t)),
                           0);
        return made;
    }
    return NULL;
}
