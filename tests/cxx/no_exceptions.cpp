/* Built with -fno-exceptions -fno-rtti: what would throw gives false or null. */
#include <hantab.hpp>

#include <err.h>

#include <string>

#define EXPECT(condition) ((condition) ? void() : errx(1, "line %d: %s", __LINE__, #condition))

namespace ht = hantabxx;

/* NOLINTNEXTLINE(bugprone-exception-escape): there are none */
int main()
{
	ht::options options;

	options.max_capacity = 1;
	ht::table<std::string> names(options);
	ht::handle<std::string> only = names.emplace("only");

	EXPECT(names && only);
	EXPECT(!names.emplace("one too many"));
	EXPECT(!names.emplace_with([](auto) { return std::string(); }));
	EXPECT(names.try_emplace().status() == HANTAB_EFULL);
	EXPECT(!names.reserve(2));
	EXPECT(names.modify(only, [&](std::string &name) {
		name += " one";
		EXPECT(!names.modify(only, [](std::string &) {}));
	}));
	EXPECT(names.size() == 1 && *names.acquire(only) == "only one");

	EXPECT(!names.emplace_shared());

	ht::ptr_table<int> boxes(options);
	auto spare = std::make_unique<int>();

	/* NOLINTNEXTLINE(bugprone-use-after-move): a refusal takes nothing */
	EXPECT(boxes.emplace() && !boxes.insert(std::move(spare)) && spare);
	EXPECT(!boxes.emplace_shared());

	options.flags = HANTAB_DESTROY_AT_ONCE;
	EXPECT(!ht::table<int>(options) && ht::counted_table<int>(options));

	options.flags = 0;
	options.index_bits = 99;
	ht::table<std::string> refused(options);

	EXPECT(!refused && !refused.emplace() && !refused.contains(only) && refused.empty());
}
