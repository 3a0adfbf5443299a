#include "fake.h"

static const char *canonical(struct irl_arena *arena, const char *name)
{
    IRL_AUTO_BUF text = {0};
    irl_canonical_name(&text, name);
    return irl_arena_strdup(arena, text.data);
}

Test(names, spellings_of_one_type_agree, .timeout = 120)
{
    static const struct {
        const char *one, *other;
        bool same;
    } rows[] = {
        {"Box<long int>", "Box<long>", true},
        {"Box<long unsigned int>", "Box<unsigned long>", true},
        {"A<const char *, B<int> >", "A<char const*,B<int>>", true},
        {"A<const B<int> &>", "A<B<int> const&>", true},
        {"std::array<int, 3UL>", "std::array<int, 3>", true},
        {"struct ns::S", "::ns::S", true},
        {"{anonymous}::S[abi:cxx11]", "(anonymous namespace)::S", true},
        {"Box<long long>", "Box<long>", false},
        {"Box<char *const>", "Box<const char *>", false},
        {"Box<signed char>", "Box<char>", false},
    };
    IRL_AUTO_ARENA arena = {0};
    for (size_t i = 0; i < IRL_COUNT(rows); i++)
        cr_expect_eq(irl_equal(canonical(&arena, rows[i].one), canonical(&arena, rows[i].other)),
                     rows[i].same, "%s", rows[i].one);
}

Test(names, are_taken_from_signatures, .timeout = 120)
{
    static const char *const rows[][3] = {
        {"main", "main", "main"},
        {"ns::Box<int>::get(int, char) const", "ns::Box<int>::get", "get"},
        {"void ns::run<a::B>(a::B&)", "ns::run<a::B>", "run"},
        {"(anonymous namespace)::f()", "(anonymous namespace)::f", "f"},
        {"ns::Pass::operator()(Module) const", "ns::Pass::operator()", "operator()"},
        {"ns::operator<<(std::ostream&, X const&)", "ns::operator<<", "operator<<"},
        {"f(int)::{lambda(int)#1}::operator()(int) const", "f(int)::{lambda(int)#1}::operator()",
         "operator()"},
    };
    IRL_AUTO_ARENA arena = {0};
    for (size_t i = 0; i < IRL_COUNT(rows); i++) {
        cr_expect_str_eq(irl_function_name(&arena, rows[i][0]), rows[i][1], "%s", rows[i][0]);
        cr_expect_str_eq(irl_simple_name(&arena, rows[i][0]), rows[i][2], "%s", rows[i][0]);
    }
}
