//! Landlock for files and signals, and seccomp for what Landlock does not cover.
//!
//! Both bind a thread and all that it starts, so a thread of its own is confined, starts the program, and ends.

use super::{Access, Protection};
use crate::engine::runner::process::{Group, Tree};
use caps::{CapSet, Capability};
use landlock::{
    ABI, Access as _, AccessFs, LandlockStatus, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::Command;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The newest rules that are asked for; an older kernel enforces those that it has.
const RULES: ABI = ABI::V6;
const SYSTEM: [&str; 12] = [
    "/bin",
    "/etc",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/proc",
    "/sys",
    "/usr",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
];

/// Sockets; leaving the process group; a file's mode, owner, times and attributes; and the user's keys and IPC.
#[rustfmt::skip]
const DENIED: &[libc::c_long] = &[
    libc::SYS_socket, libc::SYS_connect, libc::SYS_bind, libc::SYS_io_uring_setup, libc::SYS_setsid,
    libc::SYS_openat2, libc::SYS_truncate, libc::SYS_fchmod, libc::SYS_fchmodat, libc::SYS_fchown, libc::SYS_fchownat, libc::SYS_utimensat,
    libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr,
    libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr,
    libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_shmget, libc::SYS_shmat, libc::SYS_shmctl,
    libc::SYS_msgget, libc::SYS_semget,
    // fchmodat2, setxattrat, removexattrat and file_setattr, which have one number on every processor.
    452, 463, 466, 469,
];
#[cfg(target_arch = "x86_64")]
const OLDER_FORMS: &[libc::c_long] =
    &[libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_FORMS: &[libc::c_long] = &[];
/// x86-64 takes each call under a second number, with this bit set.
const X32: libc::c_long = 0x4000_0000;

/// What confining a thread really achieves.
pub fn protection() -> Protection {
    let access = Access { readable: &[], writable: [Path::new("/dev/null"); 2] };
    match confined(&access, 0, Ok) {
        Ok(abi) => Protection::Isolated(format!("Landlock (version {abi}) and seccomp")),
        Err(why) => Protection::Missing(why.to_string()),
    }
}

pub fn spawn(command: &mut Command, group: Group, access: &Access) -> io::Result<Tree> {
    confined(access, group.id(), |_| Ok(group.spawn(command)?)).map_err(io::Error::other)
}

/// Gives `work` the version of Landlock that is in force.
fn confined<T: Send>(
    access: &Access,
    group: u32,
    work: impl FnOnce(i32) -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| {
            let abi = restrict_files(access)?;
            drop_capabilities()?;
            restrict_calls(group, abi)?;
            work(abi as i32)
        });
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn restrict_files(access: &Access) -> Result<ABI, Failure> {
    let (read, all) = (AccessFs::from_read(RULES), AccessFs::from_all(RULES));
    let status = Ruleset::default()
        .handle_access(all)?
        .scope(Scope::from_all(RULES))?
        .create()?
        .add_rules(path_beneath_rules(SYSTEM, read))?
        .add_rules(path_beneath_rules(access.readable, read))?
        .add_rules(path_beneath_rules(["/dev/null"], read | AccessFs::WriteFile))?
        .add_rules(path_beneath_rules(access.writable, all & !(AccessFs::MakeBlock | AccessFs::MakeChar)))?
        .restrict_self()?;
    match status.landlock {
        LandlockStatus::Available { effective_abi, .. } if status.no_new_privs => Ok(effective_abi.min(RULES)),
        LandlockStatus::NotEnabled => {
            Err("Landlock is turned off in this kernel (its lsm= setting turns it on)".into())
        }
        _ => Err("this kernel or container has no Landlock, which came with Linux 5.13".into()),
    }
}

/// Root could otherwise read the environment of other processes, or lift its limits. It may still read others' files.
fn drop_capabilities() -> Result<(), Failure> {
    let mut kept = caps::read(None, CapSet::Effective)?;
    kept.retain(|&it| it == Capability::CAP_DAC_READ_SEARCH);
    caps::set(None, CapSet::Effective, &kept)?;
    Ok(caps::set(None, CapSet::Permitted, &kept)?)
}

fn restrict_calls(group: u32, abi: ABI) -> Result<(), Failure> {
    let unless = |argument, operator, value| -> Result<_, Failure> {
        Ok(vec![SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, value)?])?])
    };
    // Before its sixth version, Landlock does not keep signals in.
    let signals = [
        libc::SYS_kill,
        libc::SYS_tkill,
        libc::SYS_rt_sigqueueinfo,
        libc::SYS_rt_tgsigqueueinfo,
        libc::SYS_pidfd_send_signal,
    ];
    let denied = DENIED.iter().chain(OLDER_FORMS).chain(signals.iter().filter(|_| abi < ABI::V6));
    let mut rules: BTreeMap<_, _> = denied.map(|&call| (call, Vec::new())).collect();
    rules.insert(libc::SYS_setpgid, unless(1, SeccompCmpOp::Ne, group.into())?);
    // The JVM needs a pair of streams. A pair for datagrams could send to any socket.
    rules.insert(libc::SYS_socketpair, unless(1, SeccompCmpOp::MaskedEq(2), 2)?);
    // Before its third version, Landlock lets a file that is opened for reading be emptied.
    let emptying = |at| {
        unless(at, SeccompCmpOp::MaskedEq((libc::O_WRONLY | libc::O_RDWR | libc::O_TRUNC) as u64), libc::O_TRUNC as u64)
    };
    rules.insert(libc::SYS_openat, emptying(2)?);
    #[cfg(target_arch = "x86_64")]
    rules.insert(libc::SYS_open, emptying(1)?);
    if cfg!(target_arch = "x86_64") {
        rules.extend(rules.clone().into_keys().map(|call| (call | X32, Vec::new())));
    }
    let (refusal, processor) = (SeccompAction::Errno(libc::EACCES as u32), std::env::consts::ARCH.try_into()?);
    let program: BpfProgram = SeccompFilter::new(rules, SeccompAction::Allow, refusal, processor)?.try_into()?;
    Ok(seccompiler::apply_filter(&program)?)
}
