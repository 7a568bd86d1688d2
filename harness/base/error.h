/* The program's errors and exit codes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The exit codes. They are also the codes of errors in PROGRAM_ERROR; an error of any other domain
 * counts as bad input. */
typedef enum {
    STATUS_OK = 0,
    STATUS_REGRESSION = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_RUN_FAILED = 3,
    STATUS_NO_VERDICT = 4,
    STATUS_INTERRUPTED = 130,
} Status;

#define PROGRAM_ERROR program_error_quark()
GQuark program_error_quark(void);

void error_set(GError **error, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
void error_add_context(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
Status error_status(const GError *error);

static inline bool error_failure(void)
{
    return false;
}

/* These evaluate to false, for `return fail(...)`. They are macros so that the static analyser,
 * which does not enter variadic functions, knows it. */
#define fail(error, status, ...) (error_set(error, status, __VA_ARGS__), error_failure())
#define fail_input(error, ...) fail(error, STATUS_BAD_INPUT, __VA_ARGS__)
#define fail_run(error, ...) fail(error, STATUS_RUN_FAILED, __VA_ARGS__)
/* Puts "CONTEXT: " before the message of an error that is already set. */
#define fail_context(error, ...) (error_add_context(error, __VA_ARGS__), error_failure())
