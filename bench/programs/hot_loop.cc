// A line that runs as often as the argument says.
#include <cstdlib>

int main(int /*argc*/, char **argv)
{
    int count = std::atoi(argv[1]);
    long sum = 0; // STOP before
    for (int i = 0; i < count; i++)
        sum += i;   // STOP turn
    return sum < 0; // STOP after
}
