/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Arenas for C++11; the memory resource needs C++17. Exceptions are optional. */
#ifndef ASHLAR_ARENA_HPP
#define ASHLAR_ARENA_HPP

#include <ashlar/arena.h>

#include <cerrno>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <utility>
#if __cplusplus >= 201703L && __has_include(<memory_resource>)
#include <memory_resource>
#define ASHLAR_HAS_ARENA_RESOURCE 1
#endif

namespace ashlar
{

namespace detail
{

[[noreturn]] inline void fail()
{
#ifdef __cpp_exceptions
	if (errno == EINVAL)
		throw std::invalid_argument(
			"ashlar: bad arena name, flags, buffer or alignment");
	throw std::bad_alloc();
#else
	std::abort();
#endif
}

template <typename T> T *or_fail(T *p)
{
	if (!p)
		fail();
	return p;
}

} // namespace detail

/* Owns an arena, and converts to it for the C functions. */
class arena
{
public:
	explicit arena(const char *name = "arena", unsigned int flags = 0)
	    : raw(detail::or_fail(ashlar_arena_create(name, flags, ASHLAR_GFP)))
	{
	}

	arena(void *buffer, std::size_t size, unsigned int flags = 0)
	    : raw(detail::or_fail(ashlar_arena_create_in(buffer, size, flags)))
	{
	}

	/* Or a char buffer would pass for a name, and its size for flags. */
	arena(char *buffer, std::size_t size, unsigned int flags = 0)
	    : arena(static_cast<void *>(buffer), size, flags)
	{
	}

	arena(arena &&other) noexcept : raw(other.raw)
	{
		other.raw = nullptr;
	}

	arena &operator=(arena &&other) noexcept
	{
		arena old(std::move(other));

		std::swap(raw, old.raw);
		return *this;
	}

	~arena()
	{
		ashlar_arena_destroy(raw);
	}

	operator ashlar_arena *() const noexcept
	{
		return raw;
	}

	void *allocate(std::size_t size, std::size_t align = 0)
	{
		return detail::or_fail(ashlar_arena_alloc(raw, size, align));
	}

	/* The object's destructor is never run. */
	template <typename T, typename... Args> T *make(Args &&...args)
	{
		return ::new (allocate(sizeof(T), alignof(T)))
			T(std::forward<Args>(args)...);
	}

	void reset() noexcept
	{
		ashlar_arena_reset(raw);
	}

private:
	ashlar_arena *raw;
};

/* At its end, frees all that the arena gave out during its life. */
class arena_scope
{
public:
	explicit arena_scope(ashlar_arena *target) noexcept
	    : raw(target), mark(ashlar_arena_mark(target))
	{
	}

	arena_scope(const arena_scope &) = delete;
	arena_scope &operator=(const arena_scope &) = delete;

	~arena_scope()
	{
		ashlar_arena_rewind(raw, mark);
	}

private:
	ashlar_arena *raw;
	ashlar_mark mark;
};

#ifdef ASHLAR_HAS_ARENA_RESOURCE
/* Lets std::pmr containers allocate from an arena, which it does not own. */
class arena_resource final : public std::pmr::memory_resource
{
public:
	explicit arena_resource(ashlar_arena *source) noexcept : raw(source)
	{
	}

private:
	void *do_allocate(std::size_t size, std::size_t align) override
	{
		/* As with operator new, each result is distinct. */
		return detail::or_fail(
			ashlar_arena_alloc(raw, size ? size : 1, align));
	}

	/* Containers may die after a rewind, when the bytes are another's. */
	void do_deallocate(void *, std::size_t, std::size_t) override
	{
	}

	bool do_is_equal(const memory_resource &other) const noexcept override
	{
		return this == &other;
	}

	ashlar_arena *raw;
};
#endif

} // namespace ashlar

#endif /* ASHLAR_ARENA_HPP */
