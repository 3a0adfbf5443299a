// Which of a run's failures has ended it. That shows only later, when the memory is gone, so each
// is put into words as it happens. A program that has handled an error goes on with its passes, and
// one that ends for an error prints it.
#include "irlens/hooks.h"
#include "report.h"

#include <signal.h>

enum { KEPT_LIMIT = 32, KEY_LENGTH = 60, OUTPUT_LINE_LIMIT = 1 << 16, FRAME_LIMIT = 512 };
enum { EXIT_OF_SIGNAL = 128 };

struct irl_logged_failure {
    char *report, *headline;
    char *key; // the start of its message, to know it by in the program's output; or NULL
    struct irl_reproduction reproduction;
    int thread;
    uint64_t cfa, caller_pc;     // name its top frame
    const struct irl_pass *pass; // until that ends
    bool is_thrown, is_fatal;
    uint64_t exception; // as in the failure
    bool is_silent;     // it is a pass that has failed with no error

    // What has followed.
    int signal;        // that it is, or has led to
    size_t printed_at; // the number of the output's line that has it, or 0
    bool pass_has_failed, is_uncaught;
    bool is_outlived; // the program has gone on with its work
};

static void drop(struct irl_failure_log *log, size_t index)
{
    struct irl_logged_failure *failure = &log->failures.at[index];
    free(failure->report);
    free(failure->headline);
    free(failure->key);
    irl_reproduction_deinit(&failure->reproduction);
    IRL_REMOVE(&log->failures, index);
}

// ---- What follows a failure ----

static void end_line(struct irl_failure_log *log)
{
    const char *line = irl_buf_text(&log->line);
    log->line_number++;
    IRL_EACH(failure, &log->failures)
        if (!failure->printed_at && failure->key && strstr(line, failure->key))
            failure->printed_at = log->line_number;
    irl_buf_truncate(&log->line, 0);
}

static void overhear(void *arg, const char *bytes, size_t length)
{
    struct irl_failure_log *log = arg;
    for (size_t i = 0; i < length && log->failures.count; i++)
        if (bytes[i] == '\n' || !bytes[i] || log->line.length == OUTPUT_LINE_LIMIT)
            end_line(log);
        else
            irl_buf_putc(&log->line, bytes[i]);
}

// ---- A failure ----

// The printers of rows write to standard output, which glibc lets a program replace.
static char *put_into_words(struct irl_failure_log *log, const struct irl_failure *failure)
{
    char *text = NULL;
    size_t size;
    FILE *real = stdout;
    stdout = open_memstream(&text, &size);
    if (!stdout)
        irl_out_of_memory();
    if (log->print)
        log->print(log, failure);
    else
        irl_print_report(log->run->session, failure);
    fclose(stdout);
    stdout = real;
    return text;
}

// Such as the words after `LLVM: a.c:1:2: in function f: `.
static const char *after_labels(const char *text)
{
    const char *end = text + strcspn(text, "\n"), *colon;
    while ((colon = strstr(text, ": ")) && colon + strlen(": ") < end)
        text = colon + strlen(": ");
    return text;
}

// A program may print an error's kind and place in its own way, or not at all.
static char *key_of(const struct irl_failure *failure)
{
    const char *text = failure->message;
    const char *after_kind = text && failure->is_thrown ? strstr(text, ": ") : NULL;
    if (after_kind)
        text = after_kind + strlen(": ");
    if (!text)
        return NULL;
    if (failure->is_fatal)
        text = after_labels(text);
    text += strspn(text, " \n");
    const char *elided = strstr(text, IRL_ELLIPSIS);
    size_t length = IRL_MIN(strcspn(text, "\n"), KEY_LENGTH);
    if (elided)
        length = IRL_MIN(length, (size_t)(elided - text));
    while (length && text[length - 1] == ' ')
        length--;
    return length ? irl_format("%.*s", (int)length, text) : NULL;
}

static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT;
}

