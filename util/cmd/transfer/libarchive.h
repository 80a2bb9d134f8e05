/* libarchive, loaded on demand: linking it would slow the start of every command. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "base/optional-library.h"

// clang-format off
#define LIBARCHIVE_FUNCTIONS(each) \
	each(archive_errno) each(archive_error_string) \
	each(archive_entry_new) each(archive_entry_free) \
	each(archive_entry_pathname) each(archive_entry_filetype) each(archive_entry_size) \
	each(archive_entry_set_pathname) each(archive_entry_set_symlink) each(archive_entry_set_mode) \
	each(archive_entry_set_size) each(archive_entry_set_mtime) \
	each(archive_write_new) each(archive_write_set_format_gnutar) \
	each(archive_write_add_filter_bzip2) each(archive_write_add_filter_zstd) \
	each(archive_write_set_format_raw) each(archive_write_set_bytes_in_last_block) \
	each(archive_write_open) each(archive_write_header) each(archive_entry_mtime) \
	each(archive_write_data) each(archive_write_close) each(archive_write_free) \
	each(archive_read_new) each(archive_read_support_format_tar) \
	each(archive_read_support_filter_bzip2) each(archive_read_support_filter_gzip) \
	each(archive_read_support_filter_xz) each(archive_read_support_filter_zstd) \
	each(archive_read_open_fd) each(archive_read_next_header) each(archive_read_data_into_fd) \
	each(archive_read_free)
// clang-format on

struct libarchive {
	LIBARCHIVE_FUNCTIONS(LIBRARY_MEMBER)
};

struct error *libarchive__load(struct libarchive *library) __must_check;
/* What went wrong last. */
struct error *libarchive__error(const struct libarchive *library,
				struct archive *archive) ERROR_RESULT;
