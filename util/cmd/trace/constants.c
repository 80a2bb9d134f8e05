#include "cmd/trace/constants.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

/* A 64-bit libc defines it as 0. Processors deal the same four bits out among these flags. */
#define KERNEL_O_LARGEFILE (0740000 & ~(O_DIRECT | O_DIRECTORY | O_NOFOLLOW))

// clang-format off
#define N(prefix, name) { (u32)prefix##name, #name }
#define LIST(...) (const struct constant[]){ __VA_ARGS__, { 0, NULL } }
#define FLAGS(...) { .flags = LIST(__VA_ARGS__) }
#define CHOICES(...) { .choice_mask = ~0ULL, .choices = LIST(__VA_ARGS__), .zero_is_shown = true }

/*
 * A name of several bits comes before the names of its parts. What the headers of Linux 4.18 and
 * glibc 2.28 lack is given by its number.
 */
const struct vocabulary open_flags = {
	.choice_mask = O_ACCMODE,
	.choices = LIST(N(O_, RDONLY), N(O_, WRONLY), N(O_, RDWR)),
	.flags = LIST(N(O_, APPEND), N(O_, ASYNC), N(O_, CLOEXEC), N(O_, CREAT), N(O_, DIRECT),
		N(O_, TMPFILE), N(O_, DIRECTORY), N(O_, EXCL), N(KERNEL_O_, LARGEFILE),
		N(O_, NOFOLLOW), N(O_, NOATIME), N(O_, NOCTTY), N(O_, NONBLOCK), N(O_, PATH),
		N(O_, SYNC), N(O_, DSYNC), N(O_, TRUNC)),
};
const struct vocabulary descriptor_flags = FLAGS(N(O_, CLOEXEC), N(O_, NONBLOCK), N(O_, DIRECT));
const struct vocabulary file_modes = FLAGS({ 0777, "IRWXUGO" }, { 0444, "IRUGO" },
	{ 0222, "IWUGO" }, { 0111, "IXUGO" }, N(S_, ISUID), N(S_, ISGID), N(S_, ISVTX),
	N(S_, IRWXU), N(S_, IRUSR), N(S_, IWUSR), N(S_, IXUSR), N(S_, IRWXG), N(S_, IRGRP),
	N(S_, IWGRP), N(S_, IXGRP), N(S_, IRWXO), N(S_, IROTH), N(S_, IWOTH), N(S_, IXOTH));
const struct vocabulary at_flags = FLAGS(N(AT_, SYMLINK_NOFOLLOW), N(AT_, REMOVEDIR),
	N(AT_, SYMLINK_FOLLOW), N(AT_, NO_AUTOMOUNT), N(AT_, EMPTY_PATH), N(AT_, STATX_FORCE_SYNC),
	N(AT_, STATX_DONT_SYNC));
const struct vocabulary access_at_flags = FLAGS(N(AT_, SYMLINK_NOFOLLOW), N(AT_, EACCESS),
	N(AT_, EMPTY_PATH));
const struct vocabulary rename_flags = FLAGS(N(RENAME_, NOREPLACE), N(RENAME_, EXCHANGE),
	N(RENAME_, WHITEOUT));
const struct vocabulary seek_origins = CHOICES(N(SEEK_, SET), N(SEEK_, CUR), N(SEEK_, END),
	N(SEEK_, DATA), N(SEEK_, HOLE));
const struct vocabulary lock_operations = FLAGS(N(LOCK_, SH), N(LOCK_, EX), N(LOCK_, NB),
	N(LOCK_, UN));
const struct vocabulary file_advice = CHOICES(N(POSIX_FADV_, NORMAL), N(POSIX_FADV_, RANDOM),
	N(POSIX_FADV_, SEQUENTIAL), N(POSIX_FADV_, WILLNEED), N(POSIX_FADV_, DONTNEED),
	N(POSIX_FADV_, NOREUSE));
