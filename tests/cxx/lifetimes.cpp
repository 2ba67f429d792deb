/* A table, its references and its keys may end in any order, anywhere. */
#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "support.hpp"

namespace
{
std::atomic<std::size_t> bytes_in_tables;

/* So that a test sees when a table has been freed. */
ht::options metered(std::uint32_t flags = 0)
{
	ht::options options;

	options.flags = flags;
	options.allocate = [](std::size_t size, std::size_t align, void *) noexcept {
		void *block = nullptr;

		bytes_in_tables += size;
		return posix_memalign(&block, std::max(align, sizeof block), size) ? nullptr
										   : block;
	};
	options.deallocate = [](void *block, std::size_t size, void *) noexcept {
		free(block);
		bytes_in_tables -= size;
	};
	return options;
}

bool all_is_freed()
{
	return tracked::alive == 0 && bytes_in_tables == 0;
}

bool collecting_frees_all()
{
	return ht::collect_orphans() && all_is_freed();
}

void end_another_table()
{
	ht::table<int> another;
}

/* A table with four values: one by itself, one referenced, one also removed, and one owned. */
class family
{
public:
	using order = std::array<int, 4>;

	explicit family(std::uint32_t flags) : table_(std::in_place, metered(flags))
	{
		table_->emplace(0);
		live_ = table_->acquire(table_->emplace(1));
		removed_ = table_->acquire(table_->emplace(2));
		key_ = table_->own(table_->emplace(3));
		table_->remove(removed_.handle());
	}

	void end(int member)
	{
		if (member == 0)
			table_.reset();
		else if (member == 1)
			live_.reset();
		else if (member == 2)
			removed_.reset();
		else
			key_.reset();
	}

	void use_the_rest()
	{
		ck_assert(!live_ || ht::ref<tracked>(live_)->number() == 1);
		ck_assert(!removed_ || ht::ref<tracked>(removed_)->number() == 2);
		ck_assert(!key_ ||
			  key_.modify([](tracked &value) { ck_assert(value.number() == 3); }));
	}

	/* Once the table has ended, only values with a reference or a key may be left. */
	bool keeps_no_more_than_it_must() const
	{
		return table_ || tracked::alive == !!live_ + !!removed_ + !!key_;
	}

private:
	std::optional<ht::table<tracked>> table_;
	ht::ref<tracked> live_, removed_;
	ht::key<tracked> key_;
};

template <class Test> void for_each_mode_and_order(Test test)
{
	for (int flags :
	     std::initializer_list<int>{ 0, HANTAB_MANUAL_COLLECT, HANTAB_NO_THREAD,
					 HANTAB_OWN_THREAD, HANTAB_COLLECT_IN_INSERT }) {
		family::order order = { 0, 1, 2, 3 };

		do {
			family all(flags);

			test(all, order);
			ck_assert(collecting_frees_all());
		} while (std::next_permutation(order.begin(), order.end()));
	}
}

/* Ends the members wherever run calls its argument, which is where no destroy may wait. */
template <class Run> void end_in_any_order_inside(Run run)
{
	for_each_mode_and_order([&](family &all, const family::order &order) {
		for (int member : order) {
			run([&] { all.end(member); });
			all.use_the_rest();
		}
	});
}

struct node {
	tracked mark;
	ht::ref<node> other;
	ht::key<node> child;
	std::unique_ptr<ht::table<node>> inner;
};
} // namespace

START_TEST(a_value_lasts_as_long_as_its_reference_or_key)
{
	for_each_mode_and_order([](family &all, const family::order &order) {
		for (int member : order) {
			all.end(member);
			all.use_the_rest();
			ht::collect_orphans();
			ck_assert(all.keeps_no_more_than_it_must());
		}
	});
}
END_TEST

START_TEST(they_may_end_inside_a_section)
{
	end_in_any_order_inside([](auto end) {
		ht::section section;

		end();
	});
}
END_TEST

START_TEST(they_may_end_inside_a_modify)
{
	ht::table<int> table;
	ht::handle<int> entry = table.emplace();

	end_in_any_order_inside([&](auto end) { table.modify(entry, [&](int &) { end(); }); });
}
END_TEST

