// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The command line of ashlar race. */
#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "race.h"
#include "../common/text.h"

/* Guests report free huge pages to their host after 2 s; leave a margin. */
#define COLD_SECONDS 5

static const char usage[] =
	"Usage: ashlar race [OPTION]... [--] COMMAND [ARGUMENT]...\n"
	"  or:  ashlar race [OPTION]... --command NAME='COMMAND' --command ...\n"
	"Runs COMMAND many times, and compares its time and peak memory on each\n"
	"allocator with those on the system's malloc. The second form compares\n"
	"commands, such as static programs, with the first of them.\n"
	"\n"
	"Who races (by default Ashlar and every installed peer):\n"
	"      --only NAME,...        these, of: ashlar, ashlar-run (which also helps\n"
	"                             gcc), system, glibc-thp, jemalloc, jemalloc-thp,\n"
	"                             mimalloc, tcmalloc\n"
	"      --with [NAME=]LIBRARY  this library as well; may be repeated\n"
	"      --command NAME='...'   this command, in place of any allocators; split\n"
	"                             into words as by sh, and run without a shell\n"
	"      --env NAME:VAR=VALUE   set a variable for one contender\n"
	"      --baseline NAME        compare with this one, not with system\n"
	"\n"
	"Checks (commands must print the same, and write the same to their -o FILE):\n"
	"      --output [NAME:]FILE   compare this file, which each run writes\n"
	"      --no-check             race even if outputs differ, a library does not\n"
	"                             take over malloc, or runs find nothing left to do\n"
	"\n"
	"How (by default a duel, unless COMMAND is very short or uses several cores):\n"
	"      --duel                 both sides at once on one core; compares CPU time\n"
	"      --turns                one side at a time; compares elapsed time. Use it\n"
	"                             if COMMAND cannot run twice at once\n"
	"  -n, --rounds N             timed rounds for each contender, at least 2\n"
	"      --warmup N             untimed rounds before them (1; 0 when cold)\n"
	"      --cold[=SECONDS]       stay idle before each run (5 s)\n"
	"      --cpu N                run on this CPU alone\n"
	"      --scratch              start each run in an empty directory of its own,\n"
	"                             so that whole builds can duel\n"
	"      --prepare 'COMMAND'    an untimed shell command before each run, such as\n"
	"                             'make clean'; implies --turns unless --scratch\n"
	"      --input FILE           COMMAND's standard input (/dev/null)\n"
	"\n"
	"Output:\n"
	"      --json                 the results and every sample, as JSON\n"
	"  -q, --quiet                no progress\n"
	"  -h, --help                 show this text\n";