const struct vocabulary fcntl_commands = CHOICES(N(F_, DUPFD), N(F_, GETFD), N(F_, SETFD),
	N(F_, GETFL), N(F_, SETFL), N(F_, GETLK), N(F_, SETLK), N(F_, SETLKW), N(F_, SETOWN),
	N(F_, GETOWN), N(F_, SETSIG), N(F_, GETSIG), N(F_, SETOWN_EX), N(F_, GETOWN_EX),
	N(F_, OFD_GETLK), N(F_, OFD_SETLK), N(F_, OFD_SETLKW), N(F_, SETLEASE), N(F_, GETLEASE),
	N(F_, NOTIFY), N(F_, DUPFD_CLOEXEC), N(F_, SETPIPE_SZ), N(F_, GETPIPE_SZ),
	N(F_, ADD_SEALS), N(F_, GET_SEALS));
const struct vocabulary exec_flags = FLAGS(N(FD_, CLOEXEC));
const struct vocabulary ioctl_commands = CHOICES(N(, TCGETS), N(, TCSETS), N(, TCSETSW),
	N(, TCSETSF), N(, TCFLSH), N(, TIOCSCTTY), N(, TIOCGPGRP), N(, TIOCSPGRP), N(, TIOCGWINSZ),
	N(, TIOCSWINSZ), N(, TIOCGPTN), N(, TIOCSPTLCK), N(, FIONREAD), N(, FIONBIO),
	N(, FIONCLEX), N(, FIOCLEX), N(, FIOASYNC));

const struct vocabulary protections = { .flags = (const struct constant[]){
	N(PROT_, READ), N(PROT_, WRITE), N(PROT_, EXEC),
#ifdef PROT_MTE
	N(PROT_, BTI), N(PROT_, MTE),
#endif
	N(PROT_, GROWSDOWN), N(PROT_, GROWSUP), { 0, NULL } } };
const struct vocabulary map_flags = {
	.choice_mask = MAP_TYPE,
	.choices = LIST(N(MAP_, SHARED), N(MAP_, PRIVATE), N(MAP_, SHARED_VALIDATE)),
	.flags = LIST(N(MAP_, FIXED), N(MAP_, ANONYMOUS), N(MAP_, GROWSDOWN), N(MAP_, DENYWRITE),
		N(MAP_, EXECUTABLE), N(MAP_, LOCKED), N(MAP_, NORESERVE), N(MAP_, POPULATE),
		N(MAP_, NONBLOCK), N(MAP_, STACK), N(MAP_, HUGETLB), N(MAP_, SYNC),
		N(MAP_, FIXED_NOREPLACE)),
};
const struct vocabulary remap_flags = FLAGS(N(MREMAP_, MAYMOVE), N(MREMAP_, FIXED),
	{ REMAP_DONTUNMAP, "DONTUNMAP" });
const struct vocabulary sync_flags = FLAGS(N(MS_, ASYNC), N(MS_, INVALIDATE), N(MS_, SYNC));
const struct vocabulary memory_advice = CHOICES(N(, MADV_NORMAL), N(, MADV_RANDOM),
	N(, MADV_SEQUENTIAL), N(, MADV_WILLNEED), N(, MADV_DONTNEED), N(, MADV_FREE),
	N(, MADV_REMOVE), N(, MADV_DONTFORK), N(, MADV_DOFORK), N(, MADV_MERGEABLE),
	N(, MADV_UNMERGEABLE), N(, MADV_HUGEPAGE), N(, MADV_NOHUGEPAGE), N(, MADV_DONTDUMP),
	N(, MADV_DODUMP), N(, MADV_WIPEONFORK), { 20, "MADV_COLD" }, { 21, "MADV_PAGEOUT" });

