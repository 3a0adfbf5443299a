// The keeper's watch over the thread that traces an attached program.
//
// When a tracer dies, the kernel lets the program go as it is: with its breakpoints, its
// watchpoints, and the trap flag of its last step. Its very next instruction may kill it. So the
// keeper traces the tracer, which makes that wait at its exit, and stops the program first.
#include "internal.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

static pid_t tracer_of(pid_t program)
{
    return (pid_t)irl_process_status(program, "\nTracerPid:", 10);
}

void irl_tracer_watch(struct irl_tracer *tracer, pid_t program)
{
    pid_t id = tracer_of(program);
    if (id > 0 && ptrace(PTRACE_SEIZE, id, NULL, (long)PTRACE_O_TRACEEXIT) == 0)
        *tracer = (struct irl_tracer){.id = id, .program = program};
}

// While a process is traced, a SIGSTOP stops only the thread that takes it.
static void stop_program(struct irl_tracer *tracer)
{
    irl_thread_ids threads = irl_process_threads(tracer->program);
    IRL_EACH(thread, &threads)
        if (tracer_of(*thread) == tracer->id)
            tracer->has_stopped_program |= tgkill(tracer->program, *thread, SIGSTOP) == 0;
    free(threads.at);
}

bool irl_tracer_has_ended(struct irl_tracer *tracer, int *status)
{
    while (tracer->id && waitpid(tracer->id, status, WNOHANG | __WALL) > 0) {
        if (!WIFSTOPPED(*status)) {
            tracer->id = 0;
            return true;
        }
        int event = *status >> 16, signal = WSTOPSIG(*status);
        if (event == PTRACE_EVENT_EXIT)
            stop_program(tracer);
        if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) // job control has stopped it
            ptrace(PTRACE_LISTEN, tracer->id, NULL, NULL);
        else
            ptrace(PTRACE_CONT, tracer->id, NULL, event ? 0L : (long)signal);
    }
    return false;
}
