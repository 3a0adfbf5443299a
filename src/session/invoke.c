// Calling a function by its address. irlens puts each argument where the ABI wants it, and gives
// the engine only words and doubles, so no engine's idea of the types comes into it.
#include "internal.h"

#include <math.h>

enum { WORD = 8, PAIR = 16, STACK_WORDS_LIMIT = 8192 };

struct call {
    struct irl_session *session;
    struct irl_frame *frame;
    irl_addresses integers, vectors, stack;
};

static bool is_integer_part(const struct irl_arch_part *part)
{
    return part->number < irl_arch.unwound_count;
}

static bool is_class(struct irl_type *type)
{
    return irl_type_strip(type)->kind == IRL_TYPE_STRUCT;
}

// Such a class takes no register.
static bool is_empty(struct irl_type *type)
{
    return is_class(type) && !irl_type_layout(type)->fields.count;
}

static struct irl_error *read_words(struct irl_stop *stop, const struct irl_value *value,
                                    uint64_t *words)
{
    enum irl_type_kind kind = irl_value_kind(value);
    uint64_t size = irl_type_size(value->type);
    // A narrow integer is extended, as the callee may expect.
    const char *trouble = kind != IRL_TYPE_STRUCT && size <= WORD
                              ? irl_value_word(stop, value, words)
                              : irl_value_read(stop, value, words, size);
    return trouble ? irl_fail("an argument is %s", trouble) : NULL;
}

// A long double comes back in such a register, alone or in a class, but is passed on the stack.
static bool is_x87_part(const struct irl_arch_part *part)
{
    struct irl_arch_part x87[2];
    irl_arch_complex_long_double_parts(x87);
    return part->number == x87[0].number;
}

static struct irl_error *place_argument(struct call *call, const struct irl_value *value)
{
    struct irl_stop *stop = call->session->stop;
    uint64_t count = (irl_type_size(value->type) + WORD - 1) / WORD;
    struct irl_arch_part parts[2];
    size_t in_registers = irl_type_register_parts(&stop->arena, value->type, parts), integers = 0;
    if (is_empty(value->type))
        return NULL;
    if (in_registers && is_x87_part(&parts[0]))
        in_registers = 0;
    // A debugger is no help: GDB and LLDB pass these wrongly, and give no error.
    if (in_registers && parts[0].size > WORD)
        return irl_fail("irlens cannot pass a %s, which fills a vector register",
                        irl_type_name(value->type));
    if (call->stack.count + count > STACK_WORDS_LIMIT)
        return irl_unknown("irlens cannot pass a %s: the arguments may take %d KiB in all",
                           irl_type_name(value->type), STACK_WORDS_LIMIT * WORD / 1024);
    uint64_t *words = irl_arena_alloc(&stop->arena, IRL_MAX(count * WORD, PAIR));
    IRL_TRY(read_words(stop, value, words));
    for (size_t i = 0; i < in_registers; i++)
        integers += is_integer_part(&parts[i]);
    if (in_registers && call->integers.count + integers <= IRL_COUNT(irl_arch.arguments) &&
        call->vectors.count + in_registers - integers <= IRL_VECTOR_ARGUMENTS) {
        for (size_t i = 0; i < in_registers; i++) {
            irl_addresses *registers =
                is_integer_part(&parts[i]) ? &call->integers : &call->vectors;
            IRL_PUSH(&stop->arena, registers, words[i]);
        }
        return NULL;
    }
    if (irl_type_alignment(value->type) >= PAIR && call->stack.count % 2)
        IRL_PUSH(&stop->arena, &call->stack, 0);
    for (size_t i = 0; i < count; i++)
        IRL_PUSH(&stop->arena, &call->stack, words[i]);
    return NULL;
}

