// Strings and string views. Their layouts are fixed by each library's ABI, and are read even with
// no debug info: clang only declares the classes, and TVM's reflection names them with none.
#include "std.h"

struct characters {
    uint64_t address, length;
    unsigned width;
};

static unsigned width_of(struct irl_viewer *viewer, struct irl_std_class *class)
{
    if (irl_starts_with(class->arguments, "char,"))
        return 1;
    if (irl_starts_with(class->arguments, "char16_t,"))
        return 2;
    if (irl_starts_with(class->arguments, "wchar_t,") ||
        irl_starts_with(class->arguments, "char32_t,"))
        return 4;
    struct irl_type *unit =
        irl_starts_with(class->arguments, "char8_t,") ? NULL : irl_std_element(viewer, class);
    return unit ? IRL_MAX(IRL_MIN(irl_type_size(unit), sizeof(uint32_t)), 1) : 1;
}

// A pointer, the length, and either the capacity or the characters themselves.
static bool locate_cxx11(struct irl_viewer *viewer, const struct irl_std_object *object,
                         struct characters *ret)
{
    enum { POINTER, LENGTH, ROOM };
    enum { IN_PLACE = 16 };
    ret->length = object->words[LENGTH];
    uint64_t room = irl_std_address(object, ROOM);
    if (!object->known[LENGTH] || !object->class->members[ROOM].present)
        return false;
    if (!room)
        return true;
    return ret->length <=
           (ret->address == room ? (IN_PLACE - 1) / ret->width : irl_std_word(viewer, room));
}

// A pointer to the characters, before which lie the length, the capacity and a reference count.
static bool locate_copy_on_write(struct irl_viewer *viewer, const struct irl_std_object *object,
                                 struct characters *ret)
{
    uint64_t header[3] = {0};
    ret->address = object->words[0];
    bool readable = irl_read(viewer->stop, ret->address - sizeof header, header, sizeof header);
    ret->length = header[0];
    return readable && header[0] <= header[1];
}

enum { LIBCXX_DATA, LIBCXX_WORDS };

static const struct irl_fact libcxx_words = {"std::basic_string", .topic = "the representation"};

static bool has_three_words(const struct irl_std_class *class)
{
    struct irl_type *type = class->members[LIBCXX_WORDS].type;
    return !type || irl_type_size(type) == 3 * (uint64_t)IRL_STD_WORD;
}

// One bit chooses between a capacity, a length and a pointer, and a short string in place. The
// alternate layout has the three words in reverse.
static bool locate_libcxx(struct irl_viewer *viewer, const struct irl_std_object *object,
                          struct characters *ret)
{
    const struct irl_std_member *members = object->class->members;
    struct irl_value representation = irl_std_member(object, LIBCXX_WORDS, NULL);
    uint64_t words[3];
    if (irl_value_read(viewer->stop, &representation, words, sizeof words))
        return false;
    bool alternate = members[LIBCXX_DATA].offset == members[LIBCXX_WORDS].offset;
    bool is_long = alternate ? words[2] >> 63 : words[0] & 1;
    if (is_long) {
        ret->address = words[alternate ? 0 : 2];
        ret->length = words[1];
        return ret->length < (alternate ? words[2] & INT64_MAX : words[0]);
    }
    ret->address = representation.place.address + (alternate ? 0 : ret->width);
    ret->length = alternate ? words[2] >> 56 : (words[0] & 0xff) >> 1;
    return ret->length < sizeof words / ret->width - 1;
}

static bool is_view(const struct irl_std_class *class)
{
    return irl_ends_with(class->name, "_view");
}

static bool locate(struct irl_viewer *viewer, const struct irl_std_object *object,
                   struct characters *ret)
{
    struct irl_std_class *class = object->class;
    *ret = (struct characters){object->words[0], object->words[1], width_of(viewer, class)};
    if (is_view(class))
        return ret->length <= IRL_STD_SIZE_LIMIT;
    bool in_place = strstr(irl_type_canonical(class->type), "::__cxx11::basic_string<") != NULL;
    uint32_t terminator = 0;
    bool is_located;
    if (class->libcxx)
        is_located = locate_libcxx(viewer, object, ret);
    else if (in_place)
        is_located = locate_cxx11(viewer, object, ret);
    else
        is_located = locate_copy_on_write(viewer, object, ret);
    if (!is_located)
        return false;
    bool readable =
        irl_read(viewer->stop, ret->address + ret->length * ret->width, &terminator, ret->width);
    return readable ? !terminator : ret->length > 0; // reading the characters then says why not
}

// The debug info need not have the type of a character, if it only declares the class.
static struct irl_type *character_type(struct irl_viewer *viewer, struct irl_std_class *class,
                                       unsigned width)
{
    struct irl_modules *modules = viewer->stop->modules;
    if (irl_starts_with(class->arguments, "char,"))
        return irl_type_builtin(modules, IRL_CHAR);
    struct irl_type *type = irl_std_element(viewer, class);
    if (type && irl_type_size(type) == width)
        return type;
    return irl_type_integer(modules, width, irl_starts_with(class->arguments, "wchar_t,"));
}

static const char *locate_or_trouble(struct irl_viewer *viewer, const struct irl_std_object *object,
                                     struct characters *ret)
{
    if (object->class->libcxx && !is_view(object->class) && !has_three_words(object->class))
        return irl_unknown_layout(viewer->stop, &libcxx_words);
    if (locate(viewer, object, ret))
        return NULL;
    if (irl_value_in_memory(&object->value))
        return irl_std_unconstructed(viewer, object);
    return irl_optimized_out;
}

static const char *open_string(struct irl_viewer *viewer, struct irl_node *node,
                               const struct irl_std_object *object)
{
    struct characters characters = {0};
    const char *trouble = locate_or_trouble(viewer, object, &characters);
    if (!trouble)
        irl_node_set_string(viewer, node, characters.address, characters.length, characters.width);
    return trouble;
}

const char *irl_std_characters(struct irl_viewer *viewer, const struct irl_std_object *string,
                               struct irl_std_text *ret)
{
    struct characters characters = {0};
    const char *trouble =
        string->trouble ? string->trouble : locate_or_trouble(viewer, string, &characters);
    if (trouble)
        return trouble;
    ret->first =
        irl_value_at(character_type(viewer, string->class, characters.width), characters.address);
    ret->length = characters.length;
    return NULL;
}

const struct irl_std_template irl_std_strings[] = {
    {"basic_string",
     IRL_LIBSTDCXX,
     IRL_STD_STRING,
     open_string,
     {"_M_dataplus._M_p @0", "?_M_string_length @8", "?&_M_local_buf @16"}},
    {"basic_string",
     IRL_LIBCXX,
     IRL_STD_STRING,
     open_string,
     {"&__rep_.__l.__data_ __r_.__value_.__l.__data_ @16", "&__rep_ __r_.__value_ @0"}},
    {"basic_string_view", IRL_LIBSTDCXX, IRL_STD_STRING, open_string, {"_M_str @8", "_M_len @0"}},
    {"basic_string_view",
     IRL_LIBCXX,
     IRL_STD_STRING,
     open_string,
     {"__data_ __data @0", "__size_ __size @8"}},
    {NULL},
};
