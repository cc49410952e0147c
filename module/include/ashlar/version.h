/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The release's number. The build systems read it from here. */
#ifndef ASHLAR_VERSION_H
#define ASHLAR_VERSION_H

#include <ashlar/types.h>

#define ASHLAR_VERSION_MAJOR 0
#define ASHLAR_VERSION_MINOR 2
#define ASHLAR_VERSION_PATCH 0

/* Private. It takes two steps to quote the value of a macro, and not its name. */
#define ASHLAR_QUOTE_(text) #text
#define ASHLAR_DOTTED_(major, minor, patch) ASHLAR_QUOTE_(major.minor.patch)

/* The release of these headers, as a string literal: "MAJOR.MINOR.PATCH". */
#define ASHLAR_VERSION                                             \
	ASHLAR_DOTTED_(ASHLAR_VERSION_MAJOR, ASHLAR_VERSION_MINOR, \
		       ASHLAR_VERSION_PATCH)

ASHLAR_BEGIN_DECLS

/**
 * ashlar_version() - the release of the library that is running
 *
 * A shared library or the module may be newer than the headers that a program
 * was compiled with. Their release is %ASHLAR_VERSION, and for the preprocessor
 * %ASHLAR_VERSION_MAJOR, %ASHLAR_VERSION_MINOR and %ASHLAR_VERSION_PATCH.
 *
 * Context: Any.
 * Return: A constant string of the form "MAJOR.MINOR.PATCH".
 */
ASHLAR_API const char *ashlar_version(void);

ASHLAR_END_DECLS

#endif /* ASHLAR_VERSION_H */
