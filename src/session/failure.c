// What a stop at an error or a signal is about: its message, its pass, and the op or node. An error
// that does not name its op has left it in the frames that were working on it.
#include "irlens/failure.h"
#include "hooks.h"
#include "irlens/node.h"
#include "irlens/script_frames.h"

enum { FRAME_LIMIT = 256, SCANNED_FRAME_LIMIT = 32, FIND_LIMIT = 32 };

const struct irl_failure_reader *irl_failure_reader_of(const struct irl_frameworks *frameworks,
                                                       const struct irl_ir *ir)
{
    IRL_EACH_FRAMEWORK(framework, frameworks)
        if (framework->failures && framework->failures->ir == ir)
            return framework->failures;
    return NULL;
}

// NULL past the last that is worth a look.
static struct irl_frame *frame_at(struct irl_session *session, size_t index)
{
    return index < FRAME_LIMIT ? irl_stack_frame(session->stop, session->stop->thread, index)
                               : NULL;
}

// ---- The message ----

// One error may lead to another, as when a handler of diagnostics aborts.
static void merge(struct irl_failure *into, const struct irl_failure *outer)
{
    if (!into->message) {
        into->message = outer->message;
        into->source = outer->source;
    } else if (!into->earlier && outer->message && !strstr(into->message, outer->message)) {
        into->earlier = outer->message;
    }
    into->is_thrown |= outer->is_thrown;
    if (!into->exception)
        into->exception = outer->exception;
    if (!into->object.address) {
        into->object = outer->object;
        into->found_in = outer->found_in;
    }
    if (!into->tried)
        into->tried = outer->tried;
}

static void read_errors(struct irl_session *session, size_t frame_count, struct irl_failure *into)
{
    struct irl_frame *frame;
    for (size_t i = 0; i < frame_count && (frame = frame_at(session, i)); i++)
        IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks) {
            struct irl_failure error = {0};
            if (framework->failures && framework->failures->read &&
                framework->failures->read(session, frame, &error))
                merge(into, &error);
        }
}

// ---- The op or node ----

struct search {
    struct irl_session *session;
    struct irl_failure *failure;
    uint64_t last_cfa; // of the frame that runs the pass
};

static struct irl_frame *frame_in_pass(const struct search *search, size_t index)
{
    struct irl_frame *frame = frame_at(search->session, index);
    return frame && frame->cfa <= search->last_cfa ? frame : NULL;
}

struct suspect {
    enum irl_suspicion suspicion;
    struct irl_find find;
    size_t frame; // that holds it, if it was found by a scan
};

static struct suspect judge(const struct search *search, uint64_t address)
{
    struct irl_session *session = search->session;
    const struct irl_pass *pass = search->failure->pass;
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks) {
        const struct irl_failure_reader *reader = framework->failures;
        if (!reader || !reader->judge || (pass && pass->ir != reader->ir))
            continue;
        enum irl_suspicion suspicion = reader->judge(&session->viewer, pass, address);
        if (suspicion)
            return (struct suspect){suspicion, {.object = {reader->ir, address}}};
    }
    return (struct suspect){0};
}

static bool blame(const struct search *search, struct suspect suspect)
{
    if (suspect.suspicion < IRL_SUSPECT)
        return false;
    search->failure->object = suspect.find.object;
    search->failure->found_in = suspect.find.place;
    return true;
}

// One that has been erased; or else the first argument; or else the latest local.
static struct suspect suspect_among(const struct search *search, const struct irl_frame *frame,
                                    const irl_rows *variables, size_t argument_count)
{
    struct irl_viewer *viewer = &search->session->viewer;
    struct suspect best = {0};
    bool is_argument = false;
    IRL_EACH(row, variables) {
        const struct irl_node *node = irl_open(viewer, &row->value);
        if (node->trouble || !node->key)
            continue;
        struct suspect each = judge(search, node->identity);
        if (each.suspicion < best.suspicion || (each.suspicion == best.suspicion && is_argument))
            continue;
        best = each;
        best.find.place = irl_arena_format(viewer->arena, "the variable `%s` of frame %zu",
                                           row->name, frame->index);
        is_argument = (size_t)(row - variables->at) < argument_count;
    }
    return best;
}

