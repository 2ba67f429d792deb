/*
 * libhantab for C++17: a table of objects, on top of <hantab.h>. cxx.md is its manual.
 *
 * A handle that does not resolve is ordinary, and gives false, null or an empty object. A full
 * table, a lack of memory and a misuse throw hantabxx::error. Without exceptions, those too give
 * false or null.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_HPP
#define HANTAB_HPP

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <new>
#include <optional>
#include <string>
#include <system_error>
#include <tuple>
#include <type_traits>
#include <utility>

#include "hantab.h"

/* For what all of a program's shared objects must have in common, even if they hide the rest. */
#define HANTAB_SHARED_ __attribute__((visibility("default")))
/* For what must call the same copy of the library as its caller does. */
#define HANTAB_LOCAL_ __attribute__((visibility("hidden")))
/* For wrappers of C's inline paths, which compilers would find too large to inline again. */
#define HANTAB_FORCE_INLINE_ __attribute__((always_inline))

namespace hantabxx
{
template <class T> class table;

/* ---- Errors ---- */

namespace detail
{
class status_category final : public std::error_category
{
public:
	const char *name() const noexcept override
	{
		return "hantab";
	}

	std::string message(int status) const override
	{
		return hantab_strerror(
			static_cast<hantab_status>(status & HANTAB_STATUS_INT_SIZED_));
	}
};

/* Never destroys the category, since the destructor of another static object may throw an error. */
union lasting_category {
	constexpr lasting_category() noexcept : value()
	{
	}

	~lasting_category()
	{
	}

	status_category value;
};
} // namespace detail

HANTAB_SHARED_ inline const std::error_category &category() noexcept
{
	/*
	 * Initialised as a constant, so its vtable comes from the shared object that defines it,
	 * which the loader keeps while others use it. Its first caller may be unloaded at any time.
	 */
	static detail::lasting_category shared;

	return shared.value;
}

/* Its code() can be compared with a hantab_status. */
class HANTAB_SHARED_ error : public std::system_error
{
public:
	explicit error(hantab_status status)
		: std::system_error(static_cast<int>(status), category())
	{
	}
};

namespace detail
{
[[gnu::cold]] inline void throw_error([[maybe_unused]] hantab_status status)
{
#ifdef __cpp_exceptions
	throw error(status);
#endif
}

/* Throws unless the status only tells of the state of an entry. */
inline bool succeeded(hantab_status status)
{
	if (status == HANTAB_EFULL || status == HANTAB_EAGAIN || status == HANTAB_ENOMEM ||
	    status == HANTAB_EDEADLK || status == HANTAB_EINVAL)
		throw_error(status);
	return status == HANTAB_OK;
}
} // namespace detail

/* ---- Handles, sections, options and timeouts ---- */

/* Null by default. */
template <class T> class handle
{
public:
	constexpr handle() noexcept = default;

	/* Any number is safe. */
	static constexpr handle from_bits(std::uint64_t bits) noexcept
	{
		handle made;

		made.bits_ = bits;
		return made;
	}

	constexpr std::uint64_t bits() const noexcept
	{
		return bits_;
	}

	/* Whether it is not null. Only the table can say whether it is live. */
	constexpr explicit operator bool() const noexcept
	{
		return bits_ != HANTAB_NONE;
	}

	/* clang-format off */
	friend constexpr bool operator==(handle a, handle b) noexcept { return a.bits_ == b.bits_; }
	friend constexpr bool operator!=(handle a, handle b) noexcept { return a.bits_ != b.bits_; }
	friend constexpr bool operator<(handle a, handle b) noexcept { return a.bits_ < b.bits_; }
	friend constexpr bool operator>(handle a, handle b) noexcept { return a.bits_ > b.bits_; }
	friend constexpr bool operator<=(handle a, handle b) noexcept { return a.bits_ <= b.bits_; }
	friend constexpr bool operator>=(handle a, handle b) noexcept { return a.bits_ >= b.bits_; }
	/* clang-format on */

private:
	hantab_handle bits_ = HANTAB_NONE;
};

/* The new entry's handle, or a null one and the reason. */
template <class T> class emplace_result : public handle<T>
{
public:
	constexpr hantab_status status() const noexcept
	{
		return status_;
	}

private:
	friend class table<T>;

	constexpr emplace_result(handle<T> made, hantab_status status) noexcept
		: handle<T>(made), status_(status)
	{
	}

	hantab_status status_;
};

/* A read section, for all tables. It belongs to its thread, and must not span a co_await. */
class [[nodiscard]] section
{
public:
	[[nodiscard]] HANTAB_FORCE_INLINE_ section() noexcept
	{
		hantab_read_lock();
	}

