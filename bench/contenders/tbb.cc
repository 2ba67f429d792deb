/*
 * oneTBB's concurrent_hash_map, with its default allocator and the keys of keys.h. Unless the
 * workload is about resizing, it has its buckets from the start. An accessor is its reference.
 */
#include <oneapi/tbb/concurrent_hash_map.h>

#include "keys.h"
#include "no_sections.h"

namespace
{
struct key_traits {
	static size_t hash(uint64_t key)
	{
		return key_hash(key);
	}

	static bool equal(uint64_t left, uint64_t right)
	{
		return left == right;
	}
};

using hash_map = tbb::concurrent_hash_map<uint64_t, object *, key_traits>;

hash_map &map_of(void *table)
{
	return *static_cast<hash_map *>(table);
}

void *create(const table_spec *spec)
{
	return new hash_map(spec->entries);
}

void destroy(void *table, lifetime /* unused */)
{
	delete &map_of(table);
}

constexpr contender describe() noexcept
{
	contender result{};

	result.name = "tbb";
	result.create = create;
	result.destroy = destroy;
	result.loops = loops;
	return result;
}
} // namespace

OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	hash_map::const_accessor entry;

	return map_of(table).find(entry, handle) ? entry->second->id : 0;
}

OPERATION uint64_t walk(void *table)
{
	uint64_t sum = 0;

	for (const auto &entry : map_of(table))
		sum += entry.second->id;
	return sum;
}

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	struct object *value = object_for_insert(object, lifetime);

	*handle = key_issue(object);
	// NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the map keeps it, or the run fails
	return value && map_of(table).insert({ *handle, value });
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime lifetime)
{
	if (lifetime == LIFETIME_BORROWED)
		return map_of(table).erase(handle);
	hash_map::accessor entry;

	if (!map_of(table).find(entry, handle))
		return false;
	struct object *object = entry->second;

	map_of(table).erase(entry);
	object_count_destroyed(object);
	if (lifetime == LIFETIME_HEAP)
		free(object);
	return true;
}

extern "C" const contender contender_tbb = describe();
