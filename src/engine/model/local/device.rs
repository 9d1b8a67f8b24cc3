//! Where a model runs, and whether it fits there.

use super::first_line;
use crate::engine::error::refuse;
use crate::engine::model::DeviceChoice;
use crate::engine::{Error, Result};
use candle_core::{Device, utils};
use std::sync::OnceLock;

/// candle walks the graph of a training step by recursion.
const STACK_BYTES: usize = 64 << 20;

/// The device that a choice leads to, such as "CPU, 2 threads" or "CUDA 0".
pub fn describe_device(choice: DeviceChoice) -> Result<String> {
    Ok(describe(&open(choice)?))
}

pub fn describe(device: &Device) -> String {
    match (device, threads()) {
        (Device::Cpu, 1) => "CPU, 1 thread".into(),
        (Device::Cpu, threads) => format!("CPU, {threads} threads"),
        (Device::Cuda(_), _) => "CUDA 0".into(),
        (Device::Metal(_), _) => "Metal 0".into(),
    }
}

pub fn open(choice: DeviceChoice) -> Result<Device> {
    static CUDA: OnceLock<Result<Device, String>> = OnceLock::new();
    static METAL: OnceLock<Result<Device, String>> = OnceLock::new();
    let (name, built, opened, new): (_, _, _, fn(usize) -> _) = match choice {
        DeviceChoice::Cpu => return Ok(Device::Cpu),
        DeviceChoice::Auto => {
            return Ok(open(DeviceChoice::Cuda).or_else(|_| open(DeviceChoice::Metal)).unwrap_or(Device::Cpu));
        }
        DeviceChoice::Cuda => ("CUDA", utils::cuda_is_available(), &CUDA, Device::new_cuda),
        DeviceChoice::Metal => ("Metal", utils::metal_is_available(), &METAL, Device::new_metal),
    };
    if !built {
        refuse!("this build has no {name} support; use --device cpu, or build testloom with `--features {choice}`");
    }
    // The GPU libraries panic when a driver is missing.
    let attempt = || match std::panic::catch_unwind(|| new(0)) {
        Ok(device) => device.map_err(|error| first_line(&error)),
        Err(_) => Err("no driver or no device was found".into()),
    };
    match opened.get_or_init(attempt) {
        // Two jobs at once must not share cuBLAS's workspace or the random numbers. The first device keeps the context.
        Ok(Device::Cuda(_)) => Ok(new(0)?),
        Ok(device) => Ok(device.clone()),
        Err(cause) if is_full(cause) => refuse!("the {name} GPU is full; close what else uses it, or use --device cpu"),
        Err(cause) => refuse!("the {name} GPU cannot be used ({cause}); check its driver, or use --device cpu"),
    }
}

/// Whether an error of the driver, cuBLAS or cuRAND says that the GPU has no memory left.
pub fn is_full(cause: &str) -> bool {
    let cause = cause.to_lowercase().replace('_', " ");
    ["out of memory", "alloc failed", "allocation failed"].iter().any(|words| cause.contains(words))
}

/// The physical cores that this process may use, or `RAYON_NUM_THREADS`.
fn threads() -> usize {
    static THREADS: OnceLock<usize> = OnceLock::new();
    *THREADS.get_or_init(|| utils::get_num_threads().min(std::thread::available_parallelism().map_or(1, usize::from)))
}

/// Does `work` inside a pool of its own. Inside a pool, each of the many small parallel steps
/// starts at once; in a shared one, a waiting thread could take up another job and miss a Cancel.
pub fn on_threads<T: Send>(device: &Device, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    // CUDA has a queue for each thread, and nothing orders them: each must be empty before the other takes over.
    device.synchronize()?;
    let work = || {
        let (result, emptied) = (work(), device.synchronize());
        result.and_then(|value| Ok(emptied.map(|()| value)?))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads()).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error::Input(format!("no threads could be started ({error}); close other programs")))?
        .install(work)
}

/// Refuses what would not fit in the computer's free memory. A GPU reports for itself when it is full.
pub fn require_memory(device: &Device, bytes: u64, what: &str, remedy: &str) -> Result<()> {
    if device.is_cuda() {
        return Ok(());
    }
    let Ok(mut system) = sysinfo::System::new() else { return Ok(()) };
    system.refresh_memory();
    // A container's own figure for free memory counts files that the kernel would drop.
    let contained = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let free = system.available_memory().min(contained);
    // Zero means that the system does not tell.
    if free > 0 && bytes > free {
        let (needed, free) = (bytes as f64 / 1e9, free as f64 / 1e9);
        refuse!("{what} needs about {needed:.1} GB of memory, and {free:.1} GB is free; {remedy}");
    }
    Ok(())
}
