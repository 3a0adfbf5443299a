// A handle has a destructor, so it is returned through a hidden pointer although it is one word.
#include "tvm_compat.h"

static PrimExpr make_index(const Var &i)
{
    return i * 4 + 1; // STOP handle
}

int main()
{
    Var i("i");
    PrimExpr index = make_index(i);
    return !index.defined();
}
