/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* An arena for LLVM's containers. This needs LLVM's headers and its Support library. */
#ifndef ASHLAR_LLVM_HPP
#define ASHLAR_LLVM_HPP

#include <ashlar/arena.hpp>

#include <cstddef>
#include <llvm/Support/Alignment.h>
#include <llvm/Support/AllocatorBase.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

namespace ashlar
{

/*
 * Takes the place of llvm::BumpPtrAllocator. Like that, it has no memory until it
 * is used, can be used again after a move, and reports a failure to LLVM.
 */
class llvm_allocator : public llvm::AllocatorBase<llvm_allocator>
{
public:
	llvm_allocator() noexcept : owned(arena::adopt(nullptr))
	{
	}

	/* For an arena with a name, a limit or flags. */
	explicit llvm_allocator(arena &&given) noexcept
	    : owned(std::move(given))
	{
	}

	/* For the C functions. */
	ashlar_arena *get()
	{
		if (LLVM_UNLIKELY(!owned))
			create();
		return owned;
	}

	LLVM_ATTRIBUTE_RETURNS_NONNULL void *Allocate(std::size_t size,
						      std::size_t align)
	{
		return checked(ashlar_arena_alloc(get(), size, align));
	}

	LLVM_ATTRIBUTE_RETURNS_NONNULL void *Allocate(std::size_t size,
						      llvm::Align align)
	{
		return Allocate(size, static_cast<std::size_t>(align.value()));
	}

	void Deallocate(const void *, std::size_t, std::size_t)
	{
	}

	using AllocatorBase::Allocate;
	using AllocatorBase::Deallocate;

	void Reset()
	{
		if (owned)
			owned.reset();
	}

	std::size_t getBytesAllocated() const
	{
		return owned ? ashlar_arena_used(owned) : 0;
	}

	std::size_t getTotalMemory() const
	{
		return owned ? ashlar_arena_reserved(owned) : 0;
	}

	void PrintStats() const
	{
		llvm::errs() << "Ashlar arena: " << getBytesAllocated()
			     << " bytes used of " << getTotalMemory() << '\n';
	}

private:
	template <typename T> static T *checked(T *p)
	{
		if (LLVM_UNLIKELY(!p))
			llvm::report_bad_alloc_error("Ashlar arena: no memory");
		return p;
	}

	LLVM_ATTRIBUTE_NOINLINE void create()
	{
		owned = arena::adopt(
			checked(ashlar_arena_create("llvm", 0, ASHLAR_GFP)));
	}

	arena owned;
};

} // namespace ashlar

/* For "new (allocator) T" and "new (allocator) T[n]". */
inline void *operator new(std::size_t size, ashlar::llvm_allocator &allocator)
{
	return allocator.Allocate(size, ashlar::detail::alignment_for(size));
}

inline void *operator new[](std::size_t size, ashlar::llvm_allocator &allocator)
{
	return operator new(size, allocator);
}

inline void operator delete(void *, ashlar::llvm_allocator &) noexcept
{
}

inline void operator delete[](void *, ashlar::llvm_allocator &) noexcept
{
}

#ifdef __cpp_aligned_new
inline void *operator new(std::size_t size, std::align_val_t align,
			  ashlar::llvm_allocator &allocator)
{
	return allocator.Allocate(size, static_cast<std::size_t>(align));
}

inline void *operator new[](std::size_t size, std::align_val_t align,
			    ashlar::llvm_allocator &allocator)
{
	return operator new(size, align, allocator);
}

inline void operator delete(void *, std::align_val_t,
			    ashlar::llvm_allocator &) noexcept
{
}

inline void operator delete[](void *, std::align_val_t,
			      ashlar::llvm_allocator &) noexcept
{
}
#endif

#endif /* ASHLAR_LLVM_HPP */
