/* Building values, reaching them, and the exceptions that come from the caller's code. */
#include <map>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <unordered_set>
#include <vector>

#include "support.hpp"

namespace
{
struct refusal {
	int code;
};

template <class Function> int refusal_from(Function function)
{
	try {
		function();
	} catch (const refusal &thrown) {
		return thrown.code;
	}
	return 0;
}

template <std::size_t Align> struct alignas(Align) placed {
	const placed *built_at = this;
};

template <std::size_t Align> void check_placement()
{
	ht::table<placed<Align>> table;
	ht::section section;

	for (int i = 0; i < 100; i++) {
		const placed<Align> *value = table.get(section, table.emplace());

		ck_assert(value->built_at == value && std::uintptr_t(value) % Align == 0);
	}
}
} // namespace

START_TEST(values_are_built_in_place_at_any_alignment)
{
	check_placement<8>();
	check_placement<64>();
	check_placement<4096>();
	check_placement<65536>();
}
END_TEST

START_TEST(values_stay_in_place_as_the_table_grows_and_shrinks)
{
	ht::table<tracked> table;
	ht::handle<tracked> first = table.emplace(7);
	const tracked *address = table.acquire(first).get();
	std::vector<ht::handle<tracked>> others(10000);

	for (auto &other : others)
		other = table.emplace();
	std::size_t peak = table.capacity();

	for (auto other : others)
		table.remove(other);
	ck_assert(table.collect() && table.shrink() && table.capacity() < peak);
	ck_assert(table.acquire(first).get() == address && address->number() == 7);
	ck_assert_int_eq(tracked::alive, 1);
}
END_TEST

START_TEST(emplace_forwards_its_arguments)
{
	struct aggregate {
		std::string name;
		std::unique_ptr<int> number;
	};
	ht::table<aggregate> aggregates;
	ht::table<std::vector<int>> vectors;
	ht::table<int> numbers;
	auto built = aggregates.acquire(aggregates.emplace("name", std::make_unique<int>(5)));

	ck_assert(built->name == "name" && *built->number == 5);
	ck_assert(*vectors.acquire(vectors.emplace(3U, 9)) == std::vector<int>({ 9, 9, 9 }));
	ck_assert_int_eq(*numbers.acquire(numbers.emplace()), 0);
}
END_TEST

START_TEST(a_value_can_be_given_its_own_handle)
{
	ht::table<tracked> table;
	ht::handle<tracked> given;
	ht::handle<tracked> made = table.emplace_with([&](ht::handle<tracked> self) {
		given = self;
		ck_assert(!table.contains(self));
		return tracked(3);
	});

	ck_assert(made == given && table.acquire(made)->number() == 3);
}
END_TEST

START_TEST(a_constructor_that_throws_leaves_no_entry)
{
	struct fussy {
		tracked part;

		explicit fussy(int code)
		{
			if (code)
				throw refusal{ code };
		}
	};
	ht::table<fussy> table(with_max_capacity(1));

	ck_assert_int_eq(refusal_from([&] { table.emplace(1); }), 1);
	table.collect();
	ck_assert_int_eq(refusal_from([&] { (void)table.try_emplace(2); }), 2);
	table.collect();
	ck_assert_int_eq(refusal_from([&] { table.emplace_with([](auto) { return fussy(3); }); }),
			 3);
	table.collect();
	ck_assert(table.empty() && tracked::alive == 0);
	ck_assert(table.emplace(0));
}
END_TEST

START_TEST(a_value_that_is_cleared_while_it_is_built_is_destroyed_once)
{
	ht::table<tracked> table;
	ht::handle<tracked> made = table.emplace_with([&](auto) {
		table.clear();
		return tracked();
	});

	ck_assert(made && !table.contains(made) && table.wait_all());
	ck_assert_int_eq(tracked::alive, 0);
}
END_TEST

START_TEST(an_exception_from_modify_unlocks_and_passes_through)
{
	ht::table<int> table;
	ht::handle<int> a = table.emplace(0);
	ht::handle<int> b = table.emplace(0);
	ht::key<int> key = table.own(table.emplace(0));
	auto refuse = [](int &first, auto &...) { throw refusal{ ++first }; };

	for (int round = 1; round <= 2; round++) {
		ck_assert_int_eq(refusal_from([&] { table.modify(a, refuse); }), round);
		ck_assert_int_eq(refusal_from([&] { table.modify(b, a, refuse); }), round);
		ck_assert_int_eq(refusal_from([&] { key.modify(refuse); }), round);
	}
	ck_assert(table.copy(a) == 2 && table.copy(b) == 2 && table.copy(key.handle()) == 2);
}
END_TEST

static void double_it(int &number)
{
	number *= 2;
}

START_TEST(modify_takes_any_callable_and_any_number_of_entries)
{
	ht::table<int> table;
	ht::table<std::string> names;
	auto a = table.try_emplace(1);
	auto b = table.try_emplace(10);
	auto c = table.try_emplace(100);
	auto name = names.emplace("name");
	const auto add = [](int &x, int &y, int &z) { return x += y + 2 * z; };

	ck_assert(table.modify(a, double_it) && table.modify(a, &double_it));
	ck_assert(table.modify(c, a, b, add) && table.copy(c) == 124);
	ck_assert(
		table.modify(a, [kept = std::make_unique<int>(8)](int &x) mutable { x = *kept; }));
	ck_assert(names.modify(name, &std::string::clear) && names.acquire(name)->empty());
	ck_assert_int_eq(thrown_by([&] { table.modify(a, b, a, add); }), HANTAB_EINVAL);
	ck_assert_int_eq(
		thrown_by([&] { table.modify(a, [&](int &) { table.modify(b, double_it); }); }),
		HANTAB_EDEADLK);
	ck_assert(table.copy(a) == 8 && table.copy(b) == 10);
}
END_TEST

