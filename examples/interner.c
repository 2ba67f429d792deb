/*
 * A string interner with no lock. Equal strings get the same symbol on every thread, so comparing
 * them is comparing integers. A symbol that outlives a reset resolves to nothing, never to the
 * string that took its place.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include <hantab.h>

#include "require.h"

enum {
	BUCKETS = 1 << 13,
	THREADS = 4,
	WORDS = 2000
};

HANTAB_TYPED(symbol, const char);

/* The table leads from a symbol to its text, and the buckets from a text to its symbol. */
static symbol_table symbols;
static _Atomic hantab_handle buckets[BUCKETS];

static void free_text(void *text, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	free(text);
}

static uint32_t hash(const char *text)
{
	uint32_t sum = 0;

	while (*text)
		sum = (sum + (unsigned char)*text++) * UINT32_C(2654435761);
	return sum >> 16;
}

static bool spells(symbol_handle symbol, const char *text)
{
	hantab_read_lock();
	const char *stored = symbol_get(symbols, symbol);
	bool same = stored && !strcmp(stored, text);
	hantab_read_unlock();

	return same;
}

/* Returns the symbol that is in the bucket afterwards, which may be another thread's. */
static symbol_handle fill(_Atomic hantab_handle *bucket, const char *text)
{
	char *copy = strdup(text);
	symbol_handle mine;
	symbol_handle winner = { HANTAB_NONE };

	require(copy, "out of memory");
	check(symbol_insert(symbols, copy, &mine));
	if (atomic_compare_exchange_strong(bucket, &winner.raw, mine.raw))
		return mine;
	check(symbol_remove(symbols, mine));
	return winner;
}

static symbol_handle intern(const char *text)
{
	uint32_t first = hash(text);

	for (uint32_t probe = 0;; probe++) {
		_Atomic hantab_handle *bucket = &buckets[(first + probe) % BUCKETS];
		symbol_handle symbol = { *bucket };

		require(probe < BUCKETS, "too many strings");
		if (symbol.raw == HANTAB_NONE)
			symbol = fill(bucket, text);
		if (spells(symbol, text))
			return symbol;
	}
}

/* Other threads may go on resolving symbols meanwhile, but not interning. */
static void reset(void)
{
	for (int i = 0; i < BUCKETS; i++)
		buckets[i] = HANTAB_NONE;
	symbol_clear(symbols);
}

static void *intern_words(void *results)
{
	symbol_handle *found = results;

	for (int i = 0; i < WORDS; i++) {
		char word[32];

		snprintf(word, sizeof word, "word %d", i);
		found[i] = intern(word);
	}
	return NULL;
}

int main(void)
{
	static symbol_handle found[THREADS][WORDS];
	pthread_t threads[THREADS];

	check(symbol_create(&(hantab_options){ .destructor = free_text }, &symbols));
	for (int i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, intern_words, found[i]), "no thread");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	for (int i = 1; i < THREADS; i++)
		for (int word = 0; word < WORDS; word++)
			require(found[i][word].raw == found[0][word].raw, "the threads disagree");
	require(symbol_count(symbols) == WORDS, "not one symbol to a word");
	require(spells(found[0][7], "word 7"), "a symbol lost its text");

	reset();
	check(symbol_collect(symbols)); /* so that the same slots are used again */
	intern_words(found[1]);
	require(spells(found[1][7], "word 7"), "a new symbol lost its text");
	for (int word = 0; word < WORDS; word++)
		require(!symbol_contains(symbols, found[0][word]), "an old symbol came back");

	check(symbol_destroy(symbols));
	printf("%d threads agreed on %d symbols; none outlived the reset\n", THREADS, WORDS);
	return EXIT_SUCCESS;
}
