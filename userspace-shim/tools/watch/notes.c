// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Taking the notes of processes with Ashlar inside; see watch-note.h.
 *
 * A round reads the notes, then discovers processes, and then applies the notes.
 * So a sender that is not known by then has ended, or has become another program,
 * and its notes are all that there is to know of it.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "../../lib/format/watch-note.h"
#include "../common/text.h"
#include "internal.h"

/* The most that Linux gives a user by default: the notes of thousands of processes. */
#define FIFO_SIZE MIB

/* In bytes a nanosecond: about how fast a process can fault small pages in. */
#define FAULTING_RATE 1.0

void watch_listen(struct watch *watch, int fd)
{
	struct notes *notes = &((struct watcher *)watch)->notes;

	fcntl(fd, F_SETPIPE_SZ, (int)FIFO_SIZE);
	notes->fd = fd;
	notes->buffer = resize_array(NULL, FIFO_SIZE, 1);
}

void notes_read(struct watcher *w)
{
	struct notes *notes = &w->notes;
	ssize_t size =
		notes->buffer ? read(notes->fd, notes->buffer, FIFO_SIZE) : 0;

	notes->size = MAX(size, 0);
}

static uint64_t namespace_of(const struct watcher *w,
			     const struct watch_note *note)
{
	return note->pid_namespace == w->pid_namespace ? 0 :
							 note->pid_namespace;
}

/* A process that we may not inspect shows no stack to compare. */
static bool is_sender(const struct tracked *p, const struct watch_note *note)
{
	if (p->seen.forked != !!(note->flags & WATCH_NOTE_FORKED))
		return false;
	return !p->stack ||
	       (p->stack <= note->stack && note->stack <= p->arguments);
}

/* The last program of the process with this id; with @note, the one that sent it. */
static struct tracked *find_inner(const struct watcher *w, uint64_t namespace,
				  pid_t pid, const struct watch_note *note)
{
	struct tracked *found = NULL;

	for (size_t i = w->public.count; i--;) {
		struct tracked *p = tracked_at(w, i);

		if (p->seen.inside.pid != pid ||
		    p->pid_namespace != namespace ||
		    (note && !is_sender(p, note)))
			continue;
		if (p->seen.end != WATCH_EXECUTED)
			return p;
		found = found ?: p;
	}
	return found;
}

/* @last is the last program that we know of in the same process, or NULL. */
static struct tracked *add_unseen(struct watcher *w,
				  const struct watch_note *note,
				  struct tracked *last, uint64_t time)
{
	uint64_t namespace = namespace_of(w, note);
	struct tracked *parent = find_inner(w, namespace, note->parent, NULL);
	struct tracked *p =
		process_new(w, last ? last->seen.pid : (pid_t)note->pid,
			    parent ? parent->seen.pid : (pid_t)note->parent);

	p->seen.inside.pid = note->pid;
	p->seen.forked = note->flags & WATCH_NOTE_FORKED;
	p->seen.started = time;
	p->pid_namespace = namespace;
	p->stack = note->stack;
	p->arguments = note->stack;
	p->looked = time;
	p->rate = FAULTING_RATE;
	process_end(w, p, WATCH_UNKNOWN, -1);
	if (last &&
	    (is_running(last) ||
	     (last->looked > time && !last->seen.forked && !last->nameless))) {
		p->seen.end = WATCH_EXECUTED;
	} else if (last) {
		process_end(w, p, last->seen.end, last->seen.status);
		process_end(w, last, WATCH_EXECUTED, -1);
		last->seen.ended = MAX(time, last->seen.started);
	}
	process_announce(w, p, copy_of(note + 1, note->text_size),
			 note->text_size);
	return p;
}

static struct tracked *find_sender(struct watcher *w,
				   const struct watch_note *note, uint64_t time)
{
	uint64_t namespace = namespace_of(w, note);
	struct tracked *last = find_inner(w, namespace, note->pid, NULL), *p;

	if (last && is_running(last) &&
	    (last->nameless || !is_sender(last, note)))
		last = process_follow_exec(w, last, (const char *)(note + 1),
					   note->text_size);
	if (last && is_running(last) && kill(last->seen.pid, 0) &&
	    errno == ESRCH)
		process_learn_end(w, last);
	p = find_inner(w, namespace, note->pid, note);
	/* A process's first note has its command, which we were too late to read. */
	if (note->text_size && (!p || p->nameless))
		return add_unseen(w, note, last, time);
	return p;
}

static void apply(struct watcher *w, const struct watch_note *note)
{
	uint64_t time =
		MIN(note->time - MIN(note->time, w->origin), watch_time(w));
	struct tracked *p = find_sender(w, note, time);

	if (!p)
		return;
	p->seen.inside.present = true;
	p->seen.inside.file = note->file;
	p->seen.inside.error = note->error;
	p->seen.started = MIN(p->seen.started, time);
	p->seen.peak_rss = MAX(p->seen.peak_rss, note->peak_rss);
	if (!p->seen.forked)
		p->seen.peak_memory = MAX(p->seen.peak_memory, note->anonymous);
	if (note->cpu > p->seen.cpu) {
		w->public.cpu += note->cpu - p->seen.cpu;
		p->seen.cpu = note->cpu;
	}
	if (!(note->flags & WATCH_NOTE_EXITING))
		return;
	p->exact = true;
	if (p->seen.end == WATCH_UNKNOWN) {
		p->seen.end = WATCH_EXITED;
		p->seen.ended = MAX(time, p->seen.started);
	}
}

/* Any process of the build can write to the FIFO. */
static bool is_sound(const struct watch_note *note, size_t left)
{
	const char *text = (const char *)(note + 1);

	if (left < sizeof(*note) || note->magic != WATCH_NOTE_MAGIC ||
	    note->size > left || note->size % 8 ||
	    note->size < sizeof(*note) + note->text_size)
		return false;
	return !note->text_size || (!text[note->text_size - 1] &&
				    strlen(text) + 1 < note->text_size);
}

void notes_apply(struct watcher *w)
{
	const struct notes *notes = &w->notes;

	for (size_t at = 0; at < notes->size;) {
		const struct watch_note *note = (void *)(notes->buffer + at);

		if (!is_sound(note, notes->size - at))
			break;
		apply(w, note);
		at += note->size;
	}
}
