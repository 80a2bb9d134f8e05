#include "cmd/agent/capabilities.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "capture/diagnose.h"

static bool was_granted(int capability)
{
	return prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, capability, 0, 0) == 1;
}

void give_up_admin(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(CAP_SYS_ADMIN)];
	const u32 others = ~CAP_TO_MASK(CAP_SYS_ADMIN);

	if (!geteuid() || !was_granted(CAP_SYS_ADMIN) || syscall(SYS_capget, &header, sets))
		return;
	set->effective &= others;
	set->permitted &= others;
	set->inheritable &= others;
	if (syscall(SYS_capset, &header, sets))
		error__warn(error__system(errno, "cannot give up CAP_SYS_ADMIN"));
}

/* Linux has CAP_PERFMON from 5.8 on. It does not lift the levels that Debian and Ubuntu add. */
void give_up_admin_unless_needed(void)
{
	if (was_granted(CAP_PERFMON) && privileges_of_self().paranoid_level <= PARANOID_USER_SPACE)
		give_up_admin();
}
