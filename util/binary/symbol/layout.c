/*
 * Tools such as patchelf keep a build id and move the code within the file. So the copy at hand may
 * have the code at another offset than the one that ran, which only the mapping tells.
 */
#include "arch/isa.h"
#include "binary/symbol/loaders.h"

struct page_range {
	u64 start, end;
};

static struct page_range pages_around(u64 start, u64 size, u64 page)
{
	return (struct page_range){ start / page * page, ALIGN_UP(start + size, page) };
}

/* A program that is not relocated runs at its link-time addresses. */
static bool shift_by_address(const struct dso *dso, const struct elf_file *file, u64 *shift)
{
	u64 last = dso->code_address + dso->code_size - 1;

	vec_for_each(segment, &file->segments) {
		struct page_range pages =
			pages_around(segment->address, segment->file_size, SMALLEST_PAGE);

		if (file->header.e_type != ET_EXEC || !segment->executable || last < pages.start ||
		    dso->code_address >= pages.end)
			continue;
		*shift = dso->code_address - segment->address + segment->file_offset -
			 dso->code_offset;
		return true;
	}
	return false;
}

/* A loader may map the whole image at once, and a change of protection leaves part of the code. */
static bool has_same_offsets(const struct dso *dso, const struct elf_file *file, u64 page)
{
	u64 start = dso->code_offset, end = start + dso->code_size;

	vec_for_each(segment, &file->segments) {
		struct page_range pages =
			pages_around(segment->file_offset, segment->file_size, page);

		if (segment->executable && ((start >= pages.start && end <= pages.end) ||
					    (start <= pages.start && end >= pages.end)))
			return true;
		/* An old personality makes whatever can be read executable. */
		if (!start && !pages.start && end == pages.end)
			return true;
	}
	return false;
}

static bool shift_by_size(const struct dso *dso, const struct elf_file *file, u64 page, u64 *shift)
{
	size_t matches = 0;

	vec_for_each(segment, &file->segments) {
		struct page_range pages =
			pages_around(segment->file_offset, segment->file_size, page);

		if (segment->executable && pages.end - pages.start == dso->code_size) {
			*shift = pages.start - dso->code_offset;
			matches++;
		}
	}
	return matches == 1;
}

bool dso__find_offset_shift(const struct dso *dso, const struct elf_file *file, u64 *shift)
{
	u64 alignment = dso->code_address | dso->code_offset | dso->code_size;

	*shift = 0;
	/* Only a build id leaves the layout open, and only the kernel maps whole pages. */
	if (dso->kind != DSO_FILE || !dso->build_id.size || !dso->code_size || !file->has_code ||
	    !file->segments.len || alignment % SMALLEST_PAGE || shift_by_address(dso, file, shift))
		return true;
	for_each_page_size(page) {
		if (alignment % page == 0 && has_same_offsets(dso, file, page))
			return true;
	}
	for_each_page_size(page) {
		if (alignment % page == 0 && shift_by_size(dso, file, page, shift))
			return true;
	}
	*shift = 0;
	return false;
}
