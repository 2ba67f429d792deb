/* counted_table and ptr_table, and the calls that all three kinds of table share. */
#include <functional>
#include <memory>
#include <set>
#include <thread>

#include "support.hpp"

namespace
{
struct named {
	virtual ~named() = default;

	int name = 1;
};

struct sized {
	virtual ~sized() = default;

	int size = 2;
};

struct flagged {
	int flag = 3;
};

/* sized and flagged lie at offsets, and that of flagged is known only at run time. */
struct widget : named, sized, virtual flagged {
	tracked mark;
};

template <class Test> void for_each_kind(Test test)
{
	test(ht::table<tracked>());
	test(ht::counted_table<tracked>());
	test(ht::ptr_table<tracked>());
	ck_assert_int_eq(tracked::alive, 0);
}

std::unique_ptr<tracked> boxed(int number)
{
	return std::make_unique<tracked>(number);
}
} // namespace

START_TEST(a_counted_value_ends_in_the_call_that_last_lets_go)
{
	ht::counted_table<tracked> table;
	ht::section stalled;
	ht::handle<tracked> plain = table.emplace();
	ht::ref<tracked> kept = table.acquire(table.emplace());
	ht::key<tracked> key = table.own(table.emplace());

	ck_assert(table.remove(plain) && tracked::alive == 2);
	ck_assert(table.clear() == 1 && tracked::alive == 2);
	kept.reset();
	ck_assert_int_eq(tracked::alive, 1);
	key.reset();
	ck_assert_int_eq(tracked::alive, 0);
}
END_TEST

START_TEST(a_walk_of_a_counted_table_gives_handles)
{
	ht::counted_table<int> table;
	std::set<ht::handle<int>> expected;
	ht::section section;

	for (int i = 0; i < 100; i++)
		expected.insert(table.emplace(i));
	auto walk = table.entries(section);

	ck_assert(std::set<ht::handle<int>>(walk.begin(), walk.end()) == expected);
	ck_assert(walk.begin() != ++walk.begin());
}
END_TEST

template <class Table> static void check_ranges(Table &table)
{
	ht::section section;
	auto length = [&](std::uint64_t first, std::uint64_t end) {
		auto range = table.entries(section, first, end);

		return std::distance(range.begin(), range.end());
	};

	ck_assert_uint_eq(table.index_limit(), table.stat(HANTAB_STAT_INDEX_LIMIT));
	ck_assert(length(0, 30) == 30 && length(30, table.index_limit()) == 70);
	ck_assert(length(0, 0) == 0 && length(30, 20) == 0 && length(0, UINT64_MAX) == 100);
	ck_assert(table.entries(section, 30, 40).begin() ==
		  std::next(table.entries(section).begin(), 30));
}

START_TEST(every_kind_of_table_walks_a_range)
{
	ht::table<int> values;
	ht::counted_table<int> counted;
	ht::ptr_table<int> pointers;

	for (int i = 0; i < 100; i++) {
		values.emplace(i);
		counted.emplace(i);
		pointers.insert(std::make_unique<int>(i));
	}
	check_ranges(values);
	check_ranges(std::as_const(values));
	check_ranges(counted);
	check_ranges(pointers);
}
END_TEST

START_TEST(only_a_counted_table_destroys_at_once)
{
	ht::options at_once = with_flags(HANTAB_DESTROY_AT_ONCE);
	ht::options by_hand = with_flags(HANTAB_MANUAL_COLLECT);

	ck_assert_int_eq(thrown_by([&] { ht::table<int> table(at_once); }), HANTAB_EINVAL);
	ck_assert_int_eq(thrown_by([&] { ht::ptr_table<int> table(at_once); }), HANTAB_EINVAL);
	ck_assert_int_eq(thrown_by([&] { ht::counted_table<int> table(by_hand); }), HANTAB_EINVAL);
	ck_assert(ht::counted_table<int>(at_once).emplace());
}
END_TEST

START_TEST(a_shared_entry_ends_with_its_last_reference)
{
	for_each_kind([](auto table) {
		ht::ref<tracked> first = table.emplace_shared(5);
		ht::handle<tracked> weak = first.handle();
		ht::ref<const tracked> second = table.acquire(weak);

		first.reset();
		ck_assert(table.contains(weak) && second->number() == 5 && !table.own(weak));
		second.reset();
		ck_assert(!table.acquire(weak) && table.wait_all() && tracked::alive == 0);
	});
}
END_TEST

