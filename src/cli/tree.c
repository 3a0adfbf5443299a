// Rows in a terminal, and as JSON.
#include "cli.h"
#include "irlens/protocol.h"

struct branch {
    struct irl_row row;
    int level;
    size_t first, count; // its children, among all branches
    const char *same_as; // the path of the row that has its children, or NULL
};

typedef IRL_VEC(struct branch) tree;

static bool has_more_than_raw(const irl_rows *rows)
{
    return rows->count > 1 || (rows->count && !irl_equal(rows->at->name, "[raw]"));
}

// In text, raw members would bury the tree; `-e '$raw(x)'` prints them.
static bool is_closed(struct irl_viewer *viewer, const struct irl_row *row, bool json)
{
    return row->back || (!json && (irl_equal(row->name, "[raw]") ||
                                   irl_equal(irl_describe(viewer, &row->value).summary, irl_null)));
}

// Breadth first, so that an object's children come under the nearest of the rows that show it. With
// one level, nothing can repeat but what was asked for twice.
static void grow(struct irl_viewer *viewer, tree *all, int depth, bool json)
{
    IRL_AUTO_TABLE opened = {0};
    for (size_t i = 0; i < all->count && all->at[i].level < depth; i++) {
        struct branch branch = all->at[i];
        if (is_closed(viewer, &branch.row, json))
            continue;
        irl_rows children = {0};
        irl_child_rows(viewer, &branch.row, &children);
        uint64_t identity =
            depth > 1 && has_more_than_raw(&children) ? irl_identity(viewer, &branch.row.value) : 0;
        all->at[i].same_as = identity ? irl_table_get(&opened, identity) : NULL;
        if (all->at[i].same_as)
            continue;
        if (identity)
            irl_table_put(&opened, identity, (void *)branch.row.path);
        all->at[i].first = all->count;
        all->at[i].count = children.count;
        IRL_EACH(child, &children)
            IRL_PUSH(NULL, all, {*child, branch.level + 1});
    }
}

static void print_text(struct irl_viewer *viewer, const tree *all, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        const struct branch *branch = &all->at[i];
        const struct irl_row *row = &branch->row;
        const char *text = branch->level ? NULL : irl_full_text(&row->value);
        if (text && row->value.is_document)
            irl_put_text(text);
        else if (text)
            irl_terminal_printf(stdout, "%s\n", text);
        else
            irl_put_row_line(branch->level, row->name, irl_describe(viewer, &row->value),
                             branch->same_as);
        print_text(viewer, all, branch->first, branch->count);
    }
}

static cJSON *to_json(struct irl_viewer *viewer, const tree *all, size_t first, size_t count)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = first; i < first + count; i++) {
        const struct branch *branch = &all->at[i];
        const struct irl_row *row = &branch->row;
        struct irl_description shown = irl_describe(viewer, &row->value);
        const char *text = branch->level ? NULL : irl_full_text(&row->value);
        cJSON *json = irl_json_append(list);
        irl_json_put_string(json, "name", row->name);
        irl_json_put_string(json, "value", text ? text : shown.summary);
        irl_json_put_string(json, "type", shown.type ? shown.type : "");
        irl_json_put_string(json, "evaluateName", row->path);
        irl_json_put_string(json, "sameAs", branch->same_as);
        cJSON_AddItemToObject(json, "children", to_json(viewer, all, branch->first, branch->count));
    }
    return list;
}

// Takes @p text.
static void put_json(char *text)
{
    IRL_AUTO_BUF valid = {0};
    irl_json_add_valid(&valid, text);
    free(text);
    irl_buf_putc(&valid, '\n');
    irl_terminal_lines(stdout, valid.data);
}

void irl_put_json_line(const cJSON *json)
{
    put_json(cJSON_PrintUnformatted(json));
}

static void print_json(struct irl_viewer *viewer, const tree *all, size_t count)
{
    IRL_AUTO_JSON *list = to_json(viewer, all, 0, count);
    put_json(cJSON_Print(list));
}

void irl_print_rows(struct irl_viewer *viewer, const irl_rows *rows, int depth, bool json)
{
    tree all = {0};
    IRL_EACH(row, rows)
        IRL_PUSH(NULL, &all, {*row});
    grow(viewer, &all, depth, json);
    if (json)
        print_json(viewer, &all, rows->count);
    else
        print_text(viewer, &all, 0, rows->count);
    free(all.at);
}
