/* hantab.hpp's counted_table, to set beside shared_ptr_map.cc. */
#include <hantab.hpp>

#include "no_sections.h"
#include "owned_object.hpp"

namespace
{
using counted_table = hantabxx::counted_table<owned_object>;

counted_table &table_of(void *erased)
{
	return *static_cast<counted_table *>(erased);
}

void *create(const table_spec * /* unused */)
{
	return new counted_table();
}

constexpr contender describe() noexcept
{
	contender result{};

	result.name = "hantab-counted";
	result.is_library = true;
	result.only_in = OWNED_OBJECT_WORKLOADS;
	result.create = create;
	result.destroy = [](void *erased, lifetime) { delete &table_of(erased); };
	result.loops = loops;
	return result;
}
} // namespace

OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	auto found = table_of(table).acquire(counted_table::handle_type::from_bits(handle));

	return found ? found->id() : 0;
}

OPERATION uint64_t walk(void *table)
{
	hantabxx::section section;
	uint64_t sum = 0;

	for (auto handle : table_of(table).entries(section))
		sum += read_by_reference(table, handle.bits());
	return sum;
}

OPERATION bool insert(void *table, struct object *object, enum lifetime lifetime, uint64_t *handle)
{
	*handle = table_of(table).emplace(*object, lifetime).bits();
	return *handle != HANTAB_NONE;
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime /* unused */)
{
	return table_of(table).remove(counted_table::handle_type::from_bits(handle));
}

extern "C" const contender contender_hantab_counted = describe();
