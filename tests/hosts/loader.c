/* Usage: loader PLUGIN [FILLER...]. Given fillers, it first uses up its static TLS with them. */
#include <dlfcn.h>
#include <string.h>

#include "../common/require.h"
#include "../common/threads.h"

static void use_up_static_tls(char **fillers)
{
	while (dlopen(*fillers, RTLD_NOW)) {
		if (!*++fillers)
			fail("static TLS is left after the last filler");
	}
	const char *error = dlerror();

	require(error && strstr(error, "static TLS"));
}

/* On a thread that ends after the dlclose, and so runs the library's exit hooks. */
static void *use_plugin(void *path)
{
	void *plugin = dlopen(path, RTLD_NOW);

	if (!plugin)
		fail("%s", dlerror());

	bool (*use_table)(void) = (bool (*)(void))dlsym(plugin, "plugin_use_table");

	require(use_table && use_table());
	require(dlclose(plugin) == 0);
	return NULL;
}

int main(int argc, char **argv)
{
	require(argc >= 2);
	if (argc > 2)
		use_up_static_tls(argv + 2);
	join_thread(start_thread(use_plugin, argv[1]));
	return 0;
}
