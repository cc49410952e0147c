/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Interning for C++17. Both classes are one pointer, and can be saved in an arena. */
#ifndef ASHLAR_STRTAB_HPP
#define ASHLAR_STRTAB_HPP

#include <ashlar/arena.hpp>
#include <ashlar/strtab.h>

#include <cstdint>
#include <functional>
#include <iterator>
#include <string_view>

namespace ashlar
{

/* An interned name, or none. Those of one table are equal if their bytes are. */
class name
{
public:
	name() noexcept = default;

	explicit name(const char *interned) noexcept : raw(interned)
	{
	}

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

private:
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
