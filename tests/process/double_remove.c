/* For setuid.sh: removes an entry twice, and says whether it ran with changed privileges. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include <hantab.h>

int main(void)
{
	hantab_handle handle;
	hantab *table;

	if (hantab_create(NULL, &table) != HANTAB_OK ||
	    hantab_insert(table, NULL, &handle) != HANTAB_OK ||
	    hantab_remove(table, handle) != HANTAB_OK ||
	    hantab_remove(table, handle) != HANTAB_ESTALE || hantab_destroy(table) != HANTAB_OK)
		return EXIT_FAILURE;
	puts(getauxval(AT_SECURE) ? "secure" : "ordinary");
	fflush(stdout);
	/* A leak checker's exit hook cannot work in a setuid program. */
	_Exit(EXIT_SUCCESS);
}
