// A name that would colour a terminal and forge a line. controls.json has its view.
struct named {
    const char *name;
    int number;
};

int main(void)
{
    struct named named = {"f\033[31m\n  9  fake\xc2\x9b", 7};
    const char *reversed = "a\xe2\x80\xae"
                           "b";
    return named.number == *reversed; // STOP made
}
