// Paths, lines and columns as the client counts and spells them.
#include "server.h"

#include <ctype.h>
#include <unistd.h>

enum { SOURCE_LIMIT = 16 << 20 };

// NULL if @p text is no URI.
static const char *path_of_uri(const char *text)
{
    if (*text == '/')
        return NULL;
    const char *authority = strstr(text, "://");
    if (authority)
        return strchr(authority + strlen("://"), '/');
    return irl_starts_with(text, "file:/") ? strchr(text, '/') : NULL;
}

const char *irl_client_path(struct irl_arena *arena, const char *path)
{
    const char *encoded = path_of_uri(path);
    if (!encoded)
        return path;
    char *decoded = irl_arena_strdup(arena, encoded), *out = decoded;
    for (const char *in = decoded; *in; in++)
        if (*in == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
            *out++ = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        } else {
            *out++ = *in;
        }
    *out = '\0';
    return decoded;
}

void irl_add_percent_encoded(struct irl_buf *into, const char *text)
{
    for (const char *c = text; *c; c++)
        if (isalnum((unsigned char)*c) || strchr("/-_.~", *c))
            irl_buf_putc(into, *c);
        else
            irl_buf_printf(into, "%%%02X", (unsigned char)*c);
}

void irl_put_path(const struct irl_server *server, cJSON *json, const char *name, const char *path)
{
    IRL_AUTO_BUF uri = {0};
    if (server->client.uris && *path == '/') { // a relative path has no URI
        irl_buf_puts(&uri, "file://");
        irl_add_percent_encoded(&uri, path);
        path = uri.data;
    }
    irl_json_put_string(json, name, path);
}

size_t irl_utf16_count(const char *text, size_t length)
{
    size_t count = irl_utf8_count(text, length);
    for (size_t i = 0; i < length; i++)
        count += (unsigned char)text[i] >= 0xf0;
    return count;
}

// Compilers count bytes, and DAP counts UTF-16 units. Most files are ASCII, and are read only once.
static size_t units_before(struct irl_server *server, const char *path, const struct irl_line *line)
{
    size_t bytes = IRL_MAX(line->column, 1) - 1;
    IRL_AUTO_BUF file = {0};
    if (!bytes || irl_table_get(&server->ascii_files, irl_hash_text(path)) ||
        !irl_succeeded(irl_read_file(path, SOURCE_LIMIT, &file)))
        return bytes;
    const char *text = irl_buf_text(&file);
    if (irl_utf8_count(text, file.length) == file.length)
        irl_table_put(&server->ascii_files, irl_hash_text(path), server);
    text = irl_line_start(text, line->line);
    return bytes <= strcspn(text, "\n") ? irl_utf16_count(text, bytes) : bytes;
}

bool irl_put_source(struct irl_exchange *exchange, cJSON *json, const char *source_name,
                    const struct irl_line *line)
{
    struct irl_server *server = exchange->server;
    if (!line->file || line->line <= 0)
        return false;
    const char *path = irl_session_source(exchange->session, line->file);
    cJSON *source = cJSON_AddObjectToObject(json, source_name);
    irl_json_put_string(source, "name", irl_basename(path));
    irl_put_path(server, source, "path", path);
    if (access(path, R_OK) != 0)
        irl_json_put_string(source, "presentationHint", "deemphasize");
    irl_json_put_int(json, "line", line->line - 1 + server->client.line_base);
    irl_json_put_int(json, "column",
                     (int64_t)units_before(server, path, line) + server->client.column_base);
    return true;
}
