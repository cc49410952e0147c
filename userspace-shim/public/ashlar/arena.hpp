/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Arenas for C++11; the memory resource needs C++17. Exceptions are optional. */
#ifndef ASHLAR_ARENA_HPP
#define ASHLAR_ARENA_HPP

#include <ashlar/arena.h>
#include <ashlar/saved.h>

#include <cerrno>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <type_traits>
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
			"ashlar: bad arena, name, flags, buffer or alignment");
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

template <typename T, typename... Args>
T *construct(std::true_type, void *place, Args &&...args)
{
	return ::new (place) T(std::forward<Args>(args)...);
}

/* An aggregate. Forwarding hides that 0 fits a size_t, so allow what C++20 does. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnarrowing"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
template <typename T, typename... Args>
T *construct(std::false_type, void *place, Args &&...args)
{
	return ::new (place) T{ std::forward<Args>(args)... };
}
#pragma GCC diagnostic pop

template <typename T> void destroy(void *object) noexcept
{
	static_cast<T *>(object)->~T();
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

	/* Takes over one from the C functions. It may be null, and then this is. */
	static arena adopt(ashlar_arena *owned) noexcept
	{
		return arena(adopting(), owned);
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
		return detail::construct<T>(std::is_constructible<T, Args...>(),
					    allocate(sizeof(T), alignof(T)),
					    std::forward<Args>(args)...);
	}

	/* The object's destructor is one of the arena's cleanups. */
	template <typename T, typename... Args> T *make_owned(Args &&...args)
	{
		using plain = typename std::remove_cv<T>::type;
		plain *object = make<plain>(std::forward<Args>(args)...);

		if (std::is_trivially_destructible<T>::value)
			return object;
		if (int error = ashlar_arena_add_cleanup(
			    raw, detail::destroy<plain>, object)) {
			detail::destroy<plain>(object);
			errno = -error;
			detail::fail();
		}
		return object;
	}

	void reset() noexcept
	{
		ashlar_arena_reset(raw);
	}

private:
	struct adopting {
	};

	arena(adopting, ashlar_arena *owned) noexcept : raw(owned)
	{
	}

	ashlar_arena *raw;
};

/*
 * A standard allocator on an arena, which it does not own. A container keeps its
 * arena when it is assigned to, so that it never points into a shorter-lived one.
 */
template <typename T> class allocator
{
public:
	using value_type = T;
	using propagate_on_container_swap = std::true_type;

	allocator(ashlar_arena *source) noexcept : raw(source)
	{
	}

	allocator(const arena &source) noexcept : raw(source)
	{
	}

	allocator(arena &&) = delete;

	template <typename U>
	allocator(const allocator<U> &other) noexcept : raw(other.source())
	{
	}

	T *allocate(std::size_t count)
	{
		return static_cast<T *>(detail::or_fail(
			ashlar_arena_alloc_array(raw, count, sizeof(T),
						 alignof(T))));
	}

	/* Containers may die after a rewind, when the bytes are another's. */
	void deallocate(T *, std::size_t) noexcept
	{
	}

	ashlar_arena *source() const noexcept
	{
		return raw;
	}

private:
	ashlar_arena *raw;
};

template <typename T, typename U>
bool operator==(const allocator<T> &a, const allocator<U> &b) noexcept
{
	return a.source() == b.source();
}

template <typename T, typename U>
bool operator!=(const allocator<T> &a, const allocator<U> &b) noexcept
{
	return !(a == b);
}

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

	/* As in allocator. */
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
