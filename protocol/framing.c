// DAP's base protocol: a Content-Length header, an empty line, and that many bytes of JSON.
#include "irlens/protocol.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <strings.h>
#include <unistd.h>

enum { HEADER_LIMIT = 4096 };
enum { ESCAPE_SIZE = 6, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES_END = 0xe000 };
static const char length_field[] = "Content-Length:";
#define FIELD_SIZE (sizeof length_field - 1)

static const char *find_length_field(const char *text, size_t size)
{
    for (size_t i = 0; i + FIELD_SIZE <= size; i++)
        if (strncasecmp(text + i, length_field, FIELD_SIZE) == 0)
            return text + i;
    return NULL;
}

// The size of the header with its empty line, or 0 if that has not come yet.
static size_t header_size(const char *text, size_t size)
{
    for (size_t i = 1; i < size; i++)
        if (text[i] == '\n' &&
            (text[i - 1] == '\n' || (i > 1 && text[i - 1] == '\r' && text[i - 2] == '\n')))
            return i + 1;
    return 0;
}

static void skip_unwanted(struct irl_dap_reader *reader)
{
    const char *text = irl_buf_text(&reader->input);
    size_t end = reader->input.length;
    if (reader->lost) {
        const char *field = find_length_field(text + reader->start, end - reader->start);
        reader->lost = !field;
        if (field)
            reader->start = field - text;
        else if (end - reader->start > FIELD_SIZE)
            reader->start = end - FIELD_SIZE;
    }
    while (reader->start < end && isspace((unsigned char)text[reader->start]))
        reader->start++;
    if (reader->start > end / 2) {
        irl_buf_drop_front(&reader->input, reader->start);
        reader->start = 0;
    }
}

static struct irl_error *lose_track(struct irl_dap_reader *reader, size_t skip, const char *why)
{
    reader->start += skip;
    reader->lost = true;
    return irl_fail("%s", why);
}

// The half of a surrogate pair that is escaped at @p text, or 0.
static unsigned surrogate_at(const char *text, const char *end)
{
    char digits[5] = "";
    if (end - text >= ESCAPE_SIZE && text[0] == '\\' && text[1] == 'u')
        memcpy(digits, text + 2, 4);
    unsigned unit = strtoul(digits, NULL, 16);
    return unit >= HIGH_SURROGATE && unit < SURROGATES_END ? unit : 0;
}

// JSON allows half a pair, which cJSON refuses. Some clients write a byte that is not UTF-8 as the
// low surrogate that ends in it ("surrogateescape").
static cJSON *parse_with_lone_surrogates(const char *text, const char *end)
{
    IRL_AUTO_BUF mended = {0};
    for (size_t size; text < end; text += size) {
        unsigned half = surrogate_at(text, end);
        size = ESCAPE_SIZE;
        if (!half) {
            size = *text == '\\' && text + 1 < end ? 2 : 1;
            irl_buf_add(&mended, text, size);
        } else if (half < LOW_SURROGATE && surrogate_at(text + size, end) >= LOW_SURROGATE) {
            size += ESCAPE_SIZE;
            irl_buf_add(&mended, text, size);
        } else if (half >= LOW_SURROGATE + 0x80 && half <= LOW_SURROGATE + 0xff) {
            irl_buf_putc(&mended, (char)(half - LOW_SURROGATE));
        } else {
            irl_buf_add_codepoint(&mended, half); // as U+FFFD
        }
    }
    return cJSON_ParseWithLength(mended.data, mended.length);
}

// Where the token at @p text ends, if it is a string; otherwise the next character.
static const char *skip_token(const char *text, const char *end)
{
    if (*text++ != '"')
        return text;
    while (text < end && *text != '"')
        text += *text == '\\' && text + 1 < end ? 2 : 1;
    return text < end ? text + 1 : end;
}

// Each but the first follows a comma or an opening bracket.
static bool has_more_values(const char *text, const char *end, size_t limit)
{
    if (!limit || (size_t)(end - text) <= limit)
        return false;
    size_t count = 1;
    for (; text < end; text = skip_token(text, end))
        count += *text == ',' || *text == '[' || *text == '{';
    return count > limit;
}

// Leaves out what is inside the members, so that a request can still be given its refusal.
static cJSON *parse_outline(const char *text, const char *end, size_t limit)
{
    IRL_AUTO_BUF outline = {0};
    long depth = 0;
    for (const char *next; text < end; text = next) {
        next = skip_token(text, end);
        depth -= *text == ']' || *text == '}';
        if (depth < 2)
            irl_buf_add(&outline, text, next - text);
        depth += *text == '[' || *text == '{';
    }
    const char *start = irl_buf_text(&outline);
    if (has_more_values(start, start + outline.length, limit))
        return NULL;
    return cJSON_ParseWithLength(start, outline.length);
}