// A double with exactly these bits. No literal is safe for one that is not a normal number.
static struct irl_error *add_double(struct call *call, uint64_t bits, struct irl_buf *into)
{
    double real;
    uint64_t address;
    memcpy(&real, &bits, sizeof real);
    if (isnormal(real) || !bits) {
        irl_buf_printf(into, ",%.17e", real);
        return NULL;
    }
    IRL_TRY(irl_session_allocate(call->session, call->frame, WORD, &address));
    irl_buf_printf(into, ",*(double*)%#" PRIx64, address);
    return irl_write(call->session->stop, address, &bits, sizeof bits);
}

// What follows the integer registers goes on the stack, so those are filled up first.
static struct irl_error *add_call(struct call *call, const char *result, uint64_t address,
                                  struct irl_buf *into)
{
    size_t integers =
        call->stack.count ? IRL_COUNT(irl_arch.arguments) : IRL_MAX(call->integers.count, 1);
    irl_buf_printf(into, "((%s(*)(unsigned long,...))%#" PRIx64 ")", result, address);
    for (size_t i = 0; i < integers; i++)
        irl_buf_printf(into, "%c%" PRIu64 "UL", i ? ',' : '(',
                       i < call->integers.count ? call->integers.at[i] : 0);
    IRL_EACH(word, &call->stack)
        irl_buf_printf(into, ",%" PRIu64 "UL", *word);
    IRL_EACH(bits, &call->vectors)
        IRL_TRY(add_double(call, *bits, into));
    irl_buf_putc(into, ')');
    return NULL;
}

// A type that the engine knows, and that is returned in the same registers as @p type; or NULL.
static const char *carrier_of(struct call *call, struct irl_type *type,
                              const struct irl_arch_part *parts, size_t count)
{
    struct irl_session *session = call->session;
    size_t integers = is_integer_part(&parts[0]) + is_integer_part(&parts[count - 1]);
    if (count == 1 && parts[0].size == WORD)
        return integers ? "unsigned long" : "double";
    if (parts[0].size == WORD && !integers)
        return "_Complex double";
    if (integers == 2 && session->engine->ops->double_word)
        return session->engine->ops->double_word;
    if (count == 1 && is_x87_part(&parts[0]))
        return "long double";
    const char *name = irl_type_name(irl_type_strip(type));
    const char *probe = IRL_JOIN(&session->stop->arena, "sizeof(", name, ")");
    struct irl_value size;
    bool is_known = is_class(type) && parts[0].size == WORD &&
                    irl_succeeded(irl_session_ask_engine(session, call->frame, probe, &size));
    return is_known ? name : NULL;
}

// For an engine that takes a call as it stands, and not as text.
static struct irl_error *call_directly(struct call *call, uint64_t address,
                                       const struct irl_arch_part *parts, size_t count,
                                       void *result)
{
    struct irl_engine *engine = call->session->engine;
    struct irl_arch_call sorted = {address,
                                   .stack = call->stack.at,
                                   .vector_count = call->vectors.count,
                                   .stack_count = call->stack.count,
                                   .result_parts = parts,
                                   .result_count = count};
    for (size_t i = 0; i < call->integers.count; i++)
        sorted.integers[i] = call->integers.at[i];
    for (size_t i = 0; i < call->vectors.count; i++)
        sorted.vectors[i] = call->vectors.at[i];
    irl_session_stop_others(call->session);
    struct irl_error *error = engine->ops->call(engine, call->frame->thread, &sorted, result);
    irl_stop_forget(call->session->stop);
    return error;
}

static struct irl_error *call_directly_into(struct call *call, uint64_t address,
                                            const struct irl_arch_part *parts, size_t count,
                                            uint64_t place)
{
    uint8_t result[2 * IRL_VECTOR_SIZE];
    IRL_TRY(call_directly(call, address, parts, count, result));
    return irl_write(call->session->stop, place, result, count * parts[0].size);
}