static bool is_on_stack(const struct irl_logged_failure *failure, struct irl_stop *stop)
{
    const struct irl_frame *frame, *inner = NULL;
    for (size_t i = 0; i < FRAME_LIMIT && (frame = irl_stack_frame(stop, stop->thread, i));
         i++, inner = frame)
        if (inner && inner->cfa == failure->cfa && frame->pc == failure->caller_pc)
            return true;
    return false;
}

static bool has_same_words(const struct irl_logged_failure *earlier,
                           const struct irl_failure *failure)
{
    return earlier->key && failure->message && strstr(failure->message, earlier->key);
}

// A std::exception_ptr may carry an error past other work, and to another thread.
static struct irl_logged_failure *first_throw_of(struct irl_failure_log *log,
                                                 const struct irl_failure *failure)
{
    struct irl_logged_failure *latest = NULL; // since an address is used again
    IRL_EACH(each, &log->failures)
        if (failure->exception && each->exception == failure->exception && !each->signal)
            latest = each;
    return latest && has_same_words(latest, failure) ? latest : NULL;
}

// A signal is no failure of its own if it comes of the thread's last one, as an abort comes of an
// assertion, or as a crash handler raises its signal again.
static struct irl_logged_failure *cause_of_signal(struct irl_failure_log *log,
                                                  const struct irl_failure *failure,
                                                  struct irl_stop *stop)
{
    struct irl_logged_failure *thrown = first_throw_of(log, failure), *last = NULL;
    if (thrown) {
        thrown->is_outlived = false;
        return thrown;
    }
    IRL_EACH(each, &log->failures)
        if (each->thread == stop->thread)
            last = each;
    if (!last || last->is_outlived)
        return NULL;
    return has_same_words(last, failure) || is_on_stack(last, stop) ? last : NULL;
}

// An error may come to the top of a script as an exception with the same words. If it does not, it
// has been handled, unless the script's traceback is yet to name it as the cause.
static struct irl_logged_failure *cause_of_uncaught(struct irl_failure_log *log,
                                                    const struct irl_failure *failure)
{
    struct irl_logged_failure *cause = NULL;
    IRL_EACH(each, &log->failures) {
        if (each->is_thrown)
            each->printed_at = 0;
        if (each->key && strstr(failure->message, each->key) && (!cause || cause->is_outlived))
            cause = each;
    }
    return cause;
}

// Whether @p failure comes of an earlier one, which is then told so.
static bool follows_from_earlier(struct irl_failure_log *log, const struct irl_failure *failure,
                                 struct irl_stop *stop)
{
    int signal = irl_session_halt(log->run->session)->signal;
    struct irl_logged_failure *cause;
    if (signal && (cause = cause_of_signal(log, failure, stop))) {
        cause->signal = signal;
        return true;
    }
    if (failure->is_uncaught && (cause = cause_of_uncaught(log, failure))) {
        cause->is_uncaught = true;
        cause->is_outlived = false;
        return true;
    }
    if (signal && !is_crash(signal)) // it may come at any moment
        return false;
    // Its thread has gone on from what it threw, and from a signal.
    IRL_EACH(earlier, &log->failures)
        if (earlier->thread == stop->thread && !failure->is_uncaught)
            earlier->is_outlived |= earlier->is_thrown || earlier->signal;
    return false;
}

static void name_top_frame(struct irl_stop *stop, struct irl_logged_failure *into)
{
    const struct irl_frame *frame;
    into->cfa = irl_stack_frame(stop, stop->thread, 0)->cfa;
    for (size_t i = 1; !into->caller_pc && (frame = irl_stack_frame(stop, stop->thread, i)); i++)
        if (frame->cfa != into->cfa)
            into->caller_pc = frame->pc;
}

// Those that the program has left behind go first. Of a flood of others, the first are kept.
static void make_room(struct irl_failure_log *log)
{
    size_t victim = log->failures.count - 1;
    for (size_t i = log->failures.count; i-- > 0;)
        if (log->failures.at[i].is_outlived && !log->failures.at[i].pass_has_failed &&
            !log->failures.at[i].is_fatal)
            victim = i;
    if (log->failures.count == KEPT_LIMIT)
        drop(log, victim);
}

