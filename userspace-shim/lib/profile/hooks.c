// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Keeps the counters of a clang-instrumented module in its .profraw file.
 *
 * The stock runtime stays linked in, and still expands the file name, records
 * values and decides when the profile is written. This file gets control:
 *
 * - in a constructor that runs before the runtime's, to map the counters;
 * - in a forked child, which gets counters of its own;
 * - through the runtime's "already dumped" flag, whose two accessors are an
 *   archive member of their own and are replaced here. The runtime reads the
 *   flag before each write, and clears it after resetting the counters.
 *
 * Lock order: hook_lock, then the edit lock of store.h.
 */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "../format/file-open.h"
#include "../../shim/kernel/os/stderr.h"
#include "live.h"
#include "module.h"
#include "runtime.h"

#define AT_EXIT_ONLY "the profile is written at exit only"

/* The first priority open to programs; the runtime's constructor has none. */
#define EARLIEST 101

static pthread_mutex_t hook_lock;
static struct profile_name name;
static struct lease lease;
static bool in_charge; /* of writing the profile */
static bool can_map;
static unsigned int dumped;
static FILE *sink;
static struct kept_file sink_file;
static struct first_stderr stderr_at_start;

/* What a hook must leave as it was. Guarded by hook_lock. */
static struct {
	sigset_t signals;
	int cancel_state;
	int error;
} caller;

/* Signals wait, because handlers that write the profile are common. */
static void enter(void)
{
	int error = errno;
	sigset_t all, old;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	pthread_mutex_lock(&hook_lock);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
	caller.signals = old;
	caller.error = error;
}

