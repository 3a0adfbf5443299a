// What every layer needs: memory, errors, strings, tables, and the loop that reads from pipes.
#pragma once

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IRL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define IRL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define IRL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define IRL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define IRL_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))
#define IRL_CLEANUP(function) __attribute__((cleanup(function)))
#define IRL_CONTAINER(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define IRL_NONNULL __attribute__((returns_nonnull))

// ---- The heap. Running out of it ends the process, so none of these returns NULL. ----

_Noreturn void irl_out_of_memory(void);
IRL_NONNULL void *irl_alloc(size_t size); // zeroed
IRL_NONNULL void *irl_realloc(void *block, size_t size);
IRL_NONNULL char *irl_format(const char *format, ...) IRL_PRINTF(1);
IRL_NONNULL char *irl_vformat(const char *format, va_list args);
/** A copy of @p text, or NULL for NULL. */
char *irl_strdup(const char *text);

static inline void irl_free_at(void *pointer)
{
    free(*(void **)pointer);
}
#define IRL_AUTO_FREE IRL_CLEANUP(irl_free_at)

// ---- Arenas: many allocations with one lifetime. A zeroed arena is empty. ----

struct irl_arena {
    struct irl_arena_block *blocks;
    char *next;
    size_t left, total;
};

IRL_NONNULL void *irl_arena_alloc(struct irl_arena *arena, size_t size); // zeroed
IRL_NONNULL void *irl_arena_copy(struct irl_arena *arena, const void *data, size_t size);
IRL_NONNULL char *irl_arena_strndup(struct irl_arena *arena, const char *text, size_t length);
/** A copy of @p text, or NULL for NULL. */
char *irl_arena_strdup(struct irl_arena *arena, const char *text);
IRL_NONNULL char *irl_arena_format(struct irl_arena *arena, const char *format, ...) IRL_PRINTF(2);
IRL_NONNULL char *irl_arena_vformat(struct irl_arena *arena, const char *format, va_list args);
/** The texts one after another, up to a NULL. Several times as fast as a format. */
IRL_NONNULL char *irl_arena_join(struct irl_arena *arena, const char *const *texts);
#define IRL_JOIN(arena, ...) irl_arena_join(arena, (const char *const[]){__VA_ARGS__, NULL})
/** Whether @p pointer is into the arena. The work follows the arena's size. */
bool irl_arena_holds(const struct irl_arena *arena, const void *pointer);
/** Frees everything in the arena, which may then be used again. */
void irl_arena_deinit(struct irl_arena *arena);
#define IRL_NEW(arena, type) ((type *)irl_arena_alloc(arena, sizeof(type)))
#define IRL_AUTO_ARENA IRL_CLEANUP(irl_arena_deinit) struct irl_arena

// ---- Vectors. A zeroed one is empty. Each grows either in one arena or on the heap. ----

#define IRL_VEC(type)                                                                              \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }
IRL_NONNULL void *irl_vec_grow(struct irl_arena *arena, void *items, size_t *capacity, size_t size);
/** Appends an item. With a NULL arena the vector is on the heap: free() its `at`. */
#define IRL_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec)->at) pushed_ = __VA_ARGS__;                                              \
        if ((vec)->count == (vec)->capacity)                                                       \
            (vec)->at = irl_vec_grow(arena, (vec)->at, &(vec)->capacity, sizeof(pushed_));         \
        (vec)->at[(vec)->count++] = pushed_;                                                       \
    } while (0)
#define IRL_EACH(item, vec)                                                                        \
    for (__typeof__(&*(vec)->at) item = (vec)->at; (item) && (item) < (vec)->at + (vec)->count;    \
         (item)++)
#define IRL_REMOVE(vec, index)                                                                     \
    memmove((vec)->at + (index), (vec)->at + (index) + 1,                                          \
            (--(vec)->count - (index)) * sizeof *(vec)->at)
#define IRL_SORT(vec, compare)                                                                     \
    ((vec)->count ? qsort((vec)->at, (vec)->count, sizeof *(vec)->at, compare) : (void)0)
/** How many items of a vector sorted by @p member have it at or below @p key. */
#define IRL_RANK(vec, member, key)                                                                 \
    ({                                                                                             \
        size_t low_ = 0, high_ = (vec)->count;                                                     \
        while (low_ < high_) {                                                                     \
            size_t middle_ = low_ + (high_ - low_) / 2;                                            \
            if ((vec)->at[middle_].member <= (key))                                                \
                low_ = middle_ + 1;                                                                \
            else                                                                                   \
                high_ = middle_;                                                                   \
        }                                                                                          \
        low_;                                                                                      \
    })

typedef IRL_VEC(const char *) irl_strings;
typedef IRL_VEC(uint64_t) irl_addresses;

// ---- Tables from a 64-bit key to a pointer. A zeroed one is empty. ----

struct irl_table {
    struct irl_table_slot {
        uint64_t key;
        void *value;
    } *slots;
    size_t count, capacity;
};

