/* What a recording's jdk.ActiveSetting events say about its samples. async-profiler writes them
 * only in a session's first chunk, so one JfrSettings follows a whole file. */
#pragma once

#include "formats/jfr_value.h"

/* All zeros to begin with. */
typedef struct {
    /* async-profiler's; a time of 0 means its default. */
    bool has_session;
    char engine[32];
    char event[32];
    int64_t interval;
    int64_t wall_ns;
    /* The JDK's; 0 if unknown. */
    int64_t java_period_ns;
    int64_t native_period_ns;
} JfrSettings;

void jfr_settings_apply(JfrSettings *settings, JfrValue event);

/* The time that one of async-profiler's samples stands for; 0 if it is unknown, or if the event is
 * not a clock (cache misses, say). */
int64_t jfr_cpu_interval_ns(const JfrSettings *settings);
int64_t jfr_wall_interval_ns(const JfrSettings *settings);

/* Whether the chunk's RUNNABLE execution samples are CPU samples. They are in the JDK's, and in
 * those of an async-profiler too old to have the state DEFAULT unless it sampled the wall clock. */
bool jfr_runnable_means_cpu(const JfrSettings *settings, const JfrChunk *chunk);
