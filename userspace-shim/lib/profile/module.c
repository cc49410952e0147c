// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The sections that clang counts in, and the runtime's view of them. */
#include "../format/file-map.h"
#include "module.h"
#include "runtime.h"

/* The largest page that the architecture's kernels use. */
#ifdef __x86_64__
#define MAX_PAGE_SIZE 4096
#else
#define MAX_PAGE_SIZE 65536
#endif

#define STRING(x) #x
#define ALIGN_TO(bytes) ".balign " STRING(bytes) "\n"

/*
 * An empty, aligned piece makes the linker start @section on a page. When it
 * is the last piece, it ends the section on one too. When it is the first, as
 * under link-time optimisation, @fence is placed next and takes a new page.
 * The fence refers to the piece, which keeps it from --gc-sections.
 */
/* clang-format off */
#define OWN_PAGES(section, fence)                             \
	".pushsection " section ", \"aw\", %progbits\n"       \
	ALIGN_TO(MAX_PAGE_SIZE)                               \
	"1:\n"                                                \
	".popsection\n"                                       \
	".pushsection " fence "_page, \"aw\", %progbits\n"    \
	ALIGN_TO(MAX_PAGE_SIZE)                               \
	".globl " fence "\n"                                  \
	".hidden " fence "\n" fence ": .long 1b - .\n"        \
	".popsection\n"
/* clang-format on */

asm(OWN_PAGES("__llvm_prf_cnts", "ashlar_counters_fence"));
asm(OWN_PAGES("__llvm_prf_bits", "ashlar_bitmap_fence"));

static bool owns_pages(const char *start, const char *end, const char *fence)
{
	size_t page_size = getpagesize();
	size_t slack = -(uintptr_t)end % page_size;

	if (start == end)
		return true;
	if ((uintptr_t)start % page_size)
		return false;
	if (!slack)
		return true;
	/*
	 * Linked between instrumented objects, the fence follows the function
	 * records too, and they are not all zeroes.
	 */
	if (fence < end || fence - end >= MAX_PAGE_SIZE)
		return false;
	while (end < fence)
		if (*end++)
			return false;
	return true;
}

bool ashlar_module_is_aligned(void)
{
	return owns_pages(__llvm_profile_begin_counters(),
			  __llvm_profile_end_counters(),
			  ashlar_counters_fence) &&
	       owns_pages(__llvm_profile_begin_bitmap(),
			  __llvm_profile_end_bitmap(), ashlar_bitmap_fence);
}

static int back(char *start, char *end, int fd, size_t offset)
{
	return file_back_pages(start, round_up(end - start, getpagesize()), fd,
			       offset);
}

static int back_sections(int fd, size_t counters, size_t bitmap)
{
	int error = back(__llvm_profile_begin_counters(),
			 __llvm_profile_end_counters(), fd, counters);

	if (error)
		return error;
	return back(__llvm_profile_begin_bitmap(), __llvm_profile_end_bitmap(),
		    fd, bitmap);
}

int ashlar_module_unmap(void)
{
	return back_sections(-1, 0, 0);
}

int ashlar_module_map(int fd, const struct raw_part *part)
{
	int error = back_sections(fd, part->counters, part->bitmap);

	if (error)
		ashlar_module_unmap();
	return error;
}

uint64_t ashlar_module_version(void)
{
	return __llvm_profile_get_version();
}

static void fill(char *start, char *end, char value)
{
	if (start != end)
		memset(start, value, end - start);
}

void ashlar_module_blank(void)
{
	fill(__llvm_profile_begin_counters(), __llvm_profile_end_counters(),
	     raw_unreached(ashlar_module_version()));
	fill(__llvm_profile_begin_bitmap(), __llvm_profile_end_bitmap(), 0);
}

static uint32_t write_chunks(struct llvm_writer *writer,
			     struct llvm_chunk *chunks, uint32_t count)
{
	struct buffer *out = writer->context;

	for (uint32_t i = 0; i < count; i++)
		buffer_add(out, chunks[i].bytes,
			   chunks[i].size * chunks[i].count);
	return out->failed;
}

void ashlar_module_image(struct buffer *out, bool values)
{
	struct llvm_writer writer = { .write = write_chunks, .context = out };
	size_t start = out->size;

	if (lprofWriteData(&writer, values ? lprofGetVPDataReader() : NULL, 0))
		out->failed = true;
	if (!values)
		ashlar_raw_add_empty_values(out, start);
}

bool ashlar_module_absorb(const struct raw_part *part)
{
	const char *profile = part->file + part->start;
	size_t size = part->end - part->start;
	struct buffer packed = {};

	if (__llvm_profile_check_compatibility(profile, size))
		return false;
	/* The runtime's merge takes no notice of the padding fields. */
	if (raw_is_paged(part)) {
		ashlar_raw_copy(&packed, part, 0, 0);
		if (packed.failed) {
			buffer_free(&packed);
			return false;
		}
		profile = packed.bytes;
		size = packed.size;
	}
	VPMergeHook = lprofMergeValueProfData;
	__llvm_profile_merge_from_buffer(profile, size);
	buffer_free(&packed);
	return true;
}
