#include "cli.h"
#include "irlens/server.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const char usage[] =
    "Usage: irlens                 serve DAP on standard input and output\n"
    "       irlens --listen PORT   serve DAP on 127.0.0.1:PORT (0 picks a port)\n"
    "       irlens show [OPTION]... --at FILE:LINE|FUNCTION -- PROGRAM [ARG]...\n"
    "       irlens show [OPTION]... --core FILE [PROGRAM]\n"
    "       irlens show [OPTION]... --pid PID\n"
    "       irlens graph ...       the same selection as Graphviz text\n"
    "       irlens doctor [PROGRAM]\n"
    "\n"
    "A debug server that shows a compiler's IR as readable trees.\n"
    "`show` prints the locals at one place; `doctor` checks engines and debug info.\n"
    "\n"
    "Options of show and graph:\n"
    "  -e, --expr EXPR   print this and not the locals; may be repeated\n"
    "      --depth N     levels of children to print (show: 1, graph: all)\n"
    "      --limit N     the most nodes that graph draws (default 500)\n"
    "      --frame N     the frame to look at, from 0 for the innermost\n"
    "      --engine E    auto, gdb or lldb\n"
    "      --json        print an array of {name, value, type, evaluateName, children}\n"
    "\n"
    "  -h, --help        print this\n"
    "      --version     print the version\n";

int irl_usage(void)
{
    fputs(usage, stdout);
    return 0;
}

int irl_misuse(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    IRL_AUTO_FREE char *why = irl_vformat(format, args);
    va_end(args);
    fprintf(stderr, "irlens: %s\nTry `irlens --help`.\n", why);
    return IRL_EXIT_USAGE;
}

bool irl_parse_int(const char *text, long least, long most, int *ret)
{
    char *end;
    long number = strtol(text, &end, 10);
    *ret = (int)number;
    return end != text && !*end && number >= least && number <= most;
}

static int serve_stdio(void)
{
    if (isatty(STDIN_FILENO))
        fputs("irlens: waiting for DAP messages on standard input; see `irlens --help`\n", stderr);
    int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3),
        output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    int flags = fcntl(STDIN_FILENO, F_GETFL);
    dup2(STDERR_FILENO, STDOUT_FILENO); // what a library prints must not enter the protocol
    int status = irl_serve(input, output);
    fcntl(STDIN_FILENO, F_SETFL, flags);
    return status;
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    const char *first = argc > 1 ? argv[1] : NULL;
    int port;
    if (!first)
        return serve_stdio();
    if (irl_equal(first, IRL_KEEPER_FLAG))
        return irl_keeper_main(argv[2]);
    if (irl_equal(first, "show") || irl_equal(first, "graph"))
        return irl_show_main(argc - 1, argv + 1);
    if (irl_equal(first, "doctor"))
        return irl_doctor_main(argc - 1, argv + 1);
    if (irl_equal(first, "--help") || irl_equal(first, "-h"))
        return irl_usage();
    if (irl_equal(first, "--version"))
        return puts("irlens " PACKAGE_VERSION) < 0;
    if (!irl_equal(first, "--listen") && !irl_starts_with(first, "--listen="))
        return irl_misuse("unknown %s `%s`", *first == '-' ? "option" : "command", first);
    const char *text = strchr(first, '=') ? strchr(first, '=') + 1 : argv[2];
    if (argc != (strchr(first, '=') ? 2 : 3) || !irl_parse_int(text, 0, UINT16_MAX, &port))
        return irl_misuse("--listen takes one port, from 0 to 65535; it always binds 127.0.0.1");
    return irl_listen(port);
}
