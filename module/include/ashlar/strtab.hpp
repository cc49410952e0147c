/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Interning for C++17. Both classes are one pointer, and can be saved in an arena. */
#ifndef ASHLAR_STRTAB_HPP
#define ASHLAR_STRTAB_HPP

#include <ashlar/arena.hpp>
#include <ashlar/strtab.h>

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <iterator>
#include <string_view>

namespace ashlar
{

/*
 * An interned name, or none. Those of one table are equal if their bytes are. Names
 * sort by their bytes, and none comes before all, even the empty string.
 */
class name
{
	template <typename T>
	static constexpr bool is_text =
		std::is_convertible_v<const T &, std::string_view> &&
		!std::is_null_pointer_v<T>;

	template <typename A, typename B>
	using if_comparable =
		detail::only_if<(std::is_same_v<A, name> && is_text<B>) ||
				(std::is_same_v<B, name> && is_text<A>)>;

public:
	name() noexcept = default;

	/* It is a template only so that an array does not prefer it to the next. */
	template <typename = void>
	explicit name(const char *interned) noexcept : raw(interned)
	{
	}

	/* A literal or a buffer is not interned, and has no length before it. */
	template <std::size_t size>
	explicit name(const char (&)[size]) = delete;

	explicit operator bool() const noexcept
	{
		return raw;
	}

	const char *c_str() const noexcept
	{
		return raw;
	}

	std::string_view view() const noexcept
	{
		return { raw, raw ? ashlar_interned_len(raw) : 0 };
	}

	operator std::string_view() const noexcept
	{
		return view();
	}

	std::uint32_t id() const noexcept
	{
		return ashlar_interned_id(raw);
	}

	/* The user's word. */
	void *&data() const noexcept
	{
		return *ashlar_interned_data(raw);
	}

	friend bool operator==(name a, name b) noexcept
	{
		return a.raw == b.raw;
	}

	friend bool operator!=(name a, name b) noexcept
	{
		return a.raw != b.raw;
	}

	/* These compare bytes, with a string on either side or with another name. */
	template <typename A, typename B, if_comparable<A, B> = 0>
	friend bool operator==(const A &a, const B &b) noexcept
	{
		return compare(a, b) == 0;
	}

	template <typename A, typename B, if_comparable<A, B> = 0>
	friend bool operator!=(const A &a, const B &b) noexcept
	{
		return compare(a, b) != 0;
	}

	template <typename A, typename B, if_comparable<A, B> = 0>
	friend bool operator<(const A &a, const B &b) noexcept
	{
		return compare(a, b) < 0;
	}

	template <typename A, typename B, if_comparable<A, B> = 0>
	friend bool operator<=(const A &a, const B &b) noexcept
	{
		return compare(a, b) <= 0;
	}

	template <typename A, typename B, if_comparable<A, B> = 0>
	friend bool operator>(const A &a, const B &b) noexcept
	{
		return compare(a, b) > 0;
	}

	template <typename A, typename B, if_comparable<A, B> = 0>
	friend bool operator>=(const A &a, const B &b) noexcept
	{
		return compare(a, b) >= 0;
	}

	template <typename Traits>
	friend std::basic_ostream<char, Traits> &
	operator<<(std::basic_ostream<char, Traits> &out, name n)
	{
		return out << n.view();
	}

private:
	static bool is_none(name n) noexcept
	{
		return !n;
	}

	template <typename Text> static bool is_none(const Text &) noexcept
	{
		return false;
	}

	template <typename A, typename B>
	static int compare(const A &a, const B &b) noexcept
	{
		if (is_none(a) || is_none(b))
			return is_none(b) - is_none(a);
		return std::string_view(a).compare(std::string_view(b));
	}

	const char *raw = nullptr;
};

/* Refers to a table, which belongs to its arena. Copies refer to the same one. */
class strtab
{
public:
	/* Goes through the ids. Interning does not disturb it. */
	class iterator
	{
	public:
		using iterator_category = std::input_iterator_tag;
		using value_type = name;
		using difference_type = std::ptrdiff_t;
		using pointer = void;
		using reference = name;

		iterator() noexcept = default;

		name operator*() const noexcept
		{
			return name(ashlar_strtab_name(table, id));
		}

		iterator &operator++() noexcept
		{
			id++;
			return *this;
		}

		iterator operator++(int) noexcept
		{
			return iterator(table, id++);
		}

		friend bool operator==(iterator a, iterator b) noexcept
		{
			return a.id == b.id;
		}

		friend bool operator!=(iterator a, iterator b) noexcept
		{
			return a.id != b.id;
		}

	private:
		friend class strtab;

		iterator(const ashlar_strtab *of, std::uint32_t at) noexcept
		    : table(of), id(at)
		{
		}

		const ashlar_strtab *table = nullptr;
		std::uint32_t id = 0;
	};

	/* Makes a new table. */
	explicit strtab(ashlar_arena *home)
	    : raw(detail::or_fail(ashlar_strtab_create(home)))
	{
	}

	explicit strtab(ashlar_strtab *existing) noexcept : raw(existing)
	{
	}

	ashlar_strtab *get() const noexcept
	{
		return raw;
	}

	name intern(std::string_view text)
	{
		return name(detail::or_fail(
			ashlar_intern(raw, text.data(), text.size())));
	}

	/* None if it has not been interned. */
	name find(std::string_view text) const noexcept
	{
		return name(ashlar_strtab_find(raw, text.data(), text.size()));
	}

	/* None past the last. */
	name operator[](std::uint32_t id) const noexcept
	{
		return name(ashlar_strtab_name(raw, id));
	}

	std::uint32_t size() const noexcept
	{
		return ashlar_strtab_count(raw);
	}

	iterator begin() const noexcept
	{
		return iterator(raw, 0);
	}

	iterator end() const noexcept
	{
		return iterator(raw, size());
	}

private:
	ashlar_strtab *raw;
};

} // namespace ashlar

template <> struct std::hash<ashlar::name> {
	std::size_t operator()(ashlar::name name) const noexcept
	{
		return std::hash<const char *>()(name.c_str());
	}
};

#endif /* ASHLAR_STRTAB_HPP */
