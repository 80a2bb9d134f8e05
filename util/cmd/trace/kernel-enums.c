#include "cmd/trace/kernel-enums.h"

#include <errno.h>

#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "base/log.h"
#include "base/optional-library.h"
#include "base/text.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

#define BTF_FUNCTIONS(each)                                                      \
	each(libbpf_set_print) each(btf__parse_raw) each(btf__find_by_name_kind) \
		each(btf__type_by_id) each(btf__name_by_offset) each(btf__free)

struct kernel_types {
	struct btf *btf;
	BTF_FUNCTIONS(LIBRARY_MEMBER)
};

struct error *kernel_enums__load(struct kernel_enums *enums)
{
	autofree struct kernel_types *library = xcalloc(1, sizeof(*library));
	const struct library_function functions[] = { BTF_FUNCTIONS(LIBRARY_FUNCTION) };
	libbpf_print_fn_t earlier;
	int code;

	enums->is_unusable = true;
	TRY(optional_library__load("libbpf.so.1", "libbpf1", functions, ARRAY_SIZE(functions)));
	earlier = library->libbpf_set_print(NULL);
	library->btf = library->btf__parse_raw(KERNEL_BTF);
	code = errno;
	library->libbpf_set_print(earlier);
	if (!library->btf)
		return error__system(code, "cannot read " KERNEL_BTF);
	enums->types = steal(library);
	enums->is_unusable = false;
	return NULL;
}

static const struct vocabulary *describe(struct kernel_enums *enums, const struct btf_type *type)
{
	const struct kernel_types *types = enums->types;
	const struct btf_enum *members = btf_enum(type);
	size_t count = btf_vlen(type);
	struct constant *choices = arena__alloc(&enums->storage, (count + 1) * sizeof(*choices));
	const struct vocabulary vocabulary = { UINT32_MAX, choices, .zero_is_shown = true };

	for (size_t i = 0; i < count; i++)
		choices[i] = (struct constant){ (u32)members[i].val,
						types->btf__name_by_offset(types->btf,
									   members[i].name_off) };
	choices[count] = (struct constant){ 0 };
	return arena__copy(&enums->storage, &vocabulary, sizeof(vocabulary));
}

const struct vocabulary *kernel_enums__find(struct kernel_enums *enums, const char *type)
{
	const char *name = str_after(str_after(type, "const ") ?: type, "enum ");
	const struct kernel_types *types;
	s32 id;

	if (name && !enums->types && !enums->is_unusable) {
		struct error *error = kernel_enums__load(enums);

		if (error)
			log_debug("enums are shown as numbers: %s", error->message);
		error__free(error);
	}
	types = enums->types;
	if (!name || !types)
		return NULL;
	id = types->btf__find_by_name_kind(types->btf, name, BTF_KIND_ENUM);
	return id > 0 ? describe(enums, types->btf__type_by_id(types->btf, (u32)id)) : NULL;
}

void kernel_enums__free(struct kernel_enums *enums)
{
	if (enums->types)
		enums->types->btf__free(enums->types->btf);
	free(steal(enums->types));
	arena__free(&enums->storage);
}