void *irl_table_get(const struct irl_table *table, uint64_t key);
/** Sets or replaces. @p value is never NULL. */
void irl_table_put(struct irl_table *table, uint64_t key, void *value);
void irl_table_deinit(struct irl_table *table);
#define IRL_AUTO_TABLE IRL_CLEANUP(irl_table_deinit) struct irl_table
/** A hash wide enough to stand for its text as a table's key. Chain texts through @p seed. */
uint64_t irl_hash(uint64_t seed, const void *data, size_t size);
uint64_t irl_hash_text(const char *text);
/** @p name, or `name#2` and so on if @p taken has seen it. */
const char *irl_unique_name(struct irl_arena *arena, struct irl_table *taken, const char *name);

// ---- Sets of 64-bit keys other than 0, in half the room of a table. A zeroed one is empty. ----

struct irl_set {
    uint64_t *slots;
    size_t count, capacity;
};

bool irl_set_has(const struct irl_set *set, uint64_t key);
/** False if @p key was there already. */
bool irl_set_add(struct irl_set *set, uint64_t key);
void irl_set_remove(struct irl_set *set, uint64_t key);
void irl_set_deinit(struct irl_set *set);

// ---- Errors are values. NULL is success. ----

enum irl_error_code {
    IRL_ERROR_OTHER,
    IRL_ERROR_UNKNOWN,     // an expression that irlens does not understand; the engine may
    IRL_ERROR_CANCELLED,   // see irl_interrupted()
    IRL_ERROR_NOT_STOPPED, // the request needs a stopped program
    IRL_ERROR_ENGINE_LOST,
};

struct irl_error {
    enum irl_error_code code;
    char *message;
    const char *trouble; // of the value that it is due to, and as short-lived; or NULL
};

IRL_NONNULL struct irl_error *irl_error_create(enum irl_error_code code, const char *format, ...)
    IRL_PRINTF(2);
#define irl_fail(...) irl_error_create(IRL_ERROR_OTHER, __VA_ARGS__)
#define irl_unknown(...) irl_error_create(IRL_ERROR_UNKNOWN, __VA_ARGS__)
/** "SUBJECT is TROUBLE", where @p format gives the subject. It keeps @p trouble as a value. */
IRL_NONNULL struct irl_error *irl_fail_on(const char *trouble, const char *format, ...)
    IRL_PRINTF(2);
/** Puts "context: " before the message of @p error, and returns it. NULL stays NULL. */
struct irl_error *irl_error_wrap(struct irl_error *error, const char *format, ...) IRL_PRINTF(2);
void irl_error_destroy(struct irl_error *error);
/** Destroys @p error, and tells whether there was none. */
bool irl_succeeded(struct irl_error *error);
/** Destroys @p error, and gives its message in @p arena. */
const char *irl_error_take(struct irl_arena *arena, struct irl_error *error);
#define IRL_TRY(call)                                                                              \
    do {                                                                                           \
        struct irl_error *failure_ = (call);                                                       \
        if (failure_)                                                                              \
            return failure_;                                                                       \
    } while (0)

// ---- Text ----

#define IRL_ELLIPSIS "…"

/** Growing text on the heap. A zeroed one is empty. */
struct irl_buf {
    char *data; // terminated, or NULL until something is added
    size_t length, capacity;
};

void irl_buf_add(struct irl_buf *buf, const void *data, size_t length);
void irl_buf_puts(struct irl_buf *buf, const char *text);
void irl_buf_putc(struct irl_buf *buf, char c);
void irl_buf_printf(struct irl_buf *buf, const char *format, ...) IRL_PRINTF(2);
void irl_buf_add_codepoint(struct irl_buf *buf, uint32_t codepoint);
/** Adds bytes as they would be written between double quotes in C, keeping valid UTF-8. */
void irl_buf_add_escaped(struct irl_buf *buf, const char *bytes, size_t length);
/** Adds bytes, with \xNN for each that is NUL or not part of valid UTF-8. */
void irl_buf_add_valid(struct irl_buf *buf, const char *bytes, size_t length);
void irl_buf_truncate(struct irl_buf *buf, size_t length);
/** Cuts UTF-8 of more than @p characters to that many, of which the last is an ellipsis. */
void irl_buf_shorten(struct irl_buf *buf, size_t characters);
void irl_buf_drop_front(struct irl_buf *buf, size_t length);
IRL_NONNULL const char *irl_buf_text(const struct irl_buf *buf);
void irl_buf_deinit(struct irl_buf *buf);
#define IRL_AUTO_BUF IRL_CLEANUP(irl_buf_deinit) struct irl_buf

/** The size of the valid UTF-8 character that starts @p bytes, or 0. */
size_t irl_utf8_size(const char *bytes, size_t length);
size_t irl_utf8_count(const char *text, size_t length);
/** The bytes that the first @p characters of @p text take. */
size_t irl_utf8_prefix(const char *text, size_t length, size_t characters);
/** @p length, less a character that is cut short at the end. */
size_t irl_utf8_whole(const char *bytes, size_t length);
/** Reads the C escape sequence after a backslash, and moves @p cursor past it. */
char irl_unescape(const char **cursor);

