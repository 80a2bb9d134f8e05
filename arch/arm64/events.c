/*
 * There are no tables here. The kernel lists in sysfs those of the architecture's common events
 * that a core has, and one that it lacks would count nothing, so they are only described.
 */
#include "arch/event-tables.h"

#include "arch/quirks.h"
#include "base/file.h"
#include "base/text.h"

static const char descriptions[] =
	"[branch]\n"
	"br_immed_retired Completed branches whose target is in the instruction\n"
	"br_mis_pred Branches that were mispredicted or not predicted, on wrong paths too\n"
	"br_mis_pred_retired Completed branches that had been mispredicted\n"
	"br_pred Branches that the predictor could have handled, on wrong paths too\n"
	"br_retired Branches that completed\n"
	"br_return_retired Function returns\n"
	"pc_write_retired Completed instructions that changed the flow, such as taken branches\n"
	"[bus]\n"
	"bus_access Transfers of data between the core and the rest of the chip\n"
	"bus_cycles Cycles of the clock of the core's bus\n"
	"[cache]\n"
	"l1d_cache Accesses to the L1 data cache\n"
	"l1d_cache_allocate Lines put in the L1 data cache without being fetched\n"
	"l1d_cache_lmiss_rd Reads that missed the L1 data cache and had a long wait\n"
	"l1d_cache_refill Lines fetched into the L1 data cache\n"
	"l1d_cache_wb Lines that the L1 data cache wrote back\n"
	"l1i_cache Accesses to the L1 instruction cache\n"
	"l1i_cache_lmiss Fetches that missed the L1 instruction cache and had a long wait\n"
	"l1i_cache_refill Lines fetched into the L1 instruction cache\n"
	"l2d_cache Accesses to the L2 data or unified cache\n"
	"l2d_cache_allocate Lines put in L2 without being fetched\n"
	"l2d_cache_lmiss_rd Reads that missed L2 and had a long wait\n"
	"l2d_cache_refill Lines fetched into L2\n"
	"l2d_cache_wb Lines that L2 wrote back\n"
	"l2i_cache Accesses to L2 for instructions\n"
	"l2i_cache_lmiss Instruction fetches that missed L2 and had a long wait\n"
	"l2i_cache_refill Lines of instructions fetched into L2\n"
	"l3d_cache Accesses to L3\n"
	"l3d_cache_allocate Lines put in L3 without being fetched\n"
	"l3d_cache_lmiss_rd Reads that missed L3 and had a long wait\n"
	"l3d_cache_refill Lines fetched into L3\n"
	"l3d_cache_wb Lines that L3 wrote back\n"
	"ll_cache Accesses to the last-level cache\n"
	"ll_cache_miss Accesses that missed the last-level cache\n"
	"ll_cache_miss_rd Reads that missed the last-level cache\n"
	"ll_cache_rd Reads from the last-level cache\n"
	"[exception]\n"
	"exc_return Returns from system calls, faults and interrupts\n"
	"exc_taken System calls, faults and interrupts\n"
	"memory_error Parity and ECC errors in the core's own memories\n"
	"[instruction]\n"
	"cid_write_retired Writes to the register that identifies the running process\n"
	"inst_retired Instructions that completed\n"
	"inst_spec Instructions that were started, including those later thrown away\n"
	"op_retired Micro-ops that completed\n"
	"op_spec Micro-ops that were started, including those later thrown away\n"
	"ttbr_write_retired Switches to another set of page tables\n"
	"[memory]\n"
	"ld_align_lat Loads that were slowed by their alignment\n"
	"ld_retired Completed instructions that read memory\n"
	"ldst_align_lat Loads and stores that were slowed by their alignment\n"
	"mem_access Reads and writes of data\n"
	"mem_access_checked Reads and writes whose memory tag was checked\n"
	"mem_access_checked_rd Reads whose memory tag was checked\n"
	"mem_access_checked_wr Writes whose memory tag was checked\n"
	"remote_access Accesses that went to another socket\n"
	"remote_access_rd Reads that went to another socket\n"
	"st_align_lat Stores that were slowed by their alignment\n"
	"st_retired Completed instructions that wrote memory\n"
	"unaligned_ldst_retired Completed loads and stores at unaligned addresses\n"
	"[pipeline]\n"
	"cnt_cycles Time that the core was running, in cycles of the fixed-rate system counter\n"
	"cpu_cycles Cycles in which the core was running, at its current speed\n"
	"stall Cycles in which no micro-op was issued\n"
	"stall_backend Cycles without an issue because execution or memory could take no more\n"
	"stall_backend_mem Cycles without an issue because of a wait for memory\n"
	"stall_frontend Cycles without an issue because no decoded micro-op was ready\n"
	"stall_slot Issue slots left empty\n"
	"stall_slot_backend Issue slots left empty because execution or memory could take no more\n"
	"stall_slot_frontend Issue slots left empty because no decoded micro-op was ready\n"
	"[statistical profiling]\n"
	"sample_collision SPE samples dropped because the one before was still in flight\n"
	"sample_feed Operations that SPE picked as samples\n"
	"sample_filtrate SPE samples that passed its filters\n"
	"sample_pop Operations that SPE could have picked\n"
	"[trace]\n"
	"cti_trigout4 Signals on output 4 of the cross trigger interface\n"
	"cti_trigout5 Signals on output 5 of the cross trigger interface\n"
	"cti_trigout6 Signals on output 6 of the cross trigger interface\n"
	"cti_trigout7 Signals on output 7 of the cross trigger interface\n"
	"trb_trig Triggers that reached the trace buffer\n"
	"trb_wrap Times that the trace buffer filled and began again\n"
	"trcextout0 Signals on output 0 of the trace unit\n"
	"trcextout1 Signals on output 1 of the trace unit\n"
	"trcextout2 Signals on output 2 of the trace unit\n"
	"trcextout3 Signals on output 3 of the trace unit\n"
	"[virtual memory]\n"
	"dtlb_walk Page table walks for data\n"
	"itlb_walk Page table walks for instruction fetches\n"
	"l1d_tlb Data accesses that looked in the first-level TLB\n"
	"l1d_tlb_refill Data accesses that missed the first-level TLB\n"
	"l1i_tlb Instruction fetches that looked in the first-level TLB\n"
	"l1i_tlb_refill Instruction fetches that missed the first-level TLB\n"
	"l2d_tlb Accesses that looked in the second-level data or unified TLB\n"
	"l2d_tlb_refill Accesses that missed the second-level data or unified TLB\n"
	"l2i_tlb Instruction fetches that looked in the second-level TLB\n"
	"l2i_tlb_refill Instruction fetches that missed the second-level TLB\n";

