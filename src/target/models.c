// What the emulator does in place of the C library's functions that would make system calls, wait
// for other threads, or use the newest instructions.
#include "emulator.h"

enum { CHUNK = 256, SIZE_LIMIT = 1 << 24 };

static bool succeed(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    (void)emulator, (void)arguments;
    *result = 0;
    return true;
}

static bool allocate(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    *result = irl_emulator_allocate(emulator, arguments[0]);
    return *result;
}

static bool allocate_array(struct irl_emulator *emulator, const uint64_t *arguments,
                           uint64_t *result)
{
    uint64_t size;
    return !__builtin_mul_overflow(arguments[0], arguments[1], &size) &&
           allocate(emulator, &size, result);
}

static bool allocate_aligned(struct irl_emulator *emulator, const uint64_t *arguments,
                             uint64_t *result)
{
    uint64_t alignment = arguments[0], size = arguments[1] + alignment;
    if (!alignment || size < alignment || !allocate(emulator, &size, result))
        return false;
    *result += -*result % alignment;
    return true;
}

// The aligned form of operator new has the size first.
static bool new_aligned(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    return allocate_aligned(emulator, (uint64_t[]){arguments[1], arguments[0]}, result);
}

static bool copy(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    uint64_t size = arguments[2];
    if (size > SIZE_LIMIT)
        return false;
    IRL_AUTO_FREE void *bytes = irl_alloc(size + 1);
    *result = arguments[0];
    return irl_emulator_read(emulator, arguments[1], bytes, size) &&
           irl_emulator_write(emulator, arguments[0], bytes, size);
}

// The size of one of the program's own blocks is not known, so whatever follows it is copied too.
static bool reallocate(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    uint64_t old = arguments[0], size = arguments[1], known = irl_emulator_size_of(emulator, old);
    if (!allocate(emulator, &size, result))
        return false;
    if (known)
        size = IRL_MIN(size, known);
    uint8_t byte;
    for (uint64_t i = 0; old && i < size && irl_emulator_read(emulator, old + i, &byte, 1); i++)
        irl_emulator_write(emulator, *result + i, &byte, 1);
    return true;
}

static bool fill(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    uint8_t chunk[CHUNK];
    memset(chunk, (uint8_t)arguments[1], sizeof chunk);
    *result = arguments[0];
    for (uint64_t done = 0; done < arguments[2]; done += CHUNK)
        if (done > SIZE_LIMIT || !irl_emulator_write(emulator, arguments[0] + done, chunk,
                                                     IRL_MIN(arguments[2] - done, CHUNK)))
            return false;
    return true;
}

static bool compare_up_to(struct irl_emulator *emulator, const uint64_t *starts, uint64_t size,
                          bool ends_at_nul, uint64_t *result)
{
    *result = 0;
    for (uint64_t i = 0; i < size && !*result; i++) {
        uint8_t a, b;
        if (i > SIZE_LIMIT || !irl_emulator_read(emulator, starts[0] + i, &a, 1) ||
            !irl_emulator_read(emulator, starts[1] + i, &b, 1))
            return false;
        *result = a - b;
        if (ends_at_nul && !a)
            break;
    }
    return true;
}

static bool compare(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    return compare_up_to(emulator, arguments, arguments[2], false, result);
}

static bool compare_strings(struct irl_emulator *emulator, const uint64_t *arguments,
                            uint64_t *result)
{
    return compare_up_to(emulator, arguments, UINT64_MAX, true, result);
}

static bool compare_prefixes(struct irl_emulator *emulator, const uint64_t *arguments,
                             uint64_t *result)
{
    return compare_up_to(emulator, arguments, arguments[2], true, result);
}

static bool find_byte(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    *result = 0;
    for (uint64_t i = 0; i < arguments[2] && !*result; i++) {
        uint8_t byte;
        if (i > SIZE_LIMIT || !irl_emulator_read(emulator, arguments[0] + i, &byte, 1))
            return false;
        if (byte == (uint8_t)arguments[1])
            *result = arguments[0] + i;
    }
    return true;
}

static bool string_length(struct irl_emulator *emulator, const uint64_t *arguments,
                          uint64_t *result)
{
    bool found = find_byte(emulator, (uint64_t[]){arguments[0], 0, UINT64_MAX}, result);
    *result -= arguments[0];
    return found;
}

// A static that another thread has begun to initialise would be waited for.
static bool acquire_guard(struct irl_emulator *emulator, const uint64_t *arguments,
                          uint64_t *result)
{
    uint8_t done = 0;
    bool read = irl_emulator_read(emulator, arguments[0], &done, 1);
    *result = !done;
    return read;
}

static bool release_guard(struct irl_emulator *emulator, const uint64_t *arguments,
                          uint64_t *result)
{
    *result = 0;
    return irl_emulator_write(emulator, arguments[0], &(uint8_t){1}, 1);
}

static bool give_up(struct irl_emulator *emulator, const uint64_t *arguments, uint64_t *result)
{
    (void)emulator, (void)arguments;
    *result = 0;
    return false;
}

irl_model *irl_model_named(const char *symbol)
{
    static const struct {
        irl_model *model;
        const char *symbols;
    } models[] = {
        {allocate, "malloc _Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t"},
        {allocate_array, "calloc"},
        {allocate_aligned, "aligned_alloc memalign"},
        {new_aligned, "_ZnwmSt11align_val_t _ZnwmSt11align_val_tRKSt9nothrow_t"},
        {reallocate, "realloc"},
        {succeed, "free _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm _ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t "
                  "__cxa_atexit __cxa_thread_atexit __cxa_thread_atexit_impl "
                  "pthread_mutex_lock pthread_mutex_unlock "
                  "pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_unlock"},
        {copy, "memcpy memmove __memcpy_chk __memmove_chk"},
        {fill, "memset __memset_chk"},
        {compare, "memcmp bcmp __memcmpeq"},
        {compare_strings, "strcmp"},
        {compare_prefixes, "strncmp"},
        {find_byte, "memchr"},
        {string_length, "strlen"},
        {acquire_guard, "__cxa_guard_acquire"},
        {release_guard, "__cxa_guard_release"},
        {give_up, "abort __assert_fail __cxa_throw __stack_chk_fail"},
    };
    for (size_t i = 0; i < IRL_COUNT(models); i++)
        if (irl_among(symbol, models[i].symbols))
            return models[i].model;
    return NULL;
}
