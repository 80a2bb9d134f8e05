#include "arch/x86/cpu-model.h"

#include "arch/event-tables.h"
#include "arch/host.h"
#include "base/text.h"

/* The family is always decimal. Returns false unless there is at least a model. */
static bool cpu_model__parse(struct cpu_model *cpu, const char *text, char separator, int base)
{
	char *end = strchr(text, separator);

	if (!end || (size_t)(end - text) >= sizeof(cpu->vendor))
		return false;
	*cpu = (struct cpu_model){ 0 };
	memcpy(cpu->vendor, text, (size_t)(end - text));
	cpu->family = strtoul(end + 1, &end, 10);
	if (*end != separator)
		return false;
	cpu->model = strtoul(end + 1, &end, base);
	if (*end == separator)
		cpu->stepping = strtoul(end + 1, &end, base);
	return !*end;
}

char *arch_event_cpuid(void)
{
	const char *chosen = env_value("PERF_CPUID");
	autofree char *identity = NULL;
	struct cpu_model cpu;

	if (chosen)
		return xstrdup(chosen);
	identity = arch_cpu_identity();
	if (!identity || !cpu_model__parse(&cpu, identity, ',', 10))
		return NULL;
	return xasprintf("%s-%lu-%lX-%lX", cpu.vendor, cpu.family, cpu.model, cpu.stepping);
}

struct cpu_model cpu_model__from_cpuid(const char *cpuid)
{
	struct cpu_model cpu;

	return cpuid && cpu_model__parse(&cpu, cpuid, '-', 16) ? cpu : (struct cpu_model){ 0 };
}

unsigned long cpu_model__intel(const struct cpu_model *cpu)
{
	return str_equal(cpu->vendor, "GenuineIntel") && cpu->family == 6 ? cpu->model : 0;
}

bool cpu_model__is_skylake(const struct cpu_model *cpu)
{
	/* Two of Skylake, its servers, two of Kaby and Coffee Lake, and two of Comet Lake. */
	static const u8 models[] = { 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6 };
	unsigned long model = cpu_model__intel(cpu);

	return model <= UINT8_MAX && memchr(models, (int)model, sizeof(models));
}

int cpu_model__zen(const struct cpu_model *cpu)
{
	unsigned long series = cpu->model >> 4;

	switch (str_equal(cpu->vendor, "AuthenticAMD") ? cpu->family : 0) {
	case 23:
		return series >= 3 ? 2 : 1;
	case 25:
		return series == 1 || series >= 6 ? 4 : 3;
	case 26:
		return series == 3 || series == 5 || series >= 8 ? 6 : 5;
	default:
		return 0;
	}
}