const struct vocabulary futex_operations = {
	.choice_mask = (u32)FUTEX_CMD_MASK,
	.choices = LIST(N(FUTEX_, WAIT), N(FUTEX_, WAKE), N(FUTEX_, REQUEUE),
		N(FUTEX_, CMP_REQUEUE), N(FUTEX_, WAKE_OP), N(FUTEX_, LOCK_PI),
		N(FUTEX_, UNLOCK_PI), N(FUTEX_, TRYLOCK_PI), N(FUTEX_, WAIT_BITSET),
		N(FUTEX_, WAKE_BITSET), N(FUTEX_, WAIT_REQUEUE_PI), N(FUTEX_, CMP_REQUEUE_PI)),
	.flags = LIST(N(FUTEX_, PRIVATE_FLAG), N(FUTEX_, CLOCK_REALTIME)),
	.zero_is_shown = true,
};
const struct vocabulary signal_names = CHOICES(N(SIG, HUP), N(SIG, INT), N(SIG, QUIT), N(SIG, ILL),
	N(SIG, TRAP), N(SIG, ABRT), N(SIG, BUS), N(SIG, FPE), N(SIG, KILL), N(SIG, USR1),
	N(SIG, SEGV), N(SIG, USR2), N(SIG, PIPE), N(SIG, ALRM), N(SIG, TERM), N(SIG, STKFLT),
	N(SIG, CHLD), N(SIG, CONT), N(SIG, STOP), N(SIG, TSTP), N(SIG, TTIN), N(SIG, TTOU),
	N(SIG, URG), N(SIG, XCPU), N(SIG, XFSZ), N(SIG, VTALRM), N(SIG, PROF), N(SIG, WINCH),
	N(SIG, IO), N(SIG, PWR), N(SIG, SYS));
const struct vocabulary mask_operations = CHOICES(N(SIG_, BLOCK), N(SIG_, UNBLOCK),
	N(SIG_, SETMASK));
const struct vocabulary clone_flags = FLAGS(N(CLONE_, VM), N(CLONE_, FS), N(CLONE_, FILES),
	N(CLONE_, SIGHAND), { 0x1000, "PIDFD" }, N(CLONE_, PTRACE), N(CLONE_, VFORK),
	N(CLONE_, PARENT), N(CLONE_, THREAD), N(CLONE_, NEWNS), N(CLONE_, SYSVSEM),
	N(CLONE_, SETTLS), N(CLONE_, PARENT_SETTID), N(CLONE_, CHILD_CLEARTID),
	N(CLONE_, UNTRACED), N(CLONE_, CHILD_SETTID), N(CLONE_, NEWCGROUP), N(CLONE_, NEWUTS),
	N(CLONE_, NEWIPC), N(CLONE_, NEWUSER), N(CLONE_, NEWPID), N(CLONE_, NEWNET), N(CLONE_, IO));
const struct vocabulary wait_options = FLAGS(N(W, NOHANG), N(W, UNTRACED), N(W, EXITED),
	N(W, CONTINUED), N(W, NOWAIT), N(__W, NOTHREAD), N(__W, ALL), N(__W, CLONE));
const struct vocabulary clock_names = CHOICES(N(CLOCK_, REALTIME), N(CLOCK_, MONOTONIC),
	N(CLOCK_, PROCESS_CPUTIME_ID), N(CLOCK_, THREAD_CPUTIME_ID), N(CLOCK_, MONOTONIC_RAW),
	N(CLOCK_, REALTIME_COARSE), N(CLOCK_, MONOTONIC_COARSE), N(CLOCK_, BOOTTIME),
	N(CLOCK_, REALTIME_ALARM), N(CLOCK_, BOOTTIME_ALARM), N(CLOCK_, TAI));
const struct vocabulary timer_flags = FLAGS(N(TIMER_, ABSTIME));
const struct vocabulary resource_names = CHOICES(N(RLIMIT_, CPU), N(RLIMIT_, FSIZE),
	N(RLIMIT_, DATA), N(RLIMIT_, STACK), N(RLIMIT_, CORE), N(RLIMIT_, RSS), N(RLIMIT_, NPROC),
	N(RLIMIT_, NOFILE), N(RLIMIT_, MEMLOCK), N(RLIMIT_, AS), N(RLIMIT_, LOCKS),
	N(RLIMIT_, SIGPENDING), N(RLIMIT_, MSGQUEUE), N(RLIMIT_, NICE), N(RLIMIT_, RTPRIO),
	N(RLIMIT_, RTTIME));
const struct vocabulary random_flags = FLAGS(N(GRND_, NONBLOCK), N(GRND_, RANDOM),
	{ 4, "INSECURE" });
const struct vocabulary arch_options = CHOICES({ 0x1001, "SET_GS" }, { 0x1002, "SET_FS" },
	{ 0x1003, "GET_FS" }, { 0x1004, "GET_GS" });
