// What is given as the program by mistake, and what to give instead.
#include "internal.h"
#include "irlens/script_frames.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_LINE_LIMIT = 256 }; // as much as Linux reads of a `#!` line

// ---- A file that is not there ----

static bool is_command_line(struct irl_arena *arena, const struct irl_launch *launch)
{
    const char *text = launch->engine.program, *space = strchr(text, ' ');
    if (!space)
        return false;
    struct irl_launch first_word = *launch;
    first_word.engine.program = irl_arena_format(arena, "%.*s", (int)(space - text), text);
    struct stat file;
    return strstr(text, " -") ||
           (stat(irl_locate_program(arena, &first_word), &file) == 0 && S_ISREG(file.st_mode));
}

static struct irl_error *refuse_absent(const struct irl_launch *launch, int cause)
{
    IRL_AUTO_ARENA arena = {0};
    const char *name = launch->engine.program, *advice = "";
    if (is_command_line(&arena, launch))
        advice = ". Give the executable alone as the program, and each argument as a word of its "
                 "own (in a launch configuration, in `args`)";
    else if (name[0] == '~' || strchr(name, '$'))
        advice = ". No shell expands ~ or $NAME here, so write the path in full";
    else if (!strchr(name, '/'))
        advice = ", and there is no executable of that name on PATH";
    return irl_fail("cannot %s the program %s: %s%s",
                    irl_launch_runs_program(launch) ? "run" : "open", name, strerror(cause),
                    advice);
}

// ---- ELF files ----

static bool read_at(int fd, void *into, size_t size, uint64_t offset)
{
    return pread(fd, into, size, (off_t)offset) == (ssize_t)size;
}

static bool find_segment(int fd, const Elf64_Ehdr *header, uint32_t type, Elf64_Phdr *ret)
{
    for (size_t i = 0; i < header->e_phnum; i++)
        if (read_at(fd, ret, sizeof *ret, header->e_phoff + i * sizeof *ret) && ret->p_type == type)
            return true;
    return false;
}

static bool needs_libraries(int fd, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    if (!find_segment(fd, header, PT_DYNAMIC, &segment))
        return false;
    Elf64_Dyn entry;
    for (uint64_t at = 0; at < segment.p_filesz; at += sizeof entry) {
        if (!read_at(fd, &entry, sizeof entry, segment.p_offset + at) || entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == DT_NEEDED)
            return true;
    }
    return false;
}

static struct irl_error *refuse_elf(int fd, const char *path)
{
    Elf64_Ehdr header;
    if (!read_at(fd, &header, sizeof header, 0) || header.e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    if (header.e_type == ET_REL)
        return irl_fail("the program %s is an object file. Link it, and give the executable that "
                        "comes out",
                        path);
    if (header.e_type == ET_CORE)
        return irl_fail("the program %s is a core file. Give it as coreFile, or with --core", path);
    Elf64_Phdr segment;
    if (find_segment(fd, &header, PT_INTERP, &segment)) {
        char loader[PATH_MAX] = "";
        read_at(fd, loader, IRL_MIN(segment.p_filesz, sizeof loader - 1), segment.p_offset);
        if (loader[0] == '/' && access(loader, F_OK) != 0)
            return irl_fail("the program %s needs the loader %s, which this machine lacks. It was "
                            "built for another system",
                            path, loader);
        return NULL;
    }
    // A static executable names no loader either, nor does the loader itself. Both have an entry
    // point, and need no library.
    if (header.e_type == ET_DYN && (!header.e_entry || needs_libraries(fd, &header)))
        return irl_fail("the program %s is a shared library. Give the executable that loads it",
                        path);
    return NULL;
}

// ---- Other files ----

static struct irl_error *refuse_missing_interpreter(const struct irl_launch *launch,
                                                    const char *first_line)
{
    IRL_AUTO_ARENA arena = {0};
    const char *path = launch->engine.program, *word = first_line + strlen("#!");
    word += strspn(word, " \t");
    const char *name = irl_arena_format(&arena, "%.*s", (int)strcspn(word, " \t\n"), word);
    if (irl_ends_with(name, "\r"))
        return irl_fail("the program %s is a script with Windows line endings, so its #! line "
                        "names no interpreter. Save it with Unix line endings",
                        path);
    bool is_under_cwd = launch->cwd && name[0] != '/';
    if (*name && access(is_under_cwd ? IRL_JOIN(&arena, launch->cwd, "/", name) : name, F_OK) != 0)
        return irl_fail("the program %s is a script whose #! line names %s, which does not exist",
                        path, name);
    return NULL;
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

static struct irl_error *refuse_content(const struct irl_frameworks *frameworks,
                                        const struct irl_launch *launch, int fd)
{
    const char *path = launch->engine.program;
    char start[FIRST_LINE_LIMIT + 1] = "";
    if (read(fd, start, FIRST_LINE_LIMIT) < 0)
        return irl_fail("cannot read the program %s: %m", path);
    if (irl_starts_with(start, ELFMAG))
        return irl_launch_runs_program(launch) ? refuse_elf(fd, path) : NULL;
    if (irl_starts_with(start, ARMAG))
        return irl_fail("the program %s is a static library. Give an executable that links it",
                        path);
    bool is_script = irl_starts_with(start, "#!");
    if (is_script && access(path, X_OK) == 0)
        return refuse_missing_interpreter(launch, start);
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

struct irl_error *irl_refuse_non_program(const struct irl_frameworks *frameworks,
                                         const struct irl_launch *launch)
{
    const char *path = launch->engine.program;
    struct stat file;
    if (stat(path, &file) != 0)
        return refuse_absent(launch, errno);
    if (S_ISDIR(file.st_mode))
        return irl_fail("the program %s is a folder. Give the executable that your build makes",
                        path);
    if (!S_ISREG(file.st_mode))
        return irl_fail("the program %s is a device, a pipe or a socket", path);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        struct irl_error *error = refuse_content(frameworks, launch, fd);
        close(fd);
        IRL_TRY(error);
    } else if (!irl_launch_runs_program(launch)) {
        return irl_fail("cannot open the program %s: %m", path);
    }
    if (irl_launch_runs_program(launch) && access(path, X_OK) != 0)
        return irl_fail("cannot run the program %s: %m. Make it executable, with chmod +x", path);
    return NULL;
}
