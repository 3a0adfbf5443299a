// glibc's variables that have several names. Only the portable program has this file.
//
// A program holds its own copy of each of glibc's variables that it names; Debian's static
// libraries are compiled in a way that requires it. glibc uses that copy only if the program
// exports it under the name that glibc itself uses. A linker learns of those aliases from libc.so,
// but in Zig's stand-in for libc.so each name is a variable of its own. So the aliases are spelled
// out here, and tests/portable.sh compares all that the program exports with a real glibc.

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are glibc's

char **__environ; // which glibc sets before main
extern char **environ __attribute__((alias("__environ")));
extern char **_environ __attribute__((alias("__environ")));

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
