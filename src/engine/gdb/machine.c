// Threads, registers, memory and instructions, through GDB.
#include "gdb.h"

uint64_t irl_gdb_auxv_value(const struct irl_gdb *gdb, const char *tag)
{
    const char *line = strstr(irl_buf_text(&gdb->console), tag),
               *value = line ? strstr(line, "0x") : NULL;
    return value ? strtoull(value, NULL, 16) : 0;
}

struct irl_error *irl_gdb_image(struct irl_engine *engine, struct irl_arena *arena,
                                struct irl_image *ret)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_TRY(irl_gdb_run(gdb, "-list-thread-groups"));
    const char *path = irl_mi_text(irl_mi_first(irl_gdb_result(gdb, "groups")), "executable");
    ret->path =
        irl_arena_strdup(arena, irl_starts_with(path, "target:") ? strchr(path, ':') + 1 : path);
    IRL_TRY(irl_gdb_console(gdb, "info auxv"));
    ret->entry = irl_gdb_auxv_value(gdb, "AT_ENTRY ");
    ret->interpreter = irl_gdb_auxv_value(gdb, "AT_BASE ");
    return NULL;
}

struct irl_error *irl_gdb_threads(struct irl_engine *engine, struct irl_arena *arena,
                                  irl_threads *into)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_TRY(irl_gdb_run(gdb, "-thread-info"));
    IRL_MI_EACH(thread, irl_gdb_result(gdb, "threads")) {
        const char *name = irl_mi_text(thread, "name"), *target = irl_mi_text(thread, "target-id"),
                   *kernel = target ? strstr(target, "LWP ") : NULL;
        int id = (int)irl_mi_number(thread, "id");
        IRL_PUSH(arena, into,
                 {id, irl_arena_format(arena, "%s #%d", name ? name : "Thread", id),
                  kernel ? (pid_t)strtol(kernel + strlen("LWP "), NULL, 10) : engine->pid + id});
    }
    irl_threads_sort(into, engine->pid);
    return NULL;
}

static struct irl_error *map_registers(struct irl_gdb *gdb)
{
    if (gdb->registers_mapped)
        return NULL;
    IRL_TRY(irl_gdb_run(gdb, "-data-list-register-names"));
    int position = 0;
    IRL_MI_EACH(name, irl_gdb_result(gdb, "register-names")) {
        int ours = irl_arch_register_named(name->text);
        position++;
        if (ours >= 0 && !gdb->register_numbers[ours])
            gdb->register_numbers[ours] = position;
    }
    gdb->registers_mapped = true;
    return NULL;
}

struct irl_error *irl_gdb_registers(struct irl_engine *engine, int thread,
                                    struct irl_registers *ret)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_TRY(map_registers(gdb));
    IRL_AUTO_BUF numbers = {0};
    for (size_t i = 0; i < IRL_REGISTER_COUNT; i++)
        if (gdb->register_numbers[i])
            irl_buf_printf(&numbers, " %d", gdb->register_numbers[i] - 1);
    IRL_TRY(irl_gdb_run(gdb,
                        "-data-list-register-values --thread %d --frame 0 --skip-unavailable x%s",
                        thread, irl_buf_text(&numbers)));
    *ret = (struct irl_registers){0};
    IRL_MI_EACH(item, irl_gdb_result(gdb, "register-values"))
        for (size_t i = 0; i < IRL_REGISTER_COUNT; i++)
            if (gdb->register_numbers[i] == (int)irl_mi_number(item, "number") + 1) {
                ret->values[i] = irl_mi_number(item, "value");
                ret->known |= 1U << i;
            }
    return NULL;
}

struct irl_error *irl_gdb_vector(struct irl_engine *engine, int thread, unsigned number,
                                 uint8_t ret[IRL_VECTOR_SIZE])
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    char name[8];
    if (!irl_arch_vector_name(number, name))
        return irl_fail("there is no register %u", number);
    // A vector's listing ends with its value as one integer; a float's with its raw bytes.
    IRL_TRY(irl_gdb_run(gdb,
                        "-interpreter-exec --thread %d --frame 0 console \"info registers %s\"",
                        thread, name));
    const char *digits = strrchr(irl_buf_text(&gdb->console), 'x');
    size_t count = digits ? strspn(++digits, "0123456789abcdef") : 0;
    if (!count || count > 2 * (size_t)IRL_VECTOR_SIZE)
        return irl_fail("GDB cannot read %s", name);
    memset(ret, 0, IRL_VECTOR_SIZE);
    for (size_t i = 0; i < count; i++) {
        uint8_t nibble;
        irl_hex_decode((char[]){'0', digits[count - 1 - i], '\0'}, &nibble, 1);
        ret[i / 2] |= nibble << (i % 2 * 4);
    }
    return NULL;
}

