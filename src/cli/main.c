// Choosing the command.
#include "cli.h"
#include "irlens/server.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

struct command {
    const char *name, *help;
    int (*main)(int argc, char **argv);
};

static const struct command commands[] = {
    {"show", irl_show_help, irl_show_main},       {"graph", irl_graph_help, irl_show_main},
    {"trace", irl_trace_help, irl_trace_main},    {"why", irl_why_help, irl_why_main},
    {"doctor", irl_doctor_help, irl_doctor_main},
};

static int print_version(void)
{
    return irl_print_and_finish("irlens " PACKAGE_VERSION "\n");
}

static int serve_stdio(void)
{
    if (isatty(STDIN_FILENO))
        irl_complain("waiting for DAP messages on standard input; see `irlens --help`");
    int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3),
        output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    int flags = fcntl(STDIN_FILENO, F_GETFL);
    dup2(STDERR_FILENO, STDOUT_FILENO); // what a library prints must not enter the protocol
    int status = irl_serve(input, output);
    fcntl(STDIN_FILENO, F_SETFL, flags);
    return status;
}

static int serve_tcp(int argc, char **argv)
{
    const char *joined = strchr(argv[1], '=');
    int port;
    if (argc != (joined ? 2 : 3) ||
        !irl_parse_int(joined ? joined + 1 : argv[2], 0, UINT16_MAX, &port))
        return irl_misuse("--listen takes one port, from 0 to 65535; it always binds 127.0.0.1");
    return irl_listen(port);
}

static const struct command *choose_command(const char *name)
{
    for (size_t i = 0; i < IRL_COUNT(commands); i++)
        if (irl_equal(name, commands[i].name)) {
            irl_set_command(name, commands[i].help);
            return &commands[i];
        }
    return NULL;
}

// The next file to be opened would take the number of a closed stream, and be read or written in
// its place. What takes it here is open the wrong way round, so the stream still fails.
static void reserve_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    reserve_closed_streams();
    signal(SIGPIPE, SIG_IGN);
    const char *first = argc > 1 ? argv[1] : NULL;
    if (!first)
        return serve_stdio();
    if (irl_equal(first, IRL_KEEPER_FLAG))
        return irl_keeper_main(argv[2]);
    if (irl_equal(first, "--under-gdb"))
        return irl_under_gdb_main();
    irl_set_command(NULL, irl_main_help);
    const struct command *command = choose_command(first);
    if (command && irl_equal(argv[2], "--version"))
        return print_version();
    if (command)
        return command->main(argc - 1, argv + 1);
    if (irl_equal(first, "help") && argc > 2 && !choose_command(argv[2]))
        return irl_misuse("unknown command `%s`", argv[2]);
    if (irl_equal(first, "help") || irl_equal(first, "--help") || irl_equal(first, "-h"))
        return irl_usage();
    if (irl_equal(first, "--version"))
        return print_version();
    if (irl_equal(first, "--listen") || irl_starts_with(first, "--listen="))
        return serve_tcp(argc, argv);
    return irl_misuse("unknown %s `%s`", *first == '-' ? "option" : "command", first);
}
