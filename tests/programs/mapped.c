// Dies with memory that a core file leaves out: mapped INPUT.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

// The pages around it keep the kernel from joining it to a neighbour that has been touched.
static long *map_untouched(void)
{
    char *room = mmap(NULL, (size_t)3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(room + PAGE, PAGE, PROT_READ | PROT_WRITE);
    return (long *)(room + PAGE);
}

int main(int argc, char **argv)
{
    int fd = open(argv[argc - 1], O_RDONLY);
    const char *private = mmap(NULL, (size_t)4 * PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
    const char *shared = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, PAGE);
    char *edited = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    long *untouched = map_untouched();
    long *forbidden = untouched - 1;
    edited[0] = 'F';
    if (private && shared && forbidden)
        abort(); // STOP mapped
    return 0;
}
