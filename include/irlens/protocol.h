// DAP framing and JSON helpers, for both ends of a connection.
#pragma once

#include "irlens/base.h"

#include <cJSON.h>

enum { IRL_MESSAGE_LIMIT = 16 << 20 };

/** Cuts a byte stream into messages. Append to `input`; a zeroed reader is ready. */
struct irl_dap_reader {
    struct irl_buf input;
    size_t limit;       // the largest body; 0 for IRL_MESSAGE_LIMIT
    size_t value_limit; // the most JSON values in a body, each of which takes 80 bytes; 0 for any
    size_t start;       // of what is not yet read in `input`
    bool lost;          // after a bad header: looking for the next good one
};

/**
 * Takes the next message. After an error the reader goes on with what follows the bad message.
 * @param[out] ret An object for the caller to delete, or NULL if none is complete yet.
 *     With the error for too many values, it has the message's own members and nothing inside them.
 */
struct irl_error *irl_dap_read(struct irl_dap_reader *reader, cJSON **ret);
/** Like irl_dap_read(), waiting on @p fd. NULL at the end, on bad input or after @p timeout_ms (-1:
 * never). */
cJSON *irl_dap_receive(struct irl_dap_reader *reader, int fd, int timeout_ms);
/** Adds @p message with its header. With @p valid_utf8, other bytes become the text \xNN. */
void irl_dap_frame(struct irl_buf *into, const cJSON *message, bool valid_utf8);
/** Adds printed JSON, in which each byte that is not valid UTF-8 becomes the text \xNN. */
void irl_json_add_valid(struct irl_buf *into, const char *json);
bool irl_dap_write(int fd, const cJSON *message, bool valid_utf8);
/** A request that owns @p arguments, which may be NULL. */
cJSON *irl_dap_request(int seq, const char *command, cJSON *arguments);

// ---- Reading JSON. An absent object, an absent member and one of another type all read alike.
// ----

cJSON *irl_json_get(const cJSON *object, const char *name);
const char *irl_json_string(const cJSON *object, const char *name);
int64_t irl_json_int(const cJSON *object, const char *name, int64_t otherwise);
bool irl_json_bool(const cJSON *object, const char *name, bool otherwise);
/** A string member read as a number in C's notation, or 0. */
uint64_t irl_json_address(const cJSON *object, const char *name);
#define IRL_JSON_EACH(item, container)                                                             \
    for (const cJSON *item = irl_json_first(container); item; (item) = (item)->next)
const cJSON *irl_json_first(const cJSON *container);

// ---- Writing JSON. Names are not copied: pass literals. ----

/** Adds nothing for a NULL @p text. */
void irl_json_put_string(cJSON *object, const char *name, const char *text);
/** Adds its digits, which irl_json_int() does not read back. */
void irl_json_put_int(cJSON *object, const char *name, int64_t number);
void irl_json_put_bool(cJSON *object, const char *name, bool truth);
void irl_json_put_address(cJSON *object, const char *name, uint64_t address);
void irl_json_put_strings(cJSON *object, const char *name, const irl_strings *strings);
/** Appends an empty object to @p array, and returns it. */
cJSON *irl_json_append(cJSON *array);

static inline void irl_json_delete_at(cJSON **json)
{
    cJSON_Delete(*json);
}
#define IRL_AUTO_JSON IRL_CLEANUP(irl_json_delete_at) cJSON

void irl_base64_encode(struct irl_buf *into, const uint8_t *bytes, size_t size);
bool irl_base64_decode(struct irl_buf *into, const char *text);
