// What /proc tells of a process on this machine.
#include "irlens/engine.h"

enum { COMMAND_LIMIT = 1 << 22 };

char *irl_process_command(pid_t pid)
{
    IRL_AUTO_FREE char *path = irl_format("/proc/%d/cmdline", pid);
    IRL_AUTO_BUF words = {0};
    irl_error_destroy(irl_read_file(path, COMMAND_LIMIT, &words));
    for (size_t i = 0; i + 1 < words.length; i++)
        if (!words.data[i] || words.data[i] == '\n')
            words.data[i] = ' ';
    return irl_strdup(irl_buf_text(&words));
}
