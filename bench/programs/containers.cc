// Large containers, for bench/containers.c.
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

struct Shape {
    int rank;
    std::vector<long> extents;
};

struct Record {
    int id;
    std::string name;
    std::vector<int> operands;
    std::map<std::string, int> attributes;
    std::list<std::string> tags;
    std::unique_ptr<Shape> shape;
};

static int nested()
{
    std::vector<Record> records(2000);
    int id = 0;
    for (Record &record : records) {
        record.id = id++;
        record.name = "record number " + std::to_string(id);
        for (int i = 0; i < 24; i++)
            record.operands.push_back(id * i);
        for (int i = 0; i < 10; i++)
            record.attributes["key" + std::to_string(i)] = id + i;
        record.tags = {"pure", "commutative", "elementwise"};
        record.shape = std::make_unique<Shape>(Shape{4, {1, 3, 224, id}});
    }
    return id; // STOP nested
}

static int huge()
{
    std::vector<int> vector(10'000'000);
    std::map<int, int> map;
    std::unordered_map<int, int> hashed;
    for (size_t i = 0; i < vector.size(); i++)
        vector[i] = static_cast<int>(i);
    for (int i = 0; i < 1'000'000; i++)
        map[i] = hashed[i] = i;
    return vector.back(); // STOP huge
}

int main()
{
    return nested() > huge();
}
