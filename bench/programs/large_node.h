// What all units of the large program share.
#pragma once

#include <string>
#include <vector>

// Its destructor is in the unit that is linked last, so with g++ no other describes the class.
struct Node {
    virtual ~Node();
    int line = 0;
    std::string name;
};

/** Each part adds the function that makes one of its nodes. */
std::vector<Node *(*)()> &makers();
