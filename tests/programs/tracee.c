// What a tracer can get wrong. The first argument picks a scene, and each prints what it has seen.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 4 };

static atomic_int visits;
static int rounds, watched;
static pthread_barrier_t gate;

void visit(int round)
{
    visits += round >= 0; // STOP visit
}

// ---- Threads, children and a timer, all at once ----

static void *work(void *unused)
{
    pthread_barrier_wait(&gate);
    for (int round = 0; round < rounds; round++)
        visit(round);
    return unused;
}

static int run_children(void)
{
    int status, sum = 0;
    for (int shares_memory = 0; shares_memory < 2; shares_memory++) {
        // NOLINTNEXTLINE(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork)
        pid_t child = shares_memory ? vfork() : fork();
        if (!child) {
            visit(-1); // NOLINT(clang-analyzer-unix.Vfork)
            _exit(3);
        }
        while (waitpid(child, &status, 0) < 0)
            ;
        sum += WIFEXITED(status) ? WEXITSTATUS(status) : 100;
    }
    return sum + WEXITSTATUS(system("exit 1"));
}

static void on_alarm(int signal)
{
    (void)signal;
}

static void crowd(int is_busy)
{
    pthread_t workers[WORKERS];
    int children = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    if (is_busy)
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    pthread_barrier_init(&gate, NULL, WORKERS); // STOP gate
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    for (int i = 0; is_busy && i < 5; i++)
        children += run_children();
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    watched = 1;
    printf("%d visits, children %d\n", visits, children); // STOP joined
}

// ---- A thread whose wait the kernel ends at any stop ----

static int wakeup[2];
static struct rusage sleepers_usage;

static void *sleep_lightly(void *interruptions)
{
    struct epoll_event event = {EPOLLIN};
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, wakeup[0], &event);
    while (epoll_wait(set, &event, 1, -1) < 0)
        ++*(int *)interruptions;
    getrusage(RUSAGE_THREAD, &sleepers_usage);
    return NULL;
}

static void bystander(void)
{
    pthread_t sleeper;
    int interruptions = 0;
    if (pipe(wakeup) != 0)
        return;
    pthread_create(&sleeper, NULL, sleep_lightly, &interruptions);
    for (int round = 0; round < rounds; round++) {
        usleep(1000);
        if (round == 1)
            pthread_kill(sleeper, SIGWINCH); // which is ignored
        visit(round);
    }
    close(wakeup[1]);
    pthread_join(sleeper, NULL);
    printf("%d interruptions\n", interruptions);
    fputs(sleepers_usage.ru_nvcsw < rounds ? "slept on\n" : "was woken\n", stderr);
}

// ---- A thread that blocks every signal ----

static void blocked(void)
{
    sigset_t mask;
    sigfillset(&mask);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    visit(0);
    pthread_sigmask(SIG_UNBLOCK, &(sigset_t){0}, &mask);
    printf("blocked: %d\n", sigismember(&mask, SIGTRAP));
    pthread_sigmask(SIG_UNBLOCK, &mask, NULL);
    visit(1);
    pthread_sigmask(SIG_UNBLOCK, &(sigset_t){0}, &mask);
    printf("blocked: %d\n", sigismember(&mask, SIGTRAP));
}

// ---- Locals whose calls end, and whose memory is used again ----

static jmp_buf way_out;

static void scribble(void)
{
    volatile int words[256];
    for (int i = 0; i < 256; i++)
        words[i] = -i;
}

// NOLINTNEXTLINE(misc-no-recursion): the inner calls return to the same place
static void nest(int depth, int a, int b, int c, int d, int e, volatile int on_stack)
{
    volatile int local = 0;
    if (depth) // STOP nest
        nest(depth - 1, a, b, c, d, e, on_stack);
    local = on_stack = 5;
    if (depth == 2 && rounds)
        longjmp(way_out, 1);
}

static void locals(void)
{
    for (volatile int i = 0; i < 2; i++) {
        if (!setjmp(way_out))
            nest(3, 0, 0, 0, 0, 0, 0);
        scribble();
    }
}

// ---- Arguments that take no general register ----

struct extended {
    long double real;
};

struct large {
    long words[200];
};

struct extended extended = {1.5L};
struct large large = {.words[199] = 9};
__float128 quad = 2.5;

struct extended twice(struct extended value)
{
    return (struct extended){2 * value.real};
}

long last_word(struct large value)
{
    return value.words[199];
}

int tenfold(__float128 value)
{
    return (int)(value * 10);
}

// ---- Signals ----

static sigjmp_buf recovery;

static void describe(int signal, siginfo_t *info, void *context)
{
    (void)context;
    if (signal == SIGSEGV) {
        printf("signal %d at %p\n", signal, info->si_addr);
        siglongjmp(recovery, 1);
    }
    printf("signal %d\n", signal); // STOP handler
    if (info->si_code == SI_QUEUE)
        fprintf(stderr, "with %d\n", info->si_value.sival_int);
}

static void signals(void)
{
    static const int numbers[] = {SIGUSR1, SIGINT, SIGSEGV, SIGTERM, SIGURG};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &(struct sigaction){.sa_sigaction = describe, .sa_flags = SA_SIGINFO},
                  NULL);
    sigqueue(getpid(), SIGUSR1, (union sigval){42});
    if (!sigsetjmp(recovery, 1))
        *(volatile int *)0x18 = 1; // STOP fault
    raise(SIGURG);
    raise(SIGTERM);
    if (rounds)
        raise(SIGINT);
}

