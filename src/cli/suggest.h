#pragma once

/* The one of `names`, which ends with NULL, that `typed` was probably meant to be; or NULL. */
const char *suggest(const char *typed, const char *const *names);
