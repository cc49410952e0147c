// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The contenders of a race, and the check that each takes over malloc. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "../common/preload.h"
#include "../common/program.h"
#include "race.h"
#include "../common/text.h"

/* These stand for our own library, alone or as "ashlar run" preloads it. */
static const char ashlar[] = "ashlar", ashlar_run[] = "ashlar run";

/* Peers go by soname, so that the loader finds them where they are installed. */
static const struct known {
	const char *name, *library, *variable;
} known[] = {
	{ "system", NULL, NULL },
	{ "ashlar", ashlar, NULL },
	{ "ashlar-run", ashlar_run, NULL },
#ifdef __GLIBC__
	{ "glibc-thp", NULL, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1" },
#endif
	{ "jemalloc", "libjemalloc.so.2", NULL },
	{ "jemalloc-thp", "libjemalloc.so.2",
	  "MALLOC_CONF=thp:always,metadata_thp:auto" },
	{ "mimalloc", "libmimalloc.so.2", NULL },
	{ "tcmalloc", "libtcmalloc_minimal.so.4", NULL },
	{},
};

void contender_setenv(struct contender *c, const char *assignment)
{
	char **old = c->environment;

	c->environment = environment_with(old, assignment);
	if (old != environ)
		free(old);
}

const char *contender_getenv(const struct contender *c, const char *prefix)
{
	for (char **entry = c->environment; *entry; entry++)
		if (!strncmp(*entry, prefix, strlen(prefix)))
			return *entry + strlen(prefix);
	return NULL;
}

static struct contender *lookup(struct race *race, const char *name)
{
	for_each_contender(c, race)
		if (!strcasecmp(c->name, name))
			return c;
	return NULL;
}

struct contender *field_find(struct race *race, const char *name)
{
	struct contender *c = lookup(race, name);

	if (!c)
		die("no contender is called '%s'; try \"ashlar race --help\"",
		    name);
	return c;
}

struct contender *field_add(struct race *race, const char *name,
			    const char *library)
{
	if (lookup(race, name))
		die("two contenders are called '%s'%s", name,
		    library ? "; use --with NAME=LIBRARY" : "");
	if (race->entered == MAX_CONTENDERS)
		die("a race takes at most %d contenders", MAX_CONTENDERS);
	race->field[race->entered] = (struct contender){
		.name = name,
		.library = library,
		.environment = environ,
		.races = true,
	};
	return &race->field[race->entered++];
}

void field_enter_known(struct race *race)
{
	for (const struct known *k = known; k->name; k++) {
		struct contender *c = field_add(race, k->name, k->library);

		c->optional = true;
		if (k->variable)
			contender_setenv(c, k->variable);
	}
}

/* @spec is LIBRARY or NAME=LIBRARY. A file's own name may hold a "=" too. */
void field_enter(struct race *race, const char *spec)
{
	const char *equals = access(spec, F_OK) ? strchr(spec, '=') : NULL;
	const char *file = equals ? equals + 1 : spec;
	const char *path = realpath(file, NULL), *name = basename(file);

	if (!path)
		die("cannot race %s: %m", file);
	if (equals && equals != spec)
		name = text_format("%.*s", (int)(equals - spec), spec);
	else if (lookup(race, name))
		name = file;
	field_add(race, name, path);
}

void field_select(struct race *race, const char *names)
{
	char *copy = text_format("%s", names);

	for_each_contender(c, race)
		if (c->optional)
			c->races = false;
	for (char *name = strtok(copy, ", "); name; name = strtok(NULL, ", ")) {
		struct contender *c = field_find(race, name);

		c->races = true;
		c->optional = false;
	}
	free(copy);
}

void field_set_variable(struct race *race, const char *spec)
{
	const char *colon = strchr(spec, ':');
	char *name;

	if (!colon || colon[1] == '=' || !strchr(colon, '='))
		die("--env takes NAME:VARIABLE=VALUE, not '%s'", spec);
	name = text_format("%.*s", (int)(colon - spec), spec);
	contender_setenv(field_find(race, name), colon + 1);
	free(name);
}

/* @spec is NAME:FILE, or a FILE for everyone. */
void field_set_output(struct race *race, const char *spec)
{
	size_t length = strcspn(spec, ":");
	char *name = text_format("%.*s", (int)length, spec);
	struct contender *named = spec[length] ? lookup(race, name) : NULL;

	free(name);
	for_each_contender(c, race) {
		if (named && c != named)
			continue;
		if (c->output)
			die("--output names two files for %s", c->name);
		c->output = named ? spec + length + 1 : spec;
	}
}

static const char *provider(const char *symbol)
{
	Dl_info info;

	return dladdr(dlsym(RTLD_DEFAULT, symbol), &info) ? info.dli_fname : "";
}

/*
 * "ashlar race --probe", run in a contender's environment. Prints a NUL, to
 * set off whatever the loader has said, then the file that provides malloc
 * unless that is the C library.
 */
int field_probe(void)
{
	const char *file = provider("malloc");
	void *volatile block = malloc(1);

	free(block);
	printf("%c%s%c", 0, strcmp(file, provider("getenv")) ? file : "", 0);
	return 0;
}

/* Returns why @c cannot race, or NULL. Turns a soname into a path. */
static const char *probe(struct contender *c)
{
	static const char *const argv[] = { "/proc/self/exe", "race", "--probe",
					    NULL };
	const char *problem = NULL;
	char *said = NULL, *file = NULL;
	size_t said_size = 0, file_size = 0;
	FILE *output = tmpfile();

	if (!output)
		die("cannot create a temporary file: %m");
	if (run_captured((char **)argv, c->environment, output) ||
	    getdelim(&said, &said_size, 0, output) < 0 ||
	    getdelim(&file, &file_size, 0, output) < 0)
		problem = "a program that loads it fails";
	else if (!c->library && *file)
		problem = text_format("%s is preloaded and replaces it", file);
	else if (!c->library)
		problem = NULL;
	else if (*c->library != '/' && !strcmp(basename(file), c->library))
		c->library = text_format("%s", file);
	else if (*c->library != '/')
		problem = "not installed";
	else if (!same_file(*file ? file : provider("getenv"), c->library))
		problem = text_format("%s does not take over malloc%s%.*s",
				      c->library, *said ? ": " : "",
				      (int)strcspn(said, "\n"), said);
	fclose(output);
	free(said);
	free(file);
	return problem;
}

/* A static ashlar has no loader to ask, and can only read the library. */
static const char *inspect(const struct contender *c)
{
	if (!c->library)
		return NULL;
	if (*c->library != '/')
		return "a static ashlar needs its path, in --with";
	if (!defines_malloc(c->library))
		return text_format("%s does not take over malloc", c->library);
	return NULL;
}

static void vet(struct race *race, struct contender *c)
{
	bool as_run = c->library == ashlar_run;
	const char *obstacle;

	if (c->library == ashlar || as_run) {
		c->library = malloc_library();
		c->optional = false;
	}
	if (c->library) {
		const char *others = contender_getenv(c, "LD_PRELOAD=");
		char *list = as_run ? preload_with_gcc(c->library, others) :
				      preload_prepend(c->library, others);

		contender_setenv(c, text_format("LD_PRELOAD=%s", list));
		free(list);
	}
	/* Even with --no-check, a soname has to be looked for. */
	if (race->unchecked && (!c->library || *c->library == '/'))
		return;

	c->unusable = getauxval(AT_BASE) ? probe(c) : inspect(c);
	if (c->unusable && !c->optional)
		die("cannot race %s: %s", c->name, c->unusable);
	if (c->unusable) {
		c->races = false;
		return;
	}
	if (!c->library || race->unchecked)
		return;
	obstacle = preload_obstacle(c->command, c->library).why;
	if (obstacle)
		die("%s, so no library can take over its malloc (--no-check races the programs that it starts)",
		    obstacle);
}

void field_check(struct race *race)
{
	struct contender *system = field_find(race, "system");
	unsigned int racing = 0;

	/* These two race only when --only or --with asks for it. */
	if (system->optional)
		system->races = false;
	if (race->baseline->optional || race->baseline != system)
		race->baseline->races = false;
	race->baseline->optional = false;

	for_each_contender(c, race) {
		if (c->races || c == race->baseline)
			vet(race, c);
		racing += c->races;
	}
	if (!racing)
		die("nothing is left to race against %s", race->baseline->name);
}
