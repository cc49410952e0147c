// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The heap profiler in the kernel: its parameter, its table and its reports. */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/stacktrace.h>
#include <linux/vmalloc.h>
#include <linux/xarray.h>

#include <core/base/limit.h>
#include <core/sample/sample.h>

#include "glue.h"

/* Room for some thousands of stacks. It cannot grow under a spinlock. */
#define TABLE_SIZE SZ_1M

/* In place of a frame of a module that has gone, whose address may be reused. */
#define FRAME_DEPARTED 1

/* A leak must not flood the log. */
#define MAX_REPORTED 16

static struct stack_table *table;
/* The names of the departed frames, by their records' offsets. */
static DEFINE_XARRAY(departed);

static char *interval_text;
module_param_named(stacks, interval_text, charp, 0444);
MODULE_PARM_DESC(stacks,
		 "Sample a stack for about this many bytes, such as 64K");

static int trace_stack(u64 *frames, unsigned int max)
{
#ifdef CONFIG_STACKTRACE
	/* Leaves out this function and ashlar_sample_take(). */
	return stack_trace_save((unsigned long *)frames, max, 2);
#else
	return 0;
#endif
}

static const struct stack_ops ops = { .trace = trace_stack };

static struct stack_node *node_at(u32 offset)
{
	return (void *)table + offset;
}

/* The record after @offset, the first if that is 0, and 0 after the last. */
static u32 next_record(u32 offset)
{
	if (!offset)
		offset = sizeof(*table);
	else if (READ_ONCE(node_at(offset)->frame))
		offset += sizeof(struct stack_node);
	else
		offset += sizeof(struct stack_site);
	/* Pairs with the release in find_record(). */
	return offset < smp_load_acquire(&table->end) ? offset : 0;
}

/* The site at @offset, if it is one. */
static const struct stack_site *site_at(u32 offset)
{
	struct stack_node *node = node_at(offset);

	return READ_ONCE(node->frame) ? NULL : (struct stack_site *)node;
}

/*
 * A block may outlive its module, or the module's __init code, so their frames
 * are named while they still can be.
 */
static int name_frames(struct notifier_block *block, unsigned long state,
		       void *module)
{
#ifdef CONFIG_MODULES
	if (state != MODULE_STATE_GOING && state != MODULE_STATE_LIVE)
		return NOTIFY_DONE;
	for (u32 offset = 0; (offset = next_record(offset));) {
		struct stack_node *node = node_at(offset);
		char *name;

		if (state == MODULE_STATE_LIVE ?
			    !within_module_init(node->frame, module) :
			    !within_module(node->frame, module))
			continue;
		name = kasprintf(GFP_KERNEL, "%pB", (void *)node->frame);
		if (xa_err(xa_store(&departed, offset, name, GFP_KERNEL)))
			kfree(name);
		WRITE_ONCE(node->frame, FRAME_DEPARTED);
	}
#endif
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = name_frames };

static const char *frame_name(u32 offset, char *buffer, size_t size)
{
	u64 frame = READ_ONCE(node_at(offset)->frame);

	if (frame == FRAME_CUT)
		return "(deeper frames left out)";
	if (frame == FRAME_DROPPED)
		return "(stacks not recorded)";
	if (frame == FRAME_DEPARTED)
		return xa_load(&departed, offset) ?: "(an unloaded module)";
	snprintf(buffer, size, "%pB", (void *)frame);
	return buffer;
}

#define for_each_frame(frame, site)                  \
	for (u32 frame = (site)->node.parent; frame; \
	     frame = node_at(frame)->parent)

/* Its position is a record's offset, so that a long file takes linear time. */
static void *stacks_start(struct seq_file *file, loff_t *position)
{
	if (!*position)
		return SEQ_START_TOKEN;
	return *position < TABLE_SIZE ? node_at(*position) : NULL;
}

static void *stacks_next(struct seq_file *file, void *record, loff_t *position)
{
	*position = (table ? next_record(*position) : 0) ?: TABLE_SIZE;
	return stacks_start(file, position);
}

static void stacks_stop(struct seq_file *file, void *record)
{
}

static int stacks_show(struct seq_file *file, void *record)
{
	const struct stack_site *site;
	char name[KSYM_NAME_LEN];

	if (!table) {
		seq_puts(file, "# not sampling: load with stacks=SIZE\n");
		return 0;
	}
	if (record == SEQ_START_TOKEN) {
		seq_printf(file, "# interval %llu samples %llu dropped %llu\n",
			   table->interval, table->samples, table->dropped);
		return 0;
	}
	site = site_at(record - (void *)table);
	if (!site || !site->allocated)
		return 0;
	seq_printf(file, "live %llu peak %llu allocated %llu\n", site->live,
		   site_at_peak(table, site), site->allocated);
	for_each_frame(frame, site)
		seq_printf(file, "\t%s\n",
			   frame_name(frame, name, sizeof(name)));
	return 0;
}

static const struct seq_operations stacks_sops = {
	.start = stacks_start,
	.next = stacks_next,
	.stop = stacks_stop,
	.show = stacks_show,
};
DEFINE_SEQ_ATTRIBUTE(stacks);

const struct file_operations *const ashlar_stacks_fops = &stacks_fops;

int __init ashlar_stacks_init(void)
{
	size_t interval = 0;
	int error = 0;

	if (interval_text)
		error = ashlar_parse_size(interval_text, &interval);
	if (!error && !interval)
		return 0;
	if (!IS_ENABLED(CONFIG_STACKTRACE)) {
		pr_err("stacks: this kernel lacks CONFIG_STACKTRACE\n");
		return -EOPNOTSUPP;
	}
	table = vzalloc(TABLE_SIZE);
	if (!table)
		return -ENOMEM;
	error = error ?:
			ashlar_sampling_start(table, TABLE_SIZE, interval,
					      &ops);
	if (!error)
		return register_module_notifier(&module_notifier);
	if (error == -EINVAL || error == -ERANGE)
		pr_err("stacks: '%*pE' is not a size from 4K to 1G\n",
		       (int)strlen(interval_text), interval_text);
	vfree(table);
	table = NULL;
	return error;
}

static void report_leaks(void)
{
	unsigned int reported = 0;
	char name[KSYM_NAME_LEN];

	for (u32 offset = 0; (offset = next_record(offset));) {
		const struct stack_site *site = site_at(offset);

		if (!site || !site->live || ++reported > MAX_REPORTED)
			continue;
		pr_err("about %llu bytes leaked by:\n", site->live);
		for_each_frame(frame, site)
			pr_err("  %s\n", frame_name(frame, name, sizeof(name)));
	}
	if (reported > MAX_REPORTED)
		pr_err("and by %u more stacks\n", reported - MAX_REPORTED);
}

/* Reports the stacks of what is still allocated. */
void ashlar_stacks_exit(void)
{
	unsigned long offset;
	char *name;

	if (!table)
		return;
	unregister_module_notifier(&module_notifier);
	ashlar_sampling_stop();
	report_leaks();
	xa_for_each(&departed, offset, name)
		kfree(name);
	xa_destroy(&departed);
	vfree(table);
}