START_TEST(share_takes_only_a_live_keyless_entry_of_its_table)
{
	for_each_kind([](auto table) {
		decltype(table) other;
		ht::ref<const tracked> held = table.acquire(table.emplace());
		ht::key<tracked> key = table.own(table.emplace());
		ht::handle<tracked> entry = table.emplace();

		ck_assert(!other.share(held) && !table.share(ht::ref<tracked>()));
		ck_assert(!table.share(key.handle()) && table.share(held) && table.share(held));
		ck_assert(table.share(entry).handle() == entry);
		ck_assert(!table.share(entry) && table.size() == 2);
		held.reset();
		ck_assert_uint_eq(table.size(), 1);
	});
}
END_TEST

START_TEST(emplace_shared_is_empty_if_the_constructor_clears_or_ends_the_table)
{
	struct meddler {
		tracked mark;

		explicit meddler(const std::function<void()> &meddle)
		{
			meddle();
		}
	};
	auto table = std::make_unique<ht::table<meddler>>();

	ck_assert(!table->emplace_shared([&] { table->clear(); }) && table->empty());
	ck_assert(!table->emplace_shared([&] { table.reset(); }) && tracked::alive == 0);
}
END_TEST

START_TEST(every_kind_moves_and_may_end_first_or_in_a_section)
{
	for_each_kind([](auto table) {
		ht::ref<tracked> kept = table.emplace_shared(4);
		ht::key<tracked> key = table.own(table.emplace(5));

		table.emplace();
		table = decltype(table)();
		ck_assert(tracked::alive == 2 && kept->number() == 4 && key->number() == 5);
		kept = table.emplace_shared(6);
		key.reset();
		{
			ht::section section;
			auto moved = std::move(table);
		}
		ck_assert(!ht::collect_orphans() && tracked::alive == 1 && kept->number() == 6);
		kept.reset();
		ck_assert(ht::collect_orphans());
	});
}
END_TEST

START_TEST(erase_if_removes_the_keyless_entries_that_match)
{
	for_each_kind([](auto table) {
		ht::key<tracked> key = table.own(table.emplace(0));
		auto is_even = [](const tracked &value) { return value.number() % 2 == 0; };

		for (int i = 0; i < 10; i++)
			table.emplace(i);
		ck_assert(erase_if(table, is_even) == 5 && erase_if(table, is_even) == 0);
		ck_assert(table.size() == 6 && table.wait_all() && tracked::alive == 6);
		ck_assert_int_eq(thrown_by([&] {
					 erase_if(table, [](auto &) -> bool {
						 throw ht::error(HANTAB_EBUSY);
					 });
				 }),
				 HANTAB_EBUSY);
		ck_assert_uint_eq(ht::erase_if(table, [](auto &) { return true; }), 5);
	});
}
END_TEST

START_TEST(read_and_erase_if_see_no_modify_half_done)
{
	ht::table<int> table;
	ht::handle<int> a = table.emplace(0);
	ht::handle<int> b = table.emplace(0);
	const ht::table<int> &fixed = table;
	std::atomic<bool> is_done{ false };
	std::thread writer([&] {
		while (!is_done)
			table.modify(a, b, [](int &x, int &y) {
				x = 1;
				std::this_thread::yield();
				x = y;
			});
	});

	for (int i = 0; i < 100; i++) {
		ck_assert(fixed.read(a, [](const int &x) { ck_assert_int_eq(x, 0); }));
		ck_assert(fixed.read(b, a, [](const int &y, const int &x) { ck_assert(x == y); }));
		ck_assert_uint_eq(erase_if(table, [](int x) { return x != 0; }), 0);
		std::this_thread::yield();
	}
	is_done = true;
	writer.join();
	ck_assert(table.remove(a) && !fixed.read(a, [](const int &) { ck_abort(); }));
}
END_TEST

START_TEST(a_ptr_table_owns_objects_of_derived_types)
{
	ht::ptr_table<sized> table;
	auto object = std::make_unique<widget>();
	const sized *base = object.get();
	ht::handle<sized> entry = table.insert(std::move(object));

	ck_assert(table.modify(entry, [](sized &value) { value.size++; }));
	{
		ht::section section;

		ck_assert(table.get(section, entry) == base && base->size == 3);
		ck_assert(&table.entries(section).begin()->value == base);
	}
	ck_assert(table.replace(entry, std::make_unique<widget>()));
	ck_assert(table.acquire(entry)->size == 2 && table.emplace_shared<widget>()->size == 2);
	ck_assert(table.clear() == 1 && table.wait_all() && tracked::alive == 0);
}
END_TEST

