// Places at which a variable is in scope for the debug info, though it holds no object.
#include <initializer_list>

int live;

struct Node {
    int id;
    explicit Node(int id) : id(id)
    {
    }
    Node(const Node &other) : id(other.id)
    {
        live += 1; // STOP copy
    }
    ~Node()
    {
        live -= 1; // STOP destroy
    }
};

struct List {
    int size;
    List(std::initializer_list<Node> nodes) : size(nodes.size())
    {
    }
};

// g++ gives the copies in an initialiser list the line of the closing brace.
static int bounce()
{
    Node early(1);
    live += 1; // STOP start
    List list{early, Node(2), early};
    Node late(3);
    int number = 7;
    return late.id + number; // STOP declared
} // STOP brace

static void leave(bool soon)
{
    Node early(1);
    if (soon)
        return; // STOP return
    Node late(3);
    live += 1; // STOP stayed
}

int main()
{
    bounce();
    leave(true);
    leave(false);
}
