// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The output check: commands that write different bytes did different work. */
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "../common/text.h"
#include "race.h"

static void digest(struct digest *sum, FILE *file, const char *name)
{
	for (int byte; (byte = getc_unlocked(file)) != EOF; sum->size++)
		sum->hash = (sum->hash ^ byte) * 0x100000001b3; /* FNV-1a */
	if (ferror(file))
		die("cannot read %s: %m", name);
	fclose(file);
}

/* Zero unless @path is a regular file. */
static struct timespec changed_at(const char *path)
{
	struct stat st;

	if (!path || stat(path, &st) || !S_ISREG(st.st_mode))
		return (struct timespec){};
	return st.st_ctim;
}

static bool changed_since(const char *path, struct timespec then)
{
	struct timespec now = changed_at(path);

	return now.tv_sec &&
	       (now.tv_sec != then.tv_sec || now.tv_nsec != then.tv_nsec);
}

void output_record(const struct race *race, struct contender *c,
		   struct sample *sample)
{
	/* Files' times advance by ticks of the kernel, of at most 10 ms. */
	static const struct timespec tick = { .tv_nsec = 20000000 };
	const char *path = c->output ?: c->dash_o;
	FILE *file = tmpfile();
	struct timespec before;

	if (!file)
		die("cannot create a temporary file: %m");
	run_prepare(race, 0);
	scratch_enter(0);
	before = changed_at(path);
	nanosleep(&tick, NULL);
	run_once(race, c, fileno(file), sample);
	rewind(file);
	c->digest = (struct digest){ .hash = 0xcbf29ce484222325 };
	digest(&c->digest, file, "a temporary file");

	/* A file that another contender left would match that one's. */
	if (changed_since(path, before)) {
		file = fopen(path, "r");
		if (!file)
			die("cannot read %s: %m", path);
		digest(&c->digest, file, path);
	} else if (c->output) {
		progress_end();
		complain("%s did not write the file %s", c->name, path);
		exit(1);
	}
}

void output_compare(const struct race *race, const struct contender *c)
{
	const struct digest *ours = &c->digest;
	const struct digest *theirs = &race->baseline->digest;

	if (ours->size == theirs->size && ours->hash == theirs->hash)
		return;
	progress_end();
	complain(
		"the output of %s (%zu bytes) differs from that of %s (%zu bytes); --no-check races them all the same",
		c->name, ours->size, race->baseline->name, theirs->size);
	exit(1);
}