START_TEST(trades_in_opposite_orders_lose_nothing)
{
	ht::table<int> table;
	ht::handle<int> a = table.emplace(0);
	ht::handle<int> b = table.emplace(0);
	auto pay = [&](ht::handle<int> from, ht::handle<int> to, int price) {
		for (int i = 0; i < 2000; i++)
			table.modify(from, to, [=](int &x, int &y) { x -= price, y += price; });
	};
	std::thread other(pay, a, b, 3);

	pay(b, a, 1);
	other.join();
	ck_assert(table.copy(a) == -4000 && table.copy(b) == 4000);
}
END_TEST

START_TEST(a_handle_that_does_not_resolve_never_throws)
{
	using handle = ht::handle<int>;
	ht::table<int> table;
	handle live = table.emplace(1);
	handle stale = table.emplace(2);

	ck_assert(table.remove(stale));
	for (handle bad : { stale, handle(), handle::from_bits(~UINT64_C(0)) }) {
		ht::section section;

		ck_assert(!table.get(section, bad) && !table.contains(bad) && !table.copy(bad));
		ck_assert(!table.acquire(bad) && !table.own(bad) && !table.remove(bad));
		ck_assert(!table.modify(bad, double_it));
		ck_assert(!table.modify(live, bad, [](int &x, int &) { x = 0; }));
		ck_assert(!table.modify(bad, bad, [](int &, int &) { ck_abort(); }));
	}
	ck_assert(table.copy(live) == 1);
}
END_TEST

START_TEST(handles_are_keys_of_standard_containers)
{
	using handle = ht::handle<int>;
	constexpr handle low = handle::from_bits(1);
	constexpr handle high = handle::from_bits(UINT64_C(1) << 40);

	static_assert(low < high && low <= high && high > low && high >= low && low != high);
	static_assert(!handle() && low && high.bits() == UINT64_C(1) << 40);
	ck_assert_uint_eq(std::set<handle>({ high, low, high }).size(), 2);
	ck_assert_uint_eq(std::unordered_set<handle>({ high, low, high }).size(), 2);
}
END_TEST

START_TEST(a_walk_gives_each_live_entry_once)
{
	ht::table<int> table;
	std::map<ht::handle<int>, int> expected;
	ht::section section;

	ck_assert(table.entries(section).begin() == table.entries(section).end());
	for (int i = 0; i < 10000; i++) {
		ht::handle<int> entry = table.emplace(i);

		if (i % 3)
			expected[entry] = i + 1;
		else
			table.remove(entry);
	}
	for (auto &[entry, value] : table.entries(section))
		value++;
	for (auto [entry, value] : std::as_const(table).entries(section)) {
		static_assert(std::is_same_v<decltype(value), const int &>);
		ck_assert(expected.at(entry) == value && expected.erase(entry));
	}
	ck_assert(expected.empty());

	auto second = table.entries(section).begin();
	auto first = second++;

	ck_assert(first->value == 2 && first != second && ++first == second);
}
END_TEST

START_TEST(references_copy_move_and_keep_a_removed_value)
{
	ht::table<tracked> table;
	ht::handle<tracked> entry = table.emplace(4);
	ht::ref<tracked> first = table.acquire(entry);

	ck_assert(table.remove(entry));
	ht::ref<const tracked> copy = first;
	ht::ref<tracked> moved = std::exchange(first, {});

	ck_assert(!first && first.get() == nullptr && !first.handle() && first != moved);
	first = moved;
	ck_assert(first == moved && copy.get() == moved.get() && copy.handle() == entry);
	first.reset();
	ck_assert_uint_eq(std::unordered_set<ht::ref<tracked>>({ moved, first, moved }).size(), 2);
	moved = nullptr;
	ck_assert(moved == nullptr && copy != nullptr);
	ck_assert(table.collect() && tracked::alive == 1 && (*copy).number() == 4);
	copy.reset();
	ck_assert(table.wait(entry) && tracked::alive == 0);
}
END_TEST

START_TEST(only_the_key_changes_or_removes_its_entry)
{
	ht::table<int> table;
	ht::handle<int> first = table.emplace(1);
	ht::handle<int> second = table.emplace(2);
	ht::key<int> key = table.own(first);
	ht::key<int> other = table.own(second);

	ck_assert(!table.own(first) && !table.remove(first) && !table.modify(first, double_it));
	ck_assert(table.clear() == 0 && key.modify(double_it) && *key == 2);
	key = std::exchange(other, {});
	ck_assert(!table.contains(first) && table.contains(second) && key.handle() == second);
	ck_assert(other == nullptr && key != nullptr && !other.get() && !other.modify(double_it));
	key.reset();
	ck_assert(!key && table.empty() && table.wait_all());
}
END_TEST

Suite *values_suite()
{
	return make_suite("values",
			  { values_are_built_in_place_at_any_alignment,
			    values_stay_in_place_as_the_table_grows_and_shrinks,
			    emplace_forwards_its_arguments, a_value_can_be_given_its_own_handle,
			    a_constructor_that_throws_leaves_no_entry,
			    a_value_that_is_cleared_while_it_is_built_is_destroyed_once,
			    an_exception_from_modify_unlocks_and_passes_through,
			    modify_takes_any_callable_and_any_number_of_entries,
			    trades_in_opposite_orders_lose_nothing,
			    a_handle_that_does_not_resolve_never_throws,
			    handles_are_keys_of_standard_containers,
			    a_walk_gives_each_live_entry_once,
			    references_copy_move_and_keep_a_removed_value,
			    only_the_key_changes_or_removes_its_entry });
}
