#include "arch/event-tables.h"

#include "arch/x86/cpu-model.h"
#include "base/text.h"

/* Plain bytes, with no pointers to relocate: a table costs nothing until it is read. */
#define EMBED(name, file)                                                          \
	__asm__(".pushsection .rodata\n"                                           \
		".globl " #name "\n.hidden " #name "\n" #name ":\n"                \
		".incbin \"arch/x86/events/" file ".txt\"\n.byte 0\n.popsection"); \
	extern const char name[] __attribute__((visibility("hidden")))

EMBED(skylake_events, "skylake");
EMBED(skylake_server_events, "skylake-server");
EMBED(cascade_lake_events, "cascade-lake");
EMBED(ice_lake_events, "ice-lake");
EMBED(ice_lake_server_events, "ice-lake-server");
EMBED(tiger_lake_events, "tiger-lake");
EMBED(sapphire_rapids_events, "sapphire-rapids");
EMBED(emerald_rapids_events, "emerald-rapids");
EMBED(granite_rapids_events, "granite-rapids");
EMBED(sierra_forest_events, "sierra-forest");
EMBED(alder_lake_core_events, "alder-lake-core");
EMBED(alder_lake_atom_events, "alder-lake-atom");
EMBED(meteor_lake_core_events, "meteor-lake-core");
EMBED(meteor_lake_atom_events, "meteor-lake-atom");
EMBED(arrow_lake_core_events, "arrow-lake-core");
EMBED(arrow_lake_atom_events, "arrow-lake-atom");
EMBED(arrow_lake_lowpower_events, "arrow-lake-lowpower");
EMBED(lunar_lake_core_events, "lunar-lake-core");
EMBED(lunar_lake_atom_events, "lunar-lake-atom");
EMBED(panther_lake_core_events, "panther-lake-core");
EMBED(panther_lake_atom_events, "panther-lake-atom");
EMBED(zen1_events, "zen1");
EMBED(zen2_events, "zen2");
EMBED(zen3_events, "zen3");
EMBED(zen4_events, "zen4");
EMBED(zen5_events, "zen5");
EMBED(zen6_events, "zen6");
EMBED(event_descriptions, "descriptions");

/* The models of family 6. Those with two kinds of core have a second table. */
static const struct intel_tables {
	u8 models[6];
	const char *core, *atom;
} intel_tables[] = {
	{ { 0x7d, 0x7e, 0xa7 /* Rocket Lake */ }, ice_lake_events, NULL },
	{ { 0x6a, 0x6c }, ice_lake_server_events, NULL },
	{ { 0x8c, 0x8d }, tiger_lake_events, NULL },
	{ { 0x8f }, sapphire_rapids_events, NULL },
	{ { 0xcf }, emerald_rapids_events, NULL },
	{ { 0xad, 0xae }, granite_rapids_events, NULL },
	{ { 0xaf }, sierra_forest_events, NULL },
	/* The last three are Raptor Lake. */
	{ { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, alder_lake_core_events, alder_lake_atom_events },
	{ { 0xbe /* Alder Lake-N */ }, alder_lake_atom_events, NULL },
	{ { 0xaa, 0xac, 0xb5 /* Arrow Lake-U */ },
	  meteor_lake_core_events,
	  meteor_lake_atom_events },
	{ { 0xc5, 0xc6 }, arrow_lake_core_events, arrow_lake_atom_events },
	{ { 0xbd }, lunar_lake_core_events, lunar_lake_atom_events },
	{ { 0xcc, 0xd5, 0xe5 }, panther_lake_core_events, panther_lake_atom_events },
};

static const char *intel_table(const struct cpu_model *cpu, const char *pmu)
{
	unsigned long model = cpu_model__intel(cpu);

	if (model == 0x55)
		return cpu->stepping < 5 ? skylake_server_events : cascade_lake_events;
	for (size_t i = 0; model && model <= UINT8_MAX && i < ARRAY_SIZE(intel_tables); i++) {
		const struct intel_tables *row = &intel_tables[i];

		if (!memchr(row->models, (int)model, sizeof(row->models)))
			continue;
		if (row->core == arrow_lake_core_events && str_equal(pmu, "cpu_lowpower"))
			return arrow_lake_lowpower_events;
		/* A hybrid model without efficiency cores calls its PMU "cpu". */
		return row->atom && str_equal(pmu, "cpu_atom") ? row->atom : row->core;
	}
	return cpu_model__is_skylake(cpu) ? skylake_events : NULL;
}

const char *arch_event_table(const char *cpuid, const char *pmu)
{
	const char *const zen_tables[] = { zen1_events, zen2_events, zen3_events,
					   zen4_events, zen5_events, zen6_events };
	struct cpu_model cpu = cpu_model__from_cpuid(cpuid);
	int zen = cpu_model__zen(&cpu);

	return zen ? zen_tables[zen - 1] : intel_table(&cpu, pmu);
}

const char *arch_event_descriptions(void)
{
	return event_descriptions;
}
