package testloom.worker;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ICoverageNode;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.analysis.ISourceNode;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.RuntimeData;
import org.objectweb.asm.Opcodes;
import testloom.worker.Protocol.Counters;
import testloom.worker.Protocol.Covered;
import testloom.worker.Protocol.Focus;
import testloom.worker.Protocol.Probes;

/** JaCoCo, without its agent: classes are instrumented as they are loaded. */
final class Coverage {
    private final Classes classes;
    private final Map<String, byte[]> instrumented = new ConcurrentHashMap<>();
    private final Instrumenter instrumenter = new Instrumenter((id, name, probes, code) -> {
        code.visitFieldInsn(Opcodes.GETSTATIC, Hooks.NAME, "probes", "Ljava/lang/Object;");
        RuntimeData.generateAccessCall(id, name, probes, code);
        // The depth of stack that this call takes.
        return 6;
    });
    private RuntimeData data;

    Coverage(Classes classes) {
        this.classes = classes;
    }

    void forget() {
        data = new RuntimeData();
        Hooks.probes = data;
    }

    byte[] instrumented(String name) throws IOException {
        if (!instrumented.containsKey(name)) {
            instrumented.put(name, instrumenter.instrument(classes.find(name).orElseThrow().bytes(), name));
        }
        return instrumented.get(name);
    }

    /** What ran since the last call. */
    List<Probes> probes() {
        List<Probes> all = new ArrayList<>();
        data.collect(it -> {
            StringBuilder bits = new StringBuilder();
            for (boolean hit : it.getProbes()) {
                bits.append(hit ? '1' : '0');
            }
            if (it.hasHits()) {
                all.add(new Probes(Long.toString(it.getId()), it.getName(), bits.toString()));
            }
        }, session -> {}, true);
        return all;
    }

    /** The coverage of one method in this job. It is empty if there is no such method. */
    Covered of(Focus focus) throws IOException {
        String name = classes.binaryName(focus.className());
        List<byte[]> file = classes.find(name).map(Classes.File::bytes).stream().toList();
        return analyse(ranInThisJob(), file).getClasses().stream()
                .flatMap(type -> type.getMethods().stream())
                .filter(method -> isFocal(method, focus))
                .findFirst()
                .map(method -> covered(name, method))
                .orElse(new Covered(name, null, List.of()));
    }

    /** The coverage of a class in this job, with those nested in it. */
    Covered of(String className) throws IOException {
        String name = classes.binaryName(className);
        List<byte[]> files = classes.has(name) ? classes.family(name) : List.of();
        CoverageBuilder all = analyse(ranInThisJob(), files);
        List<int[]> lines = all.getSourceFiles().stream().flatMap(file -> covered(name, file).lines().stream()).toList();
        return new Covered(name, counters(all.getBundle(name)), lines);
    }

    private ExecutionDataStore ranInThisJob() {
        ExecutionDataStore store = new ExecutionDataStore();
        data.collect(store, session -> {}, false);
        return store;
    }

    private static CoverageBuilder analyse(ExecutionDataStore ran, List<byte[]> files) throws IOException {
        CoverageBuilder builder = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(ran, builder);
        for (byte[] bytes : files) {
            analyzer.analyzeClass(bytes, "the project");
        }
        return builder;
    }

    private static boolean isFocal(IMethodCoverage method, Focus focus) {
        // A constructor also has the lines of the fields' initialisers.
        for (int line = focus.firstLine(); line <= focus.lastLine(); line++) {
            if (method.getName().equals(focus.method()) && method.getLine(line).getStatus() != ICounter.EMPTY) {
                return true;
            }
        }
        return false;
    }

    /** The coverage of each source file of the module, by all these probes together. */
    List<Covered> report(List<Probes> all) throws IOException {
        ExecutionDataStore store = new ExecutionDataStore();
        for (Probes probes : all) {
            boolean[] hits = new boolean[probes.bits().length()];
            for (int at = 0; at < hits.length; at++) {
                hits[at] = probes.bits().charAt(at) == '1';
            }
            store.put(new ExecutionData(Long.parseLong(probes.id()), probes.name(), hits));
        }
        return analyse(store, classes.production()).getSourceFiles().stream()
                .map(file -> covered((file.getPackageName() + "/" + file.getName()).replaceFirst("^/", ""), file))
                .sorted(Comparator.comparing(Covered::path))
                .toList();
    }

    private static Covered covered(String path, ISourceNode node) {
        List<int[]> lines = new ArrayList<>();
        for (int number = node.getFirstLine(); number <= node.getLastLine(); number++) {
            ILine line = node.getLine(number);
            int[] instructions = pair(line.getInstructionCounter());
            int[] branches = pair(line.getBranchCounter());
            if (line.getStatus() != ICounter.EMPTY) {
                lines.add(new int[] {number, instructions[0], instructions[1], branches[0], branches[1]});
            }
        }
        return new Covered(path, counters(node), lines);
    }

    private static Counters counters(ICoverageNode node) {
        return new Counters(pair(node.getInstructionCounter()), pair(node.getBranchCounter()),
                pair(node.getLineCounter()), pair(node.getMethodCounter()));
    }

    private static int[] pair(ICounter counter) {
        return new int[] {counter.getMissedCount(), counter.getCoveredCount()};
    }
}
