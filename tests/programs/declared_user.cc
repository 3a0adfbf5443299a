// Uses classes that its own debug info only declares.
#include "declared.h"

int main()
{
    Secret *secret = make_secret();
    Keyed keyed;
    Keyed *derived = make_keyed();
    return 0; // STOP declared
}
