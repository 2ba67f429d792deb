/* Options, errors, capacity, waits and chosen handles. */
#include <memory>
#include <string>
#include <vector>

#include "../common/seccomp.h"
#include "support.hpp"

using namespace std::chrono_literals;

START_TEST(options_reach_the_library)
{
	ht::options options = with_max_capacity(100);
	std::string reported;
	char text[256];

	options.name = "players";
	options.initial_capacity = 50;
	options.index_bits = 8;
	options.generation_bits = 4;
	options.tag_bits = 3;
	options.tag = 5;
	options.first_generation = 9;
	options.reuse = HANTAB_REUSE_NEVER;
	options.flags = HANTAB_DEBUG | HANTAB_NO_THREAD;
	options.context = &reported;
	options.report = [](const char *message, void *context) noexcept {
		*static_cast<std::string *>(context) += message;
	};
	ht::table<int> table(options);
	ht::handle<int> first = table.emplace();

	ck_assert_uint_eq(first.bits(), 5 << 12 | 9 << 8);
	ck_assert_uint_ge(table.capacity(), 50);
	ck_assert_int_gt(hantab_describe(table.native(), text, sizeof text), 0);
	ck_assert(std::string(text).find("players") != std::string::npos);
	ck_assert(table.remove(first) && table.collect() && table.stat(HANTAB_STAT_RETIRED) == 1);
	ck_assert(reported.empty() && !table.remove(first) && !reported.empty());
}
END_TEST

START_TEST(bad_options_throw_a_system_error)
{
	ht::options options;

	options.index_bits = 99;
	try {
		ht::table<int> table(options);
		ck_abort();
	} catch (const std::system_error &error) {
		ck_assert(error.code() == HANTAB_EINVAL &&
			  error.code().category() == ht::category());
		ck_assert_str_eq(error.what(), hantab_strerror(HANTAB_EINVAL));
	}
}
END_TEST

START_TEST(a_constructor_throws_once_membarrier_is_denied)
{
	int expected = has_membarrier() ? HANTAB_ENOSYS : HANTAB_OK;

	ck_assert(deny_membarrier());
	ck_assert_int_eq(thrown_by([] { ht::table<int> table; }), expected);
}
END_TEST

START_TEST(a_full_table_throws_unless_it_is_only_tried)
{
	ht::table<std::unique_ptr<int>> table(with_max_capacity(1));
	auto only = table.try_emplace();
	auto spare = std::make_unique<int>(1);

	ck_assert(only && only.status() == HANTAB_OK);
	ck_assert_int_eq(thrown_by([&] { table.emplace(); }), HANTAB_EFULL);
	ck_assert_int_eq(thrown_by([&] { table.reserve(2); }), HANTAB_EFULL);

	auto kept = table.acquire(only);

	table.remove(only);
	auto refused = table.try_emplace(std::move(spare));

	/* NOLINTNEXTLINE(bugprone-use-after-move): that is the promise */
	ck_assert(!refused && refused.status() == HANTAB_EAGAIN && spare);
}
END_TEST

START_TEST(a_heapless_table_fits_its_memory_size)
{
	struct alignas(256) wide {
		char bytes[300];
	};
	static char memory[ht::table<wide>::memory_size(10)];
	ht::options options = with_max_capacity(10);

	options.memory = memory;
	options.memory_size = sizeof memory;
	ht::table<wide> table(options);

	for (int i = 0; i < 10; i++) {
		const char *value = table.acquire(table.emplace())->bytes;

		ck_assert(value >= memory && value < memory + sizeof memory);
	}
}
END_TEST

START_TEST(clear_poll_and_collect_count_as_in_c)
{
	ht::options options;

	options.flags = HANTAB_MANUAL_COLLECT;
	ht::table<tracked> table(options);

	ck_assert(table.reserve(1000) && table.capacity() >= 1000);
	for (int i = 0; i < 5; i++)
		table.emplace();
	ck_assert(table.size() == 5 && !table.empty());
	ck_assert(table.clear() == 5 && table.empty() && tracked::alive == 5);
	while (table.poll(1) == 0)
		continue;
	ck_assert_int_eq(tracked::alive, 4);
	ck_assert(table.collect() && tracked::alive == 0 && table.poll() == 0);

	ht::section section;

	ck_assert_int_eq(thrown_by([&] { table.collect(); }), HANTAB_EDEADLK);
	ck_assert_int_eq(thrown_by([&] { table.shrink(); }), HANTAB_EDEADLK);
}
END_TEST