START_TEST(they_may_end_inside_a_destructor)
{
	ht::table<std::shared_ptr<void>> table;

	end_in_any_order_inside([&](auto end) {
		auto entry = table.emplace(nullptr, [&](void *) { end(); });

		ck_assert(table.remove(entry) && table.wait(entry));
	});
}
END_TEST

START_TEST(they_may_end_on_several_threads_at_once)
{
	for_each_mode_and_order([](family &all, const family::order &order) {
		std::atomic<int> ready{ 0 };
		auto end_two = [&](int first, int second) {
			for (ready++; ready < 2;)
				std::this_thread::yield();
			all.end(first);
			all.end(second);
		};
		std::thread other(end_two, order[0], order[1]);

		end_two(order[2], order[3]);
		other.join();
	});
}
END_TEST

START_TEST(a_value_is_valid_in_its_section_after_the_table_has_ended)
{
	{
		ht::section section;
		const tracked *value;
		{
			ht::table<tracked> table(metered());

			value = table.get(section, table.emplace(8));
		}
		ck_assert(tracked::alive == 1 && value->number() == 8);
	}
	ck_assert(collecting_frees_all());
}
END_TEST

START_TEST(values_may_hold_references_and_keys_to_their_own_table)
{
	for (int flags : { 0, int(HANTAB_NO_THREAD) }) {
		std::optional<ht::table<node>> table(std::in_place, metered(flags));
		ht::handle<node> last = table->emplace();

		for (int i = 0; i < 200; i++) {
			ht::ref<node> next = table->acquire(table->emplace());

			next->other = table->acquire(last);
			next->child = table->own(table->emplace());
			last = next.handle();
		}
		table.reset();
		ck_assert(all_is_freed());
	}
}
END_TEST

START_TEST(tables_may_hold_each_others_references)
{
	for (int first = 0; first < 2; first++) {
		std::optional<ht::table<node>> tables[2];

		for (auto &table : tables)
			table.emplace(metered());
		for (int i = 0; i < 2; i++)
			tables[i]->acquire(tables[i]->emplace())->other =
				tables[!i]->acquire(tables[!i]->emplace());
		tables[first].reset();
		tables[!first].reset();
		ck_assert(all_is_freed());
	}
}
END_TEST

START_TEST(a_value_may_hold_a_table)
{
	std::optional<ht::table<node>> outer(std::in_place, metered());
	ht::ref<node> deepest = outer->acquire(outer->emplace());

	for (int depth = 0; depth < 5; depth++) {
		deepest->inner = std::make_unique<ht::table<node>>(metered());
		deepest = deepest->inner->acquire(deepest->inner->emplace());
	}
	outer.reset();
	ck_assert(tracked::alive == 1 && deepest->mark.number() == 0);
	deepest.reset();
	ck_assert(all_is_freed());
}
END_TEST

START_TEST(a_destructor_may_use_its_table_while_that_ends)
{
	int destroyed = 0;
	{
		ht::table<std::shared_ptr<void>> table;

		table.emplace(nullptr, [&](void *) {
			table.emplace(nullptr, [&](void *) { destroyed++; });
		});
	}
	ck_assert_int_eq(destroyed, 1);
}
END_TEST

START_TEST(a_table_may_end_inside_its_own_calls)
{
	std::optional<ht::table<tracked>> table(std::in_place, metered(HANTAB_MANUAL_COLLECT));

	table->modify(table->emplace(5), [&](tracked &value) {
		table.reset();
		std::thread([] { ck_assert(!ht::collect_orphans()); }).join();
		ck_assert_int_eq(value.number(), 5);
	});
	ck_assert(collecting_frees_all());

	table.emplace(metered());
	table->emplace_with([&](auto) {
		table.reset();
		return tracked();
	});
	ck_assert(collecting_frees_all());
}
END_TEST

START_TEST(an_orphan_is_destroyed_and_freed_with_no_call_for_it)
{
	family all(0);

	for (int member : { 0, 1, 2, 3 }) {
		ht::section section;

		all.end(member);
	}
	while (tracked::alive > 0)
		std::this_thread::yield();
	ck_assert_uint_gt(bytes_in_tables, 0);
	while (bytes_in_tables > 0)
		end_another_table();
}
END_TEST

