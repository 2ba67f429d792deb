/* hantab.hpp, to set beside the value table in C. A section is a scope, so it has its own loops. */
#include <array>
#include <hantab.hpp>

#include "../contender.h"

namespace
{
using table = hantabxx::table<object_copy>;

table &table_of(void *erased)
{
	return *static_cast<table *>(erased);
}

table::handle_type handle_at(const batch &work, size_t at)
{
	return table::handle_type::from_bits(work.handles[at]);
}

uint64_t loop_get(const batch *shared)
{
	const batch work = *shared;
	hantabxx::section section;
	uint64_t sum = 0;

	for (size_t i = 0; i < work.count; i++) {
		if (const object_copy *found =
			    table_of(work.table).get(section, handle_at(work, i)))
			sum += found->object.id;
	}
	return sum;
}

uint64_t loop_locked_get(const batch *shared)
{
	const batch work = *shared;
	uint64_t sum = 0;

	for (size_t i = 0; i < work.count; i++) {
		table::handle_type handle = handle_at(work, i);
		hantabxx::section section;

		if (const object_copy *found = table_of(work.table).get(section, handle))
			sum += found->object.id;
	}
	return sum;
}

uint64_t loop_acquire(const batch *shared)
{
	const batch work = *shared;
	uint64_t sum = 0;

	for (size_t i = 0; i < work.count; i++) {
		if (auto found = table_of(work.table).acquire(handle_at(work, i)))
			sum += found->object.id;
	}
	return sum;
}

uint64_t loop_walk(const batch *work)
{
	hantabxx::section section;
	uint64_t sum = 0;

	for (auto entry : table_of(work->table).entries(section))
		sum += entry.value.object.id;
	return sum;
}

inline bool insert(const batch &work, size_t at)
{
	work.handles[at] = table_of(work.table).emplace(copy_of_object(&work.objects[at])).bits();
	return work.handles[at] != HANTAB_NONE;
}

uint64_t loop_insert(const batch *shared)
{
	const batch work = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < work.count; i++)
		done += insert(work, i);
	return done;
}

uint64_t loop_remove(const batch *shared)
{
	const batch work = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < work.count; i++)
		done += table_of(work.table).remove(handle_at(work, i));
	return done;
}

uint64_t loop_churn(const batch *shared)
{
	const batch work = *shared;
	uint64_t done = 0;

	for (size_t i = 0; i < work.count; i++) {
		uint32_t at = work.order[i];

		done += table_of(work.table).remove(handle_at(work, at)) && insert(work, at);
	}
	return done;
}

constexpr std::array<loop_function *, LOOP_COUNT> loops = [] {
	std::array<loop_function *, LOOP_COUNT> all{};

	all[LOOP_GET] = loop_get;
	all[LOOP_LOCKED_GET] = loop_locked_get;
	all[LOOP_ACQUIRE] = loop_acquire;
	all[LOOP_INSERT] = loop_insert;
	all[LOOP_REMOVE] = loop_remove;
	all[LOOP_CHURN] = loop_churn;
	all[LOOP_WALK] = loop_walk;
	return all;
}();

void *create(const table_spec * /* unused */)
{
	return new table();
}

constexpr contender describe() noexcept
{
	contender result{};

	result.name = "hantab-c++";
	result.is_library = true;
	result.only_in = "get,locked-get,acquire,walk,churn,fill";
	result.embedded_bytes = sizeof(object_copy);
	result.create = create;
	result.destroy = [](void *erased, lifetime) { delete &table_of(erased); };
	result.drain = [](void *erased) { table_of(erased).collect(); };
	result.loops = loops.data();
	return result;
}
} // namespace

extern "C" const contender contender_hantab_cxx = describe();