	HANTAB_FORCE_INLINE_ ~section()
	{
		hantab_read_unlock();
	}

	section(const section &) = delete;
	section &operator=(const section &) = delete;
};

/* As hantab_options, less what follows from the type. */
struct options {
	const char *name = nullptr;
	std::uint64_t initial_capacity = 0;
	std::uint64_t max_capacity = 0;
	void *context = nullptr;
	std::uint32_t flags = 0;
	hantab_reuse reuse = HANTAB_REUSE_RETIRE;
	std::uint32_t index_bits = 0;
	std::uint32_t generation_bits = 0;
	std::uint32_t tag_bits = 0;
	std::uint32_t tag = 0;
	std::uint64_t first_generation = 0;
	void *memory = nullptr;
	std::size_t memory_size = 0;
	void *(*allocate)(std::size_t size, std::size_t align, void *context) noexcept = nullptr;
	void (*deallocate)(void *block, std::size_t size, void *context) noexcept = nullptr;
	void (*report)(const char *message, void *context) noexcept = nullptr;
	std::uint64_t backlog_limit = 0;
};

/* Every std::chrono::duration converts to this, and none overflows it. Zero only asks. */
using timeout = std::chrono::duration<double, std::nano>;
inline constexpr timeout no_timeout = timeout::max();

namespace detail
{
constexpr std::uint64_t nanoseconds(timeout span) noexcept
{
	if (span.count() >= static_cast<double>(HANTAB_FOREVER))
		return HANTAB_FOREVER;
	return span.count() > 0 ? static_cast<std::uint64_t>(span.count()) : 0;
}

/* Inside a section, a call with a timeout is refused even if it would not have had to wait. */
template <class Call> hantab_status wait_if_need_be(timeout longest, Call call)
{
	hantab_status status = call(0U);

	return status == HANTAB_ETIMEDOUT ? call(nanoseconds(longest)) : status;
}

/* ---- Callbacks ---- */

/* Runs a function for the C library, and keeps what it throws until the library has returned. */
template <class Function> class callback
{
public:
	explicit callback(Function &function) noexcept : function_(function)
	{
	}

	template <class T> static void with_one(void *value, void *self) noexcept
	{
		static_cast<callback *>(self)->run(*static_cast<T *>(value));
	}

	template <class T, std::size_t... I>
	static void with_many(void *const *values, void *self) noexcept
	{
		static_cast<callback *>(self)->run(*static_cast<T *>(values[I])...);
	}

	bool finish(hantab_status status) const
	{
		if (thrown_)
			std::rethrow_exception(thrown_);
		return succeeded(status);
	}

private:
	template <class... Values> void run(Values &...values) noexcept
	{
#ifdef __cpp_exceptions
		try {
			std::invoke(function_, values...);
		} catch (...) {
			thrown_ = std::current_exception();
		}
#else
		std::invoke(function_, values...);
#endif
	}

	Function &function_;
	std::exception_ptr thrown_;
};

/* ---- Tables that have ended before their references ---- */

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
};

HANTAB_SHARED_ inline std::atomic<orphan_list *> orphan_lists{ nullptr };

/*
 * hantab_destroy refuses a table that has references, and any table inside a section or a modify.
 * Such a table is an orphan: it has been cleared, and waits on a list to be freed. Meanwhile its
 * references and keys work as ever, so their ends never block, and pay nothing for this.
 */
class HANTAB_LOCAL_ orphans
{
public:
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

