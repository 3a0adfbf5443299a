#include "harness.h"

#include <regex.h>

struct irl_arena test_arena;

irl_strings split(const char *text, char separator)
{
    irl_strings parts = {0};
    while (*text) {
        const char *end = strchrnul(text, separator);
        IRL_PUSH(&test_arena, &parts, irl_arena_strndup(&test_arena, text, end - text));
        text = *end ? end + 1 : end;
    }
    return parts;
}

const char *replace_all(const char *text, const char *pattern, const char *replacement)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED) != 0)
        test_fail("bad regular expression %s", pattern);
    IRL_AUTO_BUF result = {0};
    regmatch_t groups[10];
    for (int flags = 0; regexec(&regex, text, IRL_COUNT(groups), groups, flags) == 0;
         flags = REG_NOTBOL) {
        if (groups[0].rm_eo == 0)
            break;
        irl_buf_add(&result, text, groups[0].rm_so);
        for (const char *c = replacement; *c; c++) {
            if (*c == '\\' && c[1] >= '1' && c[1] <= '9') {
                regmatch_t group = groups[*++c - '0'];
                irl_buf_add(&result, text + group.rm_so, group.rm_eo - group.rm_so);
            } else {
                irl_buf_putc(&result, *c);
            }
        }
        text += groups[0].rm_eo;
    }
    regfree(&regex);
    return FORMAT("%s%s", irl_buf_text(&result), text);
}

const char *mask_addresses(const char *text)
{
    return strstr(text, "0x") ? replace_all(text, "\\<0x[0-9a-f]+", "0x?") : text;
}

cJSON *json_keep(cJSON *json)
{
    static IRL_VEC(cJSON *) kept; // reachable, so that the leak sanitiser stays quiet
    IRL_PUSH(&test_arena, &kept, json);
    return json;
}

cJSON *json_vparse(const char *format, va_list args)
{
    char *strict = FORMAT("%s", format);
    for (char *quote = strict; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *text = irl_arena_vformat(&test_arena, strict, args);
    cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
    if (!json)
        test_fail("not JSON: %s", text);
    return json_keep(json);
}

cJSON *json_parse(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    cJSON *json = json_vparse(format, args);
    va_end(args);
    return json;
}

const char *json_text(const cJSON *json)
{
    IRL_AUTO_FREE char *text = cJSON_PrintUnformatted(json);
    return FORMAT("%s", text ? text : "nothing");
}

const char *json_quote(const char *text)
{
    return json_text(json_keep(cJSON_CreateString(text)));
}

cJSON *json_at(const cJSON *json, const char *path)
{
    irl_strings steps = split(path, '.');
    IRL_EACH(step, &steps)
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(*step, NULL, 10))
                                   : irl_json_get(json, *step);
    return (cJSON *)json;
}

const char *json_string_at(const cJSON *json, const char *path)
{
    const char *text = cJSON_GetStringValue(json_at(json, path));
    return text ? text : "";
}

int json_int_at(const cJSON *json, const char *path)
{
    const cJSON *number = json_at(json, path);
    return cJSON_IsNumber(number) ? number->valueint : -1;
}
