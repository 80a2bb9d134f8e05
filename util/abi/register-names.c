#include "abi/register-names.h"

#include "base/text.h"

const char *sampled_register_name(const char *architecture, unsigned int number)
{
	static const char
		*const x86[64] = {
			"AX",	 "BX",	  "CX",	   "DX",	  "SI",	   "DI",    "BP",
			"SP",	 "IP",	  "FLAGS", "CS",	  "SS",	   "DS",    "ES",
			"FS",	 "GS",	  "R8",	   "R9",	  "R10",   "R11",   "R12",
			"R13",	 "R14",	  "R15",   [32] = "XMM0", "XMM0",  "XMM1",  "XMM1",
			"XMM2",	 "XMM2",  "XMM3",  "XMM3",	  "XMM4",  "XMM4",  "XMM5",
			"XMM5",	 "XMM6",  "XMM6",  "XMM7",	  "XMM7",  "XMM8",  "XMM8",
			"XMM9",	 "XMM9",  "XMM10", "XMM10",	  "XMM11", "XMM11", "XMM12",
			"XMM12", "XMM13", "XMM13", "XMM14",	  "XMM14", "XMM15", "XMM15",
		};
	static const char *const arm64[64] = {
		"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",	       "x7",  "x8",
		"x9",  "x10", "x11", "x12", "x13", "x14", "x15",       "x16", "x17",
		"x18", "x19", "x20", "x21", "x22", "x23", "x24",       "x25", "x26",
		"x27", "x28", "x29", "lr",  "sp",  "pc",  [46] = "vg",
	};
	static const char *const arm[64] = { "r0", "r1", "r2",	"r3", "r4", "r5", "r6", "r7",
					     "r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc" };
	const char *name = NULL;

	if (str_equal(architecture, "aarch64") || str_equal(architecture, "arm64"))
		name = arm64[number % 64];
	else if (str_starts_with(architecture, "arm"))
		name = arm[number % 64];
	else if (!*architecture || strstr(architecture, "86"))
		name = x86[number % 64];
	return name ? name : "unknown";
}
