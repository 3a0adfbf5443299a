// Rows in a terminal, and as JSON.
#include "cli.h"
#include "irlens/protocol.h"

static irl_rows children_of(struct irl_viewer *viewer, const struct irl_row *row, int depth)
{
    irl_rows children = {0};
    if (depth > 0)
        irl_child_rows(viewer, row, &children);
    return children;
}

static void print_text(struct irl_viewer *viewer, const irl_rows *rows, int depth, int level)
{
    IRL_EACH(row, rows) {
        const char *text = level ? NULL : irl_full_text(&row->value);
        const char *summary = irl_describe(viewer, &row->value).summary;
        if (text)
            printf("%s\n", text);
        else
            printf("%*s%s = %s\n", 2 * level, "", row->name, summary);
        // Raw members would bury the tree; `-e '$raw(x)'` prints them.
        bool only_raw = irl_equal(row->name, "[raw]") || irl_equal(summary, irl_null);
        irl_rows children = children_of(viewer, row, only_raw ? 0 : depth);
        print_text(viewer, &children, depth - 1, level + 1);
    }
}

static cJSON *to_json(struct irl_viewer *viewer, const irl_rows *rows, int depth, int level)
{
    cJSON *list = cJSON_CreateArray();
    IRL_EACH(row, rows) {
        struct irl_description shown = irl_describe(viewer, &row->value);
        const char *text = level ? NULL : irl_full_text(&row->value);
        irl_rows children = children_of(viewer, row, depth);
        cJSON *json = irl_json_append(list);
        irl_json_put_string(json, "name", row->name);
        irl_json_put_string(json, "value", text ? text : shown.summary);
        irl_json_put_string(json, "type", shown.type ? shown.type : "");
        irl_json_put_string(json, "evaluateName", row->path);
        cJSON_AddItemToObject(json, "children", to_json(viewer, &children, depth - 1, level + 1));
    }
    return list;
}

void irl_print_rows(struct irl_viewer *viewer, const irl_rows *rows, int depth, bool json)
{
    if (!json) {
        print_text(viewer, rows, depth, 0);
        return;
    }
    IRL_AUTO_JSON *list = to_json(viewer, rows, depth, 0);
    IRL_AUTO_FREE char *text = cJSON_Print(list);
    IRL_AUTO_BUF valid = {0};
    irl_json_add_valid(&valid, text);
    puts(valid.data);
}
