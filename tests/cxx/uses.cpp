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

struct labelled_point : point {
	std::string label;
};

/* A value may hold tables of its own type. */
struct tree {
	ht::table<tree> values;
	ht::counted_table<tree> counted;
	ht::ptr_table<tree> pointers;
	ht::ref<tree> parent;
};

template class ht::detail::basic_table<point, ht::detail::kind::values>;
template class ht::detail::basic_table<std::string, ht::detail::kind::counted>;
template class ht::detail::basic_table<tree, ht::detail::kind::pointers>;
template class ht::counted_table<point>;
template class ht::ptr_table<point>;
template class ht::table<point>;
template class ht::table<std::string>;
template class ht::ref<point>;
template class ht::ref<const point>;
template class ht::key<point>;
template class ht::entry_range<const point>;

extern ht::table<point> points;
extern ht::table<std::string> names;
extern ht::counted_table<point> counted;
extern ht::ptr_table<point> boxes;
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

template <class Table> bool shared_templates(Table &table)
{
	return table.share(table.emplace_shared()) && table.read(a_point, [](const point &) {}) &&
	       table.read(a_point, a_point, [](const point &, const point &) {}) &&
	       erase_if(table, [](const point &p) { return p.x; });
}

template bool shared_templates(ht::table<point> &);
template bool shared_templates(ht::counted_table<point> &);
template bool shared_templates(ht::ptr_table<point> &);

void kinds(const ht::section &section, std::unique_ptr<point> box, ht::ref<labelled_point> &derived)
{
	PICK(points, counted).get(section, a_point);
	(*PICK(points, counted).entries(section).begin()).value.x = 1;
	counted.entries(PICK(section, ht::section()));
	counted.entries(PICK(section, ht::section()), 0, 1);
	points.swap(PICK(points, counted));
	PICK(points, boxes).copy(a_point);
	boxes.insert(PICK(std::make_unique<point>(), std::make_unique<labelled_point>()));
	boxes.insert_at(a_point, PICK(std::make_unique<point>(), new point));
	boxes.replace_if(a_point, nullptr, PICK(std::make_unique<point>(), nullptr));
	boxes.replace(a_point, PICK(std::move(box), box));
	[[maybe_unused]] ht::ref<point> base = derived;

	derived = PICK(nullptr, base);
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
	points.entries(PICK(section, ht::section()), 0, 1);
	std::as_const(points).entries(PICK(section, ht::section()), 0, 1);
}

void constants(const ht::section &section, [[maybe_unused]] const ht::table<point> &fixed)
{
	PICK(points, fixed).get(section, a_point)->x = 1;
	PICK(points, fixed).acquire(a_point)->x = 1;
	(*PICK(points, fixed).entries(section).begin()).value.x = 1;
	(*PICK(points, fixed).entries(section, 0, 1).begin()).value.x = 1;
	PICK(points, fixed).remove(a_point);
	fixed.read(a_point,
		   [](auto &p) { static_assert(std::is_same_v<decltype(p), const point &>); });
	[[maybe_unused]] ht::ref<point> writable = PICK(points, fixed).acquire(a_point);
	[[maybe_unused]] ht::ref<const point> readable = writable;
}

#ifdef __cpp_lib_ranges
static_assert(std::input_iterator<ht::entry_range<point>::iterator>);
static_assert(std::input_iterator<ht::entry_range<point, ht::handle<point>>::iterator>);
#endif
static_assert(sizeof(ht::handle<point>) == 8 && std::is_trivially_copyable_v<ht::handle<point>>);