static void keep(struct irl_failure_log *log, const struct irl_failure *failure)
{
    struct irl_session *session = log->run->session;
    const struct irl_halt *halt = irl_session_halt(session);
    struct irl_stop *stop = irl_hook_stop(session);
    make_room(log);
    const char *headline = failure->message ? failure->message : failure->signal;
    struct irl_logged_failure logged = {
        .report = put_into_words(log, failure),
        .headline = irl_strdup(irl_with_place(
            &stop->arena, irl_arena_strndup(&stop->arena, headline, strcspn(headline, "\n")),
            failure->source)),
        .key = failure->is_uncaught ? NULL : key_of(failure),
        .is_uncaught = failure->is_uncaught,
        .thread = stop->thread,
        .pass = failure->pass,
        .exception = failure->exception,
        .is_thrown = failure->is_thrown,
        .is_fatal = failure->is_fatal,
        .signal = halt->signal};
    name_top_frame(stop, &logged);
    if (log->reproducer.folder)
        logged.reproduction = irl_reproduction_of(&log->reproducer, failure->pass);
    IRL_PUSH(NULL, &log->failures, logged);
    log->error_count += !halt->signal;
}

void irl_failure_log_add(struct irl_failure_log *log)
{
    struct irl_session *session = log->run->session;
    const struct irl_failure *failure = irl_session_failure(session);
    if (failure && !follows_from_earlier(log, failure, irl_hook_stop(session)))
        keep(log, failure);
}

// ---- Passes ----

// A pass also fails for an error of its own, and for a pass that it runs.
static void notice_silent_failure(struct irl_failure_log *log, const struct irl_pass *pass)
{
    IRL_EACH(failure, &log->failures)
        if (failure->pass == pass || (failure->pass_has_failed && !failure->is_outlived))
            return;
    keep(log, &(struct irl_failure){"the pass has failed, and has given no reason", .pass = pass});
    log->failures.at[log->failures.count - 1].is_silent = true;
}

static void on_pass(struct irl_observer *observer, const struct irl_history_event *event)
{
    struct irl_failure_log *log = IRL_CONTAINER(observer, struct irl_failure_log, observer);
    const struct irl_pass *pass = event->pass;
    if (event->kind == IRL_PASS_ENDS && pass->failed)
        notice_silent_failure(log, pass);
    IRL_EACH(failure, &log->failures) {
        // Other threads finish their passes before an error is printed.
        if (event->kind == IRL_PASS_BEGINS)
            failure->is_outlived |= pass->thread == failure->thread || failure->printed_at;
        if (event->kind == IRL_PASS_BEGINS || pass != failure->pass)
            continue;
        failure->pass = NULL;
        failure->pass_has_failed = pass->failed;
        failure->is_outlived |= event->kind == IRL_PASS_ENDS && !pass->failed;
    }
}

struct irl_error *irl_failure_log_start(struct irl_failure_log *log, struct irl_run *run)
{
    log->run = run;
    log->observer = (struct irl_observer){IRL_PASS_EVENTS, on_pass};
    irl_session_observe(run->session, &log->observer); // before the one that drops a pass's input
    run->overhear = overhear;
    run->overhear_arg = log;
    IRL_VEC(struct irl_breakpoint_spec) specs = {0};
    const struct irl_exception_filter *filter;
    for (size_t i = 0; (filter = irl_session_filter(run->session, i)); i++)
        if (filter->service)
            IRL_PUSH(&run->arena, &specs, {filter->name});
    irl_session_set_breakpoints(
        run->session, IRL_BREAK_EXCEPTION, "failures", specs.at, specs.count,
        irl_arena_alloc(&run->arena, specs.count * sizeof(struct irl_breakpoint_status)));
    return log->reproducer.folder ? irl_reproducer_start(&log->reproducer, run) : NULL;
}

// ---- The end ----

// A handler of crashes may exit in place of dying.
static const struct irl_logged_failure *fatal_signal(const struct irl_failure_log *log)
{
    const struct irl_logged_failure *fatal = NULL, *crash = NULL;
    IRL_EACH(failure, &log->failures) {
        if (failure->signal && log->run->exit_code == EXIT_OF_SIGNAL + failure->signal &&
            (!fatal || fatal->is_outlived))
            fatal = failure;
        if (is_crash(failure->signal) && !failure->is_outlived && !crash)
            crash = failure;
    }
    return fatal ? fatal : crash;
}

