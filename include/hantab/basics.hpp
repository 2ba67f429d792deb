/*
 * Part of <hantab.hpp>: handles, sections, options and timeouts.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_BASICS_HPP
#define HANTAB_BASICS_HPP

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "../hantab.h"

/* For what all of a program's shared objects must have in common, even if they hide the rest. */
#define HANTAB_SHARED_ __attribute__((visibility("default")))
/* For what must call the same copy of the library as its caller does. */
#define HANTAB_LOCAL_ __attribute__((visibility("hidden")))
/* For wrappers of C's inline paths, which compilers would find too large to inline again. */
#define HANTAB_FORCE_INLINE_ __attribute__((always_inline))

namespace hantabxx
{
namespace detail
{
enum class kind {
	values,
	counted,
	pointers
};

template <class T, kind Kind> class basic_table;
} // namespace detail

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
	template <class, detail::kind> friend class detail::basic_table;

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

} // namespace detail
} // namespace hantabxx

namespace std
{
template <class T> struct hash<hantabxx::handle<T>> {
	size_t operator()(hantabxx::handle<T> entry) const noexcept
	{
		return hash<uint64_t>()(entry.bits());
	}
};
} // namespace std

#endif
