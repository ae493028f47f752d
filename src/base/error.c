#include "base/error.h"

bool fail(GError **error, LlclError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LLCL_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool error_pass_on(GError **error, GError **failure)
{
    if (!*failure)
        return true;
    g_propagate_error(error, g_steal_pointer(failure));
    return false;
}

bool error_is(const GError *error, LlclError code)
{
    return g_error_matches(error, LLCL_ERROR, (int)code) ||
           (code == LLCL_ERROR_DEVICE && g_error_matches(error, LLCL_ERROR, LLCL_ERROR_BUILD));
}

void notify(NoticeFunction notice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    notice(message);
}
