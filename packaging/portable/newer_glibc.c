// The functions that irlens uses and that glibc 2.28 lacks. Only the portable program has these.
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved

int close_range(unsigned first, unsigned last, int flags)
{
    return (int)syscall(SYS_close_range, first, last, flags);
}

int tgkill(pid_t process, pid_t thread, int number)
{
    return (int)syscall(SYS_tgkill, process, thread, number);
}

const char *sigabbrev_np(int number)
{
#define NAMED(name) [SIG##name] = #name
    static const char *const names[NSIG] = {
        NAMED(HUP),   NAMED(INT),    NAMED(QUIT), NAMED(ILL),  NAMED(TRAP),   NAMED(ABRT),
        NAMED(BUS),   NAMED(FPE),    NAMED(KILL), NAMED(USR1), NAMED(SEGV),   NAMED(USR2),
        NAMED(PIPE),  NAMED(ALRM),   NAMED(TERM), NAMED(CHLD), NAMED(STKFLT), NAMED(CONT),
        NAMED(STOP),  NAMED(TSTP),   NAMED(TTIN), NAMED(TTOU), NAMED(URG),    NAMED(XCPU),
        NAMED(XFSZ),  NAMED(VTALRM), NAMED(PROF), NAMED(POLL), NAMED(PWR),    NAMED(SYS),
        NAMED(WINCH),
    };
    return number > 0 && number < NSIG ? names[number] : NULL;
}

// irlens sets no locale, so strsignal() translates nothing.
const char *sigdescr_np(int number)
{
    return sigabbrev_np(number) ? strsignal(number) : NULL;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