static const struct option options[] = {
	{ "only", required_argument, NULL, 'o' },
	{ "with", required_argument, NULL, 'w' },
	{ "command", required_argument, NULL, 'm' },
	{ "output", required_argument, NULL, 'O' },
	{ "env", required_argument, NULL, 'e' },
	{ "baseline", required_argument, NULL, 'b' },
	{ "no-check", no_argument, NULL, 'u' },
	{ "duel", no_argument, NULL, 'd' },
	{ "turns", no_argument, NULL, 't' },
	{ "rounds", required_argument, NULL, 'n' },
	{ "warmup", required_argument, NULL, 'W' },
	{ "cold", optional_argument, NULL, 'C' },
	{ "cpu", required_argument, NULL, 'c' },
	{ "prepare", required_argument, NULL, 'p' },
	{ "scratch", no_argument, NULL, 's' },
	{ "input", required_argument, NULL, 'i' },
	{ "json", no_argument, NULL, 'j' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static int next_option(int argc, char **argv)
{
	return getopt_long(argc, argv, "+n:qh", options, NULL);
}

static int whole_number(const char *option, int least, int most)
{
	char *end;
	long n = strtol(optarg, &end, 10);

	if (end == optarg || *end || n < least || n > most)
		die("%s takes a whole number from %d to %d, not '%s'", option,
		    least, most, optarg);
	return n;
}

static double idle_seconds(void)
{
	char *end;
	double seconds = strtod(optarg, &end);

	if (*end || !(seconds > 0 && seconds <= 3600))
		die("--cold takes seconds, above 0 and up to 3600, not '%s'",
		    optarg);
	return seconds;
}

static void set_method(struct race *race, enum method method)
{
	if (race->method && race->method != method)
		die("--duel goes with neither --turns nor, without --scratch, --prepare");
	race->method = method;
}

static void set_input(struct race *race)
{
	struct stat st;

	if (stat(optarg, &st) || access(optarg, R_OK))
		die("cannot read %s: %m", optarg);
	if (!S_ISREG(st.st_mode) && !S_ISCHR(st.st_mode))
		die("--input needs a file that each run can read anew, not %s",
		    optarg);
	race->input = optarg;
}

static void parse_option(struct race *race, int option)
{
	switch (option) {
	case 'o':
		field_select(race, optarg);
		break;
	case 'O':
		field_set_output(race, optarg);
		race->compares_output = true;
		break;
	case 'e':
		field_set_variable(race, optarg);
		break;
	case 'b':
		race->baseline = field_find(race, optarg);
		break;
	case 'u':
		race->unchecked = true;
		break;
	case 'd':
		set_method(race, METHOD_DUEL);
		break;
	case 't':
		set_method(race, METHOD_TURNS);
		break;
	case 'n':
		race->rounds = whole_number("--rounds", 2, MAX_ROUNDS);
		break;
	case 'W':
		race->warmup = whole_number("--warmup", 0, MAX_ROUNDS);
		break;
	case 'C':
		race->idle = optarg ? idle_seconds() : COLD_SECONDS;
		break;
	case 'c':
		race->cpu = whole_number("--cpu", 0, CPU_SETSIZE - 1);
		break;
	case 'p':
		race->prepare = optarg;
		break;
	case 's':
		race->scratch = true;
		break;
	case 'i':
		set_input(race);
		break;
	case 'j':
		race->json = true;
		break;
	case 'q':
		race->quiet = true;
		break;
	}
}

/* The first pass over the options finds which of the two forms they have. */
static bool has_commands(int argc, char **argv)
{
	bool commands = false, libraries = false;
	int option;

	while ((option = next_option(argc, argv)) != -1) {
		if (option == '?')
			die("try \"ashlar race --help\"");
		if (option == 'h') {
			fputs(usage, stdout);
			exit(0);
		}
		commands |= option == 'm';
		libraries |= option == 'w' || option == 'o';
	}
	if (commands && libraries)
		die("--with and --only choose allocators, and do not go with --command");
	if (commands && argv[optind])
		die("'%s' is outside every --command; quote each command whole",
		    argv[optind]);
	if (!commands && !argv[optind])
		die("no command to race; try \"ashlar race --help\"");
	return commands;
}

/* The second enters the contenders, so that an option may name a later one. */
static void enter_contenders(struct race *race, int argc, char **argv)
{
	int option;

	if (!race->of_commands)
		field_enter_known(race);
	for (optind = 0; (option = next_option(argc, argv)) != -1;) {
		if (option == 'w')
			field_enter(race, optarg);
		if (option == 'm')
			commands_enter(race, optarg);
	}
	for_each_contender(c, race)
		c->command = c->command ?: argv + optind;
	race->baseline = race->of_commands ? race->field :
					     field_find(race, "system");
}

void race_parse(struct race *race, int argc, char **argv)
{
	int option;

	race->input = "/dev/null";
	race->cpu = -1;
	race->warmup = -1;
	race->of_commands = has_commands(argc, argv);
	enter_contenders(race, argc, argv);
	for (optind = 0; (option = next_option(argc, argv)) != -1;)
		parse_option(race, option);

	if (race->prepare && !race->scratch)
		set_method(race, METHOD_TURNS);
	if (race->compares_output && race->unchecked)
		die("--output does not go with --no-check");
	if (race->of_commands)
		race->compares_output = !race->unchecked;
	if (race->warmup < 0)
		race->warmup = !race->idle;
}
