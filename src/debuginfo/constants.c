// Searching the constants of a module's file for texts.
#include "irlens/debuginfo.h"

#include <elf.h>

const char *irl_module_find_text(const struct irl_module *module, const char *text,
                                 bool (*accept)(const char *found))
{
    size_t file_size = 0, length = strlen(text);
    const char *file = module->elf ? elf_rawfile(module->elf, &file_size) : NULL;
    IRL_EACH(segment, &module->segments) {
        if (!file || segment->type != PT_LOAD || segment->flags & PF_W ||
            segment->offset > file_size)
            continue;
        const char *at = file + segment->offset;
        const char *end = at + IRL_MIN(segment->file_size, file_size - segment->offset);
        for (; (at = memmem(at, end - at, text, length)); at++)
            if (at > file && memchr(at, '\0', end - at) && (!accept || accept(at)))
                return at;
    }
    return NULL;
}
