// The heap, arenas and vectors.
#include "irlens/terminal.h"

#include <sys/mman.h>

enum { ALIGNMENT = 16, FIRST_BLOCK = 4096, LARGEST_BLOCK = 2 << 20 };

struct irl_arena_block {
    struct irl_arena_block *next;
    size_t size; // with this header
    _Alignas(ALIGNMENT) char data[];
};

void irl_out_of_memory(void)
{
    irl_complain_plainly("out of memory");
    abort();
}

static void *checked(void *block)
{
    if (!block)
        irl_out_of_memory();
    return block;
}

void *irl_alloc(size_t size)
{
    return checked(calloc(1, IRL_MAX(size, 1)));
}

void *irl_realloc(void *block, size_t size)
{
    return checked(realloc(block, IRL_MAX(size, 1)));
}

char *irl_strdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *irl_vformat(const char *format, va_list args)
{
    char *text;
    if (vasprintf(&text, format, args) < 0)
        irl_out_of_memory();
    return text;
}

char *irl_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = irl_vformat(format, args);
    va_end(args);
    return text;
}

// Touching new memory page by page costs more than all that is then written to it, so this is one
// huge page. aligned_alloc() would keep twice the address space, which `ulimit -v` counts.
static void *map_largest_block(void)
{
    char *room = mmap(NULL, 2 * (size_t)LARGEST_BLOCK, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        irl_out_of_memory();
    size_t before = -(uintptr_t)room % LARGEST_BLOCK;
    if (before)
        munmap(room, before);
    munmap(room + before + LARGEST_BLOCK, LARGEST_BLOCK - before);
    madvise(room + before, LARGEST_BLOCK, MADV_HUGEPAGE);
    return room + before;
}

// A block that is taken whole comes zeroed, so that the pages which nobody writes take no memory.
static char *add_block(struct irl_arena *arena, size_t capacity, bool zeroed)
{
    size_t size = sizeof(struct irl_arena_block) + capacity;
    struct irl_arena_block *block;
    if (size == LARGEST_BLOCK)
        block = map_largest_block();
    else if (zeroed)
        block = irl_alloc(size);
    else
        block = irl_realloc(NULL, size);
    *block = (struct irl_arena_block){arena->blocks, size};
    arena->blocks = block;
    arena->total += capacity;
    return block->data;
}

// The first @p filled bytes are left for the caller to write, and the rest are zeroed.
static char *allocate(struct irl_arena *arena, size_t size, size_t filled)
{
    size = (IRL_MAX(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->left) {
        size_t usual = IRL_MIN(arena->total + FIRST_BLOCK, LARGEST_BLOCK - sizeof *arena->blocks);
        if (size >= usual) // a block of its own; the current one still has room
            return add_block(arena, size, true);
        arena->next = add_block(arena, usual, false);
        arena->left = usual;
    }
    char *result = arena->next;
    arena->next += size;
    arena->left -= size;
    memset(result + filled, 0, size - filled);
    return result;
}

void *irl_arena_alloc(struct irl_arena *arena, size_t size)
{
    return allocate(arena, size, 0);
}

bool irl_arena_holds(const struct irl_arena *arena, const void *pointer)
{
    for (const struct irl_arena_block *block = arena->blocks; block; block = block->next)
        if ((uintptr_t)pointer - (uintptr_t)block < block->size)
            return true;
    return false;
}

void *irl_arena_copy(struct irl_arena *arena, const void *data, size_t size)
{
    void *copy = allocate(arena, size, size);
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
        if (arena->blocks->size == LARGEST_BLOCK)
            munmap(arena->blocks, LARGEST_BLOCK);
        else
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
