// Has the names that the recorded editor sessions ask for.
struct Node {
    int id;
    Node *a;
};

int main()
{
    Node leaf = {2, nullptr}, root = {1, &leaf};
    int many[250] = {};
    int n = 1;
    n += root.a->id; // STOP recorded
    n += many[0];
    n += leaf.id;
    return 0;
}
