#include "base/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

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
