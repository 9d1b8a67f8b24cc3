//! A real Slurm of one node, on loopback. `scripts/test` installs it.

use super::projects;
use crate::support::{Desk, exited};
use serde_json::{Value, json};
use std::net::TcpListener;
use std::process::Child;
use std::time::Duration;

struct Cluster<'a> {
    desk: &'a Desk,
    daemons: Vec<Child>,
}

impl<'a> Cluster<'a> {
    fn start(desk: &'a Desk) -> Self {
        let say = |program, flag| exited(0, desk.program(program).arg(flag).output().unwrap()).0.trim().to_owned();
        let (node, user, folder) = (say("uname", "-n"), say("id", "-un"), desk.path("slurm").display().to_string());
        let host = node.split('.').next().unwrap();
        let ports = [0; 2].map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap().port());
        desk.write("slurm/key", rand::random::<[u8; 32]>());
        desk.write(
            "slurm/slurm.conf",
            format!(
                "ClusterName=test\nSlurmctldHost={host}(127.0.0.1)\nSlurmctldPort={}\nSlurmdPort={}\n\
                 CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nAuthInfo=socket={folder}/socket\n\
                 SlurmUser={user}\nSlurmdUser={user}\nProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\n\
                 MpiDefault=none\nSelectType=select/cons_tres\nSlurmdParameters=config_overrides\nMailProg=/bin/true\n\
                 SchedulerParameters=batch_sched_delay=0,sched_interval=1\nStateSaveLocation={folder}\n\
                 SlurmdSpoolDir={folder}/spool\nSlurmctldPidFile={folder}/ctld.pid\nSlurmdPidFile={folder}/d.pid\n\
                 NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000\nPartitionName=usual Nodes=ALL Default=YES\n\
                 PartitionName=long Nodes=ALL\n",
                ports[0], ports[1]
            ),
        );
        let mut cluster = Self { desk, daemons: Vec::new() };
        let files = ["socket", "key-file", "pid-file", "seed-file"]
            .map(|it| format!("--{it}={folder}/{}", it.replace("-file", "")));
        cluster.spawn("munged", &[&["--foreground".into(), "--force".into()], &files[..]].concat());
        eventually(|| desk.path("slurm/socket").exists());
        ["slurmctld", "slurmd"].into_iter().for_each(|daemon| cluster.spawn(daemon, &["-D".into()]));
        cluster
    }

    fn spawn(&mut self, daemon: &str, arguments: &[String]) {
        let log = std::fs::File::create(self.desk.path(&format!("slurm/{daemon}.log"))).unwrap();
        let mut command = self.desk.program(daemon);
        command.env("SLURM_CONF", self.desk.path("slurm/slurm.conf")).args(arguments);
        self.daemons.push(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
    }

    #[track_caller]
    fn run(&self, code: i32, program: &str, arguments: &str) -> (String, String) {
        let mut command = self.desk.program(program);
        command.env("SLURM_CONF", self.desk.path("slurm/slurm.conf")).args(shlex::split(arguments).unwrap());
        exited(code, command.output().unwrap())
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(0, crate::support::PROGRAM, &format!("--json {arguments}")).0).unwrap()
    }

    /// The job's status, once its merge has ended.
    fn ended(&self, workspace: &str) -> Value {
        let status = || self.json(&format!("-w {workspace} slurm status"));
        eventually(|| ["done", "failed"].contains(&status()["merge"]["state"].as_str().unwrap()));
        status()
    }
}

impl Drop for Cluster<'_> {
    fn drop(&mut self) {
        for daemon in self.daemons.iter_mut().rev() {
            _ = daemon.kill();
            _ = daemon.wait();
        }
    }
}

#[track_caller]
fn eventually(mut is_so: impl FnMut() -> bool) {
    assert!((0..1500).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        is_so()
    }));
}

