#!/usr/bin/env python3
"""Compares `testloom java test` with `mvn test jacoco:report` on a Maven project of one module: the coverage of its
suite, and the time of one candidate. Then it runs many candidates, a tenth of them misbehaving, and watches the memory.

It needs psutil. Maven runs the project's tests outside the sandbox, in a copy. It exits with 1 if a counter differs, an
outcome is not the expected one, or a process is left.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import psutil  # type: ignore[import-not-found, import-untyped, unused-ignore]
from harness import PROGRAM, output_of

JACOCO = "org.jacoco:jacoco-maven-plugin:0.8.16"
COUNTERS = ["instruction", "branch", "line", "method"]
WARM = 100
MISDEEDS = [
    ("while (true) {}", "timed-out"),
    ("System.exit(1);", "crashed"),
    ("var all = new java.util.ArrayList<long[]>(); while (true) all.add(new long[1 << 20]);", "crashed"),
    ('while (true) System.out.println("x".repeat(9999));', "crashed"),
    ("new Thread(() -> { while (true) Thread.yield(); }).start();", "passed"),
    ('new ProcessBuilder("sh", "-c", "sleep 9999 &").start();', "passed"),
    ('java.nio.file.Files.delete(java.nio.file.Path.of("CANARY"));', "failed"),
    ("new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress());", "failed"),
]


def candidate(body: str) -> str:
    return f"class CandidateTest {{ @org.junit.jupiter.api.Test void runs() throws Exception {{ {body} }} }}"


@dataclass
class Study:
    program: Path
    scratch: Path
    call: str

    def command(self, *arguments: object) -> list[str]:
        return [*map(str, [self.program, "--json", "-w", self.scratch / "w.db", *arguments])]

    def testloom(self, *arguments: object) -> Any:
        return json.loads(output_of(*self.command(*arguments)))

    @cached_property
    def agent(self) -> list[str]:
        """The goal that adds JaCoCo's agent, unless the build has it: a JVM with two does not start."""
        pom = subprocess.check_output(["mvn", "--batch-mode", "help:effective-pom"], cwd=self.scratch / "copy")
        return [] if b"<goal>prepare-agent</goal>" in pom else [f"{JACOCO}:prepare-agent"]

    def maven(self, *arguments: str) -> float:
        goals, began = [*self.agent, "test", f"{JACOCO}:report"], time.perf_counter()
        command = ["mvn", "--batch-mode", "--quiet", *arguments, *goals]
        subprocess.run(command, cwd=self.scratch / "copy", stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    def good(self, number: int) -> str:
        return f"org.junit.jupiter.api.Assertions.assertNotNull({self.call.replace('#', str(number))});"

    def sources(self, name: str, bodies: list[str]) -> Path:
        (self.scratch / name).mkdir()
        for number, body in enumerate(bodies):
            (self.scratch / name / f"{number:05}.java").write_text(candidate(body))
        return self.scratch / name

    def coverage(self, project: Path) -> bool:
        found, theirs = self.testloom("java", "test", project, "--allow-build"), {}
        self.maven()
        for package in ElementTree.parse(self.scratch / "copy/target/site/jacoco/jacoco.xml").iter("package"):
            for file in package.iter("sourcefile"):
                counters = {it.attrib["type"].lower(): it.attrib for it in file.iter("counter")}
                counts = [
                    int(counters.get(name, {}).get(side, 0)) for name in COUNTERS for side in ("missed", "covered")
                ]
                theirs[f"src/main/java/{package.get('name')}/{file.get('name')}"] = counts
        rows = self.testloom("export", "coverage")["records"]
        ours = {
            it["file"]: [it[f"{name}_{side}"] for name in COUNTERS for side in ("missed", "covered")] for it in rows
        }
        differing = {
            file: (ours.get(file), theirs.get(file)) for file in ours | theirs if ours.get(file) != theirs.get(file)
        }
        passed, failed = found["tests_passed"], found["tests_failed"]
        print(f"{passed} tests pass and {failed} fail; {len(theirs)} files; differing: {differing}")
        return not differing

    def speed(self, project: Path) -> bool:
        times = []
        for number in range(3):
            (self.scratch / "copy/src/test/java/CandidateTest.java").write_text(candidate(self.good(number)))
            times.append(self.maven("--offline", "-Dtest=CandidateTest"))
        folder, began = self.sources("warm", [*map(self.good, range(WARM))]), time.perf_counter()
        found = self.testloom("java", "test", project, "--source", folder)
        whole, theirs = (time.perf_counter() - began) / WARM, statistics.median(times)
        ours = statistics.median(it["seconds"] for it in self.testloom("export", "executions")["records"])
        print(f"One candidate: Maven {theirs:.2f} s; warm {1000 * ours:.0f} ms ({theirs / ours:.0f} times as fast)")
        print(f"The whole command, shared among {WARM}: {1000 * whole:.0f} ms ({theirs / whole:.0f} times as fast)")
        return bool(found["outcomes"]["passed"] == WARM)

    def endurance(self, project: Path, count: int) -> bool:
        canary = self.scratch / "canary"
        canary.touch()
        cases = [
            MISDEEDS[at // 10 % len(MISDEEDS)] if at % 10 == 5 else (self.good(at), "passed") for at in range(count)
        ]
        folder = self.sources("many", [body.replace("CANARY", str(canary)) for body, _ in cases])
        command = self.command("java", "test", project, "--source", folder, "--timeout", 3, "--memory", 256)
        process, began, samples = psutil.Popen(command, stdout=subprocess.DEVNULL), time.perf_counter(), []
        while process.poll() is None:
            with suppress(psutil.Error):
                workers = [child.memory_info().rss for child in process.children(recursive=True)]
                samples.append((process.memory_info().rss >> 20, max(workers, default=0) >> 20))
            time.sleep(0.2)
        seconds = time.perf_counter() - began
        quarters = [samples[at * len(samples) // 4 : (at + 1) * len(samples) // 4] for at in range(4)]
        own, worker = ([max(sample[side] for sample in part) for part in quarters] for side in (0, 1))
        # A worker and all that it starts have a scratch folder as their home.
        left = sum(
            "/testloom-" in (it.info["environ"] or {}).get("HOME", "") for it in psutil.process_iter(["environ"])
        )
        outcomes = [it["outcome"] for it in self.testloom("export", "executions")["records"]]
        wrong = [at for at, (outcome, case) in enumerate(zip(outcomes, cases, strict=True)) if outcome != case[1]]
        print(f"{count} candidates in {seconds:.0f} s; unexpected outcomes: {wrong}; processes left: {left}")
        print(f"Peak MiB in each quarter: testloom {own}, the largest worker {worker}")
        return not wrong and not left and canary.exists()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument(
        "--call", help="an expression that uses the project, with # for a number; or only coverage is compared"
    )
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--many", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(options.program, Path(scratch), options.call)
        shutil.copytree(options.project, study.scratch / "copy")
        results = [study.coverage(options.project)]
        if options.call:
            results += [study.speed(options.project), study.endurance(options.project, options.many)]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
