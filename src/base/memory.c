// The heap, arenas and vectors.
#include "irlens/base.h"

#include <sys/mman.h>

enum { ALIGNMENT = 16, FIRST_BLOCK = 4096, LARGEST_BLOCK = 2 << 20 };

struct irl_arena_block {
    struct irl_arena_block *next;
    _Alignas(ALIGNMENT) char data[];
};

static void *checked(void *block)
{
    if (!block) {
        fputs("irlens: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *irl_alloc(size_t size)
{
    return checked(calloc(1, size ? size : 1));
}

void *irl_realloc(void *block, size_t size)
{
    return checked(realloc(block, size ? size : 1));
}

char *irl_strdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *irl_vformat(const char *format, va_list args)
{
    char *text;
    return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *irl_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = irl_vformat(format, args);
    va_end(args);
    return text;
}

// Touching new memory page by page costs more than all that is then written to it.
static struct irl_arena_block *new_block(size_t size)
{
    if (size != LARGEST_BLOCK)
        return irl_realloc(NULL, size);
    void *block = checked(aligned_alloc(size, size));
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

void *irl_arena_alloc(struct irl_arena *arena, size_t size)
{
    size = (IRL_MAX(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->left) {
        size_t usual = IRL_MIN(arena->total + FIRST_BLOCK, LARGEST_BLOCK - sizeof *arena->blocks);
        size_t capacity = IRL_MAX(usual, size);
        struct irl_arena_block *block = new_block(sizeof *block + capacity);
        block->next = arena->blocks;
        arena->blocks = block;
        arena->total += capacity;
        if (size >= usual) // a block of its own; the current one still has room
            return memset(block->data, 0, size);
        arena->next = block->data;
        arena->left = capacity;
    }
    void *result = arena->next;
    arena->next += size;
    arena->left -= size;
    return memset(result, 0, size);
}

void *irl_arena_copy(struct irl_arena *arena, const void *data, size_t size)
{
    void *copy = irl_arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *irl_arena_strndup(struct irl_arena *arena, const char *text, size_t length)
{
    char *copy = irl_arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *irl_arena_strdup(struct irl_arena *arena, const char *text)
{
    return text ? irl_arena_strndup(arena, text, strlen(text)) : NULL;
}

char *irl_arena_vformat(struct irl_arena *arena, const char *format, va_list args)
{
    char brief[256];
    va_list again;
    va_copy(again, args);
    size_t length = vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    if (length < sizeof brief)
        return irl_arena_strndup(arena, brief, length);
    IRL_AUTO_FREE char *text = irl_vformat(format, args);
    return irl_arena_strndup(arena, text, strlen(text));
}

char *irl_arena_join(struct irl_arena *arena, const char *const *texts)
{
    size_t length = 0;
    for (size_t i = 0; texts[i]; i++)
        length += strlen(texts[i]);
    char *joined = irl_arena_alloc(arena, length + 1), *end = joined;
    for (size_t i = 0; texts[i]; i++)
        end = stpcpy(end, texts[i]);
    return joined;
}

char *irl_arena_format(struct irl_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = irl_arena_vformat(arena, format, args);
    va_end(args);
    return text;
}

void irl_arena_deinit(struct irl_arena *arena)
{
    while (arena->blocks) {
        struct irl_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (struct irl_arena){0};
}

void *irl_vec_grow(struct irl_arena *arena, void *items, size_t *capacity, size_t size)
{
    size_t used = *capacity * size;
    *capacity = *capacity ? *capacity * 2 : 4;
    if (!arena)
        return irl_realloc(items, *capacity * size);
    void *larger = irl_arena_alloc(arena, *capacity * size);
    return used ? memcpy(larger, items, used) : larger;
}
