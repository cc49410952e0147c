// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat's options for call stacks. */
#include <string.h>
#include <strings.h>

#include "../common/text.h"
#include "../stacks/profile.h"
#include "stat.h"

static enum moment parse_moment(const char *word)
{
	for (enum moment at = 0; at < NR_MOMENTS; at++)
		if (!strcasecmp(word, moments[at].option))
			return at;
	die("--at takes peak, end or all, not '%s'", word);
}

/* As from "ashlar stat --svg *.stats". */
static void protect_statistics(const char *option, const char *path)
{
	if (path && (has_stats_suffix(path) || has_record_suffix(path)))
		die("%s takes the file to write, and will not replace %s",
		    option, path);
}

FILE *output_open(const char *option, const char *path)
{
	FILE *out;

	protect_statistics(option, path);
	out = strcmp(path, "-") ? fopen(path, "we") : stdout;
	if (!out)
		die("cannot create %s: %m", path);
	return out;
}

void output_close(FILE *out, const char *path)
{
	if (out != stdout && (fflush(out) || ferror(out) || fclose(out)))
		die("cannot write %s: %m", path);
}

static void write_file(const char *option, const char *path,
		       const struct profile *profile,
		       void (*write)(FILE *out, const struct profile *profile))
{
	FILE *out = output_open(option, path);

	write(out, profile);
	output_close(out, path);
}

static void write_forms(const struct stack_options *options,
			const struct profile *profile, bool json)
{
	if (options->pprof)
		write_file("--pprof", options->pprof, profile, write_pprof);
	if (options->svg)
		write_file("--svg", options->svg, profile, write_svg);
	if (options->folded)
		write_folded(stdout, profile);
	if (options->table)
		(json ? write_json : write_table)(stdout, profile);
	for (uint32_t i = 0; !options->table && i < profile->notes.count; i++)
		complain("%s", (char *)profile->notes.entries[i]);
}

static bool is_stdout(const char *path)
{
	return path && !strcmp(path, "-");
}

bool show_stacks(const struct stack_options *options, bool json,
		 const char *path)
{
	struct profile profile;
	bool all_read;

	if (json && !options->table)
		die("of the options for stacks, --json goes with --stacks");
	if (options->table + options->folded + is_stdout(options->pprof) +
		    is_stdout(options->svg) >
	    1)
		die("only one form of the stacks can go to standard output");
	protect_statistics("--pprof", options->pprof);
	protect_statistics("--svg", options->svg);

	profile_init(&profile, parse_moment(options->at ?: "peak"));
	all_read = stacks_read(&profile, path);
	if (profile.nr_processes) {
		profile_symbolize(&profile);
		write_forms(options, &profile, json);
	} else if (all_read) {
		die("%s has no stacks; run with ASHLAR_STACKS=512K, or under \"ashlar heap --keep DIR\"",
		    path);
	}
	profile_free(&profile);
	return all_read;
}