START_TEST(orphans_do_not_pile_up_if_every_table_ends_as_one)
{
	std::size_t bytes_of_one = 0;

	for (int i = 0; i < 10; i++) {
		ht::ref<int> kept;
		std::optional<ht::table<int>> table(std::in_place, metered(HANTAB_MANUAL_COLLECT));
		hantab *native = table->native();

		kept = table->acquire(table->emplace());
		table.reset();
		if (i == 0)
			bytes_of_one = bytes_in_tables;
		ck_assert_uint_lt(bytes_in_tables, 2 * bytes_of_one);
		kept.reset();
		ck_assert_int_eq(hantab_wait_all(native, HANTAB_FOREVER), HANTAB_OK);
	}
	ck_assert(collecting_frees_all());
}
END_TEST

START_TEST(one_collect_frees_a_chain_of_orphans_in_any_order)
{
	for (int first = 0; first < 2; first++) {
		std::optional<ht::table<node>> tables[2];

		for (auto &table : tables)
			table.emplace(metered(HANTAB_MANUAL_COLLECT));
		ht::ref<node> head = tables[0]->acquire(tables[0]->emplace());

		head->other = tables[1]->acquire(tables[1]->emplace());
		tables[first].reset();
		tables[!first].reset();
		head.reset();
		ck_assert(collecting_frees_all());
	}
}
END_TEST

START_TEST(the_end_of_another_table_runs_no_destructor_of_an_orphan)
{
	family all(HANTAB_MANUAL_COLLECT);

	for (int member : { 0, 1, 2, 3 })
		all.end(member);
	end_another_table();
	ck_assert_int_eq(tracked::alive, 3);
	ck_assert(collecting_frees_all());
}
END_TEST

START_TEST(a_table_that_is_collected_by_hand_waits_for_a_key_alone)
{
	std::optional<ht::table<tracked>> table(std::in_place, metered(HANTAB_MANUAL_COLLECT));
	ht::key<tracked> key = table->own(table->emplace(3));

	table.reset();
	ck_assert(!ht::collect_orphans() && key->number() == 3);
	std::thread([&] { key.reset(); }).join();
	ck_assert(tracked::alive == 1 && collecting_frees_all());
}
END_TEST

START_TEST(the_end_of_a_reference_or_key_waits_for_no_reader)
{
	family all(0);

	all.end(0);
	{
		ht::section section;

		std::thread([&] {
			for (int member : { 1, 2, 3 })
				all.end(member);
		}).join();
	}
	ck_assert(collecting_frees_all());
}
END_TEST

START_TEST(the_memory_of_a_heapless_table_is_free_once_all_have_ended)
{
	static char memory[ht::table<tracked>::memory_size(4)];
	ht::options options = with_max_capacity(4);

	options.memory = memory;
	options.memory_size = sizeof memory;
	{
		ht::section section;
		ht::table<int> first(options);
		ht::table<int> moved(std::move(first));

		moved.emplace(1);
	}
	ht::table<tracked> second(options);

	second.emplace();
	ck_assert(ht::collect_orphans() && tracked::alive == 1);
}
END_TEST

Suite *lifetimes_suite()
{
	return make_suite("lifetimes",
			  { a_value_lasts_as_long_as_its_reference_or_key,
			    they_may_end_inside_a_section, they_may_end_inside_a_modify,
			    they_may_end_inside_a_destructor,
			    they_may_end_on_several_threads_at_once,
			    a_value_is_valid_in_its_section_after_the_table_has_ended,
			    values_may_hold_references_and_keys_to_their_own_table,
			    tables_may_hold_each_others_references, a_value_may_hold_a_table,
			    a_destructor_may_use_its_table_while_that_ends,
			    a_table_may_end_inside_its_own_calls,
			    an_orphan_is_destroyed_and_freed_with_no_call_for_it,
			    orphans_do_not_pile_up_if_every_table_ends_as_one,
			    one_collect_frees_a_chain_of_orphans_in_any_order,
			    the_end_of_another_table_runs_no_destructor_of_an_orphan,
			    a_table_that_is_collected_by_hand_waits_for_a_key_alone,
			    the_end_of_a_reference_or_key_waits_for_no_reader,
			    the_memory_of_a_heapless_table_is_free_once_all_have_ended });
}
