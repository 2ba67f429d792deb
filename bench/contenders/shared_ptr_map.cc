/*
 * An unordered_map of shared_ptr behind a mutex, with the keys of keys.h and its buckets from the
 * start. Values are made and destroyed outside the lock.
 */
#include <memory>
#include <mutex>
#include <unordered_map>

#include "keys.h"
#include "no_sections.h"
#include "owned_object.hpp"

namespace
{
struct key_hasher {
	size_t operator()(uint64_t key) const noexcept
	{
		return key_hash(key);
	}
};

struct locked_map {
	using entries_type =
		std::unordered_map<uint64_t, std::shared_ptr<owned_object>, key_hasher>;

	explicit locked_map(size_t buckets) : entries(buckets)
	{
	}

	std::shared_ptr<owned_object> find(uint64_t key)
	{
		std::lock_guard<std::mutex> guard(lock);
		auto found = entries.find(key);

		return found == entries.end() ? nullptr : found->second;
	}

	bool insert(uint64_t key, std::shared_ptr<owned_object> &&value)
	{
		std::lock_guard<std::mutex> guard(lock);

		return entries.try_emplace(key, std::move(value)).second;
	}

	entries_type::node_type extract(uint64_t key)
	{
		std::lock_guard<std::mutex> guard(lock);

		return entries.extract(key);
	}

	std::mutex lock;
	entries_type entries;
};

locked_map &map_of(void *erased)
{
	return *static_cast<locked_map *>(erased);
}

void *create(const table_spec *spec)
{
	return new locked_map(spec->entries);
}

constexpr contender describe() noexcept
{
	contender result{};

	result.name = "shared_ptr-map";
	result.only_in = OWNED_OBJECT_WORKLOADS;
	result.create = create;
	result.destroy = [](void *erased, lifetime) { delete &map_of(erased); };
	result.loops = loops;
	return result;
}
} // namespace

OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	auto found = map_of(table).find(handle);

	return found ? found->id() : 0;
}

OPERATION uint64_t walk(void *table)
{
	uint64_t sum = 0;

	for (const auto &entry : map_of(table).entries)
		sum += entry.second->id();
	return sum;
}

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	*handle = key_issue(object);
	return map_of(table).insert(*handle, std::make_shared<owned_object>(*object, lifetime));
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime /* unused */)
{
	return !map_of(table).extract(handle).empty();
}

extern "C" const contender contender_shared_ptr_map = describe();