static inline bool irl_equal(const char *a, const char *b)
{
    return a && b && a[0] == b[0] && strcmp(a, b) == 0;
}

static inline bool irl_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool irl_ends_with(const char *text, const char *suffix);
/** Whether @p text fits @p pattern, in which only `*` is special. */
bool irl_matches(const char *pattern, const char *text);
bool irl_matches_one_of(const irl_strings *patterns, const char *text);
/** Whether @p word, which may be NULL, is among @p words, which spaces separate. */
bool irl_among(const char *word, const char *words);
/** How many letters to add, drop, change or swap, ignoring case, among the first 64. */
size_t irl_edit_distance(const char *a, const char *b);
/** Whether all of @p text is a version of three parts or more, as in 24.0.0git or 0.21.dev0. */
bool irl_is_version(const char *text);
bool irl_is_word_char(char c);
const char *irl_basename(const char *path);
/** Where @p line, counted from 1, starts; the end of @p text if it has no such line. */
const char *irl_line_start(const char *text, int line);

// ---- Files ----

/** Adds a whole file to @p into. Refuses one of more than @p limit bytes. */
struct irl_error *irl_read_file(const char *path, size_t limit, struct irl_buf *into);
/** Removes a folder of irlens's own, with all that is in it. */
void irl_remove_tree(const char *path);
/** Whether two paths lead to one file that exists. */
bool irl_same_file(const char *a, const char *b);
/** Writes everything, waiting for room. False once the other end is gone. */
bool irl_write_all(int fd, const void *data, size_t size);
/** The path of program @p name, searched on PATH unless it has a slash; NULL if none. Free it. */
char *irl_find_program(const char *name);

/** @p path without "." and "..", as editors spell it. Through a symlink that may be another file.
 */
const char *irl_clean_path(struct irl_arena *arena, const char *path);
/** Whether two paths stand for one file. A relative path stands for any that ends in it. */
bool irl_paths_match(const char *a, const char *b);

// ---- Work on every core ----

enum { IRL_WORKER_LIMIT = 8 };
/** How many threads irl_parallel_for() uses. */
size_t irl_worker_count(void);
/** Calls @p work for each item below @p count, and waits for all. @p worker numbers the thread. */
void irl_parallel_for(size_t count, void (*work)(void *arg, size_t item, size_t worker), void *arg);

// ---- Time and interruption ----

uint64_t irl_now_ms(void);
/** Until the next call, this thread's work is unwanted from the time in @p deadline (0: never).
 *  @return what was set before. */
const _Atomic uint64_t *irl_set_deadline(const _Atomic uint64_t *deadline);
/** Whether the work on this thread is no longer wanted. Long loops and waits poll it. */
bool irl_interrupted(void);

/** How far the work on one thread has come. `title` is NULL while nothing has said. */
struct irl_progress {
    const char *title, *subject;
    uint64_t done, total;
    uint64_t due; // the time from which irl_interrupted() calls `show`, which then moves it on
    void (*show)(struct irl_progress *progress);
};

/** Until the next call, this thread's progress goes to @p progress, which may be NULL. */
void irl_set_progress(struct irl_progress *progress);
/** The texts must last as long as the work. */
void irl_progress(const char *title, const char *subject, uint64_t done, uint64_t total);

// ---- The loop. One thread only reads; the inspector thread does all else, and may block. ----

struct irl_loop;
struct irl_channel;

/** Runs the libuv loop here and @p work on the inspector thread. Returns the result of @p work. */
int irl_loop_run(int (*work)(struct irl_loop *loop, void *arg), void *arg);
/** A count of arrivals. Take it, look at your channels, then wait with it: nothing is missed. */
uint64_t irl_loop_ticket(struct irl_loop *loop);
/** Also ends when a child or a traced thread has stopped or ended since the last wait. */
void irl_loop_wait(struct irl_loop *loop, uint64_t ticket, unsigned timeout_ms);
/** For the inspector thread, when it has left work for its next turn. */
void irl_loop_skip_wait(struct irl_loop *loop);
/** Stays awake for a moment, or until something arrives after @p ticket. A client's next request
 *  often follows an answer at once, and waking an idle core can cost more than answering it. */
void irl_loop_linger(struct irl_loop *loop, uint64_t ticket);

/** Runs on the loop thread with what was read; a length of 0 is the end. */
typedef void irl_data_fn(void *arg, const char *data, size_t length);
/** Reads @p fd, and owns it. Without @p on_data the bytes wait for irl_channel_take(). */
struct irl_channel *irl_channel_create(struct irl_loop *loop, int fd, irl_data_fn *on_data,
                                       void *arg);
/** Moves what has arrived to @p into. False when the input has ended and nothing is left. */
bool irl_channel_take(struct irl_channel *channel, struct irl_buf *into);
/** Reads what is waiting in the kernel now, for the next take. */
void irl_channel_flush(struct irl_channel *channel);
void irl_channel_destroy(struct irl_channel *channel);
