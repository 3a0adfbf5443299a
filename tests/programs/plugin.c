// The library of plugin_host.c.
struct settings {
    int level;
    const char *name;
};

struct settings defaults = {3, "plugin"};

int run_plugin(void)
{
    struct settings own = defaults;
    return own.level; // STOP plugin
}
