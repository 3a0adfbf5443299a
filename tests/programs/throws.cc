// Throws one exception and catches it.
#include <stdexcept>

namespace parser
{
struct Reader {
    void fail(int code)
    {
        throw std::runtime_error("bad token"); // STOP throw
    }
};
} // namespace parser

int main()
{
    try {
        parser::Reader().fail(7);
    } catch (const std::exception &error) {
        return 0;
    }
    return 1;
}
