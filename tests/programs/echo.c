// Reports how it was started. A first argument of `exit`, `raise` or `noise` does more.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "exit") == 0)
        return (int)strtol(argv[2], NULL, 10);
    if (strcmp(mode, "raise") == 0)
        return raise((int)strtol(argv[2], NULL, 10));
    if (strcmp(mode, "noise") == 0) {
        for (int i = 0; i < 50000; i++)
            fputs("é€", stdout);
        fputs("\xff\n^done\n*stopped\nno line break", stdout);
        return 0;
    }

    for (int i = 1; i < argc; i++)
        printf("arg <%s>\n", argv[i]);
    static const char *const names[] = {"FIRST", "SECOND", "INHERITED"};
    for (int i = 0; i < 3; i++)
        if (getenv(names[i]))
            printf("env %s <%s>\n", names[i], getenv(names[i]));
    char text[4096];
    printf("cwd <%s>\n", getcwd(text, sizeof text));
    while (strcmp(mode, "read") == 0 && fgets(text, sizeof text, stdin))
        printf("input %s", text);
    fputs("to stderr\n", stderr);
    return 0;
}
