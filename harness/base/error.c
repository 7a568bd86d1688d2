#include "base/error.h"

GQuark program_error_quark(void)
{
    return g_quark_from_static_string("pprof-cluster");
}

void error_set(GError **error, Status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(PROGRAM_ERROR, (int)status, format, arguments));
    va_end(arguments);
}

void error_add_context(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_prefix_error(error, "%s: ", context);
}

Status error_status(const GError *error)
{
    return error->domain == PROGRAM_ERROR ? (Status)error->code : STATUS_BAD_INPUT;
}
