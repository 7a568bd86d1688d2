/* Progress and remarks, which go to stderr. Their text is made printable. */
#pragma once

#include <glib.h>

/* One line that stays. */
void terminal_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line that the next output replaces on a terminal; elsewhere a plain line. */
void terminal_status(const char *format, ...) G_GNUC_PRINTF(1, 2);
