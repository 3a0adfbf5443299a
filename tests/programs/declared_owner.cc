#include "declared.h"

struct Secret {
    int code = 42;
};

struct Private : Keyed {
    int extra = 6;
};

Keyed::~Keyed() = default;

Secret *make_secret()
{
    static Secret secret;
    return &secret;
}

Keyed *make_keyed()
{
    static Private object;
    return &object;
}
