/*
 * Part of <hantab.hpp>: how a table ends, and what becomes of one that cannot yet.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_ORPHANS_HPP
#define HANTAB_ORPHANS_HPP

#include <atomic>
#include <cstddef>
#include <new>
#include <utility>

#include "basics.hpp"

namespace hantabxx
{
namespace detail
{
struct orphan {
	hantab *table;
	orphan *next;
};

/*
 * A process may have several copies of the library, and only the one that made a table can free it.
 * So each copy has a list, common to the shared objects that use it. Lists are never freed.
 */
struct orphan_list {
	decltype(&hantab_destroy) copy;
	orphan_list *next;
	std::atomic<orphan *> first{ nullptr };
	std::atomic<std::size_t> count{ 0 };
	std::atomic<std::size_t> ends_since_sweep{ 0 };
};

HANTAB_SHARED_ inline std::atomic<orphan_list *> orphan_lists{ nullptr };

/*
 * A table ends by hantab_close, with two exceptions. A close is refused inside a section, a modify
 * or one of the table's destructors. And it would let any thread run the destructors that
 * HANTAB_MANUAL_COLLECT keeps on one, so such a table needs hantab_destroy, which is also refused
 * while there are references.
 *
 * A table that was refused is an orphan: it has been cleared, and waits on a list to be destroyed.
 * Meanwhile its references and keys work as they did before.
 */
class HANTAB_LOCAL_ orphans
{
public:
	static void end_table(hantab *table, bool is_collected_by_hand, bool is_heapless) noexcept
	{
		hantab_status status;

		if (is_collected_by_hand) {
			hantab_clear(table);
			status = hantab_destroy(table);
		} else if ((status = hantab_close(table)) != HANTAB_OK) {
			hantab_clear(table);
		}
		if (status != HANTAB_EDEADLK)
			free_the_empty();
		/* The memory of a heapless one may be gone by the time that anybody looks. */
		if (status != HANTAB_OK && !is_heapless)
			adopt(table);
	}

	static bool collect() noexcept
	{
		orphan_list *list = find_list(orphan_lists);

		if (!list)
			return true;
		/* The values of one may have held the last references to another. */
		while (destroy_if(*list, [](hantab *) { return true; }))
			continue;
		return list->count == 0;
	}

private:
	/* A sweep looks at every orphan, so it gets rarer as they grow in number. */
	static constexpr std::size_t looks_per_end = 8;

	/* With no memory for the list, the table is leaked. */
	static void adopt(hantab *ended) noexcept
	{
		orphan_list *list = find_or_add_list();

		if (!list)
			return;
		if (orphan *added = new (std::nothrow) orphan{ ended, nullptr }) {
			list->count++;
			push(*list, added);
		}
	}

	/* Runs no destructor, since the caller may hold a lock that one needs. */
	static void free_the_empty() noexcept
	{
		orphan_list *list = find_list(orphan_lists);

		if (!list || ++list->ends_since_sweep < list->count / looks_per_end)
			return;
		list->ends_since_sweep = 0;
		destroy_if(*list, [](hantab *table) {
			/* While a key ends, its entry may show only by its reference. */
			return seems_empty(table) &&
			       hantab_describe_references(table, nullptr, 0) == 0 &&
			       seems_empty(table);
		});
	}

	static orphan_list *find_list(orphan_list *list) noexcept
	{
		while (list && list->copy != &hantab_destroy)
			list = list->next;
		return list;
	}

	static orphan_list *find_or_add_list() noexcept
	{
		for (orphan_list *first = orphan_lists;;) {
			if (orphan_list *found = find_list(first))
				return found;

			auto *added = new (std::nothrow) orphan_list{ &hantab_destroy, first };

			if (!added || orphan_lists.compare_exchange_strong(first, added))
				return added;
			delete added;
		}
	}

	static bool seems_empty(hantab *table) noexcept
	{
		return hantab_count(table) == 0 && hantab_wait_all(table, 0) == HANTAB_OK;
	}

	static void push(orphan_list &list, orphan *added) noexcept
	{
		added->next = list.first;
		while (!list.first.compare_exchange_weak(added->next, added))
			continue;
	}

	/*
	 * Returns whether it freed any. It takes the whole list, so no two threads try one table,
	 * and destructors may add to it meanwhile.
	 */
	static bool destroy_if(orphan_list &list, bool (*is_due)(hantab *)) noexcept
	{
		bool has_freed = false;

		for (orphan *rest = list.first.exchange(nullptr); rest;) {
			orphan *each = std::exchange(rest, rest->next);

			if (is_due(each->table) && hantab_destroy(each->table) == HANTAB_OK) {
				delete each;
				list.count--;
				has_freed = true;
			} else {
				push(list, each);
			}
		}
		return has_freed;
	}
};
} // namespace detail

/*
 * For tables that have ended inside a section or a callback, or with HANTAB_MANUAL_COLLECT before
 * their references or keys: runs the destructors that are due, and frees each table that nothing
 * keeps. True if none is left.
 */
HANTAB_LOCAL_ inline bool collect_orphans() noexcept
{
	return detail::orphans::collect();
}
} // namespace hantabxx

#endif
