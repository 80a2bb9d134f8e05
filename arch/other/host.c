/* A host that we know nothing of has generic events and frame-pointer stacks. */
#include "arch/host.h"

#include "arch/event-tables.h"
#include "arch/quirks.h"

const struct event_quirks arch_quirks;

char *arch_cpu_identity(void)
{
	return NULL;
}

enum precision arch_precision(void)
{
	return PRECISION_HONOURED;
}

const struct isa *arch_isa(void)
{
	return NULL;
}

u64 arch_unwind_register_mask(void)
{
	return 0;
}

void arch_read_32_bit_vdso(struct strbuf *image)
{
}

char *arch_event_cpuid(void)
{
	return NULL;
}

const char *arch_event_table(const char *cpuid, const char *pmu)
{
	return NULL;
}

const char *arch_event_descriptions(void)
{
	return "";
}

void arch_add_core_metrics(struct metric_list *list, const struct core_pmu *pmu)
{
}
