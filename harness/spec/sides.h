/* Two variants of one spec, to be compared. */
#pragma once

#include "spec/spec.h"

enum {
    SIDE_BASE,
    SIDE_NEW,
    SIDE_COUNT
};

typedef struct {
    const char *const *changes; /* PATH=VALUE, ended by NULL */
    const char *option;         /* that they came from */
    const char *commit;         /* for every build; or NULL */
} Variant;

/* Loads a spec for each side, with the shared overrides and then the side's own. They belong to the
 * pool.
 *
 * A load role keeps the base's software and JVM settings on both sides, unless it is what is
 * varied: a change names it, it is profiled, or nothing else is built. Unless the spec chooses the
 * profiler's options, they are finer than those of a single run. */
bool sides_load(Pool *pool, const char *name, const GArray *shared, const Variant *variants,
                const Spec **specs, GError **error);

/* Where the spec's builds run, of a service if there is one; NULL if it builds nothing. */
const char *spec_build_folder(const Spec *spec);