#[test]
#[ignore = "needs slurmctld, slurmd and munged"]
fn on_a_real_slurm_a_killed_shard_goes_on_and_names_stay_text() {
    let desk = &Desk::empty();
    let cluster = Cluster::start(desk);
    let folder = "it's \"a\" $(touch ran) `touch ran` %j\\n;\n#SBATCH -J x";
    projects(desk, &format!("{folder}/repos"));
    let [repos, workspace] =
        ["repos", "$HOME 100%.db"].map(|it| shlex::try_quote(&format!("{folder}/{it}")).unwrap().into_owned());

    let refused = cluster.run(
        1,
        crate::support::PROGRAM,
        &format!("-w {workspace} slurm submit --shards 2 --partition none mine z"),
    );
    assert!(refused.1.contains("invalid partition"), "{refused:?}");
    let job = cluster
        .json(&format!("-w {workspace} slurm submit --shards 3 --partition long --time 7 --mem 900M mine {repos} z"));
    let shown = cluster.run(0, "scontrol", &format!("show job {}", job["array"])).0;
    assert!(
        ["Partition=long", "TimeLimit=00:07:00", "MinMemoryNode=900M"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
    assert_eq!(json!([job["job"], cluster.ended(&workspace)["done"]]), json!([1, [0, 1, 2]]));
    desk.ok(&format!("-w whole.db mine {repos} z"));
    assert_eq!(desk.ok(&format!("-w {workspace} export triples")), desk.ok("-w whole.db export triples"));
    assert!(!walkdir::WalkDir::new(desk.path("")).into_iter().flatten().any(|it| it.file_name() == "ran"));

    // The endpoint leaves shard 0 waiting on its second batch, once.
    use crate::models::server::{Answer, Server};
    let row = |at: usize| {
        format!("{},v{at}; <AssertPlaceHolder>;,void f(),,check({at})\n", ["train", "validation", "test"][at.min(2)])
    };
    desk.write(
        "d.csv",
        (0..36).map(row).fold("split,prefix,focal,summary,assertion\n".to_owned(), |all, row| all + &row),
    );
    desk.ok("-w 100%a.db dataset import d.csv");
    let has_hung = std::sync::atomic::AtomicBool::new(false);
    let server = Server::start(move |request| {
        let is_late = request.body.to_string().contains("v34;");
        match is_late && !has_hung.swap(true, std::sync::atomic::Ordering::Relaxed) {
            true => Answer::silence(),
            false => Answer::json(
                200,
                json!({ "choices": [{ "message": { "content": "check(34);" }, "finish_reason": "stop" }] }),
            ),
        }
    });
    let asked = |text: &str| server.requests().iter().filter(|it| it.body.to_string().contains(text)).count();
    let model =
        format!("--model openai:m --endpoint {}/v1 --key-variable '' --concurrency 1 --candidates 1", server.url);
    let job = cluster.json(&format!("-w 100%a.db slurm submit --shards 2 assert predict {model} --name '$x \"y\"'"));
    eventually(|| asked("v34;") == 1);
    cluster.run(0, "scancel", &format!("--signal=KILL {}_0", job["array"]));
    let status = cluster.ended("100%a.db");
    assert_eq!(
        json!([status["done"], status["failed"], status["merge"]["state"]]),
        json!([[1], [0], "failed"]),
        "{status}"
    );
    assert_eq!(desk.table("runs -w 100%a.db").len(), 1);

    desk.write("100%a.db-jobs/1/shard-1.db", "It was overwritten.");
    assert_eq!(cluster.json("-w 100%a.db slurm resubmit --time 9")["shards"], json!([0]));
    assert_eq!(cluster.ended("100%a.db")["failed"], json!([1]));
    assert_eq!(cluster.json("-w 100%a.db slurm resubmit")["shards"], json!([1]));
    assert_eq!(cluster.ended("100%a.db")["merge"]["state"], "done");
    assert_eq!([asked("v2;"), asked("v18;"), asked("v34;")], [1, 2, 2]);
    let scores = &desk.table("scores -w 100%a.db")[0];
    assert_eq!([&scores["generator"], &scores["n"]], ["$x \"y\"", "34"]);
    assert!(
        cluster.run(1, crate::support::PROGRAM, "-w 100%a.db slurm resubmit").1.contains("nothing of job 1 has failed")
    );
}

#[test]
fn gpus_are_asked_for_the_shards_and_not_for_the_merge() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::with_shop();
    desk.write(
        "bin/sbatch",
        format!("#!/bin/sh\necho \"$*\" >>'{}'\necho '41;cluster'\n", desk.path("calls").display()),
    );
    std::fs::set_permissions(desk.path("bin/sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
    let submit = |code, path: &str, rest: &str| {
        let mut command = desk.command(&format!("slurm submit --shards 4 {rest}"));
        exited(code, command.env("PATH", desk.path(path)).output().unwrap()).1
    };
    assert!(submit(1, "shop", "mine shop").contains("login node"));
    assert!(submit(2, "bin", "metrics shop").contains("have shards"));
    submit(1, "bin", "mine absent");
    assert!(!desk.path("testloom.db-jobs").exists());

    submit(0, "bin", "--gpus a100:1 --partition gpu --merge-partition cpu --at-once 2 -- testloom mine shop");
    let calls = desk.read("calls");
    let [.., array, merge] = calls.lines().collect::<Vec<_>>()[..] else { panic!("{calls}") };
    assert!(array.contains("--partition=gpu --gpus=a100:1 --array=0-3%2"), "{array}");
    assert!(
        merge.contains("--partition=cpu") && merge.contains("--dependency=afterany:41") && !merge.contains("gpu"),
        "{merge}"
    );
}
