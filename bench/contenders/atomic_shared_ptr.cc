/*
 * An array of C++20's std::atomic<std::shared_ptr>, for the workloads that replace. A handle is an
 * index, and a loaded shared_ptr is a reference. It points to the same objects as libhantab does.
 *
 * Neither side allocates a value. This one pays for a control block's allocation and release with
 * each value, as it would with make_shared, and in libstdc++ for a spin lock in every store and
 * load. It checks no handle, and runs the deleter on the spot. libhantab checks the handle, and
 * since its readers take no lock, pays to keep each old value until they have gone and to destroy
 * it on another thread.
 */
#include <memory>

#ifdef __cpp_lib_atomic_shared_ptr

#include <atomic>

extern "C" {
#include "../../tests/common/memory.h"
}

#define REPLACES
#include "no_sections.h"

namespace
{
using reference = std::shared_ptr<object>;
using slot = std::atomic<reference>;

/* On lines of its own, so that the ends of two threads' arrays do not share one. */
template <typename T> T *new_array(size_t count)
{
	T *array = static_cast<T *>(allocate_lines(count, sizeof(T)));

	std::uninitialized_value_construct_n(array, count);
	return array;
}

template <typename T> void delete_array(T *array, size_t count)
{
	std::destroy_n(array, count);
	free(array);
}

struct slot_array {
	slot *slots;
	size_t count;
};

slot &slot_of(void *table, uint64_t handle)
{
	return static_cast<slot_array *>(table)->slots[handle];
}

reference load(void *table, uint64_t handle)
{
	return slot_of(table, handle).load(std::memory_order_acquire);
}

void *create(const table_spec *spec)
{
	return new slot_array{ new_array<slot>(spec->entries), spec->entries };
}

void destroy(void *table, lifetime /* unused */)
{
	auto *array = static_cast<slot_array *>(table);

	delete_array(array->slots, array->count);
	delete array;
}

void *hold_all(const batch *entries)
{
	auto *held = new_array<reference>(entries->count);

	for (size_t i = 0; i < entries->count; i++)
		held[i] = load(entries->table, entries->handles[i]);
	return held;
}

void release_all(void *references, size_t count)
{
	delete_array(static_cast<reference *>(references), count);
}

constexpr contender describe() noexcept
{
	contender result{};

	result.name = "atomic-shared-ptr";
	result.only_in = "replace,replace-held";
	result.create = create;
	result.destroy = destroy;
	result.hold_all = hold_all;
	result.release_all = release_all;
	result.loops = loops;
	return result;
}
} // namespace

OPERATION uint32_t read_by_reference(void *table, uint64_t handle)
{
	reference value = load(table, handle);

	return value ? value->id : 0;
}

OPERATION uint64_t walk(void *table)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < static_cast<slot_array *>(table)->count; i++)
		sum += read_by_reference(table, i);
	return sum;
}

OPERATION bool replace(void *table, uint64_t handle, struct object *object)
{
	/* A lambda is inlined, and unlike a function pointer takes no room in the control block. */
	auto deleter = [](const struct object *value) { object_count_destroyed(value); };

	slot_of(table, handle).store(reference(object, deleter), std::memory_order_release);
	return true;
}

OPERATION struct object *renew_reference(void *table, uint64_t handle, void *references, size_t at)
{
	reference &held = static_cast<reference *>(references)[at];

	held = load(table, handle);
	return held.get();
}

OPERATION bool insert(void *table, struct object *object, enum lifetime /* unused */,
		      uint64_t *handle)
{
	*handle = object->id - 1;
	return replace(table, *handle, object);
}

OPERATION bool erase(void *table, uint64_t handle, enum lifetime /* unused */)
{
	return slot_of(table, handle).exchange(nullptr, std::memory_order_acq_rel) != nullptr;
}

extern "C" const contender contender_atomic_shared_ptr = describe();

#endif
