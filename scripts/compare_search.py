#!/usr/bin/env python3
"""Runs `testloom search java` and EvoSuite on classes of published libraries, and measures what each wrote with plain
javac, JUnit and JaCoCo. It prints a table of branch coverage, and exits with 1 if a file of ours fails.

A tool is NAME=FLAGS for testloom, such as 'random=--preset random', or `evosuite`, which needs --jdk8. What is in the
work folder is not done again. It needs Maven, bubblewrap, in which the peer and all tests run, and psutil.
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import psutil  # type: ignore[import-not-found, import-untyped, unused-ignore]
from bubblewrap import sandboxed
from harness import PROGRAM

LANG = "org.apache.commons:commons-lang3:3.20.0"
CODEC = "commons-codec:commons-codec:1.22.1"
VALIDATOR = "commons-validator:commons-validator:1.11.0"
TEXT = "org.apache.commons:commons-text:1.15.0"
CLI = "commons-cli:commons-cli:1.11.0"
GSON = "com.google.code.gson:gson:2.14.0"
JSOUP = "org.jsoup:jsoup:1.23.1"
# Each class has its library first, and then those that it needs.
SUBJECTS = {
    "org.apache.commons.lang3.math.NumberUtils": [LANG],
    "org.apache.commons.lang3.LocaleUtils": [LANG],
    "org.apache.commons.lang3.math.Fraction": [LANG],
    "org.apache.commons.codec.language.DoubleMetaphone": [CODEC],
    "org.apache.commons.validator.routines.InetAddressValidator": [VALIDATOR],
    "org.apache.commons.validator.routines.UrlValidator": [VALIDATOR],
    "org.apache.commons.text.ExtendedMessageFormat": [TEXT, LANG],
    "org.apache.commons.text.translate.NumericEntityUnescaper": [TEXT, LANG],
    "org.apache.commons.cli.DefaultParser": [CLI],
    "com.google.gson.internal.bind.util.ISO8601Utils": [GSON],
    "com.google.gson.stream.JsonReader": [GSON],
    "org.jsoup.select.QueryParser": [JSOUP],
}
JUNIT = "org.junit.platform:junit-platform-console-standalone:1.14.5"
AGENT = "org.jacoco:org.jacoco.agent:0.8.16:jar:runtime"
REPORTER = "org.jacoco:org.jacoco.cli:0.8.16:jar:nodeps"
EVOSUITE = "org.evosuite:evosuite-master:1.0.6"
EVOSUITE_RUNTIME = "org.evosuite:evosuite-standalone-runtime:1.0.6"
QUICK = "-XX:TieredStopAtLevel=1"
SHUFFLED = "junit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random"


def path_of(entries: list[Path]) -> str:
    return os.pathsep.join(map(str, entries))


@dataclass
class Study:
    options: argparse.Namespace

    def jar(self, artifact: str) -> Path:
        _, name, version, *rest = artifact.split(":")
        folder: Path = self.options.work / "jars"
        jar = folder / ("-".join([name, version, *rest[1:]]) + ".jar")
        if not jar.exists():
            goal = ["dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
            subprocess.run(["mvn", "--batch-mode", "--quiet", *goal], cwd=self.options.work, check=True)
        return jar

    def unpacked(self, artifact: str) -> Path:
        """Without the classes for later versions of Java, which EvoSuite cannot read."""
        folder = self.jar(artifact).with_suffix("")
        if not folder.exists():
            with zipfile.ZipFile(self.jar(artifact)) as jar:
                jar.extractall(
                    folder, [it for it in jar.namelist() if "META-INF" not in it and "module-info" not in it]
                )
        return folder

    def testloom(self, flags: list[str], subject: str, seed: int, folder: Path) -> dict[str, Any]:
        libraries = SUBJECTS[subject]
        command = [self.options.program, "--json", "-w", self.options.work / "search.db", "search", "java"]
        command += ["--classpath", path_of([self.jar(it) for it in libraries]), "--class", subject, "--allow-build"]
        command += ["--sources", self.unpacked(f"{libraries[0]}:jar:sources"), "--seed", seed, "-o", folder / "tests"]
        command += flags if "--executions" in flags else [*flags, "--seconds", self.options.seconds]
        with (folder / "said.json").open("w") as said:
            process, peak = psutil.Popen([*map(str, command)], stdout=said), 0
            while process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(it.memory_info().rss for it in [process, *process.children(recursive=True)]))
                time.sleep(0.5)
        return {"said": json.loads((folder / "said.json").read_text()), "mebibytes": peak >> 20}

    def evosuite(self, subject: str, seed: int, folder: Path) -> dict[str, Any]:
        path = path_of([self.unpacked(it) for it in SUBJECTS[subject]])
        command = [self.options.jdk8 / "bin/java", f"-Duser.home={folder}", "-jar", self.jar(EVOSUITE), "-seed", seed]
        command += ["-class", subject, "-projectCP", path, "-criterion", "branch", "-generateMOSuite"]
        # Its own class loader would hide its tests from JaCoCo. Assertions cover nothing more, and take minutes.
        settings = ["algorithm=MOSA", "use_separate_classloader=false", "assertions=false", "test_dir=tests"]
        settings += [f"search_budget={self.options.seconds}", "minimize=false", "show_progress=false"]
        sandboxed(folder, "env", f"JAVA_HOME={self.options.jdk8}", *command, *(f"-D{it}" for it in settings))
        return {}

    def measure(self, subject: str, folder: Path, is_peer: bool) -> dict[str, Any]:
        programs = f"{self.options.jdk8}/bin/" if is_peer else ""
        peer = [self.jar(EVOSUITE_RUNTIME), self.options.jdk8 / "lib/tools.jar"] if is_peer else []
        path = path_of([folder / "classes", *map(self.jar, [*SUBJECTS[subject], JUNIT]), *peer])
        (folder / "classes").mkdir()
        sources = folder.glob("tests/**/*.java")
        passes = sandboxed(folder, f"{programs}javac", f"-J{QUICK}", "-cp", path, "-d", "classes", *sources)
        agent = f"-javaagent:{self.jar(AGENT)}=destfile=jacoco.exec,includes={subject}*"
        launcher = ["org.junit.platform.console.ConsoleLauncher", "execute", "--scan-classpath", "classes"]
        passes &= sandboxed(folder, f"{programs}java", QUICK, agent, "-cp", path, *launcher, "--config", SHUFFLED)
        own = self.unpacked(SUBJECTS[subject][0]) / subject.replace(".", "/")
        files = [own.with_suffix(".class"), *own.parent.glob(f"{own.name}$*.class")]
        report = ["report", *folder.glob("*.exec"), *(it for file in files for it in ("--classfiles", file))]
        sandboxed(folder, "java", QUICK, "-jar", self.jar(REPORTER), *report, "--xml", "jacoco.xml")
        [counter] = ElementTree.parse(folder / "jacoco.xml").findall("counter[@type='BRANCH']")
        missed, covered = (int(counter.attrib[it]) for it in ("missed", "covered"))
        return {"passes": passes, "coverage": covered / (missed + covered)}

    def result(self, tool: str, subject: str, seed: int) -> Any:
        name, _, flags = tool.partition("=")
        folder = self.options.work / name / subject.rpartition(".")[2] / str(seed)
        if not (folder / "result.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            is_peer = name == "evosuite"
            words = [*shlex.split(flags), "--name", name]
            result = self.evosuite(subject, seed, folder) if is_peer else self.testloom(words, subject, seed, folder)
            (folder / "result.json").write_text(json.dumps(result | self.measure(subject, folder, is_peer)))
        return json.loads((folder / "result.json").read_text())


def summary(name: str, results: list[list[Any]]) -> str:
    runs = [run for subject in results for run in subject]
    line = f"{name}: {sum(it['passes'] for it in runs)} of {len(runs)} files pass"
    if name == "evosuite":
        return line
    speeds = [statistics.median(it["said"]["executions_per_second"] for it in subject) for subject in results]
    line += f"; {statistics.median(speeds):,.0f} executions a second on the median class, {min(speeds):,.0f} at least"
    return f"{line}; {max(it['mebibytes'] for it in runs)} MiB at most; {sum(it['said']['hints'] for it in runs)} hints"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=lambda it: Path(it).resolve())
    parser.add_argument("tools", nargs="+")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--jdk8", type=lambda it: Path(it).resolve())
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1, help="searches at a time")
    parser.add_argument("--classes", nargs="+", default=[], help="only these, by their simple names")
    study = Study(options := parser.parse_args())
    if "evosuite" in options.tools and not options.jdk8:
        parser.error("evosuite needs --jdk8")
    options.work.mkdir(parents=True, exist_ok=True)
    subjects = [it for it in SUBJECTS if not options.classes or it.rpartition(".")[2] in options.classes]
    for library in {it for subject in subjects for it in SUBJECTS[subject]}:
        study.unpacked(library)
        study.unpacked(f"{library}:jar:sources")
    for artifact in [JUNIT, AGENT, REPORTER, *([EVOSUITE, EVOSUITE_RUNTIME] if options.jdk8 else [])]:
        study.jar(artifact)
    seeds = range(1, options.seeds + 1)
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = [(tool, subject, seed) for seed in seeds for tool in options.tools for subject in subjects]
        found = dict(zip(jobs, pool.map(lambda job: study.result(*job), jobs), strict=True))
    results = {it.partition("=")[0]: [[found[it, s, seed] for seed in seeds] for s in subjects] for it in options.tools}
    columns = [[100 * statistics.mean(it["coverage"] for it in runs) for runs in tool] for tool in results.values()]
    print("| Class | " + " | ".join(results) + " |\n|---|" + "---:|" * len(results))
    for name, row in zip(subjects, zip(*columns, strict=True), strict=True):
        print(f"| `{name.rpartition('.')[2]}` | " + " | ".join(f"{it:.1f}" for it in row) + " |")
    print("| Mean | " + " | ".join(f"{statistics.mean(it):.1f}" for it in columns) + " |\n")
    print("\n".join(summary(name, tool) for name, tool in results.items()))
    return int(any(not result["passes"] for (tool, _, _), result in found.items() if tool != "evosuite"))


if __name__ == "__main__":
    sys.exit(main())
