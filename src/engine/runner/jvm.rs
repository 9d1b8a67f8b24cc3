//! Starts one of the worker's programs in the sandbox.

use super::Runner;
use super::build::Module;
use super::channel::{Channel, OUTPUT_LIMIT};
use super::protocol::Setup;
use super::sandbox::{self, Scratch};
use crate::engine::Result;
use crate::engine::store::to_json;
use serde::de::DeserializeOwned;
use std::process::Command;

/// The MiB that a JVM may take beside its heap, for classes, code, stacks and buffers.
const OVERHEAD: u64 = 1024;
#[rustfmt::skip]
const OPTIONS: [&str; 9] = [
    "-Xms64m", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:+DisableAttachMechanism", "-XX:MaxMetaspaceSize=512m",
    "-XX:MaxDirectMemorySize=256m", "-XX:SoftRefLRUPolicyMSPerMB=10", "-Djava.awt.headless=true", "-Dfile.encoding=UTF-8",
];

impl Runner {
    /// Gives the line that it has to be told first.
    pub fn start<R: DeserializeOwned + Send + 'static>(
        &self,
        module: &Module,
        class: &str,
        options: &[String],
    ) -> Result<(Channel<R>, String)> {
        let (Runner { jdk, tools, mebibytes, .. }, scratch) = (self, Scratch::new()?);
        let (replaced, libraries): (Vec<_>, Vec<_>) =
            module.libraries.iter().cloned().partition(|it| super::tools::is_replaced(it));
        let mut java = Command::new(jdk.program("java"));
        java.arg(format!("-Xmx{mebibytes}m")).args(OPTIONS);
        java.args(["java.io.tmpdir", "user.home"].map(|name| format!("-D{name}={}", scratch.temporary.display())));
        // Maven gives tests this.
        java.arg(format!("-Dbasedir={}", scratch.work.display())).args(options);
        // The project is there too, after the worker, for tests that ask the system class loader for a resource.
        let path = [&tools.own()[..], &module.test_classes, &module.classes, &libraries].concat();
        java.arg("-cp").arg(std::env::join_paths(path).map_err(std::io::Error::other)?);
        java.arg(format!("testloom.worker.{class}"));
        let own = [jdk.home.clone(), self.project.root.clone(), tools.junit().into()];
        let readable = [&own[..], &tools.own(), &module.classes, &module.test_classes, &module.libraries].concat();
        let (tree, output) = sandbox::start(&java, &readable, &scratch, mebibytes + OVERHEAD)?;

        let token = format!("{:032x}", rand::random::<u128>());
        let setup = to_json(&Setup {
            token: &token,
            root: &module.root,
            classes: &module.classes,
            test_classes: &module.test_classes,
            libraries: &libraries,
            replaced: &replaced,
            bridge: [tools.junit(), &tools.worker],
            output_limit: OUTPUT_LIMIT,
        })?;
        Ok((Channel::open(("the JVM", 600), tree, output, token, scratch), setup))
    }

    /// The option that lets a program fence the JDK in.
    pub fn guard(&self) -> String {
        format!("-javaagent:{}", self.tools.worker.join(super::tools::GUARD).display())
    }
}