static struct suspect suspect_in_frame(const struct search *search, struct irl_frame *frame)
{
    struct irl_viewer *viewer = &search->session->viewer;
    struct irl_row locals = irl_scope_row(viewer, frame, IRL_SCOPE_LOCALS), row;
    irl_rows variables = {0};
    size_t argument_count = 0;
    IRL_EACH(variable, &irl_frame_declarations(frame)->all)
        if (irl_succeeded(irl_child_named(viewer, &locals, variable->name, &row))) {
            IRL_PUSH(viewer->arena, &variables, row);
            argument_count += variable->is_argument;
        }
    return suspect_among(search, frame, &variables, argument_count);
}

// A script's variables count only inside a pass: elsewhere they are all that it has ever built.
static bool blame_script_variable(const struct search *search, const struct irl_frame *frame,
                                  const irl_script_frames *calls)
{
    IRL_EACH(call, calls) {
        if (!search->failure->pass ||
            irl_session_script_role(search->session, call->source.file) != IRL_ROLE_USERS)
            continue;
        irl_rows variables = {0};
        call->interpreter->list_variables(&search->session->viewer, call, IRL_SCOPE_LOCALS,
                                          &variables);
        if (blame(search, suspect_among(search, frame, &variables, 0)))
            return true;
    }
    return false;
}

static bool blame_variable(const struct search *search, bool of_user)
{
    struct irl_viewer *viewer = &search->session->viewer;
    struct irl_script_reader scripts = {viewer, viewer->arena};
    struct irl_frame *frame;
    for (size_t i = 0; (frame = frame_in_pass(search, i)); i++) {
        irl_script_frames calls = irl_script_frames_in(&scripts, frame);
        if (of_user && blame_script_variable(search, frame, &calls))
            return true;
        if (frame->has_debug && !calls.count &&
            of_user == (irl_session_role(search->session, frame) == IRL_ROLE_USERS) &&
            blame(search, suspect_in_frame(search, frame)))
            return true;
    }
    return false;
}

static bool is_listed(const struct irl_failure *failure, uint64_t address)
{
    IRL_EACH(find, &failure->finds)
        if (find->object.address == address)
            return true;
    return false;
}

// Lists what the registers of a frame hold, or its slots. A slot may have been left by an earlier
// call, so slots give a suspect only if they agree on one that lives.
static struct suspect scan_frame(const struct search *search, struct irl_frame *frame, bool slots)
{
    struct irl_failure *failure = search->failure;
    struct irl_arena *arena = &frame->stop->arena;
    irl_frame_words words = irl_frame_words_of(frame);
    struct suspect best = {0};
    bool disagree = false;
    IRL_EACH(word, &words) {
        if (slots != (word->slot != 0) || word->value < IRL_PAGE_SIZE)
            continue;
        struct suspect each = judge(search, word->value);
        if (!each.suspicion || (slots && each.suspicion == IRL_ERASED))
            continue;
        each.find.place = irl_arena_format(
            arena, "%s of frame %zu",
            slots ? "a stack slot" : irl_arch.register_names[word->number], frame->index);
        each.frame = frame->index;
        if (failure->finds.count < FIND_LIMIT && !is_listed(failure, word->value))
            IRL_PUSH(arena, &failure->finds, each.find);
        disagree |= slots && each.suspicion == IRL_SUSPECT && best.suspicion == IRL_SUSPECT &&
                    best.find.object.address != word->value;
        if (each.suspicion > best.suspicion)
            best = each;
    }
    return disagree ? (struct suspect){0} : best;
}

static bool is_worth_scanning(struct irl_frame *frame)
{
    if (frame->depth || frame->is_tail_call || !frame->module)
        return false;
    // The runtime's registers are its callers', and its slots are full of what was there before.
    if (irl_is_runtime(frame->module) && frame->index)
        return false;
    return !frame->has_debug || irl_frame_declarations(frame)->optimized;
}

