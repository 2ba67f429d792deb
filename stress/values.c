/* What a value holds, and how to tell that it is intact. */
#include "stress.h"

#include <stddef.h>
#include <stdlib.h>

static uint64_t expected_word(const struct record *record, size_t position)
{
	uint64_t state = (uintptr_t)record + position;

	return next_random(&state);
}

static size_t tail_length(const struct round *round)
{
	return stores_copies(round) ? round->options.value_size - sizeof(struct value) : 0;
}

static void fill_value(const struct round *round, struct value *value, struct record *record)
{
	value->record = record;
	value->changes = value->changes_again = 0;
	for (size_t i = 0; i < VALUE_WORDS; i++)
		value->words[i] = expected_word(record, i);
	for (size_t i = 0; i < tail_length(round); i++)
		value->tail[i] = (unsigned char)expected_word(record, i);
}

void make_argument(const struct round *round, void *argument, struct record *record)
{
	if (stores_copies(round)) {
		fill_value(round, argument, record);
		return;
	}
	record->value = allocate_zeroed(1, sizeof *record->value);
	fill_value(round, record->value, record);
	*(void **)argument = record->value;
}

void check_contents(const struct round *round, const struct value *value, hantab_handle handle)
{
	struct record *record = value->record;

	for (size_t i = 0; i < VALUE_WORDS; i++)
		require(value->words[i] == expected_word(record, i), "a value is intact");
	for (size_t i = 0; i < tail_length(round); i++)
		require(value->tail[i] == (unsigned char)expected_word(record, i),
			"a copy is intact to its last byte");

	/* A guessed handle can resolve before its inserter has recorded it. */
	hantab_handle issued = peek(&record->handle);
	require(issued == handle || issued == HANTAB_NONE, "a handle gives its own value");
}

void check_in_place(const struct round *round, const struct value *value, hantab_handle handle)
{
	size_t align = round->options.value_align;

	require(value, "a live handle resolves");
	check_contents(round, value, handle);
	require(!align || (uintptr_t)value % align == 0, "a copy is aligned");

	struct record *record = value->record;
	const struct value *address = peek(&record->address);

	require(peek(&record->destructions) == 0, "a destroyed value is never seen again");
	require(!address || address == value, "a value never moves");
	if (!address)
		poke(&record->address, value);
}

void verify_value(struct worker *worker, const struct value *value, hantab_handle handle)
{
	check_in_place(worker->round, value, handle);
	worker->totals.verified++;
}

/* What a lookup or a walk gives for a live entry. */
void verify_in_section(struct worker *worker, const struct value *value, hantab_handle handle)
{
	if (destroys_at_once(worker->round))
		require(!value, "sections do not reach values that end at once");
	else
		verify_value(worker, value, handle);
}

void check_settled(const struct value *value)
{
	struct record *record = value->record;

	require(peek(&record->references) == 0, "a referenced value stays in the table");
	require(value->changes == peek(&record->changes), "no change is lost or under way");
}

void end_value(const struct round *round, struct value *value)
{
	require(add(&value->record->destructions, 1) == 0, "a value ends once");
	value->record->has_ended = true;
	/*
	 * Volatile, or the compiler drops stores that precede a free. By bytes, because on 32-bit
	 * ARM clang stores a volatile word as if it were aligned, even in a packed struct.
	 */
	for (size_t i = 0; i < sizeof value->words; i++)
		((volatile unsigned char *)value)[offsetof(struct value, words) + i] = 0;
	if (!stores_copies(round))
		free(value);
}
