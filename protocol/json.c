// Short forms of cJSON calls, and the base64 in which DAP carries memory.
#include "irlens/protocol.h"

static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

cJSON *irl_json_get(const cJSON *object, const char *name)
{
    cJSON *item = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
    return cJSON_IsNull(item) ? NULL : item;
}

const char *irl_json_string(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(irl_json_get(object, name));
}

int64_t irl_json_int(const cJSON *object, const char *name, int64_t otherwise)
{
    const cJSON *item = irl_json_get(object, name);
    // A double holds every integer up to 2^53.
    bool exact =
        cJSON_IsNumber(item) && item->valuedouble >= -0x1p53 && item->valuedouble <= 0x1p53;
    return exact ? (int64_t)item->valuedouble : otherwise;
}

bool irl_json_bool(const cJSON *object, const char *name, bool otherwise)
{
    const cJSON *item = irl_json_get(object, name);
    return cJSON_IsBool(item) ? cJSON_IsTrue(item) : otherwise;
}

uint64_t irl_json_address(const cJSON *object, const char *name)
{
    const char *text = irl_json_string(object, name);
    return text ? strtoull(text, NULL, 0) : 0;
}

const cJSON *irl_json_first(const cJSON *container)
{
    return container ? container->child : NULL;
}

void irl_json_put_string(cJSON *object, const char *name, const char *text)
{
    if (text)
        cJSON_AddItemToObjectCS(object, name, cJSON_CreateString(text));
}

// cJSON prints a number as a double and parses it back, which takes longer than the rest of a row.
void irl_json_put_int(cJSON *object, const char *name, int64_t number)
{
    char digits[24] = "", *first = digits + sizeof digits - 1;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    cJSON_AddItemToObjectCS(object, name, cJSON_CreateRaw(first));
}

void irl_json_put_bool(cJSON *object, const char *name, bool truth)
{
    cJSON_AddItemToObjectCS(object, name, cJSON_CreateBool(truth));
}

void irl_json_put_address(cJSON *object, const char *name, uint64_t address)
{
    char text[20];
    snprintf(text, sizeof text, "0x%" PRIx64, address);
    irl_json_put_string(object, name, text);
}

void irl_json_put_strings(cJSON *object, const char *name, const irl_strings *strings)
{
    cJSON *array = cJSON_AddArrayToObject(object, name);
    IRL_EACH(text, strings)
        cJSON_AddItemToArray(array, cJSON_CreateString(*text));
}

cJSON *irl_json_append(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

// Each group of three bytes becomes four digits of six bits.
void irl_base64_encode(struct irl_buf *into, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < size ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++) {
            unsigned digit = group >> 6 * (3 - k) & 63;
            irl_buf_add(into, i + k <= size ? &base64[digit] : "=", 1);
        }
    }
}

bool irl_base64_decode(struct irl_buf *into, const char *text)
{
    uint32_t group = 0;
    for (unsigned bits = 0; *text && *text != '='; text++) {
        const char *digit = strchr(base64, *text);
        if (!digit)
            return false;
        group = group << 6 | (uint32_t)(digit - base64);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            irl_buf_putc(into, (char)(group >> bits));
        }
    }
    return true;
}
