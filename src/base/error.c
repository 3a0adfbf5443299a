// Errors as values.
#include "irlens/base.h"

struct irl_error *irl_error_create(enum irl_error_code code, const char *format, ...)
{
    struct irl_error *error = irl_alloc(sizeof *error);
    va_list args;
    va_start(args, format);
    *error = (struct irl_error){code, irl_vformat(format, args)};
    va_end(args);
    return error;
}

struct irl_error *irl_fail_on(const char *trouble, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *subject = irl_vformat(format, args);
    va_end(args);
    struct irl_error *error = irl_fail("%s is %s", subject, trouble);
    error->trouble = trouble;
    return error;
}

struct irl_error *irl_error_wrap(struct irl_error *error, const char *format, ...)
{
    if (!error)
        return NULL;
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *context = irl_vformat(format, args);
    va_end(args);
    IRL_AUTO_FREE char *cause = error->message;
    error->message = irl_format("%s: %s", context, cause);
    return error;
}

void irl_error_destroy(struct irl_error *error)
{
    if (error)
        free(error->message);
    free(error);
}

bool irl_succeeded(struct irl_error *error)
{
    bool none = !error;
    irl_error_destroy(error);
    return none;
}

const char *irl_error_take(struct irl_arena *arena, struct irl_error *error)
{
    const char *message = error ? irl_arena_strdup(arena, error->message) : NULL;
    irl_error_destroy(error);
    return message;
}
