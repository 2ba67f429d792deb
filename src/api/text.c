#include "text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "../alloc/throttle.h"
#include "../core/counts.h"
#include "../core/slot.h"
#include "../core/table.h"
#include "../sys/grace.h"
#include "../sys/os.h"
#include "../sys/sanitizer.h"

#define SHORTEST_STALL (100 * MILLISECOND)

struct text text_begin(char *buffer, size_t size)
{
	if (buffer && size > 0) {
		buffer[0] = '\0';
		msan_note_write(buffer, 1);
	}
	return (struct text){ buffer, buffer ? size : 0, 0 };
}

void text_add(struct text *text, const char *format, ...)
{
	size_t room = text->length < text->size ? text->size - text->length : 0;
	va_list arguments;
	int added;

	va_start(arguments, format);
	added = vsnprintf(room ? text->buffer + text->length : NULL, (size_t)min_u64(room, INT_MAX),
			  format, arguments);
	va_end(arguments);
	text->length = (size_t)min_u64((uint64_t)text->length + (unsigned)added, INT_MAX);
}

int text_length(const struct text *text)
{
	return (int)text->length;
}

void text_make_printable(char *name)
{
	for (; *name; name++) {
		if ((unsigned char)*name < ' ' || *name == '\x7f')
			*name = '?';
	}
}

struct stall {
	struct text *text;
	const char *ending;
	uint64_t duration;
};

static void add_reader(pid_t id, void *arg)
{
	const struct stall *stall = arg;
	struct thread_name name = os_thread_name(id);

	text_make_printable(name.text);
	text_add(stall->text, "thread %d \"%s\": waited for %" PRIu64 " ms%s", id, name.text,
		 stall->duration / MILLISECOND, stall->ending);
}

void text_add_stalled_readers(struct text *text, const char *ending)
{
	/* In this order, or a grace period that ends in between would seem a long one. */
	uint64_t now = os_now();
	uint64_t start = grace_started_at();

	if (start != 0 && now >= start + SHORTEST_STALL)
		grace_list_awaited(add_reader, &(struct stall){ text, ending, now - start });
}

bool text_add_blocked_destructor(struct text *text, const char *beginning, const hantab *table,
				 uint64_t shortest)
{
	/* In this order, as above. */
	uint64_t now = os_now();
	hantab_handle handle = load_relaxed(&table->reclaim.running);
	uint64_t start = load_relaxed(&table->reclaim.running_since);

	if (!handle || !start || now < start + shortest)
		return false;
	text_add(text,
		 "%sthe destructor of handle 0x%" PRIx64 " has been running for %" PRIu64 " ms",
		 beginning, handle, (now - start) / MILLISECOND);
	return true;
}

void text_add_trouble(struct text *text, const hantab *table)
{
	uint64_t now = os_now();
	uint64_t start = count_backlog(table) > 0 ? grace_started_at() : 0;

	if (text_add_blocked_destructor(text, "; ", table, SHORTEST_STALL))
		return;
	if (start != 0 && now >= start + SHORTEST_STALL)
		text_add(text, "; a reader has stalled reclaiming for %" PRIu64 " ms",
			 (now - start) / MILLISECOND);
	else if (throttle_suspects_a_lock(table))
		text_add(text, "; " TEXT_OF_HOGGED_LOCK);
}

void text_add_holds(struct text *text, hantab_handle handle, uint64_t state)
{
	static const char *const phases[] = { [PHASE_FREE] = "",
					      [PHASE_PENDING] = ", prepared",
					      [PHASE_DEAD] = ", removed",
					      [PHASE_LIVE] = "" };
	uint32_t references = state_references(state);

	text_add(text, "handle 0x%" PRIx64 ": %" PRIu32 " reference%s%s%s", handle, references,
		 references == 1 ? "" : "s", phases[state_phase(state)],
		 state_has(state, STATE_LOCKED) ? ", locked" : "");
}