static bool is_recursive(const struct search *search, struct irl_frame *frame)
{
    struct irl_frame *outer;
    for (size_t i = frame->index + 1; (outer = frame_in_pass(search, i)); i++)
        if (irl_equal(irl_frame_name(outer), irl_frame_name(frame)))
            return true;
    return false;
}

static bool reports_error(struct irl_session *session, struct irl_frame *frame)
{
    IRL_EACH_FRAMEWORK(framework, session->catalog->frameworks)
        if (framework->failures && framework->failures->read &&
            framework->failures->read(session, frame, &(struct irl_failure){0}))
            return true;
    return false;
}

// Most of a large frame is left over from earlier calls. Its slots count only where the thread has
// crashed, or in a visitor near the error. A function that only reports the error has put no op
// there.
static bool slots_count(const struct search *search, struct irl_frame *frame, size_t frames_inside)
{
    enum { NEAR_CRASH = 2, NEAR_ERROR = 6 };
    if (frames_inside < NEAR_CRASH && !search->failure->is_thrown)
        return !reports_error(search->session, frame);
    return frames_inside < NEAR_ERROR && is_recursive(search, frame);
}

// What called a script does not know what the script is working on.
static struct suspect scan_frames(const struct search *search, bool slots)
{
    struct irl_viewer *viewer = &search->session->viewer;
    struct irl_script_reader scripts = {viewer, viewer->arena};
    struct suspect first = {0};
    bool is_past_script = false;
    struct irl_frame *frame;
    for (size_t i = 0, scanned = 0;
         scanned < SCANNED_FRAME_LIMIT && (frame = frame_in_pass(search, i)); i++) {
        is_past_script |= irl_script_frames_in(&scripts, frame).count != 0;
        if (!is_worth_scanning(frame) || (slots && irl_is_runtime(frame->module)))
            continue;
        struct suspect each = scan_frame(search, frame, slots);
        if (first.suspicion < IRL_SUSPECT && !is_past_script &&
            (!slots || slots_count(search, frame, scanned)))
            first = each;
        scanned++;
    }
    return first;
}

static bool contains(struct irl_viewer *viewer, struct irl_ir_object outer,
                     struct irl_ir_object inner)
{
    struct irl_row root = {"", "$op", outer.ir->value(viewer, outer.address)};
    struct irl_value part = inner.ir->value(viewer, inner.address), all;
    const char *key = irl_open(viewer, &part)->key;
    if (!key || outer.address == inner.address ||
        !irl_succeeded(irl_find_nodes(viewer, &root, key, &all)))
        return false;
    struct irl_node *list = irl_open(viewer, &all);
    for (uint64_t i = 0; irl_node_has_elements(list) && i < list->count; i++) {
        struct irl_value each = irl_node_element(viewer, list, i).value;
        if (irl_open(viewer, &each)->identity == inner.address)
            return true;
    }
    return false;
}

// A visitor may have gone further into what an outer frame has in a register, and keep the part
// that it is at only in a slot.
static struct suspect narrow_down(const struct search *search, struct suspect held)
{
    for (size_t i = 0; held.suspicion == IRL_SUSPECT && i < held.frame; i++) {
        struct irl_frame *frame = frame_in_pass(search, i);
        if (!is_worth_scanning(frame) || !is_recursive(search, frame))
            continue;
        irl_frame_words words = irl_frame_words_of(frame);
        struct suspect only = {0};
        IRL_EACH(word, &words) {
            struct suspect each = judge(search, word->value);
            if (each.suspicion != IRL_SUSPECT ||
                !contains(&search->session->viewer, held.find.object, each.find.object))
                continue;
            if (only.suspicion && only.find.object.address != word->value)
                return held;
            only = each;
        }
        only.find.place = irl_arena_format(&frame->stop->arena, "a stack slot of frame %zu", i);
        if (only.suspicion)
            return only;
    }
    return held;
}

static struct suspect find_pattern(const struct search *search)
{
    IRL_EACH_FRAMEWORK(framework, search->session->catalog->frameworks) {
        const struct irl_failure_reader *reader = framework->failures;
        uint64_t op = 0;
        if (!reader || !reader->pattern)
            continue;
        search->failure->pattern = reader->pattern(search->session, &op);
        if (search->failure->pattern)
            return (struct suspect){op ? IRL_SUSPECT : IRL_NO_OBJECT,
                                    {"the frame that runs the pattern", {reader->ir, op}}};
    }
    return (struct suspect){0};
}

