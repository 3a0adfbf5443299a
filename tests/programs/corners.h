// Inlined into corners.c even without optimisation.
#pragma once

static int counter;

static inline __attribute__((always_inline)) void count(void)
{
    counter++;
}
