// `show --out DIR`: the IR from before the pass that failed, and a command that runs that pass
// alone.
#include "files.h"
#include "irlens/hooks.h"
#include "report.h"

struct irl_pass_input {
    const struct irl_pass *pass; // NULL once it has ended
    const char *suffix;
    char *text, *problem;     // one of them
    uint64_t object, subject; // of the pass
    int thread;
};

static void drop_input(struct irl_reproducer *reproducer, size_t index)
{
    free(reproducer->inputs.at[index].text);
    free(reproducer->inputs.at[index].problem);
    IRL_REMOVE(&reproducer->inputs, index);
}

// A back end verifies what a pass has made once that has returned. So the input of its pass is kept
// until the thread's next event.
static void drop_old_inputs(struct irl_reproducer *reproducer, const struct irl_pass *pass)
{
    for (size_t i = reproducer->inputs.count; i-- > 0;) {
        struct irl_pass_input *input = &reproducer->inputs.at[i];
        if (input->pass == pass && pass->name->prefix)
            input->pass = NULL;
        else if (input->pass == pass || (!input->pass && input->thread == pass->thread))
            drop_input(reproducer, i);
    }
}

// A pass that has returned is read from the stack, and so is another `struct irl_pass`.
static bool is_input_of(const struct irl_pass_input *input, const struct irl_pass *pass)
{
    if (input->pass)
        return input->pass == pass;
    return pass && input->object == pass->object && input->subject == pass->subject;
}

static const char *why_no_input(const struct irl_pass_input *input, const struct irl_pass *pass)
{
    if (input)
        return input->problem;
    if (pass && pass->name->prefix)
        return "the pass was not seen to begin";
    return "the failure is in no pass";
}

static void on_pass(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct irl_reproducer *reproducer = IRL_CONTAINER(observer, struct irl_reproducer, observer);
    const struct irl_pass *pass = event->pass;
    drop_old_inputs(reproducer, pass);
    if (event->kind != IRL_PASS_BEGINS)
        return;
    struct irl_history *history = irl_session_history(reproducer->session);
    struct irl_module_file file;
    irl_history_show_text(history, IRL_TEXT_OF_COMPILER);
    const char *problem = irl_error_take(
        event->viewer->arena, irl_module_file(reproducer->session, event->viewer, pass, &file));
    irl_history_show_text(history, IRL_TEXT_FROM_MEMORY);
    IRL_PUSH(NULL, &reproducer->inputs,
             {pass, file.suffix, problem ? NULL : irl_strdup(file.text), irl_strdup(problem),
              pass->object, pass->subject, pass->thread});
}

struct irl_error *irl_reproducer_start(struct irl_reproducer *reproducer, struct irl_run *run)
{
    IRL_TRY(irl_make_folder(reproducer->folder));
    run->launch.serial_passes = true;
    reproducer->session = run->session;
    reproducer->observer = (struct irl_observer){IRL_PASS_EVENTS, on_pass};
    irl_session_observe(run->session, &reproducer->observer);
    return NULL;
}

static void add_for_shell(struct irl_buf *into, const char *word)
{
    bool is_plain = *word;
    for (const char *c = word; *c; c++)
        is_plain &= *c != '$' && (irl_is_word_char(*c) || strchr("/.,:=+-", *c));
    if (is_plain)
        return irl_buf_puts(into, word);
    irl_buf_putc(into, '\'');
    for (const char *c = word; *c; c++)
        if (*c == '\'')
            irl_buf_puts(into, "'\\''");
        else
            irl_buf_putc(into, *c);
    irl_buf_putc(into, '\'');
}

static char *lines_for(const struct irl_rerun *rerun, const char *part)
{
    IRL_AUTO_BUF lines = {0};
    irl_buf_printf(&lines, "saved: %s, the IR from before the pass\n", rerun->input);
    if (part)
        irl_buf_printf(&lines,
                       "       (as it began on %s; the rest of the module may be further on "
                       "in the pipeline, or less far)\n",
                       part);
    IRL_AUTO_BUF command = {0};
    IRL_EACH(word, &rerun->command) {
        irl_buf_puts(&command, command.length ? " " : "");
        add_for_shell(&command, *word);
    }
    if (command.length)
        irl_buf_printf(&lines, "rerun: %s\n", command.data);
    if (rerun->caveat)
        irl_buf_printf(&lines, command.length ? "       (%s)\n" : "rerun: not known: %s\n",
                       rerun->caveat);
    return irl_strdup(lines.data);
}

// The label of what @p pass runs on, unless that is the whole module.
static const char *part_of_module(struct irl_viewer *viewer, const struct irl_pass *pass)
{
    const struct irl_ir *ir = pass->ir;
    if (!ir->parent || !ir->label || !ir->parent(viewer, pass->subject))
        return NULL;
    return ir->label(viewer, pass->subject);
}

struct irl_reproduction irl_reproduction_of(struct irl_reproducer *reproducer,
                                            const struct irl_pass *pass)
{
    const struct irl_pass_input *input = NULL;
    IRL_EACH(each, &reproducer->inputs)
        if (is_input_of(each, pass))
            input = each;
    if (!input || !input->text)
        return (struct irl_reproduction){
            .lines = irl_format("saved: nothing: %s\n", why_no_input(input, pass))};
    struct irl_session *session = reproducer->session;
    IRL_AUTO_ARENA arena = {0};
    const char *folder = reproducer->folder;
    const char *stem = IRL_JOIN(&arena, "before-", pass->name->shown);
    struct irl_rerun rerun = {
        .input = IRL_JOIN(&arena, folder, "/", irl_plain_file_name(&arena, stem, input->suffix)),
        .script_path = IRL_JOIN(&arena, folder, "/rerun.", pass->ir->suffix)};
    const struct irl_failure_reader *reader =
        irl_failure_reader_of(irl_session_frameworks(session), pass->ir);
    if (reader && reader->rerun)
        reader->rerun(session, pass, &rerun);
    else
        rerun.caveat = "irlens knows no tool that runs one such pass";
    return (struct irl_reproduction){
        irl_strdup(rerun.input), irl_strdup(input->text), irl_strdup(rerun.script_path),
        irl_strdup(rerun.script),
        lines_for(&rerun, part_of_module(irl_hook_viewer(session), pass))};
}

struct irl_error *irl_reproduction_save(const struct irl_reproduction *reproduction, FILE *stream)
{
    if (reproduction->input)
        IRL_TRY(irl_write_text_file(reproduction->input_path, reproduction->input));
    if (reproduction->script)
        IRL_TRY(irl_write_text_file(reproduction->script_path, reproduction->script));
    if (reproduction->lines) {
        irl_terminal_lines(stream, "\n");
        irl_terminal_lines(stream, reproduction->lines);
    }
    return NULL;
}

void irl_reproduction_deinit(struct irl_reproduction *reproduction)
{
    free(reproduction->input_path);
    free(reproduction->input);
    free(reproduction->script_path);
    free(reproduction->script);
    free(reproduction->lines);
}

void irl_reproducer_deinit(struct irl_reproducer *reproducer)
{
    while (reproducer->inputs.count)
        drop_input(reproducer, 0);
    free(reproducer->inputs.at);
}
