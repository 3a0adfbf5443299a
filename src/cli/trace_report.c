// Ends the trace of a run that has failed with the report of `irlens show`.
#include "report.h"
#include "trace.h"

static struct irl_error *start(void *log, struct irl_trace *trace)
{
    return irl_failure_log_start(log, &trace->run);
}

static void on_stop(void *log, struct irl_trace *trace)
{
    (void)trace;
    irl_failure_log_add(log);
}

static struct irl_error *finish(void *log, struct irl_trace *trace)
{
    if (!trace->run.has_ended || trace->run.exit_code <= 0)
        return NULL;
    FILE *stream = trace->is_json ? stderr : stdout; // which then has only JSON
    bool was_explained;
    struct irl_error *error = irl_failure_log_report(log, stream, &was_explained);
    fflush(stream);
    return error;
}

static void deinit(void *log)
{
    irl_failure_log_deinit(log);
}

const struct irl_trace_part irl_trace_report = {sizeof(struct irl_failure_log), .start = start,
                                                .stopped = on_stop, .finish = finish,
                                                .deinit = deinit};
