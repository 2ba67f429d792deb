/* The calls that report on a table, a handle or the library, as numbers or as text. */
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "../alloc/throttle.h"
#include "../sys/grace.h"
#include "api.h"

/* ---- Text ---- */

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
	size_t room = text->size - (size_t)min_u64((uint64_t)text->length, text->size);
	va_list arguments;
	int added;

	va_start(arguments, format);
	added = vsnprintf(room ? text->buffer + text->length : NULL, (size_t)min_u64(room, INT_MAX),
			  format, arguments);
	va_end(arguments);
	text->length = (int)min_u64((uint64_t)text->length + (unsigned)added, INT_MAX);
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

/* Adds why no pause can help the table, if that is so. */
static void text_add_trouble(struct text *text, const hantab *table)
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

/* ---- The calls ---- */

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *hantab_version(void)
{
	return VERSION_TEXT(HANTAB_VERSION_MAJOR, HANTAB_VERSION_MINOR, HANTAB_VERSION_PATCH);
}

const char *hantab_strerror(hantab_status status)
{
	static const char *const texts[] = {
		[HANTAB_OK] = "success",
		[HANTAB_ESTALE] = "the entry has been removed",
		[HANTAB_EUNKNOWN] = "not a handle of this table",
		[HANTAB_EPENDING] = "the entry is prepared, but not yet published",
		[HANTAB_EFULL] = "the table is full",
		[HANTAB_EAGAIN] = "the table is full until removed entries are collected",
		[HANTAB_ENOMEM] = "out of memory or threads",
		[HANTAB_EBUSY] = "the entry is in use",
		[HANTAB_EOWNED] = "only the entry's key may do this",
		[HANTAB_EDEADLK] = "the call would wait for its own caller",
		[HANTAB_EINVAL] = "invalid argument",
		[HANTAB_ETIMEDOUT] = "the time ran out",
		[HANTAB_ECHANGED] = "the entry has another value than the one expected",
		[HANTAB_ENOSYS] = "the system denies a call that the library needs",
	};

	if ((unsigned)status < sizeof texts / sizeof *texts && texts[status])
		return texts[status];
	return "unknown status";
}

uint64_t hantab_count(const hantab *table)
{
	if (!table)
		return 0;
	return min_u64(count_live(table), load_relaxed(&table->growth.capacity));
}

uint64_t hantab_stat(const hantab *table, hantab_statistic which)
{
	if (!table)
		return 0;
	switch (which) {
	case HANTAB_STAT_CAPACITY:
		return load_relaxed(&table->growth.capacity);
	case HANTAB_STAT_UNCOLLECTED:
		return count_uncollected(table);
	case HANTAB_STAT_REFERENCED:
		return min_u64(count_held(table), count_uncollected(table));
	case HANTAB_STAT_RETIRED:
		return load_relaxed(&table->retired);
	case HANTAB_STAT_BYTES:
		return load_relaxed(&table->memory.bytes);
	case HANTAB_STAT_INDEX_LIMIT:
		return directory_limit(&table->directory);
	case HANTAB_STAT_FIRST_GENERATION:
		return layout_generation(&table->layout, table->layout.first_stamp);
	case HANTAB_STAT_INSERTED:
		return counter_sum(&table->stripes, COUNTER_INSERTED);
	case HANTAB_STAT_REMOVED:
		return counter_sum(&table->stripes, COUNTER_REMOVED);
	case HANTAB_STAT_PAUSED_NS:
		return load_relaxed(&table->throttle.paused);
	default:
		return 0;
	}
}

int hantab_describe(const hantab *table, char *buffer, size_t size)
{
	struct text text = text_begin(buffer, size);

	if (!table) {
		text_add(&text, "no table");
		return text.length;
	}
	text_add(&text,
		 "%s table \"%s\": %" PRIu64 " live, %" PRIu64 " uncollected, %" PRIu64
		 " retired, capacity %" PRIu64 " of %" PRIu32 ", %" PRIu64 " bytes",
		 stores_copies(table) ? "value" : "pointer", table->name, hantab_count(table),
		 hantab_stat(table, HANTAB_STAT_UNCOLLECTED),
		 hantab_stat(table, HANTAB_STAT_RETIRED), hantab_stat(table, HANTAB_STAT_CAPACITY),
		 table->directory.max_slots, hantab_stat(table, HANTAB_STAT_BYTES));
	text_add_trouble(&text, table);
	return text.length;
}

static const char *explain_own_state(uint64_t state)
{
	switch (state_phase(state)) {
	case PHASE_LIVE:
		if (state_is_shared(state))
			return "live, until its last reference is released";
		return state_has(state, STATE_KEYED) ? "live, and owned by a key" : "live";
	case PHASE_PENDING:
		return "prepared, not yet published";
	case PHASE_DEAD:
		return state_is_held(state) ? "removed, but still referenced"
					    : "removed, and waiting to be collected";
	case PHASE_FREE:
		break;
	}
	return "removed, and its slot is unused";
}

/* Inside a section. */
static const char *explain(const hantab *table, hantab_handle handle, bool *is_latest)
{
	uint64_t stamp = layout_stamp(&table->layout, handle);
	struct entry entry;
	uint64_t state;

	if (handle == HANTAB_NONE)
		return "not a handle: it is HANTAB_NONE";
	if (layout_generation(&table->layout, stamp) == 0)
		return "not a handle: generation zero is never issued";
	if (!layout_could_issue(&table->layout, stamp))
		return "not this table's: it has another tag, or bits above the table's layout";
	if (!entry_locate(table, handle, &entry))
		return "not this table's: its index has never been used";
	state = slot_state(entry.at.slot);
	*is_latest = state_stamp(state) == stamp;
	if (*is_latest)
		return explain_own_state(state);
	if (state_stamp(state) == 0)
		return "removed or never issued: its slot is unused";
	if (entry_is_unknown(table, handle))
		return "not this table's: its slot has not reached that generation";
	return "removed, and its slot has been reused";
}

int hantab_explain(const hantab *table, hantab_handle handle, char *buffer, size_t size)
{
	static const char rounded[] = "; if it has been a double, as in JSON, it was rounded: "
				      "index_bits 24 and generation_bits 29 fit one";
	bool is_latest = false;
	const char *reason;

	if (!buffer)
		size = 0;
	if (!table)
		return snprintf(buffer, size, "handle 0x%" PRIx64 ": no table", handle);
	rcu_enter();
	reason = explain(table, handle, &is_latest);
	rcu_leave();
	return snprintf(
		buffer, size,
		"handle 0x%" PRIx64 " (index %" PRIu32 ", generation %" PRIu32 ") in \"%s\": %s%s",
		handle, layout_index(&table->layout, handle),
		layout_generation(&table->layout, layout_stamp(&table->layout, handle)),
		table->name, reason, !is_latest && layout_looks_rounded(handle) ? rounded : "");
}

int hantab_describe_readers(char *buffer, size_t size)
{
	struct text text = text_begin(buffer, size);

	text_add_stalled_readers(&text, "\n");
	return text.length;
}

int hantab_describe_references(const hantab *table, char *buffer, size_t size)
{
	struct text text = text_begin(buffer, size);
	uint64_t state;

	for (uint32_t index = 0; table && (state = entry_find(table, &index, STATE_HOLDS));
	     index++) {
		if (state_references(state) == 0)
			continue;
		text_add_holds(&text, layout_handle(&table->layout, index, state_stamp(state)),
			       state);
		text_add(&text, "\n");
	}
	return text.length;
}
