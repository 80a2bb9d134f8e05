#include "arch/metrics.h"

#include "base/file.h"
#include "base/number.h"

/* The main id register, without the variant and revision. */
#define MIDR_MODEL_MASK 0xff0ffff0
#define NEOVERSE_V1 0x410fd400
#define NEOVERSE_N2 0x410fd490
#define NEOVERSE_V2 0x410fd4f0
#define COBALT_100 0x6d0fd490 /* the first revision of N2 */

#define SLOT_EVENTS \
	"cpu_cycles stall_slot stall_slot_frontend stall_slot_backend op_spec op_retired"

/* Where a core's events depart from what the architecture says of them. */
struct corrections {
	/* The cycles after a mispredicted branch that are counted as stalls of each end. */
	int frontend_cycles, backend_cycles;
	/* The slots in every cycle that are counted as stalls of the front end, and are none. */
	int false_stalls;
};

static struct corrections corrections_for(u64 midr)
{
	switch (midr & MIDR_MODEL_MASK) {
	case NEOVERSE_V1:
		return (struct corrections){ 4, 0, 0 };
	case NEOVERSE_N2: /* mended in revision r0p3 */
		return (struct corrections){ 1, 3, midr < NEOVERSE_N2 + 3 };
	case COBALT_100:
		return (struct corrections){ 1, 3, 1 };
	case NEOVERSE_V2:
		return (struct corrections){ 1, 3, 0 };
	default:
		return (struct corrections){ 0 };
	}
}

/* 0 if there is no such file. It is hexadecimal, after "0x". */
static u64 read_register(const char *folder, const char *name)
{
	autofree char *text = file_read_value("%s/%s", folder, name);
	u64 value;

	return text && parse_u64(text, &value) ? value : 0;
}

/* " + 3 * [@/event/]", or nothing for a factor of 0, so that the event is not counted in vain. */
static char *term(int factor, const char *event)
{
	return factor ? xasprintf(" %c %d * [@/%s/]", factor < 0 ? '-' : '+', abs(factor), event) :
			xstrdup("");
}

static void add_top_down(struct metric_list *list, const struct core_pmu *pmu, int width,
			 struct corrections core)
{
	int recovery_cycles = core.frontend_cycles + core.backend_cycles;
	autofree char *false_stalls = term(-core.false_stalls, "cpu_cycles");
	autofree char *frontend_recovery = term(-width * core.frontend_cycles, "br_mis_pred");
	autofree char *backend_recovery = term(-width * core.backend_cycles, "br_mis_pred");
	autofree char *recovery = term(width * recovery_cycles, "br_mis_pred");
	autofree char *all = xasprintf("%d * [@/cpu_cycles/]", width);
	autofree char *used = xasprintf("(%s - ([@/stall_slot/]%s))", all, false_stalls);
	autofree char *frontend =
		xasprintf("[@/stall_slot_frontend/]%s%s", false_stalls, frontend_recovery);
	autofree char *speculation =
		xasprintf("%s * (1 - [@/op_retired/] / [@/op_spec/])%s", used, recovery);
	autofree char *retiring = xasprintf("%s * [@/op_retired/] / [@/op_spec/]", used);
	autofree char *backend = xasprintf("[@/stall_slot_backend/]%s", backend_recovery);

	metric_list__add_top_down(
		list, pmu, &(struct top_down){ all, frontend, speculation, retiring, backend });
}

void arch_add_core_metrics(struct metric_list *list, const struct core_pmu *pmu)
{
	autofree char *cpu = xasprintf("%s/cpu%d", pmu->cpus_path, pmu->first_cpu);
	u8 width = (u8)read_register(pmu->path, "caps/slots");

	if (width && core_pmu__lists(pmu, SLOT_EVENTS))
		add_top_down(list, pmu, width,
			     corrections_for(read_register(cpu, "regs/identification/midr_el1")));
}
