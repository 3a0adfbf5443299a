// The memory of a process that has dumped core: what the core file has, and what it leaves out.
#pragma once

#include "../internal.h"
#include "irlens/files.h"

#include <gelf.h>

struct irl_core_segment {
    uint64_t address, size;
    uint64_t offset, dumped; // where its first `dumped` bytes should be in the core file
    unsigned flags;          // PF_*
};

/** An entry of the NT_FILE note. */
struct irl_core_mapping {
    uint64_t address, size, offset;
    const char *path;
    const char *local, *problem; // once it has been read from: the file here, or why there is none
    struct irl_file_stamp stamp;
};

struct irl_core_memory {
    struct irl_arena *arena;
    const char *sysroot;
    int fd; // of the core file
    struct irl_file_stamp stamp;
    struct timespec dumped_at;
    bool changed;
    char why[512];
    bool has_anonymous; // coredump_filter let the program's own memory in
    IRL_VEC(struct irl_core_segment) segments;
    IRL_VEC(struct irl_core_mapping) mappings;
};

void irl_core_add_mappings(struct irl_core_memory *memory, const char *note, size_t size);
/** Comes after all segments and mappings have been added. @param stack Any thread's pointer. */
void irl_core_memory_finish(struct irl_core_memory *memory, uint64_t stack);
/** The mapped file at @p address, or NULL. */
struct irl_core_mapping *irl_core_mapping_at(const struct irl_core_memory *memory,
                                             uint64_t address);
/**
 * Reads the page at @p address.
 * @param[out] why If it cannot be read although the program had memory there; otherwise NULL.
 *     It lasts until the next call.
 */
bool irl_core_read_page(struct irl_core_memory *memory, uint64_t address, uint8_t *into,
                        const char **why);
