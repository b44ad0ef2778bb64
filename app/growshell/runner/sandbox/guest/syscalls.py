"""The system calls that a guest may make, as name:x86-64:arm64. Every other call fails, future ones included."""

_FREE = """
read:0:63 write:1:64 readv:19:65 writev:20:66 pread64:17:67 pwrite64:18:68 preadv:295:69 pwritev:296:70
preadv2:327:286 pwritev2:328:287 lseek:8:62 close:3:57 close_range:436:436 dup:32:23 dup2:33:- dup3:292:24 pipe:22:-
pipe2:293:59 sendfile:40:71 copy_file_range:326:285 fsync:74:82 fdatasync:75:83 ftruncate:77:46 fadvise64:221:223
flock:73:32 stat:4:- lstat:6:- fstat:5:80 newfstatat:262:79 statx:332:291 statfs:137:43 fstatfs:138:44 access:21:-
faccessat:269:48 faccessat2:439:439 readlink:89:- readlinkat:267:78 getdents64:217:61 getcwd:79:17 chdir:80:49
fchdir:81:50 umask:95:166 getxattr:191:8 lgetxattr:192:9 fgetxattr:193:10 listxattr:194:11 llistxattr:195:12
flistxattr:196:13 mkdir:83:- mkdirat:258:34 rmdir:84:- unlink:87:- unlinkat:263:35 rename:82:- renameat:264:38
renameat2:316:276 brk:12:214 mmap:9:222 munmap:11:215 mremap:25:216 mprotect:10:226 madvise:28:233 msync:26:227
mbind:237:235 get_mempolicy:239:236 membarrier:324:283 futex:202:98 set_robust_list:273:99 set_tid_address:218:96
rseq:334:293 sched_yield:24:124 sched_getaffinity:204:123 getcpu:309:168 exit:60:93 exit_group:231:94
restart_syscall:219:128 rt_sigaction:13:134 rt_sigprocmask:14:135 rt_sigreturn:15:139 rt_sigpending:127:136
rt_sigsuspend:130:133 rt_sigtimedwait:128:137 sigaltstack:131:132 pause:34:- alarm:37:- getitimer:36:102
setitimer:38:103 clock_gettime:228:113 clock_getres:229:114 clock_nanosleep:230:115 nanosleep:35:101
gettimeofday:96:169 time:201:- times:100:153 getrusage:98:165 getrlimit:97:163 getrandom:318:278 uname:63:160
sysinfo:99:179 getpid:39:172 gettid:186:178 getppid:110:173 getuid:102:174 geteuid:107:175 getgid:104:176
getegid:108:177 getgroups:115:158 poll:7:- ppoll:271:73 select:23:- pselect6:270:72 epoll_create1:291:20
epoll_ctl:233:21 epoll_wait:232:- epoll_pwait:281:22 eventfd2:290:19 sendto:44:206 recvfrom:45:207
getsockname:51:204 shutdown:48:210
"""
_GUARDED = """
open:2:- openat:257:56 truncate:76:45 clone:56:220 clone3:435:435 kill:62:129 tgkill:234:131 prlimit64:302:261
ioctl:16:29 fcntl:72:25 socketpair:53:199 socket:41:198
"""
_FOR_PROGRAMS = """
execve:59:221 execveat:322:281 fork:57:- vfork:58:- wait4:61:260 waitid:247:95 arch_prctl:158:- getpgrp:111:-
getpgid:121:155 getsid:124:156 getresuid:118:148 getresgid:120:150 getpriority:140:141 setrlimit:160:164
timerfd_create:283:85 timerfd_settime:286:86 timerfd_gettime:287:87 timer_create:222:107 timer_settime:223:110
timer_gettime:224:108 timer_delete:226:111 fallocate:285:47 mincore:27:232 creat:85:- getdents:78:- splice:275:76
epoll_create:213:- eventfd:284:- sched_getparam:143:121 sched_getscheduler:145:120 sched_get_priority_max:146:125
sched_get_priority_min:147:126 getsockopt:55:209 sendmsg:46:211 recvmsg:47:212
"""
_IGNORED = """
chmod:90:- fchmod:91:52 fchmodat:268:53 fchmodat2:452:452 chown:92:- fchown:93:55 lchown:94:- fchownat:260:54
utime:132:- utimes:235:- utimensat:280:88 futimesat:261:- setpgid:109:154 setsid:112:157 bind:49:200 listen:50:201
"""


def _numbers(table: str) -> dict[str, dict[str, int]]:
    rows = [entry.split(":") for entry in table.split()]
    columns = {"x86_64": 1, "aarch64": 2}
    return {name: {row[0]: int(row[at]) for row in rows if row[at] != "-"} for name, at in columns.items()}


FREE = _numbers(_FREE)
"""Those that reach only the process itself, its open files, metadata, or paths that Landlock checks."""
GUARDED = _numbers(_GUARDED)
"""Those that depend on their arguments."""
FOR_PROGRAMS = _numbers(_FOR_PROGRAMS)
"""Those that another program may make besides. Its children are held to the same."""
IGNORED = _numbers(_IGNORED)
"""Those that Landlock cannot check, and that many programs cannot do without. They seem to work, and do nothing."""
