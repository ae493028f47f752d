/* Which of a work folder's many tests are not over, without reading them all each time. */
#pragma once

#include <glib.h>

/* The exponents, as uint32_t, whose folder is in use or holds an unfinished test. */
GArray *census_open_exponents(const char *dir);
