/* As tables.c, for the classes of hantab.hpp. The script is in classes.gdb. */
#include <csignal>
#include <fstream>
#include <hantab.hpp>
#include <memory>

namespace ht = hantabxx;

struct point {
	int x;
	int y;
};

struct scene {
	ht::table<point> values{ ht::options{ "points" } };
	ht::counted_table<point> counted{ ht::options{ "counted" } };
	ht::ptr_table<point> pointers{ ht::options{ "pointers" } };
	ht::handle<point> value = values.emplace(point{ 1, 2 });
	ht::handle<point> count = counted.emplace(point{ 3, 4 });
	ht::handle<point> pointer = pointers.insert(std::make_unique<point>(point{ 5, 6 }));
	ht::handle<point> none;
	ht::ref<point> held = values.acquire(value);
	ht::ref<point> empty;
	ht::key<point> owner = counted.own(count);
	ht::table<point> &alias = values;
};

const scene *shown;

/* NOLINTNEXTLINE(bugprone-exception-escape): that fails the test */
int main()
{
	const scene made;
	std::ofstream commands("classes.gdb");
	std::ofstream expected("classes.expected");
	auto ask = [&](const char *expression) -> std::ostream & {
		commands << "output " << expression << "\necho \\n\n";
		return expected << std::hex << std::showbase;
	};

	shown = &made;
	ask("shown->value") << "handle " << made.value.bits() << '\n';
	ask("shown->none") << "null handle\n";
	ask("shown->held") << "ref to handle " << made.value.bits()
			   << " = {get() = " << made.held.get() << "}\n";
	ask("shown->empty") << "empty ref\n";
	ask("shown->owner") << "key to handle " << made.count.bits()
			    << " = {get() = " << made.owner.get() << "}\n";
	ask("shown->values") << "table \"points\" = {[" << made.value.bits()
			     << "] = {x = 1, y = 2}}\n";
	ask("shown->counted") << "table \"counted\" = {[" << made.count.bits()
			      << "] = {x = 3, y = 4}}\n";
	ask("shown->pointers") << "table \"pointers\" = {[" << made.pointer.bits()
			       << "] = {x = 5, y = 6}}\n";
	ask("$hantab_get(shown->alias, shown->value)->y") << "2\n";
	ask("$hantab_get(&shown->pointers, shown->pointer)->x") << "5\n";
	ask("(long)$hantab_get(shown->values, shown->none)") << "0\n";
	commands.close();
	expected.close();
	return std::raise(SIGTRAP);
}