static bool read_signal_field(struct irl_gdb *gdb, int thread, const char *field, uint64_t *ret)
{
    if (!irl_succeeded(irl_gdb_run(
            gdb, "-data-evaluate-expression --thread %d --frame 0 --language c (long)$_siginfo.%s",
            thread, field)))
        return false;
    const char *text = irl_mi_text(&gdb->reply.results, "value");
    *ret = text ? strtoull(text, NULL, 0) : 0;
    return text != NULL;
}

bool irl_gdb_signal_info(struct irl_engine *engine, int thread, struct irl_signal_info *ret)
{
    uint64_t code;
    if (!read_signal_field(irl_gdb_of(engine), thread, "si_code", &code))
        return false;
    ret->code = (int)code;
    return read_signal_field(irl_gdb_of(engine), thread, "_sifields._sigfault.si_addr",
                             &ret->address);
}

// Where a read fails in part, GDB finds the boundary by bisection, at a round trip for each step.
static size_t read_by_packet(struct irl_gdb *gdb, uint64_t address, size_t size, uint8_t *into)
{
    static const char mark[] = "received: \"";
    bool sent = irl_succeeded(irl_gdb_console(gdb, "maint packet m%" PRIx64 ",%zx", address, size));
    const char *reply = sent ? strstr(irl_buf_text(&gdb->console), mark) : NULL;
    return reply ? irl_hex_decode(reply + strlen(mark), into, size) : 0;
}

size_t irl_gdb_read(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    if (gdb->remote && size > IRL_PAGE_SIZE)
        return read_by_packet(gdb, address, size, into);
    if (!irl_succeeded(irl_gdb_run(gdb, "-data-read-memory-bytes %#" PRIx64 " %zu", address, size)))
        return 0;
    const struct irl_mi_value *block = irl_mi_first(irl_gdb_result(gdb, "memory"));
    const char *contents = irl_mi_text(block, "contents");
    return contents && irl_mi_number(block, "begin") == address
               ? irl_hex_decode(contents, into, size)
               : 0;
}

struct irl_error *irl_gdb_write(struct irl_engine *engine, uint64_t address, size_t size,
                                const uint8_t *bytes)
{
    IRL_AUTO_BUF hex = {0};
    for (size_t i = 0; i < size; i++)
        irl_buf_printf(&hex, "%02x", bytes[i]);
    return irl_gdb_run(irl_gdb_of(engine), "-data-write-memory-bytes %#" PRIx64 " \"%s\"", address,
                       irl_buf_text(&hex));
}

struct irl_error *irl_gdb_set_register(struct irl_engine *engine, int thread, unsigned number,
                                       uint64_t value)
{
    return irl_gdb_run(irl_gdb_of(engine),
                       "-data-evaluate-expression --thread %d --frame 0 $%s=%#" PRIx64, thread,
                       irl_arch.register_names[number], value);
}

struct irl_error *irl_gdb_disassemble(struct irl_engine *engine, struct irl_arena *arena,
                                      uint64_t start, uint64_t end, size_t count,
                                      irl_instructions *into)
{
    struct irl_gdb *gdb = irl_gdb_of(engine);
    IRL_TRY(irl_gdb_run(gdb, "-data-disassemble -s %#" PRIx64 " -e %#" PRIx64 " -- 2", start, end));
    IRL_MI_EACH(item, irl_gdb_result(gdb, "asm_insns"))
        if (count && irl_mi_text(item, "inst")) {
            count--;
            IRL_PUSH(arena, into,
                     {irl_mi_number(item, "address"),
                      irl_arena_strdup(arena, irl_mi_text(item, "inst")),
                      irl_arena_strdup(arena, irl_mi_text(item, "opcodes"))});
        }
    return NULL;
}
