#include "base/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define ERASE_LINE "\r\033[K"

void terminal_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable_lines(text);
    fprintf(stderr, "%s%s\n", isatty(STDERR_FILENO) ? ERASE_LINE : "", printable);
}

void terminal_status(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(text);
    struct winsize size;
    /* A line that wrapped could not be erased. */
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1)
        fprintf(stderr, ERASE_LINE "%.*s\r", size.ws_col - 1, printable);
    else
        fprintf(stderr, "%s\n", printable);
}

bool terminal_status_is_due(double *last_s)
{
    double now_s = clock_steady_s();
    if (*last_s == 0)
        *last_s = now_s;
    if (now_s - *last_s < (isatty(STDERR_FILENO) ? 0.45 : 9.95))
        return false;
    *last_s = now_s;
    return true;
}
