/* What the end of a table, and then of its last reference, destroys, and what that costs. */
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "support.hpp"

namespace
{
constexpr std::size_t many_tables = 10000;

std::atomic<std::size_t> looks_at_tables;
ht::ref<std::ofstream> global_log;

ht::ref<tracked> last_reference_of_a_table(std::uint32_t flags = 0)
{
	ht::table<tracked> table(with_flags(flags));

	return table.acquire(table.emplace());
}

void write_to_global_log(const char *path)
{
	ht::table<std::ofstream> logs;

	global_log = logs.acquire(logs.emplace(path));
	*global_log << "buffered";
}
} // namespace

/* The linker's --wrap sends calls here. A look at an orphan begins with one. */
extern "C" std::uint64_t __real_hantab_count(const hantab *table);
extern "C" std::uint64_t __wrap_hantab_count(const hantab *table)
{
	looks_at_tables++;
	return __real_hantab_count(table);
}

START_TEST(a_reference_before_its_table_ends_before_earlier_members)
{
	struct owner {
		tracked earlier{ 7 };
		ht::ref<std::shared_ptr<void>> kept;
		ht::table<std::shared_ptr<void>> table;
	};
	std::atomic<int> seen{ 0 };
	{
		owner all;
		auto use_earlier = [&](void *) { seen = all.earlier.number(); };

		all.kept = all.table.acquire(all.table.emplace(nullptr, use_earlier));
	}
	ck_assert_int_eq(seen, 7);
}
END_TEST

START_TEST(a_global_reference_flushes_its_file_at_exit)
{
	char path[] = "/tmp/hantab-log-XXXXXX";
	int file = mkstemp(path);
	pid_t child = fork();
	char text[16] = "";
	int status = -1;

	if (child == 0) {
		write_to_global_log(path);
		std::exit(EXIT_SUCCESS);
	}
	waitpid(child, &status, 0);
	unlink(path);
	ck_assert(status == 0 && read(file, text, sizeof text - 1) >= 0 && close(file) == 0);
	ck_assert_str_eq(text, "buffered");
}
END_TEST

START_TEST(tables_that_end_before_their_references_leave_no_orphans)
{
	std::vector<ht::ref<tracked>> kept(many_tables);

	for (auto &each : kept) {
		each = last_reference_of_a_table();
		ck_assert_uint_eq(looks_at_tables, 0);
	}
	ck_assert(ht::collect_orphans() && tracked::alive == many_tables);
	kept.clear();
	ck_assert_int_eq(tracked::alive, 0);
}
END_TEST

START_TEST(the_end_of_a_table_looks_at_few_orphans_on_average)
{
	std::vector<ht::ref<tracked>> kept(many_tables);
	std::size_t ended = 0;

	for (auto &each : kept) {
		each = last_reference_of_a_table(HANTAB_MANUAL_COLLECT);
		ck_assert_uint_le(looks_at_tables, 10 * ++ended);
	}
	ck_assert_uint_gt(looks_at_tables, 0);
	kept.clear();
	ck_assert(ht::collect_orphans() && tracked::alive == 0);
}
END_TEST

START_TEST(a_heapless_table_may_end_before_its_references_and_keys)
{
	static char memory[ht::table<tracked>::memory_size(4)];
	ht::options options = with_max_capacity(4);
	ht::ref<tracked> kept;
	ht::key<tracked> key;

	options.memory = memory;
	options.memory_size = sizeof memory;
	{
		ht::table<tracked> table(options);

		kept = table.acquire(table.emplace());
		key = table.own(table.emplace());
	}
	kept.reset();
	ck_assert_int_eq(tracked::alive, 1);
	key.reset();
	ck_assert_int_eq(tracked::alive, 0);
	/* AddressSanitizer would object if any of it were still poisoned. */
	std::memset(memory, 0, sizeof memory);
}
END_TEST

START_TEST(a_clear_during_an_emplace_makes_no_destructors_overlap)
{
	std::atomic<int> begun{ 0 };
	std::atomic<bool> may_finish{ false };
	ht::table<std::shared_ptr<void>> table;
	auto stall = [&](void *) {
		for (begun++; !may_finish;)
			std::this_thread::yield();
	};

	table.emplace(nullptr, stall);
	auto made = table.emplace_with([&](auto) {
		std::thread([&] { table.clear(); }).join();
		while (begun == 0)
			std::this_thread::yield();
		return std::shared_ptr<void>(nullptr, [&](void *) { begun++; });
	});
	int begun_beside_the_first = begun - 1;

	may_finish = true;
	ck_assert_int_eq(begun_beside_the_first, 0);
	ck_assert(!table.contains(made) && table.wait_all() && begun == 2);
}
END_TEST

Suite *endings_suite()
{
	return make_suite("endings", { a_reference_before_its_table_ends_before_earlier_members,
				       a_global_reference_flushes_its_file_at_exit,
				       tables_that_end_before_their_references_leave_no_orphans,
				       the_end_of_a_table_looks_at_few_orphans_on_average,
				       a_heapless_table_may_end_before_its_references_and_keys,
				       a_clear_during_an_emplace_makes_no_destructors_overlap });
}