		if (!list)
			return;
		destroy_if(*list, [](hantab *table) {
			/* While a key ends, its entry may show only by its reference. */
			return seems_empty(table) &&
			       hantab_describe_references(table, nullptr, 0) == 0 &&
			       seems_empty(table);
		});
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
 * For tables that have ended before their references or keys, or inside a section or a modify: runs
 * the destructors that are due, and frees each table that nothing keeps. True if none is left.
 */
HANTAB_LOCAL_ inline bool collect_orphans() noexcept
{
	return detail::orphans::collect();
}

/* ---- References and keys. Both may outlive their table. ---- */

/* As a shared_ptr: it keeps the value after a remove. T may be const. */
template <class T> class ref
{
public:
	using element_type = T;
	using handle_type = hantabxx::handle<std::remove_const_t<T>>;

	constexpr ref() noexcept : raw_()
	{
	}

	constexpr ref(std::nullptr_t) noexcept : raw_()
	{
	}

	/* Fails only at 2^25 - 1 references to one entry. */
	ref(const ref &other) : raw_()
	{
		if (other && hantab_ref_copy(&other.raw_, &raw_) != HANTAB_OK)
			detail::throw_error(HANTAB_EBUSY);
	}

	ref(ref &&other) noexcept : raw_(std::exchange(other.raw_, {}))
	{
	}

	template <class U,
		  class = std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>>>
	ref(ref<U> other) noexcept : raw_(std::exchange(other.raw_, {}))
	{
	}

	~ref()
	{
		reset();
	}

	ref &operator=(ref other) noexcept
	{
		swap(other);
		return *this;
	}

	void reset() noexcept
	{
		if (raw_.table)
			hantab_release(&raw_);
	}

	void swap(ref &other) noexcept
	{
		std::swap(raw_, other.raw_);
	}

	T *get() const noexcept
	{
		return static_cast<T *>(raw_.value);
	}

	T &operator*() const noexcept
	{
		return *get();
	}

	T *operator->() const noexcept
	{
		return get();
	}

	explicit operator bool() const noexcept
	{
		return raw_.table != nullptr;
	}

	handle_type handle() const noexcept
	{
		return handle_type::from_bits(raw_.handle);
	}

	friend bool operator==(const ref &a, const ref &b) noexcept
	{
		return a.get() == b.get();
	}

	friend bool operator!=(const ref &a, const ref &b) noexcept
	{
		return a.get() != b.get();
	}

private:
	template <class> friend class ref;
	friend class table<std::remove_const_t<T>>;

	/* NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): the call fills it */
	ref(hantab *owner, handle_type entry) noexcept
	{
		hantab_acquire(owner, entry.bits(), &raw_);
	}

	hantab_ref raw_;
};

/* As a unique_ptr: only the key modifies or removes its entry, and its end removes that. */
template <class T> class key
{
public:
	using element_type = T;

	constexpr key() noexcept = default;

	constexpr key(std::nullptr_t) noexcept
	{
	}

	key(key &&other) noexcept
		: raw_(std::exchange(other.raw_, {})), kept_(std::move(other.kept_))
	{
	}

	~key()
	{
		hantab_key_remove(&raw_);
	}

	key &operator=(key &&other) noexcept
	{
		key(std::move(other)).swap(*this);
		return *this;
	}

	key(const key &) = delete;
	key &operator=(const key &) = delete;

	void reset() noexcept
	{
		key().swap(*this);
	}

	void swap(key &other) noexcept
	{
		std::swap(raw_, other.raw_);
		kept_.swap(other.kept_);
	}

	/* As table::modify. False if the key is empty. */
	template <class Change> bool modify(Change &&change) const
	{
		detail::callback<Change> call(change);

		return *this &&
		       call.finish(hantab_key_modify(&raw_, call.template with_one<T>, &call));
	}

	T *get() const noexcept
	{
		return kept_.get();
	}

	T &operator*() const noexcept
	{
		return *get();
	}

	T *operator->() const noexcept
	{
		return get();
	}

	explicit operator bool() const noexcept
	{
		return raw_.table != nullptr;
	}

	hantabxx::handle<T> handle() const noexcept
	{
		return kept_.handle();
	}

	friend bool operator==(const key &a, const key &b) noexcept
	{
		return a.kept_ == b.kept_;
	}

	friend bool operator!=(const key &a, const key &b) noexcept
	{
		return a.kept_ != b.kept_;
	}

private:
	friend class table<T>;

	hantab_key raw_{};
	ref<T> kept_; /* a key alone would end with its table */
};

/* ---- Walks ---- */

template <class T> struct entry {
	hantabxx::handle<std::remove_const_t<T>> handle;
	T &value;

	/* An iterator has no entry to point to, so its -> returns one and goes on through this. */
	const entry *operator->() const noexcept
	{
		return this;
	}
};

/* The live entries, in slot order. It and its iterators are valid until their section ends. */
template <class T> class entry_range
{
public:
	class iterator
	{
	public:
		using iterator_category = std::input_iterator_tag;
		using value_type = entry<T>;
		using reference = const entry<T>; /* const, so that auto & binds to it */
		using pointer = entry<T>;
		using difference_type = std::ptrdiff_t;

		iterator() noexcept = default;

		pointer operator->() const noexcept
		{
			return **this;
		}

		reference operator*() const noexcept
		{
			return { handle<std::remove_const_t<T>>::from_bits(scan_.handle),
				 *static_cast<T *>(scan_.value) };
		}

		HANTAB_FORCE_INLINE_ iterator &operator++() noexcept
		{
			is_at_entry_ = hantab_scan_next(table_, &scan_);
			return *this;
		}

		/* NOLINTNEXTLINE(cert-dcl21-cpp): as in the standard library */
		iterator operator++(int) noexcept
		{
			iterator before = *this;

			++*this;
			return before;
		}

		friend bool operator==(const iterator &a, const iterator &b) noexcept
		{
			return a.is_at_entry_ == b.is_at_entry_ &&
			       (!a.is_at_entry_ || a.scan_.value == b.scan_.value);
		}

		friend bool operator!=(const iterator &a, const iterator &b) noexcept
		{
			return !(a == b);
		}

	private:
		friend class entry_range;

		const hantab *table_ = nullptr;
		hantab_scan scan_{};
		bool is_at_entry_ = false;
	};

	HANTAB_FORCE_INLINE_ iterator begin() const noexcept
	{
		iterator first;

		first.table_ = table_;
		return ++first;
	}

	iterator end() const noexcept
	{
		return {};
	}

private:
	friend class table<std::remove_const_t<T>>;

	explicit entry_range(const hantab *walked) noexcept : table_(walked)
	{
	}

	const hantab *table_;
};

/* ---- Tables ---- */

/*
 * Values are built in place and never move. ~T runs where the C library runs destructors: by
 * default on its thread. Any calls may overlap, except start_issuing, a move and the table's end.
 */
template <class T> class table
{
public:
	using value_type = T;
	using handle_type = handle<T>;

	table() : table(options())
	{
	}

	explicit table(const options &chosen) : is_heapless_(chosen.memory != nullptr)
	{
		static_assert(std::is_nothrow_destructible_v<T>,
			      "no exception may cross the library");
		static_assert(!std::is_const_v<T> && !std::is_array_v<T>,
			      "a table holds plain objects");
		hantab_options all = native_options(chosen);

		detail::succeeded(hantab_create(&all, &native_));
	}

	/* Handles, references and keys go along. What is left is like a table that failed. */
	table(table &&other) noexcept
	{
		swap(other);
	}

	/*
	 * Removes the entries, and waits for their destructors. A value that has a reference or a
	 * key lasts until that ends. native_ stays set meanwhile, for destructors that use the
	 * table.
	 */
	~table()
	{
		if (!native_)
			return;
		detail::orphans::free_the_empty();
		hantab_clear(native_);
		if (hantab_destroy(native_) != HANTAB_OK && !is_heapless_)
			detail::orphans::adopt(native_);
	}

	table &operator=(table &&other) noexcept
	{
		table(std::move(other)).swap(*this);
		return *this;
	}

	table(const table &) = delete;
	table &operator=(const table &) = delete;

	void swap(table &other) noexcept
	{
		std::swap(native_, other.native_);
		std::swap(is_heapless_, other.is_heapless_);
	}

	/* False if its creation failed, or after a move. It then has no entries, and takes none. */
	explicit operator bool() const noexcept
	{
		return native_ != nullptr;
	}

	hantab *native() const noexcept
	{
		return native_;
	}

	/* Enough for options::memory. */
	static constexpr std::size_t memory_size(std::uint64_t max_capacity) noexcept
	{
		return HANTAB_MEMORY_SIZE(max_capacity, sizeof(T), alignof(T));
	}

	/* ---- Adding. If T's constructor throws, there is no entry. ---- */

	template <class... Args> handle<T> emplace(Args &&...args)
	{
		return checked(try_emplace(std::forward<Args>(args)...));
	}

	/* Throws only what the constructor does, and leaves the arguments alone if it fails. */
	template <class... Args> [[nodiscard]] emplace_result<T> try_emplace(Args &&...args)
	{
		draft place;

		return place.fill(hantab_prepare(native_, &place.raw), std::forward<Args>(args)...);
	}

	/* For a value that holds its own handle: make(handle) returns the T. */
	template <class Make> handle<T> emplace_with(Make &&make)
	{
		draft place;

		if (!detail::succeeded(hantab_prepare(native_, &place.raw)))
			return {};
		return place.publish(::new (place.raw.value) T(std::invoke(
			std::forward<Make>(make), handle<T>::from_bits(place.raw.handle))));
	}

	/* ---- Looking up ---- */

	/* Valid until the section ends. Null if the entry is not live. */
	HANTAB_FORCE_INLINE_ T *get(const section &, handle<T> entry) noexcept
	{
		return static_cast<T *>(hantab_get(native_, entry.bits()));
	}

	HANTAB_FORCE_INLINE_ const T *get(const section &, handle<T> entry) const noexcept
	{
		return static_cast<const T *>(hantab_get(native_, entry.bits()));
	}

	entry_range<T> entries(const section &) noexcept
	{
		return entry_range<T>(native_);
	}

	entry_range<const T> entries(const section &) const noexcept
	{
		return entry_range<const T>(native_);
	}

	/* A temporary section would end before its result was used. */
	void get(const section &&, handle<T>) = delete;
	void get(const section &&, handle<T>) const = delete;
	void entries(const section &&) = delete;
	void entries(const section &&) const = delete;

	bool contains(handle<T> entry) const noexcept
	{
		return hantab_contains(native_, entry.bits());
	}

	[[nodiscard]] ref<T> acquire(handle<T> entry) noexcept
	{
		return ref<T>(native_, entry);
	}

	[[nodiscard]] ref<const T> acquire(handle<T> entry) const noexcept
	{
		return ref<const T>(native_, entry);
	}

	/* Empty if the entry is not live, has a key already, or is being modified just now. */
	[[nodiscard]] key<T> own(handle<T> entry) noexcept
	{
		key<T> made;

		made.kept_ = acquire(entry);
		if (made.kept_ && hantab_own(native_, entry.bits(), &made.raw_) != HANTAB_OK)
			made.kept_.reset();
		return made;
	}

	/* ---- Changing and removing. False if an entry is not live, or has a key. ---- */

	/* Calls change(T &) under the entry's lock. An exception unlocks it and passes through. */
	template <class Change> bool modify(handle<T> entry, Change &&change)
	{
		detail::callback<Change> call(change);

		return call.finish(
			hantab_modify(native_, entry.bits(), call.template with_one<T>, &call));
	}

	/* modify(a, b, ..., change) locks them all, and passes each value. They must differ. */
	template <class Third, class... Rest>
	bool modify(handle<T> first, handle<T> second, Third &&third, Rest &&...rest)
	{
		return modify_all(std::forward_as_tuple(first, second, third, rest...),
				  std::make_index_sequence<2 + sizeof...(Rest)>());
	}

	/* Reads a trivially copyable value under the entry's lock, even if it has a key. */
	template <class Same = T> std::optional<Same> copy(handle<T> entry) const
	{
		static_assert(std::is_trivially_copyable_v<Same>, "read other values with modify");
		alignas(T) unsigned char bytes[sizeof(T)];

		if (!detail::succeeded(hantab_copy_out(native_, entry.bits(), bytes, sizeof bytes)))
			return std::nullopt;
		return *std::launder(static_cast<T *>(static_cast<void *>(bytes)));
	}

	/* The handle is dead on return. ~T runs after the last section and reference. */
	bool remove(handle<T> entry) noexcept
	{
		return hantab_remove(native_, entry.bits()) == HANTAB_OK;
	}

	/* Removes the entries that have no key, and returns how many. */
	std::size_t clear() noexcept
	{
		return to_size(hantab_clear(native_));
	}

	/* ---- Destructors, as the C calls of these names ---- */

	bool collect()
	{
		return detail::succeeded(hantab_collect(native_));
	}

	std::size_t poll(std::size_t limit = SIZE_MAX) noexcept
	{
		return hantab_poll(native_, limit);
	}

	/* Whether the entry's destructor has returned in time. False at once if it is live. */
	bool wait(handle<T> entry, timeout longest = no_timeout)
	{
		return detail::succeeded(
			hantab_wait(native_, entry.bits(), detail::nanoseconds(longest)));
	}

	bool wait_all(timeout longest = no_timeout)
	{
		return detail::succeeded(hantab_wait_all(native_, detail::nanoseconds(longest)));
	}

	/* ---- Size. The figures are exact while no writer is active. ---- */

	std::size_t size() const noexcept
	{
		return to_size(hantab_count(native_));
	}

	[[nodiscard]] bool empty() const noexcept
	{
		return size() == 0;
	}

	std::size_t capacity() const noexcept
	{
		return to_size(stat(HANTAB_STAT_CAPACITY));
	}

	std::uint64_t stat(hantab_statistic which) const noexcept
	{
		return hantab_stat(native_, which);
	}

	bool reserve(std::size_t count)
	{
		return detail::succeeded(hantab_reserve(native_, count));
	}

	bool shrink()
	{
		return detail::succeeded(hantab_shrink(native_));
	}

	/* ---- Chosen handles, as in hantab_insert_at. False if the slot refuses. ---- */

	template <class... Args> bool emplace_at(handle<T> entry, Args &&...args)
	{
		return detail::succeeded(
			try_emplace_at(entry, no_timeout, std::forward<Args>(args)...).status());
	}

	template <class... Args>
	[[nodiscard]] emplace_result<T> try_emplace_at(handle<T> entry, timeout longest,
						       Args &&...args)
	{
		draft place;
		hantab_status status = detail::wait_if_need_be(longest, [&](std::uint64_t span) {
			return hantab_prepare_at(native_, entry.bits(), &place.raw, span);
		});

		return place.fill(status, std::forward<Args>(args)...);
	}

	bool set_latest(handle<T> entry, timeout longest = no_timeout)
	{
		return detail::succeeded(detail::wait_if_need_be(longest, [&](std::uint64_t span) {
			return hantab_set_latest(native_, entry.bits(), span);
		}));
	}

	bool start_issuing()
	{
		return detail::succeeded(hantab_start_issuing(native_));
	}

	handle<T> latest(std::uint64_t index) const noexcept
	{
		return handle<T>::from_bits(hantab_latest(native_, index));
	}

	std::uint32_t index(handle<T> entry) const noexcept
	{
		return hantab_index(native_, entry.bits());
	}

private:
	/* A prepared entry, which is cancelled unless it gets published. */
	struct draft {
		hantab_ref raw; /* the C call fills it, even if it fails */

		~draft()
		{
			if (raw.table)
				hantab_release(&raw);
		}

		template <class... Args>
		emplace_result<T> fill(hantab_status prepared, Args &&...args)
		{
			if (prepared != HANTAB_OK)
				return { {}, prepared };
			if constexpr (std::is_aggregate_v<T> &&
				      !std::is_constructible_v<T, Args...>)
				return { publish(::new (raw.value)
							 T{ std::forward<Args>(args)... }),
					 HANTAB_OK };
			else
				return { publish(::new (raw.value) T(std::forward<Args>(args)...)),
					 HANTAB_OK };
		}

		/* If the table has been cleared meanwhile, the handle is stale already. */
		handle<T> publish(T *built) noexcept
		{
			handle<T> made = handle<T>::from_bits(raw.handle);

			if (hantab_publish(&raw, nullptr) != HANTAB_OK)
				built->~T();
			return made;
		}
	};

	static void destroy(void *value, hantab_handle, void *) noexcept
	{
		static_cast<T *>(value)->~T();
	}

	static hantab_options native_options(const options &chosen) noexcept
	{
		hantab_options all{};

		all.name = chosen.name;
		all.value_size = sizeof(T);
		all.value_align = alignof(T);
		all.initial_capacity = chosen.initial_capacity;
		all.max_capacity = chosen.max_capacity;
		all.destructor = std::is_trivially_destructible_v<T> ? nullptr : destroy;
		all.context = chosen.context;
		all.flags = chosen.flags;
		all.reuse = chosen.reuse;
		all.index_bits = chosen.index_bits;
		all.generation_bits = chosen.generation_bits;
		all.tag_bits = chosen.tag_bits;
		all.tag = chosen.tag;
		all.first_generation = chosen.first_generation;
		all.memory = chosen.memory;
		all.memory_size = chosen.memory_size;
		all.allocate = chosen.allocate;
		all.deallocate = chosen.deallocate;
		all.report = chosen.report;
		all.backlog_limit = chosen.backlog_limit;
		return all;
	}

	/* A table has fewer than 2^32 slots. */
	static std::size_t to_size(std::uint64_t count) noexcept
	{
		return static_cast<std::uint32_t>(count);
	}

	static handle<T> checked(emplace_result<T> result)
	{
		detail::succeeded(result.status());
		return result;
	}

	template <class Arguments, std::size_t... I>
	bool modify_all(Arguments arguments, std::index_sequence<I...>)
	{
		static_assert(sizeof...(I) <= HANTAB_MODIFY_MAX, "too many entries at once");
		const hantab_handle handles[] = { handle<T>(std::get<I>(arguments)).bits()... };
		detail::callback call(std::get<sizeof...(I)>(arguments));
		hantab_status status = hantab_modify_many(native_, handles, sizeof...(I),
							  call.template with_many<T, I...>, &call);

		/* Naming an entry twice is a misuse, but two null or stale handles are ordinary. */
		if (status == HANTAB_EINVAL && !(hantab_contains(native_, handles[I]) && ...))
			return false;
		return call.finish(status);
	}

	hantab *native_ = nullptr;
	bool is_heapless_ = false; /* then no orphan: its memory may be gone before that is freed */
};
} // namespace hantabxx

namespace std
{
template <class T> struct hash<hantabxx::handle<T>> {
	size_t operator()(hantabxx::handle<T> entry) const noexcept
	{
		return hash<uint64_t>()(entry.bits());
	}
};

template <class T> struct hash<hantabxx::ref<T>> {
	size_t operator()(const hantabxx::ref<T> &held) const noexcept
	{
		return hash<T *>()(held.get());
	}
};

template <> struct is_error_code_enum<hantab_status> : true_type {
};
} // namespace std

/* Beside hantab_status, where std::error_code looks for it. */
inline std::error_code make_error_code(hantab_status status) noexcept
{
	return { static_cast<int>(status), hantabxx::category() };
}

#undef HANTAB_SHARED_
#undef HANTAB_LOCAL_
#undef HANTAB_FORCE_INLINE_

#endif
