/* The documented handle format, decoded without the library's help. */
#include "stress.h"

struct handle_format format_of(const hantab_options *options)
{
	bool given = options->index_bits != 0;

	return (struct handle_format){
		.index_bits = given ? options->index_bits : 32,
		.generation_bits = given ? options->generation_bits : 32 - options->tag_bits,
	};
}

void check_handle(const struct round *round, hantab_handle handle)
{
	struct handle_format format = round->format;
	uint64_t index = index_of(round, handle);
	uint64_t stamp = handle >> format.index_bits;

	require(stamp & low_bits(format.generation_bits), "generation zero is never issued");
	require(stamp >> format.generation_bits == round->options.tag,
		"above the generation come the tag and zeros");
	require(!round->limit || index < round->limit, "an index is below the table's limit");
	require(hantab_index(round->table, handle) == index, "the index is in the low bits");
	require(hantab_tag(round->table, handle) == round->options.tag, "a handle shows its tag");
}

/* Of one of this thread's entries, whose page a shrink may be giving back. */
void stress_latest(struct worker *worker)
{
	const struct round *round = worker->round;

	if (!worker->totals.inserted)
		return;
	const struct record *record =
		&worker->records[random_below(&worker->random, worker->totals.inserted)];
	hantab_handle handle = peek(&record->handle);
	uint64_t index = index_of(round, handle);
	hantab_handle latest = hantab_latest(round->table, index);

	check_handle(round, latest);
	require(index_of(round, latest) == index, "the latest handle is of that slot");
	require(latest == handle || !hantab_contains(round->table, handle),
		"a live handle is its slot's latest");
	require(index < hantab_stat(round->table, HANTAB_STAT_INDEX_LIMIT),
		"the index limit is above every index");
}

/* A guess may be right. Then it must give that handle's value, fully written. */
void stress_forge(struct worker *worker)
{
	const struct round *round = worker->round;
	struct handle_format format = round->format;
	hantab_handle generation = (hantab_handle)1 << format.index_bits;
	hantab_handle real = pick_handle(worker);
	hantab_handle guesses[] = {
		real + 1,	   real - 1,   real + generation,
		real - generation, UINT64_MAX, next_random(&worker->random),
	};

	hantab_read_lock();
	for (size_t i = 0; i < LENGTH(guesses); i++)
		resolve(worker, guesses[i]);
	hantab_read_unlock();

	hantab_handle no_generation = real & ~(low_bits(format.generation_bits) * generation);
	require(is_miss(hantab_remove(round->table, no_generation)),
		"generation zero is never live");

	unsigned width = format.index_bits + format.generation_bits;
	if (real && width < 64) {
		uint64_t high_bit = width + random_below(&worker->random, 64 - width);

		require_status(hantab_remove(round->table, real ^ (hantab_handle)1 << high_bit),
			       HANTAB_EUNKNOWN);
	}
}
