// Requests for memory and instructions.
#include "server.h"

enum { READ_LIMIT = 4 << 20, WRITE_LIMIT = 64 << 10, INSTRUCTION_LIMIT = 10000 };

static struct irl_error *requested_address(const struct irl_exchange *exchange, uint64_t *ret)
{
    const char *text = irl_json_string(exchange->arguments, "memoryReference");
    char *end = NULL;
    *ret = (text ? strtoull(text, &end, 0) : 0) + irl_json_int(exchange->arguments, "offset", 0);
    if (!text || end == text || *end)
        return irl_fail("memoryReference must be an address, such as 0x1000");
    return NULL;
}

// How many of @p size bytes come before the next that can be read.
static uint64_t unreadable_span(struct irl_stop *stop, uint64_t address, uint64_t size)
{
    uint64_t span = 0;
    while (span < size && !irl_interrupted() && !irl_is_readable(stop, address + span))
        span += IRL_PAGE_SIZE - (address + span) % IRL_PAGE_SIZE;
    return IRL_MIN(span, size);
}

struct irl_error *irl_on_read_memory(struct irl_exchange *exchange)
{
    uint64_t address;
    IRL_TRY(requested_address(exchange, &address));
    int64_t count = irl_json_int(exchange->arguments, "count", 0);
    if (count < 0 || count > READ_LIMIT)
        return irl_fail("count must be between 0 and the limit of %d bytes", READ_LIMIT);
    uint8_t *bytes = irl_arena_alloc(&exchange->arena, count);
    size_t got = irl_read_some(exchange->viewer->stop, address, bytes, count);
    IRL_AUTO_BUF data = {0};
    irl_base64_encode(&data, bytes, got);
    irl_json_put_address(exchange->body, "address", address);
    irl_json_put_string(exchange->body, "data", irl_buf_text(&data));
    if ((int64_t)got < count)
        irl_json_put_int(
            exchange->body, "unreadableBytes",
            (int64_t)unreadable_span(exchange->viewer->stop, address + got, count - got));
    return NULL;
}

struct irl_error *irl_on_write_memory(struct irl_exchange *exchange)
{
    uint64_t address;
    IRL_TRY(requested_address(exchange, &address));
    const char *data = irl_json_string(exchange->arguments, "data");
    IRL_AUTO_BUF bytes = {0};
    if (!data || !irl_base64_decode(&bytes, data) || bytes.length > WRITE_LIMIT)
        return irl_fail("data must be base64, for at most %d bytes", WRITE_LIMIT);
    // An engine would write what it can, and then fail.
    struct irl_stop *stop = exchange->viewer->stop;
    size_t room =
        irl_read_some(stop, address, irl_arena_alloc(&exchange->arena, bytes.length), bytes.length);
    if (room < bytes.length && !(room && irl_json_bool(exchange->arguments, "allowPartial", false)))
        return irl_fail("there is no memory at 0x%" PRIx64 ", so nothing was written",
                        address + room);
    irl_json_put_int(exchange->body, "offset", irl_json_int(exchange->arguments, "offset", 0));
    irl_json_put_int(exchange->body, "bytesWritten", (int64_t)room);
    exchange->server->afterwards = irl_server_invalidate;
    return room ? irl_write(stop, address, bytes.data, room) : NULL;
}

static void put_instruction(struct irl_exchange *exchange, cJSON *json,
                            const struct irl_instruction *instruction)
{
    struct irl_modules *modules = exchange->viewer->stop->modules;
    irl_json_put_address(json, "address", instruction->address);
    irl_json_put_string(json, "instruction", instruction->text ? instruction->text : "??");
    irl_json_put_string(json, "instructionBytes", instruction->bytes);
    if (!instruction->text) {
        irl_json_put_string(json, "presentationHint", "invalid");
        return;
    }
    uint64_t start;
    struct irl_line line;
    const char *symbol = irl_modules_symbol_at(modules, instruction->address, &start);
    if (symbol && start == instruction->address)
        irl_json_put_string(json, "symbol", irl_demangle(&exchange->arena, symbol));
    if (irl_module_line_at(irl_modules_at(modules, instruction->address), instruction->address, 0,
                           &line))
        irl_put_source(exchange, json, "location", &line);
}

struct irl_error *irl_on_disassemble(struct irl_exchange *exchange)
{
    uint64_t address;
    IRL_TRY(requested_address(exchange, &address));
    int64_t skip = irl_json_int(exchange->arguments, "instructionOffset", 0),
            count = irl_json_int(exchange->arguments, "instructionCount", 0);
    if (count < 0 || count > INSTRUCTION_LIMIT || llabs(skip) > INSTRUCTION_LIMIT)
        return irl_fail("instructionCount and instructionOffset must be within the limit of %d",
                        INSTRUCTION_LIMIT);
    irl_instructions instructions = {0};
    IRL_TRY(irl_session_disassemble(exchange->session, address, skip, count, &instructions));
    cJSON *list = cJSON_AddArrayToObject(exchange->body, "instructions");
    IRL_EACH(instruction, &instructions)
        put_instruction(exchange, irl_json_append(list), instruction);
    return NULL;
}
