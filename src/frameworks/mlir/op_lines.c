// Which op starts on each line of an op's text, whether that is from memory or the compiler's own.
// Both print ops in the order of the snapshot, each indented by its depth. A custom form may leave
// out a terminator or a whole region, and the name of the enclosing op's dialect.
#include "snapshot.h"

enum { INDENT = 2 };

struct op_line {
    size_t depth;
    const char *name;
    size_t name_length;
};

static struct op_line parse_line(const char *line, size_t length)
{
    size_t spaces = strspn(line, " ");
    const char *name = line + spaces;
    const char *equals = *name == '%' ? memmem(name, length - spaces, " = ", strlen(" = ")) : NULL;
    if (equals)
        name = equals + strlen(" = ");
    name += *name == '"';
    const char *end = name;
    while (irl_is_word_char(*end) || *end == '.' || *end == '$')
        end++;
    return (struct op_line){spaces / INDENT, name, end - name};
}

static bool has_name(const struct irl_snapshot_node *op, const struct op_line *line)
{
    const char *dot = strchr(op->kind, '.');
    const char *spellings[] = {op->kind, dot ? dot + 1 : op->kind};
    for (size_t i = 0; i < IRL_COUNT(spellings); i++)
        if (strlen(spellings[i]) == line->name_length &&
            memcmp(spellings[i], line->name, line->name_length) == 0)
            return true;
    return false;
}

static size_t depth_of(const struct irl_snapshot *snapshot, uint32_t index)
{
    size_t depth = 0;
    while (index) {
        index = snapshot->nodes.at[index].parent;
        depth += snapshot->nodes.at[index].sort == SORT_OP;
    }
    return depth;
}

// The first op from @p next on that @p line can be, or IRL_NO_NODE.
static uint32_t find_op(const struct irl_snapshot *snapshot, uint32_t next,
                        const struct op_line *line)
{
    const struct irl_snapshot_node *nodes = snapshot->nodes.at;
    for (uint32_t i = next; line->name_length && i < snapshot->nodes.count; i++) {
        if (nodes[i].sort != SORT_OP)
            continue;
        size_t depth = depth_of(snapshot, i);
        if (depth == line->depth && has_name(&nodes[i], line))
            return i;
        bool is_terminator = nodes[i].last == nodes[nodes[i].parent].last;
        if (depth < line->depth || (depth == line->depth && !is_terminator))
            break;
    }
    return IRL_NO_NODE;
}

uint32_t irl_mlir_op_of_line(const struct irl_snapshot *snapshot, uint32_t previous,
                             const char *line, size_t length)
{
    struct op_line parsed = parse_line(line, length);
    return find_op(snapshot, previous == IRL_NO_NODE ? 0 : previous + 1, &parsed);
}
