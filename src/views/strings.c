// The strings that nodes read as.
#include "internal.h"

enum { LENGTH_LIMIT = INT32_MAX };

// UTF-16 has a character beyond the first plane as a pair of surrogates, with ten bits each.
enum { SURROGATE_MASK = 0xfc00, HIGH_SURROGATE = 0xd800, SURROGATE_BITS = 10, PLANE = 0x10000 };

static struct irl_string *new_string(struct irl_viewer *viewer, const char *text, size_t length)
{
    struct irl_string *string = IRL_NEW(viewer->arena, struct irl_string);
    string->text = text;
    string->length = length;
    return string;
}

const struct irl_string *irl_string_of(struct irl_viewer *viewer, const char *text, size_t length)
{
    return new_string(viewer, text, length);
}

const struct irl_string *irl_word_of(struct irl_viewer *viewer, const char *word)
{
    struct irl_string *string = new_string(viewer, word, strlen(word));
    string->unquoted = true;
    return string;
}

// From @p count code units of @p width bytes.
static struct irl_string *decode(struct irl_viewer *viewer, const char *bytes, uint64_t count,
                                 unsigned width)
{
    if (width <= 1)
        return new_string(viewer, irl_arena_strndup(viewer->arena, bytes, count), count);
    IRL_AUTO_BUF text = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint32_t unit = 0, low = 0;
        memcpy(&unit, bytes + i * width, width);
        if (width == 2 && (unit & SURROGATE_MASK) == HIGH_SURROGATE && i + 1 < count) {
            memcpy(&low, bytes + ++i * width, width);
            unit = PLANE + ((unit & ~SURROGATE_MASK) << SURROGATE_BITS | (low & ~SURROGATE_MASK));
        }
        irl_buf_add_codepoint(&text, unit);
    }
    return new_string(viewer, irl_arena_strndup(viewer->arena, irl_buf_text(&text), text.length),
                      text.length);
}

// Keeps the first @p kept characters. NULL unless all can be read.
static struct irl_string *read_counted(struct irl_viewer *viewer, uint64_t address, uint64_t length,
                                       unsigned width, uint64_t kept)
{
    if (length > LENGTH_LIMIT)
        return NULL;
    uint64_t taken = IRL_MIN(length, kept);
    const char *bytes = irl_read_bytes(viewer->stop, address, taken * width);
    if (!bytes || (length && !irl_is_readable(viewer->stop, address + length * width - 1)))
        return NULL;
    struct irl_string *string = decode(viewer, bytes, taken, width);
    string->length_beyond = length - taken;
    string->units = length;
    string->units_at = address;
    string->unit_size = width;
    return string;
}

void irl_node_set_string(struct irl_viewer *viewer, struct irl_node *node, uint64_t address,
                         uint64_t length, unsigned width)
{
    node->string = read_counted(viewer, address, length, width, IRL_STRING_LIMIT);
    if (!node->string)
        node->trouble = irl_invalid(
            viewer->stop, "cannot read %" PRIu64 " characters at 0x%" PRIx64, length, address);
}

struct irl_value irl_string_at(struct irl_viewer *viewer, uint64_t address, uint64_t length)
{
    struct irl_value value = irl_node_value(viewer, (struct irl_node){0});
    irl_node_set_string(viewer, value.node, address, length, 1);
    return value;
}

// Reads up to a terminator, or @p room characters, and keeps the first @p kept. One more than that
// tells whether it goes on. Sets @p trouble only if not even the first can be read.
static struct irl_string *read_terminated(struct irl_viewer *viewer, const struct irl_value *first,
                                          uint64_t room, uint64_t kept, const char **trouble)
{
    IRL_AUTO_BUF bytes = {0};
    unsigned width = irl_type_size(first->type);
    uint64_t count = 0;
    for (uint32_t unit = 0; count < IRL_MIN(room, kept + 1); count++) {
        struct irl_value at = irl_value_part(first, first->type, count * width);
        const char *unread = irl_value_read(viewer->stop, &at, &unit, width);
        if (unread && !count)
            *trouble = unread;
        if (unread || !unit)
            break;
        irl_buf_add(&bytes, &unit, width);
    }
    struct irl_string *string = decode(viewer, irl_buf_text(&bytes), IRL_MIN(count, kept), width);
    string->length_beyond = count > kept ? room - kept : 0; // at most
    if (irl_value_in_memory(first)) {
        string->units = IRL_MIN(count, kept);
        string->units_at = first->place.address;
        string->unit_size = width;
    }
    return string;
}

void irl_node_set_c_string(struct irl_viewer *viewer, struct irl_node *node,
                           const struct irl_value *first, uint64_t room)
{
    node->string = read_terminated(viewer, first, room, IRL_STRING_LIMIT, &node->trouble);
}

const struct irl_string *irl_whole_string(struct irl_viewer *viewer,
                                          const struct irl_string *string)
{
    if (!string || !string->length_beyond || !string->units)
        return string;
    const struct irl_string *whole;
    const char *trouble = NULL;
    if (string->units > IRL_STRING_LIMIT) { // so its length is known
        whole = read_counted(viewer, string->units_at, string->units, string->unit_size,
                             IRL_DOCUMENT_LIMIT);
    } else {
        struct irl_value first = irl_value_at(
            irl_type_integer(viewer->stop->modules, string->unit_size, false), string->units_at);
        whole = read_terminated(viewer, &first, string->units + string->length_beyond,
                                IRL_DOCUMENT_LIMIT, &trouble);
    }
    return whole && !trouble ? whole : string;
}
