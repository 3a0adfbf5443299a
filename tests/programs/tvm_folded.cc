// Two node classes with one layout. Linked with --icf=all, they share a deleter.
#include <tvm/ffi/memory.h>
#include <tvm/ffi/object.h>

using tvm::ffi::Object;
using tvm::ffi::ObjectRef;

struct AppleNode : Object {
    long pips = 5;
    TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Apple", AppleNode, Object);
};

struct PlumNode : Object {
    long stones = 1;
    TVM_FFI_DECLARE_OBJECT_INFO_FINAL("test.Plum", PlumNode, Object);
};

static void (*deleter_of(const ObjectRef &ref))(void *, int)
{
    return reinterpret_cast<const TVMFFIObject *>(ref.get())->deleter;
}

// Only optimised deleters are identical, but the function that is looked at must keep its locals.
#ifdef __clang__
__attribute__((noinline, optnone))
#else
__attribute__((noipa, optimize("O0")))
#endif
int compare(const ObjectRef &apple, const ObjectRef &plum)
{
    bool folded = deleter_of(apple) == deleter_of(plum);
    return !folded; // STOP folded
}

int main()
{
    return compare(ObjectRef(tvm::ffi::make_object<AppleNode>()),
                   ObjectRef(tvm::ffi::make_object<PlumNode>()));
}
