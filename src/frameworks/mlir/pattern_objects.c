// MLIR's rewrite patterns as they lie in memory, and which of them a thread is running.
#include "stops.h"

enum { WORD = 8, FRAME_LIMIT = 256, FRAME_WORDS = 512, NAME_LIMIT = 1024 };

bool irl_read_pattern(struct irl_stop *stop, uint64_t address, struct irl_rewrite_pattern *ret)
{
    enum { ROOT_KIND_COUNT = 4, GENERATED_LIMIT = 1024 };
    if (address % WORD || !irl_read(stop, address, ret, sizeof *ret))
        return false;
    bool is_inline =
        ret->generated == address + offsetof(struct irl_rewrite_pattern, generated_inline);
    if (!irl_modules_at(stop->modules, ret->vtable) || ret->root_kind >= ROOT_KIND_COUNT ||
        ret->generated_count > ret->generated_capacity)
        return false;
    if (is_inline)
        return ret->generated_capacity == IRL_COUNT(ret->generated_inline);
    return ret->generated_count > IRL_COUNT(ret->generated_inline) &&
           ret->generated_capacity < GENERATED_LIMIT;
}

// NULL if @p name has no scope.
static const char *past_scope(const char *name)
{
    const char *colons = strstr(name, "::");
    return colons ? colons + strlen("::") : NULL;
}

irl_strings irl_pattern_names(struct irl_stop *stop, const struct irl_rewrite_pattern *pattern)
{
    const char *whole[] = {
        irl_class_of_vtable(stop, pattern->vtable),
        irl_read_bytes(stop, pattern->debug_name, IRL_MIN(pattern->debug_name_length, NAME_LIMIT))};
    irl_strings names = {0};
    for (size_t i = 0; i < IRL_COUNT(whole); i++) {
        if (!whole[i] || !*whole[i])
            continue;
        const char *name = irl_without_anonymous(whole[i]), *arguments = strchrnul(name, '<');
        for (const char *tail = name; tail && tail < arguments; tail = past_scope(tail)) {
            IRL_PUSH(&stop->arena, &names, tail);
            IRL_PUSH(&stop->arena, &names, irl_arena_strndup(&stop->arena, tail, arguments - tail));
        }
        IRL_PUSH(&stop->arena, &names, whole[i]);
    }
    return names;
}

struct irl_pattern irl_pattern_at(struct irl_stop *stop, uint64_t address)
{
    enum { ROOTED_AT_OP_NAME = 1 };
    struct irl_rewrite_pattern pattern;
    if (!irl_read_pattern(stop, address, &pattern))
        return (struct irl_pattern){0};
    irl_strings names = irl_pattern_names(stop, &pattern);
    bool takes_any = pattern.root_kind != ROOTED_AT_OP_NAME;
    return (struct irl_pattern){address, names.count ? names.at[0] : NULL, takes_any,
                                takes_any ? 0 : pattern.root};
}

// ---- The pattern that is running ----

bool irl_is_pattern_base(struct irl_session *session, uint64_t word, const void *arg)
{
    (void)arg;
    struct irl_rewrite_pattern pattern;
    return irl_read_pattern(irl_hook_stop(session), word - WORD, &pattern);
}

// The driver's variables for the pattern and the op are captured by reference, which tells them
// from what older calls have left in the frame.
struct irl_driver_variable irl_driver_variable(struct irl_session *session, uint64_t sp,
                                               uint64_t cfa, irl_word_test *test, const void *arg)
{
    uint64_t words[FRAME_WORDS];
    size_t count =
        irl_read_some(irl_hook_stop(session), sp, words, IRL_MIN(cfa - sp, sizeof words)) / WORD;
    struct irl_driver_variable best = {0};
    bool is_ambiguous = false;
    for (size_t i = 0; i < count; i++) {
        if (!test(session, words[i], arg))
            continue;
        struct irl_driver_variable found = {sp + i * WORD, words[i]};
        for (size_t k = 0; k < count; k++)
            found.is_captured |= words[k] == found.address;
        if (!best.address || found.is_captured > best.is_captured) {
            best = found;
            is_ambiguous = false;
        } else if (found.is_captured == best.is_captured) {
            is_ambiguous |= found.value != best.value;
        }
    }
    return is_ambiguous ? (struct irl_driver_variable){0} : best;
}

struct irl_pattern irl_running_pattern(struct irl_session *session)
{
    static const char method[] = "::matchAndRewrite";
    struct irl_stop *stop = irl_hook_stop(session);
    struct irl_pattern found = {0};
    struct irl_frame *frame;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(stop, stop->thread, i)); i++) {
        const char *name = irl_without_anonymous(irl_frame_name(frame));
        if (!irl_ends_with(name, method))
            continue;
        if (irl_starts_with(name, "mlir::PatternApplicator::")) {
            uint64_t sp = irl_frame_registers(frame)->values[irl_arch.sp];
            uint64_t base =
                irl_driver_variable(session, sp, frame->cfa, irl_is_pattern_base, NULL).value;
            found.address = base ? base - WORD : 0;
            break;
        }
        bool is_base = irl_matches("mlir::*ConversionPattern*", name) ||
                       irl_starts_with(name, "mlir::detail::");
        if (!found.name && !is_base)
            found.name = irl_arena_strndup(&stop->arena, name, strlen(name) - strlen(method));
    }
    struct irl_pattern read = irl_pattern_at(stop, found.address);
    return read.name ? read : found;
}
