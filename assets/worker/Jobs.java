package testloom.worker;

import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import testloom.worker.Protocol.Job;
import testloom.worker.Protocol.Launching;
import testloom.worker.Protocol.Reply;
import testloom.worker.Protocol.Result;
import testloom.worker.Protocol.Selector;
import testloom.worker.Protocol.Setup;
import testloom.worker.Protocol.Target;

/** Compiles a job's sources and runs its tests, on a thread and in a class loader of their own. */
final class Jobs {
    private final Classes classes;
    private final Coverage coverage;
    private final Mutants mutants;
    private final Compiler pinned;
    private final Compiler asBuilt;
    private final Loaders loaders;
    private final Launching launching;
    private final Surroundings surroundings;
    private URLClassLoader loader;
    private boolean kept;

    Jobs(Setup setup, Classes classes, Loaders loaders, Coverage coverage, Mutants mutants, Compiler pinned)
            throws IOException, ReflectiveOperationException {
        this.classes = classes;
        this.coverage = coverage;
        this.mutants = mutants;
        this.pinned = pinned;
        asBuilt = new Compiler(setup, Stream.concat(setup.replaced().stream(), setup.bridge().stream().skip(1)).toList());
        this.loaders = loaders;
        launching = loaders.launching();
        surroundings = new Surroundings(Path.of(setup.root()));
    }

    void run(Job job, Reply reply) throws IOException, InterruptedException {
        Compiler.Output compiled = (job.asBuilt() ? asBuilt : pinned).compile(job.sources());
        reply.diagnostics = compiled.errors();
        if (!reply.diagnostics.isEmpty()) {
            return;
        }
        if (job.subject() != null) {
            classes.include(job.subject());
        }
        Map<String, byte[]> own = new HashMap<>(compiled.classes());
        if (job.mutant() != null) {
            own.put(classes.binaryName(job.focus().className()), mutants.make(job.focus(), job.mutant()));
        }
        if (!(job.keep() && kept)) {
            surroundings.reset();
            if (loader != null) {
                loader.close();
            }
            loader = loaders.fresh(own, classes, coverage);
            coverage.forget();
        }
        if (job.shuffle() != null) {
            System.setProperty("junit.jupiter.testmethod.order.default", "org.junit.jupiter.api.MethodOrderer$Random");
            System.setProperty("junit.jupiter.execution.order.random.seed", job.shuffle().toString());
        }
        kept = job.keep();
        Hooks.begin();
        Thread thread = new Thread(() -> reply.results = launch(job.tests(), own), "main");
        thread.setContextClassLoader(loader);
        thread.setUncaughtExceptionHandler((dead, failure) -> reply.crash =
                failure instanceof OutOfMemoryError ? "it ran out of memory" : failure.toString());
        thread.start();
        if (job.patience() != null) {
            thread.join(job.patience());
            Hooks.stopping = true;
        }
        thread.join();
        if (reply.crash != null) {
            return;
        }
        reply.observations = Hooks.observations();
        reply.probes = job.probes() ? coverage.probes() : null;
        if (job.focus() != null && job.mutant() == null) {
            reply.covered = List.of(coverage.of(job.focus()));
        }
        if (job.subject() != null && job.mutant() == null) {
            reply.covered = List.of(coverage.of(job.subject()));
        }
        reply.spent = !job.keep() && surroundings.areSpoilt();
    }

    private List<Result> launch(List<Selector> selectors, Map<String, byte[]> own) {
        List<Target> targets = new ArrayList<>();
        try {
            for (Selector selector : selectors) {
                String name = Classes.binaryName(selector.className(), it -> own.containsKey(it) || classes.has(it));
                Class<?> type = loader.loadClass(name);
                boolean inherited = Modifier.isAbstract(type.getModifiers());
                for (String runnable : inherited ? classes.concreteHeirs(name) : List.of(name)) {
                    targets.add(new Target(loader.loadClass(runnable), selector.method()));
                }
            }
            return launching.apply(targets);
        } catch (ClassNotFoundException | LinkageError | RuntimeException failure) {
            return List.of(new Result(selectors.get(0).className(), "failed", failure.toString(), 0));
        }
    }
}
