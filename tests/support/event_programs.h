/* Runs the Java programs in tests/programs/events, and compares JSON. */
#pragma once

#include <math.h>

#include "support/support.h"

/* A tool of the JDK on the PATH, or if `newest` of an installed JDK of version 21 or later. Skips
 * the test, saying so, if there is no such JDK. */
const char *jdk_tool(bool newest, const char *name);

/* Compiles a program, and returns its class path. */
const char *event_program(const char *name);

/* Runs Eventful with a collector's flag, and returns the recording. */
const char *eventful_recording(bool newest, const char *collector_flag);

/* The events that the JDK's `jfr print --json` prints, with every number as a real. */
json_t *jfr_print_events(bool newest, const char *recording);

#define assert_near(actual, expected, tolerance)                                             \
    cr_assert(fabs((actual) - (expected)) <= (tolerance), "%s is %.12g, not %.12g", #actual, \
              (double)(actual), (double)(expected))
