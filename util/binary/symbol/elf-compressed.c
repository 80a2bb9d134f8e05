/* ELF files and sections that are stored compressed. */
#include <endian.h>
#include <errno.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "base/file.h"
#include "binary/symbol/elf-file.h"

#define COMPRESSED_WITH_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older headers lack */
#define STEP (256UL << 10)
#define LARGEST_FILE (1UL << 30)
#define XZ_MEMORY_LIMIT (256UL << 20)
#define MOST_DEFLATE_RATIO 1032
#define XZ_MAGIC 0xfd37
#define ZSTD_MAGIC 0x28b5
#define GZIP_MAGIC 0x1f8b

static bool expand_xz(const u8 *bytes, size_t size, struct strbuf *out)
{
	lzma_stream stream = { .next_in = bytes, .avail_in = size };
	lzma_ret result = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);

	while (result == LZMA_OK && out->len < LARGEST_FILE) {
		stream.next_out = (u8 *)strbuf__reserve(out, STEP);
		stream.avail_out = STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		strbuf__set_len(out, stream.total_out);
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END;
}

/* Three times as fast as zlib, which libelf would use. The C library's take 70 ms with that. */
static bool expand_deflate(__typeof__(libdeflate_zlib_decompress) *decompress, const u8 *bytes,
			   size_t size, u64 expected, struct strbuf *out)
{
	struct libdeflate_decompressor *decompressor;
	bool is_whole;

	if (expected / MOST_DEFLATE_RATIO > size)
		return false;
	decompressor = libdeflate_alloc_decompressor();
	is_whole =
		decompressor && decompress(decompressor, bytes, size, strbuf__extend(out, expected),
					   expected, NULL) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(decompressor);
	return is_whole;
}

static bool expand_zstd(const u8 *bytes, size_t size, u64 limit, struct strbuf *out)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	ZSTD_inBuffer input = { bytes, size, 0 };
	bool has_more = context != NULL;
	size_t unfinished = 1;

	while (has_more && out->len <= limit) {
		ZSTD_outBuffer output = { strbuf__reserve(out, STEP), STEP, 0 };

		unfinished = ZSTD_decompressStream(context, &output, &input);
		strbuf__set_len(out, out->len + output.pos);
		has_more = !ZSTD_isError(unfinished) &&
			   (input.pos < size || (unfinished && output.pos == STEP));
	}
	ZSTD_freeDCtx(context);
	return !has_more && !unfinished;
}

static struct elf_file *open_compressed(const u8 *bytes, size_t size, const char *name)
{
	u32 magic = size < sizeof(u32) ? 0 : be32toh(load_u32(bytes)) >> 16;
	/* A gzip file ends with the size of its contents. */
	u32 gzip_size = magic == GZIP_MAGIC ? le32toh(load_u32(bytes + size - sizeof(u32))) : 0;
	STRBUF(image);

	if ((magic == XZ_MAGIC && expand_xz(bytes, size, &image)) ||
	    (magic == ZSTD_MAGIC && expand_zstd(bytes, size, LARGEST_FILE, &image)) ||
	    (gzip_size && gzip_size <= LARGEST_FILE &&
	     expand_deflate(libdeflate_gzip_decompress, bytes, size, gzip_size, &image)))
		return elf_file__from_memory(&image, name);
	errno = ENOEXEC;
	return NULL;
}

struct elf_file *elf_file__open_minidebuginfo(const struct elf_file *file)
{
	const Elf_Data *data = elf_file__section_bytes(file, ".gnu_debugdata", NULL);

	return data ? open_compressed(data->d_buf, data->d_size, file->path) : NULL;
}

struct elf_file *elf_file__open_module(const char *path)
{
	struct stat status;
	autoclose int fd = file_open_regular(path, &status);
	struct elf_file *file = fd < 0 ? NULL : elf_file__from_fd(fd, path);
	STRBUF(contents);

	if (file || fd < 0 || file_read_fd(fd, &contents))
		return file;
	file = open_compressed((const u8 *)contents.data, contents.len, path);
	if (file)
		file->status = status;
	return file;
}

struct inflation {
	struct job job;
	Elf_Scn *section;
	GElf_Chdr compression;
	const u8 *bytes;
	size_t size;
	struct strbuf contents;
	bool is_whole;
};

/* It calls nothing in libelf, which is for one thread. */
static void inflate_section(struct job *job)
{
	struct inflation *each = container_of(job, struct inflation, job);
	u64 expected = each->compression.ch_size;

	if (each->compression.ch_type == ELFCOMPRESS_ZLIB)
		each->is_whole = expand_deflate(libdeflate_zlib_decompress, each->bytes, each->size,
						expected, &each->contents);
	else if (each->compression.ch_type == COMPRESSED_WITH_ZSTD)
		each->is_whole = expand_zstd(each->bytes, each->size, expected, &each->contents) &&
				 each->contents.len == expected;
}

static bool prepare_inflation(const struct elf_file *file, struct inflation *inflation)
{
	size_t prefix = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	const Elf_Data *raw;
	GElf_Shdr header;

	if (!gelf_getshdr(inflation->section, &header) || !(header.sh_flags & SHF_COMPRESSED))
		return false;
	raw = elf_rawdata(inflation->section, NULL);
	if (!raw || !gelf_getchdr(inflation->section, &inflation->compression))
		return false;
	inflation->bytes = (const u8 *)raw->d_buf + prefix;
	inflation->size = raw->d_size - prefix;
	return true;
}

bool elf_section__set_bytes(Elf_Scn *section, const void *bytes, size_t size)
{
	Elf_Data *views[] = { elf_rawdata(section, NULL), elf_getdata(section, NULL) };
	GElf_Shdr header;

	if (!views[0] || !views[1] || !gelf_getshdr(section, &header))
		return false;
	/* The section headers are libelf's own copy, so the file is not touched. */
	header.sh_flags &= ~(u64)SHF_COMPRESSED;
	header.sh_size = size;
	if (!gelf_update_shdr(section, &header))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		views[i]->d_buf = (void *)bytes;
		views[i]->d_size = size;
		views[i]->d_type = ELF_T_BYTE;
	}
	return true;
}

void elf_file__inflate_debug_sections(struct elf_file *file, struct pool *pool)
{
	autovec VEC(struct inflation) inflations = { 0 };

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		struct inflation inflation = { .job.run = inflate_section, .section = section };

		if (prepare_inflation(file, &inflation))
			vec_push(&inflations, inflation);
	}
	vec_for_each(inflation, &inflations)
		pool__submit(pool, &inflation->job);
	vec_for_each(inflation, &inflations) {
		pool__wait(pool, &inflation->job);
		if (inflation->is_whole &&
		    elf_section__set_bytes(inflation->section, inflation->contents.data,
					   inflation->contents.len))
			vec_push(&file->inflated, strbuf__detach(&inflation->contents));
		strbuf__free(&inflation->contents);
	}
}
