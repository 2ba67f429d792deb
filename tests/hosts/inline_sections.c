/* Succeeds if the library that it is linked with has opened the inline paths. */
#include <hantab.h>

int main(void)
{
	hantab_handle handle;
	unsigned long *counter;
	hantab *table;

	if (hantab_create(NULL, &table) != HANTAB_OK ||
	    hantab_insert(table, NULL, &handle) != HANTAB_OK)
		return 1;
	return HANTAB_STATIC_TLS_ && hantab_inline_counter(&counter) &&
			       hantab_inline_view(table)->index_limit
		       ? 0
		       : 1;
}
