// The files that commands write for the user.
#pragma once

#include "irlens/session.h"

/** Makes the folder of `--out`, with those above it. */
struct irl_error *irl_make_folder(const char *folder);
/** @p stem, in which only what is plain in a path and in a shell is kept, and @p suffix. */
const char *irl_plain_file_name(struct irl_arena *arena, const char *stem, const char *suffix);

struct irl_module_file {
    const char *text, *suffix;
    const char *remark; // why it is not in the usual form, or NULL
};

/** The module around @p pass, as a file that the compiler loads. `suffix` is set in any case. */
struct irl_error *irl_module_file(struct irl_session *session, struct irl_viewer *viewer,
                                  const struct irl_pass *pass, struct irl_module_file *ret);
/** Writes @p text and a newline. */
struct irl_error *irl_write_text_file(const char *path, const char *text);
/** Writes @p text as it is, and a line break. False, with errno, if it cannot. */
bool irl_write_line(int file, const char *text);