static struct irl_error *parse_body(const char *text, const char *end, size_t value_limit,
                                    cJSON **ret)
{
    if (has_more_values(text, end, value_limit)) {
        *ret = parse_outline(text, end, value_limit);
        return irl_fail("a message may have %zu JSON values, and this one has more", value_limit);
    }
    cJSON *message = cJSON_ParseWithLength(text, end - text);
    if (!message)
        message = parse_with_lone_surrogates(text, end);
    if (!cJSON_IsObject(message)) {
        cJSON_Delete(message);
        return irl_fail("the body is not a JSON object, or is nested more than %d deep",
                        CJSON_NESTING_LIMIT);
    }
    *ret = message;
    return NULL;
}

struct irl_error *irl_dap_read(struct irl_dap_reader *reader, cJSON **ret)
{
    *ret = NULL;
    skip_unwanted(reader);
    if (reader->lost)
        return NULL;
    const char *text = irl_buf_text(&reader->input) + reader->start;
    size_t size = reader->input.length - reader->start;
    size_t header = header_size(text, IRL_MIN(size, HEADER_LIMIT));
    if (!header)
        return size < HEADER_LIMIT ? NULL : lose_track(reader, 1, "the header has no end");
    const char *field = find_length_field(text, header);
    if (!field)
        return lose_track(reader, header, "the header has no Content-Length");
    const char *digits = field + FIELD_SIZE + strspn(field + FIELD_SIZE, " \t");
    char *end;
    size_t length = strtoull(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || !isspace((unsigned char)*end))
        return lose_track(reader, header, "Content-Length is not a number");
    size_t limit = reader->limit ? reader->limit : IRL_MESSAGE_LIMIT;
    if (length > limit) // the length may be a lie, so look for the next header and do not count
        return irl_error_wrap(lose_track(reader, header, "it is too large"),
                              "a message may have %zu bytes, and this one has %zu", limit, length);
    if (size - header < length)
        return NULL;
    reader->start += header + length;
    return parse_body(text + header, text + header + length, reader->value_limit, ret);
}

cJSON *irl_dap_receive(struct irl_dap_reader *reader, int fd, int timeout_ms)
{
    cJSON *message = NULL;
    while (irl_succeeded(irl_dap_read(reader, &message)) && !message) {
        int ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms);
        if (ready < 0 && errno == EINTR)
            continue;
        char chunk[65536];
        ssize_t got = ready > 0 ? read(fd, chunk, sizeof chunk) : 0;
        if (got <= 0)
            break;
        irl_buf_add(&reader->input, chunk, got);
    }
    return message;
}

// Looks at eight bytes at once.
static bool starts_with_ascii(const char *text, const char *end)
{
    uint64_t word = UINT64_MAX;
    if (end - text >= (ptrdiff_t)sizeof word)
        memcpy(&word, text, sizeof word);
    return !(word & UINT64_C(0x8080808080808080));
}

static const char *first_invalid(const char *text, const char *end)
{
    while (text < end) {
        size_t size =
            starts_with_ascii(text, end) ? sizeof(uint64_t) : irl_utf8_size(text, end - text);
        if (!size)
            break;
        text += size;
    }
    return text;
}

// Such bytes occur only inside strings, where the backslash needs its own escape.
void irl_json_add_valid(struct irl_buf *into, const char *json)
{
    for (const char *end = json + strlen(json);;) {
        const char *invalid = first_invalid(json, end);
        irl_buf_add(into, json, invalid - json);
        if (invalid == end)
            return;
        irl_buf_printf(into, "\\\\x%02x", (unsigned char)*invalid);
        json = invalid + 1;
    }
}

// A document may have tens of megabytes, so it is copied only if it needs mending.
void irl_dap_frame(struct irl_buf *into, const cJSON *message, bool valid_utf8)
{
    IRL_AUTO_FREE char *json = cJSON_PrintBuffered(message, 4096, false);
    if (!json)
        irl_out_of_memory();
    IRL_AUTO_BUF mended = {0};
    size_t length = strlen(json);
    if (valid_utf8 && first_invalid(json, json + length) < json + length) {
        irl_json_add_valid(&mended, json);
        length = mended.length;
    }
    irl_buf_printf(into, "%s %zu\r\n\r\n", length_field, length);
    irl_buf_add(into, mended.data ? mended.data : json, length);
}

bool irl_dap_write(int fd, const cJSON *message, bool valid_utf8)
{
    IRL_AUTO_BUF framed = {0};
    irl_dap_frame(&framed, message, valid_utf8);
    return irl_write_all(fd, framed.data, framed.length);
}

cJSON *irl_dap_request(int seq, const char *command, cJSON *arguments)
{
    cJSON *request = cJSON_CreateObject();
    irl_json_put_int(request, "seq", seq);
    irl_json_put_string(request, "type", "request");
    irl_json_put_string(request, "command", command);
    cJSON_AddItemToObject(request, "arguments", arguments ? arguments : cJSON_CreateObject());
    return request;
}
