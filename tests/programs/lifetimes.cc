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

// g++ comes back to the `return` once the destructors have run. The result is not among them.
static Node give()
{
    Node result(4);
    Node helper(5);
    Node pair[2] = {Node(6), Node(7)};
    return result; // STOP give
}

struct Bag {
    int size;
    Bag(std::initializer_list<Node> nodes) : size(nodes.size())
    {
    }
    ~Bag()
    {
        live -= size;
    }
};

// g++ gives the call of this destructor the line of the declaration.
static int revisit()
{
    Node early(1);
    Bag bag{early, early};
    Node late(2);
    int number = 7;
    return number; // STOP revisit
}

struct Guard {
    ~Guard()
    {
        live -= 1;
    }
};

// No code constructs the guard.
static void repeat()
{
    for (int turn = 0; turn < 2; turn++) {
        Guard guard;
        Node node(turn);
        live += 1; // STOP turn
    }
}

int main()
{
    bounce();
    leave(true);
    leave(false);
    give();
    revisit();
    repeat();
}
