// A stack with a long template name, operators that look like brackets, and a frame of the FFI's.
struct AClassWhoseNameIsLongEnoughToFillTheWholeWidthOfAnEditorsCallStackAllByItselfAndMore {
};

template <typename T> struct Box {
    bool operator<(int limit) const
    {
        return limit > 0; // STOP inside
    }
    bool operator<<(int limit) const
    {
        return Box<int>() < limit;
    }
};

namespace tvm::ffi
{
bool Forward()
{
    using Long =
        AClassWhoseNameIsLongEnoughToFillTheWholeWidthOfAnEditorsCallStackAllByItselfAndMore;
    return Box<Box<Long>>() << 1;
}
} // namespace tvm::ffi

int main()
{
    return tvm::ffi::Forward() ? 0 : 1;
}