/* Each kind of core has an id of its own, so none of them stands for the machine. */
char *arch_event_cpuid(void)
{
	const char *chosen = env_value("PERF_CPUID");

	return chosen ? xstrdup(chosen) : NULL;
}

const char *arch_event_table(const char *cpuid, const char *pmu)
{
	return NULL;
}

const char *arch_event_descriptions(void)
{
	return descriptions;
}

/* For Arm's and Apple's cores, at which a generic event cannot be aimed before Linux 6.6. */
static const struct own_event_name own_names[] = {
	{ "cycles", "cpu_cycles" },
	{ "cycles", "cycles" },
	{ "instructions", "inst_retired" },
	{ "instructions", "instructions" },
	{ "cache-references", "l1d_cache" },
	{ "cache-misses", "l1d_cache_refill" },
	{ "branches", "br_retired" },
	{ "branches", "pc_write_retired" },
	{ "branch-misses", "br_mis_pred" },
	{ "bus-cycles", "bus_cycles" },
	{ "stalled-cycles-frontend", "stall_frontend" },
	{ "stalled-cycles-backend", "stall_backend" },
	{ "L1-dcache-loads", "l1d_cache" },
	{ "L1-dcache-load-misses", "l1d_cache_refill" },
	{ "L1-icache-loads", "l1i_cache" },
	{ "L1-icache-load-misses", "l1i_cache_refill" },
	{ "dTLB-loads", "l1d_tlb" },
	{ "dTLB-load-misses", "l1d_tlb_refill" },
	{ "iTLB-loads", "l1i_tlb" },
	{ "iTLB-load-misses", "l1i_tlb_refill" },
	{ "LLC-loads", "ll_cache_rd" },
	{ "LLC-load-misses", "ll_cache_miss_rd" },
	{ "branch-loads", "br_pred" },
	{ "branch-load-misses", "br_mis_pred" },
	{ 0 },
};

static struct error *explain_memory_events(memory_events *events, const core_pmus *cores,
					   const struct memory_request *request,
					   const char **why_none)
{
	if (file_read_number(-1, "%s/bus/event_source/devices/arm_spe_0/type", sysfs_root()) >= 0)
		*why_none = "Arm's SPE writes a hardware trace, which is not supported";
	return NULL;
}

const struct event_quirks arch_quirks = { .own_names = own_names,
					  .add_memory_events = explain_memory_events };
