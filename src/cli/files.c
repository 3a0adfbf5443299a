#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_LIMIT = 105 };

struct irl_error *irl_make_folder(const char *folder)
{
    if (!*folder)
        return irl_fail("--out needs the name of a folder");
    IRL_AUTO_FREE char *path = irl_format("%s/", folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return irl_fail("cannot make the folder %s: %m", path);
    }
    return access(path, W_OK) == 0 ? NULL : irl_fail("cannot write to the folder %s: %m", folder);
}

const char *irl_plain_file_name(struct irl_arena *arena, const char *stem, const char *suffix)
{
    char *plain = irl_arena_strndup(arena, stem, strnlen(stem, NAME_LIMIT));
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c > '~' || !(irl_is_word_char(*c) || strchr(".-", *c)) || *c == '$')
            *c = '_';
    return IRL_JOIN(arena, plain, ".", suffix);
}

// A compiler that cannot serialise a module may still read its own text of it.
struct irl_error *irl_module_file(struct irl_session *session, struct irl_viewer *viewer,
                                  const struct irl_pass *pass, struct irl_module_file *ret)
{
    const struct irl_ir *ir = pass->ir;
    *ret = (struct irl_module_file){.suffix = ir->file_suffix ? ir->file_suffix : ir->suffix};
    struct irl_error *error = irl_session_print_module(session, pass, &ret->text);
    if (!error || !ir->file_suffix || ir->in_place)
        return error;
    ret->text = irl_pass_text(viewer, pass);
    if (!pass->after.is_printed)
        return error;
    ret->remark =
        irl_arena_format(viewer->arena, "a module that cannot be saved as .%s is saved as .%s: %s",
                         ret->suffix, ir->suffix, irl_error_take(viewer->arena, error));
    ret->suffix = ir->suffix;
    return NULL;
}

bool irl_write_line(int file, const char *text)
{
    return irl_write_all(file, text, strlen(text)) && irl_write_all(file, "\n", 1);
}

struct irl_error *irl_write_text_file(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    bool written = file >= 0 && irl_write_line(file, text);
    if ((file >= 0 && close(file) != 0) || !written)
        return irl_fail("cannot write %s: %m", path);
    return NULL;
}