// ---- Instructions that cannot simply be run at another address ----

long mixed[4] __attribute__((aligned(16))) = {5, 6, 7, 8};
long awkward(void);
void *awkward_helper;
__asm__(
    ".text\n"
    ".type awkward, @function\n"
    "awkward: push %rbx\n"
    "  sub $32, %rsp\n"
    "  mov $3, %ecx\n"
    "1: addq $7, mixed(%rip)\n"
    "  loop 1b\n"
    "  jrcxz 2f\n"
    "  ud2\n"
    "2: mov $11, %esi\n"
    "  lock xadd %rsi, mixed+8(%rip)\n"
    "  mov %rsi, %r14\n"
    "  .byte 0x4d, 0x03, 0x35\n" // add mixed(%rip), %r14, with a prefix bit that is ignored there
    "  .long mixed - . - 4\n"
    "  xor %eax, %eax\n"
    "  xor %edx, %edx\n"
    "  lock cmpxchg16b mixed+16(%rip)\n"
    "  movdqa mixed(%rip), %xmm1\n"
    "  lea mixed(%rip), %rsi\n"
    "  mov %rsp, %rdi\n"
    "  mov $32, %ecx\n"
    "  rep movsb\n"
    "  lea (%rax,%rdx,8), %rbx\n"
    "  add 24(%rsp), %rbx\n"
    "  pushf\n"
    "  pop %rax\n"
    "  and $0x100, %eax\n" // the flag of a single step
    "  add %rax, %rbx\n"
    "  lea 4f(%rip), %rax\n"
    "  mov %rax, awkward_helper(%rip)\n"
    "  call *awkward_helper(%rip)\n"
    "  call 4f\n"
    "  mov $24, %eax\n" // sched_yield
    "  syscall\n"
    "  cmp %rax, %rbx\n"
    "  jle 3f\n"
    "  movq %xmm1, %rax\n"
    "  add %r14, %rax\n"
    "3: imul %rbx, %rax\n"
    "  add $32, %rsp\n"
    "  pop %rbx\n"
    "  ret\n"
    "4: lea 1(%rbx,%rbx), %rbx\n"
    "  ret\n"
    ".size awkward, . - awkward\n");

static void instructions(void)
{
    long result = awkward(); // STOP awkward
    __asm__ volatile("" ::: "r14");
    printf("%ld %ld %ld\n", result, mixed[0], mixed[1]);
}

static void long_line(void)
{
    long sum = 0;
    // clang-format off
    for (long i = 0; i < 50000000; i++) sum += i & 3; // STOP long_line
    // clang-format on
    printf("%ld\n", sum); // STOP after_long_line
}

// ---- Threads that end the process or outlive the first ----

static char **words;

static void *run_again(void *unused)
{
    execl(words[0], words[0], "crowd", "1", NULL);
    return unused;
}

static void *outlive(void *first)
{
    pthread_join(*(pthread_t *)first, NULL);
    visit(0);
    exit(7);
}

static void *visit_for_ever(void *unused)
{
    for (;;)
        visit(-1);
    return unused;
}

static void *visit_once(void *unused)
{
    visit(-1);
    return unused;
}

static void *start_threads(void *unused)
{
    for (pthread_t thread;;)
        if (pthread_create(&thread, NULL, visit_once, NULL) == 0)
            pthread_join(thread, NULL);
    return unused;
}

// It ends the process after `rounds` times 100 microseconds.
static void *exit_soon(void *unused)
{
    usleep(100 * rounds);
    _exit(0);
    return unused;
}

// The thread that exits is the first one in every other round.
static void exit_among_births(void)
{
    pthread_t other;
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&other, NULL, start_threads, NULL);
    pthread_create(&other, NULL, rounds % 2 ? exit_soon : start_threads, NULL);
    (rounds % 2 ? start_threads : exit_soon)(NULL);
}

static void end_oddly(const char *scene)
{
    static pthread_t first, other;
    first = pthread_self();
    if (!strcmp(scene, "orphan")) {
        pthread_create(&other, NULL, outlive, &first);
        pthread_exit(NULL);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&other, NULL, visit_for_ever, NULL);
    usleep(20000);
    if (!strcmp(scene, "exec") && pthread_create(&other, NULL, run_again, NULL) == 0)
        pause();
}

static void spawn(char **command)
{
    pid_t child;
    if (posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0)
        waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    rounds = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    words = argv;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!strcmp(scene, "crowd") || !strcmp(scene, "busy_crowd"))
        crowd(scene[0] == 'b');
    else if (!strcmp(scene, "bystander"))
        bystander();
    else if (!strcmp(scene, "blocked"))
        blocked();
    else if (!strcmp(scene, "locals"))
        locals();
    else if (!strcmp(scene, "signals"))
        signals();
    else if (!strcmp(scene, "instructions"))
        instructions();
    else if (!strcmp(scene, "long_line"))
        long_line();
    else if (!strcmp(scene, "births"))
        exit_among_births();
    else if (!strcmp(scene, "spawn"))
        spawn(argv + 2);
    else
        end_oddly(scene);
    return 7;
}
