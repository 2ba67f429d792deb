/* Operations that wait for removed values, or ask what holds them up. */
#include "stress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
	MAX_TEXT = 4096
};

static hantab_status wait_for_entry(const struct round *round, const struct record *entry,
				    uint64_t timeout_ns)
{
	invite_destructors();
	hantab_status status = hantab_wait(round->table, peek(&entry->handle), timeout_ns);
	size_t ran = dismiss_destructors();

	require(ran == 0 || timeout_ns > 0, "asking runs no destructor");
	return status;
}

hantab_status wait_for_all(const struct round *round, uint64_t timeout_ns)
{
	invite_destructors();
	hantab_status status = hantab_wait_all(round->table, timeout_ns);
	size_t ran = dismiss_destructors();

	require(ran == 0 || timeout_ns > 0, "asking runs no destructor");
	return status;
}

static void check_destroyed(const struct round *round, const struct record *record)
{
	require(!round->options.destructor || record->has_ended,
		"a wait returns after the destructor");
}

/* Nobody else learns of this entry, so no reference can keep the wait from ending. */
void stress_wait(struct worker *worker)
{
	struct record *record = insert_entry(worker);

	if (!record || !remove_private_entry(worker, record))
		return;
	require_status(wait_for_entry(worker->round, record, HANTAB_FOREVER), HANTAB_OK);
	check_destroyed(worker->round, record);
}

/* For one of this thread's entries, in whatever state others have left it. */
void stress_wait_briefly(struct worker *worker)
{
	if (!worker->totals.inserted)
		return;
	const struct record *record =
		&worker->records[random_below(&worker->random, worker->totals.inserted)];
	uint64_t timeout_ns =
		one_in(worker, 16) ? random_below(&worker->random, LONGEST_TIMEOUT_NS) : 0;

	if (record->entry != record)
		return;
	hantab_status status = wait_for_entry(worker->round, record, timeout_ns);

	require(status == HANTAB_OK || status == HANTAB_EBUSY || status == HANTAB_ETIMEDOUT,
		"a wait for an issued handle ends in one of three ways");
	if (status == HANTAB_OK && !record->cancelled && !peek(&record->diverted))
		check_destroyed(worker->round, record);
}

/* This thread's own references may keep the wait from ending, so it has a timeout. */
void stress_wait_all(struct worker *worker)
{
	const struct round *round = worker->round;
	struct record *record = insert_entry(worker);
	bool removed = record && remove_private_entry(worker, record);
	hantab_status status =
		wait_for_all(round, random_below(&worker->random, LONGEST_TIMEOUT_NS));

	require(status == HANTAB_OK || status == HANTAB_ETIMEDOUT, "wait_all ends or times out");
	if (removed && status == HANTAB_OK)
		check_destroyed(round, record);
}

/* Returns false if the text was cut. */
static bool check_lines(const char *text, size_t size, int length)
{
	bool is_whole = (size_t)length < size;

	require(strnlen(text, size) == (is_whole ? (size_t)length : size - 1),
		"a text is cut as by snprintf");
	require(!is_whole || length == 0 || text[length - 1] == '\n', "every line is ended");
	return is_whole;
}

void stress_describe_references(struct worker *worker)
{
	size_t size = 1 + random_below(&worker->random, MAX_TEXT);
	char text[MAX_TEXT], start[32];

	if (!check_lines(text, size, hantab_describe_references(worker->round->table, text, size)))
		return;
	for (size_t i = 0; i < HELD_REFERENCES; i++) {
		snprintf(start, sizeof start, "handle 0x%" PRIx64 ":", worker->held[i].ref.handle);
		require(!worker->held[i].record || strstr(text, start),
			"an entry that is referenced throughout is listed");
	}
}

/* Seldom is any reader stalled for long enough to be listed. */
void stress_describe_readers(struct worker *worker)
{
	size_t size = 1 + random_below(&worker->random, MAX_TEXT);
	char text[MAX_TEXT];

	check_lines(text, size, hantab_describe_readers(text, size));
}
