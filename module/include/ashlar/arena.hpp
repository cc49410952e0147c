/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Arenas for C++11; the memory resource needs C++17. Exceptions are optional. */
#ifndef ASHLAR_ARENA_HPP
#define ASHLAR_ARENA_HPP

#include <ashlar/arena.h>
#include <ashlar/saved.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>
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

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnarrowing"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
template <typename T, typename... Args>
T *construct(std::true_type, void *place, Args &&...args)
{
	return ::new (place) T(std::forward<Args>(args)...);
}

/* An aggregate. Forwarding hides that 0 fits a size_t, so allow what C++20 does. */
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

/* Makes a template apply only to the types that satisfy a condition. */
template <bool condition>
using only_if = typename std::enable_if<condition, int>::type;

template <typename T, typename U>
using same_but_for_cv = std::is_same<typename std::remove_cv<T>::type, U>;

/* The memory for operator new, every result of which has to be distinct. */
inline void *allocate_distinct(ashlar_arena *from, std::size_t size,
			       std::size_t align)
{
	return or_fail(ashlar_arena_alloc(from, size ? size : 1, align));
}

/*
 * The alignment for an operator new that is told none. That of a type divides its
 * size. Before C++17, over-aligned types come here too, and get up to 4096.
 */
constexpr std::size_t alignment_for(std::size_t size)
{
#ifdef __cpp_aligned_new
	return (size | 16) & -(size | 16);
#else
	return (size | 4096) & -(size | 4096);
#endif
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

	/*
	 * A char * may be a name or a buffer. It is a name if the number can only be
	 * flags, all of which together are far less than the smallest buffer.
	 */
	template <typename Char, typename Number,
		  detail::only_if<std::is_same<Char, char>::value> = 0>
	arena(Char *name_or_buffer, Number flags_or_size)
	    : arena(are_flags(flags_or_size) ?
			    arena(static_cast<const char *>(name_or_buffer),
				  static_cast<unsigned int>(flags_or_size)) :
			    arena(static_cast<void *>(name_or_buffer),
				  static_cast<std::size_t>(flags_or_size)))
	{
	}

	/* Another arena is no buffer. Allocate one from it. */
	template <typename T,
		  detail::only_if<std::is_same<T, ashlar_arena>::value ||
				  std::is_same<T, arena>::value> = 0>
	arena(T *, std::size_t, unsigned int = 0) = delete;

	/* Takes over one from the C functions. It may be null, and then this is. */
	static arena adopt(ashlar_arena *owned) noexcept
	{
		return arena(adopting(), owned);
	}

	/* Hands it over to the C functions, and leaves this null. */
	ashlar_arena *release() noexcept
	{
		ashlar_arena *owned = raw;

		raw = nullptr;
		return owned;
	}

	/* Either would destroy the arena twice, unless release() comes first. */
	static arena adopt(const arena &) = delete;
	friend void ashlar_arena_destroy(const arena &) = delete;

	arena(arena &&other) noexcept : raw(other.release())
	{
	}

	arena &operator=(arena &&other) noexcept
	{
		arena old(std::move(other));

		std::swap(raw, old.raw);
		return *this;
	}

	~arena()
	{
		::ashlar_arena_destroy(raw);
	}

	/*
	 * Being a template, this gives no other pointer: as a void *, the arena could
	 * be freed or overwritten. The pointer from a temporary would dangle.
	 */
	template <typename T, detail::only_if<detail::same_but_for_cv<
				      T, ashlar_arena>::value> = 0>
	operator T *() const & noexcept
	{
		return raw;
	}

	template <typename T, detail::only_if<detail::same_but_for_cv<
				      T, ashlar_arena>::value> = 0>
	operator T *() const && = delete;

	/* Being a template, this gives no number. */
	template <typename T, detail::only_if<std::is_same<T, bool>::value> = 0>
	operator T() const noexcept
	{
		return raw != nullptr;
	}

	friend bool operator==(const arena &a, const arena &b) noexcept
	{
		return a.raw == b.raw;
	}

	friend bool operator==(const arena &a, std::nullptr_t) noexcept
	{
		return !a.raw;
	}

	friend bool operator==(std::nullptr_t, const arena &b) noexcept
	{
		return !b.raw;
	}

	friend bool operator!=(const arena &a, const arena &b) noexcept
	{
		return a.raw != b.raw;
	}

	friend bool operator!=(const arena &a, std::nullptr_t) noexcept
	{
		return a.raw;
	}

	friend bool operator!=(std::nullptr_t, const arena &b) noexcept
	{
		return b.raw;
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

	/* The elements are value-initialised. Their destructors are never run. */
	template <typename T> T *make_array(std::size_t count)
	{
		void *array = room_for<T>(count);

		for (std::size_t i = 0; i < count; i++)
			::new (element<T>(array, i)) T();
		return static_cast<T *>(array);
	}

	/* The destructors of the copies are never run. */
	template <typename T> T *copy_array(const T *source, std::size_t count)
	{
		void *array = room_for<T>(count);

		for (std::size_t i = 0; i < count; i++)
			::new (element<T>(array, i)) T(source[i]);
		return static_cast<T *>(array);
	}

	/* The bytes may contain NULs, and the copy has one more at its end. */
	char *copy_string(const char *bytes, std::size_t length)
	{
		/* The largest length must fail, and not wrap to 0. */
		std::size_t size = length + 1 ? length + 1 : length;
		char *copy = static_cast<char *>(allocate(size, 1));

		if (length)
			std::memcpy(copy, bytes, length);
		copy[length] = '\0';
		return copy;
	}

	char *copy_string(const char *text)
	{
		return detail::or_fail(ashlar_arena_strdup(raw, text));
	}

	/* For std::string, std::string_view, llvm::StringRef and their like. */
	template <typename String>
	auto copy_string(const String &text)
		-> decltype(copy_string(text.data(), text.size()))
	{
		return copy_string(text.data(), text.size());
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

	/* What sizeof gives is never taken for flags. */
	template <typename Number> static bool are_flags(Number number)
	{
		return sizeof(Number) < sizeof(std::size_t) &&
		       static_cast<std::size_t>(number) <=
			       (ASHLAR_ARENA_CONCURRENT | ASHLAR_ARENA_SHARED |
				ASHLAR_ARENA_SAVABLE);
	}

	template <typename T> void *room_for(std::size_t count)
	{
		return detail::or_fail(ashlar_arena_alloc_array(
			raw, count, sizeof(T), alignof(T)));
	}

	template <typename T> static void *element(void *array, std::size_t i)
	{
		return static_cast<char *>(array) + i * sizeof(T);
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
		return detail::allocate_distinct(raw, size, align);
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

/*
 * "new (arena) T" and "new (arena) T[n]", for an ashlar::arena or the C pointer.
 * Destructors are never run, and the result must not be deleted.
 */
inline void *operator new(std::size_t size, ashlar_arena *from)
{
	return ashlar::detail::allocate_distinct(
		from, size, ashlar::detail::alignment_for(size));
}

inline void *operator new[](std::size_t size, ashlar_arena *from)
{
	return operator new(size, from);
}

/* If a constructor throws, its memory lies idle until a rewind. */
inline void operator delete(void *, ashlar_arena *) noexcept
{
}

inline void operator delete[](void *, ashlar_arena *) noexcept
{
}

#ifdef __cpp_aligned_new
inline void *operator new(std::size_t size, std::align_val_t align,
			  ashlar_arena *from)
{
	return ashlar::detail::allocate_distinct(
		from, size, static_cast<std::size_t>(align));
}

inline void *operator new[](std::size_t size, std::align_val_t align,
			    ashlar_arena *from)
{
	return operator new(size, align, from);
}

inline void operator delete(void *, std::align_val_t, ashlar_arena *) noexcept
{
}

inline void operator delete[](void *, std::align_val_t, ashlar_arena *) noexcept
{
}
#endif

/* "new (&arena) T" would overwrite the arena. To mean that, cast to void *. */
template <typename T,
	  ashlar::detail::only_if<std::is_same<T, ashlar::arena>::value> = 0>
void *operator new(std::size_t, T *) = delete;

template <typename T,
	  ashlar::detail::only_if<std::is_same<T, ashlar::arena>::value> = 0>
void *operator new[](std::size_t, T *) = delete;

#endif /* ASHLAR_ARENA_HPP */
