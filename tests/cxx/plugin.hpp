/* What a plugin offers its host. Each function runs the plugin's own instance of hantab.hpp. */
#ifndef CXX_PLUGIN_HPP
#define CXX_PLUGIN_HPP

struct plugin_calls {
	void (*throw_error)();
	/* Ends a table while a reference keeps one of its values. */
	void (*make_orphan)();
	void (*drop_reference)();
	void (*end_a_table)();
	bool (*collect_orphans)();
	int (*values_alive)();
	const char *(
		*library_string)(); /* its address tells one copy of the library from another */
};

extern "C" __attribute__((visibility("default"))) const plugin_calls plugin;

#endif
