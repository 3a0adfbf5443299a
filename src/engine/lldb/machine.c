// Threads, registers, memory and instructions, through LLDB.
#include "lldb.h"

static const char *trimmed_line(struct irl_arena *arena, const char *text)
{
    text += strspn(text, " ");
    size_t length = strcspn(text, "\n");
    while (length && text[length - 1] == ' ')
        length--;
    return irl_arena_strndup(arena, text, length);
}

struct irl_error *irl_lldb_image(struct irl_engine *engine, struct irl_arena *arena,
                                 struct irl_image *ret)
{
    const char *listing = "";
    IRL_TRY(irl_lldb_console(irl_lldb_of(engine), &listing, "image list -h -f"));
    const char *header = strstr(listing, "0x"); // "[  0] 0x0000555555554000 /the/program"
    if (!header)
        return irl_fail("LLDB does not know where the program is loaded");
    char *path;
    ret->header = strtoull(header, &path, 16);
    ret->path = trimmed_line(arena, path);
    return NULL;
}

struct irl_error *irl_lldb_threads(struct irl_engine *engine, struct irl_arena *arena,
                                   irl_threads *into)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    IRL_TRY(irl_lldb_request(lldb, "threads", NULL));
    IRL_JSON_EACH(thread, irl_lldb_result(lldb, "threads")) {
        const char *name = irl_json_string(thread, "name");
        int id = (int)irl_json_int(thread, "id", 0);
        IRL_PUSH(arena, into, {id, irl_arena_strdup(arena, name ? name : "Thread"), id});
    }
    irl_threads_sort(into, engine->pid);
    return NULL;
}

struct irl_error *irl_lldb_registers(struct irl_engine *engine, int thread,
                                     struct irl_registers *ret)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    IRL_TRY(irl_lldb_select(lldb, thread));
    const char *listing = "";
    // Any other format makes LLDB look up a symbol for each value.
    IRL_TRY(irl_lldb_console(lldb, &listing, "register read -f bytes"));
    *ret = (struct irl_registers){0};
    IRL_AUTO_FREE char *lines = irl_strdup(listing);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        char *name = line + strspn(line, " "), *bytes = strstr(name, " = ");
        if (!bytes)
            continue;
        *bytes = '\0';
        int number = irl_arch_register_named(name);
        if (number >= 0 &&
            irl_hex_decode(bytes + 3, (uint8_t *)&ret->values[number], sizeof(uint64_t)))
            ret->known |= 1U << number;
    }
    return NULL;
}

struct irl_error *irl_lldb_vector(struct irl_engine *engine, int thread, unsigned number,
                                  uint8_t ret[IRL_VECTOR_SIZE])
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    char name[8];
    if (!irl_arch_vector_name(number, name))
        return irl_fail("there is no register %u", number);
    const char *listing = "";
    IRL_TRY(irl_lldb_select(lldb, thread));
    IRL_TRY(irl_lldb_console(lldb, &listing, "register read %s", name));
    char *next = strchr(listing, '{'); // "xmm0 = {0x00 0x00 ...}"
    if (!next++)
        return irl_fail("LLDB cannot read %s", name);
    for (size_t i = 0; i < IRL_VECTOR_SIZE; i++)
        ret[i] = strtoul(next, &next, 16);
    return NULL;
}

bool irl_lldb_signal_info(struct irl_engine *engine, int thread, struct irl_signal_info *ret)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    const char *listing = "";
    if (!irl_succeeded(irl_lldb_select(lldb, thread)) ||
        !irl_succeeded(irl_lldb_console(lldb, &listing, "thread siginfo")))
        return false;
    const char *code = strstr(listing, "si_code = "), *address = strstr(listing, "si_addr = ");
    if (!code || !address)
        return false;
    ret->code = (int)strtol(strchr(code, '=') + 1, NULL, 0);
    ret->address = strtoull(strchr(address, '=') + 1, NULL, 0);
    return true;
}

