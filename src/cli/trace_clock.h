// How long a pass takes, without the time that irlens holds it up.
#pragma once

#include "irlens/session.h"

/** A zeroed one is ready. */
struct irl_trace_clock {
    IRL_VEC(struct irl_thread_clock) threads;
    size_t held_thread; // that of the event which is being handled
};

/** Both in nanoseconds, and of use only as differences. */
struct irl_instant {
    uint64_t wall, processor;
};

/** At the start of an event of the stopped thread: stops its clocks, and reads them. */
struct irl_instant irl_trace_clock_hold(struct irl_trace_clock *clock,
                                        const struct irl_session *session, struct irl_stop *stop);
/** At its end. */
void irl_trace_clock_release(struct irl_trace_clock *clock);
double irl_seconds_between(struct irl_instant begin, struct irl_instant end);
void irl_trace_clock_deinit(struct irl_trace_clock *clock);