/** What speaks for an error as the one that has made the run fail; the best is last. */
enum evidence {
    HANDLED,
    PRINTED_IN_SOUND_PASS,
    FATAL_UNPRINTED, // a program's handler may put it in other words
    PRINTED_EARLIER, // as for an earlier one of several inputs
    FAILED_LAST_PASS,
    UNCAUGHT, // a script's own, which may say less than an error that was printed before it
    PRINTED_LAST,
    UNCAUGHT_ERROR,
};

static enum evidence evidence_for(const struct irl_logged_failure *error)
{
    if (error->signal)
        return HANDLED;
    if (!error->is_outlived && error->is_uncaught)
        return error->key ? UNCAUGHT_ERROR : UNCAUGHT;
    if (!error->is_outlived && error->printed_at)
        return PRINTED_LAST;
    if (error->is_fatal)
        return error->printed_at ? PRINTED_EARLIER : FATAL_UNPRINTED;
    if (!error->is_outlived)
        return error->pass_has_failed ? FAILED_LAST_PASS : HANDLED;
    if (error->is_thrown || !error->printed_at)
        return HANDLED;
    return error->pass_has_failed ? PRINTED_EARLIER : PRINTED_IN_SOUND_PASS;
}

static const struct irl_logged_failure *likeliest_error(const struct irl_failure_log *log)
{
    const struct irl_logged_failure *best = NULL;
    IRL_EACH(error, &log->failures) {
        enum evidence evidence = evidence_for(error), of_best = best ? evidence_for(best) : HANDLED;
        if (evidence > of_best ||
            (best && evidence == of_best && error->printed_at < best->printed_at))
            best = error;
    }
    return best;
}

static void print_doubts(const struct irl_failure_log *log, const struct irl_logged_failure *error,
                         FILE *stream)
{
    enum evidence evidence = evidence_for(error);
    const char *gap = "\n";
    if (evidence == FAILED_LAST_PASS && !error->is_silent)
        irl_terminal_lines(stream, "\nThis error made its pass fail, but the program did not print "
                                   "it, and may have ended for another reason.\n");
    if (evidence == FATAL_UNPRINTED)
        irl_terminal_lines(stream, "\nThe program did not print this error in these words, and may "
                                   "have ended for another reason.\n");
    if (evidence == PRINTED_IN_SOUND_PASS)
        irl_terminal_lines(stream, "\nThe program printed this error but went on, and may have "
                                   "ended for another reason.\n");
    IRL_EACH(other, &log->failures)
        if (other != error && other->printed_at && evidence_for(other) >= PRINTED_EARLIER) {
            irl_terminal_lines(stream, gap);
            irl_terminal_printf(stream, "also:  %s\n", other->headline);
            gap = "";
        }
}

struct irl_error *irl_failure_log_report(struct irl_failure_log *log, FILE *stream, bool *ret)
{
    end_line(log);
    const struct irl_logged_failure *fatal = fatal_signal(log), *error = likeliest_error(log);
    if (fatal && error && evidence_for(error) < UNCAUGHT)
        error = NULL;
    *ret = fatal || error;
    if (error)
        irl_terminal_put_made(stream, error->report);
    if (error && !log->is_terse)
        print_doubts(log, error, stream);
    if (error && fatal && !log->is_terse)
        irl_terminal_lines(stream, "\nAnd then:\n");
    if (fatal && !(error && log->is_terse))
        irl_terminal_put_made(stream, fatal->report);
    if (!error)
        error = fatal;
    return error ? irl_reproduction_save(&error->reproduction, log->is_terse ? stderr : stream)
                 : NULL;
}

void irl_failure_log_deinit(struct irl_failure_log *log)
{
    while (log->failures.count)
        drop(log, 0);
    free(log->failures.at);
    irl_buf_deinit(&log->line);
    irl_reproducer_deinit(&log->reproducer);
}