static size_t read_by_request(struct irl_lldb *lldb, uint64_t address, size_t size, uint8_t *into)
{
    cJSON *arguments = irl_lldb_with("count", (int64_t)size);
    irl_json_put_address(arguments, "memoryReference", address);
    if (!irl_succeeded(irl_lldb_request(lldb, "readMemory", arguments)))
        return 0;
    const char *data = cJSON_GetStringValue(irl_lldb_result(lldb, "data"));
    IRL_AUTO_BUF bytes = {0};
    irl_base64_decode(&bytes, data ? data : "");
    size = IRL_MIN(size, bytes.length);
    memcpy(into, irl_buf_text(&bytes), size);
    return size;
}

static size_t read_by_command(struct irl_lldb *lldb, uint64_t address, size_t size, uint8_t *into)
{
    const char *listing = "";
    if (!irl_succeeded(irl_lldb_console(lldb, &listing,
                                        "memory read --force -f x -s 8 -c %zu -l %zu %#" PRIx64,
                                        size / 8, size / 8, address)))
        return 0;
    // What could not be read comes as zeros, after a warning.
    const char *shortfall = strstr(listing, "Not all bytes (");
    if (shortfall)
        size = IRL_MIN(size, strtoul(strchr(shortfall, '(') + 1, NULL, 10));
    char *next = strstr(listing, ": 0x");
    size_t done = 0;
    for (next += next != NULL; next && *next == ' ' && done + 8 <= size; done += 8) {
        uint64_t word = strtoull(next, &next, 16);
        memcpy(into + done, &word, sizeof word);
    }
    return done;
}

void irl_lldb_check_connection(struct irl_lldb *lldb)
{
    const char *reply = "";
    struct irl_error *error = irl_lldb_console(lldb, &reply, "process plugin packet send qC");
    if ((!error || error->code == IRL_ERROR_OTHER) && !strstr(reply, "response: QC"))
        irl_debugger_end(
            &lldb->debugger,
            (struct irl_event){IRL_EVENT_LOST,
                               .text = irl_strdup("LLDB has lost the connection to its server")});
    irl_error_destroy(error);
}

size_t irl_lldb_read(struct irl_engine *engine, uint64_t address, size_t size, uint8_t *into)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    size_t got =
        (lldb->can_read_memory ? read_by_request : read_by_command)(lldb, address, size, into);
    if (!got && lldb->remote && size == IRL_PAGE_SIZE)
        irl_lldb_check_connection(lldb);
    return got;
}

struct irl_error *irl_lldb_write(struct irl_engine *engine, uint64_t address, size_t size,
                                 const uint8_t *bytes)
{
    IRL_AUTO_BUF values = {0};
    for (size_t i = 0; i < size; i++)
        irl_buf_printf(&values, " 0x%02x", bytes[i]);
    return irl_lldb_console(irl_lldb_of(engine), NULL, "memory write -s 1 %#" PRIx64 "%s", address,
                            irl_buf_text(&values));
}

struct irl_error *irl_lldb_set_register(struct irl_engine *engine, int thread, unsigned number,
                                        uint64_t value)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    IRL_TRY(irl_lldb_select(lldb, thread));
    return irl_lldb_console(lldb, NULL, "register write %s %#" PRIx64,
                            number == irl_arch.flags ? "flags" : irl_arch.register_names[number],
                            value);
}

// Version 19 puts a label before a function's first instruction: "main: endbr64".
static const char *without_label(struct irl_arena *arena, const char *text)
{
    size_t word = strcspn(text, " ");
    text += word && text[word - 1] == ':' ? word : 0;
    return trimmed_line(arena, text);
}

struct irl_error *irl_lldb_disassemble(struct irl_engine *engine, struct irl_arena *arena,
                                       uint64_t start, uint64_t end, size_t count,
                                       irl_instructions *into)
{
    struct irl_lldb *lldb = irl_lldb_of(engine);
    cJSON *arguments = irl_lldb_with("instructionCount", (int64_t)count);
    irl_json_put_address(arguments, "memoryReference", start);
    IRL_TRY(irl_lldb_request(lldb, "disassemble", arguments));
    IRL_JSON_EACH(item, irl_lldb_result(lldb, "instructions")) {
        uint64_t address = irl_json_address(item, "address");
        const char *text = irl_json_string(item, "instruction");
        if (text && address >= start && address < end)
            IRL_PUSH(arena, into,
                     {address, without_label(arena, text),
                      irl_arena_strdup(arena, irl_json_string(item, "instructionBytes"))});
    }
    return NULL;
}