static void find_object(const struct search *search)
{
    struct irl_failure *failure = search->failure;
    struct suspect of_pattern = find_pattern(search);
    if (failure->object.ir) // with no address, the error is about one that cannot be found
        return;
    // Outside a pass, what a crashed thread holds may have nothing to do with the crash.
    struct suspect in_register = {0}, in_slot = {0};
    if (!failure->is_uncaught && (failure->pass || failure->pass_unknown || failure->is_thrown)) {
        in_register = scan_frames(search, false);
        in_slot = scan_frames(search, true);
    }
    if (!blame_variable(search, true) && !blame(search, of_pattern) &&
        !blame_variable(search, false) && !blame(search, narrow_down(search, in_register)))
        blame(search, in_slot);
}

// ---- The pass of another thread ----

// A pass may hand its work to threads that run no pass themselves. If several passes are running,
// it is the one to whose IR the thread's object belongs.
static void look_elsewhere(struct irl_session *session, struct irl_failure *failure)
{
    struct irl_stop *stop = session->stop;
    irl_threads threads = {0};
    irl_error_destroy(session->engine->ops->threads(session->engine, &stop->arena, &threads));
    struct irl_failure best = *failure;
    size_t running = 0, fitting = 0;
    IRL_EACH(thread, &threads) {
        const struct irl_frame *top = irl_stack_frame(stop, thread->id, 0);
        struct irl_failure trial = *failure;
        trial.pass = top ? irl_pass_at_frame(session, top, 0).pass : NULL;
        trial.is_pass_elsewhere = true;
        if (!trial.pass)
            continue;
        find_object(&(struct search){session, &trial, UINT64_MAX});
        struct search search = {session, &trial};
        bool fits = judge(&search, trial.object.address).suspicion >= IRL_SUSPECT;
        if (fits || !running)
            best = trial;
        running++;
        fitting += fits;
    }
    if (running == 1 || fitting == 1)
        *failure = best;
    else if (running)
        failure->pass_unknown = "this thread runs none, and several others do";
}

// ---- All of it ----

static bool read_message(struct irl_session *session, struct irl_failure *into)
{
    const struct irl_halt *halt = &session->halt;
    if (halt->raised) {
        *into = *halt->raised;
        struct irl_failure at_top = {0};
        read_errors(session, 1, &at_top);
        into->is_thrown |= at_top.is_thrown;
        into->exception = at_top.exception;
        return true;
    }
    read_errors(session, FRAME_LIMIT, into);
    if (halt->signal)
        into->signal = halt->description;
    else if (!into->message)
        into->message = halt->description;
    return into->message || into->signal;
}

const struct irl_failure *irl_session_failure(struct irl_session *session)
{
    struct irl_halt *halt = &session->halt;
    bool is_final = session->state == IRL_SESSION_STOPPED;
    if (halt->failure && halt->failure_is_final == is_final)
        return halt->failure->message || halt->failure->signal ? halt->failure : NULL;
    if ((!halt->raised && !halt->exception && !session->launch.engine.core) ||
        session->target->foreign || !frame_at(session, 0))
        return NULL;
    // A view may ask about the stop while this is being worked out.
    struct irl_failure *failure = IRL_NEW(&session->stop->arena, struct irl_failure);
    halt->failure = failure;
    halt->failure_is_final = is_final;
    if (!read_message(session, failure))
        return NULL;
    if (!failure->object.ir)
        failure->object = halt->object;
    struct irl_pass_at_frame running = irl_pass_at_frame(session, frame_at(session, 0), 0);
    failure->pass = running.pass;
    failure->pass_unknown = running.unknown;
    if (!running.pass && !running.unknown && is_final && irl_has_passes(session))
        look_elsewhere(session, failure);
    if (!failure->is_pass_elsewhere)
        find_object(&(struct search){session, failure, running.cfa ? running.cfa : UINT64_MAX});
    return failure;
}
