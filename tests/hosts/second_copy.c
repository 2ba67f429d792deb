/* A plugin whose functions are its own copy's, while the loader gives it the host's thread-local.
 */
#include <hantab.h>

hantab_status plugin_remove_and_ask(bool must_remove);

hantab_status plugin_remove_and_ask(bool must_remove)
{
	static hantab *table;
	hantab_handle handle;

	if ((!table && hantab_create(NULL, &table)) ||
	    (must_remove && (hantab_insert(table, NULL, &handle) || hantab_remove(table, handle))))
		return HANTAB_EINVAL;
	return hantab_wait_all(table, 0);
}
