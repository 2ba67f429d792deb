#include "plugin.hpp"

#include <hantab.hpp>

namespace ht = hantabxx;

namespace
{
int alive;

struct value {
	~value()
	{
		alive--;
	}
};

ht::ref<value> kept;

/* Flattened, so that it cannot borrow the host's instance of an inline function. */
[[gnu::flatten]] void throw_error()
{
	throw ht::error(HANTAB_EFULL);
}

/* With manual collection, the value's end shows who has collected the orphan. */
void make_orphan()
{
	ht::options options;

	options.flags = HANTAB_MANUAL_COLLECT;

	ht::table<value> table(options);

	kept = table.acquire(table.emplace());
	alive++;
}

void end_a_table()
{
	ht::table<value> table;
}

const char *library_string()
{
	return hantab_strerror(HANTAB_OK);
}
} // namespace

const plugin_calls plugin = {
	throw_error,
	make_orphan,
	[] { kept.reset(); },
	end_a_table,
	[] { return ht::collect_orphans(); },
	[] { return alive; },
	library_string,
};
