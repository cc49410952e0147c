// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Contenders that are commands of their own, as static programs have to be. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

#include "../common/program.h"
#include "../common/text.h"
#include "race.h"

/* The words run without a shell, whose own time and memory would count. */
static char **words_of(const char *name, const char *line)
{
	wordexp_t words;
	int error = wordexp(line, &words, WRDE_NOCMD | WRDE_UNDEF);

	if (error == WRDE_BADCHAR || error == WRDE_CMDSUB)
		die("the command of %s needs a shell; quote its special characters, or use sh -c",
		    name);
	if (error == WRDE_BADVAL)
		die("the command of %s uses a variable that is not set", name);
	if (error)
		die("the command of %s cannot be split into words; check its quotes",
		    name);
	return words.we_wordv;
}

static bool is_assignment(const char *word)
{
	const char *end = word;

	while (isalnum((unsigned char)*end) || *end == '_')
		end++;
	return end != word && *end == '=';
}

void commands_enter(struct race *race, const char *spec)
{
	int length = strcspn(spec, "=: \t");
	struct contender *c;
	char **words;

	if (!length || spec[length] != '=')
		die("--command takes NAME='COMMAND', with no space or colon in NAME, not '%s'",
		    spec);
	c = field_add(race, text_format("%.*s", length, spec), NULL);
	words = words_of(c->name, spec + length + 1);
	for (; *words && is_assignment(*words); words++)
		contender_setenv(c, *words);
	if (!*words)
		die("the command of %s is empty", c->name);
	c->command = words;
}

/* Compilers and linkers all name their output so. */
static const char *output_option(char **command)
{
	const char *file = NULL;

	for (; command[1]; command++)
		if (!strcmp(*command, "-o"))
			file = command[1];
	return file;
}

void commands_check(struct race *race)
{
	if (race->entered < 2)
		die("nothing to race against %s; give another --command",
		    race->baseline->name);
	race->baseline->races = false;
	for_each_contender(c, race) {
		/* posix_spawnp() would search our PATH, not the contender's. */
		c->program =
			find_command(*c->command, contender_getenv(c, "PATH="));
		if (!c->program && !strchr(*c->command, '/')) {
			complain("cannot run %s: it is not in the PATH of %s",
				 *c->command, c->name);
			exit(127);
		}
		c->dash_o = output_option(c->command);
	}
}
