// Paths of source files, which compilers, editors and users all spell in their own ways.
#include "irlens/base.h"

const char *irl_clean_path(struct irl_arena *arena, const char *path)
{
    IRL_AUTO_BUF clean = {0};
    for (const char *part = path; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        const char *last = clean.length ? irl_basename(clean.data) : "..";
        bool is_here = length == 0 || (length == 1 && *part == '.');
        bool is_parent = length == 2 && irl_starts_with(part, "..");
        if (is_parent && !irl_equal(last, "..")) {
            size_t kept = last - clean.data;
            irl_buf_truncate(&clean, kept ? kept - 1 : 0); // with the slash before it
        } else if (!is_here) {
            if (clean.length || *path == '/')
                irl_buf_putc(&clean, '/');
            irl_buf_add(&clean, part, length);
        }
        part += length;
    }
    return irl_arena_strdup(arena, irl_buf_text(&clean));
}

static bool is_tail_of(const char *tail, const char *path)
{
    size_t lead = strlen(path) - strlen(tail);
    return irl_ends_with(path, tail) && (!lead || (*tail != '/' && path[lead - 1] == '/'));
}

bool irl_paths_match(const char *a, const char *b)
{
    IRL_AUTO_ARENA arena = {0};
    const char *clean_a = irl_clean_path(&arena, a), *clean_b = irl_clean_path(&arena, b);
    return is_tail_of(clean_a, clean_b) || is_tail_of(clean_b, clean_a) || irl_same_file(a, b);
}
