// Which release of libc++ is tested.
#pragma once

#include "e2e.h"

/** The program of that name or, under `make check-libcxx-22`, its build with that release. */
static inline const char *libcxx_program(const char *name)
{
    const char *suffix = getenv("IRLENS_TEST_LIBCXX");
    return FORMAT("%s%s", name, suffix ? suffix : "");
}