static struct irl_error *call_for_word(struct call *call, uint64_t address, uint64_t *ret)
{
    if (call->session->engine->ops->call)
        return call_directly(call, address, &(struct irl_arch_part){irl_arch.result, WORD}, 1, ret);
    IRL_AUTO_BUF text = {0};
    struct irl_value result;
    IRL_TRY(add_call(call, "unsigned long", address, &text));
    IRL_TRY(irl_session_ask_engine(call->session, call->frame, text.data, &result));
    return irl_expr_integer(irl_viewer_host(&call->session->viewer, call->frame), &result, ret);
}

// The engine would print a floating number, and might lose digits. So it stores the result.
static struct irl_error *call_into(struct call *call, uint64_t address, const char *carrier,
                                   uint64_t place)
{
    IRL_AUTO_BUF text = {0};
    struct irl_value ignored;
    irl_buf_printf(&text, "(*(%s*)%#" PRIx64 " = ", carrier, place);
    IRL_TRY(add_call(call, carrier, address, &text));
    irl_buf_puts(&text, "), 0");
    return irl_session_ask_engine(call->session, call->frame, text.data, &ignored);
}

struct irl_error *irl_session_invoke(struct irl_session *session, struct irl_frame *frame,
                                     const struct irl_invocation *invocation, struct irl_value *ret)
{
    struct irl_stop *stop = session->stop;
    struct call call = {session, frame};
    struct irl_type *type = invocation->result;
    struct irl_arch_part parts[2];
    size_t count = irl_type_register_parts(&stop->arena, type, parts);
    uint64_t size = irl_type_size(type), place = 0, word = 0;
    bool is_word = irl_type_strip(type)->kind == IRL_TYPE_VOID ||
                   (count == 1 && is_integer_part(parts) && !is_class(type));
    if (!is_word && !size)
        return irl_fail("no debug info gives the size of the result, a %s", irl_type_name(type));
    bool is_direct = session->engine->ops->call != NULL;
    const char *carrier =
        is_word || !count || is_direct ? "" : carrier_of(&call, type, parts, count);
    if (!carrier)
        return irl_fail("%s cannot take a %s as the result of a call", session->engine->ops->name,
                        irl_type_name(type));
    if (!is_word)
        IRL_TRY(irl_session_allocate(session, frame, IRL_MAX(size, PAIR), &place));
    if (!is_word && !count) // the callee makes the result where a hidden argument points
        IRL_PUSH(&stop->arena, &call.integers, place);
    for (size_t i = 0; i < invocation->count; i++)
        IRL_TRY(place_argument(&call, &invocation->arguments[i]));
    if (is_word || !count)
        IRL_TRY(call_for_word(&call, invocation->address, &word));
    else if (is_direct)
        IRL_TRY(call_directly_into(&call, invocation->address, parts, count, place));
    else
        IRL_TRY(call_into(&call, invocation->address, carrier, place));
    *ret = is_word ? irl_value_from_bits(stop, type, word) : irl_value_at(type, place);
    return NULL;
}

struct irl_error *irl_session_allocate(struct irl_session *session, struct irl_frame *frame,
                                       uint64_t size, uint64_t *ret)
{
    struct irl_stop *stop = session->stop;
    struct call call = {session, frame};
    uint64_t calloc_at = irl_modules_function(stop->modules, "calloc");
    if (!calloc_at)
        return irl_fail("this call needs a temporary, and the program has no calloc");
    IRL_PUSH(&stop->arena, &call.integers, 1);
    IRL_PUSH(&stop->arena, &call.integers, size);
    IRL_TRY(call_for_word(&call, calloc_at, ret));
    return *ret ? NULL : irl_fail("the program has no memory left for a temporary");
}

void irl_session_destroy_temporaries(struct irl_session *session, size_t kept)
{
    struct irl_stop *stop = session->stop;
    while (session->temporaries.count > kept) {
        struct irl_temporary last = session->temporaries.at[--session->temporaries.count];
        struct call call = {session, irl_stack_frame(stop, stop->thread, 0)};
        uint64_t ignored;
        IRL_PUSH(&stop->arena, &call.integers, last.object);
        if (call.frame)
            irl_error_destroy(call_for_word(&call, last.destructor, &ignored));
    }
}
