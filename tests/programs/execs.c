// Runs its arguments as a command, or fails an assertion if it cannot. It is linked at a fixed
// address, so that a program that is not has nothing there.
#include <assert.h>
#include <unistd.h>

int attempts;

static void become(char **command)
{
    execv(command[0], command); // STOP exec
}

int main(int argc, char **argv)
{
    become(argv + 1);
    attempts++;
    assert(attempts == 0); // STOP failed
    return 0;
}
