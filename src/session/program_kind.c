// What is given as the program by mistake, and what to give instead.
#include "internal.h"
#include "irlens/script_frames.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool starts_with(const char *path, const char *magic)
{
    char start[SELFMAG + 1] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool matches = fd >= 0 && read(fd, start, SELFMAG) > 0 && irl_starts_with(start, magic);
    if (fd >= 0)
        close(fd);
    return matches;
}

static const struct irl_interpreter *interpreter_of(const struct irl_frameworks *frameworks,
                                                    const char *path)
{
    IRL_EACH_FRAMEWORK(framework, frameworks) {
        const struct irl_interpreter *interpreter = framework->interpreter;
        if (interpreter && irl_ends_with(path, interpreter->script_suffix))
            return interpreter;
    }
    return NULL;
}

struct irl_error *irl_refuse_non_program(const struct irl_frameworks *frameworks, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0) // it may be a name on PATH
        return NULL;
    if (S_ISDIR(file.st_mode))
        return irl_fail("the program %s is a folder. Give the executable that your build makes",
                        path);
    if (!S_ISREG(file.st_mode) || access(path, R_OK) != 0 || starts_with(path, ELFMAG))
        return NULL;
    bool is_script = starts_with(path, "#!");
    if (is_script && access(path, X_OK) == 0)
        return NULL;
    const struct irl_interpreter *interpreter = interpreter_of(frameworks, path);
    if (interpreter)
        return irl_fail("the program %s is a script. Give %s as the program, and the script as "
                        "its first argument",
                        path, interpreter->command);
    if (is_script)
        return NULL;
    if (irl_among(strrchr(irl_basename(path), '.'), ".c .cc .cpp .cxx .c++ .C .cu .h .hh .hpp"))
        return irl_fail("the program %s is a source file. Build it with -g, and give the "
                        "executable that comes out",
                        path);
    return irl_fail("the program %s is no executable. If it is a compiler's input, give the "
                    "compiler as the program, and this file as an argument",
                    path);
}
