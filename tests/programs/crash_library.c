// Where crash.c dies. Another MARK makes another build of it.
#include <stdbool.h>
#include <stdlib.h>

#ifndef MARK
#define MARK 99
#endif

void crash_in_library(int *nowhere, bool by_abort)
{
    int mark = MARK;
    if (by_abort)
        abort();
    *nowhere = mark; // STOP crash
}
