// What a frame holds, for code that has no debug info.
#include "irlens/failure.h"

enum { WORD = sizeof(uint64_t), SLOT_LIMIT = 4096 };
// A debugger stops after the pushes that begin a function, and those leave the arguments alone.
enum { PROLOGUE_LIMIT = 24 };

static bool is_physical(const struct irl_frame *frame)
{
    return !frame->depth && !frame->is_tail_call;
}

irl_frame_words irl_frame_words_of(const struct irl_frame *frame)
{
    irl_frame_words words = {0};
    if (!is_physical(frame))
        return words;
    struct irl_stop *stop = frame->stop;
    const struct irl_registers *registers = irl_frame_registers(frame);
    for (unsigned number = 0; number < irl_arch.unwound_count; number++)
        if (registers->known >> number & 1 && number != irl_arch.sp && number != irl_arch.pc)
            IRL_PUSH(&stop->arena, &words, {registers->values[number], .number = number});
    uint64_t sp = registers->values[irl_arch.sp], value;
    uint64_t end = IRL_MIN(frame->cfa, sp + (uint64_t)SLOT_LIMIT * WORD);
    for (uint64_t slot = sp; slot < end && irl_read_word(stop, slot, &value); slot += WORD)
        IRL_PUSH(&stop->arena, &words, {value, slot});
    return words;
}

size_t irl_frame_words_count(const irl_frame_words *words, uint64_t value)
{
    size_t count = 0;
    IRL_EACH(word, words)
        count += word->value == value;
    return count;
}

bool irl_frame_entry_arguments(const struct irl_frame *frame,
                               uint64_t ret[static IRL_COUNT(irl_arch.arguments)])
{
    const struct irl_registers *registers = irl_frame_registers(frame);
    uint64_t start = 0;
    if (!irl_modules_symbol_at(frame->stop->modules, frame->pc, &start) ||
        frame->pc - start > PROLOGUE_LIMIT)
        return false;
    for (size_t i = 0; i < IRL_COUNT(irl_arch.arguments); i++) {
        if (!(registers->known >> irl_arch.arguments[i] & 1))
            return false;
        ret[i] = registers->values[irl_arch.arguments[i]];
    }
    return true;
}

pid_t irl_frame_kernel_thread(const struct irl_frame *frame)
{
    struct irl_engine *engine = frame->stop->target->engine;
    irl_threads threads = {0};
    irl_error_destroy(engine->ops->threads(engine, &frame->stop->arena, &threads));
    IRL_EACH(thread, &threads)
        if (thread->id == frame->thread)
            return thread->kernel_id;
    return 0;
}
