/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Compares a setting with a word, as people type it. */
#ifndef ASHLAR_KERNEL_OS_WORD_H
#define ASHLAR_KERNEL_OS_WORD_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* Tells whether @text is @word, in any case and with any blanks around it. */
static inline bool says_word(const char *text, const char *word)
{
	const char *blanks = " \t\r\n";

	text += strspn(text, blanks);
	if (strncasecmp(text, word, strlen(word)))
		return false;
	text += strlen(word);
	return !text[strspn(text, blanks)];
}

#endif /* ASHLAR_KERNEL_OS_WORD_H */
