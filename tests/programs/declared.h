// Classes whose members only declared_owner.cc describes.
#pragma once

struct Secret;
Secret *make_secret();

// Compilers describe such a class only in the unit that has its first virtual function.
struct Keyed {
    virtual ~Keyed();
    int key = 5;
};
Keyed *make_keyed();
