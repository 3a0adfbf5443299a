// Dies of SIGSEGV in the way that its argument names.
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

// Code that nothing describes, but that keeps a frame pointer.
static void run_generated(void)
{
    static const unsigned char code[] = {
        0x55,                               // push %rbp
        0x48, 0x89, 0xe5,                   // mov  %rsp, %rbp
        0x6a, 0x00,                         // push $0
        0x89, 0x04, 0x25, 0x78, 0x56, 0, 0, // mov  %eax, 0x5678
    };
    void *page = mmap(0, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ((void (*)(void))memcpy(page, code, sizeof code))();
}

int main(int count, char **words)
{
    if (!strcmp(words[1], "generated"))
        run_generated();
    if (!strcmp(words[1], "sent"))
        raise(SIGSEGV);
    if (!strcmp(words[1], "wild")) // the processor does not report an address that cannot exist
        return *(volatile int *)0xdeadbeefdeadbeef;
    return *(volatile int *)0;
}