static void leave(void)
{
	sigset_t old = caller.signals;

	errno = caller.error;
	pthread_setcancelstate(caller.cancel_state, NULL);
	pthread_mutex_unlock(&hook_lock);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void warn(const char *path, const char *cause, const char *outcome)
{
	char line[512];
	int len;

	if (!stderr_is_unchanged(&stderr_at_start))
		return;
	len = snprintf(line, sizeof(line), "ashlar: %.300s: %.100s; %s\n", path,
		       cause, outcome);
	for (int i = 0; i < len - 1; i++)
		if ((unsigned char)line[i] < ' ' || line[i] == '\177')
			line[i] = '?';
	while (write(STDERR_FILENO, line, len) < 0 && errno == EINTR)
		;
}

static void warn_error(int error, const char *outcome)
{
	warn(name.path,
	     error == -ENODEV ? "not a file that can be mapped" :
				strerror(-error),
	     outcome);
}

/*
 * Asks the runtime for the name. While that stays the same it means the same
 * file, wherever the program's working directory goes.
 */
static bool read_name(struct profile_name *now)
{
	static char last[PATH_MAX];
	char *given = __llvm_profile_get_filename();
	char signature[24];
	size_t len = 0;

	/* On failure it returns a constant "". */
	if (!*given)
		return false;
	if (!strcmp(given, last)) {
		*now = name;
		free(given);
		return true;
	}
	snprintf(last, sizeof(last), "%s", given);
	if (*given != '/' && getcwd(now->path, PATH_MAX - 1)) {
		len = strlen(now->path);
		now->path[len++] = '/';
	}
	if (len + strlen(given) >= PATH_MAX)
		len = 0;
	snprintf(now->path + len, PATH_MAX - len, "%s", given);

	/* The pattern is private, but this is what "%m" turns into. */
	snprintf(signature, sizeof(signature), "%" PRIu64 "_",
		 lprofGetLoadModuleSignature());
	now->merges = strstr(given, signature);
	now->exposed = !now->merges;
	free(given);
	return true;
}

/* Takes this process's counts out of the file, and back into memory. */
static void leave_file(void)
{
	if (lease.held && ashlar_live_settle(&name, &lease, false) < 0)
		ashlar_module_unmap();
	lease = (struct lease){};
	ashlar_store_close_spare();
}

/* Follows __llvm_profile_set_filename(), taking the counts along. */
static void update_name(void)
{
	static struct profile_name now;

	if (!read_name(&now))
		return;
	if (strcmp(now.path, name.path))
		leave_file();
	name = now;
	__llvm_profile_recursive_mkdir(now.path);
}

static void attach(void)
{
	int error = ashlar_live_attach(&name, &lease);

	if (error) {
		warn_error(error, AT_EXIT_ONLY);
		can_map = false;
	}
}

static void close_sink(void)
{
	if (!sink)
		return;
	__llvm_profile_set_file_object(NULL, 0);
	/* Otherwise the stream leaks: its number may be the program's by now. */
	if (file_is_kept(&sink_file))
		fclose(sink);
	sink = NULL;
}

/* The runtime cannot skip its write quietly, so it gets a file to waste. */
static bool open_sink(void)
{
	int fd = file_above_stdio(memfd_create("ashlar-profile", MFD_CLOEXEC));

	if (fd < 0)
		return false;
	sink = file_keep(&sink_file, fd) ? NULL : fdopen(fd, "r+");
	if (sink)
		__llvm_profile_set_file_object(sink, 0);
	else
		close(fd);
	return sink;
}

/* Returns whether the runtime must not write the profile itself. */
static bool write_profile(void)
{
	int slot;

	update_name();
	slot = ashlar_live_settle(&name, &lease, true);
	if (slot > 0)
		warn(name.path, "damaged, or in another raw profile format",
		     "the profile is in a sibling file");
	if (slot >= 0)
		return true;
	if (!lease.held)
		return false;

	warn_error(slot, "the file has the counts, but no value profile");
	ashlar_module_unmap();
	lease = (struct lease){};
	return true;
}

unsigned int lprofProfileDumped(void)
{
	bool skip;

	if (!in_charge || dumped)
		return dumped;
	enter();
	close_sink();
	skip = write_profile() && !open_sink();
	leave();
	return skip;
}

void lprofSetProfileDumped(unsigned int value)
{
	dumped = value;
	if (!in_charge)
		return;
	enter();
	if (dumped && lease.held) {
		ashlar_live_settle(&name, &lease, false);
	} else if (!dumped && !lease.held && can_map) {
		update_name();
		attach();
	}
	leave();
}

/*
 * Plain adds to shared pages would lose counts, so the child takes a part of
 * its own. It starts from zero: what came before is in the parent's.
 */
static void after_fork_in_child(void)
{
	if (lease.held) {
		in_charge = false; /* keeps the reset out of the hook above */
		if (!ashlar_module_unmap()) {
			__llvm_profile_reset_counters();
			lease = (struct lease){};
			attach();
		}
		in_charge = true;
	}
	leave();
}

static bool format_is_known(void)
{
	uint64_t version = __llvm_profile_get_version();

	if (__llvm_profile_get_magic() != RAW_MAGIC ||
	    !raw_format_is_known(version) || !lprofWriteData ||
	    !lprofGetVPDataReader || !lprofMergeValueProfData) {
		char cause[64];

		snprintf(cause, sizeof(cause), "unknown raw profile version %u",
			 raw_format(version));
		warn(name.path, cause, AT_EXIT_ONLY);
		return false;
	}
	if (version & RAW_TEMPORAL ||
	    __llvm_profile_begin_data() == __llvm_profile_end_data()) {
		warn(name.path, "a temporal or correlated profile",
		     AT_EXIT_ONLY);
		return false;
	}
	return true;
}

static void take_charge(const char *pattern)
{
	bool first = !getenv(LLVM_STARTED);

	/* The runtime would empty the file under those who have it mapped. */
	setenv(LLVM_STARTED, LLVM_STARTED, 1);
	__llvm_profile_initialize_file();
	update_name();
	if (strstr(pattern, "%p"))
		name.exposed = false;
	if (first && !name.merges)
		ashlar_live_start_afresh(&name);

	if (__llvm_profile_begin_counters() == __llvm_profile_end_counters() ||
	    !format_is_known())
		return;
	in_charge = true;
	can_map = ashlar_module_is_aligned();
	if (can_map)
		attach();
	else
		warn(name.path,
		     "the counters are not page-aligned (link libashlar-profile.a last)",
		     AT_EXIT_ONLY);
}

/*
 * A runtime that is linked first keeps its own accessors. It would then wait
 * for ever at exit, for a lock on the file that our pin is in.
 */
static bool hooks_are_linked(void)
{
	bool linked;

	lprofSetProfileDumped(1);
	linked = dumped;
	lprofSetProfileDumped(0);
	return linked;
}

/*
 * Whether the program defines __llvm_profile_runtime. Nothing says so before
 * the runtime would start, but linkers lay out variables in the order of their
 * inputs, and the runtime follows this library. profile_exit() makes up for a
 * definition that follows it too.
 */
static bool program_replaces_runtime(void)
{
	/* Its name and alignment keep it in front when sections are sorted. */
	static char marker
		__attribute__((__section__(".bss"), __aligned__(64)));

	return (uintptr_t)&__llvm_profile_runtime < (uintptr_t)&marker;
}

static void __attribute__((__constructor__(EARLIEST))) profile_init(void)
{
	const char *pattern = getenv("LLVM_PROFILE_FILE");

	if (!__llvm_profile_initialize_file || !__llvm_profile_get_filename ||
	    !lprofGetLoadModuleSignature)
		return;
	if (!pattern || !*pattern)
		pattern = __llvm_profile_filename;
	stderr_at_start = stderr_identify();
	pthread_mutex_init(&hook_lock, NULL);
	enter();
	if (!hooks_are_linked())
		warn("libashlar-profile.a",
		     "must be linked before LLVM's runtime", AT_EXIT_ONLY);
	else if (program_replaces_runtime())
		warn("__llvm_profile_runtime", "defined by the program",
		     "Ashlar leaves the profile to it");
	else if (strstr(pattern, "%c"))
		warn(pattern, "%c selects LLVM's own continuous mode",
		     "Ashlar needs none and leaves the profile to it");
	else
		take_charge(pattern);
	leave();
	if (in_charge)
		pthread_atfork(enter, leave, after_fork_in_child);
}

/*
 * Runs after the runtime's last write, also at dlclose(). If the counts are
 * still mapped, it had none to make, and the program has written its own.
 */
static void __attribute__((__destructor__(EARLIEST))) profile_exit(void)
{
	if (!in_charge)
		return;
	enter();
	close_sink();
	leave_file();
	leave();
}
