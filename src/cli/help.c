// What --help prints. tests/e2e/usage.c keeps the manual page and the completions in step with it.
#include "cli.h"

#define SELECTION(command)                                                                         \
    "Usage: irlens " command " [OPTION]... --at FILE:LINE|FUNCTION -- PROGRAM [ARG]...\n"          \
    "   or: irlens " command " [OPTION]... --core FILE [PROGRAM]\n"                                \
    "   or: irlens " command " [OPTION]... --pid PID\n"

#define SELECTION_OPTIONS                                                                          \
    "      --at PLACE    run the program to FILE:LINE, FUNCTION or pass:NAME\n"                    \
    "      --catch FILTER  run it to an exception filter, such as assert; may be repeated\n"       \
    "      --if EXPR     stop there only if EXPR holds\n"                                          \
    "      --hit COUNT   and only from that hit on; or as in ==3, %2 or <5\n"                      \
    "      --core FILE   look at a core file\n"                                                    \
    "      --pid PID     look at a running process, and let it go on\n"                            \
    "      --frame N     the frame to look at, from 0 for the innermost\n"                         \
    "  -e, --expr EXPR   take this and not the locals; may be repeated\n"

#define RUNNING_OPTIONS                                                                            \
    "      --engine E    what runs the program: auto, native, gdb or lldb\n"                       \
    "      --views FILE  read a view file, besides .irlens/views.json; may be repeated\n"

#define COMMON_OPTIONS                                                                             \
    "  -h, --help        print this help\n"                                                        \
    "      --version     print the version\n"

const char irl_main_help[] =
    "Usage: irlens [--listen PORT]\n"
    "   or: irlens COMMAND [OPTION]...\n"
    "A debugger for compilers. It says which pass changed the IR, who made an op, and why a\n"
    "compile failed. With no command, it is an editor's debugger: it speaks the Debug Adapter\n"
    "Protocol (DAP) on standard input and output.\n"
    "\n"
    "Commands:\n"
    "  show    explain a failed compile, or print the locals at one place in a program\n"
    "  graph   print the locals at one place as a Graphviz picture\n"
    "  trace   run a compiler, and print a line for each pass\n"
    "  why     run a compiler, and print who made the ops of one name, and from what\n"
    "  doctor  check engines and debug info, and say how to mend what is missing\n"
    "\n"
    "Options:\n"
    "      --listen PORT speak DAP on 127.0.0.1:PORT; 0 picks a port\n" COMMON_OPTIONS "\n"
    "Example: irlens trace --changed -- clang -O2 -c file.c\n"
    "See `irlens COMMAND --help` for a command's options, or `man irlens`.\n";

const char irl_show_help[] = SELECTION("show") //
    "   or: irlens show [OPTION]... -- PROGRAM [ARG]...\n"
    "Print the locals, or expressions, at one place as an indented tree.\n"
    "With no place, run the program and explain the error or the crash that ends it.\n"
    "\n"
    "Options:\n" SELECTION_OPTIONS "      --depth N     levels of children to print (default 1)\n"
    "      --stack       print the stack first\n"
    "      --out DIR     save the IR from before the pass that fails, and say how to rerun it\n"
    "      --json        print an array of {name, value, type, evaluateName, children}\n" //
    RUNNING_OPTIONS COMMON_OPTIONS "\n"
    "The tree has colour on a terminal, unless NO_COLOR is set.\n"
    "Example: irlens show --at pass.cc:42 -e stmt.value --depth 2 -- ./compiler input\n";

const char irl_graph_help[] = SELECTION("graph") //
    "Print the locals, or expressions, at one place as Graphviz text.\n"
    "\n"
    "Options:\n" SELECTION_OPTIONS "      --depth N     levels of children to draw (default all)\n"
    "      --limit N     the most nodes to draw (default 500)\n" RUNNING_OPTIONS COMMON_OPTIONS "\n"
    "Example: irlens graph --at pass.cc:42 -e stmt -- ./compiler | dot -Tsvg >ir.svg\n";

const char irl_trace_help[] =
    "Usage: irlens trace [OPTION]... -- PROGRAM [ARG]...\n"
    "Run a compiler, and print each pass's name and whether it changed the IR.\n"
    "\n"
    "Options:\n"
    "      --diff        also print each change, as a unified diff\n"
    "      --changed     leave out the passes that changed nothing\n"
    "      --pass NAME   take only this pass; * is a wildcard; may be repeated\n"
    "      --function F  take only this function; * is a wildcard; may be repeated\n"
    "      --text WHOSE  the text of diffs: compiler (default), or memory to run no code\n"
    "      --json        print an object for each pass, one to a line\n"
    "      --out DIR     save the module after each pass, as files that the compiler loads\n"
    "      --patterns    also print the rewrite patterns that each pass applied\n"
    "      --check       name the patterns that break the rewriter's rules\n"
    "      --html FILE   write the passes, their diffs and each op's history as one page\n"
    "      --until EXPR  end at the first pass after which EXPR holds\n"
    "      --test CMD    find the first pass whose saved module makes `CMD FILE` "
    "fail\n" RUNNING_OPTIONS COMMON_OPTIONS "\n"
    "Example: irlens trace --diff -- python3 compile.py\n";

const char irl_why_help[] =
    "Usage: irlens why NAME [OPTION]... -- PROGRAM [ARG]...\n"
    "Run a compiler, and print the history of each op or node that is called NAME:\n"
    "those in the final IR or, if there are none, those that lived on the way.\n"
    "In NAME, * stands for anything.\n"
    "\n"
    "Options:\n"
    "      --line PLACE  only those whose location is FILE:LINE\n"
    "      --all         those that lived on the way too\n"
    "      --stack       also print the whole stack that made each\n"
    "      --json        print an array with an object for each group of like histories\n" //
    RUNNING_OPTIONS COMMON_OPTIONS "\n"
    "Example: irlens why llvm.shl -- mlir-opt --convert-to-llvm kernel.mlir\n";

const char irl_doctor_help[] =
    "Usage: irlens doctor [--views FILE]... [PROGRAM]\n"
    "   or: irlens doctor [--views FILE]... -- PROGRAM [ARG]...\n"
    "Check engines, views and PROGRAM's debug info, and say how to mend what is missing.\n"
    "For each compiler library in PROGRAM, give its version and what irlens can stop at.\n"
    "After --, run the command to see what it loads, and check layouts on its IR.\n"
    "\n"
    "Options:\n"
    "      --views FILE  check this view file too; may be repeated\n" COMMON_OPTIONS "\n"
    "Example: irlens doctor -- python3 compile.py\n";
