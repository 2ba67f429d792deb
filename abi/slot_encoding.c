/*
 * Reads tables as a program's inline code does. The arithmetic is spelled out here, so that a
 * change made to both the library and hantab_inline.h is still noticed.
 */
#include <stdio.h>
#include <stdlib.h>

#include <hantab.h>
#include <hantab_inline.h>

enum {
	ENTRIES = 20000 /* several pages */
};

static void require(bool ok, const char *promise)
{
	if (!ok) {
		fprintf(stderr, "broken: %s\n", promise);
		exit(EXIT_FAILURE);
	}
}

/* Null if the table leaves this index to the library. */
static const struct hantab_inline_slot *slot_of(const hantab *table, hantab_handle handle)
{
	const struct hantab_inline_table *view = (const void *)table;
	size_t index = (uint32_t)handle;

	if (index < view->index_limit)
		return (const void *)(view->pages[index >> view->page_shift] + index * 16);
	return NULL;
}

static bool reads_as_live(const struct hantab_inline_slot *slot, hantab_handle handle)
{
	return slot->state >> 32 == handle >> 32 && (slot->state >> 30 & 3) == 3;
}

int main(void)
{
	static hantab_handle handles[ENTRIES];
	hantab *table;

	require(hantab_inline_self.reader,
		"the way to the counter can be followed before any call");
	require(hantab_create(NULL, &table) == HANTAB_OK, "a table can be created");
	for (size_t i = 0; i < ENTRIES; i++) {
		require(hantab_insert(table, &handles[i], &handles[i]) == HANTAB_OK,
			"an insert succeeds");

		const struct hantab_inline_slot *slot = slot_of(table, handles[i]);

		require(slot, "a default table is open to the inline paths");
		require(reads_as_live(slot, handles[i]), "a live entry reads as live");
		require(slot->value == &handles[i], "a live slot holds its pointer");
	}
	for (size_t i = 0; i < ENTRIES; i++) {
		require(hantab_remove(table, handles[i]) == HANTAB_OK, "a remove succeeds");

		const struct hantab_inline_slot *slot = slot_of(table, handles[i]);

		require(!slot || !reads_as_live(slot, handles[i]), "a removed entry reads as dead");
	}
	require(hantab_destroy(table) == HANTAB_OK, "the table can be destroyed");
	return EXIT_SUCCESS;
}