START_TEST(waits_take_any_duration)
{
	ht::table<tracked> table;
	ht::handle<tracked> entry = table.emplace();
	ht::ref<tracked> kept = table.acquire(entry);

	ck_assert(!table.wait(entry) && table.remove(entry));
	ck_assert(!table.wait(entry, 0s) && !table.wait(entry, -1h) && !table.wait_all(0.5ms));

	auto start = std::chrono::steady_clock::now();

	ck_assert(!table.wait(entry, 5ms) && std::chrono::steady_clock::now() - start >= 5ms);
	kept.reset();
	ck_assert(table.wait(entry, std::chrono::hours::max()) && tracked::alive == 0);
	ck_assert(table.wait_all(0s));
}
END_TEST

START_TEST(a_table_is_loaded_under_its_old_handles)
{
	ht::table<tracked> saved;
	ht::handle<tracked> dead = saved.emplace(1);
	ht::handle<tracked> live = saved.emplace(2);
	ht::options options = with_max_capacity(100);

	saved.remove(dead);
	options.flags = HANTAB_CHOSEN_HANDLES;
	options.first_generation = saved.stat(HANTAB_STAT_FIRST_GENERATION);
	ht::table<tracked> loaded(options);

	ck_assert(saved.latest(saved.index(dead)) == dead);
	ck_assert_int_eq(thrown_by([&] { loaded.emplace(); }), HANTAB_EINVAL);
	{
		ht::section section;

		ck_assert(loaded.set_latest(dead) && loaded.emplace_at(live, 2));
	}
	ck_assert(!loaded.emplace_at(live, 3) && !loaded.emplace_at({}, 3));
	ck_assert_int_eq(loaded.try_emplace_at(live, 0s, 3).status(), HANTAB_EBUSY);

	ht::ref<tracked> kept = loaded.acquire(live);

	loaded.remove(live);
	ck_assert_int_eq(loaded.try_emplace_at(live, 1ms, 3).status(), HANTAB_ETIMEDOUT);
	kept.reset();
	ck_assert(loaded.emplace_at(live, 4) && loaded.start_issuing());
	ck_assert(loaded.emplace() != dead && !loaded.contains(dead));
	ck_assert_int_eq(loaded.acquire(live)->number(), 4);
}
END_TEST

START_TEST(handles_references_and_keys_follow_a_moved_table)
{
	std::vector<ht::table<tracked>> tables(1);
	ht::handle<tracked> entry = tables[0].emplace(6);
	ht::ref<tracked> kept = tables[0].acquire(entry);
	ht::key<tracked> key = tables[0].own(entry);

	tables.resize(5);
	tables[1].emplace();
	tables[1] = std::move(tables[0]);
	ck_assert_int_eq(tracked::alive, 1);
	tables[1] = std::move(tables.at(1));
	std::swap(tables[1], tables[2]);
	tables[2].swap(tables[3]);
	ck_assert(tables[3].acquire(entry) == kept && key->number() == 6);
	key.reset();
	ck_assert(tables[3].empty());

	ht::table<tracked> &left = tables[0];
	ht::section section;

	ck_assert(!left && left.empty() && left.clear() == 0 && !left.get(section, entry));
	ck_assert(!left.acquire(entry) && !left.own(entry) && !left.remove(entry));
	ck_assert(left.entries(section).begin() == left.entries(section).end());
	ck_assert_int_eq(thrown_by([&] { left.emplace(); }), HANTAB_EINVAL);
}
END_TEST

Suite *tables_suite()
{
	return make_suite("tables", { options_reach_the_library, bad_options_throw_a_system_error,
				      a_constructor_throws_once_membarrier_is_denied,
				      a_full_table_throws_unless_it_is_only_tried,
				      a_heapless_table_fits_its_memory_size,
				      clear_poll_and_collect_count_as_in_c, waits_take_any_duration,
				      a_table_is_loaded_under_its_old_handles,
				      handles_references_and_keys_follow_a_moved_table });
}
