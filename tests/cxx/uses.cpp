/*
 * Every part of hantab.hpp, for compile.sh. With -DMISTAKES each PICK takes its second, wrong,
 * form, and there must be an error on each such line.
 */
#include <string>

/* Qt's, which the header must leave alone. */
#define emit
#define forever for (;;)
#define signals public
#define slots

#include <hantab.hpp>

#ifdef MISTAKES
#define PICK(right, wrong) wrong
#else
#define PICK(right, wrong) right
#endif

namespace ht = hantabxx;

struct point {
	int x, y;
};

template class ht::table<point>;
template class ht::table<std::string>;
template class ht::ref<point>;
template class ht::ref<const point>;
template class ht::key<point>;
template class ht::entry_range<const point>;

extern ht::table<point> points;
extern ht::table<std::string> names;
extern ht::handle<point> a_point;
extern ht::handle<std::string> a_name;

bool templates()
{
	ht::handle<point> first = points.emplace(1, 2);
	ht::handle<point> second = points.try_emplace(point{ 3, 4 });
	auto swap_x = [](point &a, point &b) { std::swap(a.x, b.x); };

	return points.copy(first) &&
	       names.emplace_with([](auto self) { return std::to_string(self.bits()); }) &&
	       names.emplace_at(a_name, "text") && points.modify(first, second, swap_x) &&
	       names.try_emplace_at(a_name, std::chrono::seconds(1), "text") &&
	       points.modify(first, [](point &p) { p.x++; }) &&
	       points.own(second).modify([](point &p) { p.y++; }) &&
	       std::hash<ht::handle<point>>()(first) &&
	       ht::error(HANTAB_EFULL).code() == HANTAB_EFULL;
}

void copies(ht::key<point> &key, ht::key<point> &other_key, const ht::section &section)
{
	[[maybe_unused]] ht::key<point> new_key(PICK(std::move(key), key));
	[[maybe_unused]] PICK(const ht::section &, ht::section) new_section(section);
	[[maybe_unused]] ht::table<point> new_table(PICK(std::move(points), points));

	other_key = PICK(std::move(new_key), new_key);
}

void handles(const ht::section &section, std::uint64_t bits)
{
	points.get(section, PICK(a_point, a_name));
	points.get(section, PICK(ht::handle<point>::from_bits(bits), bits));
	points.remove(PICK(a_point, a_name));
	points.remove(PICK({}, 0));
	points.contains(PICK(a_point, bits));
	a_point = PICK({}, a_name);
	a_point = PICK({}, bits);
	[[maybe_unused]] bool same = a_point == PICK(a_point, a_name);
	[[maybe_unused]] std::uint64_t number = PICK(a_point.bits(), a_point);
}

void sections(const ht::section &section)
{
	PICK(points.get(section, a_point), points.get(a_point));
	points.get(PICK(section, ht::section()), a_point);
	points.get(PICK(section, {}), a_point);
	std::as_const(points).get(PICK(section, ht::section()), a_point);
	PICK(points.entries(section), points.entries());
	points.entries(PICK(section, ht::section()));
	std::as_const(points).entries(PICK(section, ht::section()));
}

void constants(const ht::section &section, [[maybe_unused]] const ht::table<point> &fixed)
{
	PICK(points, fixed).get(section, a_point)->x = 1;
	PICK(points, fixed).acquire(a_point)->x = 1;
	(*PICK(points, fixed).entries(section).begin()).value.x = 1;
	PICK(points, fixed).remove(a_point);
	[[maybe_unused]] ht::ref<point> writable = PICK(points, fixed).acquire(a_point);
	[[maybe_unused]] ht::ref<const point> readable = writable;
}

#ifdef __cpp_lib_ranges
static_assert(std::input_iterator<ht::entry_range<point>::iterator>);
#endif
static_assert(sizeof(ht::handle<point>) == 8 && std::is_trivially_copyable_v<ht::handle<point>>);
