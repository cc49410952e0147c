// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The files under /sys/kernel/debug/ashlar/. */
#include <linux/debugfs.h>
#include <linux/rcupdate.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include <ashlar/ashlar.h>

#include "glue.h"

/* Wide enough for most names; a longer one only pushes its line along. */
#define NAME_WIDTH 24

static struct dentry *directory;

/* Whatever its bytes, a name is one word, as a path is in /proc/mounts. */
static void show_name(struct seq_file *file, const char *name)
{
	seq_setwidth(file, NAME_WIDTH);
	seq_escape_str(file, *name ? name : "-",
		       ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\#");
	seq_pad(file, ' ');
}

/* Starts the line of a cache or a class in use. Returns false for all else. */
static bool show_pool_name(struct seq_file *file,
			   const struct ashlar_usage *usage)
{
	char class[NAME_WIDTH];

	if (usage->kind == ASHLAR_USAGE_ARENA ||
	    (usage->kind != ASHLAR_USAGE_CACHE && !usage->slabs))
		return false;
	snprintf(class, sizeof(class), "size-%zu", usage->object_size);
	show_name(file,
		  usage->kind == ASHLAR_USAGE_CLASS ? class : usage->name);
	return true;
}

static void show_slabs(const struct ashlar_usage *usage, void *file)
{
	if (!show_pool_name(file, usage))
		return;
	seq_printf(file, "%8zu %9zu %9zu %7zu %11zu %11zu\n",
		   usage->object_size, usage->objects, usage->capacity,
		   usage->slabs, usage->used, usage->reserved);
}

static int slabinfo_show(struct seq_file *file, void *unused)
{
	seq_printf(file, "%-*s %8s %9s %9s %7s %11s %11s\n", NAME_WIDTH,
		   "# name", "size", "objects", "capacity", "slabs", "used",
		   "held");
	ashlar_for_each_usage(show_slabs, file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(slabinfo);

/* Slabs, and large blocks, differ in size, so these are means. */
static void show_proc_slabs(const struct ashlar_usage *usage, void *file)
{
	size_t slabs = usage->slabs ?: 1;

	if (!show_pool_name(file, usage))
		return;
	seq_printf(file, "%6zu %6zu %6zu %4zu %4zu", usage->objects,
		   usage->capacity, usage->object_size ?: usage->used / slabs,
		   DIV_ROUND_CLOSEST(usage->capacity, slabs),
		   DIV_ROUND_CLOSEST(usage->reserved / PAGE_SIZE, slabs));
	seq_printf(file, " : tunables 0 0 0 : slabdata %6zu %6zu 0\n",
		   usage->slabs, usage->slabs);
}

/* The format of slabinfo(5). */
static int proc_slabinfo_show(struct seq_file *file, void *unused)
{
	seq_puts(file, "slabinfo - version: 2.1\n");
	seq_puts(file, "# name            <active_objs> <num_objs> <objsize>");
	seq_puts(file, " <objperslab> <pagesperslab>");
	seq_puts(file, " : tunables <limit> <batchcount> <sharedfactor>");
	seq_puts(file,
		 " : slabdata <active_slabs> <num_slabs> <sharedavail>\n");
	ashlar_for_each_usage(show_proc_slabs, file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(proc_slabinfo);

static void show_arena(const struct ashlar_usage *usage, void *file)
{
	if (usage->kind != ASHLAR_USAGE_ARENA)
		return;
	show_name(file, usage->name);
	seq_printf(file, "%8zu %11zu %11zu\n", usage->slabs, usage->used,
		   usage->reserved);
}

static int arenas_show(struct seq_file *file, void *unused)
{
	seq_printf(file, "%-*s %8s %11s %11s\n", NAME_WIDTH, "# name", "chunks",
		   "used", "held");
	ashlar_for_each_usage(show_arena, file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(arenas);

static int stats_show(struct seq_file *file, void *unused)
{
	struct ashlar_stats stats;

	ashlar_read_stats(&stats);
	seq_printf(file, "used %zu\nheld %zu\npeak %zu\n", stats.used,
		   stats.held, stats.peak);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

static ssize_t trim_write(struct file *file, const char __user *text,
			  size_t length, loff_t *position)
{
	bool wanted;
	int error = kstrtobool_from_user(text, length, &wanted);

	if (error)
		return error;
	if (wanted) {
		/* Objects that wait for a grace period, then the slabs that do. */
		rcu_barrier();
		ashlar_trim();
		rcu_barrier();
	}
	return length;
}

static const struct file_operations trim_fops = {
	.owner = THIS_MODULE,
	.write = trim_write,
};

void __init ashlar_debugfs_init(void)
{
	directory = debugfs_create_dir("ashlar", NULL);
	debugfs_create_file("slabinfo", 0400, directory, NULL, &slabinfo_fops);
	debugfs_create_file("proc_slabinfo", 0400, directory, NULL,
			    &proc_slabinfo_fops);
	debugfs_create_file("arenas", 0400, directory, NULL, &arenas_fops);
	debugfs_create_file("stats", 0400, directory, NULL, &stats_fops);
	debugfs_create_file("stacks", 0400, directory, NULL,
			    ashlar_stacks_fops);
	debugfs_create_file("trim", 0200, directory, NULL, &trim_fops);
	ashlar_faults_init(directory);
}

void ashlar_debugfs_exit(void)
{
	debugfs_remove(directory);
}