const struct vocabulary epoll_operations = CHOICES(N(EPOLL_CTL_, ADD), N(EPOLL_CTL_, DEL),
	N(EPOLL_CTL_, MOD));

const struct vocabulary socket_families = CHOICES(N(AF_, UNSPEC), N(AF_, LOCAL), N(AF_, INET),
	N(AF_, INET6), N(AF_, KEY), N(AF_, NETLINK), N(AF_, PACKET), N(AF_, CAN), N(AF_, TIPC),
	N(AF_, BLUETOOTH), N(AF_, ALG), N(AF_, VSOCK), { 44, "XDP" });
const struct vocabulary socket_types = {
	.choice_mask = 0xf,
	.choices = LIST(N(SOCK_, STREAM), N(SOCK_, DGRAM), N(SOCK_, RAW), N(SOCK_, RDM),
		N(SOCK_, SEQPACKET), N(SOCK_, DCCP), N(SOCK_, PACKET)),
	.flags = LIST(N(SOCK_, CLOEXEC), N(SOCK_, NONBLOCK)),
};
const struct vocabulary ip_protocols = CHOICES(N(IPPROTO_, IP), N(IPPROTO_, ICMP),
	N(IPPROTO_, TCP), N(IPPROTO_, UDP), N(IPPROTO_, ICMPV6), N(IPPROTO_, SCTP),
	N(IPPROTO_, RAW), { 262, "MPTCP" });
const struct vocabulary message_flags = FLAGS(N(MSG_, OOB), N(MSG_, PEEK), N(MSG_, DONTROUTE),
	N(MSG_, CTRUNC), N(MSG_, TRUNC), N(MSG_, DONTWAIT), N(MSG_, EOR), N(MSG_, WAITALL),
	N(MSG_, CONFIRM), N(MSG_, ERRQUEUE), N(MSG_, NOSIGNAL), N(MSG_, MORE), N(MSG_, WAITFORONE),
	N(MSG_, ZEROCOPY), N(MSG_, FASTOPEN), N(MSG_, CMSG_CLOEXEC));
const struct vocabulary socket_levels = CHOICES(N(IPPROTO_, IP), N(SOL_, SOCKET), N(IPPROTO_, TCP),
	N(IPPROTO_, UDP), N(IPPROTO_, IPV6), N(SOL_, PACKET), N(SOL_, NETLINK));
const struct vocabulary socket_options = CHOICES(N(SO_, REUSEADDR), N(SO_, TYPE), N(SO_, ERROR),
	N(SO_, BROADCAST), N(SO_, SNDBUF), N(SO_, RCVBUF), N(SO_, KEEPALIVE), N(SO_, LINGER),
	N(SO_, REUSEPORT), N(SO_, PASSCRED), N(SO_, PEERCRED), N(SO_, RCVTIMEO), N(SO_, SNDTIMEO));
const struct vocabulary shutdown_modes = CHOICES(N(SHUT_, RD), N(SHUT_, WR), N(SHUT_, RDWR));
// clang-format on

/* Numbers that are small enough to be counted, rather than bits, read better in decimal. */
#define LARGEST_DECIMAL_CHOICE 4095

static void add_choice(const struct constant *choices, u64 value, struct strbuf *out)
{
	while (choices->name && choices->value != value)
		choices++;
	if (choices->name)
		strbuf__add_str(out, choices->name);
	else
		strbuf__addf(out, value <= LARGEST_DECIMAL_CHOICE ? "%llu" : "%#llx", value);
}

void vocabulary__add(const struct vocabulary *vocabulary, u64 value, struct strbuf *out)
{
	size_t start = out->len;

	if (vocabulary->choices)
		add_choice(vocabulary->choices, value & vocabulary->choice_mask, out);
	value &= ~vocabulary->choice_mask;
	for (const struct constant *flag = vocabulary->flags; value && flag->name; flag++) {
		if ((value & flag->value) != flag->value)
			continue;
		if (out->len > start)
			strbuf__add_char(out, '|');
		strbuf__add_str(out, flag->name);
		value &= ~flag->value;
	}
	if (value || out->len == start)
		strbuf__addf(out, "%s%#llx", out->len > start ? "|" : "", value);
}
