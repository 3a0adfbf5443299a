// Files that are written over, or cut short, while irlens has them open.
#pragma once

#include "irlens/base.h"

#include <time.h>

/** What a file was like. A rename or a new file at its path is no change: the old one lives on. */
struct irl_file_stamp {
    uint64_t device, inode, size;
    struct timespec modified;
    uint64_t fingerprint; // of both ends, where headers, build ids and notes are
};

struct irl_file_stamp irl_file_stamp(int fd);
/** Whether the contents differ from those of @p stamp. A file that was only touched does not. */
bool irl_file_has_changed(int fd, struct irl_file_stamp *stamp);

/**
 * A file that a library has mapped. Reading past its new end would raise SIGBUS, and reading before
 * that would give another file's bytes. So once a change is noticed, all of it reads as zeros.
 */
struct irl_mapping {
    char *path;

    // Private.
    struct irl_mapping *next, **link;
    char *start;
    size_t size;
    struct irl_file_stamp stamp;
    atomic_bool blanked;
};

/** Watches the mapping of a whole file. NULL if @p start is not the start of one. */
struct irl_mapping *irl_mapping_create(void *start, size_t size);
/** Comes before the file is unmapped. */
void irl_mapping_destroy(struct irl_mapping *mapping);
/** Looks at the file. If it has changed, the mapping is zeros by now. */
bool irl_mapping_has_changed(struct irl_mapping *mapping);
/** Counts the times that a file was cut short under a reader. Cheap. */
unsigned irl_mapping_faults(void);
/** From this call on, a mapped file that is cut short does not end the process. */
void irl_mappings_guard(void);