START_TEST(a_replaced_object_lasts_for_its_references)
{
	ht::ptr_table<tracked> table;
	ht::handle<tracked> entry = table.insert(boxed(1));
	ht::ref<tracked> old = table.acquire(entry);

	ck_assert(table.replace_if(entry, old.get(), boxed(2)) && table.collect());
	ck_assert(old->number() == 1 && table.acquire(entry)->number() == 2);
	old.reset();
	ck_assert(table.wait_all() && tracked::alive == 1);
}
END_TEST

/* NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is the promise */
START_TEST(a_refusal_leaves_the_object_with_its_caller)
{
	ht::ptr_table<sized> table(with_max_capacity(2));
	ht::handle<sized> entry = table.emplace();
	ht::key<sized> key = table.own(table.emplace());
	auto spare = std::make_unique<widget>();
	std::unique_ptr<sized> none;

	ck_assert_int_eq(thrown_by([&] { table.insert(std::move(spare)); }), HANTAB_EFULL);
	ck_assert_int_eq(table.try_insert(std::move(spare)).status(), HANTAB_EFULL);
	ck_assert(!table.replace({}, std::move(spare)));
	ck_assert(!table.replace(key.handle(), std::move(spare)));
	ck_assert(!table.replace_if(entry, key.get(), std::move(spare)));
	ck_assert(spare && spare->mark.number() == 0);
	ck_assert_int_eq(thrown_by([&] { table.insert(std::move(none)); }), HANTAB_EINVAL);
	ck_assert_int_eq(thrown_by([&] { table.replace(entry, std::move(none)); }), HANTAB_EINVAL);
	ck_assert(table.replace(entry, std::move(spare)) && !spare);
}
END_TEST

START_TEST(a_heapless_ptr_table_takes_chosen_handles)
{
	static char memory[ht::ptr_table<tracked>::memory_size(4)];
	auto chosen = ht::handle<tracked>::from_bits(UINT64_C(9) << 32 | 3);
	ht::options options = with_max_capacity(4);
	auto spare = boxed(2);

	options.flags = HANTAB_CHOSEN_HANDLES;
	options.first_generation = 1;
	options.memory = memory;
	options.memory_size = sizeof memory;
	ht::ptr_table<tracked> table(options);

	ck_assert(table.insert_at(chosen, boxed(1)) && !table.insert_at(chosen, std::move(spare)));
	ck_assert(spare && table.acquire(chosen)->number() == 1);
}
END_TEST
/* NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move) */

START_TEST(a_reference_converts_to_any_base_and_then_has_no_handle)
{
	ht::counted_table<widget> table;
	ht::ref<widget> whole = table.emplace_shared();
	ht::ref<named> first = whole;
	ht::ref<sized> second = whole;
	ht::ref<const flagged> third = ht::ref<flagged>(whole);
	ht::ref<const sized> copy = second;

	ck_assert(second.get() == whole.get() && second == whole && third.get() == whole.get());
	ck_assert(ht::ref<const widget>(whole).handle() == whole.handle() && whole.handle());
	ck_assert(!first.handle() && !second.handle() && !third.handle() && !copy.handle());
	ck_assert(!ht::ref<flagged>(ht::ref<widget>()).get());
	whole.reset();
	ck_assert(first->name == 1 && copy->size == 2 && third->flag == 3);
	first = nullptr;
	copy = nullptr;
	third = nullptr;
	ck_assert_int_eq(tracked::alive, 1);

	ht::table<sized> plain;
	ht::handle<sized> entry = plain.emplace();

	second = plain.acquire(entry);
	ck_assert(tracked::alive == 0 && second.handle() == entry);
}
END_TEST

Suite *kinds_suite()
{
	return make_suite(
		"kinds", { a_counted_value_ends_in_the_call_that_last_lets_go,
			   a_walk_of_a_counted_table_gives_handles,
			   every_kind_of_table_walks_a_range, only_a_counted_table_destroys_at_once,
			   a_shared_entry_ends_with_its_last_reference,
			   share_takes_only_a_live_keyless_entry_of_its_table,
			   emplace_shared_is_empty_if_the_constructor_clears_or_ends_the_table,
			   every_kind_moves_and_may_end_first_or_in_a_section,
			   erase_if_removes_the_keyless_entries_that_match,
			   read_and_erase_if_see_no_modify_half_done,
			   a_ptr_table_owns_objects_of_derived_types,
			   a_replaced_object_lasts_for_its_references,
			   a_refusal_leaves_the_object_with_its_caller,
			   a_heapless_ptr_table_takes_chosen_handles,
			   a_reference_converts_to_any_base_and_then_has_no_handle });
}
