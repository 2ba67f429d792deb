#include "numbers.h"

hantab_status put_number(uintptr_t number, hantab_handle *handle)
{
	hantab_status status = hantab_insert(table, (void *)number, handle);

	if (status != HANTAB_EINVAL)
		return status;
	return hantab_insert_copy(table, &number, sizeof number, handle);
}

void fill(hantab_handle *handles, size_t count)
{
	for (size_t i = 0; i < count; i++)
		expect(put_number(i, &handles[i]) == HANTAB_OK);
}

void empty(const hantab_handle *handles, size_t count)
{
	for (size_t i = 0; i < count; i++)
		expect(hantab_remove(table, handles[i]) == HANTAB_OK);
}

hantab_handle put_and_remove(void)
{
	hantab_handle handle;

	fill(&handle, 1);
	empty(&handle, 1);
	return handle;
}

size_t count_intact(const hantab_handle *handles, size_t count)
{
	size_t intact = 0;

	for (size_t i = 0; i < count; i++) {
		uintptr_t number;

		intact += hantab_copy_out(table, handles[i], &number, sizeof number) == HANTAB_OK &&
			  number == i;
	}
	return intact;
}

size_t count_stale(const hantab_handle *handles, size_t count)
{
	size_t stale = 0;

	for (size_t i = 0; i < count; i++)
		stale += hantab_status_of(table, handles[i]) == HANTAB_ESTALE &&
			 !look_up(handles[i]);
	return stale;
}

void collect_and_shrink(void)
{
	expect(hantab_collect(table) == HANTAB_OK);
	expect(hantab_shrink(table) == HANTAB_OK);
}
